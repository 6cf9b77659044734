"""What each gene program means: its genes, pathways, annotations and hazard ratios."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from kvote.errors import errors_in
from kvote.explain import associations, markers
from kvote.explain.associations import ALPHA, MEDIUM_EFFECT, is_technical
from kvote.explain.clinical import Sheet
from kvote.explain.endpoints import score_hazards
from kvote.explain.pathways import Pathways
from kvote.geometry.programs import Programs
from kvote.prepare.layer import Layer

SHOWN_GENES = 8  # at each end
CLUSTERS = "(clusters)"
NUISANCES = (associations.DETECTED, associations.SEX)  # beside batches and depth
Tables = dict[str, pd.DataFrame]


def explain_programs(
    programs: Programs,
    layer: Layer,
    sheet: Sheet,
    clusters: pd.Series,
    pathways: Pathways | None,
    names: Mapping[str, Sequence[str]],
) -> tuple[Tables, list[str]]:
    """The tables of `Explanation` that are about programs, and a warning for each unused name."""
    cleaned, ids = layer.cleaned, programs.ids
    scores = pd.DataFrame(programs.scores, pd.Index(cleaned.samples, name="sample"), ids)
    if not ids:
        return {}, [f"The name {name!r} was not used: there is no program." for name in names]
    slopes = markers.regress(layer, programs.scores)
    genes = _by_program(markers.marker_table(cleaned, slopes), ids)
    ends = genes[genes["rank"] <= SHOWN_GENES]
    shown = ends["symbol"].mask(ends["symbol"] == "", ends["gene"])
    listed = shown.groupby([ends["program"], ends["direction"]]).unique().map(", ".join)
    given, warnings = _name(slopes, layer, names, ids)
    summary = pd.DataFrame(
        {
            "program": ids,
            "name": [given.get(program, "") for program in ids],
            "variance": programs.variance.round(4),
            "reproducibility": programs.reproducibility.round(4),
            "high_genes": [listed.get((program, "higher"), "") for program in ids],
            "low_genes": [listed.get((program, "lower"), "") for program in ids],
        }
    )
    loadings = pd.DataFrame(slopes.difference.T.round(4), columns=ids)
    tables = relate_programs(summary, scores, sheet, clusters) | {
        "program_markers": genes,
        "program_loadings": pd.DataFrame({"gene": cleaned.genes, "symbol": cleaned.symbols}).join(
            loadings
        ),
    }
    if pathways:
        tables["program_enrichment"] = _by_program(pathways.enrichment(slopes.t), ids)
    return tables, warnings


def relate_programs(
    summary: pd.DataFrame, scores: pd.DataFrame, sheet: Sheet, clusters: pd.Series
) -> Tables:
    """Test the scores of any cohort against its sheet, its clusters and its follow-up."""
    columns = sheet.tested(clusters.reindex(scores.index, fill_value=0)).join(
        clusters.astype(str).rename(CLUSTERS)
    )
    by_program = {name: associations.association_table(columns, scores[name]) for name in scores}
    tests = pd.concat(by_program, names=["program"]).reset_index(0).reset_index(drop=True)
    tests["fdr"] = associations.false_discovery_rates(tests["p_value"])
    followed = tests[(tests["fdr"] < ALPHA) & (tests["strength"] >= MEDIUM_EFFECT)]
    names = followed.loc[followed["column"] != CLUSTERS, ["program", "column"]]
    is_nuisance = (
        names["column"]
        .map(lambda name: is_technical(name, sheet.batch) or name in NUISANCES)
        .astype(bool)
    )
    facts = {
        "follows": names[~is_nuisance].groupby("program")["column"].agg(", ".join),
        "nuisance": names[is_nuisance].groupby("program")["column"].agg(", ".join),
        "cluster_strength": tests[tests["column"] == CLUSTERS]
        .set_index("program")["strength"]
        .round(4),
    }
    summary = summary.join(pd.DataFrame(facts), on="program").fillna(
        {"follows": "", "nuisance": ""}
    )
    tables = {"program_scores": scores.round(4).reset_index(), "program_associations": tests}
    if hazards := [score_hazards(endpoint, scores) for endpoint in sheet.endpoints]:
        tables["program_survival"] = pd.concat(hazards, ignore_index=True)
        summary = summary.merge(hazards[0], on="program")
    return tables | {"program_summary": summary}


def _by_program(table: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    """A table whose `cluster` numbers the programs, with their ids in its place."""
    named = table.assign(cluster=np.array(ids)[table["cluster"] - 1])
    return named.rename(columns={"cluster": "program"})


def _name(
    slopes: markers.Contrasts, layer: Layer, names: Mapping[str, Sequence[str]], ids: list[str]
) -> tuple[dict[str, str], list[str]]:
    """A name goes to the program that its genes follow most closely, in either direction."""
    given: dict[str, str] = {}
    warnings = []
    for name, genes in names.items():
        with errors_in(f"`program_names.{name}`"):
            columns = np.concatenate(markers.find_genes(layer.cleaned, genes))
        row = np.abs(np.nan_to_num(slopes.effect_size[:, columns]).mean(axis=1)).argmax()
        if np.mean(slopes.fdr[row, columns] < ALPHA) <= 0.5:
            warnings.append(f"The name {name!r} was not used: its genes follow no program.")
        elif given.setdefault(ids[row], name) != name:
            warnings.append(f"The name {name!r} was not used: another fits the same program.")
    return given, warnings

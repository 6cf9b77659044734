"""The methods paragraph, its references and the settings."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from kvote.cluster.grid import ALGORITHMS
from kvote.indices.scores import CRITERIA
from kvote.report.headline import (
    resampled,
)
from kvote.results import Results
from kvote.words import counted

REFERENCES = {
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. J R Stat Soc B 57:289-300."
    ),
    "Bolshakova and Azuaje 2006": (
        "Bolshakova N, Azuaje F (2006). Estimating the number of clusters in DNA microarray data. "
        "Methods Inf Med 45:153-157."
    ),
    "Hubert and Arabie 1985": (
        "Hubert L, Arabie P (1985). Comparing partitions. J Classif 2:193-218."
    ),
    "Kaplan and Meier 1958": (
        "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. "
        "J Am Stat Assoc 53:457-481."
    ),
    "Mölder et al. 2021": (
        "Mölder F et al. (2021). Sustainable data analysis with Snakemake. F1000Research 10:33."
    ),
    "Monti et al. 2003": (
        "Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based "
        "method for class discovery and visualization of gene expression microarray data. "
        "Mach Learn 52:91-118."
    ),
    "Vinh et al. 2010": (
        "Vinh NX, Epps J, Bailey J (2010). Information theoretic measures for clusterings "
        "comparison. J Mach Learn Res 11:2837-2854."
    ),
}


def methods_paragraph(run: Results) -> str:
    """What was done, in sentences that could go into a paper."""
    return " ".join(_sentences(run))


def references(run: Results, paragraph: str) -> list[str]:
    """The works that the paragraph cites, then the source of each algorithm and index used."""
    algorithms = run.cells["algorithm"].unique()
    indices = dict.fromkeys([*run.votes["index"], *run.indices["index"]])
    used: list[Any] = [*map(ALGORITHMS.get, algorithms), *map(CRITERIA.get, indices)]
    cited = [full for short, full in REFERENCES.items() if short in paragraph]
    return cited + [f"{entry.title}: {entry.source}." for entry in used if entry]


def _sentences(run: Results) -> Iterator[str]:
    summary, versions = run.summary, dict(run.summary["versions"])
    program = f"kvote {versions.pop('kvote', '')}".strip()
    yield (
        f"Expression of {counted(run.input['n_genes'], 'gene')} in "
        f"{counted(run.input['n_samples'], 'sample')} was analysed with {program}, a Snakemake "
        f"workflow (Mölder et al. 2021), under its “{run.summary['protocol']}” protocol."
    )
    yield from run.preparation["steps"]
    yield from summary["method"]
    if run.votes["k"].nunique() > 1:
        yield "The vote is based on that of Bolshakova and Azuaje 2006."
    if len(resampled(run, "consensus")):
        yield "Stability is shown as consensus matrices (Monti et al. 2003)."
    if run.agreement["ari"].notna().any():
        yield (
            "Agreement with known classes was measured by the adjusted Rand index (Hubert and "
            "Arabie 1985) and adjusted mutual information (Vinh et al. 2010)."
        )
    if run.explanation["markers"]:
        yield (
            "Marker genes were ranked by Cohen's d between each cluster and all other samples, "
            "with Student's t-test and false discovery rates (Benjamini and Hochberg 1995); these "
            "are descriptive, as the same data defined the clusters."
        )
    if run.associations["p_value"].notna().any():
        yield (
            "Clusters were tested against categorical annotations by Pearson's chi-squared test "
            "(simulated where an expected count was below 5) and against numeric ones by the "
            "Kruskal-Wallis test, with false discovery rates over all annotations."
        )
    if run.explanation["survival"]:
        yield (
            "Survival was estimated for each cluster (Kaplan and Meier 1958) and compared by the "
            "log-rank test."
        )
    yield f"Software versions: {', '.join(f'{name} {v}' for name, v in versions.items())}."


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting as (dotted name, value). Files lose their folders, as reports get passed on."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from flat_settings(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, ", ".join(map(str, value))
        elif isinstance(value, str):
            yield prefix + key, PurePath(value).name if PurePath(value).is_absolute() else value
        elif value not in (None, {}):
            yield prefix + key, str(value).lower()

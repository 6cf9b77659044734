"""The methods paragraph, its references and the settings."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from kvote.cluster.grid import ALGORITHMS
from kvote.explain.pathways import CORRELATION
from kvote.geometry.programs import MIN_REPRODUCIBILITY
from kvote.indices.scores import CRITERIA
from kvote.model.classify import ALIGNED
from kvote.results import Results
from kvote.words import counted, joined

REFERENCES = {
    "Barbie et al. 2009": (
        "Barbie DA et al. (2009). Systematic RNA interference reveals that oncogenic KRAS-driven "
        "cancers require TBK1. Nature 462:108-112."
    ),
    "Kaiser 1958": (
        "Kaiser HF (1958). The varimax criterion for analytic rotation in factor analysis. "
        "Psychometrika 23:187-200."
    ),
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. J R Stat Soc B 57:289-300."
    ),
    "Bolshakova and Azuaje 2006": (
        "Bolshakova N, Azuaje F (2006). Estimating the number of clusters in DNA microarray data. "
        "Methods Inf Med 45:153-157."
    ),
    "Cox 1972": "Cox DR (1972). Regression models and life-tables. J R Stat Soc B 34:187-220.",
    "Grambsch and Therneau 1994": (
        "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on "
        "weighted residuals. Biometrika 81:515-526."
    ),
    "Hubert and Arabie 1985": (
        "Hubert L, Arabie P (1985). Comparing partitions. J Classif 2:193-218."
    ),
    "Kaplan and Meier 1958": (
        "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. "
        "J Am Stat Assoc 53:457-481."
    ),
    "Kapp and Tibshirani 2007": (
        "Kapp AV, Tibshirani R (2007). Are clusters found in one dataset present in another "
        "dataset? Biostatistics 8:9-31."
    ),
    "Kimes et al. 2017": (
        "Kimes PK, Liu Y, Hayes DN, Marron JS (2017). Statistical significance for hierarchical "
        "clustering. Biometrics 73:811-821."
    ),
    "Mölder et al. 2021": (
        "Mölder F et al. (2021). Sustainable data analysis with Snakemake. F1000Research 10:33."
    ),
    "Monti et al. 2003": (
        "Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based "
        "method for class discovery and visualization of gene expression microarray data. "
        "Mach Learn 52:91-118."
    ),
    "Raza 2014": (
        "Raza K (2014). Clustering analysis of cancerous microarray data. J Chem Pharm Res 6(9)."
    ),
    "Vinh et al. 2010": (
        "Vinh NX, Epps J, Bailey J (2010). Information theoretic measures for clusterings "
        "comparison. J Mach Learn Res 11:2837-2854."
    ),
    "Wu and Smyth 2012": (
        "Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting for inter-gene "
        "correlation. Nucleic Acids Res 40:e133."
    ),
}


def methods_paragraph(run: Results) -> str:
    """What was done, in sentences that could go into a paper."""
    sentences = *_of_clustering(run), *_of_meaning(run), *_of_other_samples(run), _software(run)
    return " ".join(sentences).replace("`", "").replace("<=", "≤")


def references(run: Results, paragraph: str) -> list[str]:
    """The works that the paragraph cites, then the source of each algorithm and index used."""
    algorithms = run.cells["algorithm"].unique()
    indices = dict.fromkeys([*run.votes["index"], *run.indices["index"]])
    used: list[Any] = [*map(ALGORITHMS.get, algorithms), *map(CRITERIA.get, indices)]
    cited = [full for short, full in REFERENCES.items() if short in paragraph]
    return cited + [f"{entry.title}: {entry.source}." for entry in used if entry]


def _of_clustering(run: Results) -> Iterator[str]:
    program = f"kvote {run.setup.versions['kvote']}"
    yield (
        f"Expression of {counted(run.input['n_genes'], 'gene')} in "
        f"{counted(run.input['n_samples'], 'sample')} was analysed with {program}, a Snakemake "
        f"workflow (Mölder et al. 2021), under its “{run.setup.protocol}” protocol."
    )
    if run.settings.cite:
        yield f"That protocol follows a published one ({run.settings.cite})."
    if gene_table := run.input.get("gene_table"):
        yield f"Gene symbols were taken from Bioconductor's {gene_table}."
    yield from run.preparation["steps"]
    if run.outliers:
        yield f"Screening for failed samples set aside {counted(len(run.outliers), 'outlier')}."
    yield from run.choice.method
    if run.votes["k"].nunique() > 1 and not run.settings.cite:
        yield "The vote extends an earlier one (Bolshakova and Azuaje 2006)."
    if resamples := run.settings.resamples:
        yield (
            f"Stability was assessed by consensus over {counted(resamples, 'resample')} "
            "(Monti et al. 2003)."
        )


def _of_meaning(run: Results) -> Iterator[str]:
    if run.agreement["ari"].notna().any():
        yield (
            "Agreement with known classes was measured by the adjusted Rand index (Hubert and "
            "Arabie 1985) and adjusted mutual information (Vinh et al. 2010)."
        )
        if run.circular:
            yield "That agreement is circular, as the classes were used to choose the genes."
    if run.marker_counts:
        siblings = ", and between sibling clusters" * (len(run.explained) > 1)
        yield (
            "Marker genes were ranked by Cohen's d between each cluster and all other samples"
            f"{siblings}, with Student's t-test and false discovery rates (Benjamini and Hochberg "
            "1995); these are descriptive, as the same data defined the clusters."
        )
    if run.gene_sets and len(run.enrichment):
        yield (
            f"Enrichment of {counted(run.gene_sets['tested'], 'gene set')} in each "
            "cluster was described by a competitive test on the t statistics of all genes, "
            f"allowing for a correlation of {CORRELATION} between genes (Wu and Smyth 2012)."
        )
    if run.set_scores.shape[1]:
        yield "Gene sets were scored in each sample by ssGSEA (Barbie et al. 2009)."
    if run.settings.programs:
        yield (
            "Gene programs were varimax-rotated principal axes (Kaiser 1958), kept if their "
            f"loadings correlated by over {MIN_REPRODUCIBILITY} between two halves of the samples."
        )
    if run.associations["p_value"].notna().any():
        yield (
            "Clusters were tested against categorical annotations by Pearson's chi-squared test "
            "(simulated where an expected count was below 5) and against numeric ones by the "
            "Kruskal-Wallis test, with false discovery rates over all annotations."
        )
    if survival := run.survival_tests:
        permuted = f", with {survival.permutations:,} permutations" * bool(survival.permutations)
        yield (
            "Survival was estimated for each cluster (Kaplan and Meier 1958) and compared by the "
            f"log-rank test{permuted}."
        )
        if survival.random_lists:
            yield (
                f"The gene list was compared with {survival.random_lists} random lists of the same "
                "size and expression, each clustered by k-means."
            )
        if len(run.cox):
            covariates = survival.adjusted_for
            adjusted = f", adjusted for {joined(covariates)}" if covariates else ""
            yield (
                f"Hazard ratios came from a proportional hazards model (Cox 1972){adjusted}, in "
                "which the clusters were tested by likelihood ratio. Proportionality was checked "
                "on Schoenfeld residuals (Grambsch and Therneau 1994)."
            )


def classified_origin(run: Results) -> str:
    """How many samples were classified, and how many of them had made the clusters."""
    clustered = run.labels.index.drop(run.unclustered)
    total, reused = len(run.classified), run.classified["sample"].isin(clustered).sum()
    text = f"The model then classified {counted(total, 'sample')}"
    if not reused:
        return f"{text} that took no part in the clustering."
    if run.settings.classify and run.settings.classify.expression:
        return f"{text}, of which {reused:,} have the id of a sample that was clustered."
    return (
        f"{text}, of which {reused:,} had taken part in the clustering, and so are no test of it."
    )


def _of_other_samples(run: Results) -> Iterator[str]:
    if len(run.classified):
        yield (
            f"{classified_origin(run)} Each was assigned to the most similar cluster, or left "
            "unassigned if it resembled none."
        )
        if run.classified["note"].fillna("").str.startswith(ALIGNED).any():
            yield "As they differed from the training data as a whole, they were first aligned."
    cohorts = {
        name: found.outcome for name, found in run.validations.items() if not found.outcome.failed
    }
    if cohorts:
        sizes = [
            f"{name} ({counted(cohort.samples, 'sample')})" for name, cohort in cohorts.items()
        ]
        yield (
            f"Replication was tested in {joined(sizes)}, and in-group proportions were computed "
            "(Kapp and Tibshirani 2007)."
        )
    yield from dict.fromkeys(cohort.method for cohort in cohorts.values())


def _software(run: Results) -> str:
    versions = run.setup.versions.items()
    return (
        f"The analysis used {joined([f'{name} {v}' for name, v in versions if name != 'kvote'])}."
    )


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting as (dotted name, value). Files lose their folders, as reports get passed on."""
    for key, value in settings.items():
        if key == "gene_sets" and isinstance(value, Mapping):
            yield prefix + key, counted(len(value), "set")
        elif isinstance(value, Mapping) and value:
            yield from flat_settings(value, f"{prefix}{key}.")
        elif isinstance(value, list | str):
            words = map(str, value) if isinstance(value, list) else [value]
            bare = (PurePath(word).name if PurePath(word).is_absolute() else word for word in words)
            yield prefix + key, ", ".join(bare)
        elif value not in (None, {}):
            yield prefix + key, str(value).lower()

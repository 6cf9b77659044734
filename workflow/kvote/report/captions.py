"""Each figure's title and caption, for report.html and for `snakemake --report`."""


def stand_in(paper: str | bool | None, brief: bool = False) -> str:
    """What the setting `stand_in` says of a dataset; `brief` for the foot of a figure."""
    if not paper:
        return ""
    text = f"Stand-in for the data that {'another paper' if paper is True else paper} analysed."
    return text if brief else f"{text} It is not known to be the same data."


FIGURES = {
    "null": (
        "Are there groups at all?",
        "Clustering splits any data, so the fall in density between the clusters was also "
        "measured in simulated data that has no groups. Groups are believable when this dataset "
        "lies beyond the simulated ones.",
    ),
    "votes": (
        "The vote",
        "Each row is one voter, and a darker cell is a larger vote. A single dark column means "
        "that the voters agree on k. Any grey cells could not vote.",
    ),
    "index_curves": (
        "Scores at each k",
        "Look for a peak or trough that the algorithms share. A curve that only drifts with k "
        "says little.",
    ),
    "consensus": (
        "Stability under resampling",
        "How often two samples fell in one cluster when the samples were drawn again. Stable "
        "clusters are solid squares on white; grey means doubt. At most 200 samples are shown.",
    ),
    "consensus_cdf": (
        "Distribution of the consensus",
        "A curve that is flat in the middle has few doubtful pairs.",
    ),
    "splits": (
        "How the clusters split as k grows",
        "Each bar is a cluster, and ribbons follow the samples from one k to the next. Real "
        "groups split cleanly; crossing ribbons mean that samples are being reshuffled.",
    ),
    "components": (
        "Principal components",
        "The two directions in which the samples differ most. Clusters that overlap here may "
        "still be apart in other directions.",
    ),
    "silhouettes": (
        "Silhouettes",
        "Near 1, a sample is far closer to its own cluster than to the next. Near 0 it lies "
        "between two, and below 0 it is closer to another.",
    ),
    "dendrogram": (
        "Dendrogram",
        "Samples that join low down are alike. Any strips show the clusters at each level, which "
        "need not be branches of this tree.",
    ),
    "markers": (
        "The best markers of each cluster",
        "Each gene is scaled to its own mean and deviation. The colour beside a gene is the "
        "cluster that it marks.",
    ),
    "programs": (
        "Each sample's program scores",
        "Samples are sorted by cluster, and then by the first program. The colour beside a program "
        "is the cluster in which it is highest.",
    ),
    "layers": (
        "The best markers in each layer",
        "Each feature is scaled to its own mean and deviation. Grey samples lack that layer.",
    ),
    "oncoprint": (
        "Mutations and copy-number calls",
        "The alterations that most set each cluster apart.",
    ),
    "pathways": (
        "The most raised gene sets of each cluster",
        "Each cell compares a set's genes with all others, in one cluster against the rest.",
    ),
    "set_scores": (
        "Gene-set scores of each sample",
        "Single-sample GSEA of the same sets, each scaled to its own mean and deviation.",
    ),
    "flow": (
        "From the clusters to the known classes",
        "Each ribbon holds the samples that a cluster shares with a class.",
    ),
    "survival": (
        "Kaplan-Meier curves",
        "Each step down is an event. Any ticks mark censored times, and any bands are 95% "
        "confidence intervals.",
    ),
    "forest": (
        "Hazard ratios",
        "To the right of 1, events come sooner. A line that crosses 1 is no evidence of a "
        "difference. Each term is adjusted for all the others.",
    ),
}

"""The distances between samples that a protocol can name."""

METRICS = {
    "euclidean": "kvote.geometry.distances.euclidean",
    "manhattan": "kvote.geometry.distances.manhattan",
    "pearson": "kvote.geometry.distances.pearson",
    "spearman": "kvote.geometry.distances.spearman",
}

"""Everything that can vote: the indices, and the criteria that need more than one partition."""

from kvote.indices.registry import INDICES, Index

REPLICATED = {
    "pac": Index(
        "PAC",
        "low",
        "kvote.choose.consensus.resample",
        "Senbabaoglu, Michailidis and Li 2014, Sci Rep 4:6207",
    ),
    "gap": Index(
        "Gap statistic",
        "high",
        "kvote.choose.gap.gap_scores",
        "Tibshirani, Walther and Hastie 2001, J R Stat Soc B 63:411",
        euclidean_only=True,
    ),
}

CRITERIA = INDICES | REPLICATED

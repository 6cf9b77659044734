"""The papers that kvote rebuilds."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Paper:
    title: str
    function: str  # `(shelf, runs, claims)`: saves the tables and figures named below
    protocols: tuple[str, ...]
    tables: tuple[str, ...]
    figures: tuple[str, ...]

    @property
    def files(self) -> list[str]:
        figures = [f"{name}.{suffix}" for name in self.figures for suffix in ("png", "pdf")]
        return [*(f"{name}.tsv" for name in self.tables), *figures]


PAPERS = {
    "bolshakova2006": Paper(
        "Bolshakova and Azuaje 2006: Estimating the number of clusters in DNA microarray data",
        "kvote.papers.bolshakova.rebuild",
        ("bolshakova2006",),
        (
            *(f"table{number}" for number in range(1, 8)),
            "cns_votes",
            "table3_published",
            "table6_published",
        ),
        ("cns_indices", "cns_votes", "leukaemia_indices", "leukaemia_votes"),
    ),
    "raza2014": Paper(
        "Raza 2014: Clustering analysis of cancerous microarray data",
        "kvote.papers.raza.rebuild",
        ("raza2014", "raza2014_ttest"),
        ("table1", "table2", "table2_published"),
        ("figure1",),
    ),
}


def paper_runs(
    papers: Mapping[str, Any], runs: Collection[tuple[str, str]]
) -> dict[str, list[tuple[str, str]]]:
    """The (dataset, protocol) pairs of each configured paper that the config runs in full."""
    wanted = {
        name: [(dataset, protocol) for dataset in papers[name] for protocol in paper.protocols]
        for name, paper in PAPERS.items()
        if name in papers
    }
    return {name: pairs for name, pairs in wanted.items() if all(pair in runs for pair in pairs)}

"""The runs that the papers are rebuilt from, and the tables and figures of each paper."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.choose.vote import cast_votes, mean_votes
from kvote.report.style import Drawing, save_figure
from kvote.results import Results
from kvote.settings.protocol import Choosing
from kvote.store import load_stage
from kvote.tables import read_table, write_table


@dataclass
class Outcome:
    """The partitions and scores of one seed."""

    labels: dict[tuple[str, int], Ints]
    scores: pd.DataFrame
    settings: Choosing

    @cached_property
    def votes(self) -> pd.DataFrame:
        return cast_votes(self.scores, self.settings)

    def best_k(self, algorithm: str | None = None) -> int | None:
        """By the vote of one algorithm's indices, or of all."""
        votes = self.votes[self.votes["algorithm"] == algorithm] if algorithm else self.votes
        means = mean_votes(votes)
        return int(means.index[0]) if len(means) else None


class PaperRun:
    """A saved run, with the outcome of its own seed and of each seed of its sweep."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name, self.protocol = folder, folder.parent.name, folder.name
        self.results = results = load_stage(folder / "work/results.npz", Results)
        self.stand_in, self.settings = results.study.stand_in, results.settings
        self.label = self.name + (" (stand-in)" if self.stand_in else "")
        classes = pd.Series(dtype=object) if results.classes is None else results.classes
        self.classes = classes.reindex(results.grid["sample"].unique())  # in the labels' order

    @cached_property
    def outcome(self) -> Outcome:
        cells = self.results.grid.groupby(["algorithm", "k"])["cluster"]
        labels = {cell: clusters.to_numpy() for cell, clusters in cells}
        return Outcome(labels, self.results.indices, self.settings)

    @cached_property
    def sweep(self) -> dict[tuple[int, int], Outcome]:
        """By k-means starts and seed."""
        scores = read_table(self.folder / "sweep/scores.tsv")
        by_seed = dict(list(scores.groupby(["starts", "seed"])))
        outcomes: dict[tuple[int, int], Outcome] = {}
        for starts, seed, algorithm, k, labels in read_table(
            self.folder / "sweep/partitions.tsv"
        ).to_numpy():
            if (key := (starts, seed)) not in outcomes:
                outcomes[key] = Outcome({}, by_seed.get(key, scores), self.settings)
            outcomes[key].labels[algorithm, k] = np.array(labels.split(), dtype=int)
        return outcomes


@dataclass
class PaperOutputs:
    folder: Path  # results/papers/{paper}
    items: list[dict[str, str]] = field(default_factory=list)

    def table(
        self,
        name: str,
        title: str,
        caption: str,
        table: pd.DataFrame,
        published: pd.DataFrame | None = None,
    ) -> None:
        item = {"name": name, "title": title, "caption": caption, "table": self._save(name, table)}
        if published is not None:
            item["published"] = self._save(f"{name}_published", published)
        self.items.append(item)

    def figure(self, name: str, title: str, caption: str, figure: Drawing) -> None:
        save_figure(figure, self.folder / name)
        link = self._link(f"{name}.png")
        self.items.append({"name": name, "title": title, "caption": caption, "figure": link})

    def _save(self, name: str, table: pd.DataFrame) -> str:
        write_table(self.folder / f"{name}.tsv", table)
        return self._link(f"{name}.tsv")

    def _link(self, file: str) -> str:
        return (self.folder / file).relative_to(self.folder.parents[1]).as_posix()

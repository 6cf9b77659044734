"""One dataset under one protocol, as its saved tables give it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Ints, Settings
from kvote.choose.vote import cast_votes, mean_votes
from kvote.files import read_json
from kvote.read.names import find_name
from kvote.tables import read_table


@dataclass
class Outcome:
    """The partitions and scores of one seed."""

    labels: dict[tuple[str, int], Ints]
    scores: pd.DataFrame
    settings: Settings

    @cached_property
    def votes(self) -> pd.DataFrame:
        return cast_votes(self.scores, self.settings)

    def best_k(self, algorithm: str | None = None) -> int | None:
        """By the vote of one algorithm's indices, or of all."""
        votes = self.votes[self.votes["algorithm"] == algorithm] if algorithm else self.votes
        means = mean_votes(votes)
        return int(means.index[0]) if len(means) else None


@dataclass
class Run:
    folder: Path
    dataset: Settings  # its entry in the config

    @property
    def name(self) -> str:
        return self.folder.parent.name

    @property
    def protocol(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return self.name + (" (stand-in)" if self.dataset["stand_in"] else "")

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.tsv")

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self.folder / "summary.json")

    @cached_property
    def preparation(self) -> dict[str, Any]:
        return read_json(self.folder / "preparation.json")

    @cached_property
    def partitions(self) -> pd.DataFrame:
        return self.table("partitions")

    @cached_property
    def classes(self) -> pd.Series:
        """By sample, in the order of the labels; missing where unknown."""
        sheet = read_table(self.folder.parent / "samples.tsv", text=True).set_index("sample")
        sheet = sheet.loc[self.partitions["sample"].unique()]
        if "class" not in self.dataset:
            return pd.Series(None, sheet.index, dtype=object)
        return sheet[find_name(str(self.dataset["class"]), list(sheet), "sample column")]

    @cached_property
    def outcome(self) -> Outcome:
        cells = self.partitions.groupby(["algorithm", "k"])["cluster"]
        labels = {cell: clusters.to_numpy() for cell, clusters in cells}
        return Outcome(labels, self.table("indices"), self.summary["settings"])

    @cached_property
    def sweep(self) -> dict[tuple[int, int], Outcome]:
        """By k-means starts and seed."""
        scores = self.table("sweep/scores")
        by_seed = dict(list(scores.groupby(["starts", "seed"])))
        outcomes: dict[tuple[int, int], Outcome] = {}
        for starts, seed, algorithm, k, labels in self.table("sweep/partitions").to_numpy():
            if (key := (starts, seed)) not in outcomes:
                outcomes[key] = Outcome({}, by_seed.get(key, scores), self.summary["settings"])
            outcomes[key].labels[algorithm, k] = np.array(labels.split(), dtype=int)
        return outcomes


def load_runs(summaries: list[str], datasets: Settings) -> list[Run]:
    folders = [Path(summary).parent for summary in summaries]
    return [Run(folder, datasets[folder.parent.name]) for folder in folders]

"""One run's saved results, read as they are needed."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.explain.sheet import known_values
from kvote.explain.splits import all_splits, reported_clusters
from kvote.files import PathLike, read_json
from kvote.tables import read_table


class SavedRun:
    """The files of one dataset and protocol, and the dataset's `title`, `stand_in` and `caveat`.

    Only the `files` given are read, each known by its name without the suffix, so a table left
    behind by other settings is never shown.
    """

    def __init__(
        self, dataset: str, protocol: str, files: list[PathLike], about: Mapping[str, Any]
    ) -> None:
        self.dataset, self.protocol = dataset, protocol
        self.title: str = about.get("title") or dataset
        self.stand_in = bool(about.get("stand_in"))
        self._files = {Path(file).stem: Path(file) for file in files}
        self._tables: dict[str, pd.DataFrame] = {}
        self.input, self.preparation, self.summary, self.explanation = (
            read_json(self._files[name])
            for name in ("input", "preparation", "summary", "explanation")
        )
        self.k: int = self.summary["k"]
        caveats = about.get("caveat"), self.summary["settings"].get("caveat")
        self.caveats: list[str] = [caveat for caveat in caveats if caveat]

    def table(self, name: str) -> pd.DataFrame:
        """A saved table, or an empty one if this run has none of that name."""
        if name not in self._files:
            return pd.DataFrame()
        if name not in self._tables:
            self._tables[name] = read_table(self._files[name], text=name == "samples")
        return self._tables[name]

    @cached_property
    def clusters(self) -> pd.Series:
        return reported_clusters(self.table("assignments"))

    @cached_property
    def splits(self) -> pd.DataFrame:
        return all_splits(self.table("assignments"))

    @cached_property
    def sheet(self) -> pd.DataFrame:
        return self.table("samples").set_index("sample")

    @cached_property
    def classes(self) -> pd.Series | None:
        column = self.explanation["columns"].get("class")
        return None if column is None else known_values(self.sheet[column])

    @cached_property
    def followed(self) -> pd.DataFrame:
        """The rows of associations.tsv that are significant."""
        tests = self.table("associations")
        return tests[tests["fdr"] < self.explanation["significance"]]

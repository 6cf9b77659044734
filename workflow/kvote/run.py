"""A finished analysis, which draws, names, saves and loads itself."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import pandas as pd
from matplotlib.figure import Figure

from kvote.choose.resampling import Resampling
from kvote.errors import InputError
from kvote.explain.names import renamed
from kvote.files import PathLike, replacing_own, write_json
from kvote.indices.scores import all_scores
from kvote.model.fitted import Model, load_model
from kvote.outputs import Validation
from kvote.report.gallery import draw_figure, figure_names
from kvote.report.page import notebook_summary, write_report
from kvote.results import Results
from kvote.saving import load_results, save_results
from kvote.settings.study import Name
from kvote.tables import write_tables


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Run(Results):
    """The answer of one analysis, with all its tables.

    Attributes:
        model: what `kvote.classify` needs to assign new samples.
        resampling: makes the consensus matrices, when they are first asked for.
    """

    model: Model | None = None
    resampling: Resampling | None = None

    def __repr__(self) -> str:
        return f"<kvote.Run: {self.answer}>"

    def _repr_html_(self) -> str:
        return notebook_summary(self)

    def _complete(self) -> Results:
        """The results, with the tables of resampling."""
        parts = {field.name: getattr(self, field.name) for field in fields(Results)}
        if self.resampling:
            parts["optional_tables"] = self.resampling.tables | self.optional_tables
        return Results(**parts)

    @property
    def details(self) -> dict[str, pd.DataFrame]:
        """The tables of the subfolders, by their paths, such as "resampling/kmeans/pac"."""
        return self._complete().details

    @property
    def scores(self) -> pd.DataFrame:
        """The value of every criterion, for each algorithm and k."""
        return all_scores(self.indices, self._complete().optional_tables)

    @property
    def figures(self) -> list[str]:
        """The names that `figure` accepts."""
        return figure_names(self._complete())

    def figure(self, name: str) -> Figure:
        """Draw one of `figures`, for the level shown.

        Example:
            >>> found.at(2).figure("markers").savefig("markers.svg")
        """
        return draw_figure(self if name in figure_names(self) else self._complete(), name)

    def named(self, names: Mapping[int, str], colours: Mapping[int, str] | None = None) -> Self:
        """A copy in which clusters, by their numbers at this level, have names and colours."""
        ids, colours = self.clusters.set_index("cluster")["id"], colours or {}
        if unknown := [cluster for cluster in (*names, *colours) if cluster not in ids.index]:
            raise InputError(f"there is no cluster {unknown[0]!r}. Use 1 to {len(ids)}.")
        if unusable := [name for name in names.values() if not isinstance(name, str)]:
            raise InputError(f"a name must be text, not {unusable[0]!r}.")
        tables = {k: level.clusters for k, level in self.by_level.items()}
        for cluster in {*names, *colours}:
            colour = Name.checked({"id": ids[cluster], "colour": colours.get(cluster)}).colour
            tables = renamed(tables, ids[cluster], names.get(cluster), colour)
        given = {k: table["name"].fillna("").tolist() for k, table in tables.items()}

        def with_names(cohort: Validation) -> Validation:
            names = dict(enumerate(given.get(cohort.outcome.k, []), 1))
            groups, calls = (
                table.assign(name=table["cluster"].map(names).fillna(""))
                for table in (cohort.groups, cohort.assignments)
            )
            others = {k: with_names(level) for k, level in cohort.other_levels.items()}
            return replace(cohort, groups=groups, assignments=calls, other_levels=others)

        return replace(
            self,
            by_level={k: replace(level, clusters=tables[k]) for k, level in self.by_level.items()},
            model=self.model and self.model.named(given),
            validations={name: with_names(found) for name, found in self.validations.items()},
        )

    def save(self, folder: PathLike) -> None:
        """Write the tables, the model, the figures, the workbook and report.html into `folder`.

        Every level is saved. An earlier `save` there is replaced; no other file ever is.
        """
        results = replace(self._complete(), shown=None)
        with replacing_own(Path(folder).expanduser()) as draft:
            save_results(draft, results)
            write_tables(draft, results.optional_tables | results.validation_tables)
            if len(results.classified):
                write_tables(draft, {"classified": results.classified})
            if self.model and (self.settings.save_model or self.settings.classify):
                self.model.save(draft / "model.json")
            write_report(draft, results)
            write_json(draft / "summary.json", results.summary)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read what `save`, or the workflow, wrote into `folder`."""
        folder = Path(folder).expanduser()
        results = load_results(folder)
        model = load_model(folder / "model.json") if (folder / "model.json").exists() else None
        return cls(**vars(results), model=model)

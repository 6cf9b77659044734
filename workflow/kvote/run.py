"""A finished analysis, which saves and loads itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd
from matplotlib.figure import Figure

from kvote.errors import InputError
from kvote.explain.names import rename
from kvote.files import PathLike, read_json, replacing_own, write_json
from kvote.indices.scores import with_replicated
from kvote.model.fitted import Model, load_model
from kvote.report.gallery import draw_figure, figure_names
from kvote.report.page import notebook_summary, write_report
from kvote.results import DETAILS, FACTS, TABLES, Results
from kvote.settings.study import Name
from kvote.tables import read_table, write_table


@dataclass(kw_only=True, eq=False, repr=False)
class Run(Results):
    """The answer of one analysis, with all its tables.

    Attributes:
        model: what `kvote.classify` needs to assign new samples.
        postponed: makes the `details` that only figures need, when they are first drawn or saved.
    """

    model: Model | None = None
    postponed: Callable[[], dict[str, pd.DataFrame]] = dict

    def __post_init__(self) -> None:
        for table in TABLES.values():
            if getattr(self, table.name) is None:
                setattr(self, table.name, pd.DataFrame(columns=table.metadata["columns"]))

    def __repr__(self) -> str:
        return f"<kvote.Run: {self.answer}>"

    def _repr_html_(self) -> str:
        return notebook_summary(self)

    @property
    def figures(self) -> list[str]:
        """The names that `figure` accepts."""
        self._catch_up()
        return figure_names(self)

    def figure(self, name: str) -> Figure:
        """Draw one of `figures`, for the level shown.

        Example:
            >>> found.at(2).figure("markers").savefig("markers.svg")
        """
        if name not in figure_names(self):
            self._catch_up()
        return draw_figure(self, name)

    def _catch_up(self) -> None:
        self.details, self.postponed = self.details | self.postponed(), dict

    @property
    def scores(self) -> pd.DataFrame:
        """The value of every criterion, for each algorithm and k."""
        return with_replicated(self.indices, self.details)

    def named(self, names: Mapping[int, str], colours: Mapping[int, str] | None = None) -> Self:
        """A copy in which clusters, by their numbers at this level, have names and colours."""
        ids, colours = self.clusters.set_index("cluster")["id"], colours or {}
        if unknown := [it for it in (*names, *colours) if it not in ids.index]:
            raise InputError(f"there is no cluster {unknown[0]!r}. Use 1 to {len(ids)}.")
        if unusable := [it for it in names.values() if not isinstance(it, str)]:
            raise InputError(f"a name must be text, not {unusable[0]!r}.")
        whole = self.whole or self
        tables = {
            path: it.copy() for path, it in whole.details.items() if path.endswith("/clusters")
        }
        run = replace(whole, clusters=whole.clusters.copy(), details=whole.details | tables)
        for cluster in {*names, *colours}:
            tie = Name.checked({"id": ids[cluster], "colour": colours.get(cluster)})
            for table in (run.clusters, *tables.values()):
                rename(table, ids[cluster], names.get(cluster), tie.colour)
        if run.model:
            levels = (run.clusters, *tables.values())
            run.model = run.model.named({len(it): it["name"].fillna("").tolist() for it in levels})
            headline = dict(enumerate(run.model.level().names, 1))
            for path, it in whole.details.items():
                if path.startswith("validation/") and path.endswith(("/groups", "/assignments")):
                    run.details[path] = it.assign(name=it["cluster"].map(headline).fillna(""))
        return run.at(self.shown) if self.shown else run

    def save(self, folder: PathLike) -> None:
        """Write the tables, the model, the figures, the workbook and report.html into `folder`.

        Every level is saved. An earlier `save` there is replaced; no other file ever is.
        """
        run = self.whole or self
        with replacing_own(Path(folder).expanduser()) as draft:
            run.save_tables(draft)
            if run.model and run.summary["settings"]["save_model"]:
                run.model.save(draft / "model.json")
            write_report(draft, run)

    def save_tables(self, folder: Path) -> None:
        """summary.json comes last, to mark a whole run."""
        self._catch_up()
        for file, table in TABLES.items():
            if len(rows := getattr(self, table.name)) or not table.metadata["optional"]:
                write_table(folder / f"{file}.tsv", rows)
        for path, rows in self.details.items():
            write_table(folder / f"{path}.tsv", rows)
        for name in FACTS:
            write_json(folder / f"{name}.json", getattr(self, name))

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read what `save`, or the workflow, wrote into `folder`."""
        folder = Path(folder).expanduser()
        if absent := [name for name in FACTS if not (folder / f"{name}.json").is_file()]:
            raise InputError(
                f"{folder} has no {absent[0]}.json. Give the folder of a finished run."
            )
        tables = {
            table.name: read_table(folder / f"{file}.tsv", text=file == "samples")
            for file, table in TABLES.items()
            if (folder / f"{file}.tsv").exists()
        }
        details = {
            file.relative_to(folder).as_posix().removesuffix(".tsv"): read_table(file)
            for name in DETAILS
            for file in sorted((folder / name).rglob("[!.]*.tsv"))
        }
        facts = {name: read_json(folder / f"{name}.json") for name in FACTS}
        model = load_model(folder / "model.json") if (folder / "model.json").exists() else None
        return cls(**facts, **tables, details=details, model=model)

"""A finished analysis, which draws, names, saves and loads itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd
from matplotlib.figure import Figure

from kvote.choose.resampling import Resampling
from kvote.errors import InputError
from kvote.explain.names import cluster_tables, renamed
from kvote.files import PathLike, replacing_own, write_json
from kvote.indices.scores import all_scores
from kvote.model.fitted import Model, load_model
from kvote.outputs import Level
from kvote.report.gallery import draw_figure, figure_names
from kvote.report.page import notebook_summary, write_report
from kvote.results import Results
from kvote.saving import load_results, save_results
from kvote.settings.study import Name
from kvote.tables import write_tables
from kvote.words import listed


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Run(Results):
    """The answer of one analysis, with all its tables.

    Attributes:
        model: what `kvote.classify` needs to assign new samples.
        resampling: makes the consensus matrices, when they are first asked for.
        conclusions: what makes the whole run at each other k.
    """

    model: Model | None = None
    resampling: Resampling | None = None
    conclusions: Mapping[int, Callable[[], Run]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<kvote.Run: {self.answer}>"

    def _repr_html_(self) -> str:
        return notebook_summary(self)

    def _complete(self) -> Results:
        """The results, with the tables of resampling."""
        parts = {part.name: getattr(self, part.name) for part in fields(Results)}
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

    def at(self, k: int) -> Self:
        """The results at k clusters: a level's, or those of any other k of `partitions`.

        Another k is tested and explained as if `k` had been set, without clustering again. A run
        that was loaded has no matrix, so it gives only that k's labels.
        """
        if k in self.by_level:
            return super().at(k)
        if k in self.conclusions and (k in self.partitions or self.choice.forced):
            return cast(Self, self.conclusions[k]())._named_like(self)
        if k not in self.partitions:
            raise InputError(
                f"no partition has {k} clusters. Choose from: {listed(self.partitions, 99)}."
            )
        clusters = cluster_tables(self.partitions[[k]].drop(self.unclustered), k)[k]
        warning = (
            f"A loaded run has only the labels at k = {k}. To explain them, run with `k: {k}`."
        )
        level = Level(clusters=clusters, warnings=[warning])
        return replace(self, shown=k, by_level=self.by_level | {k: level})

    def _named_like(self, other: Run) -> Self:
        """With the other run's names for its programs, and for the clusters that both have."""
        known = pd.concat(level.clusters for level in other.by_level.values())
        known = known[known["name"].fillna("") != ""].drop_duplicates("id").set_index("id")
        shared = self.clusters.set_index("cluster")["id"].map(known["name"]).dropna()
        programs = other.program_summary.set_index("program")["name"].dropna()
        return self.named(shared.to_dict(), programs=programs.to_dict())

    def named(
        self,
        names: Mapping[int, str] | None = None,
        colours: Mapping[int, str] | None = None,
        programs: Mapping[str, str] | None = None,
    ) -> Self:
        """A copy with names and colours for clusters, by their numbers, and names for programs.

        Example:
            >>> found.named({1: "Basal"}, colours={1: "#aa3377"}, programs={"P2": "Immune"})
        """
        names, colours, programs = names or {}, colours or {}, programs or {}
        ids = self.clusters.set_index("cluster")["id"]
        if unknown := [cluster for cluster in (*names, *colours) if cluster not in ids.index]:
            raise InputError(f"there is no cluster {unknown[0]!r}. Use 1 to {len(ids)}.")
        if absent := [program for program in programs if program not in self.programs]:
            raise InputError(f"there is no program {absent[0]!r}. Use: {listed(self.programs)}.")
        if unusable := [
            name for name in (*names.values(), *programs.values()) if not isinstance(name, str)
        ]:
            raise InputError(f"a name must be text, not {unusable[0]!r}.")
        tables = {k: level.clusters for k, level in self.by_level.items()}
        for cluster in {*names, *colours}:
            colour = Name.checked({"id": ids[cluster], "colour": colours.get(cluster)}).colour
            tables = renamed(tables, ids[cluster], names.get(cluster), colour)

        def with_programs(holder: Any) -> Any:
            summary = holder.program_summary
            pairs = zip(summary["program"], summary["name"].fillna(""), strict=True)
            given = [programs.get(program, name) for program, name in pairs]
            return replace(holder, program_summary=summary.assign(name=given))

        run = with_programs(self)
        given = {k: table["name"].fillna("").tolist() for k, table in tables.items()}
        return replace(
            run,
            by_level={k: replace(level, clusters=tables[k]) for k, level in self.by_level.items()},
            model=self.model
            and self.model.named(given, run.program_summary["name"].fillna("").tolist()),
            validations={name: with_programs(found) for name, found in self.validations.items()},
        ).with_names()

    def annotate(self, adata: Any, prefix: str = "kvote") -> None:
        """Write the results into an AnnData's `obs`, `obsm` and `varm`, matched by id."""
        if not adata.obs_names.isin(self.labels.index).any():
            raise InputError(
                "the AnnData has none of this run's samples. Give the one that was analysed."
            )
        names = self.clusters.set_index("cluster")["name"].fillna("")
        groups = {"cluster": self.labels} | {f"k{k}": self.levels[k] for k in self.levels}
        if self.labels.nunique() > 1 and names.astype(bool).any():
            groups["name"] = self.labels.map(names)
        for name, labels in groups.items():
            adata.obs[f"{prefix}_{name}"] = (
                labels.astype(str).astype(object).reindex(adata.obs_names).astype("category")
            )
        adata.obs[f"{prefix}_confidence"] = self.confidence.reindex(adata.obs_names)
        for name, scores in {"programs": self.programs, "set_scores": self.set_scores}.items():
            if scores.shape[1]:
                adata.obsm[f"{prefix}_{name}"] = scores.reindex(adata.obs_names)
        if (loadings := self.loadings).shape[1]:
            adata.varm[f"{prefix}_loadings"] = loadings[~loadings.index.duplicated()].reindex(
                adata.var_names
            )

    def save(self, folder: PathLike) -> None:
        """Write the tables, the model, the figures, the workbook and report.html into `folder`.

        Every level is saved. An earlier `save` there is replaced; no other file ever is.
        """
        levels = {k: self.by_level[k] for k in self.choice.levels}
        results = replace(self._complete(), shown=None, by_level=levels)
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

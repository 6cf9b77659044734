"""Save a paper's tables and figures, and list them for the index page."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from kvote.files import write_json
from kvote.papers.registry import PAPERS
from kvote.report.style import save_figure
from kvote.tables import write_table


@dataclass
class Shelf:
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
        item = {"title": title, "caption": caption, "table": self._save(name, table)}
        if published is not None:
            item["published"] = self._save(f"{name}_published", published)
        self.items.append(item)

    def figure(self, name: str, title: str, caption: str, figure: Figure) -> None:
        save_figure(figure, self.folder / name)
        self.items.append({"title": title, "caption": caption, "figure": self._link(f"{name}.png")})

    def close(self) -> None:
        paper = self.folder.name
        contents = {"paper": paper, "title": PAPERS[paper].title, "items": self.items}
        write_json(self.folder / "contents.json", contents)

    def _save(self, name: str, table: pd.DataFrame) -> str:
        write_table(self.folder / f"{name}.tsv", table)
        return self._link(f"{name}.tsv")

    def _link(self, file: str) -> str:
        return (self.folder / file).relative_to(self.folder.parents[1]).as_posix()

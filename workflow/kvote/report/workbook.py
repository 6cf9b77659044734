"""A run's tables as one Excel workbook, in which text is never taken for a formula or a date."""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import product

import pandas as pd
from xlsxwriter import Workbook

from kvote.files import PathLike, replacing
from kvote.outputs import tables_of
from kvote.read.sheet import as_numbers
from kvote.report.captions import stand_in
from kvote.report.headline import title_of
from kvote.report.levels import caveats_of, levels_of
from kvote.results import Results

FIRST = (
    "assignments",
    "groups",
    "clusters",
    "classified",
    "markers",
    "sibling_markers",
    "enrichment",
)
# These are long, and meant for scripts.
LEFT_OUT = ("partitions", "marker_expression", "genes", "tree", "loadings", "layer_expression")
FIXED_DATE = datetime(2000, 1, 1)  # so that the same results give the same bytes
MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # Excel's limits, less the row of headings
PLAIN_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"  # Excel keeps 15 digits
Sheets = dict[str, pd.DataFrame]


def sheet_name(run: Results, table: str, k: int) -> str:
    """The headline's tables have their plain names, and another level's end in its k."""
    return table if k == (run.shown or run.best_k) else f"{table} k{k}"


def sheets_of(run: Results) -> Sheets:
    """The answer, then each table that has rows, by the name of its sheet."""
    sheets = {"summary": pd.DataFrame(_summary(run), columns=["item", "value"])}
    tables: Sheets = dict.fromkeys(FIRST) | tables_of(run.level) | tables_of(run)
    sheets |= {name: rows for name, rows in tables.items() if name not in LEFT_OUT}
    for k, level in levels_of(run).items():
        tables = tables_of(level.level)
        tables["metagenes"] = run.optional_tables.get(f"metagenes/k{k}", pd.DataFrame())
        sheets |= {
            sheet_name(run, name, k): rows for name, rows in tables.items() if name not in LEFT_OUT
        }
        # A cohort's own name may be too long for a sheet's, so the summary says which is which.
        for name, found in level.cohorts.items():
            number = list(run.validations).index(name) + 1
            sheets |= {
                sheet_name(run, f"cohort{number} {file}", k): rows
                for file, rows in sorted(tables_of(found).items())
                if file not in LEFT_OUT and (file != "samples" or k == run.best_k)
            }
    # One column a partition: as saved, a large cohort's rows would outnumber Excel's.
    if len(run.grid):
        wide = run.grid.pivot(index="sample", columns=["algorithm", "k"])["cluster"]
        wide.columns = [f"{algorithm} k{k}" for algorithm, k in wide.columns]
        sheets["partitions"] = wide.reindex(run.labels.index.drop(run.unclustered)).reset_index()
    return {name: _with_numbers(name, table) for name, table in sheets.items() if len(table)}


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column of text is all plain numbers. 007 and 1e5 may be codes, so they are not."""
    known = column.dropna().astype(str).replace("", None).dropna()
    return len(known) > 0 and bool(known.str.fullmatch(PLAIN_NUMBER).all())


def _with_numbers(sheet: str, table: pd.DataFrame) -> pd.DataFrame:
    """The sample sheet and the clusters' parents are kept as text, even where they are numbers."""
    names = list(table)[1:] if "samples" in sheet.split() else ["parent"] * ("id" in table)
    numbers = {name: as_numbers(table[name]) for name in names if holds_numbers(table[name])}
    return pd.DataFrame(dict(table.items()) | numbers) if numbers else table


def _summary(run: Results) -> Iterator[tuple[str, object]]:
    yield "dataset", title_of(run)
    yield "protocol", run.setup.protocol
    for key in ("answer", "evidence", "verdict", "k", "best_k", "p_value", "runner_up"):
        yield key, getattr(run.choice, key)
    yield "levels", ", ".join(map(str, run.choice.levels))
    yield from (("warning", warning) for warning in run.warnings)
    caveats = filter(None, [stand_in(run.study.stand_in), *caveats_of(run)])
    yield from (("caveat", caveat) for caveat in caveats)
    for number, (name, found) in enumerate(run.validations.items(), 1):
        yield f"cohort{number}", f"{name}: {found.answer}"


def write_workbook(path: PathLike, sheets: Sheets) -> None:
    """A table too large for one sheet goes on in "name (2)", and so on."""
    with replacing(path) as draft, Workbook(draft, {"constant_memory": True}) as book:
        book.set_properties({"created": FIXED_DATE})
        for name, table in sheets.items():
            corners = product(
                range(0, table.shape[1], MOST_COLUMNS), range(0, len(table), MOST_ROWS)
            )
            for part, (left, top) in enumerate(corners, 1):
                piece = table.iloc[top : top + MOST_ROWS, left : left + MOST_COLUMNS]
                _add_sheet(book, f"{name} ({part})" if part > 1 else name, piece)


def _add_sheet(book: Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    columns = [values.tolist() for _, values in table.items()]
    for column, (title, values) in enumerate(zip(table, columns, strict=True)):
        words = [title, *(value for value in values[:100] if isinstance(value, str))]
        sheet.set_column(column, column, min(max(8, *map(len, words)) + 3, 70))
        sheet.write_string(0, column, title, heading)
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        for column, value in enumerate(cells):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif not pd.isna(value) and value != "":
                sheet.write_string(row, column, str(value), text)

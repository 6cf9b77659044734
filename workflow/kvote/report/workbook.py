"""A run's tables as one Excel workbook, in which text is never taken for a formula or a date."""

import math
from collections.abc import Iterator
from datetime import datetime

import pandas as pd
from xlsxwriter import Workbook

from kvote.files import PathLike, replacing
from kvote.report.captions import STAND_IN
from kvote.report.headline import (
    caveats_of,
    clusters_of,
    title_of,
)
from kvote.results import TABLES, Results

LEFT_OUT = ("partitions", "marker_expression", "genes", "tree")
FIXED_DATE = datetime(2000, 1, 1)  # so that the same results give the same bytes


def write_workbook(path: PathLike, run: Results) -> None:
    """Write the answer, then one sheet for each table that has rows."""
    with replacing(path) as draft, Workbook(draft, {"constant_memory": True}) as book:
        book.set_properties({"created": FIXED_DATE})
        for name, table in _sheets(run):
            _add_sheet(book, name, table)


def _sheets(run: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    answer = [
        ("dataset", title_of(run)),
        ("protocol", run.summary["protocol"]),
        ("answer", run.summary["answer"]),
    ]
    answer += [(key, run.summary.get(key)) for key in ("k", "p_value", "runner_up")]
    answer += [("warning", warning) for warning in run.warnings]
    answer += [
        ("caveat", caveat)
        for caveat in [STAND_IN] * run.summary["study"]["stand_in"] + caveats_of(run)
    ]
    yield "summary", pd.DataFrame(answer, columns=["item", "value"])
    for name, table in TABLES.items():
        if name not in LEFT_OUT and len(rows := getattr(run, table.name)):
            yield name, rows
    # One column a partition: as saved, a large cohort's rows would outnumber Excel's.
    wide = run.grid.pivot(index="sample", columns=["algorithm", "k"])["cluster"]
    wide.columns = [f"{algorithm} k{k}" for algorithm, k in wide.columns]
    yield "partitions", wide.reindex(clusters_of(run).index).reset_index()


def _add_sheet(book: Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    for column, (title, values) in enumerate(table.head(100).items()):
        words = [title, *(value for value in values if isinstance(value, str))]
        sheet.set_column(column, column, min(max(8, *map(len, words)) + 3, 70))
        sheet.write_string(0, column, title, heading)
    for row, values in enumerate(table.itertuples(index=False, name=None), 1):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif not pd.isna(value):
                sheet.write_string(row, column, str(value), text)

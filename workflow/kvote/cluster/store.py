"""Cells as TSV files. Grid jobs are many and short, so this does without pandas."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from kvote.cluster.cells import Cell
from kvote.files import PathLike, replacing


def write_block(path: PathLike, cells: Sequence[Cell], samples: Iterable[str]) -> None:
    """One row for each sample of a partition, and one for a cell that has none."""
    ids = list(samples)
    rows = (
        (sample, cell.algorithm, cell.k, cluster, cell.status, cell.note)
        for cell in cells
        for sample, cluster in (
            [("", "")] if cell.labels is None else zip(ids, cell.labels.tolist(), strict=True)
        )
    )
    _write(path, ("sample", "algorithm", "k", "cluster", "status", "note"), rows)


def merge_blocks(blocks: Iterable[PathLike], partitions: PathLike, cells: PathLike) -> None:
    rows = [row for block in blocks for row in _read(block)]
    _write(partitions, ("sample", "algorithm", "k", "cluster"), (row[:4] for row in rows if row[3]))
    outcomes = dict.fromkeys((*row[1:3], *row[4:]) for row in rows)
    _write(cells, ("algorithm", "k", "status", "note"), outcomes)


def read_cells(partitions: PathLike, cells: PathLike) -> list[Cell]:
    """The merged grid, with labels in the order of the prepared samples."""
    labels: dict[tuple[str, str], list[int]] = {}
    for _, algorithm, k, cluster in _read(partitions):
        labels.setdefault((algorithm, k), []).append(int(cluster))
    return [
        Cell(name, int(k), status, note, np.array(labels[name, k]) if status == "ok" else None)
        for name, k, status, note in _read(cells)
    ]


def _write(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _read(path: PathLike) -> list[list[str]]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]

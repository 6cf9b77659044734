"""Score every partition of the grid."""

from typing import Any

from _job import run
from kvote.cluster.store import read_cells
from kvote.geometry.store import load_geometry
from kvote.indices.scores import score_cells
from kvote.tables import write_table


def main(job: Any) -> None:
    cells = read_cells(job.input.partitions, job.input.cells)
    geometry = load_geometry(job.input.geometry)
    write_table(job.output[0], score_cells(geometry, cells, job.params.indices))


run(main)

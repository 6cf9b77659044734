"""Score every partition of the grid."""

from pathlib import Path

from kvote.cluster.grid import grid_cells
from kvote.files import hand_on, take_up
from kvote.flow.folders import keep_only
from kvote.flow.job import Job
from kvote.indices.scores import score_cells
from kvote.tables import read_table


def main(job: Job) -> None:
    blocks = job.input["blocks"]
    keep_only(Path(blocks[0]).parents[1], blocks)
    cells = [cell for block in blocks for cell in grid_cells(read_table(block))]
    geometry, _ = take_up(job.input["geometry"])
    hand_on(job.output["scores"], (cells, score_cells(geometry, cells, job.params["criteria"])))

"""Join the grid's blocks into one table of partitions."""

from typing import Any

from _job import run
from kvote.cluster.store import merge_blocks


def main(job: Any) -> None:
    merge_blocks(job.input, job.output.partitions, job.output.cells)


run(main)

"""Run one algorithm at each k of a block."""

from typing import Any

from _job import run
from kvote.cluster.cells import fit_cell
from kvote.cluster.store import write_block
from kvote.geometry.store import load_geometry, load_samples
from kvote.progress import tracked


def main(job: Any) -> None:
    geometry = load_geometry(job.input.geometry)
    cells = [
        fit_cell(geometry, job.wildcards.algorithm, k, job.params.seed, job.params.settings)
        for k in tracked(job.params.ks, "values of k")
    ]
    for cell in cells:
        print(f"k = {cell.k}: {cell.status} {cell.note}".strip())
    write_block(job.output[0], cells, load_samples(job.input.geometry))


run(main)

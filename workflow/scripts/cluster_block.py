"""Run one algorithm at each k of a block."""

from kvote.cluster.grid import fit_grid, grid_table
from kvote.files import take_up
from kvote.flow.job import Job
from kvote.settings.protocol import Clustering
from kvote.tables import write_table


def main(job: Job) -> None:
    (geometry, samples), params = take_up(job.input["geometry"]), job.params
    settings = Clustering(**params["protocol"])
    cells = fit_grid(geometry, [job.wildcards["algorithm"]], params["ks"], params["seed"], settings)
    for cell in cells:
        print(f"k = {cell.k}: {cell.status} {cell.note}".strip())
    write_table(job.output["block"], grid_table(cells, samples))

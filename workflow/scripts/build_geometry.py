"""Compute what every job of the grid shares."""

from typing import Any

from _job import run
from kvote.geometry.space import Geometry
from kvote.geometry.store import save_geometry
from kvote.matrix import load_matrix


def main(job: Any) -> None:
    matrix = load_matrix(job.input.prepared)
    geometry = Geometry({"values": matrix.values}, job.params.metric)
    save_geometry(job.output[0], geometry, matrix.samples, job.params.graph)


run(main)

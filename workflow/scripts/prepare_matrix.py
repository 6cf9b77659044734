"""Prepare a dataset as one protocol asks, and compute what every job of the grid shares."""

from kvote.errors import errors_in
from kvote.files import hand_on
from kvote.flow.job import Job
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import prepare
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study


def main(job: Job) -> None:
    dataset, settings = Dataset.load(job.input["dataset"]), Preparing(**job.params["protocol"])
    with errors_in(dataset.source["file"]):
        done = prepare(dataset, Study(**job.params["study"]), settings)
    del dataset
    print(*done.provenance.steps, *done.provenance.warnings, sep="\n")
    hand_on(job.output["preparation"], done)
    geometry = Geometry.of(done.prepared.values, settings).for_sharing(job.params["graph"])
    hand_on(job.output["geometry"], (geometry, done.prepared.samples))

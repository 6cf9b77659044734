"""Explain the clusters, classify and validate in any other samples, and save the run's tables."""

from functools import partial
from pathlib import Path

from kvote.analyse import Stages, conclude
from kvote.files import read_json, take_up
from kvote.flow.job import Job
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.tables import read_table


def main(job: Job) -> None:
    files, protocol = job.input, Protocol(**job.params["protocol"])
    cells, indices = take_up(files["scores"])
    details = {path: it for file in files["details"] for path, it in take_up(file).items()}
    preparation, (geometry, _) = take_up(files["preparation"]), take_up(files["geometry"])
    stages = Stages(preparation, geometry, cells, indices, details, take_up(files["decision"]))
    sheet, study = read_table(files["samples"], text=True), Study(**job.params["study"])
    facts, seed = read_json(files["facts"]), job.params["seed"]
    dataset = partial(Dataset.load, files["dataset"])
    run = conclude(facts, sheet.set_index("sample"), stages, study, protocol, seed, dataset)
    run.summary |= job.wildcards
    print(*run.warnings, sep="\n")
    run.save_tables(Path(job.output["summary"]).parent)

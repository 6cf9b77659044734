"""Count the votes, and give each sample its cluster."""

from typing import Any

import pandas as pd

from _job import run
from kvote.choose.decide import decide
from kvote.cluster.store import read_cells
from kvote.files import write_json
from kvote.matrix import load_matrix
from kvote.tables import read_table, write_table
from kvote.versions import versions


def main(job: Any) -> None:
    decision = decide(
        load_matrix(job.input.prepared),
        read_table(job.input.quality),
        read_cells(job.input.partitions, job.input.cells),
        pd.concat(map(read_table, job.input.scores), ignore_index=True),
        read_table(job.input.null) if job.input.null else None,
        job.params.settings,
    )
    print(decision.summary["answer"])
    write_table(job.output.votes, decision.votes)
    write_table(job.output.assignments, decision.assignments)
    provenance = {"settings": job.params.settings, "versions": versions()}
    write_json(job.output.summary, decision.summary | provenance)


run(main)

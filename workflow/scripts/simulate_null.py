"""Compute the test statistic for the data and for replicates without clusters."""

from typing import Any

import numpy as np

from _job import run
from kvote.choose.null import null_statistics
from kvote.tables import write_table


def main(job: Any) -> None:
    values, params = np.load(job.input.unscaled)["values"], job.params
    write_table(job.output[0], null_statistics(values, params.ks, params.seed, params.replicates))


run(main)

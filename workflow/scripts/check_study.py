"""Check the columns that a dataset names, before the long work starts."""

from kvote.explain.clinical import check_study
from kvote.files import write_json
from kvote.flow.job import Job
from kvote.settings.study import Study
from kvote.tables import read_table


def main(job: Job) -> None:
    sheet = read_table(job.input["samples"], text=True).set_index("sample")
    write_json(job.output["columns"], check_study(sheet, Study(**job.params["study"])))

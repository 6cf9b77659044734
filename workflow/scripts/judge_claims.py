"""Set the papers' claims beside our results."""

from typing import Any

from _job import run
from kvote.files import read_json, write_json
from kvote.papers.claims import judge_claims, read_claims
from kvote.papers.runs import load_runs
from kvote.tables import write_table


def main(job: Any) -> None:
    runs = load_runs(job.input.summaries, job.params.datasets)
    verdicts = judge_claims(read_claims(job.params.claims), runs)
    print(verdicts.value_counts(["paper", "verdict"], sort=False).to_string())
    write_table(job.output.claims, verdicts)
    claims = {
        "title": "Every surviving number and claim",
        "caption": "A claim that depends on the seed is reproduced if it holds for most seeds. "
        "The TSV also gives each reason, and the share of seeds.",
        "columns": ["claim", "protocol", "verdict", "published", "ours"],
        "table": "papers/claims.tsv",
    }
    both = {"paper": "claims", "title": "What reproduces", "items": [claims]}
    write_json(job.output.contents, [*map(read_json, job.input.contents), both])


run(main)

"""Count the votes, test the split, and give each sample its cluster."""

from kvote.choose.decide import decide
from kvote.files import hand_on, take_up
from kvote.flow.job import Job
from kvote.indices.scores import with_replicated
from kvote.settings.protocol import Protocol


def main(job: Job) -> None:
    preparation, (geometry, _) = take_up(job.input["preparation"]), take_up(job.input["geometry"])
    cells, indices = take_up(job.input["scores"])
    details = {path: it for file in job.input["voters"] for path, it in take_up(file).items()}
    scores, protocol = with_replicated(indices, details), Protocol(**job.params["protocol"])
    decision = decide(preparation, geometry, cells, scores, protocol, job.params["seed"])
    print(decision.summary["answer"])
    hand_on(job.output["decision"], decision)

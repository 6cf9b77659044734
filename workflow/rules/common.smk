# The config, and the helpers that every rule file uses.

import shutil
import sys
from pathlib import Path

# Use the library that lies beside this workflow, even if another copy is installed.
HERE = Path(str(workflow.current_basedir)).parent
if (HERE / "kvote").is_dir():
    sys.path.insert(0, str(HERE))

from kvote.errors import InputError
from kvote.files import LIBRARY, PROJECT
from kvote.flow import folders
from kvote.flow.fingerprints import code_fingerprint, file_fingerprints
from kvote.flow.job import Job, run_script, submit, warm_up, wind_down
from kvote.flow.resources import Size, block_ks, is_measured, k_blocks
from kvote.settings.config import Config, anchored, load_yaml, named_files
from kvote.settings.protocol import Choosing, Clustering, Preparing, Protocol
from kvote.settings.study import Design, Source, Study

try:
    for path in workflow.configfiles:
        load_yaml(Path(path))
    # A config that brings its own datasets runs without the bundled ones.
    if "datasets" not in config:
        if Path("config/config.yaml").exists():
            load_yaml(Path("config/config.yaml"))
            workflow.configfile("config/config.yaml")
        else:
            config.update(anchored(load_yaml(PROJECT / "config/config.yaml"), PROJECT) | config)
    CONFIG = Config.checked(config)
except InputError as error:
    raise WorkflowError(f"The config needs correcting:\n{error}") from None

DATASET = "results/datasets/{dataset}"
RUN = f"{DATASET}/{{protocol}}"
ENVIRONMENT = str(PROJECT / "envs/kvote.yaml")
WITH_MODELS = [run for run, it in CONFIG.runs.items() if it.save_model or it.classify]
PAPER_RUNS = [run for runs in CONFIG.paper_runs.values() for run in runs]
INDEX = {
    name: entry.part(Study) | {"protocols": list(entry.protocols)}
    for name, entry in CONFIG.datasets.items()
}
if CONFIG.list_earlier:
    INDEX = folders.with_earlier(INDEX)


wildcard_constraints:
    dataset=r"[^/]+",
    protocol=r"[^/.]+",
    algorithm=r"[^/.]+",
    block=r"\d+(-\d+)?",


def execute(script, scope, outdates=False):
    """Run a rule's script. If it `outdates` answers, they go first: it may fail, or a later one."""
    if outdates:
        wildcards = dict(scope["wildcards"].items())
        for protocol in CONFIG.datasets[wildcards["dataset"]].protocols:
            if wildcards.get("protocol", protocol) == protocol:
                folders.withdraw(Path(RUN.format_map(wildcards | {"protocol": protocol})))
    if script == "read_dataset":  # which outdates the runs of earlier configs too
        for folder in folders.finished_runs(scope["wildcards"].dataset):
            folders.withdraw(folder)
    if not run_script(script, scope):
        raise WorkflowError(f"See {scope['log'][0]}.")


def begin():
    try:
        folders.start_run()
    except InputError as error:
        raise WorkflowError(str(error)) from None
    if not workflow.deployment_settings.deployment_method:
        warm_up()


def report_failures():
    """List what failed on the terminal and on the index page, which then shows all the rest."""
    if failures := folders.recent_failures(folders.RESULTS, folders.LOCK.stat().st_mtime):
        print(f"\n{folders.summarise(failures)}\n", file=sys.stderr)
        if any(name in failures or f"{name}/{it}" in failures for name, it in PAPER_RUNS):
            failures.setdefault("papers", "The papers need a dataset that failed.")
            shutil.rmtree("results/papers", ignore_errors=True)
        params = {"datasets": INDEX, "failures": failures, "papers": bool(PAPER_RUNS)}
        submit(Job("write_index", {}, {}, params, {}, "results/.index.txt"))


def dataset_of(wildcards):
    return CONFIG.datasets[wildcards.dataset]


def protocol_of(wildcards):
    return CONFIG.runs[wildcards.dataset, wildcards.protocol]


def settings(*kinds, keys=()):
    """The part of the protocol that a job reads, and so reruns for."""

    def part(wildcards):
        protocol = protocol_of(wildcards)
        return protocol.part(*kinds) | protocol.model_dump(include=set(keys))

    return part


def design_of(wildcards):
    """Known classes reach the preparation only where the protocol chooses genes by them."""
    dataset = dataset_of(wildcards)
    return dataset.part(Design) | {
        "class": dataset.class_ if protocol_of(wildcards).supervised else None
    }


def everything_of(wildcards):
    return [dataset_of(wildcards).part(Study), protocol_of(wildcards).part(Protocol)]


def for_each_run(pattern, runs=CONFIG.runs):
    return [pattern.format(dataset=dataset, protocol=protocol) for dataset, protocol in runs]


def size_of(wildcards, stage):
    folder = Path(DATASET.format(dataset=wildcards.dataset))
    if stage == "read" or not (folder / "input.json").exists():
        return Size.of_source(dataset_of(wildcards).expression, folder / ".download/size.json")
    return Size.of(folder / "input.json", protocol_of(wildcards).pairwise_samples)


def memory_for(stage):
    return lambda wildcards, attempt: size_of(wildcards, stage).mem_mb(stage, attempt)


def minutes_for(stage):
    return lambda wildcards, attempt: size_of(wildcards, stage).minutes(stage, attempt)


def users_files(settings):
    """Their contents decide reruns, not their dates, so jobs get the paths through `params`.

    A missing one must fail only its own job, and Snakemake would take braces for wildcards.
    """
    paths = [path for path in named_files(settings) if not {"{", "}"} & set(path)]
    return [ancient(path) for path in paths if Path(path).is_file()]


def blocks(wildcards):
    protocol = protocol_of(wildcards)
    return expand(
        f"{RUN}/blocks/{{algorithm}}/k{{block}}.tsv",
        algorithm=protocol.algorithms,
        block=k_blocks(protocol.ks, CONFIG.k_per_job),
        **wildcards,
    )


def replicated(wildcards, only_voters=False):
    """The results of resampling and of the gap statistic."""
    protocol = protocol_of(wildcards)
    resampled = [] if only_voters and not protocol.judges_consensus else protocol.resampled
    names = [f"resampling.{it}" for it in resampled] + [f"gap.{it}" for it in protocol.gapped]
    return [f"{RUN}/work/{name}.pickle" for name in names]


def papers_or_reason(wildcards):
    if not PAPER_RUNS:
        raise WorkflowError("The config's `papers` names no paper whose datasets are all run.")
    return "results/papers/claims.tsv"

# The config, and the helpers that every rule file uses.

import runpy
import sys
from pathlib import Path

runpy.run_path(str(Path(str(workflow.current_basedir)).parent / "scripts" / "_job.py"))

from kvote.errors import InputError
from kvote.flow.blocks import block_ks, k_blocks
from kvote.flow.fingerprints import code_fingerprint, file_fingerprints
from kvote.flow.resources import Size
from kvote.places import PROJECT
from kvote.read.download import file_name, is_url
from kvote.settings import stages
from kvote.settings.check import refuse_repeated_keys
from kvote.settings.config import resolve_config
from kvote.settings.paths import anchored, named_files
from kvote.settings.protocols import k_values
from kvote.settings.schema import defaults, for_stage, load_yaml

# A config that brings its own datasets runs without the bundled ones.
if "datasets" not in config:
    if Path("config/config.yaml").exists():
        workflow.configfile("config/config.yaml")
    else:
        config.update(anchored(load_yaml(PROJECT / "config/config.yaml"), PROJECT) | config)

try:
    for path in workflow.configfiles:
        refuse_repeated_keys(Path(path))
    CONFIG = resolve_config(config)
except InputError as error:
    raise WorkflowError(f"The config needs correcting:\n{error}") from None

DATASET = "results/datasets/{dataset}"
RUN = f"{DATASET}/{{protocol}}"
ENVIRONMENT = str(PROJECT / "envs/kvote.yaml")


wildcard_constraints:
    dataset=r"[^/]+",
    protocol=r"[^/.]+",
    algorithm=r"[^/.]+",
    block=r"\d+(-\d+)?",


def dataset_of(wildcards):
    return CONFIG.datasets[wildcards.dataset]


def protocol_of(wildcards):
    return CONFIG.runs[wildcards.dataset, wildcards.protocol]


def for_each_run(pattern, runs=CONFIG.runs):
    return [pattern.format(dataset=dataset, protocol=protocol) for dataset, protocol in runs]


def runs_with(key):
    return [run for run, protocol in CONFIG.runs.items() if protocol.get(key)]


def size_of(wildcards):
    described = Path(DATASET.format(dataset=wildcards.dataset), "input.json")
    return Size.of(described, Path(dataset_of(wildcards)["expression"]))


def threads_for(stage):
    return lambda wildcards: size_of(wildcards).threads(stage)


def memory_for(stage):
    return lambda wildcards, attempt: size_of(wildcards).mem_mb(stage, attempt)


def minutes_for(stage):
    return lambda wildcards, attempt: size_of(wildcards).minutes(stage, attempt)


def users_files(settings):
    """Their contents decide reruns, not their dates, so jobs get the paths through `params`.

    A missing one must fail only its own job, and Snakemake would take braces for wildcards.
    """
    paths = [path for path in named_files(settings) if not {"{", "}"} & set(path)]
    return [ancient(path) for path in paths if Path(path).is_file()]


def reading(wildcards):
    dataset = dataset_of(wildcards)
    return stages.pick(dataset, "expression", "samples") | for_stage(dataset, "dataset", "read")


def downloaded(wildcards):
    address = dataset_of(wildcards)["expression"]
    return f"{DATASET}/.download/{file_name(address)}" if is_url(address) else []


def preparing(wildcards):
    return stages.for_preparation(dataset_of(wildcards), protocol_of(wildcards))


def clustering(*keys):
    """An algorithm's own settings, and the protocol's `keys`."""

    def settings(wildcards):
        protocol = protocol_of(wildcards)
        return stages.for_algorithm(protocol, wildcards.algorithm) | stages.pick(protocol, *keys)

    return settings


def all_ks(wildcards):
    return list(k_values(protocol_of(wildcards)))


def blocks(wildcards):
    protocol = protocol_of(wildcards)
    return expand(
        f"{RUN}/blocks/{{algorithm}}/k{{block}}.tsv",
        algorithm=protocol["algorithms"],
        block=k_blocks(k_values(protocol), CONFIG.k_per_job),
        **wildcards,
    )


def score_tables(wildcards):
    protocol = protocol_of(wildcards)
    names = [f"resampling/{name}/pac" for name in stages.resampled_algorithms(protocol)]
    names += [f"gap/{name}" for name in stages.gap_algorithms(protocol)]
    return [f"{RUN}/{name}.tsv" for name in ("indices", *names)]


def consensus_table(name):
    """`consensus` or `consensus_cdf` of the protocol's first algorithm, if it resamples."""
    return lambda wildcards: [
        f"{RUN}/resampling/{algorithm}/{name}.tsv"
        for algorithm in stages.resampled_algorithms(protocol_of(wildcards))[:1]
    ]


def paper_datasets(runs):
    return {name: stages.pick(CONFIG.datasets[name], "class", "stand_in") for name, _ in runs}


def papers_or_reason(wildcards):
    if not PAPER_TARGETS:
        raise WorkflowError("The config's `papers` names no paper whose datasets are all run.")
    return PAPER_TARGETS

# The config, and the helpers that every rule file uses.

import sys
from pathlib import Path

from snakemake.iocontainers import Snakemake

# Use the library that lies beside this workflow, even if another copy is installed.
HERE = Path(str(workflow.current_basedir)).parent
if (HERE / "kvote").is_dir():
    sys.path.insert(0, str(HERE))

from kvote.download import copy_path, has_changed, is_url
from kvote.errors import InputError
from kvote.files import LIBRARY, PROJECT
from kvote.flow import folders, workers
from kvote.flow.records import Step, all_records, remove_results
from kvote.flow.resources import Size, block_ks, is_measured, k_blocks
from kvote.outputs import Validation, table_files
from kvote.results import FACTS, RESAMPLING_TABLES, TABLES, optional_paths
from kvote.settings.base import as_list
from kvote.settings.config import Config, anchored, load_yaml, named_files
from kvote.settings.protocol import Choosing, Clustering, Preparing, Protocol
from kvote.settings.study import Cohort, Design, Source, Study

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
IS_DEPLOYED = bool(workflow.deployment_settings.deployment_method)
WITH_MODELS = [run for run, protocol in CONFIG.runs.items() if protocol.save_model]
PAPER_RUNS = [run for runs in CONFIG.paper_runs.values() for run in runs]
INDEX = {
    name: entry.model_dump(include=set(folders.SHOWN)) | {"protocols": list(entry.protocols)}
    for name, entry in CONFIG.datasets.items()
}
if CONFIG.list_earlier:
    INDEX = folders.with_earlier(INDEX)


wildcard_constraints:
    dataset=r"[^/]+",
    protocol=r"[^/.]+",
    algorithm=r"[^/.]+",
    block=r"\d+(-\d+)?",
    layer=r"[^/.]+",
    cohort=r"[^/]+",
    download=r"[0-9a-f]+/[^/]+",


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


def study(*without):
    """The dataset's keys, without those that a job does not read."""
    return lambda w: {
        key: value for key, value in dataset_of(w).part(Study).items() if key not in without
    }


def layer_design(wildcards):
    """The dataset's batches and subjects, with the layer's own scale."""
    dataset = dataset_of(wildcards)
    return dataset.part(Design) | {"scale": dataset.layers[wildcards.layer].scale}


def design_of(wildcards):
    """Known classes reach the preparation only where the protocol chooses genes by them."""
    dataset = dataset_of(wildcards)
    return dataset.part(Design) | {
        "class": dataset.class_ if protocol_of(wildcards).supervised else None
    }


def for_each_run(pattern, runs=CONFIG.runs):
    return [pattern.format(dataset=dataset, protocol=protocol) for dataset, protocol in runs]


def size_of(wildcards, stage):
    folder = Path(DATASET.format(dataset=wildcards.dataset))
    if layer := wildcards.get("layer"):
        file = Path(dataset_of(wildcards).layers[layer].expression)
        return Size(file.stat().st_size if file.is_file() else 0)  # a byte a value, if packed
    if stage == "read" or not (folder / "input.json").exists():
        return Size.of_source(dataset_of(wildcards).expression, folder / ".size.json")
    return Size.of(folder / "input.json", protocol_of(wildcards).pairwise_samples)


def resources_for(stage):
    return {
        "mem_mb": lambda wildcards, attempt: size_of(wildcards, stage).mem_mb(stage, attempt),
        "runtime": lambda wildcards, attempt: size_of(wildcards, stage).minutes(stage, attempt),
    }


def addresses_in(settings):
    """Each address, its checksum and whether it is a matrix, by the path of its copy."""
    found = {}
    for location, beside in named_files(settings):
        if is_url(location):
            is_matrix = location in as_list(beside.get("expression"))
            checksum = beside.get("checksum") if is_matrix else None
            found[str(copy_path(location, checksum))] = location, checksum, is_matrix
    return found


def address_of(wildcards):
    protocols = [
        protocol for (name, _), protocol in CONFIG.runs.items() if name == wildcards.dataset
    ]
    parts = [dataset_of(wildcards), *protocols]
    found = {
        path: address for part in parts for path, address in addresses_in(part.model_dump()).items()
    }
    return found[wildcards.download]


def needs_fetching_again(wildcards):
    """A matrix is fetched once, provided that a job could read it. Other files stay current."""
    url, _, is_matrix = address_of(wildcards)
    copy = folders.download_folder(wildcards.dataset) / wildcards.download
    if is_matrix and any(
        str(copy) in record.inputs and record.script != "measure_matrix"
        for record in all_records().values()
    ):
        return False
    return has_changed(url, copy)


def users_files(step):
    """An input function, for the files that a step's settings name and the copies of addresses.

    Contents decide reruns, not dates. A missing file must fail only its own job, and Snakemake
    would take braces in a name for wildcards.
    """

    def files(wildcards):
        given, downloads = step.settings(wildcards), folders.download_folder(wildcards.dataset)
        paths = [path for path, _ in named_files(given) if not {"{", "}"} & set(path)]
        return {
            "files": [ancient(path) for path in paths if Path(path).is_file()],
            "downloads": [str(downloads / path) for path in addresses_in(given)],
        }

    return unpack(files)


def measurement(wildcards):
    return f"{DATASET}/.size.json" if is_measured(dataset_of(wildcards).expression) else []


def new_samples_of(wildcards):
    if not (new_samples := protocol_of(wildcards).classify):
        raise WorkflowError(f"The protocol {wildcards.protocol} has no `classify`.")
    return new_samples.model_dump()


def in_run(wildcards, paths):
    return [f"{RUN.format_map(wildcards)}/{path}" for path in paths]


def clustering_of(wildcards):
    protocol = protocol_of(wildcards)
    soft = {"vote": "soft", "k": {"max": protocol.main_ks[-1]}} if protocol.vote == "soft" else {}
    return protocol.part(Clustering) | soft


def blocks(wildcards):
    """The further k of the soft vote take little time, so they make a single block."""
    protocol = protocol_of(wildcards)
    if not protocol.grid_ks:
        return []
    names = k_blocks(protocol.main_ks, CONFIG.k_per_job)
    names += k_blocks(protocol.grid_ks[len(protocol.main_ks) :], protocol.grid_ks[-1])
    paths = expand("work/cluster.{name}.k{ks}.npz", name=protocol.algorithms, ks=names)
    return in_run(wildcards, paths)


def layer_names(wildcards):
    return list(dataset_of(wildcards).layers) if protocol_of(wildcards).uses_layers else []


def layer_files(wildcards):
    return in_run(wildcards, [f"work/layer.{name}.npz" for name in layer_names(wildcards)])


def fusion_file(wildcards):
    return in_run(wildcards, ["work/fusion.npz"])[0] if layer_names(wildcards) else []


def voters(wildcards):
    """The scores that resampling and the gap statistic add to the vote."""
    protocol = protocol_of(wildcards)
    resampled = protocol.resampled if protocol.judges_consensus else []
    paths = [f"resampling/{name}/pac.tsv" for name in resampled]
    return in_run(wildcards, paths + [f"gap/{name}.tsv" for name in protocol.gapped])


def optional_results(wildcards):
    """The results that only some settings ask for."""
    protocol, cohorts = protocol_of(wildcards), dataset_of(wildcards).validate_
    return {
        "optional_tables": in_run(wildcards, [f"{path}.tsv" for path in optional_paths(protocol)]),
        "metagenes": in_run(wildcards, ["metagenes"] if "nmf" in protocol.algorithms else []),
        "validations": in_run(wildcards, [f"work/validation.{name}.npz" for name in cohorts]),
        "classified": in_run(wildcards, ["work/classified.npz"])[0] if protocol.classify else [],
    }


def papers_or_reason(wildcards):
    if not PAPER_RUNS:
        raise WorkflowError("The config's `papers` names no paper whose datasets are all run.")
    return "results/papers/claims.tsv"


def unwanted_records(records):
    """Those of jobs that a run's settings no longer ask for, such as another algorithm's."""
    optional = CLUSTER, RESAMPLE, GAP, METAGENES, CLASSIFY, VALIDATE, PREPARE_LAYER, FUSE
    scripts = {step.params["script"] for step in optional}
    planned = {path for step in optional for path in step.planned}
    # Planning the job that writes a run's tables plans every job that the run needs.
    whole_runs = {Path(path).parent for path in TABULATE.planned}
    return {
        path
        for path, record in records.items()
        if record.script in scripts and path not in planned and Path(path).parent in whole_runs
    }


def begin():
    """Take the results folder, and clear it of whatever this run outdates."""
    try:
        folders.start_run()
    except InputError as error:
        raise WorkflowError(str(error)) from None
    if not IS_DEPLOYED:
        workers.warm_up()
    records, steps = all_records(), [
        value for value in globals().values() if isinstance(value, Step)
    ]
    outdated = {
        path for step in steps for path, is_current in step.planned.items() if not is_current
    }
    remove_results(outdated | unwanted_records(records), records)


def report_failures():
    """List what failed on the terminal and on the index page, which then shows all the rest."""
    if failures := folders.recent_failures(folders.RESULTS, folders.LOCK.stat().st_mtime):
        print(f"\n{folders.summarise(failures)}\n", file=sys.stderr)
        if any(
            name in failures or f"{name}/{protocol}" in failures for name, protocol in PAPER_RUNS
        ):
            failures.setdefault("papers", "The papers need a dataset that failed.")
        arguments = folders.RESULTS, INDEX, failures, bool(PAPER_RUNS)
        workers.call("kvote.report.index:write_index", *arguments)

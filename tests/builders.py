"""Inputs and runs that several test files need."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import yaml

import kvote
from kvote.prepare.pipeline import prepare
from kvote.settings.config import resolve
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from places import CASES, ORACLE, ROOT


def planted(sizes, genes=200, shift=3.0, seed=0):
    """Gaussian groups, each raised in its own share of the genes; and their labels."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    owner = np.arange(genes) % (len(sizes) + 1)
    values = rng.normal(8, 1.5, genes) + rng.normal(size=(len(labels), genes))
    values += shift * (labels[:, None] == owner)
    ids = [f"s{i}" for i in range(len(labels))]
    return pd.DataFrame(values, ids, [f"g{j}" for j in range(genes)]), pd.Series(labels, ids)


def case(name, **settings):
    folder = CASES / name
    sheet = folder / "samples.tsv"
    return kvote.read_dataset(
        next(folder.glob("matrix*")), sheet if sheet.exists() else None, **settings
    )


def truth(name):
    table = pd.read_csv(CASES / name / "truth.tsv", sep="\t", dtype=str, keep_default_na=False)
    return table.set_index(table.columns[0]).iloc[:, 0]


def oracle(name):
    return pd.read_csv(ORACLE / name, sep="\t", index_col=0)


def prepared(data, protocol="discover", facts=(), **settings):
    dataset = data if isinstance(data, kvote.Dataset) else kvote.Dataset.from_frame(data)
    resolved = resolve(protocol, {}, {protocol: Protocol.checked(settings)})
    return prepare(dataset, Study.checked(dict(facts)), resolved)


def write_config(folder, datasets, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    text = yaml.safe_dump({"datasets": datasets, **settings}, sort_keys=False)
    (folder / "my.yaml").write_text(text)


def snakemake_command(folder, *arguments, root=ROOT, cores=2):
    config = ["--configfile", str(folder / "my.yaml")] if (folder / "my.yaml").exists() else []
    where = ["--snakefile", str(root / "Snakefile"), "--directory", str(folder)]
    return [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores), *where, *config]


def call(command, ok=True, **options):
    """Run a command; its `stdout` holds both streams unless `stderr` is given."""
    options = {"stderr": subprocess.STDOUT, "timeout": 1500} | options
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, **options)
    assert (done.returncode == 0) == ok, (done.stdout[-3000:], done.stderr)
    return done


def snakemake(folder, *arguments, ok=True, **options):
    return call(snakemake_command(folder, *arguments, **options), ok).stdout


def command_line(*arguments, ok=True, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}
    command = [sys.executable, "-m", "kvote", *arguments]
    return call(command, ok, env=environment, stderr=subprocess.PIPE, **options)


def survivors(processes):
    """Those that still run after a moment's grace. They are then killed."""

    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(100):
        if not (left := list(filter(is_running, processes))):
            break
        time.sleep(0.05)
    for process in left:
        process.kill()
    return left


def tables(folder):
    """The bytes of every result table, without the blocks, whose names follow `k_per_job`."""
    results = folder / "results"
    found = [*results.rglob("[!.]*.tsv"), *results.rglob("[!.]*.json")]
    return {
        str(path.relative_to(results)): path.read_bytes()
        for path in found
        if "blocks" not in path.parts
    }


def summary(folder, dataset, protocol="discover"):
    return json.loads((folder / f"results/datasets/{dataset}/{protocol}/summary.json").read_text())


def write_matrix(path, frame):
    """Save a samples x genes frame with genes in rows, and return the path as text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.T.to_csv(path, sep="\t", index_label="gene")
    return str(path)


def copy_project(target):
    """What a fresh clone would hold, with any uncommitted edits."""
    ignore = shutil.ignore_patterns("__pycache__")
    for folder in ("config", "data", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / folder, target / folder, ignore=ignore)
    for file in ("Snakefile", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, target)
    return target

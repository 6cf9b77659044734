"""`kvote run` and `kvote reproduce`: write a config, run the workflow, and say what it found."""

import csv
import re
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from kvote.cli.arguments import READING, given
from kvote.cli.launch import launch
from kvote.errors import InputError
from kvote.files import read_json
from kvote.places import PROJECT
from kvote.read.download import file_name, is_url
from kvote.settings.paths import anchored
from kvote.settings.schema import load_yaml


def run(arguments: Namespace) -> None:
    dataset = given(arguments, "expression", "class", "batch", "scale", *READING)
    if arguments.survival:
        dataset["survival"] = dict(zip(("time", "event"), arguments.survival, strict=True))
    protocol = dict(map(_setting, arguments.set)) | ({"k": arguments.k} if arguments.k else {})
    dataset["protocols"] = {arguments.protocol: protocol}
    name = _name_for(arguments.expression) if arguments.name is None else arguments.name
    config = {"seed": arguments.seed, "datasets": {name: anchored(dataset, Path.cwd())}}
    results = launch(config, Path(arguments.out), arguments.cores)

    folder = results / "datasets" / name / arguments.protocol
    print(read_json(folder / "summary.json")["answer"])
    for stage in ("summary", "explanation", "preparation"):
        for warning in read_json(folder / f"{stage}.json")["warnings"]:
            print(f"Warning: {warning}")
    print(f"Report:   {folder / 'report.html'}\nClusters: {folder / 'assignments.tsv'}")


def reproduce(arguments: Namespace) -> None:
    from kvote.papers.registry import PAPERS

    config = anchored(load_yaml(PROJECT / "config" / "config.yaml"), PROJECT)
    wanted = {protocol for paper in PAPERS.values() for protocol in paper.protocols}
    for dataset in config["datasets"].values():
        own = dataset.get("protocols", [])
        own = own if isinstance(own, dict) else dict.fromkeys(own)
        dataset["protocols"] = {name: dict(own[name] or {}) for name in own if name in wanted}
    config["datasets"] = {name: it for name, it in config["datasets"].items() if it["protocols"]}
    results = launch(config | {"seed": arguments.seed}, Path(arguments.out), arguments.cores)

    with (results / "papers" / "claims.tsv").open(encoding="utf-8", newline="") as file:
        claims = list(csv.DictReader(file, delimiter="\t"))
    for paper in dict.fromkeys(claim["paper"] for claim in claims):
        verdicts = Counter(claim["verdict"] for claim in claims if claim["paper"] == paper)
        print(f"{paper}: {', '.join(f'{n} {verdict}' for verdict, n in verdicts.most_common())}.")
    print(f"Claims: {results / 'papers' / 'claims.tsv'}\nReport: {results / 'index.html'}")


def _setting(text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    try:
        parsed = yaml.safe_load(value)
    except yaml.YAMLError:
        parsed = None
    if parsed is None:
        raise InputError(f"--set cannot be {text!r}. Give KEY=VALUE, with the value in YAML.")
    return key.strip(), parsed


def _name_for(expression: str) -> str:
    """The file's name without its suffixes, as a safe name for a folder."""
    file = file_name(expression) if is_url(expression) else Path(expression).name
    stem = re.sub(r"(\.[A-Za-z]\w{0,3}){1,2}$", "", file)
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:100] or "dataset"

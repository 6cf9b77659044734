"""`kvote reproduce`."""

import csv
from argparse import Namespace
from collections import Counter

from kvote.cli.launch import add_arguments, launch
from kvote.files import PROJECT
from kvote.settings.config import PAPER_PROTOCOLS, Config, anchored, load_yaml

__all__ = ["add_arguments", "main"]


def main(arguments: Namespace) -> None:
    bundled = Config.checked(anchored(load_yaml(PROJECT / "config" / "config.yaml"), PROJECT))
    config = bundled.model_dump(exclude_unset=True)
    wanted = {protocol for protocols in PAPER_PROTOCOLS.values() for protocol in protocols}
    for dataset in config["datasets"].values():
        dataset["protocols"] = {
            name: changes for name, changes in dataset["protocols"].items() if name in wanted
        }
    results = launch(config, arguments)

    with (results / "papers" / "claims.tsv").open(encoding="utf-8", newline="") as file:
        claims = list(csv.DictReader(file, delimiter="\t"))
    for paper in dict.fromkeys(claim["paper"] for claim in claims):
        verdicts = Counter(claim["verdict"] for claim in claims if claim["paper"] == paper)
        print(f"{paper}: {', '.join(f'{n} {verdict}' for verdict, n in verdicts.most_common())}.")
    print(f"Claims: {results / 'papers' / 'claims.tsv'}\nReport: {results / 'index.html'}")

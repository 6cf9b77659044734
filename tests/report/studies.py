"""The inputs of the runs that the report's tests share."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import kvote
from builders import write_matrix
from kvote.analyse import analyse
from kvote.settings.config import discovery
from kvote.settings.protocol import NewSamples

TRICKY = ["1-Mar", "007", "=A1+1", "<b>s</b>", "</script>", "$x$ & y", "Müller_x0041_", "1e5"]
CLASS = "<i>type</i> as the pathologist saw it"
QUICK = {"resamples": 3, "k": {"max": 8}}
GENES = [*TRICKY, *(f"g{j}" for j in range(len(TRICKY), 300))]


class Saved(NamedTuple):
    """A run as it was read back from its folder."""

    run: kvote.Run
    folder: Path


def save(run, results, name):
    run.save(folder := results / "datasets" / name / "discover")
    return Saved(kvote.Run.load(folder), folder)


def nested(n, seed):
    """Two lineages, each of two types, each of two stages; and a sheet that describes them."""
    rng, leaf = np.random.default_rng(seed), np.arange(n) % 8
    shape = np.random.default_rng(0)
    values = shape.normal(8, 1.5, len(GENES)) + rng.normal(size=(n, len(GENES)))
    for size, strength in (4, 1.6), (2, 1.1), (1, 0.7):
        values += strength * shape.normal(size=(8, len(GENES)))[leaf // size]
    ids = [*TRICKY, *(f"s{i}" for i in range(len(TRICKY), n))]
    sheet = {
        CLASS: np.array(TRICKY)[leaf // 2],
        "plate": leaf // 4,
        "age": rng.normal(60, 9, n).round(),
        "months": (rng.exponential(10 + 30 * (leaf // 4)) + 0.1).round(2),
        "dead": rng.integers(0, 3, n).clip(0, 1),
        "split": np.where(np.arange(n) < 201, "train", "test"),
    }
    return pd.DataFrame(values, ids, GENES), pd.DataFrame(sheet, ids)


def subtypes(folder):
    (frame, sheet), (other, other_sheet) = nested(217, 1), nested(64, 2)
    frame.loc["s200"] = np.random.default_rng(3).normal(8, 9, len(GENES))
    other_sheet.to_csv(folder / "other_sheet.tsv", sep="\t", index_label="sample")
    raised = (frame.iloc[:4].mean() - frame.iloc[4:8].mean()).nlargest(30).index
    sets = {"<u>RAISED</u>": raised, "ANY": GENES[100:130]}
    (folder / "sets.gmt").write_text(
        "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())
    )
    about = {"class": CLASS, "survival": {"time": "months", "event": "dead", "adjust": ["age"]}}
    cohort = {"expression": write_matrix(folder / "other.tsv", other)}
    cohort |= {"samples": str(folder / "other_sheet.tsv")} | about
    study, protocol = discovery(
        about
        | QUICK
        | {
            "title": "<b>title</b>",
            "caveat": "Only <i>an</i> example.",
            "subset": {"split": "train"},
            "gene_sets": str(folder / "sets.gmt"),
            "heatmap": {"tracks": [CLASS, "plate", "age"]},
            "validate": {"second.cohort": cohort},
        }
    )
    protocol = protocol.model_copy(update={"classify": NewSamples(subset={"split": ["test"]})})
    run = analyse(kvote.Dataset.from_frame(frame, sheet), study, protocol, 0)
    new = frame[sheet["split"] == "test"]
    levels = {
        k: replace(level, classified=kvote.classify(run.model, new, k))
        for k, level in run.by_level.items()
    }
    run = replace(run, by_level=levels)
    return run.named({1: "<b>Basal</b>"}, {1: "#777777"})

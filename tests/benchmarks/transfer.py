"""How well models carry over to another cohort. The figures are in docs/validation.md.

python tests/benchmarks/transfer.py PAIRS [--labelled FOLDER...] [--homogeneous FOLDER]

Each folder holds datasets as NAME/expression.tsv.gz and NAME/samples.tsv, with a column `class`.
In PAIRS, NAME-a and NAME-b are two cohorts of the same classes.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

import kvote
from kvote.model.cohort import MIN_COHORT_SIZE, NewCohort
from kvote.model.matching import match_to_model


def read(folder):
    dataset = kvote.read_dataset(folder / "expression.tsv.gz", folder / "samples.tsv")
    return dataset.expression, dataset.samples.get("class")


def plain_centring(model, values):
    """Centre each clustered gene, and take the most correlated centroid."""
    cohort = NewCohort(model, match_to_model(model, kvote.Dataset.from_frame(values)))
    is_present, logs = cohort.genes(model.recipe.chosen)
    centroids, n = model.level().centroids[:, is_present], len(logs)
    nearest = np.corrcoef(logs - logs.mean(), centroids)[:n, n:].argmax(axis=1)
    return pd.Series(nearest + 1, logs.index)[values.index]


def measure(training, classes, cohort, truth):
    """With k forced to the number of classes, and each cluster named by its commonest class."""
    rng = np.random.default_rng(0)
    found = kvote.discover(training, k=classes[training.index].nunique(), null_replicates=0)
    meaning = classes.groupby(found.labels).agg(lambda it: it.mode()[0])

    def outcomes(values):
        calls = kvote.classify(found.model, values).set_index("sample")["cluster"].map(meaning)
        right = (calls == truth[values.index]).mean()
        return right, calls.notna().mean() - right

    calls = kvote.classify(found.model, cohort).set_index("sample")
    sure = calls[calls["confidence"] > 0.8]
    members = [it for _, it in cohort.groupby(truth) if len(it) >= MIN_COHORT_SIZE]
    alone = np.array([outcomes(it) for it in members] or [[np.nan] * 2])
    shuffled = cohort.set_axis(rng.permutation(cohort.columns), axis=1)
    validation = kvote.validate(found.model, cohort)
    return {
        "purity": (found.labels.map(meaning) == classes[training.index]).mean(),
        "right": outcomes(cohort)[0],
        "wrong": outcomes(cohort)[1],
        "plain centring": (
            plain_centring(found.model, cohort).map(meaning) == truth[cohort.index]
        ).mean(),
        "sure": len(sure),
        "sure and right": (sure["cluster"].map(meaning) == truth[sure.index]).sum(),
        "one class: right": alone[:, 0].mean(),
        "one class: wrong": alone[:, 1].mean(),
        "shuffled: absent": float(kvote.validate(found.model, shuffled).verdict == "absent"),
        "distinct": validation.groups["replicated"].mean(),
        "overlapping": (validation.groups["verdict"] == "overlapping").mean(),
    }


def pairs(folder):
    for first in sorted(folder.glob("*-a")):
        second = first.with_name(first.name[:-1] + "b")
        for one, other in ((first, second), (second, first)):
            yield one.name, measure(*read(one), *read(other))


def shifted_halves(folders):
    """Half of a dataset trains. The other half is logged, and each gene shifted and rescaled."""
    for folder in sorted(it.parent for each in folders for it in each.glob("*/samples.tsv")):
        values, classes = read(folder)
        if len(values) < 60 or not values.columns.is_unique:
            continue
        rng, values = np.random.default_rng(0), values.loc[classes.sort_values(kind="stable").index]
        model = kvote.discover(values[1::2], k=2, null_replicates=0).model
        half = kvote.Dataset.from_frame(values[1::2])
        logs = NewCohort(model, half).preparation.layer.cleaned
        logs = pd.DataFrame(logs.values, logs.samples, logs.genes)
        genes, deviation = logs.shape[1], logs.std().median()
        cohort = (logs - logs.mean()) * rng.lognormal(0, 0.4, genes) + logs.mean()
        cohort += deviation * (rng.normal(0, 2, genes) + rng.normal(0, 0.5, logs.shape))
        yield folder.name, measure(values[::2], classes, cohort, classes)


def strangers(folders):
    """Of each set with five or more classes, one of the three largest is left out of the model."""
    for folder in sorted(it.parent for each in folders for it in each.glob("*/samples.tsv")):
        values, classes = read(folder)
        sizes = classes.value_counts()
        for name in sizes.index[sizes >= MIN_COHORT_SIZE][: 3 * (len(sizes) >= 5)]:
            found = kvote.discover(values[classes != name], k=len(sizes) - 1, null_replicates=0)
            calls = kvote.classify(found.model, values[classes == name])
            shares = (calls["cluster"] != "unassigned").mean(), (calls["confidence"] > 0.5).mean()
            yield f"{folder.name} {name}", dict(zip(("assigned", "above 0.5"), shares, strict=True))


def halves_without_groups(folder):
    for file in sorted(folder.glob("*/expression.tsv.gz")):
        values, row = kvote.read_dataset(file).expression, {}
        for k in (2, 3):
            models = [kvote.discover(values[i::2], k=k, null_replicates=0).model for i in (0, 1)]
            found = [kvote.validate(it, values[1 - i :: 2]) for i, it in enumerate(models)]
            row[f"validates at k = {k}"] = np.mean([it.replicated for it in found])
        yield file.parent.name, row


def gradients():
    """Cohorts that vary along one axis, with no groups, cut in two."""
    for shape in ("normal", "uniform", "exponential"):
        rng, row = np.random.default_rng(0), {}
        loadings, baseline = rng.normal(size=200), rng.normal(8, 1.5, 200)
        for n in (30, 100, 400):
            places = getattr(rng, shape)(size=(21, n, 1))
            values = baseline + (places - places.mean()) / places.std() * loadings
            training, *cohorts = values + rng.normal(size=values.shape)
            model = kvote.discover(training, k=2, null_replicates=0).model
            found = [kvote.validate(model, it + rng.normal(0, 2, 200)) for it in cohorts]
            row[f"validates at n = {n}"] = np.mean([it.replicated for it in found])
        yield shape, row


def show(rows):
    table = pd.DataFrame(dict(rows)).T
    table.loc["mean"] = table.mean()
    print(table.round(2).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--labelled", type=Path, nargs="+")
    parser.add_argument("--homogeneous", type=Path)
    arguments = parser.parse_args()
    show(pairs(arguments.pairs))
    show(gradients())
    if arguments.homogeneous:
        show(halves_without_groups(arguments.homogeneous))
    if arguments.labelled:
        show(shifted_halves(arguments.labelled))
        show(strangers(arguments.labelled))

"""Fit a preparation to some samples, step by step."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Ints, Settings, Texts
from kvote.errors import InputError
from kvote.matrix import Matrix
from kvote.prepare.account import Account
from kvote.prepare.clean import clean
from kvote.prepare.levels import gene_variances, standardise_samples
from kvote.prepare.normalise import Normalisation, fit_normalisation
from kvote.prepare.recipe import Recipe
from kvote.prepare.selection import select_genes
from kvote.read.dataset import Dataset
from kvote.words import listed

FEWEST_SAMPLES = 4


@dataclass(frozen=True)
class Fitted:
    cleaned: Matrix  # every usable gene, on a log scale
    prepared: Matrix  # what is clustered
    unscaled: Floats  # the same, had samples not been scaled: what the null test rotates
    recipe: Recipe
    account: Account


def fit_preparation(
    dataset: Dataset, rows: Ints, columns: Ints, batches: Texts | None, settings: Settings
) -> Fitted:
    """`rows` and `columns` give the samples and genes in order; `settings["scale"]` is known."""
    require_enough(len(rows))
    expression, account = dataset.expression, Account()
    samples = expression.index.to_numpy(dtype=str)[rows]
    all_genes = expression.columns.to_numpy(dtype=str)[columns]
    raw = expression.to_numpy()[np.ix_(rows, columns)]
    peaks = raw.max(axis=1, where=np.isfinite(raw), initial=0)
    cleaned = clean(raw, all_genes, None if batches is None else batches[rows], settings, account)
    del raw
    values, variances = cleaned.values, gene_variances(cleaned.values)
    note_identical(values, samples, account)
    about = dataset.genes.iloc[columns[cleaned.columns]]
    genes, symbols = all_genes[cleaned.columns], about["symbol"].to_numpy(dtype=str)
    labels = (genes, symbols, about["description"].to_numpy(dtype=str))
    classes = dataset.column(settings["class"]).iloc[rows] if "class" in settings else None
    on_log_scale = Matrix(values.astype(np.float32), samples, *labels)

    def finish(account: Account) -> tuple[Ints, Normalisation, Floats]:
        chosen = select_genes(values, genes, symbols, classes, settings["genes"], account)
        some = values.take(chosen, axis=1)
        normalisation = fit_normalisation(some, settings, account)
        return chosen, normalisation, normalisation.apply(some)

    unscaled = None
    if cleaned.sample_scaling == "standardise":
        unscaled = finish(Account())[2]
        standardise_samples(values, cleaned.gaps, cleaned.means, variances)
        account.steps.append("Each sample was scaled to the same deviation.")
    chosen, normalisation, prepared = finish(account)
    account.facts |= {"n_samples": len(rows), "n_genes": len(chosen), "scale": settings["scale"]}
    recipe = Recipe(
        scale=settings["scale"],
        peaks=np.array([peaks.min(), peaks.max()]),
        transform=cleaned.transform,
        reference_genes=all_genes[:0] if cleaned.transform.reference is None else all_genes,
        average_repeats=settings["repeated_genes"] == "mean",
        genes=genes,
        means=cleaned.means,
        variances=variances,
        sample_scaling=cleaned.sample_scaling,
        batch_column=None if batches is None else str(settings["batch"]),
        batch_shifts=cleaned.shifts,
        chosen=chosen,
        normalisation=normalisation,
    )
    return Fitted(
        on_log_scale,
        Matrix(prepared, samples, *(label[chosen] for label in labels)),
        prepared if unscaled is None else unscaled,
        recipe,
        account,
    )


def require_enough(n_samples: int) -> None:
    if n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"too few samples: {n_samples} usable, and clustering needs at least {FEWEST_SAMPLES}. "
            "Add samples, or check `orientation` and `subset`."
        )


def note_identical(values: Floats, samples: Texts, account: Account) -> None:
    groups: dict[int, list[str]] = {}
    for sample, row in zip(samples.tolist(), values, strict=True):
        groups.setdefault(hash(row.astype(np.float32).tobytes()), []).append(sample)
    twins = sorted(sorted(group) for group in groups.values() if len(group) > 1)
    account.facts["identical_samples"] = twins
    if twins:
        names = listed(" = ".join(group) for group in twins)
        account.steps.append(f"Identical samples were all kept: {names}.")

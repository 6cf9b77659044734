"""The whole preparation, step by step, for one dataset under one protocol."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Settings, Texts
from kvote.errors import InputError
from kvote.matrix import Matrix
from kvote.prepare.account import Account
from kvote.prepare.batch import batch_names
from kvote.prepare.clean import Cleaned, clean
from kvote.prepare.normalise import fit_normalisation
from kvote.prepare.order import canonical_order
from kvote.prepare.outliers import failed_samples
from kvote.prepare.recipe import Recipe
from kvote.prepare.scale import guess_scale
from kvote.prepare.selection import select_genes
from kvote.prepare.subset import subset_rows
from kvote.read.dataset import Dataset
from kvote.words import counted, listed

FEWEST_SAMPLES = 4


@dataclass(frozen=True)
class Preparation:
    cleaned: Matrix  # every usable gene; like `prepared`, without outliers, in canonical order
    prepared: Matrix  # what is clustered
    quality: pd.DataFrame  # in the file's order: sample, depth, outlier, and an outlier's nearest
    recipe: Recipe
    account: Account


def prepare(dataset: Dataset, settings: Settings) -> Preparation:
    """`settings` holds the protocol's preparation keys and the dataset's scale, batch and class."""
    in_subset = subset_rows(dataset, settings["subset"])
    raw = dataset.expression.to_numpy()
    ids = dataset.expression.index.to_numpy(dtype=str)
    genes = dataset.expression.columns.to_numpy(dtype=str)
    require_enough(len(in_subset))
    subset = raw if len(in_subset) == len(raw) else raw[in_subset]
    scale = guess_scale(subset) if settings["scale"] == "auto" else settings["scale"]
    depths = np.nansum(subset, axis=1) if scale == "counts" else np.nan
    order, columns = canonical_order(subset, ids[in_subset], genes)
    del subset
    rows, genes = in_subset[order], genes[columns]
    batch = settings.get("batch") if settings["remove_batch"] else None
    batches = batch_names(dataset.column(batch)) if batch else None

    def clean_rows(rows: Ints) -> tuple[Cleaned, Account]:
        require_enough(len(rows))
        account = Account()
        their_batches = None if batches is None else batches[rows]
        values = raw[np.ix_(rows, columns)]
        return clean(values, genes, scale, their_batches, settings, account), account

    failed = _is_empty(raw)[rows]
    cleaned, account = clean_rows(rows[~failed])
    if settings["outliers"] and (found := failed_samples(cleaned.values)).any():
        failed[~failed] = found
        del cleaned  # fit again, so that nothing is learnt from a failed sample
        cleaned, account = clean_rows(rows[~failed])
    kept, set_aside = rows[~failed], rows[failed]

    annotations = dataset.genes.iloc[columns[cleaned.columns]]
    labels = [genes[cleaned.columns]]
    labels += [annotations[name].to_numpy(dtype=str) for name in ("symbol", "description")]
    classes = dataset.column(settings["class"]).iloc[kept] if "class" in settings else None
    chosen = select_genes(cleaned.values, labels[0], labels[1], classes, settings["genes"], account)
    values = cleaned.values.take(chosen, axis=1)
    recipe = Recipe(
        scale=scale,
        transform=cleaned.transform,
        counted_genes=genes[:0] if cleaned.transform.typical_counts is None else genes,
        average_repeats=settings["repeated_genes"] == "mean",
        genes=labels[0][chosen],
        fill=cleaned.fill[chosen],
        batch_column=batch,
        batch_shifts={name: shift[chosen] for name, shift in cleaned.shifts.items()},
        normalisation=fit_normalisation(values, settings, account),
    )
    aside = recipe.align(raw[np.ix_(set_aside, columns)], genes)
    aside = recipe.finish(aside, None if batches is None else batches[set_aside])

    if settings["subset"]:
        account.steps.insert(0, f"{len(rows):,} of {len(raw):,} samples match `subset`.")
    if len(set_aside):
        account.warnings.append(
            f"{counted(len(set_aside), 'sample')} flagged as failed and kept out of the "
            f"clustering: {listed(sorted(ids[set_aside]))}."
        )
    note_identical(cleaned.values, ids[kept], account)
    account.facts |= {"n_samples": len(kept), "n_genes": len(chosen), "scale": scale}
    values = recipe.normalisation.apply(values)
    nearest = {
        row: ids[kept][((values - point) ** 2).sum(axis=1).argmin()]
        for row, point in zip(set_aside, aside, strict=True)
    }
    return Preparation(
        cleaned=Matrix(cleaned.values.astype(np.float32), ids[kept], *labels),
        prepared=Matrix(values, ids[kept], *(label[chosen] for label in labels)),
        quality=pd.DataFrame(
            {
                "sample": ids[in_subset],
                "depth": depths,
                "outlier": np.isin(in_subset, set_aside),
                "nearest": [nearest.get(row) for row in in_subset],
            }
        ),
        recipe=recipe,
        account=account,
    )


def require_enough(n_samples: int) -> None:
    if n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"Too few samples: {n_samples} usable, and clustering needs at least {FEWEST_SAMPLES}. "
            "Add samples, or check `orientation` and `subset`."
        )


def _is_empty(values: Floats) -> Bools:
    """Samples with under a fifth as many values as the typical sample, or with only zeros."""
    is_finite = np.isfinite(values)
    counts = is_finite.sum(axis=1)
    is_blank = ~np.any(values, axis=1, where=is_finite) & (values.shape[1] >= 20)
    return (counts < np.median(counts) / 5) | (counts == 0) | is_blank


def note_identical(values: Floats, samples: Texts, account: Account) -> None:
    groups: dict[int, list[str]] = {}
    for sample, row in zip(samples.tolist(), values, strict=True):
        groups.setdefault(hash(row.tobytes()), []).append(sample)
    twins = sorted(sorted(group) for group in groups.values() if len(group) > 1)
    account.facts["identical_samples"] = twins
    if twins:
        names = listed(" = ".join(group) for group in twins)
        account.steps.append(f"Identical samples were all kept: {names}.")

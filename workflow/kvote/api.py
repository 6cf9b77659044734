"""The functions of the Python interface. Matrices are samples x genes."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.analyse import analyse
from kvote.errors import InputError, errors_in, listing
from kvote.explain.pathways import score_dataset
from kvote.files import PathLike
from kvote.geometry.embedding import LEAD_LAYER
from kvote.model.classify import classify_samples
from kvote.model.cohort import NewCohort
from kvote.model.fitted import Model
from kvote.model.layers import classify_layers
from kvote.model.matching import match_to_model, read_new_samples
from kvote.model.projection import project_cohort
from kvote.model.templates import Templates, classify_by_templates, open_model, trained
from kvote.model.validate import validate_cohort
from kvote.outputs import Validation
from kvote.prepare.merge import merge_cohorts, read_cohorts, with_origins
from kvote.read.dataset import Dataset
from kvote.read.load import read_dataset
from kvote.run import Run
from kvote.settings.config import checked_seed, discovery, spelt
from kvote.settings.reading import Reading
from kvote.settings.study import COHORT, Annotations, LayerSource, Scale, Study, with_cohort_removed

LABELS = "(labels)"  # the column that `describe` adds to the sheet


def discover(data: Any, seed: int = 0, *, samples: Any = None, **settings: Any) -> Run:
    """Find the groups of samples in a matrix, and explain them.

    Args:
        data: a samples x genes DataFrame, array or AnnData, a `Dataset`, or the path of a file;
            or a list of cohorts to merge; or several layers, as a mapping by name or a MuData, of
            which the first leads.
        seed: the seed of every random step.
        samples: a DataFrame of annotations, indexed as the samples; or, with a path, a sheet's.
        **settings: any key of a dataset or a protocol in config/README.md. The usual ones:

            k: one number, which forces that answer, or a range such as `{"max": 6}`.
            scale: "counts", "intensity", "log", "ct" or another, if the values are not recognised.
            genes: those to cluster on: a list, "all", or a rule. By default
                `{"most_variable": 2000}`.
            exclude: genes to keep out of the clustering.
            subset: the samples to use, such as `{"tissue": "tumour"}`.
            batch, adjust: the column of batches, and other columns, to remove from the values.
            subject: the column of patients, if some have several samples.
            class_: the column of known classes, to compare with the clusters.
            survival: `{"time": column, "event": column}`, with any covariates under "adjust"; or
                several such endpoints, by name.
            gene_sets: files of gene sets, or a mapping from name to genes, to test in each cluster.
            validate: other cohorts, such as `{"name": {"expression": frame, "samples": sheet}}`.
            algorithms, metric: the clustering algorithms, and the distance between samples.

    Returns:
        The `Run` that the workflow would give: see its `answer`, `verdict`, `k`, `labels`,
        `levels`, `markers` and `warnings`, and its methods `figure` and `save`.

    Example:
        >>> found = kvote.discover(kvote.read_dataset("counts.tsv", "sheet.csv"), batch="plate")
        >>> found.labels
    """
    reading = {key: settings.pop(key) for key in Reading.keys() if key in settings}
    others = settings.pop("layers", None)
    if not isinstance(others, Mapping | None):
        raise InputError("`layers` takes each layer by its name, as in {'methylation': betas}.")
    cohorts, lead, others = {}, LEAD_LAYER, _by_layer(others)
    if measured := _by_layer(data):
        samples = _shared_annotations(data) if samples is None else samples
        data, others = measured.pop(lead := next(iter(measured))), measured | others
    if isinstance(given := settings.get("validate"), Mapping):
        split = {str(name): _cohort(cohort, lead) for name, cohort in given.items()}
        settings["validate"] = {name: keys for name, (keys, _) in split.items()}
        cohorts = {name: dataset for name, (_, dataset) in split.items() if dataset}
    is_merged = isinstance(data, list | tuple) and len(data) > 1
    study, protocol = discovery(with_cohort_removed(settings) if is_merged else settings)
    dataset = _one_or_merged(data, samples, reading, study.scale)
    if others and not protocol.uses_layers:
        raise InputError("several layers need `vote: soft`. Leave out `vote` and `indices`.")
    if lead in others:
        raise InputError(f"`{lead}` is the lead layer. Give the other layer another name.")
    layers = {name: _layer(name, layer) for name, layer in others.items()}
    return analyse(dataset, study, protocol, checked_seed(seed), cohorts, layers, lead)


def _by_layer(data: Any) -> dict[str, Any]:
    """The layers of a mapping or a MuData; none for a single matrix."""
    layers = getattr(data, "mod", None) if hasattr(data, "obs") else data
    return (
        {str(name): layer for name, layer in layers.items()} if isinstance(layers, Mapping) else {}
    )


def _shared_annotations(data: Any) -> pd.DataFrame | None:
    """A MuData's `obs`, with each column once, and without the name of its layer before it."""
    if not (hasattr(data, "obs") and _by_layer(data) and data.obs.shape[1]):
        return None
    prefixes = tuple(f"{name}:" for name in data.mod)
    sheet = data.obs.rename(
        columns=lambda it: it.split(":", 1)[1] if it.startswith(prefixes) else it
    )
    return sheet.loc[:, ~sheet.columns.duplicated()]


def _lead_of(data: Any, lead: str) -> Any:
    """The lead of several layers; or the matrix itself."""
    if (layers := _by_layer(data)) and lead not in layers and lead != LEAD_LAYER:
        raise InputError(f"this needs the lead layer, {lead!r}, and has {listing(layers)}.")
    return layers.get(lead, next(iter(layers.values()), data))


def _layer(name: str, given: Any) -> tuple[Dataset, Scale]:
    """A further layer: a matrix, or a mapping with its `expression`, `scale` and reading keys."""
    keys = dict(given) if isinstance(given, Mapping) else {"expression": given}
    with errors_in(f"`layers.{name}`"):
        scale = LayerSource.checked(keys | {"expression": name}).scale
        data, _ = keys.pop("expression", None), keys.pop("scale", None)
        return _dataset(data, None, keys), scale


def describe(data: Any, labels: Any, seed: int = 0, *, samples: Any = None, **settings: Any) -> Run:
    """Explain and test groups that were made elsewhere, such as published subtypes.

    Args:
        data, seed, samples, settings: as for `discover`.
        labels: a column of the sample sheet, a Series or mapping by sample id, or one label for
            each sample in order. Samples without one are left out.

    Returns:
        A `Run`, whose clusters are numbered by size and have the labels as their names.
    """
    if isinstance(labels, str):
        return discover(data, seed, samples=samples, labels=labels, **settings)
    reading = {key: settings.pop(key) for key in Reading.keys() if key in settings}
    layers = _by_layer(data)
    samples = _shared_annotations(data) if samples is None else samples
    if isinstance(data, list | tuple) and len(data) > 1:
        settings = with_cohort_removed(settings)
    scale = Study.checked({"scale": settings.get("scale")}).scale
    dataset = _one_or_merged(next(iter(layers.values()), data), samples, reading, scale)
    ids = dataset.samples.index
    if isinstance(labels, pd.Series | Mapping):
        given = pd.Series(labels).convert_dtypes().rename(str)
        if given.index.has_duplicates or not given.index.isin(ids).any():
            raise InputError(
                f"`labels` must have each sample's id once, such as {listing(ids[:3])}, and has "
                f"{listing(given.index[:3])}. Use those ids, or give a plain list."
            )
    elif np.ndim(labels) == 1 and len(labels) == len(ids):
        given = pd.Series(list(labels), ids).convert_dtypes()
    else:
        raise InputError(f"`labels` needs one label for each of the {len(ids):,} samples.")
    column = given.dropna().astype(str).reindex(ids).astype(object)
    dataset = replace(dataset, samples=dataset.samples.assign(**{LABELS: column}))
    data = layers | {next(iter(layers)): dataset} if layers else dataset
    return discover(data, seed, labels=LABELS, **settings)


def score_sets(data: Any, gene_sets: Any, **reading: Any) -> pd.DataFrame:
    """Score gene sets in each sample by ssGSEA, as GSVA does.

    Args:
        data: a matrix, as `discover` takes it. Only the ranks within each sample count.
        gene_sets: a file, a list of files, or a mapping from each set's name to its genes.
        reading: for a file, the keywords of `read_dataset`.

    Returns:
        Samples x the sets that have two genes or more in the matrix.
    """
    sets = Study.checked({"gene_sets": gene_sets}).gene_sets
    return score_dataset(_dataset(_lead_of(data, LEAD_LAYER), None, reading), sets)


def _one_or_merged(data: Any, samples: Any, reading: dict[str, Any], scale: Scale) -> Dataset:
    parts = data if isinstance(data, list | tuple) and data else [data]
    if len(parts) == 1:
        return _dataset(parts[0], samples, reading)
    if all(isinstance(part, str | os.PathLike) for part in data):
        return read_cohorts(data, scale, samples, **reading)
    cohorts = {str(number): _dataset(part, None, reading) for number, part in enumerate(data, 1)}
    merged = merge_cohorts(cohorts, scale)
    if samples is None:
        return merged
    origins = merged.samples[COHORT]
    merged.samples = Dataset.from_frame(merged.expression.iloc[:, :1], samples).samples
    return with_origins(merged, origins)


def _cohort(given: Any, lead: str) -> tuple[dict[str, Any], Dataset | None]:
    """A validation cohort's settings, and its data if that is in memory."""
    keys = spelt(given) if isinstance(given, Mapping) else {"expression": given}
    if isinstance(keys.get("expression", ""), str | os.PathLike):
        return keys, None
    data = keys["expression"]
    dataset = _dataset(_lead_of(data, lead), keys.pop("samples", _shared_annotations(data)), {})
    return keys | {"expression": dataset.source["file"]}, dataset


def _dataset(data: Any, samples: Any, reading: dict[str, Any]) -> Dataset:
    if isinstance(data, str | os.PathLike):
        return read_dataset(data, samples, **reading)
    if hasattr(data, "obs") and not hasattr(data, "mod") and set(reading) <= {"layer"}:
        dataset = Dataset.from_anndata(data, **reading)
        if samples is not None:
            added = Dataset.from_frame(dataset.expression.iloc[:, :1], samples).samples
            dataset.samples = added.combine_first(dataset.samples).loc[added.index]
        return dataset
    if reading:
        raise InputError(f"`{min(reading)}` is for reading a file, and the data is not a path.")
    if isinstance(data, np.ndarray) and data.ndim == 2:
        has_rows = isinstance(samples, pd.DataFrame) and len(samples) == len(data)
        data = pd.DataFrame(data, samples.index if has_rows else None, copy=False)
    if isinstance(data, pd.DataFrame):
        return Dataset.from_frame(data, samples)
    if samples is not None:
        raise InputError("`samples` goes with a path, a DataFrame or an array.")
    if not isinstance(data, Dataset):
        raise InputError(
            f"expected a samples x genes DataFrame, array or AnnData, not {type(data).__name__}."
        )
    return data


def classify(
    model: Model | Templates | PathLike, data: Any, level: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Assign new samples to the clusters of a model.

    Samples like the training data are assigned one at a time. A cohort that is shifted as a whole,
    or on another scale, is aligned first, and each row's `note` says so.

    Args:
        model: a result's `.model`, a saved model.json, or what `read_templates` gives.
        data: a matrix as `discover` takes it, or any of the model's layers by name.
        level: the number of clusters of the level to use; by default the headline's.
        settings: for a file, the keywords of `read_dataset`.

    Returns:
        A row for each sample. Its `cluster` is an integer, or the text "unassigned".
    """
    whole = open_model(model)
    if isinstance(whole, Model) and (layers := _by_layer(data)):
        cohorts = {}
        usable = {name: layer for name, layer in layers.items() if name not in whole.unused}
        for name, layer in (usable or layers).items():
            own = whole.of_layer(name)
            with errors_in(f"`{name}`"):
                cohorts[name] = NewCohort(
                    own, match_to_model(own, _model_and_data(own, layer, dict(settings))[1])
                )
        return classify_layers(cohorts, level)
    model, dataset = _model_and_data(whole, data, settings)
    if isinstance(model, Templates):
        return classify_by_templates(model, dataset)
    return classify_samples(model, dataset, level=level)


def project(model: Model | PathLike, data: Any, **settings: Any) -> pd.DataFrame:
    """Score a model's gene programs in other samples. The arguments are those of `classify`.

    Returns:
        Samples x programs, in the training data's standard deviations; or, for a cohort that is
        shifted as a whole, in its own.
    """
    opened, dataset = _model_and_data(model, data, settings)
    return project_cohort(NewCohort(fitted := trained(opened), match_to_model(fitted, dataset)))


def validate(
    model: Model | PathLike, data: Any, level: int | None = None, **settings: Any
) -> Validation:
    """Test whether each cluster of a model is found again, as a group, in another cohort.

    The arguments are those of `classify`; `settings` may also name the cohort's `class`, `batch`,
    `subject` and `survival` columns.

    Returns:
        A `Validation`, with `.verdict`, `.replicated`, `.answer`, `.groups` and `.assignments`.
        Its `.at(k)` gives another level.

    Example:
        >>> kvote.validate(found.model, "arrays.txt.gz", samples="arrays.csv").groups
    """
    settings = spelt(settings)
    about = Annotations.checked({key: settings.pop(key, None) for key in Annotations.keys()})
    fitted, dataset = _model_and_data(model, data, settings)
    return validate_cohort(trained(fitted), dataset, about, level)


def _model_and_data(
    model: Any, data: Any, reading: dict[str, Any]
) -> tuple[Model | Templates, Dataset]:
    fitted = open_model(model)
    if (shared := _shared_annotations(data)) is not None:
        reading.setdefault("samples", shared)
    data = _lead_of(data, fitted.lead if isinstance(fitted, Model) else LEAD_LAYER)
    if isinstance(data, str | os.PathLike) and isinstance(fitted, Model):
        return fitted, read_new_samples(fitted, data, **reading)
    samples = reading.pop("samples", None)
    return fitted, _dataset(data, samples, reading)

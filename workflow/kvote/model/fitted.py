"""The model of a run, and model.json: what is needed to assign samples without the matrix."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

import numpy as np
import pandas as pd
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, create_model

from kvote import __version__
from kvote.arrays import Bools, Floats, Ints, Texts
from kvote.cluster.prototypes import Prototypes
from kvote.errors import InputError
from kvote.files import PathLike, read_json, write_text
from kvote.migrations import MODEL_FORMAT, migrate_model
from kvote.model.signature import Signature
from kvote.prepare.recipe import Recipe
from kvote.words import listed

FORMAT = "kvote-model"


@dataclass(frozen=True)
class Level:
    """One partition; row 0 of each array is cluster 1. Distances are root mean squares."""

    names: list[str]
    centroids: Floats  # of the prepared values
    radii: Floats  # each cluster's typical distance from a sample to the centroid of the rest
    spread: float  # the deviation of log(distance / radius) over the training samples
    prototypes: Prototypes
    signature: Signature | None = None  # absent for one cluster, and from format 1
    by_markers: bool = False  # whether the signature, not the prototypes, tells clusters apart


@dataclass(frozen=True)
class Axes:
    """The gene programs, over the prepared genes. Matrices are genes x programs."""

    names: list[str]  # empty for one that has none
    centre: Floats
    loadings: Floats
    weights: Floats  # by which centred values give the scores

    @property
    def ids(self) -> list[str]:
        return [f"P{number}" for number in range(1, len(self.names) + 1)]


@dataclass(frozen=True)
class LayerModel:
    """The same clusters in a further layer. The fields are as in `Model`."""

    levels: list[Level]
    recipe: Recipe
    symbols: Texts


@dataclass(frozen=True)
class Model:
    """What `kvote.classify` and `kvote.validate` need to know of a run."""

    k: int  # of the headline level
    levels: list[Level]  # coarse to fine
    recipe: Recipe
    symbols: Texts  # of the recipe's genes
    transform: Literal["auto", "none"] = "auto"  # the protocol's setting
    programs: Axes | None = None  # absent from formats 1 and 2
    lead: str = "expression"  # the name of the layer that the fields above describe
    layers: dict[str, LayerModel] = field(default_factory=dict)
    unused: dict[str, str] = field(default_factory=dict)  # why a layer cannot tell the clusters

    def of_layer(self, name: str) -> Self:
        """The model for samples that were measured in one layer."""
        if name == self.lead:
            return self
        if name not in self.layers:
            why = f", since {self.unused[name]}" if name in self.unused else ""
            raise InputError(
                f"the model has no layer {name!r}{why}. Choose from: "
                f"{listed([self.lead, *self.layers])}."
            )
        layer = self.layers[name]
        levels = [
            replace(level, names=self.level(len(level.names)).names) for level in layer.levels
        ]
        return type(self)(self.k, levels, layer.recipe, layer.symbols, lead=name)

    def level(self, k: int | None = None) -> Level:
        """The level that has k clusters; by default the headline."""
        by_k = {len(level.names): level for level in self.levels}
        if k not in (None, *by_k):
            raise InputError(f"the model has no level {k!r}. Choose from: {listed(by_k)}.")
        return by_k[k or self.k]

    def named(self, names: Mapping[int, list[str]], programs: list[str]) -> Self:
        """A copy with these names for the clusters of each level, by its k, and the programs."""
        levels = [replace(old, names=names.get(len(old.names), old.names)) for old in self.levels]
        axes = self.programs and replace(self.programs, names=programs)
        return replace(self, levels=levels, programs=axes)

    def save(self, path: PathLike) -> None:
        """Write a model.json."""
        head = {"format": FORMAT, "format_version": MODEL_FORMAT, "kvote_version": __version__}
        text = json.dumps(head | _plain(self), default=_plain, separators=(",", ":"))
        write_text(path, text + "\n")


def _plain(thing: Any) -> Any:
    if is_dataclass(thing):
        return {part.name: getattr(thing, part.name) for part in fields(thing)}
    return thing.tolist()


def load_model(path: PathLike) -> Model:
    """Read a model.json of any format, or raise `InputError`."""
    remedy = "Give the model.json of a `discover` run."
    try:
        saved = read_json(path)
        if saved["format"] != FORMAT:
            raise ValueError
        if is_known := saved["format_version"] <= MODEL_FORMAT:
            model = _adapter().validate_python(migrate_model(saved))
            for name in (model.lead, *model.layers):
                _check(model.of_layer(name))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {remedy}") from None
    except LookupError, TypeError, ValueError, ArithmeticError, RecursionError:
        raise InputError(f"{path}: this is not a whole kvote model. {remedy}") from None
    if not is_known:
        raise InputError(f"{path}: this model was saved by a later kvote. Upgrade kvote.")
    return model


@cache
def _adapter() -> TypeAdapter[Model]:
    return TypeAdapter(_as_saved(Model))


def _as_saved(kind: Any) -> Any:
    """The type that reads `kind` from JSON: arrays from lists, and dataclasses from mappings."""
    number = Annotated[float, Field(gt=-1e30, lt=1e30)]  # so that no square overflows
    arrays: dict[Any, tuple[Any, type]] = {
        Floats: (list[number] | list[list[number]], float),
        Ints: (list[Annotated[int, Field(ge=0)]], int),
        Bools: (list[bool], bool),
        Texts: (list[str], str),
    }
    if kind in arrays:
        saved, dtype = arrays[kind]
        return Annotated[saved, AfterValidator(lambda items: np.array(items, dtype))]
    if isinstance(kind, type) and is_dataclass(kind):
        # The dataclass itself supplies the defaults, and refuses to go without the rest.
        parts: dict[str, Any] = {part.name: (_as_saved(part.type), None) for part in fields(kind)}
        saved = create_model(kind.__name__, __config__=ConfigDict(strict=True), **parts)
        build = AfterValidator(
            lambda read: kind(**{name: getattr(read, name) for name in read.model_fields_set})
        )
        return Annotated[saved, build]
    if (origin := get_origin(kind)) in (list, dict, Union):
        return origin[tuple(map(_as_saved, get_args(kind)))]
    return number if kind is float else kind


def _check(model: Model) -> None:
    """Raise one of the usual errors unless the parts fit together."""
    recipe, scaling = model.recipe, model.recipe.normalisation
    (genes,), (chosen,) = recipe.genes.shape, recipe.genes[recipe.chosen].shape
    each_gene = (model.symbols, recipe.means, recipe.variances, recipe.background)
    shapes: list[Any] = [(array, (genes,)) for array in (*each_gene, *recipe.batch_shifts.values())]
    shapes += [(recipe.peaks, (2,)), (scaling.centre, (chosen,)), (scaling.spread, (chosen,))]
    positive: list[Any] = [chosen, scaling.spread, recipe.background.sum()]
    if axes := model.programs:
        shapes += [(array, (chosen, len(axes.names))) for array in (axes.loadings, axes.weights)]
        shapes += [(axes.centre, (chosen,))]
    for level in model.levels:
        k, prototypes = len(level.names), level.prototypes
        shapes += [(level.radii, (k,)), (level.centroids, (k, chosen))]
        shapes += [(prototypes.centres, (k, chosen))]
        shapes += [] if prototypes.floor is None else [(prototypes.floor, (chosen,))]
        positive += [k, level.radii]
        if signature := level.signature:
            markers = len(recipe.genes[signature.columns])
            shapes += [(signature.sizes, (k,)), (signature.profiles, (k, markers))]
            positive += [k - 1, markers, signature.sizes, signature.within, signature.noise]
    if any(array.shape != shape for array, shape in shapes) or min(map(np.min, positive)) < 1e-30:
        raise ValueError
    model.level()
    with np.errstate(all="raise", under="ignore"):  # a trial shows any fault in the recipe
        terms = [] if recipe.term_columns is None else list(set(recipe.term_columns))
        sheet = pd.DataFrame("1", range(2), terms)
        recipe.apply(np.linspace(0, 0.9, 2 * genes).reshape(2, genes), recipe.genes, sheet=sheet)

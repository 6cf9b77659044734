"""Resolve protocols: what each extends, what a dataset overrides, and what cannot be combined."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS
from kvote.errors import InputError
from kvote.places import WORKFLOW
from kvote.settings.schema import defaults, load_yaml

Protocols = Mapping[str, Mapping[str, Any]]


@cache
def built_in() -> Protocols:
    return load_yaml(WORKFLOW / "protocols.yaml")


def resolve(name: str, shared: Protocols, own: Protocols) -> dict[str, Any]:
    """Every setting of a protocol, given the config's protocols and one dataset's own.

    What a dataset changes in one protocol does not pass to the others that extend it.
    """
    known = {*built_in(), *shared}
    own = {key: value for key, value in own.items() if key == name or key not in known}
    settings = defaults("protocol") | _inherit(name, (built_in(), shared, own), ())
    if isinstance(settings["k"], Mapping):
        k = settings["k"] = defaults("protocol")["k"] | settings["k"]
        if k["min"] > k["max"]:
            raise InputError(f"`k` has min {k['min']} above max {k['max']}. Correct one of them.")
    if settings["clean_split"]:
        settings["extra_indices"] = list(dict.fromkeys([*settings["extra_indices"], "c_index"]))
    # A criterion that only comes along for the report gives way to the metric.
    settings["extra_indices"] = [
        index
        for index in settings["extra_indices"]
        if index not in settings["indices"] and suits(index, settings["metric"])
    ]
    refuse_pairings(settings["metric"], [*settings["algorithms"], *settings["indices"]])
    if "pac" in criteria(settings) and not settings["resamples"]:
        raise InputError("`pac` needs resamples. Set `resamples`, for example to 100.")
    return settings


def criteria(settings: Mapping[str, Any]) -> list[str]:
    return [*settings["indices"], *settings["extra_indices"]]


def k_values(settings: Mapping[str, Any]) -> range:
    k = settings["k"]
    return range(k, k + 1) if isinstance(k, int) else range(k["min"], k["max"] + 1)


def suits(name: str, metric: str) -> bool:
    return metric == "euclidean" or not (ALGORITHMS.get(name) or CRITERIA[name]).euclidean_only


def refuse_pairings(metric: str, names: Iterable[str]) -> None:
    if refused := [name for name in names if not suits(name, metric)]:
        raise InputError(
            f"{', '.join(f'`{name}`' for name in refused)} cannot use the `{metric}` metric: "
            "centroids make sense only with `euclidean`. Change the metric, or leave these out."
        )


def _inherit(name: str, layers: tuple[Protocols, ...], chain: tuple[str, ...]) -> dict[str, Any]:
    """A definition builds on what it `extends`, or else on its namesake in an earlier layer."""
    if name in chain:
        raise InputError(f"`extends` goes in a circle: {' -> '.join((*chain, name))}.")
    depths = [depth for depth, layer in enumerate(layers) if name in layer]
    own = dict(layers[depths[-1]][name]) if depths else {}
    parent = own.pop("extends", name)
    if parent != name:
        return _inherit(parent, layers, (*chain, name)) | own
    if len(depths) > 1:
        without = {key: value for key, value in layers[depths[-1]].items() if key != name}
        earlier = (*layers[: depths[-1]], without, *layers[depths[-1] + 1 :])
        return _inherit(name, earlier, chain) | own
    if "algorithms" not in own:
        known = sorted({known for layer in layers for known in layer} - {name})
        raise InputError(
            f"there is no protocol `{name}`. Choose from: {', '.join(known)}; or define it, "
            "with `extends` or `algorithms`."
        )
    return own

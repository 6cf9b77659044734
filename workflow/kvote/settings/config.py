"""A whole config, checked and resolved."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kvote.errors import InputError
from kvote.places import PROJECT
from kvote.settings.check import checked
from kvote.settings.protocols import resolve
from kvote.settings.schema import defaults

Settings = dict[str, Any]


@dataclass(frozen=True)
class Config:
    seed: int
    k_per_job: int
    datasets: dict[str, Settings]
    runs: dict[tuple[str, str], Settings]  # by dataset and protocol
    papers: Settings


def resolve_config(raw: Mapping[str, Any]) -> Config:
    config = defaults() | checked(raw)
    shared = config["protocols"]
    for name in shared:
        _resolve_at(f"protocols.{name}", name, shared, {})
    _refuse_case_twins("datasets", config["datasets"])

    datasets, runs = {}, {}
    for name, given in config["datasets"].items():
        dataset = defaults("dataset") | given
        own = dataset["protocols"]
        own = own if isinstance(own, dict) else {protocol: {} for protocol in own}
        _refuse_case_twins(f"datasets.{name}.protocols", own)
        datasets[name] = dataset | {"protocols": list(own)}
        for protocol in own:
            place = f"datasets.{name}.protocols.{protocol}"
            runs[name, protocol] = _resolve_at(place, protocol, shared, own)
    papers = (
        defaults("papers")
        | {"claims": str(PROJECT / "data/papers/claims.tsv")}
        | config.get("papers", {})
    )
    return Config(config["seed"], config["k_per_job"], datasets, runs, papers)


def _resolve_at(place: str, name: str, shared: Settings, own: Settings) -> Settings:
    try:
        return resolve(name, shared, own)
    except InputError as error:
        raise InputError(f"`{place}`: {error}") from None


def _refuse_case_twins(place: str, names: Settings) -> None:
    """Some file systems would give them one folder."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(f"`{place}`: `{other}` and `{name}` differ only in case. Rename one.")

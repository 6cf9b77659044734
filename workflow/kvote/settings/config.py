"""A whole config: its datasets, how their protocols inherit, and the files that it names."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, field_validator, model_validator

from kvote.errors import InputError, errors_in, reason
from kvote.files import PROJECT, WORKFLOW
from kvote.settings.base import Settings, Text, Texts, Unique, as_list, folder_name
from kvote.settings.protocol import Protocol, ProtocolName, suits
from kvote.settings.study import LayerSource, Several, Source, Study, with_cohort_removed

PATH_KEYS = ("expression", "samples", "annotation", "file", "claims", "gene_sets")
PAPER_PROTOCOLS = {
    "bolshakova2006": ("bolshakova2006",),
    "raza2014": ("raza2014", "raza2014_ttest"),
}

DatasetName = Annotated[Text, folder_name("_.-")]
Protocols = Mapping[str, Protocol]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Entry(Study, Source):
    """One entry under `datasets`."""

    expression: Several = Field(  # type: ignore[assignment]
        description="The matrix, as a path or an address; or a list of cohorts to merge. Relative "
        "paths start at the working directory."
    )
    layers: dict[ProtocolName, LayerSource] = Field(
        {},
        description="Further measurements of the same samples, by name. Each is a path, or has "
        "`expression`, and any `scale` and reading keys.",
    )
    protocols: dict[ProtocolName, Protocol] = Field(
        default_factory=lambda: {"discover": Protocol()},
        min_length=1,
        description="A list of protocols, or a mapping from each to the settings that it changes "
        "for this dataset. By default, `[discover]`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _merged(cls, given: Any) -> Any:
        is_merged = isinstance(given, Mapping) and len(as_list(given.get("expression"))) > 1
        if is_merged and given.get("checksum"):
            raise InputError("`checksum` is for one matrix. Remove it, or list only one.")
        return with_cohort_removed(given) if is_merged else given

    @field_validator("protocols", mode="before", json_schema_input_type=list[str] | dict[str, Any])
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping) else {str(name): {} for name in as_list(given)}


class Papers(Settings):
    claims: Text | None = Field(
        None, description="The table of published numbers and claims; by default, the bundled one."
    )
    seeds: int = Field(
        30, ge=1, le=1000, description="Seeds over which a random result is repeated."
    )
    bolshakova2006: Annotated[list[DatasetName], Unique] | None = Field(
        None,
        min_length=2,
        max_length=2,
        description="The datasets of Tables 1-3 and of Tables 4-7.",
    )
    raza2014: Annotated[list[DatasetName], Unique] | None = Field(
        None, min_length=1, description="The datasets of the tables and the figure."
    )

    @property
    def claims_file(self) -> str:
        return self.claims or str(PROJECT / "data/papers/claims.tsv")


class Seeded(Settings):
    seed: Seed = Field(0, description="Seed of every random step.")


class Config(Seeded):
    """config/config.yaml."""

    k_per_job: int = Field(
        9,
        ge=1,
        le=99,
        description="Values of k in one clustering job. Lower it to spread big data over a "
        "cluster; results do not change.",
    )
    datasets: dict[DatasetName, Entry] = Field(
        min_length=1, description="Name to dataset. The name becomes a folder."
    )
    protocols: dict[ProtocolName, Protocol] = Field(
        {},
        description="Name to protocol. A built-in name without `extends` changes that protocol for "
        "every dataset.",
    )
    list_earlier: bool = Field(
        False, description="The index page also lists the finished runs of earlier configs."
    )
    container: Text | None = Field(
        None, description="The image in which jobs run under `--sdm apptainer`."
    )
    envmodules: Texts = Field(
        [], description="The modules that jobs load under `--sdm env-modules`."
    )
    papers: Papers = Field(default_factory=Papers, description="What the `papers` target rebuilds.")

    @cached_property
    def runs(self) -> dict[tuple[str, str], Protocol]:
        """Each protocol in full, by the names of its dataset and itself."""
        runs = {}
        for dataset, entry in self.datasets.items():
            _refuse_case_twins(f"datasets.{dataset}.protocols", entry.protocols)
            _refuse_case_twins(f"datasets.{dataset}.layers", {"expression": 0} | entry.layers)
            if "expression" in entry.layers:
                raise InputError(
                    f"`datasets.{dataset}.layers`: `expression` is the lead layer. Use another "
                    f"name."
                )
            for name in entry.protocols:
                with errors_in(f"`datasets.{dataset}.protocols.{name}`"):
                    runs[dataset, name] = resolve(name, self.protocols, entry.protocols)
        return runs

    @property
    def paper_runs(self) -> dict[str, list[tuple[str, str]]]:
        """The runs of each paper whose datasets are all run with its protocols."""
        wanted = {
            paper: [(dataset, name) for dataset in datasets for name in PAPER_PROTOCOLS[paper]]
            for paper, datasets in self.papers.part(Papers).items()
            if paper in PAPER_PROTOCOLS
        }
        return {paper: runs for paper, runs in wanted.items() if set(runs) <= set(self.runs)}

    @model_validator(mode="after")
    def _resolvable(self) -> Self:
        for name in self.protocols:
            with errors_in(f"`protocols.{name}`"):
                resolve(name, self.protocols, {})
        _refuse_case_twins("datasets", self.datasets)
        _ = self.runs
        return self


@cache
def built_in() -> Protocols:
    given = load_yaml(WORKFLOW / "protocols.yaml")
    return {name: Protocol.checked(settings) for name, settings in given.items()}


def resolve(name: str, shared: Protocols, own: Protocols) -> Protocol:
    """Every setting of a protocol, given the config's protocols and one dataset's own.

    What a dataset changes in one protocol does not pass to the others that extend it.
    """
    known = {*built_in(), *shared}
    own = {key: value for key, value in own.items() if key == name or key not in known}
    return Protocol.checked(_inherit(name, (built_in(), shared, own), ())).completed()


class _Keywords(Protocol, Study):
    """What `kvote.discover` accepts."""


def spelt(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Python keywords as the config spells them."""
    return {"class" if key == "class_" else key: value for key, value in keywords.items()}


def discovery(keywords: Mapping[str, Any]) -> tuple[Study, Protocol]:
    """Sort Python keywords into a dataset's keys and the `discover` protocol that they change."""
    given = _Keywords.checked(spelt(keywords)).model_dump(exclude_unset=True)
    if "classify" in given:
        raise InputError("`classify` is for the config. Call `kvote.classify(result.model, data)`.")
    study = Study.checked({key: given.pop(key) for key in Study.keys() if key in given})
    return study, resolve("discover", {}, {"discover": Protocol.checked(given)})


def _inherit(name: str, layers: tuple[Protocols, ...], chain: tuple[str, ...]) -> dict[str, Any]:
    """A definition builds on what it `extends`, or else on its namesake in an earlier layer."""
    if name in chain:
        raise InputError(f"`extends` goes in a circle: {' -> '.join((*chain, name))}.")
    depths = [depth for depth, layer in enumerate(layers) if name in layer]
    own = layers[depths[-1]][name].model_dump(exclude_unset=True) if depths else {}
    parent = own.pop("extends", name)
    if parent != name:
        return _overridden(_inherit(parent, layers, (*chain, name)), own)
    if len(depths) > 1:
        without = {key: value for key, value in layers[depths[-1]].items() if key != name}
        earlier = (*layers[: depths[-1]], without, *layers[depths[-1] + 1 :])
        return _overridden(_inherit(name, earlier, chain), own)
    if "algorithms" not in own:
        known = sorted({known for layer in layers for known in layer} - {name})
        raise InputError(
            f"there is no protocol `{name}`. Choose from: {', '.join(known)}; or define it, "
            "with `extends` or `algorithms`."
        )
    return own


def _overridden(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """What is inherited gives way: the algorithms to a metric, and the soft vote to criteria."""
    if (metric := own.get("metric", "euclidean")) != "euclidean":
        names = inherited.get("algorithms", ["kmeans"])
        usable = (name if suits(name, metric) else "hierarchical-average" for name in names)
        inherited = inherited | {"algorithms": list(dict.fromkeys(usable))}
    if inherited.get("vote") == "soft" and {"indices", "final_partition"} & own.keys():
        return inherited | {"vote": "margin"} | own
    return inherited | own


def _refuse_case_twins(place: str, names: Mapping[str, Any]) -> None:
    """Some file systems would give them one folder."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(f"`{place}`: `{other}` and `{name}` differ only in case. Rename one.")


class _Loader(yaml.SafeLoader):
    """YAML lets a second key of the same name replace the first without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        for place, (key, _) in enumerate(node.value):
            if any(key.value == earlier.value for earlier, _ in node.value[:place]):
                line = key.start_mark.line + 1
                raise InputError(f"line {line}: `{key.value}` is given twice. Remove one.")
        return node


def load_yaml(path: Path) -> Any:
    """The content of a config file, or an `InputError` that says why it has none."""
    with errors_in(path):
        try:
            return yaml.load(path.read_text(encoding="utf-8"), _Loader)
        except UnicodeError:
            raise InputError("this is not UTF-8 text. Save it again as UTF-8.") from None
        except yaml.YAMLError as error:
            raise InputError(f"this is not valid YAML ({reason(error)}).") from None


def _is_literal(key: str, value: Any) -> bool:
    """Whether a setting's keys are the user's own names, which may be those of `PATH_KEYS`."""
    return key in ("subset", "gene_sets", "program_names", "survival", "names") and isinstance(
        value, dict
    )


def with_files(settings: Any, change: Callable[[str], str], is_path: bool = False) -> Any:
    """A copy of a config, or of part of one, with `change` applied to each path or address."""
    if isinstance(settings, dict):
        if isinstance(layers := settings.get("layers"), dict):  # a bare path is an `expression`
            whole = {
                name: {"expression": one} if isinstance(one, str) else one
                for name, one in layers.items()
            }
            settings = settings | {"layers": whole} if "expression" in settings else settings
        return {
            key: value if _is_literal(key, value) else with_files(value, change, key in PATH_KEYS)
            for key, value in settings.items()
        }
    if isinstance(settings, list):
        return [with_files(item, change, is_path) for item in settings]
    return change(settings) if is_path and isinstance(settings, str) else settings


def anchored(config: Any, folder: Path) -> Any:
    """A copy of a config, or of part of one, with its relative paths starting at `folder`."""
    return with_files(config, lambda at: at if "://" in at else str(folder / Path(at).expanduser()))


def named_files(settings: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every path or address in some settings, each with the mapping in which it stands."""
    if isinstance(settings, dict):
        for key, value in settings.items():
            if key in PATH_KEYS and not isinstance(value, dict):
                yield from ((location, settings) for location in as_list(value) if location)
            elif not _is_literal(key, value):
                yield from named_files(value)


def checked_seed(seed: object) -> int:
    """None is refused: it would ask for results that cannot be repeated."""
    return Seeded.checked({"seed": "none" if seed is None else seed}).seed

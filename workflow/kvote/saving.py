"""Write a run's tables and facts into a folder, and read them back."""

from pathlib import Path
from typing import Any

from kvote.errors import InputError
from kvote.files import read_json, write_json
from kvote.migrations import migrate_endpoints, migrate_table, migrate_validation
from kvote.outputs import (
    Choice,
    Level,
    MarkerCounts,
    Replication,
    SurvivalTests,
    Validation,
    table_files,
    tables_of,
)
from kvote.results import EXPLANATION_FACTS, FACTS, Results, Setup, optional_paths
from kvote.store import restore
from kvote.tables import read_table, write_tables


def save_results(folder: Path, results: Results) -> None:
    """Write what every run has: the tables of the run and of its levels, and its facts."""
    headline = tables_of(results.by_level[results.best_k])
    del headline["classified"]
    write_tables(folder, tables_of(results) | headline | results.other_level_tables)
    for name in FACTS:
        write_json(folder / f"{name}.json", getattr(results, name))


def load_results(folder: Path, with_tables: bool = True) -> Results:
    """Read the folder of a finished run. Its facts say which of the optional files belong to it."""
    names = ("summary", *FACTS)
    if absent := [name for name in names if not (folder / f"{name}.json").is_file()]:
        raise InputError(f"{folder} has no {absent[0]}.json. Give the folder of a finished run.")
    summary, source, preparation, explanation = (
        read_json(folder / f"{name}.json") for name in names
    )

    def read(files: dict[str, str], subfolder: str = "") -> dict[str, Any]:
        paths = {name: folder / subfolder / f"{file}.tsv" for file, name in files.items()}
        return {
            name: migrate_table(path.stem, read_table(path, text=path.stem == "samples"))
            for name, path in paths.items()
            if with_tables and path.exists()
        }

    choice, setup = restore(Choice, summary), restore(Setup, summary)
    level_files, by_level, validations = table_files(Level), {}, {}
    if not setup.protocol_settings.classify:
        del level_files["classified"]
    for k, facts in explanation["levels"].items():
        by_level[int(k)] = Level(
            warnings=facts["warnings"],
            marker_counts=restore(MarkerCounts, facts["markers"]),
            endpoints=restore(list[SurvivalTests], migrate_endpoints(facts)["endpoints"]),
            **read(level_files, "" if int(k) == choice.best_k else f"levels/k{k}"),
        )
    for name, outcome in explanation.get("validation", {}).items():
        tables = read(table_files(Validation), path := f"validation/{name}")
        others = {
            int(k): Validation(
                outcome=restore(Replication, facts),
                **read({"samples": "samples"}, path),
                **read(table_files(Validation), f"{path}/levels/k{k}"),
            )
            for k, facts in outcome.get("levels", {}).items()
        }
        outcome = restore(
            Replication, migrate_validation(outcome, choice.best_k, tables.get("groups"))
        )
        validations[name] = Validation(outcome=outcome, other_levels=others, **tables)
    optional = optional_paths(setup.protocol_settings)
    if "nmf" in setup.protocol_settings.algorithms:
        optional += [f"metagenes/k{k}" for k in by_level]
    return Results(
        choice=choice,
        setup=setup,
        input=source,
        preparation=preparation,
        by_level=by_level,
        validations=validations,
        optional_tables=read({path: path for path in optional}),
        **{name: explanation[name] for name in EXPLANATION_FACTS},
        **read(table_files(Results)),
    )

"""What turns the configs, models and saved runs of earlier releases into today's.

No other module knows of an earlier format. tests/fixtures/released has an example of each.
"""

from collections.abc import Mapping
from math import nan
from typing import Any

MODEL_FORMAT = 3
RETIRED_SETTINGS = {"clean_split"}  # a protocol may still give them, to no effect
VERDICTS = {True: "distinct", False: "cannot tell"}  # by whether a cluster `replicated`
# By table: each column that was added, and its value in an earlier run.
ADDED_COLUMNS: dict[str, dict[str, Any]] = {
    "enrichment": {"description": None, "score_difference": nan, "score_fdr": nan},
    "quality": {"genes_detected": nan},
    "survival": {"endpoint": "survival"},
    "cox": {"endpoint": "survival"},
}


def migrate_table(name: str, table: Any) -> Any:
    """A saved run's table, with the columns that were added since."""
    if "replicated" in table and "verdict" not in table:
        table = table.assign(verdict=table["replicated"].map(VERDICTS))
    added = ADDED_COLUMNS.get(name, {})
    return table.assign(**{column: added[column] for column in added if column not in table})


def migrate_validation(outcome: dict[str, Any], headline: int, groups: Any) -> dict[str, Any]:
    """The facts of a saved validation. Release 0.2.0 validated the headline, and only for a gap."""
    verdicts = {} if groups is None else groups["verdict"].value_counts().to_dict()
    added = {"k": headline, "verdict": VERDICTS[outcome["replicated"]], "verdicts": verdicts}
    return added | migrate_endpoints(outcome)


def migrate_endpoints(facts: dict[str, Any]) -> dict[str, Any]:
    """The facts of a level or a validation. Release 0.2.0 had at most one endpoint."""
    return {"endpoints": [facts["survival"]] if facts["survival"] else []} | facts


def migrate_protocol(given: Mapping[str, Any]) -> dict[str, Any]:
    """A protocol's settings, from a config or a saved run."""
    return {key: value for key, value in given.items() if key not in RETIRED_SETTINGS}


def migrate_model(saved: dict[str, Any]) -> dict[str, Any]:
    """The content of a model.json, in `MODEL_FORMAT`."""
    if saved["format_version"] != 1:  # format 3 only added fields, whose defaults are format 2's
        return saved
    # Format 1 had one level of Euclidean centroids, and no names, symbols or markers.
    level = {key: saved[key] for key in ("centroids", "radii", "spread")}
    level["names"] = [""] * len(saved["radii"])
    level["prototypes"] = {"rule": "euclidean", "centres": saved["centroids"]}
    recipe = saved["preparation"]
    symbols = [""] * len(recipe["genes"])
    return {"k": saved["k"], "levels": [level], "recipe": recipe, "symbols": symbols}

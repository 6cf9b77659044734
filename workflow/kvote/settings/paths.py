"""The files that a config names."""

from pathlib import Path
from typing import Any

PATH_KEYS = ("expression", "samples", "annotation", "file", "claims")


def anchored(config: Any, folder: Path) -> Any:
    """A copy of a config, or part of one, with its relative paths starting at `folder`."""
    if not isinstance(config, dict):
        return config
    return {
        key: str(folder / Path(value).expanduser())
        if key in PATH_KEYS and isinstance(value, str) and "://" not in value
        else value
        if key == "subset"
        else anchored(value, folder)
        for key, value in config.items()
    }


def named_files(settings: Any) -> list[str]:
    """Every path or address in some settings."""
    if not isinstance(settings, dict):
        return []
    return [
        path
        for key, value in settings.items()
        if key != "subset"
        for path in ([value] if key in PATH_KEYS else named_files(value))
    ]

"""Each finished job leaves a record of what it read and wrote, beside its results.

Snakemake's own records lie in .snakemake, which a copied folder may lack and a profile may ignore.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from kvote.files import read_json, write_json
from kvote.flow.fingerprints import code_digest, file_digest, settings_digest
from kvote.flow.folders import RESULTS

TRIGGERS = Path(".snakemake/kvote/triggers")
EDITABLE = (".xlsx", ".pdf", ".png")  # people may edit these, so only their absence counts
PRESENT = "present"


@dataclass(frozen=True)
class Record:
    script: str
    fingerprint: str  # of the job's code and settings, and of the files that those name
    inputs: dict[str, str]  # the state of each file that another job made
    outputs: dict[str, str]

    @classmethod
    def load(cls, path: str | Path) -> Self | None:
        """None if the record is absent or damaged."""
        try:
            record = cls(**read_json(path))
            return cls(record.script, record.fingerprint, dict(record.inputs), dict(record.outputs))
        except OSError, ValueError, TypeError:
            return None

    def save(self, path: str) -> None:
        write_json(path, asdict(self))

    def is_current(self, fingerprint: str) -> bool:
        files = (self.inputs | self.outputs).items()
        return fingerprint == self.fingerprint and all(_state(path) == was for path, was in files)


def states(paths: Iterable[str]) -> dict[str, str]:
    """The state of each of these files and folders, and of each file inside such a folder."""
    inside = (str(file) for path in paths for file in Path(path).rglob("[!.]*") if file.is_file())
    return {path: _state(path) for path in [*paths, *sorted(inside)]}


def _state(path: str) -> str:
    only_present = Path(path).is_dir() or (path.endswith(EDITABLE) and Path(path).exists())
    return PRESENT if only_present else file_digest(path)


class Step:
    """What decides whether a rule's jobs must run. It gives the rule its log, record and params.

    Args:
        script: the name of the rule's script.
        folder, name: the job's log is `folder/logs/name.log` and its record
            `folder/work/name.record`; or, if `nested` is false, both lie in `folder`.
        packages: the parts of the library that the script runs.
        is_outdated: any further reason to run a job whose record is current.
        params: the script's settings, each a value or a function of the wildcards.
    """

    def __init__(
        self,
        script: str,
        folder: str,
        name: str,
        packages: list[str],
        nested: bool = True,
        is_outdated: Callable[[Any], bool] = lambda wildcards: False,
        **params: Any,
    ) -> None:
        self.log = f"{folder}/{'logs/' * nested}{name}.log"
        self.record = f"{folder}/{'work/' * nested}{name}.record"
        self.planned: dict[str, bool] = {}  # for the record of each job, whether it is current
        self._code, self._is_outdated = code_digest(script, packages), is_outdated
        self._settings = {
            key: value if callable(value) else lambda wildcards, value=value: value
            for key, value in params.items()
        }
        self._fingerprints: dict[str, str] = {}
        self.params = self._settings | {"script": script, "fingerprint": self._fingerprint}

    def settings(self, wildcards: Any) -> dict[str, Any]:
        return {key: value(wildcards) for key, value in self._settings.items()}

    def _fingerprint(self, wildcards: Any) -> str:
        if (record := self.record.format_map(wildcards)) not in self._fingerprints:
            settings = self.settings(wildcards) | {"code": self._code}
            self._fingerprints[record] = settings_digest(settings)
        return self._fingerprints[record]

    def trigger(self, wildcards: Any) -> str:
        """An input function. Its file is newer than the job's outputs only if they are outdated.

        Snakemake compares dates under every profile, so this is how it learns what must run.
        """
        path = self.record.format_map(wildcards)
        # Each has a folder of its own, since Snakemake lists a folder only once.
        record, trigger = Record.load(path), TRIGGERS / path / "trigger"
        is_current = bool(record and record.is_current(self._fingerprint(wildcards)))
        self.planned[path] = is_current = is_current and not self._is_outdated(wildcards)
        if not is_current or not trigger.exists():
            trigger.parent.mkdir(parents=True, exist_ok=True)
            trigger.write_text(str(time.time_ns()))  # Snakemake ignores a file that is unchanged
        if is_current:
            os.utime(trigger, (0, 0))
        elif Path(path).exists() and Path(path).stat().st_mtime >= trigger.stat().st_mtime:
            os.utime(path, (1, 1))  # it came from a machine whose clock is ahead
        return str(trigger)


def all_records() -> dict[str, Record]:
    found = {str(path): Record.load(path) for path in RESULTS.rglob("*.record")}
    return {path: record for path, record in found.items() if record}


def remove_results(outdated: set[str], records: dict[str, Record]) -> None:
    """Remove the outputs of the jobs with these records, and of every job that followed from them.

    A run may fail, and no old answer must then lie beside the failure.
    """
    while outdated := outdated & records.keys():
        removed = {file for path in outdated for file in (path, *records[path].outputs)}
        for file in sorted(removed):
            _remove(Path(file))
        records = {path: record for path, record in records.items() if path not in outdated}
        outdated = {
            path for path, record in records.items() if not removed.isdisjoint(record.inputs)
        }


def _remove(path: Path) -> None:
    """A record may come from anyone, so nothing outside the results is touched."""
    if path.name != ".." and path.parent.resolve().is_relative_to(RESULTS.resolve()):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        with suppress(OSError):  # unless its folder holds other files
            os.removedirs(path.parent)

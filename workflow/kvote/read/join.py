"""Join sample sheets to a matrix by id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from kvote.errors import InputError, errors_in, listing, quoted
from kvote.read import vocabulary
from kvote.read.grid import Column, Sheet, frame_columns
from kvote.read.names import Matches, counts_rows, find_name, folded, match_ids, match_parts
from kvote.read.sheet import sample_frame
from kvote.read.vocabulary import BLANK, COUNTER, SAMPLE_ID, is_a

_ID_HEADERS = (SAMPLE_ID, vocabulary.PLAIN_ID, vocabulary.SUBJECT_ID)
_ANY_ID = vocabulary.either(*_ID_HEADERS, re.compile(r"\w*(id|identifier|barcode)|title"))
_PATIENT = re.compile(r"\w*(patient|subject|case|donor|submitter|participant)\w*")
_DIRECT, _THROUGH_COLUMN, _PART = 3, 2, 1  # matching methods, by priority


@dataclass
class _JoinKey:
    """A candidate join: the sheet's column `name`, and the ids that it matches."""

    sheet: Sheet
    name: str
    matches: Matches
    method: int

    @property
    def cells(self) -> Sequence[str]:
        return self.sheet.columns[self.name]

    @property
    def rows(self) -> dict[str, int]:
        row_of = {cell: row for row, cell in enumerate(self.cells)}
        return {ours: row_of[theirs] for ours, theirs in self.pairs.items()}

    @property
    def pairs(self) -> dict[str, str]:
        return {ours: theirs for ours, (theirs, _) in self.matches.items()}


@dataclass
class Joined:
    """The samples' annotations, with notes on the join."""

    samples: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Samples that are in no sheet."""
    extra: list[str] = field(default_factory=list)
    """The sheets' ids that are not in the matrix."""


def id_columns(sheet: Sheet, sample_column: str | None) -> list[str]:
    """The columns that could hold sample ids, the likeliest first."""
    names = list(sheet.columns)
    if sheet.by_position:
        return []
    if sample_column is not None:
        return [find_name(sample_column, names, "column for `sample_column`")]
    real = [name for name in names if not counts_rows(name, sheet.columns[name])] or names
    likeliest = vocabulary.first_of(_ID_HEADERS, real) or names[0]
    return sorted(names, key=lambda name: name != likeliest)


def named_in(sheets: Sequence[Sheet], sample_column: str | None) -> list[str | None]:
    """`sample_column` for each sheet that has it, or for all if none has, to raise an error."""
    has = [folded(sample_column or "") in map(folded, sheet.columns) for sheet in sheets]
    return [sample_column if found or not any(has) else None for found in has]


def join_sheets(
    samples: pd.DataFrame, sheets: dict[str, Sheet], sample_column: str | None = None
) -> Joined:
    """Put the columns of `sheets`, which are keyed by file name, before those of `samples`.

    The surest match goes first, so that a patients' sheet can join through a samples' sheet.
    """
    ids, own = list(samples.index), dict(frame_columns(samples))
    pending = dict(zip(sheets, named_in(list(sheets.values()), sample_column), strict=True))
    joined = Joined(samples, unlisted=ids)
    added: dict[str, Sequence[str]] = {}
    while pending:
        keys = {}
        for place, column in pending.items():
            with errors_in(place):
                keys[place] = _choose_key(ids, own | added, sheets[place], column)
        place = max(keys, key=lambda place: keys[place].method if keys[place].matches else 0)
        del pending[place]
        with errors_in(place):
            columns = _columns(ids, keys[place], joined)
        frame, notes = sample_frame(columns, ids, keys[place].sheet.separator)
        joined.notes += notes
        for name, cells in frame_columns(frame):
            merged = _merged(added.get(name, cells), cells)
            added[name if merged else f"{name} ({Path(place).name})"] = merged or cells
    kept = [(f"{name} (matrix)" if name in added else name, cells) for name, cells in own.items()]
    joined.samples, notes = sample_frame([*added.items(), *kept], ids)
    joined.notes = list(dict.fromkeys(joined.notes + notes))
    if joined.unlisted:
        lacking = listing(joined.unlisted)
        joined.notes.append(f"Not in the sample sheet, so kept without its columns: {lacking}.")
    if joined.extra:
        joined.notes.append(f"In the sample sheet but not in the matrix: {listing(joined.extra)}.")
    return joined


def _merged(first: Sequence[str], second: Sequence[str]) -> list[str] | None:
    """Two sheets' columns of one name as one, unless they contradict each other."""
    pairs = list(zip(first, second, strict=True))
    return None if any(a and b and a != b for a, b in pairs) else [a or b for a, b in pairs]


def _choose_key(
    ids: list[str], known: dict[str, Sequence[str]], sheet: Sheet, sample_column: str | None
) -> _JoinKey:
    """The column that matches best. It has no matches if nothing fits."""
    if sheet.by_position:
        return _JoinKey(sheet, "", {sample: (sample, "") for sample in ids}, _DIRECT)
    names = id_columns(sheet, sample_column)
    direct = [_JoinKey(sheet, name, match_ids(ids, sheet.columns[name]), _DIRECT) for name in names]
    keys = [key for key in direct if _is_enough(key, ids)]
    if all(counts_rows(key.name, key.cells) for key in keys):
        keys += [key for key in _other_keys(ids, known, sheet, names) if _is_enough(key, ids)]
    if sample_column is None and len(names) > 1:
        header = list(sheet.columns)[1:]
        across = match_ids(ids, header) or match_parts(ids, header)
        most = max((len(key.matches) for key in keys), default=0)
        if len(across) > most and len(across) * 2 > min(len(ids), len(header)):
            return _JoinKey(sheet.transposed(), "sample", across, _DIRECT)
    if not keys:
        return direct[0]
    best = max(keys, key=_rank)
    for other in keys:
        if _rank(other) == _rank(best) and other.rows != best.rows:
            raise InputError(
                f"columns {quoted(best.name)} and {quoted(other.name)} both hold the matrix's "
                "sample ids, in different orders. Set `sample_column` to the right one."
            )
    return best


def _other_keys(
    ids: list[str], known: dict[str, Sequence[str]], sheet: Sheet, names: list[str]
) -> Iterator[_JoinKey]:
    """Matches through ids that the samples already have as a column, and by part of an id."""
    for name in names:
        cells = sheet.columns[name]
        listed = set(cells) - {""}
        unique = len(listed) == len(cells) and any(cell[:1].isalpha() for cell in listed)
        if counts_rows(name, cells) or not (unique or _names_ids(name) or name == names[0]):
            continue
        yield _JoinKey(sheet, name, match_parts(ids, listed), _PART)
        for link, values in known.items():
            if folded(link) == folded(name) or (_names_ids(link) and unique):
                pairs = zip(ids, values, strict=True)
                how = f"their {quoted(link)}"
                matches = {sample: (value, how) for sample, value in pairs if value in listed}
                yield _JoinKey(sheet, name, matches, _THROUGH_COLUMN)


def _names_ids(name: str) -> bool:
    return is_a(_ANY_ID, name) or is_a(_PATIENT, name)


def _is_enough(key: _JoinKey, ids: list[str]) -> bool:
    """Whether most ids match: a column of ages or grades can match a few numeric ids by chance."""
    cells = set(key.cells) if _names_ids(key.name) or key.method != _DIRECT else key.cells
    return len(key.matches) * 2 > min(len(ids), len(cells))


def _rank(key: _JoinKey) -> tuple[float, ...]:
    """A row counter loses to real ids. A sample's id beats its patient's, being longer."""
    cells, used = key.cells, set(key.pairs.values())
    chance = (
        not _names_ids(key.name)
        and all(map(str.isdigit, used))
        and len(set(cells)) < 0.8 * len(cells)
    )
    length = sum(map(len, used)) if key.method == _PART else 0
    named = is_a(SAMPLE_ID, key.name) * 2 or (
        (_names_ids(key.name) or is_a(COUNTER, key.name)) and not all(map(str.isdigit, cells))
    )
    return not chance, not counts_rows(key.name, cells), key.method, len(used), length, named


def _columns(ids: list[str], key: _JoinKey, joined: Joined) -> list[Column]:
    """The sheet's columns in the order of `ids`."""
    sheet, pairs = key.sheet, key.pairs
    joined.notes += sheet.notes
    joined.unlisted = [sample for sample in joined.unlisted if sample not in pairs]
    if sheet.by_position:
        if (count := len(sheet.columns["class"])) != len(ids):
            raise InputError(
                f"{count} labels for the matrix's {len(ids)} samples. Give one label a sample, "
                "in the matrix's order."
            )
        joined.notes.append("The class file has no ids, so its labels were attached by position.")
        return list(sheet.columns.items())
    cells, used = key.cells, set(pairs.values())
    if not pairs:
        raise InputError(
            f"the ids in column {quoted(key.name)} ({listing(cells, 3)}) do not match "
            f"the matrix's samples ({listing(ids, 3)}). Use the same ids in both, "
            "or set `sample_column` or `orientation`."
        )
    if key.name in joined.unlisted:
        raise InputError(
            f"the first row is that of sample {quoted(key.name)}, not a header. Add column names."
        )
    joined.extra += [sample for sample in dict.fromkeys(cells) if sample and sample not in used]
    joined.notes += _match_notes(ids, key)
    values = _one_row_each(key, joined.notes)
    if key.method != _DIRECT:
        values["patient" if is_a(COUNTER, key.name) else key.name] = {
            sample: sample for sample in used
        }
    return [
        (name, [of.get(pairs.get(sample, ""), "") for sample in ids]) for name, of in values.items()
    ]


def _one_row_each(key: _JoinKey, notes: list[str]) -> dict[str, dict[str, str]]:
    """Each column's value by id. Where an id's rows disagree, there is none."""
    rows: dict[str, list[int]] = {sample: [] for sample in key.pairs.values()}
    for row, sample in enumerate(key.cells):
        rows.get(sample, []).append(row)
    several = {sample: found for sample, found in sorted(rows.items()) if len(found) > 1}
    values, aside, partly_blank, conflicting = {}, [], [], []
    for name, cells in key.sheet.columns.items():
        if name == key.name or counts_rows(name, cells):
            continue
        column, clashes = {sample: cells[found[0]] for sample, found in rows.items()}, []
        for sample, found in several.items():
            said = {folded(cells[r]): cells[r] for r in found if folded(cells[r]) not in BLANK}
            column[sample] = next(iter(said.values())) if len(said) == 1 else ""
            clashes += [sample] if len(said) > 1 else []
        conflicting += clashes
        if len(clashes) * 2 > len(rows):
            aside.append(name)
        else:
            values[name] = column
            partly_blank += [name] if clashes else []
    by_design = is_a(_PATIENT, key.name) or key.method != _DIRECT or len(several) * 2 > len(rows)
    if conflicting and not (by_design and values):
        first, second, *_ = several[conflicting[0]]
        raise InputError(
            f"sample {quoted(conflicting[0])} is repeated in column {quoted(key.name)}, in rows "
            f"{first + 1} and {second + 1} below the header. Keep one row a sample."
        )
    lead = f"The sheet has several rows for one {quoted(key.name)}. Columns"
    notes += [f"{lead} that differ between them were set aside: {listing(aside)}."] if aside else []
    notes += (
        [f"{lead} left empty where they differ: {listing(partly_blank)}."] if partly_blank else []
    )
    return values


def _match_notes(ids: list[str], key: _JoinKey) -> list[str]:
    respelled: dict[str, list[str]] = {}
    for sample in ids:
        if sample in key.matches and key.matches[sample][1]:
            respelled.setdefault(key.matches[sample][1], []).append(sample)
    notes = [
        f"{len(names)} of the sample ids matched the sheet after allowing for {allowance}, "
        f"such as {quoted(names[0])} for {quoted(key.matches[names[0]][0])}."
        for allowance, names in respelled.items()
    ]
    if key.method != _DIRECT and is_a(_PATIENT, key.name):
        notes.insert(0, f"The sample sheet was joined by patient, in column {quoted(key.name)}.")
    elif key.name != next(iter(key.sheet.columns)) and not is_a(SAMPLE_ID, key.name):
        notes.insert(0, f"The sample sheet was joined by its column {quoted(key.name)}.")
    return notes

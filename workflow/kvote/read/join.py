"""Join a sample sheet to a matrix by id."""

from collections.abc import Sequence

from kvote.errors import InputError, listing, quoted
from kvote.read import vocabulary
from kvote.read.dataset import Dataset
from kvote.read.grid import Column, Sheet, frame_columns, known, text_frame
from kvote.read.names import find_name, folded, match_ids, rough_keys, tidied

_ID_HEADERS = (vocabulary.SAMPLE_ID, vocabulary.PLAIN_ID, vocabulary.SUBJECT_ID)


def id_columns(sheet: Sheet, sample_column: str | None) -> list[str]:
    """The columns that could hold sample ids, the likeliest first."""
    names = list(sheet.columns)
    if sheet.by_position:
        return []
    if sample_column is not None:
        return [find_name(sample_column, names, "column for `sample_column`")]
    likeliest = vocabulary.first_of(_ID_HEADERS, names) or names[0]
    return sorted(names, key=lambda name: name != likeliest)


def join_sheet(dataset: Dataset, sheet: Sheet, sample_column: str | None) -> None:
    """Add the sheet's columns to `dataset.samples`, and record the ids left on either side."""
    ids = list(dataset.samples.index)
    dataset.notes += sheet.notes
    if sheet.by_position:
        columns = _by_position(dataset, sheet)
    else:
        columns = _by_id(dataset, sheet, id_columns(sheet, sample_column))
    own = frame_columns(dataset.samples)
    own = [(f"{name} (matrix)" if name in sheet.columns else name, cells) for name, cells in own]
    dataset.samples = text_frame(columns + own, ids, "sample")
    dataset.notes += [note for column in columns for note in _spelling_notes(column)]


def _by_position(dataset: Dataset, sheet: Sheet) -> list[Column]:
    n_labels, n_samples = len(next(iter(sheet.columns.values()))), len(dataset.samples)
    if n_labels != n_samples:
        raise InputError(
            f"{n_labels} labels for the matrix's {n_samples} samples. Give one label a sample, "
            "in the matrix's order."
        )
    dataset.notes.append("The class file has no ids, so its labels were attached by position.")
    return list(sheet.columns.items())


def _by_id(dataset: Dataset, sheet: Sheet, candidates: list[str]) -> list[Column]:
    ids = list(dataset.samples.index)
    keys = rough_keys(ids)
    overlap = {name: len(keys & rough_keys(sheet.columns[name])) for name in candidates}
    key = max(candidates, key=overlap.__getitem__)
    sheet_ids = sheet.columns[key]
    matches = match_ids(ids, sheet_ids)
    # A column of ages or grades can match numeric sample ids by chance.
    by_chance = key != candidates[0] and len(matches) * 2 <= min(len(ids), len(sheet_ids))
    if not matches or by_chance:
        key = candidates[0]
        raise InputError(
            f"the ids in column {quoted(key)} ({listing(sheet.columns[key], 3)}) do not match "
            f"the matrix's samples ({listing(ids, 3)}). Use the same ids in both, "
            "or set `sample_column` or `orientation`."
        )
    used = {theirs for theirs, _ in matches.values()}
    row_of = _rows(sheet, key, used)
    rows = [row_of[matches[each][0]] if each in matches else None for each in ids]
    unlisted = [each for each in ids if each not in matches]
    if key in unlisted:
        raise InputError(
            f"the first row is that of sample {quoted(key)}, not a header. Add column names."
        )
    extra = [each for each in dict.fromkeys(sheet_ids) if each and each not in used]
    dataset.source |= {"samples_not_in_sheet": unlisted, "sheet_ids_not_in_matrix": extra}
    if key != candidates[0]:
        dataset.notes.append(f"The sample sheet was joined by its column {quoted(key)}.")
    dataset.notes += _match_notes(ids, matches, unlisted, extra)
    return [
        (name, ["" if row is None else cells[row] for row in rows])
        for name, cells in sheet.columns.items()
        if name != key
    ]


def _rows(sheet: Sheet, key: str, used: set[str]) -> dict[str, int]:
    """The row of each matched id. An id may repeat only if its rows agree."""
    row_of: dict[str, int] = {}
    for row, each in enumerate(sheet.columns[key]):
        first = row_of.setdefault(each, row)
        if each in used and any(cells[row] != cells[first] for cells in sheet.columns.values()):
            raise InputError(
                f"sample {quoted(each)} is repeated in column {quoted(key)}, in rows {first + 1} "
                f"and {row + 1} below the header. Keep one row a sample."
            )
    return row_of


def _match_notes(
    ids: Sequence[str], matches: dict[str, tuple[str, str]], unlisted: list[str], extra: list[str]
) -> list[str]:
    respelled: dict[str, list[str]] = {}
    for each in ids:
        if each in matches and matches[each][1]:
            respelled.setdefault(matches[each][1], []).append(each)
    notes = [
        f"{len(names)} of the sample ids matched the sheet after allowing for {allowance}, "
        f"such as {quoted(names[0])} for {quoted(matches[names[0]][0])}."
        for allowance, names in respelled.items()
    ]
    if unlisted:
        notes.append(f"Not in the sample sheet, so kept without its columns: {listing(unlisted)}.")
    if extra:
        notes.append(f"In the sample sheet but not in the matrix: {listing(extra)}.")
    return notes


def _spelling_notes(column: Column) -> list[str]:
    name, cells = column
    spellings: dict[str, str] = {}
    for cell in map(tidied, filter(known, cells)):
        if (first := spellings.setdefault(folded(cell), cell)) != cell:
            return [
                f"Column {quoted(name)} has both {quoted(first)} and {quoted(cell)}, "
                "which count as different values."
            ]
    return []

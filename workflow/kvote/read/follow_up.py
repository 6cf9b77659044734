"""Read survival times and events as people write them, refusing what could be misread."""

import re

import pandas as pd

from kvote.errors import InputError, listing
from kvote.read.names import find_name
from kvote.read.sheet import as_numbers
from kvote.read.vocabulary import BLANK, NO_NUMBER, words

_FLAGS = dict.fromkeys(["1", "true", "t", "yes", "y"], True)
_FLAGS |= dict.fromkeys(["0", "false", "f", "no", "n"], False)
# These apply to `words`, so without spaces or punctuation.
_EVENT = (
    "dead|deceased|died|death|expired|dod|event|relapsed?|recurred|recurrence|recurrent"
    "|progressed|progression|metastasis"
)
_EVENTS = re.compile(rf"({_EVENT})((of|from|with)(disease|cancer|tumou?r))?")
_NON_EVENTS = re.compile(
    rf"(alive|living)((with|without|no)(evidenceof)?(disease|tumou?r))?|censor(ed|ing)?|ned|awd"
    rf"|(no|non|not|without)({_EVENT})|(disease|{_EVENT})free|noevidenceofdisease|losttofollowup"
)
# In a column with such a name, 1 may well mean that there was no event.
_AMBIGUOUS_NAME = re.compile(r"cens|alive|living|survived", re.IGNORECASE)
_LAST_SEEN = re.compile(r"follow|contact|last.*(alive|seen|visit)|censor", re.IGNORECASE)
_DEATH = "dead|deceased|died|death|expired|vital|(?<![a-z])(dod|os)(?![a-z])"
_EVENT_KINDS = (_DEATH, "relaps|recurr", "progress", "metasta")
_NOT_A_DURATION = re.compile(r"date|year.?of|birth|\bage|age\b|age_", re.IGNORECASE)
_NEARLY_ALL = 0.8  # times missing for this share of one status only are missing systematically


def read_follow_up(
    samples: pd.DataFrame, time: str, event: str, ids: pd.Index | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Read two columns of `Dataset.samples` as follow-up, for all samples or those in `ids`.

    A `time` without gaps is used as it is. One with gaps is completed if the named event and the
    last contact have a column each, as in GDC's `days_to_death` and `days_to_last_follow_up`.

    Returns:
        A table of `time` and `event` (1, or 0 if censored) for the samples that have both, and
        notes on how it was read. The table's `attrs` list the `columns` used and any `warnings`.

    Raises:
        InputError: if a cell could be misread, or nearly all times of one status are missing.
    """
    time, event = (find_name(name, list(samples), "sample column") for name in (time, event))
    spellings = _recorded(samples[event])
    meaning = {spelling: _is_event(spelling, event) for spelling in sorted(set(spellings))}
    readings = [f"{s} as {'an event' if yes else 'censored'}" for s, yes in meaning.items()]
    notes = [f"The column {event!r} was read with {', '.join(readings)}."]
    events = spellings.map(meaning).astype(bool)
    times = _read_times(samples[time]).reindex(events.index)
    if times.isna().all():
        raise InputError(f"No sample has a value in both {time!r} and {event!r}.")
    ids = samples.index if ids is None else ids
    columns, warnings = [time, event], []
    kinds = _kinds(" ".join([event, *filter(meaning.get, meaning)])) or _kinds(time)
    for status, who in ((True, "with an event"), (False, "without an event")):
        among = events == status
        others = samples.loc[events.index[among]].drop(columns=columns)
        if partner := _other_half(others, time, kinds, status):
            filling, named = as_numbers(others[partner]).reindex(events.index), times
            is_stale = (filling > times) & (status and bool(_LAST_SEEN.search(time)))
            if (times.isna() & filling.notna()).any():
                times = times.mask(is_stale).fillna(filling)
                columns.append(partner)
            if taken := (times.notna() & (times != named) & times.index.isin(ids)).sum():
                warnings.append(
                    f"{time!r} is incomplete, so times of samples {who} were taken from "
                    f"{partner!r}: {taken}. To prevent that, name a column without gaps."
                )
            elif (is_stale & times.index.isin(ids)).any():
                warnings.append(
                    f"{time!r} was used as named, but {partner!r} puts some events later. "
                    "If that is the time of the event, name it instead."
                )
        gaps = times.isna()
        if gaps[among].sum() >= 3 and gaps[among].mean() >= _NEARLY_ALL > gaps[~among].mean():
            raise InputError(
                f"The time column {time!r} is empty for {gaps[among].sum()} of the "
                f"{among.sum()} samples {who}, and no other column clearly completes it. "
                "Give one column with the time to the event or else to the last follow-up."
            )
    table = pd.DataFrame({"time": times, "event": events.astype(int)})[times >= 0]
    if table.empty:
        raise InputError(f"The time column {time!r} is negative throughout. Give times from 0.")
    table, notes = table[table.index.isin(ids)], notes + warnings
    if len(negative := times.index[times < 0].intersection(ids)):
        notes.append(f"Samples left out for a negative time: {listing(negative)}.")
    if lacking := len(ids) - len(table) - len(negative):
        notes.append(f"Samples left out for lack of a time or an event: {lacking}.")
    table.attrs = {"columns": columns, "warnings": warnings}
    return table, notes


def _kinds(text: str) -> set[str]:
    """The kinds of event that a name or a status speaks of."""
    return {kind for kind in _EVENT_KINDS if re.search(kind, text, re.IGNORECASE)}


def _other_half(others: pd.DataFrame, time: str, kinds: set[str], status: bool) -> str | None:
    """The column with the time of this kind of event or, for the censored, of the last contact."""
    if not kinds or not _kinds(time) <= kinds or not (status or _kinds(time)):
        return None
    scores = {
        name: (as_numbers(others[name]).count(), "follow" in name.lower())
        for name in others
        if (_kinds(name) == kinds if status else _LAST_SEEN.search(name) and _kinds(name) <= kinds)
        and (_unit(name) == _unit(time) and (_unit(name) or "time" in name.lower()))
        and not _NOT_A_DURATION.search(name)
    }
    best = [name for name in scores if scores[name] == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _unit(name: str) -> str:
    return "".join(re.findall("day|week|month|year", name.lower())[:1])


def _recorded(column: pd.Series) -> pd.Series:
    text = column.dropna().astype(str).str.strip()
    return text[~text.str.lower().isin(BLANK | NO_NUMBER)]


def _read_times(column: pd.Series) -> pd.Series:
    text = _recorded(column)
    times = as_numbers(text)
    if not (bad := text[times.isna()]).empty:
        raise InputError(
            f"The time column {column.name!r} has {bad.iloc[0]!r} for sample {bad.index[0]!r}. "
            "Give each time as a plain number without commas, or leave the cell empty."
        )
    return times


def _by_words(text: str) -> bool | None:
    """What "dead" or "Recurred/Progressed" says; None if it is unknown or says both."""
    said = {
        False if _NON_EVENTS.fullmatch(part) else True if _EVENTS.fullmatch(part) else None
        for part in map(words, re.split(r"/| or ", text))
    }
    return said.pop() if len(said) == 1 else None


def _legend(name: str) -> dict[str, bool]:
    """The codes that a name explains, as in "event (0: censored, 1: relapse)" or "dead=1"."""
    for pattern in (
        r"(?P<code>\d)\s*[:=-]\s*(?P<word>[a-z][a-z /-]*)",
        r"(?P<word>[a-z][a-z -]*)[:=]\s*(?P<code>\d)",
    ):
        said = {
            found["code"]: _by_words(found["word"]) for found in re.finditer(pattern, name.lower())
        }
        if legend := {code: yes for code, yes in said.items() if yes is not None}:
            other = {"0": "1", "1": "0"}
            return {other[code]: not yes for code, yes in legend.items() if code in other} | legend
    return {}


def _is_event(spelling: str, column: str) -> bool:
    # "1:DECEASED" is read by its word if that is known, or else by its number.
    coded = re.fullmatch(r"(\d)(?:[.,]0+)?(?:\s*[:=(]\s*(.*))?", spelling)
    code, word = (coded[1], coded[2] or "") if coded else (spelling.lower(), spelling)
    if (said := _by_words(word)) is not None:
        return said
    if code in (legend := _legend(column)):
        return legend[code]
    if code not in _FLAGS:
        raise InputError(
            f"The event column {column!r} holds {spelling!r}, which could mean an event or none. "
            "Write 1 or dead for an event, and 0 or alive for a censored time."
        )
    if _AMBIGUOUS_NAME.search(column):
        raise InputError(
            f"The name of the event column {column!r} leaves it unclear whether {spelling!r} marks "
            "an event. Write dead and alive, or name the column 'event' with 1 for an event."
        )
    return _FLAGS[code]

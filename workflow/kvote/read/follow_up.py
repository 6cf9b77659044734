"""Read survival times and events as people write them, refusing what could be misread."""

import re

import pandas as pd

from kvote.errors import InputError
from kvote.read.names import find_name
from kvote.read.sheet import as_numbers, known_values

FLAGS = dict.fromkeys(["1", "true", "t", "yes", "y"], True)
FLAGS |= dict.fromkeys(["0", "false", "f", "no", "n"], False)
EVENTS = "dead|deceased|died|death|event|relapsed?|recurred|recurrence|progressed|progression"
NON_EVENTS = (
    rf"alive|living|censored|(no|non|not)[ _-]?({EVENTS})"
    r"|(disease|event|progression|relapse|recurrence)[ _-]?free"
)
UNKNOWN = {"unknown", "not reported"}
# In a column with such a name, 1 may well mean that there was no event.
DOUBTFUL_NAME = re.compile(r"cens|alive|living|survived", re.IGNORECASE)


def read_follow_up(samples: pd.DataFrame, time: str, event: str) -> tuple[pd.DataFrame, list[str]]:
    """A (time, event) table of the samples that have both, and notes on how it was read."""
    time, event = (find_name(name, list(samples), "sample column") for name in (time, event))
    spellings = _recorded(samples[event])
    meaning = {spelling: _is_event(spelling, event) for spelling in sorted(set(spellings))}
    table = pd.DataFrame(
        {"time": _read_times(samples[time]), "event": spellings.map(meaning)}
    ).dropna()
    if table.empty:
        raise InputError(f"No sample has a value in both {time!r} and {event!r}.")
    readings = [f"{s} as {'an event' if yes else 'censored'}" for s, yes in meaning.items()]
    notes = [f"The column {event!r} was read with {', '.join(readings)}."]
    if lacking := len(samples) - len(table):
        notes.append(f"Samples left out for lack of a time or an event: {lacking}.")
    return table.astype({"event": int}), notes


def _recorded(column: pd.Series) -> pd.Series:
    text = known_values(column)
    return text[~text.str.lower().isin(UNKNOWN)]


def _read_times(column: pd.Series) -> pd.Series:
    text = _recorded(column)
    times = as_numbers(text)
    if not (bad := text[~(times >= 0)]).empty:
        raise InputError(
            f"The time column {column.name!r} has {bad.iloc[0]!r} for sample {bad.index[0]!r}. "
            "Give each time as a plain number, zero or more, or leave the cell empty."
        )
    commas = text[text.str.contains(",")]
    thousands = commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}")
    if len(commas) and thousands.all():
        raise InputError(
            f"In the time column {column.name!r}, the comma of {commas.iloc[0]!r} could mark "
            "thousands or decimals. Write the times without commas."
        )
    return times


def _is_event(spelling: str, column: object) -> bool:
    # "1:DECEASED" is read by its word if that is known, or else by its number.
    word = re.sub(r"^[01]\s*:\s*|[.,]0+$", "", spelling.lower())
    if re.fullmatch(NON_EVENTS, word):
        return False
    if re.fullmatch(EVENTS, word):
        return True
    flag = FLAGS.get(word if ":" not in spelling else spelling.split(":")[0].strip())
    if flag is None:
        raise InputError(
            f"The event column {column!r} holds {spelling!r}, which could mean an event or none. "
            "Write 1 or dead for an event, and 0 or alive for a censored time."
        )
    if DOUBTFUL_NAME.search(str(column)):
        raise InputError(
            f"The name of the event column {column!r} leaves it unclear whether {spelling!r} marks "
            "an event. Write dead and alive, or name the column 'event' with 1 for an event."
        )
    return flag

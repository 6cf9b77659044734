"""Survival times and events, as people write them."""

import pandas as pd
import pytest

from kvote import InputError
from kvote.read.follow_up import read_follow_up


def read(times, events, name="status"):
    return read_follow_up(pd.DataFrame({"months": times, name: events}), "months", name)


@pytest.mark.parametrize(
    "events",
    [
        ["1", "0"],
        ["1.0", "0.0"],
        ["TRUE", "false"],
        ["Dead", " alive"],
        ["1:DECEASED", "0:LIVING"],
        ["1:Recurred/Progressed", "0:DiseaseFree"],
        ["1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"],
        ["relapse", "non-relapse"],
    ],
)
def test_events_as_people_spell_them(events):
    table, notes = read(["1,5", "20"], events)
    assert table.to_dict("list") == {"time": [1.5, 20], "event": [1, 0]}
    assert f"{events[0]} as an event" in notes[0]


def test_samples_without_follow_up_are_counted():
    table, notes = read(["1", "NA", "3", "4"], ["1", "0", None, "unknown"])
    assert len(table) == 1
    assert notes[1].endswith(": 3.")


@pytest.mark.parametrize(
    ("times", "events", "name", "named"),
    [
        (["1", "2"], ["1", "2"], "status", "'2'"),
        (["1", "2"], ["1", "0"], "censored", "'censored'"),
        (["1", "2"], ["dead", "lost"], "status", "'lost'"),
        (["1", "2"], ["dead", "alive/dead"], "status", "'alive/dead'"),
        (["1", "-2"], ["1", "0"], "status", "'-2'"),
        (["1", "2 years"], ["1", "0"], "status", "'2 years'"),
        (["1,200", "300"], ["1", "0"], "status", "'1,200'"),
        (["NA", "3"], ["1", "NA"], "status", "No sample"),
    ],
)
def test_doubtful_coding_is_refused(times, events, name, named):
    with pytest.raises(InputError, match=named):
        read(times, events, name)

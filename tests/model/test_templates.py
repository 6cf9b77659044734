import numpy as np
import pandas as pd
import pytest

import kvote
from builders import planted, write_matrix
from kvote.cli import main

VALUES, GROUPS = planted([15, 12, 9], genes=400, shift=1.5)
TABLE = pd.DataFrame({"gene": VALUES.columns, "class": np.tile(["A", "B", "C", ""], 100)})[:160]


def test_each_sample_takes_its_most_correlated_template():
    calls = kvote.classify(kvote.read_templates(TABLE), VALUES)
    assert calls["name"].tolist() == GROUPS.map(dict(enumerate("ABC"))).tolist()
    listed, centred = TABLE[TABLE["class"] != ""], VALUES.sub(VALUES.mean(axis=1), axis=0)
    z = ((centred - centred.mean()) / centred.std())[listed["gene"]]
    correlations = np.corrcoef(z, pd.get_dummies(listed["class"]).T)[:36, 36:]
    expected = np.sqrt((1 - correlations.max(axis=1)) / 2)
    assert calls["distance"].tolist() == pytest.approx(expected, abs=2e-4)


def test_noise_is_seldom_assigned():
    calls = kvote.classify(kvote.read_templates(TABLE), planted([200], genes=400, shift=0)[0])
    assert (calls["cluster"] != "unassigned").mean() < 0.1


def test_the_command_takes_the_column_of_ids_that_matches(tmp_path, capsys):
    table = TABLE.rename(columns={"gene": "Symbol", "class": "Subtype"})
    table.assign(probe=np.arange(160) + 900)[["probe", "Subtype", "Symbol"]].to_csv(
        file := tmp_path / "templates.csv", sep=";", index=False
    )
    assert main(["classify", str(file), write_matrix(tmp_path / "matrix.tsv", VALUES)]) == 0
    assert capsys.readouterr().out.count("\tA\n") == 15


@pytest.mark.parametrize(
    ("table", "values", "message"),
    [
        (TABLE.rename(columns={"class": "x"}), VALUES, "columns `gene` and `class`"),
        (TABLE.assign(**{"class": "A"}), VALUES, "two classes"),
        (TABLE, VALUES.add_prefix("other"), "0% of the genes"),
        (TABLE, VALUES[:2], "5 samples"),
    ],
)
def test_bad_input_names_its_cause(table, values, message):
    with pytest.raises(kvote.InputError, match=message):
        kvote.classify(kvote.read_templates(table), values)

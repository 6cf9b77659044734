import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import case, planted
from cohorts import elsewhere
from places import CASES, ROOT

RELEASED = ROOT / "tests/fixtures/released"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_released_model_gives_the_calls_that_it_gave(version):
    expected = pd.read_csv(RELEASED / f"classified-{version}.tsv", sep="\t", keep_default_na=False)
    answer = kvote.classify(RELEASED / f"model-{version}.json", case("clean"))
    pd.testing.assert_frame_equal(answer[list(expected)], expected, check_dtype=False)


def test_format_1_says_that_it_cannot_align_or_validate():
    cohort = elsewhere(case("clean").expression)
    assert kvote.classify(RELEASED / "model-1.json", cohort)["note"].str.contains("shifted").all()
    with pytest.raises(kvote.InputError, match="format 1"):
        kvote.validate(RELEASED / "model-1.json", cohort)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 4}, "later kvote"), ({"centroids": [[1]]}, "not a whole")],
)
def test_a_model_that_cannot_be_used_says_why(tmp_path, change, message):
    saved = json.loads((RELEASED / "model-1.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(saved | change))
    with pytest.raises(kvote.InputError, match=message):
        kvote.classify(tmp_path / "model.json", case("clean"))


def places(node):
    """Each (container, key) of a JSON value; of a list, only the first item."""
    keys = list(node) if isinstance(node, dict) else [0] if isinstance(node, list) and node else []
    for key in keys:
        yield node, key
        yield from places(node[key])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("version", [1, 2])
def test_a_damaged_model_works_or_raises_input_error(tmp_path, version):
    own, file, refused = case("clean").expression, tmp_path / "model.json", []
    sheet = pd.DataFrame({"plate": ["a", "b"] * 12, "age": np.arange(24) * 7 % 24 + 0.5}, own.index)
    if version == 2:  # with every optional part
        own = (2**own).round()
        settings = {"k": 3, "algorithms": ["nmf"], "indices": ["silhouette"], "null_replicates": 0}
        kvote.discover(own, samples=sheet, batch="plate", adjust="age", **settings).model.save(file)
    saved = json.loads((file if version == 2 else RELEASED / "model-1.json").read_text())
    damages = [None, "x", -1, 0, 10**30, 1e-300, float("nan"), True, [], [1], [[1]], {}, "remove"]
    for node, key in list(places(saved)):
        for damage in damages:
            whole = node.copy()
            node.pop(key) if damage == "remove" else node.__setitem__(key, damage)
            file.write_text(json.dumps(saved))
            node.clear()
            node.update(whole) if isinstance(node, dict) else node.extend(whole)
            try:
                for cohort in (own[:2], elsewhere(own[:6])):
                    answer = kvote.classify(file, cohort, samples=sheet.loc[cohort.index])
                    assert answer["confidence"].between(0, 1).all()
                refused.append(False)
            except kvote.InputError:
                refused.append(True)
    assert 0.7 < np.mean(refused) < 1


def test_a_model_of_very_many_probes_keeps_few(tmp_path, monkeypatch):
    monkeypatch.setattr("kvote.model.training.BACKGROUND", 2000)
    values, groups = planted([20, 14], genes=12_000, shift=1.5)
    found = kvote.discover(2 ** values[::2], k=2, null_replicates=0, genes={"most_variable": 200})
    found.model.save(tmp_path / "model.json")
    assert len(found.model.recipe.genes) < 2400
    for cohort, note in ((2**values, ""), (elsewhere(values), "aligned as a cohort")):
        answer = kvote.classify(tmp_path / "model.json", cohort)
        assert answer["cluster"].tolist() == list(groups + 1)
        assert set(answer["note"]) == {note}


def test_the_command_classifies_without_the_heavy_libraries():
    arguments = ["classify", RELEASED / "model-2.json", CASES / "clean/matrix.tsv"]
    command = [sys.executable, "-X", "importtime", "-m", "kvote", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, check=True, cwd=ROOT / "workflow"
    )
    assert len(done.stdout.splitlines()) == 25
    assert not [it for it in ("sklearn", "matplotlib", "statsmodels") if it in done.stderr]

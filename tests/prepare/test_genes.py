"""Choosing genes, and the cost of preparing a large matrix."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.stats import median_abs_deviation

import kvote
from builders import prepared
from kvote.prepare import clean
from kvote.settings.protocol import Preparing
from places import ROOT
from studies import counts, log_means, study

RNG = np.random.default_rng(0)
LOGS = log_means(RNG, [15, 15], 300)[0] + RNG.normal(0, 0.4, (30, 300))


@pytest.mark.parametrize(
    ("rule", "scores"),
    [
        ("most_variable", LOGS.var(axis=0)),
        ("mad", median_abs_deviation(LOGS)),
        ("atc", np.abs(np.corrcoef(LOGS.T)).mean(axis=0)),
    ],
)
def test_genes_are_ranked_by_the_rule(rule, scores):
    done = prepared(study(LOGS), genes={rule: 40}, sample_scaling="none")
    assert done.layer.prepared.genes.tolist() == [f"G{it}" for it in np.argsort(-scores)[:40]]


def test_genes_can_be_listed_and_excluded(tmp_path):
    dataset = study(LOGS, ["ENSG00000141510.16", "Actb", "ACTB"])
    done = prepared(dataset, genes=["ENSG00000141510", "ACTB", "g7", "G8", "NO"], exclude=["G8"])
    assert sorted(done.layer.prepared.genes) == ["ACTB", "ENSG00000141510.16", "G7"]
    assert done.layer.provenance.warnings == ["1 listed gene absent or unusable: NO."]
    (path := tmp_path / "genes.txt").write_text("G7\nG8\n")
    done = prepared(dataset, exclude={"file": path})
    assert set(done.layer.cleaned.genes) - set(done.layer.prepared.genes) == {"G7", "G8"}
    with pytest.raises(kvote.InputError, match="none of its genes"):
        prepared(dataset, genes=["NO"])


def test_genes_are_chosen_again_among_some_samples():
    settings = {"genes": {"mad": 40}, "exclude": ["G3"]}
    done, rule = prepared(study(LOGS), **settings), Preparing.checked(settings)
    np.testing.assert_allclose(
        done.layer.among(np.arange(30), rule), done.layer.prepared.values, atol=1e-5
    )
    some = done.layer.cleaned.values[:10, done.layer.cleaned.genes != "G3"].astype(float)
    some = (some - some.mean(1, keepdims=True)) / some.std(1, keepdims=True)
    best = some[:, np.argsort(-median_abs_deviation(some))[:40]]
    np.testing.assert_allclose(
        done.layer.among(np.arange(10), rule), best - best.mean(0), atol=1e-4
    )


def test_a_large_matrix_needs_one_single_precision_copy_and_gives_the_same(monkeypatch):
    values = counts(RNG, log_means(RNG, [300, 300], 20000)[0])
    values[RNG.random(values.shape) < 0.01], values[:, 5] = np.nan, 0
    dataset = study(values)
    double = prepared(dataset, genes={"most_variable": 200})
    monkeypatch.setattr(clean, "DOUBLE_CELLS", 0)
    monkeypatch.setattr("kvote.prepare.assay.SUBSAMPLE_CELLS", 1 << 17)
    monkeypatch.setattr("kvote.prepare.transform.OFFSET_CELLS", 1 << 19)
    tracemalloc.start()
    single = prepared(
        dataset, genes={"most_variable": 200}, offset=double.layer.recipe.transform.offset
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 2 + 60e6  # the blocks' share does not grow with the matrix
    np.testing.assert_allclose(single.layer.cleaned.values, double.layer.cleaned.values, atol=1e-5)
    assert set(single.layer.prepared.genes) == set(double.layer.prepared.genes)


def test_inspecting_imports_no_statistics():
    code = "import sys, kvote.cli.inspect; print({'scipy.stats', 'sklearn'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "workflow", capture_output=True)
    assert done.stdout.strip() == b"set()"

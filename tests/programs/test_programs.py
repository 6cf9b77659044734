import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.multivariate.factor_rotation import rotate_factors

import kvote
from builders import planted, write_matrix
from cohorts import elsewhere
from kvote.cli import main
from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import find_programs, varimax
from studies import counts

WORLD = np.random.default_rng(0)
BASE = WORLD.normal(8, 1.9, 1000)
LOADINGS = WORLD.normal(0, 0.43, (5, 1000)) * (WORLD.random((5, 1000)) < 0.12)


def cohort(seed, n=150, present=5):
    """Counts with five programs; their scores; and a sheet whose hazard follows the first."""
    rng = np.random.default_rng(seed)
    scores, ids = rng.normal(size=(n, 5)), [f"s{seed}_{i}" for i in range(n)]
    values = pd.DataFrame(counts(rng, BASE + scores[:, :present] @ LOADINGS[:present]), ids)
    sheet = {
        "months": rng.exponential(np.exp(-0.7 * scores[:, 0])),
        "dead": 1,
        "plate": np.where(scores[:, 1] > 0, "a", "b"),
        "age": 60 + 8 * scores[:, 2] + rng.normal(0, 4, n),
    }
    return values.add_prefix("g"), scores, pd.DataFrame(sheet, ids)


def correlations(scores, found):
    return np.abs(np.corrcoef(scores.T, found.T)[:5, 5:])


@pytest.fixture(scope="module")
def run():
    (values, _, sheet), (other, _, other_sheet) = cohort(1), cohort(2, present=4)
    genes = values.columns[LOADINGS[3].argsort()[-20:]].tolist()
    return kvote.discover(
        values,
        samples=sheet,
        survival={"time": "months", "event": "dead", "adjust": ["age"]},
        gene_sets={"fourth": genes, "any": values.columns[:30].tolist()},
        program_names={"Fourth": genes[-3:], "Again": genes[-5:]},
        validate={"b": {"expression": elsewhere(np.log2(other + 1)), "samples": other_sheet}},
        resamples=0,
    )


def test_varimax_is_that_of_statsmodels():
    loadings = LOADINGS[:3].T @ np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    agreement = np.abs(varimax(loadings).T @ rotate_factors(loadings, "varimax")[1])
    assert agreement.max(axis=1) == pytest.approx(1, abs=1e-4)


def test_five_planted_programs_are_found_and_no_sixth(run):
    assert run.programs.shape == (150, 5) and run.loadings.shape == (1000, 5)
    assert correlations(cohort(1)[1], run.programs).max(axis=1).min() > 0.9
    assert run.program_summary["variance"].is_monotonic_decreasing


@pytest.mark.parametrize(("n", "genes"), [(20, 30), (60, 2000), (300, 100)])
def test_noise_has_no_programs(n, genes):
    rng = np.random.default_rng(n)
    noises = (rng.normal(size=(n, genes)) * rng.lognormal(0, 0.5, genes) for _ in range(20))
    embeddings = (Embedding(np.arange(n), {"expression": noise}) for noise in noises)
    assert sum(bool(find_programs(it, it.geometry.values, 12).ids) for it in embeddings) <= 1


def test_each_program_is_explained(run):
    ids = run.programs.columns[correlations(cohort(1)[1], run.programs).argmax(axis=1)]
    summary, sheet = run.program_summary.set_index("program").loc[ids], cohort(1)[2]
    assert summary["nuisance"].tolist() == ["", "plate", "", "", ""]
    assert summary["follows"].tolist() == ["", "", "age", "", ""]
    assert summary["name"].tolist() == ["", "", "", "Fourth", ""]
    assert any("'Again' was not used" in warning for warning in run.warnings)
    assert run.program_enrichment.query("fdr < 0.01")["program"].tolist() == [ids[3]]
    score = run.programs[ids[0]]
    fit = PHReg(sheet["months"], np.c_[score / score.std(), sheet["age"]], ties="efron").fit()
    assert summary["hazard_ratio"].iloc[0] == pytest.approx(np.exp(fit.params[0]), rel=1e-3)
    assert (summary["fdr"] < 0.05).tolist() == [True, False, False, False, False]


def test_another_cohort_says_which_recur(run):
    ids = run.programs.columns[correlations(cohort(1)[1], run.programs).argmax(axis=1)]
    summary = run.validations["b"].program_summary.set_index("program").loc[ids]
    assert summary["recurs"].tolist() == [True] * 4 + [False]
    assert summary["fdr"].iloc[0] < 0.001


def test_projection_of_the_same_samples_of_one_and_of_a_shifted_cohort(run, tmp_path, capsys):
    values, (other, scores, _) = cohort(1)[0], cohort(3)
    for rows in slice(None), slice(1):
        found = kvote.project(run.model, values[rows])
        np.testing.assert_allclose(found, run.programs[rows], atol=0.01)
    shifted = elsewhere(np.log2(other + 1)).sample(frac=0.8, axis=1, random_state=0)
    assert correlations(scores, kvote.project(run.model, shifted)).max(axis=1).min() > 0.85
    run.model.save(tmp_path / "model.json")
    assert (
        main(["project", str(tmp_path / "model.json"), write_matrix(tmp_path / "m.tsv", other)])
        == 0
    )
    assert capsys.readouterr().out.startswith("sample\tP1\tP2")


def test_programs_are_named_saved_and_loaded(run, tmp_path):
    run.named(programs={"P1": "<First>"}).save(tmp_path)
    loaded = kvote.Run.load(tmp_path)
    assert loaded.program_summary["name"][0] == loaded.model.programs.names[0] == "<First>"
    for name in "programs", "loadings", "set_scores":
        np.testing.assert_array_equal(getattr(loaded, name), getattr(run, name))
    assert "&lt;First&gt;" in (tmp_path / "report.html").read_text()
    assert {"programs", "pathways", "set_scores"} <= set(loaded.figures)


@pytest.mark.parametrize("strength", [1, 2])
def test_one_strong_gradient_is_one_program(strength):
    rng = np.random.default_rng(0)
    along = rng.uniform(-2, 2, 80)
    found = kvote.discover(planted([80])[0] + strength * np.outer(along, rng.normal(size=200)))
    assert list(found.programs) == ["P1"]

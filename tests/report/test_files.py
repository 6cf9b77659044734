"""What the explain and report stages leave in a run's folder."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

from kvote import InputError
from kvote.files import read_json
from kvote.report.index import write_index
from kvote.report.workbook import write_workbook
from kvote.tables import read_table
from report.synthetic import ABOUT, TRICKY, load_run, save_run


def test_a_report_for_200_samples_is_small_and_names_no_folder(folder):
    assert (folder / "report.html").stat().st_size < 5e6
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "genes.txt" in page
    assert str(folder) not in page


def test_survival_columns_and_outliers_are_not_tested(folder):
    tests = read_table(folder / "associations.tsv").set_index("column")
    assert list(tests.index) == ["<b>type</b>", "age", "=batch"]
    assert set(tests["samples"]) == {200}
    assert read_table(folder / "splits.tsv").set_index("k").loc[3, "ari"] == 1


def test_positions_match_scikit_learn(tmp_path):
    planted, values = save_run(tmp_path / "run")
    widths = read_table(tmp_path / "run" / "silhouettes.tsv").set_index("sample")["k3"]
    np.testing.assert_allclose(widths[planted.index], silhouette_samples(values, planted))
    pca = PCA(2, svd_solver="full")
    points = read_table(tmp_path / "run" / "components.tsv").set_index("sample")
    np.testing.assert_allclose(abs(points.loc[planted.index]), abs(pca.fit_transform(values)))
    shares = read_json(tmp_path / "run" / "explanation.json")["variance_shares"]
    np.testing.assert_allclose(shares, pca.explained_variance_ratio_)


def test_what_does_not_apply_has_a_header_and_no_figure(folder, folder_without_groups):
    for name in "markers", "marker_expression", "associations", "survival", "contingency":
        table = read_table(folder_without_groups / f"{name}.tsv")
        assert table.empty
        assert list(table) == list(read_table(folder / f"{name}.tsv"))
    absent = {file.name for file in folder.glob("figures/*")}
    absent -= {file.name for file in folder_without_groups.glob("figures/*")}
    names = "markers", "silhouettes", "survival"
    assert absent == {f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")}


def test_unreadable_survival_is_a_warning_and_an_unknown_column_an_error(tmp_path):
    save_run(tmp_path / "run", columns={"survival": {"time": "AGE", "event": "=batch"}})
    facts = read_json(tmp_path / "run" / "explanation.json")
    assert facts["survival"] is None
    assert facts["warnings"][0].startswith("Survival was not compared. The event column '=batch'")
    with pytest.raises(InputError, match="grade"):
        save_run(tmp_path / "run", columns={"class": "grade"})


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers(folder, tmp_path):
    book = pd.read_excel(
        folder / "results.xlsx", None, engine="calamine", dtype=object, keep_default_na=False
    )
    saved = read_table(folder / "assignments.tsv")
    pd.testing.assert_frame_equal(book["assignments"], saved.astype(object))
    assert set(TRICKY) <= set(saved["sample"])
    assert "=batch" in book["samples"]
    write_workbook(tmp_path / "again.xlsx", load_run(folder, **ABOUT))
    assert (tmp_path / "again.xlsx").read_bytes() == (folder / "results.xlsx").read_bytes()


@pytest.mark.parametrize("failed", ["study", "study/discover"])
def test_the_index_names_a_failure_and_hides_its_earlier_results(results, folder, failed):
    write_index(results, {"study": {"protocols": ["discover"]}}, {failed: "line 3: <bad> cell"})
    page = (results / "index.html").read_text(encoding="utf-8")
    assert f"{failed} failed" in page
    assert "line 3: &lt;bad&gt; cell" in page
    assert "report.html" not in page


def test_the_index_appears_when_nothing_else_did(tmp_path):
    write_index(tmp_path / "results", {"a": {"protocols": ["discover"]}}, {"papers": "No data."})
    assert "Not finished" in (tmp_path / "results" / "index.html").read_text(encoding="utf-8")

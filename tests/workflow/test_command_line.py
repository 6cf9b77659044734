import pytest

from builders import planted, summary, write_matrix
from kvote.cli import main
from places import CASES

CLEAN = str(CASES / "clean/matrix.tsv")


def test_inspect_says_how_a_file_is_read(capsys):
    assert main(["inspect", str(CASES / "annotation_columns/matrix.tsv")]) == 0
    lines = dict(
        line.split(":", 1) for line in capsys.readouterr().out.split("\n\n")[0].splitlines()
    )
    assert lines["Samples"].split()[0] == "24:"
    assert len(lines["Set aside"].split(",")) == 3
    assert lines["Scale"].strip() == "log"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "nowhere.tsv"], "nowhere.tsv"),
        (["classify", CLEAN, CLEAN], "templates need the columns"),
        (["run", CLEAN, "--name", "../up"], "'../up'"),
        (["run", CLEAN, "--protocol", "raza"], "no protocol `raza`"),
        (["run", CLEAN, "--k", "1"], "at least 2"),
        (["run", CLEAN, "--set", "gene=all"], "Did you mean `genes`"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, capsys, arguments, message):
    assert main([*arguments, *(["--out", str(tmp_path / "out")] * (arguments[0] == "run"))]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_a_bad_matrix_gets_one_line_from_the_workflow(tmp_path, capsys):
    matrix = CASES / "duplicate_sample_ids/matrix.tsv"
    assert main(["run", str(matrix), "--out", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{matrix}: repeated sample ids: 'S01'" in line


def test_a_users_own_config_is_never_overwritten(tmp_path, capsys):
    (tmp_path / "kvote.yaml").write_text("mine")
    assert main(["run", CLEAN, "--out", str(tmp_path)]) == 1
    assert "not written by kvote" in capsys.readouterr().err
    assert (tmp_path / "kvote.yaml").read_text() == "mine"


@pytest.mark.slow
def test_two_matrices_of_one_name_both_keep_their_results(tmp_path):
    for organ, sizes in (("liver", [8, 7]), ("brain", [9, 8, 7]), ("liver", [10, 9])):
        matrix = write_matrix(tmp_path / organ / "counts.tsv", planted(sizes)[0])
        assert main(["run", matrix, "--out", str(tmp_path / "out"), "--k", "2-3"]) == 0
    found = {
        it.name: summary(tmp_path / "out", it.name)["sizes"]
        for it in tmp_path.glob("out/*/datasets/*")
    }
    assert found == {"counts": [10, 9], "brain_counts": [9, 8, 7]}
    index = (tmp_path / "out/results/index.html").read_text()
    assert all(f"datasets/{name}/discover/report.html" in index for name in found)


@pytest.mark.slow
def test_a_moved_project_keeps_its_names_and_results(tmp_path):
    def run(project):
        assert (
            main(["run", str(project / "counts.tsv"), "--out", str(project / "out"), "--k", "2"])
            == 0
        )
        logs = project.glob("out/results/datasets/**/*.log")
        return {log.relative_to(project): log.stat().st_mtime_ns for log in logs}

    write_matrix(tmp_path / "here/counts.tsv", planted([8, 7])[0])
    before = run(tmp_path / "here")
    assert run((tmp_path / "here").rename(tmp_path / "there")) == before

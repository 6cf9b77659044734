"""What reruns after each kind of change. Each test starts from the same finished run."""

import copy
import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from builders import copy_project, planted, snakemake, summary, tables, write_config, write_matrix
from kvote.tables import read_table

pytestmark = pytest.mark.slow

PROTOCOL = {"algorithms": ["kmeans", "hierarchical-average"], "k": {"max": 4}, "resamples": 5}
TARGETS = [f"results/datasets/{name}/small/assignments.tsv" for name in "ab"]


class Project:
    def __init__(self, folder):
        self.root, self.work = copy_project(folder / "project"), folder / "work"
        self.datasets = {
            name: {
                "expression": write_matrix(self.work / f"{name}.tsv", planted([8, 7], seed=i)[0]),
                "protocols": {"small": PROTOCOL | {"null_replicates": 19}},
            }
            for i, name in enumerate("ab")
        }

    def settings(self, name):
        return self.datasets[name]["protocols"]["small"]

    def file(self, path, name="a"):
        return self.work / f"results/datasets/{name}/small/{path}"

    def rerun(self, *arguments):
        """The jobs that ran, as `dataset/log name`."""
        before = self._logs()
        write_config(self.work, self.datasets, k_per_job=3)
        snakemake(self.work, *(arguments or TARGETS), root=self.root)
        ran = [log for log, when in self._logs().items() if before.get(log) != when]
        return {"/".join([*log.relative_to(self.work).parts[2:-1][:1], log.stem]) for log in ran}

    def _logs(self):
        return {log: log.stat().st_mtime_ns for log in self.work.glob("results/**/*.log")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("incremental") / "live"
    project = Project(folder)
    project.first = project.rerun()
    return project, shutil.copytree(folder, folder.with_name("kept"))


@pytest.fixture
def project(built):
    project, kept = built
    shutil.rmtree(project.root.parent)
    shutil.copytree(kept, project.root.parent)
    return copy.deepcopy(project)


def test_every_job_writes_its_log(project):
    logs = [log.read_text() for log in project.work.glob("results/**/*.log")]
    assert len(project.first) == 2 * 11
    assert all(log.startswith("Started") and log.endswith("Finished.\n") for log in logs)


def test_a_second_run_does_nothing_even_if_an_input_is_touched(project):
    os.utime(project.datasets["a"]["expression"])
    assert project.rerun() == set()


def test_a_file_replaced_by_an_older_one_reruns_only_its_dataset(project):
    path = write_matrix(Path(project.datasets["a"]["expression"]), planted([9, 6], seed=5)[0])
    os.utime(path, (1e9, 1e9))
    assert project.rerun() == {job for job in project.first if job.startswith("a/")}


def test_a_setting_reruns_only_its_dataset(project):
    project.settings("b")["genes"] = {"most_variable": 50}
    assert project.rerun() == {job for job in project.first if job[0] == "b"} - {
        "b/read",
        "b/check",
    }


def test_other_indices_or_another_vote_do_not_recluster(project):
    project.settings("a")["indices"] = ["dunn", "c_index"]
    project.settings("b")["vote"] = "margin"
    assert project.rerun() == {"a/score"} | {
        f"{name}/{job}" for name in "ab" for job in ("choose", "explain", "tables")
    }


def test_a_larger_k_keeps_finished_blocks(project):
    project.settings("a")["k"] = {"max": 5}
    clustered = {job for job in project.rerun() if "cluster" in job}
    assert clustered == {"a/cluster.kmeans.k5", "a/cluster.hierarchical-average.k5"}


def test_edited_library_code_reruns_its_stage_with_the_edit(project):
    project.settings("a")["indices"] = ["dunn"]
    project.rerun()
    source = project.root / "workflow/kvote/indices/pairwise.py"
    source.write_text(source.read_text() + "\n\ndef dunn(partition):\n    return 123.25\n")
    assert project.rerun() == {
        f"{name}/{job}" for name in "ab" for job in ("score", "choose", "explain", "tables")
    }
    assert "dunn\t123.25" in (project.work / "results/datasets/a/small/indices.tsv").read_text()


def test_a_title_reruns_only_the_report(project):
    project.rerun("all")
    project.datasets["a"]["title"] = "A new title"
    assert project.rerun("all") == {"a/report", "index"}
    assert "A new title" in project.file("report.html").read_text()
    assert summary(project.work, "a", "small")["study"]["title"] == "A new title"


@pytest.mark.parametrize("loss", ["no .snakemake", "dates only", "no dates", "clock ahead"])
def test_a_changed_matrix_is_noticed_without_snakemakes_records(project, loss):
    triggers = {"dates only": ["mtime"], "no dates": ["params"]}.get(loss)
    if loss != "dates only":
        shutil.rmtree(project.work / ".snakemake")
    if loss == "clock ahead":
        for path in project.work.glob("results/datasets/a/**/*"):
            os.utime(path, (time.time() + 1e6,) * 2)
    path = write_matrix(Path(project.datasets["a"]["expression"]), planted([10, 5], seed=5)[0])
    os.utime(path, (1e9, 1e9))
    ran = project.rerun(*TARGETS, *(["--rerun-triggers", *triggers] if triggers else []))
    assert ran == {job for job in project.first if job.startswith("a/")}
    assert read_table(project.file("clusters.tsv"))["size"].tolist() == [10, 5]


def test_a_dry_run_changes_no_result_and_causes_no_rerun(project):
    before = tables(project.work)
    project.settings("a")["genes"] = "all"
    project.rerun(*TARGETS, "--dry-run")
    del project.settings("a")["genes"]
    assert (project.rerun(), tables(project.work)) == (set(), before)


def test_what_jobs_hand_on_is_only_arrays_and_json(project):
    files = list(project.file("work").iterdir())
    assert {file.suffix for file in files} == {".npz", ".record"}
    for file in files:
        if file.suffix == ".record":
            assert json.loads(file.read_text())["outputs"]
        else:
            with np.load(file, allow_pickle=False) as arrays:
                assert all(arrays[name].dtype.kind != "O" for name in arrays)


@pytest.mark.parametrize("name", ["embedding.npz", "decision.npz", "score.record"])
def test_a_damaged_work_file_is_rebuilt(project, name):
    before, file = tables(project.work), project.file(f"work/{name}")
    whole, dates = file.read_bytes(), (file.stat().st_mtime,) * 2
    file.write_bytes(whole[: len(whole) // 2])
    os.utime(file, dates)
    assert "a/choose" in project.rerun()
    assert (file.stat().st_size, tables(project.work)) == (len(whole), before)


def test_a_deleted_result_is_made_again_and_can_be_asked_for(project):
    project.settings("a")["classify"] = {"expression": project.datasets["b"]["expression"]}
    project.datasets["a"]["validate"] = {"b": {"expression": project.datasets["b"]["expression"]}}
    assert project.rerun() == {"a/model", "a/classify", "a/validate.b", "a/tables"}
    before = tables(project.work)
    names = ["classified.tsv", "null.tsv", "resampling/kmeans/pac.tsv", "validation/b/groups.tsv"]
    for targets in (TARGETS, [f"results/datasets/a/small/{name}" for name in names]):
        for name in names:
            project.file(name).unlink()
        assert project.rerun(*targets) == {
            "a/classify",
            "a/validate.b",
            "a/resample.kmeans",
            "a/tables",
        }
        assert tables(project.work) == before


def test_an_edited_workbook_is_left_alone(project):
    project.rerun("all")
    project.file("results.xlsx").write_text("my notes")
    assert project.rerun("all") == set()


def test_a_record_cannot_have_a_file_outside_the_results_removed(project):
    record = json.loads(project.file("work/choose.record").read_text())
    record["outputs"] |= {"a.tsv": "", "results/../b.tsv": "", "results/..": ""}
    project.file("work/choose.record").write_text(json.dumps(record))
    assert "a/choose" in project.rerun()
    assert len(list(project.work.glob("[ab].tsv"))) == 2


def test_a_failed_rerun_leaves_no_answer(project):
    project.settings("a")["subset"] = {"absent": 1}
    write_config(project.work, project.datasets, k_per_job=3)
    snakemake(project.work, *TARGETS, root=project.root, ok=False)
    left = {path.parent.parent.name for path in project.work.glob("results/*/*/small/*.[tj]s*")}
    assert left == {"b"}


def test_outputs_that_are_no_longer_made_go(project):
    project.settings("a").update(algorithms=["kmeans"], resamples=0, null_replicates=0)
    project.rerun()
    run = project.work / "results/datasets/a/small"
    assert [path.name for path in run.glob("blocks/*")] == ["kmeans"]
    assert not (run / "resampling").exists()
    assert read_table(run / "null.tsv").empty

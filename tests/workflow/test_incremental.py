"""What reruns after each kind of change. Each test starts from the same finished run."""

import copy
import os
import shutil
from pathlib import Path

import pytest

from builders import copy_project, planted, snakemake, write_config, write_matrix

pytestmark = pytest.mark.slow

PROTOCOL = {"algorithms": ["kmeans", "hierarchical-average"], "k": {"max": 4}, "resamples": 5}
TARGETS = [f"results/datasets/{name}/small/summary.json" for name in "ab"]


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

    def rerun(self):
        """The jobs that ran, as `dataset/log name`."""
        before = self._logs()
        write_config(self.work, self.datasets, k_per_job=3)
        snakemake(self.work, *TARGETS, root=self.root)
        ran = [log for log, time in self._logs().items() if before.get(log) != time]
        return {f"{log.relative_to(self.work).parts[2]}/{log.stem}" for log in ran}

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
    assert len(project.first) == 2 * 9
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
    assert project.rerun() == {"a/score", "a/choose", "a/explain", "b/choose", "b/explain"}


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
        f"{name}/{job}" for name in "ab" for job in ("score", "choose", "explain")
    }
    assert "dunn\t123.25" in (project.work / "results/datasets/a/small/indices.tsv").read_text()


def test_a_title_reruns_only_the_explanation(project):
    project.datasets["a"]["title"] = "New"
    assert project.rerun() == {"a/check", "a/explain"}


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
    assert not (run / "null.tsv").exists()

"""What reruns after each kind of change. The tests share one folder, and each leaves it built."""

import os
from pathlib import Path

import pytest

from builders import copy_project, planted, snakemake, write_config, write_matrix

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
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("incremental"))
    project.first = project.rerun()
    return project


def test_every_job_writes_its_log(project):
    logs = [log.read_text() for log in project.work.glob("results/**/*.log")]
    assert len(project.first) == 2 * 10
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
    assert project.rerun() == {job for job in project.first if job[0] == "b"} - {"b/read"}


def test_other_indices_or_another_vote_do_not_recluster(project):
    project.settings("a")["indices"] = ["dunn", "c_index"]
    project.settings("b")["vote"] = "margin"
    assert project.rerun() == {"a/score", "a/choose", "b/choose"}


def test_a_larger_k_keeps_finished_blocks(project):
    project.settings("a")["k"] = {"max": 5}
    clustered = {job for job in project.rerun() if "cluster" in job}
    assert clustered == {"a/cluster.kmeans.k5", "a/cluster.hierarchical-average.k5"}


def test_edited_library_code_reruns_its_stage_with_the_edit(project):
    source = project.root / "workflow/kvote/indices/pairwise.py"
    source.write_text(source.read_text() + "\n\ndef dunn(partition):\n    return 123.25\n")
    assert project.rerun() == {"a/score", "a/choose", "b/score", "b/choose"}
    assert "dunn\t123.25" in (project.work / "results/datasets/a/small/indices.tsv").read_text()

import os
from pathlib import Path

import pytest

from builders import call, copy_project, snakemake_command, tables, write_config
from places import ROOT

SCRIPTS = Path(__file__).parent / "slurm"

OPTIONS = [
    *("--profile", ROOT / "profiles/slurm"),
    *("--slurm-status-command", "squeue"),  # this cluster has no accounting database
    *("--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2"),
]


@pytest.fixture
def cluster(as_root, tmp_path):
    """The command that puts another inside a one-node cluster, which has only loopback."""
    folder = Path(call(["mktemp", "-d"]).stdout.strip())  # munge wants a short, open path
    folder.chmod(0o755)
    settings = os.environ | {"SLURM_TEST_DIR": str(folder), "SLURM_TEST_NS": f"kvote{os.getpid()}"}
    try:
        call(["bash", "-c", f'"$0" >"{folder}/up.log" 2>&1', SCRIPTS / "up.sh"], env=settings)
        yield folder / "run"
    finally:
        call([SCRIPTS / "down.sh"], env=settings)


def test_sbatch_gives_the_tables_of_a_local_run(cluster, tmp_path, datasets, clean_run):
    write_config(tmp_path, datasets, k_per_job=5)
    call([cluster, *snakemake_command(tmp_path, *OPTIONS)])
    assert tables(tmp_path) == clean_run
    jobs = call([cluster, "squeue", "-h", "--states=all", "-o", "%k %T"]).stdout
    assert jobs.count("cluster_block") == 6
    assert "FAILED" not in jobs
    assert "check_study" not in jobs


def test_a_killed_job_is_retried_with_twice_the_memory(cluster, tmp_path, datasets):
    root, work = copy_project(tmp_path / "project"), tmp_path / "work"
    script = root / "workflow/scripts/read_dataset.py"
    dies_once = "import os\nif not os.path.exists('died'):\n    os.mkdir('died')\n"
    dies_once += "    os.kill(os.getpid(), 9)\n"
    script.write_text(script.read_text() + dies_once)
    write_config(work, datasets)
    call(
        [
            cluster,
            *snakemake_command(work, "results/datasets/study/input.json", *OPTIONS, root=root),
        ]
    )
    jobs = call([cluster, "squeue", "-h", "--states=all", "--sort=i", "-o", "%T %m"]).stdout.split()
    assert jobs[0] == "FAILED"
    assert int(jobs[3].rstrip("M")) == 2 * int(jobs[1].rstrip("M"))

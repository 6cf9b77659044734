import os
from pathlib import Path

import pytest

from builders import call, snakemake_command, tables, write_config
from places import ROOT

SCRIPTS = Path(__file__).parent / "slurm"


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
    write_config(tmp_path, datasets, k_per_job=1)
    options = [
        *("--profile", ROOT / "profiles/slurm"),
        *("--slurm-status-command", "squeue"),  # this cluster has no accounting database
        *("--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
    ]
    call([cluster, *snakemake_command(tmp_path, *options)])
    assert tables(tmp_path) == clean_run
    jobs = call([cluster, "squeue", "-h", "--states=all", "-o", "%k %T"]).stdout
    assert jobs.count("cluster_block") == 4
    assert "FAILED" not in jobs
    assert "merge_blocks" not in jobs

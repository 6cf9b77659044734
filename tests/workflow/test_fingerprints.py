import pytest

from kvote.flow.fingerprints import library_files
from kvote.places import LIBRARY


@pytest.mark.parametrize(
    ("script", "used", "unused"),
    [
        ("read_dataset", "read/formats/gct.py", "cluster/kmeans.py"),
        ("read_dataset", "prepare/scale.py", "report/page.py"),
        ("cluster_block", "cluster/som.py", "indices/ranked.py"),
        ("cluster_block", "seeds.py", "choose/vote.py"),
        ("build_geometry", "geometry/distances.py", "cluster/trees.py"),
        ("score_partitions", "indices/tallies.py", "choose/vote.py"),
        ("simulate_null", "geometry/graph.py", "choose/vote.py"),
        ("resample_consensus", "cluster/kmeans.py", "choose/vote.py"),
        ("report_run", "report/templates/report.js", "papers/claims.py"),
        ("report_run", "report/figures/consensus.py", "cli/run.py"),
        ("rebuild_paper", "papers/raza.py", "api/discovery.py"),
    ],
)
def test_a_rule_depends_on_the_code_that_it_can_reach(script, used, unused):
    files = library_files(script)
    assert LIBRARY / used in files
    assert (LIBRARY / unused).exists()
    assert LIBRARY / unused not in files

"""Users' own datasets, good and bad, through Snakemake."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import kvote
from builders import case, snakemake, summary, tables, write_config, write_matrix
from kvote.flow.folders import hold_lock
from kvote.tables import read_table
from places import CASES

pytestmark = pytest.mark.slow

TRICKY = {
    "expression": str(CASES / "tricky_sample_ids/matrix.tsv"),
    "samples": str(CASES / "tricky_sample_ids/samples.tsv"),
}
EVERYTHING = {
    "extends": "discover",
    "algorithms": ["spectral", "som"],
    "indices": ["gap", "pac", "tau"],
    "k": {"max": 4},
    "resamples": 8,
    "gap_references": 3,
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a b {c} $HOME")
    datasets = {
        "tricky": TRICKY | {"protocols": {"discover": {}, "everything": EVERYTHING}},
        "outlier": {"expression": str(CASES / "outlier_sample/matrix.tsv")},
        "plain": {
            "expression": write_matrix(folder / "it's {a}.tsv", case("clean").expression[:9]),
            "protocols": ["bolshakova2006", "raza2014_ttest"],
        },
        "twice": {"expression": str(CASES / "duplicate_sample_ids/matrix.tsv")},
        "absent": {"expression": "nowhere.tsv"},
    }
    write_config(folder, datasets)
    return folder, snakemake(folder, ok=False)


def test_bad_datasets_are_listed_and_the_others_finish(mixed):
    folder, output = mixed
    assert "Traceback" not in output
    assert output.count("repeated sample ids: 'S01'") == 1
    assert "absent failed: nowhere.tsv" in output
    index = (folder / "results/index.html").read_text()
    assert "twice failed" in index
    assert "datasets/tricky/discover/report.html" in index
    assert len(list(folder.glob("results/datasets/*/*/report.html"))) == 5
    assert not (folder / "results/datasets/cns").exists()


@pytest.mark.parametrize(
    ("dataset", "name", "protocol", "settings"),
    [
        ("tricky", "tricky_sample_ids", "discover", {}),
        ("tricky", "tricky_sample_ids", "everything", EVERYTHING),
        ("outlier", "outlier_sample", "discover", {}),
    ],
)
def test_python_gives_the_workflows_answer(mixed, tmp_path, dataset, name, protocol, settings):
    run = mixed[0] / "results/datasets" / dataset / protocol
    found, saved = kvote.discover(case(name), **settings), summary(mixed[0], dataset, protocol)
    assert (found.k, found.best_k, found.p_value) == (saved["k"], saved["best_k"], saved["p_value"])
    table = read_table(run / "assignments.tsv").set_index("sample")
    assert table.index.tolist() == case(name).expression.index.tolist()
    assert table["cluster"].tolist() == found.labels.tolist()
    assert table["confidence"].tolist() == pytest.approx(found.confidence.tolist())
    assert table.filter(regex=r"^k\d").to_numpy().tolist() == found.partitions.to_numpy().tolist()
    found.save(tmp_path)
    assert {path.name for path in tmp_path.glob("figures/*.p*")} == {
        path.name for path in run.glob("figures/*.p*")
    }
    files = list(tmp_path.rglob("*.tsv"))
    assert len(files) > 15
    for file in files:
        pd.testing.assert_frame_equal(
            read_table(file), read_table(run / file.relative_to(tmp_path))
        )
    assert kvote.Run.load(run).warnings == found.warnings


def test_a_papers_protocol_copes_without_classes_and_with_few_samples(mixed):
    plain = mixed[0] / "results/datasets/plain"
    for protocol in ("bolshakova2006", "raza2014_ttest"):
        warnings = json.loads((plain / protocol / "preparation.json").read_text())["warnings"]
        assert "skipped" in warnings[0]
    indices = read_table(plain / "bolshakova2006/indices.tsv").query("k > 8")
    assert indices["value"].isna().all()
    assert indices["note"].str.startswith("skipped").all()


def test_results_ignore_cores_block_size_and_the_datasets_name(tmp_path):
    protocols = {"discover": {"k": {"max": 4}}, "bolshakova2006": {"k": {"max": 4}}}
    found = []
    for name, cores, k_per_job in (("one", 1, 9), ("two", 2, 1)):
        write_config(
            tmp_path / name, {name: TRICKY | {"protocols": protocols}}, k_per_job=k_per_job
        )
        targets = [f"results/datasets/{name}/{protocol}/summary.json" for protocol in protocols]
        snakemake(tmp_path / name, *targets, cores=cores)
        found.append(
            {
                path.replace(f"/{name}/", "/"): it.replace(f'"{name}"'.encode(), b"")
                for path, it in tables(tmp_path / name).items()
            }
        )
    assert (tmp_path / "two/results/datasets/two/bolshakova2006/blocks/som/k3.tsv").exists()
    assert found[0] == found[1]


def test_a_misspelt_key_stops_the_run_before_any_job(tmp_path):
    write_config(tmp_path, {"a": TRICKY | {"clas": "subtype"}})
    output = snakemake(tmp_path, ok=False)
    assert "`datasets.a.clas` is not a setting" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_second_run_in_one_folder_is_refused(tmp_path):
    write_config(tmp_path, {"a": TRICKY})
    hold_lock(tmp_path / "results/.lock")
    assert "Another run is using" in snakemake(tmp_path, ok=False)
    assert [path.name for path in (tmp_path / "results").rglob("*")] == [".lock"]


@pytest.fixture
def served(tmp_path):
    """A folder, its address, and the paths that were requested."""
    folder, requests = shutil.copytree(CASES / "clean", tmp_path / "served"), []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_a_matrix_is_downloaded_once_if_it_can_be_read(tmp_path, served):
    folder, address, requests = served
    (folder / "m.tsv").write_text("Try again later")
    write_config(tmp_path, {"a": {"expression": f"{address}/m.tsv"}})
    assert f"a failed: {address}/m.tsv" in snakemake(tmp_path, ok=False)
    shutil.copyfile(folder / "matrix.tsv", folder / "m.tsv")
    snakemake(tmp_path, "results/datasets/a/input.json")
    requests.clear()
    write_config(tmp_path, {"a": {"expression": f"{address}/m.tsv", "scale": "intensity"}})
    snakemake(tmp_path, "results/datasets/a/input.json")
    facts = json.loads((tmp_path / "results/datasets/a/input.json").read_text())
    assert (requests, facts["n_samples"], facts["scale"]) == ([], 24, "intensity")


def test_sheets_and_gene_sets_are_fetched_by_a_local_rule_and_stay_current(tmp_path, served):
    folder, address, _ = served
    files = {"samples": f"{address}/samples.tsv", "gene_sets": f"{address}/sets.gmt"}
    write_config(tmp_path, {"a": {"expression": str(folder / "matrix.tsv")} | files})
    target, outputs = "results/datasets/a/discover/enrichment.tsv", []
    for name in ("first", "second"):
        (folder / "sets.gmt").write_text(
            "\t".join([name, "", *case("clean").expression.columns[:20]])
        )
        outputs.append(snakemake(tmp_path, target))
        assert set(read_table(tmp_path / target)["gene_set"]) == {name}
    assert [output.count("rule fetch_file:") for output in outputs] == [2, 1]
    assert "rule cluster_block" not in outputs[1]
    assert "Nothing to be done" in snakemake(tmp_path, target)


def test_a_misspelt_column_stops_its_dataset_before_the_long_work(tmp_path):
    write_config(tmp_path, {"a": TRICKY | {"class": 2020}})
    assert "a failed: `class`: no column of the sample sheet is named '2020'" in snakemake(
        tmp_path, ok=False
    )
    assert not (tmp_path / "results/datasets/a/discover/logs").exists()


def test_a_config_that_is_not_utf8_says_so(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("datasets: {é: {expression: x}}", "utf-16")
    output = snakemake(tmp_path, ok=False)
    assert "not UTF-8" in output
    assert "Traceback" not in output

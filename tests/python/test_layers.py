"""Several layers for the same samples."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import adjusted_rand_score

import kvote
from builders import snakemake, write_config, write_matrix
from kvote.prepare.further import match_samples
from studies import nearly_always, same

IDS = [f"TCGA-AA-{number:04}-01A-11R" for number in range(120)]
GROUPS = pd.Series(np.arange(120) % 4, IDS)


def layer(rng, scores, features=300, strength=0.6):
    scores = np.reshape(np.asarray(scores, float), (120, -1))
    signal = strength * scores @ rng.normal(size=(scores.shape[1], features))
    return pd.DataFrame(rng.normal(8, 1, features) + signal + rng.normal(size=signal.shape), IDS)


def crossed(rng):
    """Each layer tells only two pairs of the four groups apart."""
    return {"rna": layer(rng, GROUPS // 2), "protein": 10 + layer(rng, GROUPS % 2, 150)}


def test_groups_that_need_two_layers_are_found():
    assert nearly_always(lambda rng: same(GROUPS, kvote.discover(crossed(rng)).labels), seeds=4)


def test_a_layer_of_noise_changes_nothing():
    rng = np.random.default_rng(0)
    rna = layer(rng, np.eye(4)[GROUPS], strength=0.2)
    alone, beside = (
        kvote.discover(rna),
        kvote.discover({"rna": rna, "noise": layer(rng, 0 * GROUPS, 2000)}),
    )
    pd.testing.assert_frame_equal(alone.assignments, beside.assignments)
    new = {"rna": rna, "noise": layer(rng, 0 * GROUPS, 2000)}
    pd.testing.assert_frame_equal(
        kvote.classify(alone.model, rna), kvote.classify(beside.model, new)
    )
    assert (beside.p_value, beside.layers["weight"].tolist()) == (alone.p_value, [1, 0])


def test_lacking_a_layer_costs_little_and_makes_no_cluster():
    rng, losses = np.random.default_rng(0), []
    for _ in range(3):
        layers = {name: layer(rng, np.eye(4)[GROUPS], strength=0.17) for name in "abc"}
        partial = layers | {name: layers[name].sample(80, random_state=rng) for name in "bc"}
        whole, found = (kvote.discover(given, k=4).labels for given in (layers, partial))
        losses.append(adjusted_rand_score(GROUPS, whole) - adjusted_rand_score(GROUPS, found))
        assert adjusted_rand_score(found.index.isin(partial["b"].index), found) < 0.05
    assert np.mean(losses) < 0.1


@pytest.mark.slow
def test_layers_without_groups_are_seldom_distinct():
    def is_distinct(rng):
        shared = rng.normal(size=(120, 3))
        mutated = rng.random((120, 40)) < 0.1 / (1 + np.exp(shared[:, :1] * rng.normal(size=40)))
        layers = {
            "rna": layer(rng, shared, 100),
            "protein": layer(rng, np.c_[shared[:, :2], rng.normal(size=120)], 50)[40:],
            "mutations": pd.DataFrame(mutated.astype(int), IDS),
        }
        return kvote.discover(layers).verdict == "distinct"

    assert sum(is_distinct(np.random.default_rng(seed)) for seed in range(20)) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_layer_of_few_samples_makes_no_groups_of_a_gradient(seed):
    rng = np.random.default_rng(seed)
    along = rng.normal(size=(120, 2))
    found = kvote.discover({"rna": layer(rng, along), "protein": layer(rng, along)[:12]})
    assert found.verdict == "continuous" and found.layers["weight"][1] < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_group_that_lacks_a_layer_stays_whole(seed):
    rng = np.random.default_rng(seed)
    rna, protein = (layer(rng, np.eye(4)[GROUPS]) for _ in range(2))
    found = kvote.discover({"rna": rna, "protein": protein[GROUPS > 0]})
    assert same(GROUPS, found.labels)
    assert same(GROUPS, kvote.classify(found.model, {"rna": rna, "protein": protein})["cluster"])
    with pytest.raises(kvote.InputError, match="not measured in every cluster"):
        kvote.classify(found.model, {"protein": protein})


def test_each_layers_own_answer_ignores_a_forced_k_and_given_labels():
    layers = crossed(np.random.default_rng(0))
    for found in kvote.discover(layers, k=6), kvote.describe(layers, np.arange(120) // 40):
        assert found.layers["best_k"].tolist() == [2, 2]
    assert found.layers["agreement"].abs().max() < 0.05


def test_the_oncoprint_shows_calls_as_they_are_and_losses_under_their_cluster():
    rng = np.random.default_rng(0)
    copies = pd.DataFrame(rng.choice([-1, 0, 1], (120, 40), p=[0.1, 0.8, 0.1]), IDS)
    copies.loc[GROUPS < 2, 0] = -2
    drivers = pd.DataFrame(rng.random((120, 4)) < [0.9, 0.8, 0.6, 0.4], IDS).astype(int)
    found = kvote.discover({"rna": layer(rng, GROUPS // 2), "copies": copies, "drivers": drivers})
    cells = found.level.layer_expression
    assert set(cells.query("layer == 'drivers'")["z"]) == {0, 1}
    assert set(cells.query("layer == 'copies' and gene == '0'")["cluster"]) == {
        found.labels.iloc[0]
    }


def test_a_mudata_serves_every_function_and_its_columns_count_once():
    layers, sheet = crossed(np.random.default_rng(0)), GROUPS.to_frame("group")
    data = SimpleNamespace(
        mod=layers, obs=sheet.add_prefix("rna:").join(sheet.add_prefix("protein:"))
    )
    found = kvote.discover(data, class_="group", validate={"again": data}).named(
        programs={"P1": "A"}
    )
    assert list(found.sheet) == ["group"] and not found.validations["again"].outcome.failed
    pd.testing.assert_frame_equal(
        kvote.project(found.model, data), kvote.project(found.model, layers["rna"])
    )
    assert kvote.validate(found.model, layers).outcome.samples == 120
    assert found.at(7).program_summary["name"][0] == "A"
    with pytest.raises(kvote.InputError, match="needs the lead layer, 'rna'"):
        kvote.validate(found.model, {"protein": layers["protein"]})
    with pytest.raises(kvote.InputError, match="by its name"):
        kvote.discover(layers["rna"], layers=[layers["protein"]])


def test_tcga_normals_stay_out_and_a_sample_is_placed_once():
    rng = np.random.default_rng(0)
    rna, first, second = (layer(rng, GROUPS // 2) for _ in range(3))
    normals = first[::-1].set_axis([name.replace("-01A", "-11A") for name in IDS])
    others = {"a": pd.concat([first[10:], normals]), "b": second.add_suffix("-A2-05", axis=0)}
    for lead in rna[:100], rna[:100].rename(lambda name: name[:12]):
        found = kvote.discover({"rna": lead} | others)
        assert found.layers["samples"].tolist() == [100, 110, 120] and len(found.labels) == 120
        assert found.layers["agreement"].tolist() == [1, 1, 1]
    assert match_samples(normals.index[:2], [name[:12] for name in IDS]) == {}


def test_a_batch_is_removed_from_every_layer():
    rng, plates = np.random.default_rng(0), (GROUPS % 2).to_frame("plate")
    layers = {"rna": layer(rng, GROUPS // 2), "protein": layer(rng, np.c_[GROUPS // 2, plates])}
    assert same(GROUPS, kvote.discover(layers).labels)
    assert same(GROUPS // 2, kvote.discover(layers, samples=plates, batch="plate").labels)


def test_a_sample_without_the_lead_layer_is_placed_by_the_others(tmp_path):
    rng = np.random.default_rng(0)
    rna, protein = (layer(rng, np.eye(4)[GROUPS]) for _ in range(2))
    found = kvote.discover(
        SimpleNamespace(mod={"rna": rna[:100], "protein": protein}, obs=GROUPS.to_frame("group"))
    )
    assert found.labels.index.tolist() == IDS and same(GROUPS, found.labels)
    assert found.layers[["samples", "agreement"]].to_numpy().tolist() == [[100, 1], [120, 1]]
    assert found.program_layers.groupby("program")["share"].sum().round(3).tolist() == [1] * 3
    found.save(tmp_path)
    assert kvote.Run.load(tmp_path).choice.placed == IDS[100:]


def test_a_model_classifies_by_any_of_its_layers(tmp_path):
    layers = crossed(np.random.default_rng(0))
    found = kvote.discover({name: values[:80] for name, values in layers.items()}, k=4)
    found.model.save(model := tmp_path / "model.json")
    new = {name: values[80:] for name, values in layers.items()}
    assert same(GROUPS[80:], kvote.classify(model, new)["cluster"])
    meaning = GROUPS.groupby(found.labels).first()
    for given, seen in (
        (new["rna"], lambda it: it // 2),
        ({"protein": new["protein"]}, lambda it: it % 2),
    ):
        assert (
            seen(kvote.classify(model, given)["cluster"].map(meaning)).tolist()
            == seen(GROUPS[80:]).tolist()
        )
    with pytest.raises(kvote.InputError, match="Choose from: rna, protein"):
        kvote.classify(model, {"mirna": new["rna"]})


def test_samples_match_as_sheets_do():
    theirs = ["tcga.aa.0000.01a.12d", "TCGA-AA-0001-11A-12D", "TCGA-AA-0002-01B-12D"]
    assert match_samples(IDS[:3], theirs) == {IDS[0]: theirs[0], IDS[2]: theirs[2]}
    assert match_samples(IDS[:2], ["TCGA-AA-0001"]) == {IDS[1]: "TCGA-AA-0001"}
    rna = layer(np.random.default_rng(0), GROUPS)
    with pytest.raises(kvote.InputError, match=r"layers.other.*'x0'.*TCGA-AA-0000"):
        kvote.discover({"rna": rna, "other": rna.reset_index(drop=True).add_prefix("x", axis=0)})


def write_maf(path, rng):
    rows = ["#version 2.4", "Hugo_Symbol\tCenter\tVariant_Classification\tTumor_Sample_Barcode"]
    for sample, group in GROUPS.items():
        genes = [f"G{gene}" for gene in rng.integers(30, size=3)] + ["TP53"] * (
            group < 2 and rng.random() < 0.8
        )
        rows += [f"{gene}\t.\tMissense_Mutation\t{sample[:-1]}D" for gene in genes]
        rows.append(f"TTN\t.\tSilent\t{sample[:-1]}D")
    path.write_text("\n".join(rows))
    return str(path)


@pytest.mark.parametrize(
    "change", [lambda text: "My calls\n\n" + text, lambda text: text.replace("_S", " S", 2)]
)
def test_a_maf_file_is_known_under_a_title_or_with_spaces(tmp_path, change):
    clean = kvote.read_dataset(write_maf(file := tmp_path / "a.txt", np.random.default_rng(0)))
    file.write_text(change(file.read_text()))
    pd.testing.assert_frame_equal(kvote.read_dataset(file).expression, clean.expression)


def test_mutations_come_from_a_maf_file_and_get_an_exact_test(tmp_path):
    rng = np.random.default_rng(0)
    calls = kvote.read_dataset(maf := write_maf(tmp_path / "calls.txt", rng)).expression
    assert calls.shape == (120, 31)
    found = kvote.discover(layer(rng, GROUPS // 2), layers={"mutations": maf})
    row = found.layer_markers.query("gene == 'TP53' and direction == 'higher'").iloc[0]
    expected = fisher_exact(pd.crosstab(calls["TP53"].to_numpy(), GROUPS.to_numpy() // 2)).pvalue
    assert (row["rank"], row["p_value"]) == (1, pytest.approx(expected))
    few = tmp_path / "few.maf"
    few.write_text(Path(maf).read_text().split(f"\nTTN\t.\tSilent\t{IDS[1][:-1]}")[0])
    model = kvote.discover(maf, k=2).model
    pd.testing.assert_frame_equal(kvote.classify(model, few), kvote.classify(model, calls[:2]))
    assert found.figure("oncoprint").axes[0].images[0].get_array().shape[1] == 120


@pytest.mark.slow
def test_the_workflow_gives_the_same_and_reruns_only_what_follows_a_layer(tmp_path):
    rng = np.random.default_rng(0)
    rna, protein = (write_matrix(tmp_path / f"{name}.tsv", it) for name, it in crossed(rng).items())
    layers = {"protein": protein, "mutations": {"expression": write_maf(tmp_path / "a.maf", rng)}}
    write_config(tmp_path, {"study": {"expression": rna, "layers": layers}})
    snakemake(tmp_path)
    saved, found = (
        kvote.Run.load(tmp_path / "results/datasets/study/discover"),
        kvote.discover(rna, layers=layers),
    )
    assert saved.labels.tolist() == found.labels.tolist()
    pd.testing.assert_frame_equal(saved.layers, found.layers, check_dtype=False)
    write_maf(tmp_path / "a.maf", rng)
    planned = snakemake(tmp_path, "--dry-run")
    assert "layer=mutations" in planned and "rule choose_k" in planned
    assert not [
        it for it in ("layer=protein", "rule prepare_matrix", "rule cluster_block") if it in planned
    ]

"""No guess about the values changes a marker's sign or size, or makes clusters."""

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import oracle, prepared, write_matrix
from kvote.explain.markers import ClusterSums
from kvote.prepare.scale import guess_scale
from kvote.prepare.survey import survey
from places import CASES
from studies import counts, log_means, nearly_always, same, study

REPORTED = CASES.with_name("reported")


def split(data, **settings):
    quick = {"null_replicates": 0, "resamples": 0, "algorithms": ["kmeans"]}
    return kvote.discover(data, k=2, indices=["silhouette"], **quick, **settings)


def genes_of(found, members):
    """The rows of `found.genes` for the cluster that holds most of `members`, by gene."""
    cluster = found.labels[np.asarray(members, dtype=bool)].mode()[0]
    return found.genes[found.genes["cluster"] == cluster].set_index("gene")


def contrast(dataset, members, **settings):
    """Each gene's statistics for the known `members`, against the other samples."""
    layer = prepared(dataset, **settings).layer
    labels = pd.Series(members, dataset.expression.index)[layer.cleaned.samples].to_numpy(int)
    found = ClusterSums.of(layer, labels).contrast(np.zeros(2, int))
    return pd.DataFrame(
        {name: both[1] for name, both in found._asdict().items()}, layer.cleaned.genes
    )


def leading_axis_follows(dataset, groups, **settings):
    matrix = prepared(dataset, **settings).layer.prepared
    axis = np.linalg.svd(matrix.values, full_matrices=False)[0][:, 0]
    groups = pd.Series(groups, dataset.expression.index)[matrix.samples]
    return abs(np.corrcoef(axis, groups)[0, 1]) > 0.6


@pytest.mark.parametrize(("genes", "is_logged"), [(34, True), (15, True), (60, False)])
def test_a_signature_is_higher_throughout_in_the_hot_tumours(genes, is_logged):
    def is_right(rng):
        hot = np.arange(80) % 2
        level = 2.2 * hot + rng.normal(0, 0.35, 80)
        values = rng.normal(6, 1.5, genes) + level[:, None] * rng.uniform(0.4, 1.4, genes)
        values += rng.normal(0, 0.7, values.shape)
        found = split(study(values if is_logged else 2**values))
        return same(hot, found.labels) and (genes_of(found, hot)["difference"] > 0).all()

    assert nearly_always(is_right)


def test_the_fold_change_of_logs_is_the_difference_of_their_means_and_zeros_are_no_markers():
    rng, groups = np.random.default_rng(0), np.arange(60) % 2
    values = (rng.normal(5, 2, 400) + rng.normal(0, 0.4, (60, 400))).clip(0)
    values[groups == 1, 100:250] += 3
    values[:, :30] = 0
    values[1, :30] = 0.2
    frame = study(values).expression
    genes = genes_of(split(frame), groups)
    expected = frame[groups == 1].mean() - frame[groups == 0].mean()
    np.testing.assert_allclose(genes["log2_fold_change"], expected[genes.index], atol=1e-4)
    assert genes.loc[frame.columns[:30], "fdr"].min() > 0.05


def test_a_batch_that_shifts_every_gene_stays_out_of_the_markers():
    rng, plate = np.random.default_rng(0), np.arange(40) % 2
    values = rng.normal(8, 2, 300) + rng.normal(0, 0.4, (40, 300)) + 2 * plate[:, None]
    found = contrast(study(values, plate=plate), plate, facts={"batch": "plate"})
    assert abs(found["difference"].mean()) < 0.05


def test_size_factors_and_fold_changes_match_deseq2():
    table, expected = oracle("r_deseq2.counts.tsv").T, oracle("r_deseq2.genes.tsv")
    dataset = kvote.Dataset.from_frame(table)
    layer = prepared(dataset).layer
    normalised = pd.DataFrame(
        layer.unlogged(slice(None)), layer.cleaned.samples, layer.cleaned.genes
    )
    factors = (table.sum(axis=1) / normalised.sum(axis=1))[table.index]
    np.testing.assert_allclose(factors, oracle("r_deseq2.samples.tsv")["size_factor"], rtol=1e-5)
    found = contrast(dataset, np.arange(16) >= 8).loc[expected.index]
    assert (found["log2_fold_change"] - expected["log2FoldChange"]).abs().quantile(0.95) < 0.1
    assert ((found["fdr"] < 0.05) == (expected["padj"] < 0.05)).mean() > 0.95


@pytest.mark.parametrize("assay", ["counts", "tpm", "proteins"])
def test_when_many_genes_rise_the_others_do_not_fall(assay):
    def is_right(rng):
        up, means = np.arange(40) % 2, np.tile(rng.normal(7, 2, 2000), (40, 1))
        means[:, :200] += 3 * up[:, None]
        values = counts(rng, means)
        if assay == "tpm":
            values *= 1e6 / values.sum(axis=1, keepdims=True)
        elif assay == "proteins":
            values = means + 18 + rng.normal(0, 0.4, means.shape) + rng.normal(0, 1, (40, 1))
        rest = contrast(study(values), up).drop([f"G{gene}" for gene in range(200)])
        return abs(rest["log2_fold_change"].median()) < 0.15 and (rest["fdr"] < 0.05).mean() < 0.1

    assert nearly_always(is_right)


def test_the_faint_genes_of_a_list_count():
    def is_right(rng):
        hot, means = np.arange(80) % 2, rng.normal(10, 1.5, 1000) + rng.normal(0, 0.2, (80, 1000))
        means[:, :12] = 3.5 + 2.5 * hot[:, None]
        means[:, 12:24] += 2
        listed = [f"G{gene}" for gene in range(24)]
        return same(hot, split(study(counts(rng, means)), genes=listed).labels)

    assert nearly_always(is_right)


@pytest.mark.parametrize("are_counts", [False, True])
def test_excluded_genes_leave_no_trace_in_the_clustering_or_the_model(are_counts):
    rng = np.random.default_rng(0)
    means = log_means(rng, [30], 250)[0] + 4
    means[::2, :20] += 5
    values = counts(rng, means) if are_counts else means + rng.normal(0, 0.4, means.shape)
    frame, settings = study(values).expression, {"offset": 100}
    excluded = prepared(frame, exclude=list(frame)[:20], **settings).layer
    absent = prepared(frame.iloc[:, 20:], **settings).layer.prepared
    expected = pd.DataFrame(absent.values, absent.samples, absent.genes)
    expected = expected.loc[excluded.prepared.samples, excluded.prepared.genes]
    np.testing.assert_allclose(excluded.prepared.values, expected, atol=1e-9)
    again = excluded.recipe.apply(frame.loc[expected.index].to_numpy(), frame.columns.to_numpy(str))
    np.testing.assert_allclose(again, expected, atol=1e-9)


def test_sex_genes_make_no_clusters_in_a_panel():
    assert kvote.discover(REPORTED / "excluded-genes-still-split/matrix.tsv").k == 1


def test_fractions_are_not_logs():
    found = split(REPORTED / "fractions-taken-as-logs/fractions.tsv")
    assert found.preparation["assay"] == "fractions"
    changes = found.genes.query("gene == 'Cell type 1'")["log2_fold_change"]
    assert changes.max() == pytest.approx(2.3, abs=0.25)


def test_small_linear_values_are_not_logs():
    genes = split(REPORTED / "small-linear-values-taken-as-logs/matrix.tsv").genes
    changes = genes.groupby("gene")["log2_fold_change"].max()
    np.testing.assert_allclose(changes[[f"KLV{number}" for number in range(1, 9)]], 1, atol=0.2)


def test_logs_of_genes_that_are_on_or_off_are_still_logs():
    rng = np.random.default_rng(0)
    is_on = np.arange(60)[:, None] % 4 == np.arange(40) % 4
    amounts = rng.lognormal(0, 0.3, is_on.shape) * np.where(is_on, 2 ** rng.uniform(1, 9, 40), 0.1)
    assert guess_scale(np.log2(amounts + 1)) == "log"


def delta_ct(rng, header):
    groups = np.arange(24) % 2
    values = rng.uniform(2, 12, 24) + rng.normal(0, 0.4, (24, 24))
    values[:, :8] -= 3 * groups[:, None]
    return study(values).expression.set_axis(list(map(header.format, range(24)))), groups


@pytest.mark.parametrize(
    "header", ["S{} dCt", "ΔCt_S{}", "S{}.deltaCq", "S{}-ddCT", "Delta Ct S{}"]
)
def test_a_lower_delta_ct_is_more_transcript(header, tmp_path):
    frame, groups = delta_ct(np.random.default_rng(0), header)
    changes = genes_of(split(write_matrix(tmp_path / "panel.tsv", frame)), groups)["difference"]
    assert changes[["G0", "G20"]].tolist() == pytest.approx([3, 0], abs=0.5)


@pytest.mark.parametrize("header", ["S{} -dCt", "S{} 2^-ddCt", "neg_dCt S{}", "DCT_{}"])
def test_other_headers_are_not_delta_ct(header, tmp_path):
    path = write_matrix(tmp_path / "panel.tsv", delta_ct(np.random.default_rng(0), header)[0])
    assert survey(kvote.read_dataset(path), "auto")["scale"] == "log"


@pytest.mark.parametrize(("scale", "start"), [("delta_ct", 0), ("ct", 18), ("log", 18)])
def test_another_cohort_is_read_in_the_direction_of_the_model(scale, start):
    rng, groups = np.random.default_rng(0), np.arange(40) % 2
    means = rng.uniform(2, 12, 40) + start + groups[:, None] * np.resize([2, -2, 0], 40)
    first, second = (study(means + rng.normal(0, 0.4, means.shape)).expression for _ in range(2))
    found = split(first, scale=scale)
    calls = kvote.classify(found.model, second + rng.normal(0, 1, 40))
    assert calls["note"].str.startswith("aligned").all()
    assert (calls["cluster"].to_numpy() == found.labels.to_numpy()).mean() > 0.9


def test_a_panel_that_could_be_cycles_or_logged_proteins_stops_and_names_the_setting():
    rng = np.random.default_rng(0)
    dataset = study(rng.normal(24, 2, 40) + rng.normal(0, 0.4, (24, 40)))
    with pytest.raises(kvote.InputError, match="Set `scale` to `ct` or to `log`"):
        prepared(dataset)
    assert "will stop" in survey(dataset, "auto")["steps"][0]
    assert prepared(dataset, "raza2014").facts["n_genes"] == 40


@pytest.mark.parametrize(("neutral", "changes"), [(0, [1]), (0, [-2, -1, 1, 2]), (2, [-2, 1, 4])])
def test_calls_are_clustered_as_they_are_and_a_quiet_tumour_has_not_failed(neutral, changes):
    def is_right(rng):
        groups, rates = np.arange(120) % 2, np.tile(rng.uniform(0.005, 0.04, 60), (120, 1))
        rates[groups == 1, :8] = 0.9
        found = split(study(neutral + (rng.random(rates.shape) < rates) * np.resize(changes, 60)))
        is_kept = not len(found.outliers) and found.genes["log2_fold_change"].isna().all()
        return is_kept and same(groups, found.labels)

    assert nearly_always(is_right)


@pytest.mark.parametrize(("proteins", "softness"), [(2000, 0.01), (2000, 0.7), (50, 0.01)])
def test_the_loading_of_proteins_makes_no_clusters(proteins, softness):
    def is_right(rng):
        loading = np.arange(40) % 2
        values = rng.normal(25, 2, proteins) + rng.normal(0, 0.4, (40, proteins)) + loading[:, None]
        if proteins > 100:
            values[values < rng.logistic(23.5, softness, values.shape)] = np.nan
        return not leading_axis_follows(study(2**values), loading)

    assert nearly_always(is_right)


def test_nor_does_the_loading_of_dimmer_intensities_with_gaps():
    rng, loading = np.random.default_rng(0), np.arange(40) % 2
    values = rng.normal(12, 2, 1000) + rng.normal(0, 0.4, (40, 1000)) + loading[:, None]
    assert not leading_axis_follows(study(np.where(values < 10.5, np.nan, 2**values)), loading)


def test_the_number_of_genes_detected_is_not_called_depth_and_yields_to_a_known_tissue():
    rng, tissue = np.random.default_rng(0), np.arange(40) % 2
    values = rng.normal(6, 1.5, 300) + rng.normal(0, 0.4, (40, 300))
    values[tissue == 1, :100] = 0
    values[rng.random(values.shape) < 0.02] = 0
    unexplained, explained = (
        split(study(values, **sheet), missing_codes=[]) for sheet in ({}, {"tissue": tissue})
    )
    (warning,) = unexplained.warnings
    assert "number of genes detected" in warning
    assert not explained.warnings


def test_bright_genes_are_no_handful_where_each_gene_was_rescaled():
    rng, groups = np.random.default_rng(0), np.arange(40) % 2
    values = rng.normal(100, 10, (40, 400)) + 40 * groups[:, None] * (np.arange(400) < 100)
    values[:, :3] *= 100
    settings = {"transform": "none", "sample_scaling": "none"}
    assert "handful" in "".join(split(study(values), **settings).warnings)
    assert not split(study(values), normalise="standardise", **settings).warnings


def test_clusters_in_the_order_of_the_file_or_of_accessions_draw_a_warning():
    rng = np.random.default_rng(0)
    means, groups = log_means(rng, [20, 20], 300, changed=0.2)
    frame = study(means + rng.normal(5, 0.4, means.shape)).expression
    shuffled = frame.sample(frac=1, random_state=0)
    assert "order of the samples in the file" in "".join(split(frame).warnings)
    assert not split(shuffled).warnings
    accessions = shuffled.rename(index=lambda name: f"GSM{99_980 + int(name[1:])}")
    assert "accession numbers" in "".join(split(accessions).warnings)
    for column, is_explained in ((groups, True), (np.arange(40) % 2, False)):
        sheet = pd.DataFrame({"tissue": column}, frame.index)
        assert bool(split(frame, samples=sheet).warnings) != is_explained

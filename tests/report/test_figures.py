"""Figures show the numbers of their tables."""

import numpy as np
import pandas as pd
import pytest
from kvote.explain.tree import tree_method, tree_table
from matplotlib.colors import to_hex
from matplotlib.text import Text
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from kvote.report.figures.consensus import consensus_pictures
from kvote.report.figures.dendrogram import dendrogram
from kvote.report.figures.meaning import survival_plot
from kvote.report.figures.samples import components_plot
from kvote.report.figures.votes import index_curves, vote_heatmap
from kvote.report.html import decimal, p_statement
from kvote.report.style import cluster_colour, save_figure, shorten
from report.synthetic import TRICKY, load_run

DISTANCES = pdist(np.random.default_rng(0).normal(size=(len(TRICKY), 3)))
SCORES = pd.DataFrame(
    {"algorithm": "som", "index": "c_index", "k": [4, 2, 3], "value": [0.1, 0.3, np.nan]}
)


def test_the_tree_is_that_of_the_first_hierarchical_algorithm():
    assert tree_method(["kmeans", "hierarchical-single", "hierarchical-ward"]) == "single"
    assert tree_method(["kmeans"]) == "average"


def test_the_dendrogram_has_scipys_shape_and_order():
    expected = hierarchy.dendrogram(hierarchy.linkage(DISTANCES, "complete"), no_plot=True)
    classes = pd.Series(TRICKY, TRICKY)
    axes = dendrogram(tree_table(DISTANCES, TRICKY, "complete"), classes=classes).axes[0]
    labels = [label.get_text() for label in axes.child_axes[0].get_xticklabels()]
    assert labels == [shorten(TRICKY[leaf]) for leaf in expected["leaves"]]
    corners = {tuple(segment[1].round(9)) for segment in axes.collections[0].get_segments()}
    x, y = (np.array(expected[name])[:, 1:3].ravel() for name in ("icoord", "dcoord"))
    assert corners == set(zip((x / 10).round(9), y.round(9), strict=True))
    assert len(axes.get_legend().get_texts()) == len(TRICKY)


def test_a_tree_may_be_deeper_than_pythons_stack():
    chain = pdist(np.arange(1500.0)[:, None] ** 2)
    figure = dendrogram(tree_table(chain, map(str, range(1500)), "single"))
    assert len(figure.axes[0].collections[0].get_segments()) == 2 * 1499


def test_curves_and_votes_are_in_order_of_k_with_gaps_for_missing_cells():
    line = index_curves(SCORES).axes[0].lines[0]
    np.testing.assert_equal(line.get_xydata(), [[2, 0.3], [3, np.nan], [4, 0.1]])
    axes = vote_heatmap(SCORES.assign(vote=[3, 2, np.nan]), 4, {"4": 2.5, "2": 1.25}).axes[0]
    written = [(int(text.get_position()[0]), text.get_text()) for text in axes.texts]
    assert written == [(0, "2"), (2, "3"), (0, "1.25"), (2, "2.5")]


def test_consensus_is_sorted_by_cluster():
    same = [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    table = pd.DataFrame({"k": 2, "sample": list("abc")}).join(pd.DataFrame(same))
    picture = consensus_pictures(table, pd.DataFrame({2: {"c": 1, "b": 2, "a": 1}}))[2]
    third = picture.shape[1] // 3
    dark = picture[-3 * third :: third, ::third, 0] < 128
    assert dark.tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    assert to_hex(picture[0, -1] / 255) == cluster_colour(2)


def test_a_cluster_keeps_its_colour(folder):
    run = load_run(folder)
    points = components_plot(run.table("components"), run.clusters, [0.5, 0.2]).axes[0].collections
    curves = survival_plot(run.table("survival"), "time", None).axes[0].get_legend_handles_labels()
    colours = [to_hex(cloud.get_facecolor()[0]) for cloud in points]
    assert colours == [line.get_color() for line in curves[0]]
    assert len({cluster_colour(cluster) for cluster in range(1, 36)}) == 35


def test_awkward_text_is_drawn_as_it_is_and_gives_the_same_bytes(tmp_path):
    for name in "a", "b":
        figure = dendrogram(tree_table(DISTANCES, TRICKY, "average"))
        save_figure(figure, tmp_path / name)
    assert not any(text.get_parse_math() for text in figure.findobj(Text))
    for suffix in "png", "pdf":
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_long_ids_keep_both_ends():
    assert shorten("TCGA-AB-0001-01A-11R-A000-07-rerun", 13) == "TCGA-A…-rerun"


@pytest.mark.parametrize(
    ("value", "text"), [(0.0312, "p = 0.031"), (2.5e-7, "p = 2.5e-7"), (0.0, "p < 1e-16")]
)
def test_p_values(value, text):
    assert p_statement(value) == text


def test_odd_numbers():
    assert [decimal(value) for value in (-0.001, np.inf)] == ["0.00", "∞"]

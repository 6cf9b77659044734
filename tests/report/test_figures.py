"""Figures show the numbers of their tables."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex, to_rgb
from matplotlib.text import Text
from PIL import Image
from scipy.cluster import hierarchy

from kvote import InputError
from kvote.explain.agreement import dendrogram_table
from kvote.report.figures.evidence import consensus_heatmaps, index_curves, vote_heatmap
from kvote.report.figures.samples import label_places
from kvote.report.figures.strips import annotation_tracks, choose_palettes, dendrogram
from kvote.report.levels import Partition
from kvote.report.style import save_figure, shorten, styled, text_colour
from report.studies import TRICKY

TREE = hierarchy.linkage(np.random.default_rng(0).normal(size=(len(TRICKY), 3)), "complete")
SCORES = pd.DataFrame(
    {"algorithm": "som", "index": "c_index", "k": [4, 2, 3], "value": [0.1, 0.3, np.nan]}
)


def tree_figure(tree=TREE, ids=TRICKY):
    return dendrogram(dendrogram_table(tree, pd.Index(ids)), {}, 1, [], "complete", len(ids))


def words(figure):
    return [text.get_text() for text in figure.texts]


def test_the_dendrogram_has_scipys_shape_and_order():
    expected, figure = hierarchy.dendrogram(TREE, no_plot=True), tree_figure()
    assert words(figure) == [TRICKY[leaf] for leaf in expected["leaves"]]
    corners = set(map(tuple, figure.axes[0].lines[0].get_xydata()[1::4].round(9)))
    x, y = (np.array(expected[name])[:, 1:3].ravel() for name in ("icoord", "dcoord"))
    assert corners == set(zip((x / 10).round(9), y.round(9), strict=True))


def test_a_tree_may_be_deeper_than_pythons_stack():
    chain = hierarchy.linkage(np.arange(1500.0)[:, None] ** 2, "single")
    line = tree_figure(chain, list(map(str, range(1500)))).axes[0].lines[0]
    assert np.isnan(line.get_xdata()).sum() == 2 * 1499


def test_curves_and_votes_are_in_order_of_k_with_gaps_for_missing_cells():
    line = index_curves(SCORES).axes[0].lines[0]
    np.testing.assert_equal(line.get_xydata(), [[2, 0.3], [3, np.nan], [4, 0.1]])
    figure = vote_heatmap(SCORES.assign(vote=[7, 6, np.nan]), 4, {"4": 2.5, "2": 1.25})
    x = {text.get_text(): text.get_position()[0] for text in figure.texts}
    assert (x["7"], x["2.5"], x["1.25"]) == (x["4"], x["4"], x["2"])


def test_a_frame_is_only_spoken_of_where_there_is_one():
    figure = vote_heatmap(SCORES.assign(vote=1), 12, {})
    assert not any("frame" in text for text in words(figure))


def test_consensus_is_sorted_by_cluster():
    same = [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    table = pd.DataFrame({"k": 2, "sample": list("abc")}).join(pd.DataFrame(same))
    partition = Partition(pd.Series({"c": 1, "b": 2, "a": 1}), {1: "#ff0000", 2: "#0000ff"}, {})
    picture = consensus_heatmaps(table, {2: partition}).axes[0].images[0].get_array()
    assert (picture[1:, :, 0] < 128).tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    assert to_hex(picture[0, -1] / 255) == "#0000ff"


@pytest.mark.parametrize("k", [2, 8])
def test_a_run_draws_the_level_shown_in_its_own_colours(study, k):
    level = study.run.at(k)
    clouds, colours = level.figure("components").axes[0].lines[:k], level.clusters["colour"]
    assert [it.get_color() for it in clouds] == colours.tolist()
    assert [len(it.get_xdata()) for it in clouds] == level.clusters["size"].tolist()
    curves = level.figure("survival").axes[0].lines[: 2 * k : 2]
    assert [it.get_color() for it in curves] == colours.tolist()
    expected = level.survival.loc[level.survival["cluster"] == k, "survival"]
    np.testing.assert_array_equal(curves[-1].get_ydata()[1:], expected)


def test_the_forest_plot_has_each_interval(study):
    lines = study.run.figure("forest").axes[0].lines[1:]
    drawn = np.exp2([line.get_xdata() for line in lines])
    np.testing.assert_allclose(drawn, study.run.cox[["lower", "hazard_ratio", "upper"]])


def test_no_text_falls_off_any_figure(study):
    for name in study.run.figures:
        figure = study.run.figure(name)
        labels = [it.label for axes in figure.axes for it in (axes.xaxis, axes.yaxis)]
        for text in filter(Text.get_text, [*figure.texts, *labels]):
            for corner in text.get_window_extent().corners():
                assert figure.bbox.contains(*corner), (name, text)


def test_a_figure_shows_itself_in_a_notebook(noise):
    picture = Image.open(io.BytesIO(noise.run.figure("components")._repr_png_()[0]))
    assert (picture.width, picture.convert("RGB").getpixel((0, 0))) == (1440, (255, 255, 255))
    with pytest.raises(InputError, match="Choose from: null, votes"):
        noise.run.figure("markers")


def test_tracks_share_no_colour():
    sheet = pd.DataFrame({"a": list("xyzx"), "b": list("xyxy"), "c": ["p", "q", "r", None]})
    tracks = annotation_tracks(sheet, choose_palettes(dict(sheet.items()), ["#0072b2"]))
    colours = [colour for track in tracks for colour in track.key.values()]
    assert len({*colours, "#0072b2", "#ffffff"}) == 3 + 2 + 3 + 2


def test_numbers_in_a_map_lie_apart_and_cover_no_point():
    rng = np.random.default_rng(0)
    labels = pd.Series(np.arange(200) % 5 + 1)
    points = pd.DataFrame(rng.uniform(0.3, 0.7, (6, 2))[labels] + rng.normal(0, 0.04, (200, 2)))
    places = np.array(list(label_places(points, labels).values()))[:, :2]
    assert len(np.unique(places, axis=0)) == 5
    assert not (np.abs(points.to_numpy()[:, None] - places) < [0.03, 0.04]).all(axis=2).any()


@given(st.binary(min_size=3, max_size=3))
def test_a_chip_of_any_colour_has_enough_contrast(rgb):
    def luminance(colour):
        parts = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(colour)
        ]
        return np.dot(parts, [0.2126, 0.7152, 0.0722])

    dark, light = sorted(map(luminance, (colour := f"#{rgb.hex()}", text_colour(colour))))
    assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_awkward_text_is_drawn_as_it_is_and_gives_the_same_bytes(tmp_path):
    with styled():
        for name in "a", "b":
            save_figure(figure := tree_figure(), tmp_path / name)
        assert not any(text.get_parse_math() for text in figure.findobj(Text))
    for suffix in "png", "pdf":
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_long_ids_keep_both_ends():
    assert shorten("TCGA-AB-0001-01A-11R-A000-07-rerun", 13) == "TCGA-A…-rerun"

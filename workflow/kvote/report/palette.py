"""Colours, shared by figures and pages."""

from collections.abc import Iterable

INK = "#1c2530"
MUTED = "#5d6875"
FAINT = "#c9cfd6"
HIGHLIGHT = "#e9edf2"
MISSING = "#ffffff"

# Okabe and Ito's colours, then Paul Tol's, which colour-blind readers can tell apart. No 35 colours
# can be, so figures also number their clusters.
CLUSTER_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#e4d63a"),
    *("#882255", "#999933", "#44bb99", "#aa4499", "#663333", "#99ddff", "#225522", "#ffaabb"),
    *("#666633", "#ee8866", "#225555", "#bbcc33", "#ee3377", "#77aadd", "#994455", "#eecc66"),
    *("#004488", "#cceeaa", "#cc3311", "#b8a9d9", "#997700", "#33bbee", "#555555", "#ffccaa"),
    *("#117733", "#cc6677", "#aaaaaa"),
)
# Annotations alternate dark and light, and stay clear of the first clusters' colours.
CATEGORY_COLOURS = (
    *("#2b2b2b", "#c4c4c4", "#882255", "#ddcc77", "#5e4fa2"),
    *("#a6dba0", "#8c510a", "#f4b6c2", "#01665e", "#808080"),
)
SHAPES = "os^Dv<>ph"


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster, numbered from 1."""
    return CLUSTER_COLOURS[(int(cluster) - 1) % len(CLUSTER_COLOURS)]


def category_colours(levels: Iterable[str]) -> dict[str, str]:
    """A colour for each level of an annotation, in sorted order."""
    distinct = sorted(set(levels))
    many = len(distinct) > len(CATEGORY_COLOURS)
    colours = CATEGORY_COLOURS + CLUSTER_COLOURS[::-1] if many else CATEGORY_COLOURS
    return {level: colours[i % len(colours)] for i, level in enumerate(distinct)}


def text_colour(background: str) -> str:
    """White or ink, whichever reads better on a "#rrggbb" colour."""
    red, green, blue = bytes.fromhex(background[1:])
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"

"""The look of every figure, and how figures are saved. Importing this sets Matplotlib's style."""

import textwrap
import warnings
from pathlib import Path

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from kvote.files import PathLike, replacing
from kvote.report.palette import INK, MUTED

WIDTH = 7.2  # inches: a journal's full page
DPI = 200
LONGEST_LABEL = 26

# DejaVu ships with Matplotlib. Where installed, these supply the scripts that it lacks.
_FALLBACKS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}

mpl.rcParams.update(
    {
        "font.family": ["DejaVu Sans", *sorted(_FALLBACKS & set(fontManager.get_font_names()))],
        "font.size": 8,
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": INK,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 8.5,
        "axes.titley": 1.0,
        "figure.labelsize": 8,
        "figure.titlesize": 8,
        "image.interpolation": "none",
        "legend.fontsize": 7.5,
        "legend.frameon": False,
        "legend.title_fontsize": 8,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "pdf.fonttype": 3,  # subsetting a TrueType font would double the time for a figure
    }
)
mpl.rc("xtick", color=MUTED, labelcolor=INK, labelsize=7)
mpl.rc("ytick", color=MUTED, labelcolor=INK, labelsize=7)


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure, measured in inches, that lays itself out."""
    figure = Figure(figsize=(width, height), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def shorten(text: object, limit: int = LONGEST_LABEL) -> str:
    """A label on one line. A long one loses its middle, since ids tend to differ at the ends."""
    line = " ".join(str(text).split())
    if line.startswith("_"):  # which older Matplotlib would leave out of a legend
        line = " " + line
    if len(line) <= limit:
        return line
    return f"{line[: limit // 2]}…{line[-((limit - 1) // 2) :]}"


def add_footnote(figure: Figure, sentence: str) -> None:
    """Write a line at the foot of a figure, below any that is there."""
    lines = [figure.get_supxlabel(), *textwrap.wrap(sentence, int(figure.get_figwidth() * 16))]
    figure.supxlabel("\n".join(lines).strip(), x=0.99, ha="right", color=MUTED, size=7)


def label_stand_in(figure: Figure) -> None:
    """Say that a figure's data only stands in for a paper's."""
    add_footnote(figure, "Stand-in dataset: not the data of the paper.")


def save_figure(figure: Figure, stem: PathLike) -> None:
    """Write `stem`.png and `stem`.pdf. The same figure always gives the same bytes."""
    undated = {"png": {"Software": None}, "pdf": {"CreationDate": None}}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        if engine := figure.get_layout_engine():  # lay out once, not for each format
            engine.execute(figure)
            figure.set_layout_engine(None)
        for suffix, metadata in undated.items():
            with replacing(Path(f"{stem}.{suffix}")) as draft:
                figure.savefig(draft, dpi=DPI, metadata=metadata)

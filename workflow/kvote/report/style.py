"""The look of every figure: colours, type, a layout measured in inches, and how it is saved."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from fontTools import subset
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, BboxTransformFrom
from numpy.typing import ArrayLike
from PIL import Image

from kvote.files import PathLike, replacing

INK, MUTED, FAINT, HIGHLIGHT = "#1c2530", "#5d6875", "#c9cfd6", "#e9edf2"
SHAPES = "os^Dv<>ph"
WIDTH = 7.2  # inches: a journal's full page
EDGE = 0.1  # inches of blank paper around a figure
LINE = 0.16  # inches for a line of text or a strip
DPI = 200
LONGEST_LABEL = 26

# DejaVu ships with Matplotlib. Where installed, these supply the scripts that it lacks.
_FALLBACKS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei"}

STYLE: dict[str, Any] = {
    "font.size": 7.5,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,
    "image.interpolation": "none",
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
}


@cache
def _fonts() -> list[str]:
    """The font families: an ASCII subset of DejaVu Sans, then the fallbacks.

    Every PDF embeds a subset of its fonts, which is four times faster to take from a small font.
    """
    options = subset.Options(hinting=False)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    font, subsetter = subset.load_font(findfont("DejaVu Sans"), options), subset.Subsetter(options)
    subsetter.populate(unicodes=range(32, 127), text="·…\N{MINUS SIGN}")
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 2):  # the family and the style
            record.string = "kvote Sans" if record.nameID == 1 else "Regular"
    with replacing(file := Path(mpl.get_cachedir(), "kvote-sans.ttf")) as draft:
        font.save(draft)
    fontManager.addfont(file)
    return ["kvote Sans", "DejaVu Sans", *sorted(_FALLBACKS & set(fontManager.get_font_names()))]


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save figures inside this, which leaves the user's own style alone."""
    style = STYLE | {"font.family": _fonts()}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def text_colour(background: str) -> str:
    """Black or white, whichever has more contrast (WCAG 2) on "#rrggbb". It is above 4.5."""
    parts = np.frombuffer(bytes.fromhex(background[1:]), np.uint8) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return "#000000" if (linear @ [0.2126, 0.7152, 0.0722] + 0.05) ** 2 > 0.05 * 1.05 else "#ffffff"


def shorten(text: object, limit: int = LONGEST_LABEL) -> str:
    """A label on one line. A long one loses its middle, since ids tend to differ at the ends."""
    line = " ".join(str(text).split())
    if len(line) <= limit:
        return line
    return f"{line[: limit // 2]}…{line[-((limit - 1) // 2) :]}"


def widest(texts: Iterable[str], size: float = 7) -> float:
    """The width in inches of the widest label."""
    font, longest = FontProperties(size=size), sorted(texts, key=len)[-5:]
    measure = text_to_path.get_text_width_height_descent
    return max((measure(text, font, False)[0] for text in longest if text), default=0) / 72


class Drawing(Figure):
    """A figure that grows downwards, with positions in inches from its top left corner.

    Fixed positions are much faster than Matplotlib's layout engines.
    """

    def __init__(self) -> None:
        super().__init__(figsize=(WIDTH, 2 * EDGE), dpi=DPI)
        self._paper = Bbox.from_extents(0, 2 * EDGE, WIDTH, 0)
        self._to_fractions = BboxTransformFrom(self._paper)
        self._panels: dict[Axes, Bbox] = {}
        self.inches = self._to_fractions + self.transFigure

    def extend(self, height: float) -> float:
        """Add `height` inches at the bottom, and return the top of the new space."""
        top = self.get_figheight() - EDGE
        self.set_figheight(top + height + EDGE)
        self._paper.y0 = self.get_figheight()
        for axes, box in self._panels.items():
            axes.set_position(box.transformed(self._to_fractions))
        return top

    def panel(self, left: float, top: float, right: float, height: float) -> Axes:
        """New axes, in room that `extend` has made."""
        box = Bbox.from_extents(left, top + height, right, top)
        axes = self.add_axes(box.transformed(self._to_fractions).bounds)
        axes.locator_params(nbins=6)
        axes.xaxis.set_label_coords(0.5, -0.25 / height)
        axes.yaxis.set_label_coords(-0.43 / (right - left), 0.5)
        self._panels[axes] = box
        return axes

    def plot(self, height: float, left: float = 0.68) -> Axes:
        """Axes across the figure, with room for their labels."""
        return self.panel(left, self.extend(height + 0.48) + 0.04, WIDTH - 2 * EDGE, height)

    def write(self, x: float, y: float, text: str, size: float = 7, **style: Any) -> None:
        style.setdefault("va", "center")
        self.text(x, y, text, transform=self.inches, size=size, **style)

    def boxes(self, extents: ArrayLike, colours: Any, **style: Any) -> None:
        """Rectangles, each as (left, top, right, bottom)."""
        corners = np.reshape(extents, (-1, 4))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        style.setdefault("linewidths", 0)
        self.add_artist(PolyCollection(list(corners), fc=colours, transform=self.inches, **style))

    def key(self, title: str, colours: Mapping[str, str], marks: Sequence[dict] = ()) -> None:
        """Add a legend at the bottom. `marks` are line styles that replace the swatches."""
        y, swatches = self.extend(LINE + 0.03) + 0.11, []
        self.write(EDGE, y, title, color=MUTED)
        x = indent = EDGE + widest([title]) + 0.12
        for position, (label, colour) in enumerate(colours.items()):
            width = widest([label]) + 0.34
            if x + width > WIDTH and x > indent:
                x, y = indent, self.extend(LINE) + LINE / 2
            if marks:
                line = Line2D(
                    [x - 0.03, x + 0.05, x + 0.13], [y] * 3, color=colour, **marks[position]
                )
                line.set(markevery=[1], transform=self.inches)
                self.add_artist(line)
            swatches.append((x, y - 0.055, x + 0.11, y + 0.045))
            self.write(x + 0.16, y, label)
            x += width
        if not marks:
            self.boxes(swatches, list(colours.values()), edgecolors=FAINT, linewidths=0.3)

    def footnote(self, sentence: str) -> None:
        for line in textwrap.wrap(sentence, 130):
            self.write(EDGE, self.extend(LINE) + 0.11, line, color=MUTED)

    def png(self) -> bytes:
        """The figure as a paletted PNG, which is a third of the size and faster to compress."""
        canvas, file = FigureCanvasAgg(self), io.BytesIO()
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        image = image.quantize(method=Image.Quantize.FASTOCTREE)
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        palette[np.asarray(image)[0, 0]] = 255  # quantising tints the white background
        image.putpalette(palette.astype(np.uint8).tobytes())
        image.save(file, "png", dpi=(DPI, DPI))
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Jupyter shows this even where pyplot was never imported."""
        with styled():
            return self.png(), {"width": round(WIDTH * 100)}


def save_figure(figure: Drawing, stem: PathLike) -> None:
    """Write `stem`.png and `stem`.pdf. The same figure always gives the same bytes."""
    with replacing(f"{stem}.png") as draft:
        draft.write_bytes(figure.png())
    with replacing(f"{stem}.pdf") as draft:
        figure.savefig(draft, metadata={"CreationDate": None})

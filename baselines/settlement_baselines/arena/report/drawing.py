"""How a plot is laid out and saved: for a page, for a phone and for a paper."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from settlement_env.memory import seldom_collecting
from settlement_env.render.palette import INK, MUTED, RULE

from .fonts import font_families
from .words import Name, lines_of

if TYPE_CHECKING:  # matplotlib is loaded on first use, since workers import this and never draw
    from matplotlib.axes import Axes

_LINE, _AROUND_A_ROW, _AROUND_A_PANEL = 0.13, 0.09, 0.55  # inches
_LETTER = 0.075  # a generous width, in inches
_GAPS = {"wspace": 0.06, "hspace": 0.06}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "arena",  # so that the same results give the same page
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "grid.color": RULE,
    "legend.frameon": False,
    "text.color": INK,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.left": False,
    "ytick.labelcolor": INK,
}


class Sheet:
    """A figure of a given width, whose height follows from what is put on it."""

    def __init__(self, inches: float, most_across: int, longest_label: int) -> None:
        from matplotlib.figure import Figure

        self.figure = Figure((inches, _LINE), layout="constrained")
        self.most_across, self._longest_label = most_across, longest_label
        self.below = 0.0  # inches

    def panels(self, titles: Sequence[str], height: float) -> list[Axes]:
        """In an even grid, each this many inches tall."""
        down = math.ceil(len(titles) / self.most_across)
        across = math.ceil(len(titles) / down)
        letters = int((self.figure.get_figwidth() / _LETTER - self._longest_label) / across)
        wrapped = [lines_of(title, letters) for title in titles]
        self._grow(down * (height + _AROUND_A_PANEL + _LINE * (max(map(len, wrapped)) - 1)))
        grid = list(self.figure.subplots(down, across, sharey=True, squeeze=False, gridspec_kw=_GAPS).flat)
        for axes in grid[len(titles) :]:
            axes.remove()
        for axes, lines in zip(grid, wrapped, strict=False):
            axes.set_title("\n".join(lines))
        return grid[: len(titles)]

    def rows(self, names: Sequence[Name], titles: Sequence[str]) -> list[Axes]:
        """Panels with a row for each name."""
        labels = list(map(self._label, names))
        row = _AROUND_A_ROW + _LINE * (1 + max(label.count("\n") for label in labels))
        panels = self.panels(titles, row * len(names))
        panels[0].set_yticks(range(len(names)), labels)
        panels[0].set_ylim(len(names) - 0.4, -0.6)
        for axes in panels:
            axes.locator_params(axis="x", steps=(1, 2, 2.5, 5, 10))
            axes.grid(axis="x")
        return panels

    def key(self, text: str) -> None:
        """Says what the marks mean, so that the plot can stand alone."""
        lines = lines_of(text, int(self.figure.get_figwidth() / _LETTER * 1.15))
        self._grow(_LINE * len(lines))
        self.figure.supxlabel("\n".join(lines), color=MUTED, size="medium")

    def lay_out(self) -> None:
        """Once and for all. While a figure has a layout engine, even "none", each save draws it twice."""
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        ConstrainedLayoutEngine().execute(self.figure)
        self.figure.set_layout_engine(None)

    def add_below(self, paragraphs: Sequence[str]) -> None:
        """Under a figure that is already laid out."""
        lines = [
            line for each in paragraphs for line in lines_of(each, int(self.figure.get_figwidth() / _LETTER * 1.15))
        ]
        self.figure.text(0.01, 0, "\n".join(lines), color=MUTED, size="small", va="top")
        self.below = _LINE * (len(lines) + 0.5)

    def legend(self, marks: Sequence[Any], names: Sequence[Name]) -> None:
        labels, across = [self._label(name, 1.6) for name in names], self.most_across
        widest = max(len(line) for label in labels for line in label.splitlines())
        across = max(1, min(across, int(self.figure.get_figwidth() / _LETTER / (widest + 6))))
        tallest = 1 + max(label.count("\n") for label in labels)
        self._grow(math.ceil(len(labels) / across) * (_LINE * tallest + _AROUND_A_ROW / 2))
        self.figure.legend(marks, labels, loc="outside upper center", ncols=across, handlelength=3)

    def _label(self, name: Name, room: float = 1) -> str:
        return "\n".join(lines_of(name, int(self._longest_label * room)))

    def _grow(self, inches: float) -> None:
        self.figure.set_figheight(self.figure.get_figheight() + inches)


class Plot(NamedTuple):
    files: dict[str, bytes]  # by suffix
    wide: Markup
    narrow: Markup


@seldom_collecting()
def drawn(draw: Callable[[Sheet], None], footnotes: Sequence[str]) -> Plot:
    """Only the files have the footnotes, which the page has at its top."""
    import matplotlib

    with matplotlib.rc_context(_STYLE | {"font.family": font_families()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        wide, narrow = Sheet(8.4, 4, 30), Sheet(3.7, 1, 19)
        for sheet in (wide, narrow):
            draw(sheet)
            sheet.lay_out()
        inline = [_inline(_saved(sheet, "svg")) for sheet in (wide, narrow)]
        wide.add_below(footnotes)
        return Plot({suffix: _saved(wide, suffix) for suffix in ("svg", "pdf")}, *inline)


def _saved(sheet: Sheet, suffix: str) -> bytes:
    """With no date, so that the same results give the same bytes."""
    from matplotlib.transforms import Bbox

    left_out = ("Date", "Creator", "Format", "Type") if suffix == "svg" else ("CreationDate",)
    area = Bbox.from_extents(0, -sheet.below, *sheet.figure.get_size_inches()) if sheet.below else None
    sheet.figure.savefig(
        file := io.BytesIO(), format=suffix, facecolor="white", metadata=dict.fromkeys(left_out), bbox_inches=area
    )
    return file.getvalue()


def _inline(svg: bytes) -> Markup:
    return Markup(svg[svg.index(b"<svg") :].decode())  # matplotlib has escaped the names

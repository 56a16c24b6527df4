"""The report's plots, as inline SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from settlement_env.render.palette import INK, MUTED, RULE, seat_colour
from settlement_env.spaces import PILLARS

from ..entrants import ANCHORS, CEILING, FLOOR
from ..results import Entry, Interval, Results, curve_turns
from ..scoring import Scoreboard
from ..summary import headline
from .tables import COLUMNS, measured, ranking, titled

Arguments = ParamSpec("Arguments")

_WIDTH, _ROW = 10.5, 0.36  # inches
_LONGEST_LABEL = 28
MOST_DOTS = 100  # in a row
_ANCHOR_COLOURS = {FLOOR: "#b3ada3", CEILING: INK}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "arena",  # so that the same results give the same page
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "grid.color": RULE,
    "text.color": INK,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.left": False,
    "ytick.labelcolor": INK,
}


def colours(results: Results) -> dict[str, str]:
    others = [name for name in results.plan.rivals if name not in ANCHORS]
    return {name: seat_colour(place) for place, name in enumerate(others)} | _ANCHOR_COLOURS


def _as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Markup]:
    @wraps(draw)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> Markup:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            draw(*arguments, **options).savefig(text, format="svg", transparent=True, metadata=metadata)
        return Markup(text.getvalue()[text.getvalue().index("<svg") :])  # matplotlib has escaped the names

    return drawn


@_as_svg
def ladder(results: Results) -> Figure:
    """The headline figure of each entrant."""
    ranked, colour = results.ranked(headline(results.plan)), colours(results)
    measure = "score" if all(standing.score for standing in ranked) else "prosperity"
    figure, (axes,) = _rows([standing.entrant for standing in ranked], [""], extra=0.7)
    for row, standing in enumerate(ranked):
        if interval := measured(standing, measure):
            axes.barh(row, interval.mean, 0.62, color=colour[standing.entrant], alpha=0.25)
            _whisker(axes, row, interval, colour[standing.entrant])
            end = interval.mean if interval.high is None else interval.high
            label = f"{interval.mean:{COLUMNS[measure][1]}}"
            axes.annotate(label, (end, row), (9, 0), textcoords="offset points", va="center", weight="bold")
    axes.use_sticky_edges = False
    axes.margins(x=0.05)
    axes.set_xlabel(f"Score: {FLOOR} is 0 and {CEILING} is 1" if measure == "score" else "Prosperity")
    return figure


@_as_svg
def seeds(results: Results) -> Figure:
    """The result on every seed, in each seating."""
    names, colour, seatings = ranking(results), colours(results), results.plan.seatings
    figure, panels = _rows(names, [titled(results, seating) for seating in seatings])
    for axes, seating in zip(panels, seatings, strict=True):
        for standing in results.ranked(seating):
            row, name = names.index(standing.entrant), standing.entrant
            dots = [entry.measures["prosperity"] for entry in _entries(results, name, seating)[:MOST_DOTS]]
            heights = row + np.linspace(0.12, 0.36, len(dots))
            axes.scatter(dots, heights, 11, colour[name], alpha=0.45, linewidths=0, clip_on=False)
            _whisker(axes, row - 0.1, standing.measures["prosperity"], colour[name])
        label = "Mean prosperity over the episode" if results.plan.over_time else "Final prosperity"
        axes.set(xlim=(0, results.plan.config["max_prosperity"]), xlabel=label)
    return figure


@_as_svg
def pillars(results: Results) -> Figure:
    ranked, colour = results.ranked(headline(results.plan)), colours(results)
    figure, panels = _rows([each.entrant for each in ranked], [pillar.capitalize() for pillar in PILLARS], extra=0.7)
    for axes, pillar in zip(panels, PILLARS, strict=True):
        for row, standing in enumerate(ranked):
            axes.barh(row, standing.measures[pillar].mean, 0.62, color=colour[standing.entrant], alpha=0.25)
            _whisker(axes, row, standing.measures[pillar], colour[standing.entrant])
        axes.axvline(results.plan.config["win_threshold"], color=MUTED, linestyle=":", linewidth=1)
        axes.set(xlim=(0, 1), xticks=(0, 0.5, 1))
    return figure


@_as_svg
def curves(results: Results) -> Figure:
    """Mean prosperity through the episode, in each seating."""
    config, seatings, colour = results.plan.config, results.plan.seatings, colours(results)
    figure, panels = _panels([titled(results, seating) for seating in seatings], height=2.7)
    turns = curve_turns(config["max_cycles"])
    for axes, seating in zip(panels, seatings, strict=True):
        for standing in reversed(results.ranked(seating)):
            curve = np.mean([entry.curve for entry in _entries(results, standing.entrant, seating)], axis=0)
            axes.plot(turns, curve, color=colour[standing.entrant], linewidth=1.8, clip_on=False)
        axes.set(xlim=(0, turns[-1]), ylim=(0, config["max_prosperity"]), xlabel="Turn")
        axes.xaxis.get_major_locator().set_params(integer=True, nbins=5)  # type: ignore[call-arg]
        axes.grid(axis="y")
    panels[0].set_ylabel("Prosperity")
    return figure


def _entries(results: Results, entrant: str, seating: str) -> list[Entry]:
    """On the seeds of the standings."""
    episodes = [each for each in results.episodes if each.seating == seating]
    common = set(Scoreboard(results.plan, episodes).common_seeds(seating))
    members = results.plan.members(entrant)
    return [
        entry for each in episodes if each.seed in common for name, entry in each.entries.items() if name in members
    ]


def _panels(titles: Sequence[str], height: float) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure((_WIDTH, height), layout="constrained")
    (panels,) = figure.subplots(1, len(titles), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.06})
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title)
    return figure, panels


def _rows(names: Sequence[str], titles: Sequence[str], extra: float = 1) -> tuple[Figure, Sequence[Axes]]:
    """Panels side by side, with a row for each name."""
    figure, panels = _panels(titles, _ROW * len(names) + extra)
    for axes in panels:
        axes.set_yticks(range(len(names)), map(_shortened, names))
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.grid(axis="x")
    return figure, panels


def _shortened(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"


def _whisker(axes: Axes, row: float, interval: Interval, colour: str) -> None:
    if interval.low is not None and interval.high is not None:
        axes.plot((interval.low, interval.high), (row, row), color=colour, linewidth=2, clip_on=False)
    axes.plot(interval.mean, row, "o", color=colour, markersize=5.5, clip_on=False)

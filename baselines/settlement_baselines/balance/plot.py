"""The score ladder of each scenario, as a picture."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..stats import Estimate

_COLOURS = ("#9aa0a6", "#e0a030", "#2f6f9f")


def check_picture_path(path: Path) -> None:
    """Refuse now what would otherwise fail after the episodes have been played."""
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"cannot draw {path}: name a picture such as ladder.png or ladder.svg")
    path.parent.mkdir(parents=True, exist_ok=True)


def plot_ladders(ladders: Mapping[str, Mapping[str, Estimate]], path: Path) -> None:
    """`ladders` gives each player's score, by scenario."""
    figure = Figure(figsize=(2.5 + 1.1 * len(ladders), 3.4), layout="constrained")
    axes = figure.subplots()
    players = list(next(iter(ladders.values())))
    width = 0.84 / len(players)
    for rung, (player, colour) in enumerate(zip(players, _COLOURS, strict=True)):
        means, lows, highs = zip(*(ladder[player] for ladder in ladders.values()), strict=True)
        errors = [[abs(mean - end) for mean, end in zip(means, ends, strict=True)] for ends in (lows, highs)]
        places = [column + (rung - (len(players) - 1) / 2) * width for column in range(len(ladders))]
        bars = axes.bar(places, means, width, yerr=errors, color=colour, label=player, error_kw={"linewidth": 1})
        axes.bar_label(bars, fmt="%.0f", padding=2, fontsize=9)
    axes.set_xticks(range(len(ladders)), list(ladders))
    axes.set(ylim=(0, 100), ylabel="settlement prosperity")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=len(players), loc="upper center", frameon=False)
    figure.savefig(path, dpi=130)

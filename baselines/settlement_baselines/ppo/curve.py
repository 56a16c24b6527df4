"""The plot of a run's evaluations."""

from typing import Any, BinaryIO

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from settlement_env.spaces import PILLARS

Curve = list[dict[str, Any]]  # for each evaluation: its `steps`, and each measure's `mean`, `low` and `high`


def draw_curve(curve: Curve, title: str, file: BinaryIO) -> None:
    figure = Figure(figsize=(9, 3.4), dpi=110, layout="constrained")
    figure.suptitle(f"On unseen seeds, with 95% intervals: {title}", parse_math=False)
    steps = [point["steps"] for point in curve]
    score, parts = figure.subplots(1, 2, sharex=True)
    for axes, names in ((score, ("prosperity",)), (parts, (*PILLARS, "survival"))):
        for name in names:
            means, lows, highs = ([point[name][part] for point in curve] for part in ("mean", "low", "high"))
            axes.plot(steps, means, marker=".", label=name)
            if None not in lows:
                axes.fill_between(steps, lows, highs, alpha=0.2)
        axes.set(xlabel="agent-steps", ylim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", frameon=False)
    figure.savefig(file, format="png")

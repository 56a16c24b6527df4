"""`render()`, for every environment."""

from collections.abc import Sequence
from typing import Any

from ..errors import unknown
from ..runtime.world import LiveWorld


def checked_render_mode(mode: str | None, modes: Sequence[str]) -> str | None:
    if mode not in (None, *modes):
        raise ValueError(unknown("render_mode", mode, modes))
    return mode


def picture_of(world: LiveWorld, mode: str) -> Any:
    from .. import render  # training runs never load the painter

    return render.ansi(world) if mode == "ansi" else render.frame(world)

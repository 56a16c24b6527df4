"""Chooses what a frame shows: everyone in one pane if they are near enough, or else a pane for each group."""

import math
from collections.abc import Sequence

import numpy as np

from ..runtime.action import Position
from .painter import SMALLEST_SPRITE, Pane

SCREEN = 768  # pixels along each side of the part of a frame that shows the map
_LARGEST_CELL, _CLOSEST, _CLOSE, _WIDE = 64, 32, 24, 16  # in pixels
_MARGIN = 3  # cells kept between an agent and the side of its pane
_STEP = 4  # panes move this many cells at a time, so that the ground mostly holds still


def fits_whole(size: tuple[int, int]) -> bool:
    """Whether a map is small enough to be seen whole from close by."""
    return SCREEN // max(size) >= _CLOSE


def aim(size: tuple[int, int], positions: Sequence[Position]) -> list[Pane]:
    """Panes of one size for a map, which show the given positions. In too large a crowd they follow the first."""
    whole = Pane(0, 0, *size, min(SCREEN // max(size), _LARGEST_CELL))
    if fits_whole(size):
        return [whole]
    if not positions:
        positions = [(size[0] // 2, size[1] // 2)]
    for across, pixels in ((1, _CLOSE), (1, _WIDE), (2, _CLOSE), (2, _WIDE), (3, _WIDE)):
        if whole.pixels >= (pixels if across == 1 else SMALLEST_SPRITE):
            return [whole]
        span = SCREEN // across // pixels
        if groups := _groups(positions, span - 2 * _MARGIN, across * across):
            return [_pane_over(group, size, span, pixels) for group in groups]
    return [_pane_over(positions[:1], size, SCREEN // _WIDE, _WIDE)]


def steady(size: tuple[int, int], positions: Sequence[Position]) -> list[Pane]:
    """The closest single pane that shows all the positions, or none if that would be too far away."""
    if fits_whole(size) or not positions:
        return aim(size, positions)
    low, high = np.min(positions, axis=0), np.max(positions, axis=0)
    for pixels in range(_CLOSEST, SMALLEST_SPRITE - 1, -2):
        spans = np.minimum(size, math.ceil(SCREEN / pixels))
        if (np.minimum(high - low + 1 + 2 * _MARGIN, size) <= spans).all():
            x, y = ((low + high + 1 - spans) // 2).clip(0, size - spans).tolist()
            return [Pane(x, y, int(spans[0]), int(spans[1]), pixels)]
    return []


def _groups(positions: Sequence[Position], span: int, most: int) -> list[list[Position]] | None:
    """Each position joins the first group that would still fit in the span. None if that takes too many groups."""
    groups: list[list[Position]] = []
    for position in positions:
        group = next((group for group in groups if np.ptp([*group, position], axis=0).max() < span), None)
        if group is not None:
            group.append(position)
        elif len(groups) == most:
            return None
        else:
            groups.append([position])
    return groups


def _pane_over(group: Sequence[Position], size: tuple[int, int], span: int, pixels: int) -> Pane:
    low, high, spans = np.min(group, axis=0), np.max(group, axis=0), np.minimum(size, span)
    step = max(_STEP, span // _STEP)
    centred = np.round((low + high + 1 - spans) / 2 / step).astype(int) * step
    x, y = centred.clip(high + _MARGIN + 1 - span, low - _MARGIN).clip(0, size - spans).tolist()
    return Pane(x, y, int(spans[0]), int(spans[1]), pixels)

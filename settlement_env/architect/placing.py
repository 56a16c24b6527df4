"""Arranging rooms that have places. The map's size is found with them, since a place is a part of the map."""

import numpy as np
from scipy.optimize import minimize

from ..engine.data.state import Array
from .arrange import crossings, wanted_distances
from .compass import BEARINGS, spans

_TRIES = 8
_SLACK = 0.13  # kept from the limits of a place, in half maps, because borders and shores wander
# The weights of a layout's faults, against 1 for the stretch of a connection.
_OVERLAP, _BLOCKING, _ASTRAY, _LOPSIDED, _SPRAWL = 60.0, 6.0, 3.0, 3.0, 0.3


def arrange_in_places(
    radii: Array,
    reach: Array,
    connections: list[tuple[int, int]],
    gap: float,
    places: list[str | None],
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Centres `[room, (x, y)]`, each in its place and `reach` from the map's edge, and the map's width and height."""
    unit = 2 * radii.mean()
    faults = _Faults(radii / unit, reach / unit, connections, gap / unit, places)
    limits = np.array([spans(place) if place else [(-1, 1)] * 2 for place in places], float).reshape(-1, 2)
    limits = np.where(np.abs(limits) < 1, limits + np.array([_SLACK, -_SLACK]), 0.99 * limits)
    limits += rng.uniform(-0.005, 0.005, limits.shape)  # two rooms at just the same limits could never part
    bounds = [*limits, *[(reach.max() / unit, None)] * 2]

    def attempt() -> tuple[int, float, Array]:
        guess = np.append(rng.uniform(*limits.T), [np.sqrt(len(radii)) + 1] * 2)
        for firmness in (0.01, 1):  # soft rooms can pass through each other, and so untangle
            found = minimize(faults, guess, (firmness,), "L-BFGS-B", jac=True, bounds=bounds, tol=1e-5)
            guess = found.x
        return crossings(guess[:-2].reshape(-1, 2), connections), found.fun, guess

    best = min((attempt() for _ in range(_TRIES)), key=lambda found: found[:2])[2]
    shares, half = best[:-2].reshape(-1, 2), best[-2:]
    # Enlarging the whole removes what overlap is left, and takes no room out of its place.
    distances = np.linalg.norm((shares[:, None] - shares) * half, axis=2) + np.diag(np.full(len(radii), np.inf))
    half = half * max((faults.apart * unit / distances).max(), (reach[:, None] / (half * (1 - np.abs(shares)))).max())
    return (shares + 1) * half, 2 * half


class _Faults:
    """What is wrong with a layout, and its gradient.

    A layout is each centre's x and y from -1 to 1, and then half of the map's width and height.
    """

    def __init__(
        self, radii: Array, reach: Array, connections: list[tuple[int, int]], gap: float, places: list[str | None]
    ) -> None:
        self.radii, self.reach = radii, reach[:, None]
        self.apart = radii[:, None] + radii + gap
        self.wanted = np.maximum(wanted_distances(self.apart, connections), self.apart)
        self.placed = np.array([[place is not None] for place in places])
        self.bearings = np.array([BEARINGS[place] if place else (0, 0) for place in places])
        self.ends = np.array(connections, int).reshape(-1, 2).T
        joined = np.eye(len(radii), dtype=bool)
        joined[self.ends[0], self.ends[1]] = joined[self.ends[1], self.ends[0]] = True
        self.off_the_way = ~(joined[self.ends[0]] & joined[self.ends[1]])  # [connection, room]

    def __call__(self, layout: Array, firmness: float) -> tuple[float, Array]:
        shares, half = layout[:-2].reshape(-1, 2), layout[-2:]
        centres = shares * half
        spacing, by_spacing = self._spacing(centres, firmness)
        blocking, by_blocking = self._blocking(centres)
        outside = np.maximum(np.abs(centres) + self.reach - half, 0)
        astray = self.placed * (centres - self.bearings * (half - self.reach))
        total = spacing + blocking + _OVERLAP * (outside**2).sum() + _ASTRAY * (astray**2).sum() + _SPRAWL * half.sum()
        lopsided = centres.mean(axis=0)  # or a room could be central only because half of the map is empty
        total += _LOPSIDED * len(centres) * (lopsided**2).sum()
        by_centre = by_spacing + by_blocking + 2 * _OVERLAP * outside * np.sign(centres) + 2 * _ASTRAY * astray
        by_centre += 2 * _LOPSIDED * lopsided
        by_half = (by_centre * shares - 2 * _OVERLAP * outside - 2 * _ASTRAY * astray * self.bearings).sum(axis=0)
        return total, np.append(by_centre * half, by_half + _SPRAWL)

    def _spacing(self, centres: Array, firmness: float) -> tuple[float, Array]:
        """Rooms that overlap, or are not as far apart as the graph has them."""
        offsets = centres[:, None] - centres
        distances = np.linalg.norm(offsets, axis=2)
        np.fill_diagonal(distances, self.apart.diagonal())
        stretch, overlap = distances / self.wanted - 1, np.maximum(self.apart - distances, 0)
        pull = 2 * (stretch / self.wanted - firmness * _OVERLAP * overlap) / np.maximum(distances, 1e-9)
        return (stretch**2 + firmness * _OVERLAP * overlap**2).sum() / 2, (pull[..., None] * offsets).sum(axis=1)

    def _blocking(self, centres: Array) -> tuple[float, Array]:
        """Rooms that lie across a connection, and are no way between its ends."""
        start, end = centres[self.ends][:, :, None]
        way = end - start
        along = (((centres - start) * way).sum(axis=2) / np.maximum((way**2).sum(axis=2), 1e-9)).clip(0, 1)[..., None]
        offsets = centres - start - along * way
        distances = np.linalg.norm(offsets, axis=2)
        depth = np.maximum(self.radii - distances, 0) * self.off_the_way
        push = 2 * _BLOCKING * (depth / np.maximum(distances, 1e-9))[..., None] * offsets
        gradient = -push.sum(axis=0)
        np.add.at(gradient, self.ends[0], (push * (1 - along)).sum(axis=1))
        np.add.at(gradient, self.ends[1], (push * along).sum(axis=1))
        return _BLOCKING * (depth**2).sum(), gradient

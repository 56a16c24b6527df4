"""Placing a level's rooms on the plane, so that connected ones are neighbours."""

import itertools

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..engine.data.state import Array

_TRIES = 12


def arrange(radii: Array, connections: list[tuple[int, int]], gap: float, rng: np.random.Generator) -> Array:
    """Centres `[room, (x, y)]` at which no two discs overlap. The long way runs east from the first room."""
    if len(radii) == 1:
        return np.zeros((1, 2))
    apart = radii[:, None] + radii + gap
    graph, wanted = nx.empty_graph(len(radii)), wanted_distances(apart, connections)
    distances = {room: dict(enumerate(row)) for room, row in enumerate(wanted / wanted.max())}

    def attempt() -> Array:
        start = dict(enumerate(rng.normal(size=(len(radii), 2))))
        centres = np.array(list(nx.kamada_kawai_layout(graph, dist=distances, pos=start).values()))
        return centres * (squareform(apart, checks=False) / pdist(centres)).max()

    centres = min(
        (attempt() for _ in range(_TRIES)), key=lambda found: (crossings(found, connections), pdist(found).sum())
    )
    centres = centres @ np.linalg.svd(centres)[2].T
    centres *= np.where(centres[0] > 0, -1, 1)
    tilt = rng.uniform(-0.1, 0.1)
    return centres @ np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])


def wanted_distances(apart: Array, connections: list[tuple[int, int]]) -> Array:
    """Between each two rooms, along connections that are each as long as `apart` has them."""
    graph = nx.empty_graph(len(apart))
    graph.add_weighted_edges_from((first, second, apart[first, second]) for first, second in connections)
    wanted = nx.floyd_warshall_numpy(graph)
    return np.where(np.isfinite(wanted), wanted, apart + wanted[np.isfinite(wanted)].max())


def crossings(centres: Array, connections: list[tuple[int, int]]) -> int:
    points = [complex(*centre) for centre in centres]

    def parts(line: tuple[int, int], ends: tuple[int, int]) -> bool:
        origin, along = points[line[0]], (points[line[1]] - points[line[0]]).conjugate()
        return ((points[ends[0]] - origin) * along).imag * ((points[ends[1]] - origin) * along).imag < 0

    return sum(
        not set(one) & set(other) and parts(one, other) and parts(other, one)
        for one, other in itertools.combinations(connections, 2)
    )

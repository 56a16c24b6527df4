"""A level's land and water. Only water stops a walker, so a river runs wherever unconnected rooms would meet."""

import math
from collections import Counter

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from ..engine.data.kinds import LAKE, MOUNTAIN, TERRAINS
from ..engine.data.state import Array
from ..engine.paths import Position
from .arrange import arrange
from .level import GROUNDS, Level
from .placing import arrange_in_places
from .styles import ABUNDANCES, CLIMATES, DIFFICULTIES, SETTINGS, SIZES

MAX_CELLS = 512 * 512
_MARGIN = 2  # cells around the outermost rooms
_SHORE = 2.0  # the least width of the way around a lake
_CAUSEWAY = 2.5  # half the width of the land that a connection claims
_SIDE_BY_SIDE = ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]))


class Ground:
    """All arrays are `[y, x]`, and rooms are indices into the level's."""

    def __init__(self, level: Level, rng: np.random.Generator) -> None:
        self.level, self.rng = level, rng
        self._connections = level.numbered(level.connections)
        founders = Counter(level.homes[seat % len(level.homes)].id for seat in range(level.num_agents))
        self.founders = [founders[room.id] for room in level.rooms]
        self.clearings = [1.5 + 1.4 * math.sqrt(count) for count in self.founders]  # radii that deposits leave free
        self._frame()
        self.owner, beyond = self._claim()
        self.water = self._rivers() | (beyond + self.noise(2.5) > SETTINGS[level.setting].coast)
        lakes = {room: self._fill_lake(room) for room, each in enumerate(level.rooms) if each.ground == "water"}
        self.anchors = [self._anchor(room) for room in range(len(level.rooms))]
        self.middles = np.array(self.anchors, float)  # of each room as it turned out, which for a lake is on the water
        for room, lake in lakes.items():
            if lake.any():
                self.middles[room] = self.x[lake].mean(), self.y[lake].mean()
        self._dig_pools()
        self.roads = self._lay_roads()
        self.terrain = self._cover()

    def noise(self, width: float) -> Array:
        """Smooth noise with a deviation of 1, and some finer detail."""
        layers = [ndimage.gaussian_filter(self.rng.normal(size=self.x.shape), width / fine) for fine in (1, 2.5)]
        field = layers[0] / layers[0].std() + 0.35 * layers[1] / layers[1].std()
        return (field - field.mean()) / field.std()

    def distance_from(self, position: Position) -> Array:
        return np.hypot(self.x - position[0], self.y - position[1])

    def lowest(self, cost: Array, among: Array) -> Position:
        y, x = np.unravel_index(np.where(among, cost, np.inf).argmin(), cost.shape)
        return int(x), int(y)

    def shortcuts(self) -> list[tuple[int, int]]:
        """Unconnected rooms whose land touches, as it must where two connections cross."""
        return self.unconnected_neighbours(~self.water)

    def unconnected_neighbours(self, among: Array) -> list[tuple[int, int]]:
        """Rooms that have no connection, but cells side by side `among` those."""
        touching = set()
        for here, there in _SIDE_BY_SIDE:
            border = among[here] & among[there] & (self.owner[here] != self.owner[there])
            touching |= set(zip(self.owner[here][border].tolist(), self.owner[there][border].tolist(), strict=True))
        return sorted({(min(pair), max(pair)) for pair in touching} - {(min(c), max(c)) for c in self._connections})

    def _frame(self) -> None:
        level, setting = self.level, SETTINGS[self.level.setting]
        radii = []
        for room, clearing, founders in zip(level.rooms, self.clearings, self.founders, strict=True):
            radius = max(SIZES.get(str(room.size)) or int(room.size), SIZES["small"]) / 2
            if founders:
                radius = max(radius, clearing + 4) + DIFFICULTIES[level.difficulty].walk
            radii.append(radius + (clearing if room.ground == "water" else 0))
        self.radii = np.array(radii)
        reach = self.radii + _MARGIN + (setting.coast + 4 if math.isfinite(setting.coast) else 0)
        if level.places:
            places = [level.places.get(room.id) for room in level.rooms]
            self.centres, size = arrange_in_places(self.radii, reach, self._connections, setting.gap, places, self.rng)
        else:
            centres = arrange(self.radii, self._connections, setting.gap, self.rng)
            self.centres = centres - (centres - reach[:, None]).min(axis=0)
            size = (self.centres + reach[:, None]).max(axis=0)
        width, height = np.ceil(size).astype(int)
        if width * height > MAX_CELLS:
            raise ValueError(f"the level needs a {width} x {height} map, and the limit is {MAX_CELLS:,} cells")
        self.y, self.x = np.indices((height, width))
        # Every shape is measured in these bent coordinates, which is what makes borders wander.
        self._bent = self.x + 1.5 * self.noise(4.5) + 1j * (self.y + 1.5 * self.noise(4.5))

    def _from_centre(self, room: int) -> Array:
        return np.abs(self._bent - complex(*self.centres[room]))

    def _claim(self) -> tuple[Array, Array]:
        """Each cell's room, and how far outside that room's disc and causeways it lies."""
        owner, beyond = np.zeros(self.x.shape, int), np.full(self.x.shape, np.inf)

        def claim(rooms: Array, outside: Array) -> None:
            np.copyto(owner, rooms, where=outside < beyond)
            np.minimum(beyond, outside, out=beyond)

        for room, radius in enumerate(self.radii):
            claim(room, self._from_centre(room) - radius)
        for first, second in self._connections:
            start, end = complex(*self.centres[first]), complex(*self.centres[second])
            along = ((self._bent - start) / (end - start)).real.clip(0, 1)
            halfway = 0.5 + (self.radii[first] - self.radii[second]) / (2 * abs(end - start))
            claim(np.where(along < halfway, first, second), abs(self._bent - start - along * (end - start)) - _CAUSEWAY)
        return owner, beyond

    def _rivers(self) -> Array:
        joined = np.eye(len(self.radii), dtype=bool)
        for pairs, dry in ((self._connections, True), (self.level.numbered(self.level.fords), False)):
            for first, second in pairs:
                joined[first, second] = joined[second, first] = dry
        rivers = np.zeros(self.x.shape, bool)
        for here, there in _SIDE_BY_SIDE:
            parted = ~joined[self.owner[here], self.owner[there]]
            rivers[here] |= parted
            rivers[there] |= parted
        return rivers | (ndimage.binary_dilation(rivers) & (self.noise(3) > 0.4))

    def _depth(self, room: int) -> Array:
        """How far inside the room's dry land each cell lies."""
        return ndimage.distance_transform_edt(np.pad((self.owner == room) & ~self.water, 1))[1:-1, 1:-1]

    def _fill_lake(self, room: int) -> Array:
        """A lake takes the shape of its room, so that it lies across the way between the rooms on either side."""
        depth, roughness = self._depth(room), self.noise(2)
        shore = _SHORE + self.clearings[room] - 1.5 + np.abs(roughness)
        widest = 2 * (self.radii[room] - 3)
        if self.level.rooms[room].id in self.level.places:  # or it would spread out of its place
            widest = min(widest, self.radii[room])
        lake = (depth > shore) & (self._from_centre(room) + 1.5 * roughness < widest)
        self.water |= lake
        return lake

    def _anchor(self, room: int) -> Position:
        """The cell that stands for the room: the nearest to its centre, on its largest piece of land."""
        pieces, count = ndimage.label((self.owner == room) & ~self.water)
        largest = pieces == np.bincount(pieces[pieces > 0]).argmax() if count else self.owner == room
        return self.lowest(self._from_centre(room) - 2 * np.minimum(self._depth(room), self.clearings[room]), largest)

    def _dig_pools(self) -> None:
        """Scatter the climate's pools, and give a pond to each room that wants water and has no shore at hand."""
        walks = [self.distance_from(anchor) for anchor in self.anchors]
        spare = np.all([walk > clearing + 1 for walk, clearing in zip(walks, self.clearings, strict=True)], axis=0)
        dampness = self.noise(1.8)
        self.water |= spare & (dampness > np.quantile(dampness, 1 - CLIMATES[self.level.climate].pools))
        for room, (described, walk) in enumerate(zip(self.level.rooms, walks, strict=True)):
            wanted = self.level.resources_of(described).get("water", 0)
            reach, own = self.reach(room) + 2, self.owner == room
            if not wanted or described.ground == "water" or (self.water & own & (walk <= reach)).sum() >= 8:
                continue
            radius = 1.5 + math.sqrt(min(ABUNDANCES.get(str(wanted)) or int(wanted), ABUNDANCES["rich"])) / 3
            cramped = np.maximum(radius + 2 - self._depth(room), 0)
            middle = self.lowest(np.abs(walk - reach) + cramped + self.noise(3), own & spare)
            self.water |= spare & own & (self.distance_from(middle) + 0.5 * self.noise(1.5) < radius)

    def reach(self, room: int) -> float:
        """How far from the room's anchor its nearest deposits belong."""
        return self.clearings[room] + 1 + DIFFICULTIES[self.level.difficulty].walk

    def _lay_roads(self) -> Array:
        """Keep a way open along each connection: around water where there is one, and else over a ford."""
        roads = np.zeros(self.x.shape, bool)
        roads[tuple(np.transpose(self.anchors)[::-1])] = True
        cells = np.arange(roads.size).reshape(roads.shape)
        here, there = (np.concatenate([cells[pair[end]].ravel() for pair in _SIDE_BY_SIDE]) for end in (0, 1))
        going = 1 + np.abs(self.noise(2)) + 200 * self.water
        for pair in self._connections:
            theirs = np.isin(self.owner, pair)
            cost = (going + 2000 * ~theirs + 300 * ~ndimage.binary_erosion(theirs, border_value=1) * self.water).ravel()
            steps = sparse.csr_matrix((cost[here] + cost[there], (here, there)), shape=(roads.size, roads.size))
            start, cell = (cells[self.anchors[room][::-1]] for room in pair)
            previous = dijkstra(steps, directed=False, indices=start, return_predecessors=True)[1]
            way = np.zeros_like(roads)
            while cell != start:
                way.flat[cell], cell = True, previous[cell]
            # A ford is widened, so that one agent cannot block it.
            ford = ndimage.binary_dilation(way & self.water) & ndimage.binary_erosion(theirs, border_value=1)
            roads |= way | ford
        self.water &= ~roads
        return roads

    def _cover(self) -> Array:
        """Terrain ids. Each room's own terrain at its heart, fading into the climate's, and low beside water."""
        rooms, climate = self.level.rooms, CLIMATES[self.level.climate]
        height, weights = np.full(self.x.shape, 0.15 * (1.2 + climate.lift)), np.full(self.x.shape, 0.15)
        for room, described in enumerate(rooms):
            weight = np.exp(-((self._from_centre(room) / self.radii[room]) ** 2))
            height += weight * (max(GROUNDS.index(described.ground) - 1, 0) * 1.15 - 0.15 + climate.lift / 2)
            weights += weight
        height = height / weights + 0.5 * self.noise(3)
        if self.water.any():
            height -= 1.1 * np.exp(-ndimage.distance_transform_edt(~self.water) / 2)
        terrain = np.array([TERRAINS.index(name) for name in climate.cover])[np.digitize(height, (0.5, 1.5, 2.4))]
        ragged = self.noise(2)
        for room, described in enumerate(rooms):
            if "stone" not in self.level.resources_of(described):  # a stray peak would promise some
                terrain[(self.owner == room) & (terrain == MOUNTAIN)] = TERRAINS.index(climate.cover[-2])
            if described.ground != "water":
                heart = (self.owner == room) & (self._from_centre(room) + ragged < 0.65 * self.radii[room])
                terrain[heart] = TERRAINS.index(described.ground)
        terrain[self.water] = LAKE
        return terrain

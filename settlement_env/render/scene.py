"""What a picture shows, as plain values. A live world, one agent's percept and a replay can each supply them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..engine.data.kinds import DONE, NO_PROFESSION, NOBODY, PILLARS, PROFESSIONS
from ..engine.data.state import Array
from ..runtime.action import Position
from ..runtime.goods import Goods
from ..runtime.percept import Percept
from ..runtime.world import LiveWorld
from ..scenarios.config import Config


class Figure(NamedTuple):
    """A living agent."""

    seat: int
    position: Position
    profession: str | None = None
    sight: int = 0
    energy: float = 0.0  # from 0 to 1
    inventory: Goods = ()
    prosperity: float = 0.0
    did: str | None = None  # the verb of its latest action, if that was done
    partner: int | None = None  # with whom


class Structure(NamedTuple):
    kind: str
    position: Position
    owner: int | None
    condition: float  # from 0 to 1


class Stage(NamedTuple):
    """A rectangle of the map, and all that stands on it."""

    cells: Array  # uint8 [y, x, byte]: terrain, thing and, for a deposit, its amount
    figures: Sequence[Figure]
    structures: Sequence[Structure]
    night: bool
    full_deposit: int  # the amount that is drawn largest
    goods: Sequence[str]  # in the order of their things
    buildings: Sequence[str]  # every kind
    origin: Position = (0, 0)  # where the first cell lies on the map

    @property
    def size(self) -> tuple[int, int]:
        height, width, _ = self.cells.shape
        return width, height


class Scene(NamedTuple):
    """A whole world at one moment."""

    stage: Stage
    title: str
    clock: str
    turn: int
    max_turns: int
    founders: int
    prosperity: float
    pillars: Mapping[str, float]


def day_of(config: Config, turn: int) -> int:
    return turn // config.day_length + 1


def clock(day: int, hour: int) -> str:
    return f"Day {day}, {hour:02}:00"


def scene_of(world: LiveWorld) -> Scene:
    config, names = world.config, world.codec.vocabulary
    structures = [
        Structure(names.buildings[kind], (x, y), None if owner == NOBODY else owner, durability / config.max_durability)
        for kind, x, y, owner, durability in world.buildings[["kind", "x", "y", "owner", "durability"]].tolist()
    ]
    figures = [_figure(world, seat) for seat in world.living]
    return Scene(
        Stage(world.cells, figures, structures, world.night, config.deposit_max, names.goods, names.buildings),
        world.scenario.name,
        clock(day_of(config, world.turn), world.hour),
        world.turn,
        config.max_cycles,
        config.num_agents,
        world.prosperity,
        dict(zip(PILLARS, world.agents["pillars"].mean(axis=0).tolist(), strict=True)),
    )


def stage_seen(percept: Percept) -> Stage:
    """The part of the map that is in the agent's sight."""
    config, sight = percept.config, percept.sight
    corner = np.subtract(percept.position, sight)
    first, stop = np.maximum(-corner, 0), np.subtract(percept.map_size, corner)
    cells = percept.cells[first[1] : stop[1], first[0] : stop[0]]
    figures = [Figure(percept.seat, percept.position, percept.profession, sight)]
    figures += [Figure(other.seat, other.position, other.profession) for other in percept.agents]
    structures = [
        Structure(seen.kind, seen.position, seen.owner, seen.durability / config.max_durability)
        for seen in percept.buildings
    ]
    x, y = (corner + first).tolist()
    names = percept.spaces
    return Stage(
        cells, figures, structures, percept.night, config.deposit_max, names.RESOURCES, names.BUILDINGS, (x, y)
    )


def _figure(world: LiveWorld, seat: int) -> Figure:
    agent, action = world.agents[seat], world.codec.action(world.orders[seat].tolist())
    done = world.core.orders[seat].outcome == DONE
    return Figure(
        seat,
        (int(agent.x), int(agent.y)),
        None if agent.profession == NO_PROFESSION else PROFESSIONS[agent.profession],
        int(agent.sight),
        int(agent.energy) / world.config.max_energy,
        tuple(agent.inventory.tolist()),
        float(agent.prosperity),
        action.verb if done else None,
        action.partner if done else None,
    )

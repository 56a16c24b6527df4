"""What one agent may know at one moment, as read-only values."""

from collections import namedtuple
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ..engine.data.kinds import (
    BUILDINGS,
    FIRST_BUILDING,
    FIRST_DEPOSIT,
    LANDMARKS,
    MESSAGE_TYPES,
    NO_OUTCOME,
    NO_PROFESSION,
    NOBODY,
    OUTCOMES,
    PILLARS,
    PROFESSIONS,
    RESOURCES,
    STONE,
    THINGS,
    VERBS,
    WOOD,
)
from ..engine.data.parameters import PARAMETERS
from ..engine.data.shapes import VIEW_SIDE
from ..engine.data.state import AGENT_RECORD, UNKNOWN, Array
from ..engine.systems import abilities
from ..scenarios.config import Config
from .action import Action, Goods, Position, from_order
from .history import Record, Report, as_channels, to_report

# The engine's records as tuples, whose fields Python reads many times faster.
OwnRecord: Any = namedtuple("OwnRecord", AGENT_RECORD.names or ())  # type: ignore[misc]
ParametersRecord: Any = namedtuple("ParametersRecord", PARAMETERS.names or ())  # type: ignore[misc]

_menu_action = lru_cache(maxsize=4096)(from_order)  # menus repeat from turn to turn


class Offer(NamedTuple):
    """A standing offer, from its maker's side."""

    partner: int
    give: Goods
    take: Goods


class NearbyAgent(NamedTuple):
    seat: int
    position: Position
    profession: str | None
    level: int
    my_regard: int
    their_regard: int
    ally: bool
    said: str | None  # the type of the message that it has just sent me
    inventory: Goods | None  # None beyond trade range
    offer: Offer | None  # its standing offer to me


class NearbyBuilding(NamedTuple):
    kind: str
    position: Position
    owner: int | None  # None if public
    durability: int
    stock: Goods | None  # None without permission to use it


class NearbyDeposit(NamedTuple):
    kind: str
    position: Position
    amount: int


@dataclass(frozen=True, eq=False, repr=False)
class Percept:
    """A copy of all that one agent knows. It stays as it is when the world moves on."""

    config: Config
    map_size: tuple[int, int]  # width and height
    seat: int
    turn: int
    hour: int
    night: bool
    position: Position
    energy: int
    inventory: Goods
    sight: int
    cells: Array  # the square in sight, uint8 [y, x, channel], with the agent at its centre
    _own: Any  # an OwnRecord
    _params: Any  # a ParametersRecord
    _agents: list[list[int]]
    _buildings: list[list[int]]
    _menu: list[list[int]]
    _order: list[int]
    _message: str
    _regard: Array
    _buffers: list[Array]  # its row of each of the engine's `Observations`
    _history: tuple[Record, ...]  # for making this agent's memories; holds other agents' turns too

    @property
    def alive(self) -> bool:
        return self._own.alive

    @property
    def observation(self) -> Mapping[str, Array]:
        """The arrays that the environments give in flat mode."""
        for buffer in self._buffers:
            buffer.setflags(write=False)
        view, *vectors = self._buffers
        return MappingProxyType(observation_of(as_channels(view, VIEW_SIDE), *vectors))

    @cached_property
    def legal_actions(self) -> tuple[Action, ...]:
        """The legal part of the flat menu, in the order of the ones in `observation["action_mask"]`."""
        return tuple(map(_menu_action, map(tuple, self._menu)))

    @cached_property
    def last(self) -> Report | None:
        """The agent's latest action, if it has acted."""
        report = to_report(self._order, self._message)
        return None if report.outcome == OUTCOMES[NO_OUTCOME] else report

    @cached_property
    def agents(self) -> tuple[NearbyAgent, ...]:
        """The other agents in sight, nearest first."""
        return tuple(self._nearby_agent(*row) for row in self._agents)

    @cached_property
    def buildings(self) -> tuple[NearbyBuilding, ...]:
        """The buildings in sight, nearest first."""
        return tuple(
            NearbyBuilding(BUILDINGS[kind], (x, y), _or_none(owner), durability, tuple(stock) if usable else None)
            for kind, x, y, owner, durability, usable, *stock in self._buildings
        )

    @cached_property
    def deposits(self) -> tuple[NearbyDeposit, ...]:
        """The deposits in sight, nearest first."""
        things, sight, (x, y) = self.cells[..., 1], self.sight, self.position
        offsets = (np.argwhere((things >= FIRST_DEPOSIT) & (things < FIRST_BUILDING)) - sight).tolist()
        offsets.sort(key=lambda offset: (max(map(abs, offset)), sum(map(abs, offset))))
        found = ((self.cells[sight + dy, sight + dx].tolist(), (x + dx, y + dy)) for dy, dx in offsets)
        return tuple(NearbyDeposit(THINGS[thing], position, amount) for (_, thing, amount, _), position in found)

    @cached_property
    def landmarks(self) -> dict[str, Position]:
        """The places that it remembers or was told of."""
        places = zip(LANDMARKS, self._own.landmark_x.tolist(), self._own.landmark_y.tolist(), strict=True)
        return {name: (x, y) for name, x, y in places if x != UNKNOWN}

    @property
    def relationships(self) -> dict[int, int]:
        """Its regard for each other agent, where that is not 0."""
        return {seat: int(self._regard[seat]) for seat in np.flatnonzero(self._regard).tolist()}

    @property
    def pillars(self) -> dict[str, float]:
        return dict(zip(PILLARS, self._own.pillars.tolist(), strict=True))

    @property
    def prosperity(self) -> float:
        return self._own.prosperity

    @property
    def profession(self) -> str | None:
        return _profession(self._own.profession)

    @property
    def level(self) -> int:
        return self._own.level

    @property
    def borrowed_profession(self) -> str | None:
        """The profession whose bonus it has from a collaboration."""
        return _profession(self._own.borrowed_profession)

    @property
    def hours_without_food(self) -> int:
        return self._own.hours_without_food

    @property
    def hours_without_water(self) -> int:
        return self._own.hours_without_water

    @property
    def effects(self) -> frozenset[str]:
        """The flags below that hold now, and "hungry" if it is."""
        flags = ("planned_today", "planned_tomorrow", "scouting", "near_market", "specialized_today", "trained_today")
        hungry = ["hungry"] * abilities.is_hungry(self._params, self._own)
        return frozenset([flag for flag in flags if getattr(self._own, flag)] + hungry)

    @property
    def offer(self) -> Offer | None:
        """Its own standing offer."""
        own = self._own
        if own.offer_to == NOBODY:
            return None
        return Offer(own.offer_to, tuple(own.offer_gives.tolist()), tuple(own.offer_takes.tolist()))

    def energy_cost(self, verb: str) -> int:
        """What the verb costs this agent now."""
        return abilities.energy_cost(self._params, self._own, VERBS.index(verb))

    def building_cost(self, building: str) -> tuple[int, int]:
        """The wood and stone that it would pay now."""
        kind = BUILDINGS.index(building)
        wood, stone = (int(abilities.building_cost(self._params, self._own, kind, each)) for each in (WOOD, STONE))
        return wood, stone

    def gather_yield(self, resource: str) -> int:
        """The most that one gather would bring it now."""
        return abilities.gather_yield(self._params, self._own, RESOURCES.index(resource))

    def _nearby_agent(self, seat: int, x: int, y: int, profession: int, level: int, *rest: int) -> NearbyAgent:
        mine, theirs, ally, said, goods_visible, offering = rest[:6]
        inventory, give, take = rest[6:10], rest[10:14], rest[14:]
        return NearbyAgent(
            seat,
            (x, y),
            _profession(profession),
            level,
            mine,
            theirs,
            bool(ally),
            None if said == NOBODY else MESSAGE_TYPES[said],
            inventory if goods_visible else None,
            Offer(self.seat, give, take) if offering else None,
        )


def _profession(code: int) -> str | None:
    return None if code == NO_PROFESSION else PROFESSIONS[code]


def _or_none(seat: int) -> int | None:
    return None if seat == NOBODY else seat


def observation_of(view: Array, inventory: Array, status: Array, neighbors: Array, mask: Any) -> dict[str, Any]:
    return {"observation": view, "inventory": inventory, "status": status, "neighbors": neighbors, "action_mask": mask}

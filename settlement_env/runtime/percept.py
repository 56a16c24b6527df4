"""What one agent may know at one moment, as read-only values."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import compress
from types import MappingProxyType
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from ..engine.data.kinds import (
    FIRST_DEPOSIT,
    MESSAGE_TYPES,
    NO_OUTCOME,
    NO_PROFESSION,
    NOBODY,
    OUTCOMES,
    PILLARS,
    PROFESSIONS,
)
from ..engine.data.parameters import Parameters
from ..engine.data.recipes import Recipes
from ..engine.data.records import record_type
from ..engine.data.state import UNKNOWN, AgentRecord, Array
from ..engine.data.verbs import VERBS, Verb
from ..engine.perception.details import SeenAgent, SeenBuilding
from ..engine.systems import abilities
from ..engine.systems.prices import sellers_share
from ..errors import unknown
from ..scenarios.config import Config
from ..scenarios.spaces import Spaces
from .action import Action, Position, Report
from .civics import Civics
from .goods import Goods
from .history import Record
from .job import Job, JobReport, JobRow, job_codec_of
from .job_view import JobView
from .market import MarketView
from .orders import Codec, numbers_in, row_reader

# The engine's records as tuples, whose fields Python reads many times faster.
OwnRecord: Any = namedtuple("OwnRecord", get_type_hints(AgentRecord))  # type: ignore[misc]
ParametersRecord: Any = namedtuple("ParametersRecord", get_type_hints(Parameters))  # type: ignore[misc]
RecipesRecord: Any = namedtuple("RecipesRecord", get_type_hints(Recipes))  # type: ignore[misc]


class Offer(NamedTuple):
    """A standing offer, from its maker's side."""

    partner: int
    give: Goods
    take: Goods


class NearbyAgent(NamedTuple):
    """Another agent in sight."""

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
    """A building in sight."""

    kind: str
    position: Position
    owner: int | None  # None if public
    durability: int
    stock: Goods | None  # None without permission to use it


class NearbyDeposit(NamedTuple):
    """A deposit in sight."""

    kind: str
    position: Position
    amount: int


class Call(NamedTuple):
    """A call for help that the agent has heard."""

    caller: int
    turn: int
    kind: str  # of building
    position: Position
    hands: int  # how many its crew lacked
    lacks: Goods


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
    age: int  # from 1; each great work that stands adds one
    site_laid_out: bool  # whether this age's great work has a site, wherever that is
    settlement_prosperity: float  # as in the environments' infos
    civics: Civics | None  # what the institutions show to everyone, if the table has any
    _own: Any  # an OwnRecord
    _params: Any  # a ParametersRecord
    _recipes: Any  # a RecipesRecord
    _codec: Codec
    _agents: list[bytes]  # these four hold the engine's records
    _buildings: list[bytes]
    _menu: list[bytes]
    _order: bytes
    _message: str
    _regard: Array
    _buffers: list[Array]  # its row of each of the engine's `Observations`
    _history: tuple[Record, ...]  # for making this agent's memories; holds other agents' turns too
    _job_view: JobView | None

    @property
    def spaces(self) -> Spaces:
        """The names of the ids and fields in `observation` and `cells`."""
        return self.config.spaces

    @property
    def recipes_are_drawn(self) -> bool:
        """Whether those in `config` are this episode's alone."""
        return bool(self._params.draws_recipes)

    @property
    def alive(self) -> bool:
        return self._own.alive

    @property
    def observation(self) -> Mapping[str, Array]:
        """The arrays that the environments give in flat mode."""
        for buffer in self._buffers:
            buffer.setflags(write=False)
        return MappingProxyType(observation_of(*self._buffers))

    @cached_property
    def legal_actions(self) -> tuple[Action, ...]:
        """The legal part of the flat menu, in the order of the ones in `observation["action_mask"]`."""
        return tuple(map(self._codec.menu_action, self._menu))

    def _jobs(self) -> JobView:
        if self._job_view is None:
            raise RuntimeError("this agent does not play by jobs")
        return self._job_view

    @property
    def deciding(self) -> bool:
        """Whether it is alive and has no job in hand."""
        return self._job_view.deciding if self._job_view else self.alive

    @cached_property
    def legal_jobs(self) -> tuple[Job, ...]:
        """The jobs of the menu that are possible, as far as it knows."""
        return tuple(compress(job_codec_of(self._codec.vocabulary).jobs, self._jobs().mask.tobytes()))

    @cached_property
    def jobs(self) -> dict[str, JobRow]:
        """What each of the `legal_jobs` should take and bring, by name."""
        view, codec = self._jobs(), job_codec_of(self._codec.vocabulary)
        rows = view.rows[view.mask.nonzero()].tolist()
        return {job.name: codec.row(row) for job, row in zip(self.legal_jobs, rows, strict=True)}

    @property
    def job_observation(self) -> Mapping[str, Array]:
        """The arrays that the environments give with `action_mode="jobs"`."""
        _, rows, mask, _ = self._jobs()
        rows.setflags(write=False)
        mask.setflags(write=False)
        return MappingProxyType({**self.observation, "action_mask": mask, "jobs": rows})

    @property
    def last_job(self) -> JobReport | None:
        """The agent's latest job and how it has gone, if it has had one."""
        return self._job_view.report if self._job_view else None

    @cached_property
    def last(self) -> Report | None:
        """The agent's latest action, if it has acted."""
        report = self._codec.recent_report(self._order, self._message)
        return None if report.outcome == OUTCOMES[NO_OUTCOME] else report

    @cached_property
    def agents(self) -> tuple[NearbyAgent, ...]:
        """The other agents in sight, nearest first."""
        read, _ = _readers(self._codec)
        return tuple(self._nearby_agent(*read(numbers_in(row))) for row in self._agents)

    @cached_property
    def buildings(self) -> tuple[NearbyBuilding, ...]:
        """The buildings in sight, nearest first."""
        _, read = _readers(self._codec)
        return tuple(map(read, self._buildings))

    @cached_property
    def deposits(self) -> tuple[NearbyDeposit, ...]:
        """The deposits in sight, nearest first."""
        things, sight, (x, y) = self.cells[..., 1], self.sight, self.position
        offsets = (np.argwhere((things >= FIRST_DEPOSIT) & (things < self._params.first_building)) - sight).tolist()
        offsets.sort(key=lambda offset: (max(map(abs, offset)), sum(map(abs, offset))))
        found = ((self.cells[sight + dy, sight + dx].tolist(), (x + dx, y + dy)) for dy, dx in offsets)
        names = self._codec.vocabulary.things
        return tuple(NearbyDeposit(names[thing], position, amount) for (_, thing, amount, _), position in found)

    @cached_property
    def landmarks(self) -> dict[str, Position]:
        """The places that it remembers or was told of."""
        own = self._own
        places = zip(self._codec.vocabulary.landmarks, own.landmark_x.tolist(), own.landmark_y.tolist(), strict=True)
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
        hungry = ["hungry"] if abilities.is_hungry(self._params, self._own) else []
        return frozenset([flag for flag in flags if getattr(self._own, flag)] + hungry)

    @property
    def offer(self) -> Offer | None:
        """Its own standing offer."""
        own = self._own
        if own.offer_to == NOBODY:
            return None
        return Offer(own.offer_to, *(self._codec.bundle(side.tolist()) for side in (own.offer_gives, own.offer_takes)))

    @property
    def enjoyment(self) -> dict[str, float]:
        """Of each comfort, from 0 to 1."""
        names = self._codec.vocabulary
        return {name: float(self._own.wealth[names.goods.index(name)]) for name in names.comforts}

    @property
    def practice(self) -> int:
        """Its turns of work toward the next level, where trades are dealt."""
        return self._own.practice

    @property
    def may_change_profession_on(self) -> int:
        """The turn."""
        return self._own.may_change_on

    @cached_property
    def market(self) -> MarketView | None:
        """As it last saw it. None until it has been near one, or where no good has a price."""
        own = self._own
        if own.market_seen_on == UNKNOWN:
            return None
        stock = dict(zip(self._codec.vocabulary.priced, own.stock_seen.tolist(), strict=True))
        return MarketView(own.market_seen_on, own.till_seen, stock, self._params, sellers_share(self._params, own))

    @cached_property
    def site_lacks(self) -> Goods:
        """What this age's great work lacked when the agent last saw it or heard a call from it."""
        return self._codec.bundle(self._own.site_lacks.tolist() or self._codec.no_goods)

    @property
    def call(self) -> Call | None:
        own = self._own
        if own.called_by == NOBODY:
            return None
        kind, lacks = self._codec.vocabulary.buildings[own.call_kind], self._codec.bundle(own.call_lacks.tolist())
        return Call(own.called_by, own.called_on, kind, self.landmarks["call"], own.call_hands, lacks)

    @property
    def conduct(self) -> dict[str, int]:
        """What it has done in this episode, as the infos count it."""
        return dict(zip(self._codec.vocabulary.conduct, self._own.has_done.tolist(), strict=True))

    @property
    def vote(self) -> int:
        """Its standing vote on the levy, in percent."""
        return self._own.vote

    @property
    def owed(self) -> int:
        """The money that is held for it until it has room."""
        return self._own.owed

    def batches(self, building: str) -> int:
        """How many times over a turn of its work there would make the recipe's output."""
        kind = _code_of("building", building, self._codec.vocabulary.kinds[Verb.BUILD])
        return abilities.batches(self._params, self._recipes, self._own, kind)

    def energy_cost(self, verb: str) -> int:
        """What the verb costs this agent now."""
        return abilities.energy_cost(self._params, self._own, _code_of("verb", verb, VERBS))

    def building_cost(self, building: str) -> Goods:
        """What it would pay now: wood, stone and so on, up to the last good that any building costs."""
        vocabulary = self._codec.vocabulary
        kind, goods = _code_of("building", building, vocabulary.kinds[Verb.BUILD]), range(len(vocabulary.costed))
        return self._codec.bundle(int(abilities.building_cost(self._params, self._own, kind, good)) for good in goods)

    def gather_yield(self, resource: str) -> int:
        """The most that one gather would bring it now."""
        good = _code_of("resource", resource, self._codec.vocabulary.kinds[Verb.GATHER])
        return abilities.gather_yield(self._params, self._own, good)

    def _nearby_agent(self, seat: int, x: int, y: int, profession: int, level: int, *rest: Any) -> NearbyAgent:
        mine, theirs, ally, said, goods_visible, inventory, offering, give, take = rest
        bundle = self._codec.bundle
        return NearbyAgent(
            seat,
            (x, y),
            _profession(profession),
            level,
            mine,
            theirs,
            bool(ally),
            None if said == NOBODY else MESSAGE_TYPES[said],
            bundle(inventory) if goods_visible else None,
            Offer(self.seat, bundle(give), bundle(take)) if offering else None,
        )


@cache
def _readers(codec: Codec) -> tuple[Callable[[list[int]], Any], Callable[[bytes], NearbyBuilding]]:
    """For the numbers of a `SeenAgent`, and for a `SeenBuilding`."""
    agent, building = (record_type(seen, codec.vocabulary) for seen in (SeenAgent, SeenBuilding))
    who = ("seat", "x", "y", "profession", "level", "my_regard", "their_regard", "ally", "message_type")
    read_agent = row_reader(agent, *who, "goods_visible", "inventory", "offering", "offer_gives", "offer_takes")
    fields_of = row_reader(building, "kind", "x", "y", "owner", "durability", "usable", "stock")

    @lru_cache(maxsize=1024)  # neighbours see the same buildings
    def read_building(record: bytes) -> NearbyBuilding:
        kind, x, y, owner, durability, usable, stock = fields_of(numbers_in(record))
        name = codec.vocabulary.buildings[kind]
        return NearbyBuilding(name, (x, y), _or_none(owner), durability, codec.bundle(stock) if usable else None)

    return read_agent, read_building


def _code_of(what: str, name: str, codes: Mapping[str, int]) -> int:
    if name not in codes:
        raise ValueError(unknown(what, name, codes))
    return int(codes[name])


def _profession(code: int) -> str | None:
    return None if code == NO_PROFESSION else PROFESSIONS[code]


def _or_none(seat: int) -> int | None:
    return None if seat == NOBODY else seat


def observation_of(
    view: Array, inventory: Array, status: Array, neighbors: Array, mask: Any, recipes: Array = None, jobs: Array = None
) -> dict[str, Any]:
    """The key `recipes` is left out where the table shows none, and `jobs` in play by turns."""
    seen = {"observation": view, "inventory": inventory, "status": status, "neighbors": neighbors, "action_mask": mask}
    if recipes is not None:
        seen["recipes"] = recipes
    if jobs is not None:
        seen["jobs"] = jobs
    return seen

"""What a picture shows, as plain values. A live world, one agent's percept and a replay can each supply them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from gymnasium import Env
from pettingzoo import AECEnv, ParallelEnv

from ..engine.data.kinds import NO_PROFESSION, NOBODY, PILLARS, PROFESSIONS, Event
from ..engine.data.state import Array
from ..runtime.action import Position
from ..runtime.goods import Goods
from ..runtime.percept import Percept
from ..runtime.world import LiveWorld
from ..scenarios.config import Config
from .signs import sign_of

Amounts = Mapping[str, int]  # by good
# An environment of one world, under any wrappers, or that world.
Watched: TypeAlias = AECEnv | ParallelEnv | Env | LiveWorld


class Figure(NamedTuple):
    """A living agent."""

    seat: int
    position: Position
    profession: str | None = None
    sight: int = 0
    energy: float = 0.0  # from 0 to 1
    inventory: Goods = ()
    prosperity: float = 0.0  # its mean so far, where that is the score
    sign: str | None = None  # for its latest action, if that was done
    partner: int | None = None  # with whom
    level: int = 0
    enjoyment: Mapping[str, float] = {}  # of each comfort


class Structure(NamedTuple):
    kind: str
    position: Position
    owner: int | None
    condition: float  # from 0 to 1; a great work is a site until it is 1
    stock: Goods = ()


class Stage(NamedTuple):
    """A rectangle of the map, and all that stands on it."""

    cells: Array  # uint8 [y, x, byte]: terrain, thing and, for a deposit, its amount
    figures: Sequence[Figure]
    structures: Sequence[Structure]
    night: bool
    full_deposit: int  # the amount that is drawn largest
    goods: Sequence[str]  # in the order of their things
    buildings: Sequence[str]  # every kind
    works: Mapping[str, Amounts]  # what each great work needs, in the order of their ages
    origin: Position = (0, 0)  # where the first cell lies on the map

    @property
    def size(self) -> tuple[int, int]:
        height, width, _ = self.cells.shape
        return width, height


class Shelf(NamedTuple):
    stock: int
    price: float


class Town(NamedTuple):
    """What a table with great works, comforts, prices, calls or a score over time adds to a scene."""

    age: int
    shelves: Mapping[str, Shelf]
    till: int
    mean_prosperity: float | None  # where that is the score


class Progress(NamedTuple):
    """Of a great work."""

    kind: str
    delivered: Amounts
    needs: Amounts
    laid_out: bool
    stands: bool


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
    town: Town | None

    @property
    def mean_label(self) -> str:
        """Once all have died, the mean is the score, in which the turns that were left count as 0."""
        return "Mean prosperity" if self.stage.figures else f"Mean of {self.max_turns} turns"

    @property
    def progress(self) -> list[Progress]:
        stage, works = self.stage, []
        for kind, needs in stage.works.items():
            site = next((each for each in stage.structures if each.kind == kind), None)
            stock = dict(zip(stage.goods, site.stock, strict=False)) if site else {}
            delivered = {good: stock.get(good, 0) for good in needs}
            works.append(Progress(kind, delivered, needs, bool(site), bool(site and site.condition >= 1)))
        return works


def world_in(env: Watched) -> LiveWorld:
    if isinstance(env, LiveWorld):
        return env
    game = getattr(env, "unwrapped", None)
    if game is None or not hasattr(game, "world"):
        raise ValueError(f"expected a Settlement environment of one world, not {env!r:.80}")
    game._require_reset("render")
    return game.world


def has_a_town_panel(config: Config) -> bool:
    table = config.table
    return any((table.great_works, table.comforts, table.vocabulary.priced, table.calls.range, table.score.over_time))


def needs_of(config: Config) -> dict[str, dict[str, int]]:
    works = config.table.great_works
    return {kind: {good: units for good, units in work.needs.items() if units} for kind, work in works.items()}


def town_of(world: LiveWorld) -> Town:
    market = world.market
    shelves = {good: Shelf(stock, round(market.price(good), 2)) for good, stock in market.stock.items()}
    return Town(world.age, shelves, market.till, world.mean_prosperity if world.config.table.score.over_time else None)


def day_of(config: Config, turn: int) -> int:
    return turn // config.day_length + 1


def clock(day: int, hour: int) -> str:
    return f"Day {day}, {hour:02}:00"


def scene_of(env: Watched) -> Scene:
    world = world_in(env)
    config, names = world.config, world.codec.vocabulary
    buildings = world.buildings[["kind", "x", "y", "owner", "durability", "stock"]].tolist()
    structures = [
        Structure(
            names.buildings[kind],
            (x, y),
            None if owner == NOBODY else owner,
            durability / config.max_durability,
            tuple(stock.tolist()),
        )
        for kind, x, y, owner, durability, stock in buildings
    ]
    callers = {seat for event, seat, *_ in world.history[-1].events.tolist() if event == Event.CALLED}
    _, scores, _ = world.standings()
    figures = [_figure(world, seat, float(scores[seat]), seat in callers) for seat in world.living]
    return Scene(
        Stage(
            world.cells,
            figures,
            structures,
            world.night,
            config.deposit_max,
            names.goods,
            names.buildings,
            needs_of(config),
        ),
        world.scenario.name,
        clock(day_of(config, world.turn), world.hour),
        world.turn,
        config.max_cycles,
        config.num_agents,
        world.prosperity,
        dict(zip(PILLARS, world.agents["pillars"].mean(axis=0).tolist(), strict=True)),
        town_of(world) if has_a_town_panel(config) else None,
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
        cells,
        figures,
        structures,
        percept.night,
        config.deposit_max,
        names.RESOURCES,
        names.BUILDINGS,
        needs_of(config),
        (x, y),
    )


def _figure(world: LiveWorld, seat: int, score: float, heard: bool) -> Figure:
    agent, names = world.agents[seat], world.codec.vocabulary
    report = world.codec.report(world.orders[seat].tolist(), "")
    return Figure(
        seat,
        (int(agent.x), int(agent.y)),
        None if agent.profession == NO_PROFESSION else PROFESSIONS[agent.profession],
        int(agent.sight),
        int(agent.energy) / world.config.max_energy,
        tuple(agent.inventory.tolist()),
        score,
        sign_of(report.action, report.moved, names.goods, heard) if report.success else None,
        report.action.partner if report.success else None,
        int(agent.level),
        {good: float(agent.wealth[names.goods.index(good)]) for good in names.comforts},
    )

"""What an agent is shown, as arrays. Nothing beyond its sight is read here."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, cell_number, cell_on_spot, index_at, occupant_of, pack, terrain_of, thing_of
from ..data.kinds import (
    AGENT,
    ALLY,
    BUILDING_COUNT,
    BUILDINGS,
    DONE,
    FIRST_BUILDING,
    FOOD,
    ILLEGAL,
    LANDMARK_COUNT,
    LANDMARKS,
    MESSAGE_TYPES,
    MINE,
    NOBODY,
    OTHER,
    PILLAR_COUNT,
    PILLARS,
    PROFESSION_COUNT,
    PROFESSIONS,
    PUBLIC,
    REFUSED,
    RESOURCE_COUNT,
    RESOURCES,
    STONE,
    WATER,
    WOOD,
    Verb,
)
from ..data.shapes import (
    MAX_AGENTS,
    MAX_SIGHT,
    MENU_SIZE,
    NEIGHBOR_COUNT,
    NO_SPOT,
    SPOT_X,
    SPOT_Y,
    VIEW_CELLS,
    VIEW_RADIUS,
    VIEW_SIDE,
)
from ..data.state import AgentRecord, Array, World
from ..systems.abilities import gather_yield, in_reach, skill, skill_at
from ..systems.knowledge import knows
from ..systems.regard import MESSAGE, are_allies, counted_today, regard

VIEW_CHANNELS = ("terrain", "thing", "level", "owner")
LANDMARK_SCALE = 8  # a landmark this far along an axis reads as a half

_FLAGS = np.arange(2, dtype=np.float32)
_ONE_HOT = np.eye(PROFESSION_COUNT + 1, PROFESSION_COUNT, -1, np.float32)  # there are as many message types
_PLAIN_TO_SEE = 0xFFFFFF  # all of a cell but a deposit's full size
# For each sight, the bits of each cell of a view that show.
_STENCILS = np.array(
    [
        np.pad(np.full((2 * sight + 1,) * 2, _PLAIN_TO_SEE), VIEW_RADIUS - sight).ravel()
        for sight in range(VIEW_RADIUS + 1)
    ],
    np.uint32,
)


def _named(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}_{name}" for name in names)


def _lay_out(*groups: tuple[str, ...]) -> tuple[tuple[str, ...], list[int]]:
    """All the names in order, and where each group begins."""
    return sum(groups, ()), [0, *accumulate(map(len, groups[:-1]))]


STATUS_FIELDS, (_BODY, _CLOCK, _EFFECTS, _JOB, _SKILLS, _KNACK, _PLACES, _PILLARS, _WEALTH, _BUILT, _MADE, _LAST) = (
    _lay_out(
        ("energy", "hunger", "thirst"),
        ("time_of_day", "night", "turns_left"),
        ("planned_today", "planned_tomorrow", "scouting", "near_market", "offering"),
        _named("is", PROFESSIONS),
        _named("skill", PROFESSIONS),
        ("yield_wood", "yield_stone"),
        tuple(f"{landmark}_{part}" for landmark in LANDMARKS for part in ("known", "dx", "dy")),
        PILLARS,
        _named("wealth", RESOURCES),
        _named("stability", BUILDINGS),
        ("output_food", "output_water"),
        ("last_refused", "last_illegal"),
    )
)
NEIGHBOR_FIELDS, (_WHO, _REGARD, _THEIR_JOB, _GOODS_SEEN, _GOODS, _SAID, _OFFERS, _ASKS) = _lay_out(
    ("present", "id", "dx", "dy"),
    ("my_regard", "their_regard", "greeted_today"),
    _named("is", PROFESSIONS),
    ("goods_visible",),
    RESOURCES,
    _named("said", MESSAGE_TYPES),
    _named("offers", RESOURCES),
    _named("asks", RESOURCES),
)
_STATUS_SIZE, _NEIGHBOR_SIZE = len(STATUS_FIELDS), len(NEIGHBOR_FIELDS)


class Observations(NamedTuple):
    """One row for each agent of each world."""

    views: Array  # uint32 (VIEW_CELLS,): a byte for each channel
    inventory: Array  # float32 (4,)
    status: Array  # float32 (STATUS_FIELDS,)
    neighbors: Array  # float32 (NEIGHBOR_COUNT, NEIGHBOR_FIELDS)
    mask: Array  # int8 (MENU_SIZE,)


@inline_rule
def _whose(world: World, agent: AgentRecord, owner: int) -> int:
    if owner == NOBODY:
        return PUBLIC
    if owner == agent.seat:
        return MINE
    return ALLY if are_allies(world, agent.seat, owner) else OTHER


@inline_rule
def as_seen(world: World, agent: AgentRecord, cell: int) -> int:
    """A cell in sight, as the four channels of a view."""
    if thing_of(cell) < FIRST_BUILDING:
        return cell & _PLAIN_TO_SEE
    if thing_of(cell) == AGENT:
        return pack(terrain_of(cell), AGENT, 0, _whose(world, agent, occupant_of(cell)))
    building = world.buildings[occupant_of(cell)]
    return pack(terrain_of(cell), thing_of(cell), building.durability, _whose(world, agent, building.owner))


@inline_rule
def _write_view(world: World, agent: AgentRecord, view: Array) -> None:
    """Copy the land without a test for each cell, then go over the few cells that depend on who looks."""
    corner, stride = index_at(world.params, agent.x - VIEW_RADIUS, agent.y - VIEW_RADIUS), world.params.stride
    stencil = _STENCILS[min(agent.sight, VIEW_RADIUS)]
    for row in range(VIEW_SIDE):
        for column in range(VIEW_SIDE):
            number = row * VIEW_SIDE + column
            view[number] = cell_in(world, corner + row * stride + column) & stencil[number]
    view[VIEW_CELLS // 2] = pack(terrain_of(cell_on_spot(world, agent, 0)), AGENT, 0, MINE)
    for index in range(agent.occupied_count):
        spot = agent.occupied[index]
        view[cell_number(SPOT_X[spot], SPOT_Y[spot], VIEW_RADIUS)] = as_seen(
            world, agent, cell_on_spot(world, agent, spot)
        )


@inline_rule
def sees_goods_of(world: World, agent: AgentRecord, other: AgentRecord) -> bool:
    return in_reach(agent, other.x, other.y, world.params.trade_range)


@inline_rule
def message_type_from(world: World, agent: AgentRecord, other: AgentRecord) -> int:
    """The type of the message that `other` has just sent to the agent, or NOBODY."""
    order = world.orders[other.seat]
    sent = (order.verb == Verb.COMMUNICATE) & (order.outcome == DONE) & (order.partner == agent.seat)
    return NOBODY + (order.kind - NOBODY) * sent  # a product, to spare a branch


@inline_rule
def _flag(holds: bool) -> float:
    return _FLAGS[int(holds)]  # a cast would compile to a branch


@inline_rule
def _mark(row: Array, first: int, kind: int) -> None:
    """Write a profession or a message type as one-hot fields, or none for -1."""
    for field in range(PROFESSION_COUNT):
        row[first + field] = _ONE_HOT[kind + 1, field]


@inline_rule
def _squash(offset: int) -> float:
    return np.float32(offset) / np.float32(abs(offset) + LANDMARK_SCALE)  # type: ignore[return-value]


@inline_rule
def _write_status(world: World, agent: AgentRecord, status: Array) -> None:
    params, state = world.params, world.state
    status[_BODY] = agent.energy / params.max_energy
    status[_BODY + 1] = min(agent.hours_without_food / params.hunger_hours, 1.0)
    status[_BODY + 2] = agent.hours_without_water / params.thirst_hours
    status[_CLOCK] = state.time_of_day
    status[_CLOCK + 1] = _flag(state.night)
    status[_CLOCK + 2] = 1 - state.turn / params.max_cycles
    status[_EFFECTS] = _flag(agent.planned_today)
    status[_EFFECTS + 1] = _flag(agent.planned_tomorrow)
    status[_EFFECTS + 2] = _flag(agent.scouting)
    status[_EFFECTS + 3] = _flag(agent.near_market)
    status[_EFFECTS + 4] = _flag(agent.offer_to != NOBODY)
    _mark(status, _JOB, agent.profession)
    per_skill = 1 / skill_at(params, params.max_level)
    for profession in range(PROFESSION_COUNT):
        status[_SKILLS + profession] = skill(agent, profession) * per_skill
    for material in (WOOD, STONE):
        status[_KNACK + material] = gather_yield(params, agent, material) / params.gather_amount
    for landmark in range(LANDMARK_COUNT):
        known, at = knows(agent, landmark), _PLACES + 3 * landmark
        status[at] = _flag(known)
        status[at + 1] = _squash((agent.landmark_x[landmark] - agent.x) * known)
        status[at + 2] = _squash((agent.landmark_y[landmark] - agent.y) * known)
    for pillar in range(PILLAR_COUNT):
        status[_PILLARS + pillar] = agent.pillars[pillar]
    for resource in range(RESOURCE_COUNT):
        status[_WEALTH + resource] = agent.wealth[resource]
    for kind in range(BUILDING_COUNT):
        status[_BUILT + kind] = agent.stability[kind]
    status[_MADE] = agent.output[FOOD]
    status[_MADE + 1] = agent.output[WATER]
    status[_LAST] = _flag(world.orders[agent.seat].outcome == REFUSED)
    status[_LAST + 1] = _flag(world.orders[agent.seat].outcome == ILLEGAL)


@inline_rule
def _write_neighbor(world: World, agent: AgentRecord, other: AgentRecord, row: Array) -> None:
    """Fill in a blank row."""
    per_regard, per_unit = 1 / world.params.max_regard, 1 / world.params.carry_limit
    row[_WHO] = 1
    row[_WHO + 1] = other.seat / MAX_AGENTS
    row[_WHO + 2] = (other.x - agent.x) * (1 / MAX_SIGHT)
    row[_WHO + 3] = (other.y - agent.y) * (1 / MAX_SIGHT)
    row[_REGARD] = regard(world, agent.seat, other.seat) * per_regard
    row[_REGARD + 1] = regard(world, other.seat, agent.seat) * per_regard
    row[_REGARD + 2] = _flag(counted_today(world, other.seat, agent.seat, MESSAGE))
    _mark(row, _THEIR_JOB, other.profession)
    goods_seen = sees_goods_of(world, agent, other)
    row[_GOODS_SEEN] = _flag(goods_seen)
    for resource in range(RESOURCE_COUNT):
        row[_GOODS + resource] = other.inventory[resource] * (_flag(goods_seen) * per_unit)
    _mark(row, _SAID, message_type_from(world, agent, other))
    if other.offer_to == agent.seat:
        for resource in range(RESOURCE_COUNT):
            row[_OFFERS + resource] = other.offer_gives[resource] * per_unit
            row[_ASKS + resource] = other.offer_takes[resource] * per_unit


@inline_rule
def _blank_neighbors(out: Observations, slot: int) -> None:
    for place in range(NEIGHBOR_COUNT):
        for field in range(_NEIGHBOR_SIZE):
            out.neighbors[slot, place, field] = 0


@rule
def observe(world: World, agent: AgentRecord, out: Observations, slot: int) -> None:
    _write_view(world, agent, out.views[slot])
    _write_status(world, agent, out.status[slot])
    for resource in range(RESOURCE_COUNT):
        out.inventory[slot, resource] = agent.inventory[resource]
    _blank_neighbors(out, slot)
    for place in range(agent.neighbor_count):
        _write_neighbor(world, agent, world.agents[agent.neighbors[place]], out.neighbors[slot, place])
    for entry in range(MENU_SIZE):
        out.mask[slot, entry] = agent.menu[entry] != NO_SPOT


@rule
def observe_nothing(out: Observations, slot: int) -> None:
    """The dead see zeros, and may only wait."""
    for number in range(VIEW_CELLS):
        out.views[slot, number] = 0
    for field in range(_STATUS_SIZE):
        out.status[slot, field] = 0
    for resource in range(RESOURCE_COUNT):
        out.inventory[slot, resource] = 0
    _blank_neighbors(out, slot)
    for entry in range(MENU_SIZE):
        out.mask[slot, entry] = entry == 0

"""What an agent is shown, as arrays. Nothing beyond its sight is read here."""

import numpy as np

from ..compiling.bits import RUN, lowest_bit
from ..compiling.jit import inline_rule, rule
from ..data.grid import cell_in, cell_on_spot, index_at, occupant_of, pack, terrain_of, thing_of
from ..data.kinds import ALLY, DONE, ILLEGAL, MINE, NOBODY, OTHER, PROFESSION_COUNT, PUBLIC, REFUSED
from ..data.shapes import (
    MAX_AGENTS,
    MAX_SIGHT,
    NEIGHBOR_COUNT,
    NO_SPOT,
    SPOT_AT,
    VIEW_CELLS,
    VIEW_RADIUS,
    VIEW_SIDE,
)
from ..data.state import AgentRecord, Array, World
from ..data.verbs import Verb
from ..systems.abilities import gather_yield, in_reach, skill, skill_at
from ..systems.knowledge import knows
from ..systems.regard import MESSAGE, are_allies, counted_today, regard
from .layout import LANDMARK_SCALE, Neighbor, Observations, Status
from .recipes import write_recipes
from .scanning import things_in_run
from .town_status import write_town_status

_FLAGS = np.arange(2, dtype=np.float32)
_ONE_HOT = np.eye(PROFESSION_COUNT + 1, PROFESSION_COUNT, -1, np.float32)  # there are as many message types
_WHOSE = np.array([[[OTHER, ALLY], [MINE, MINE]], [[PUBLIC] * 2] * 2], np.uint8)  # by public, its own, and an ally's
_WORD = 3 * RUN  # the cells whose bits are taken together
_MARGIN = MAX_SIGHT - VIEW_RADIUS
_VIEW_SPOTS = SPOT_AT[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN].flatten()
_PLAIN_TO_SEE = 0xFFFFFF  # all of a cell but a deposit's full size
# For each sight, the bits of each cell of a view that show.
_STENCILS = np.array(
    [
        np.pad(np.full((2 * sight + 1,) * 2, _PLAIN_TO_SEE), VIEW_RADIUS - sight).ravel()
        for sight in range(VIEW_RADIUS + 1)
    ],
    np.uint32,
)


@inline_rule
def _whose(world: World, agent: AgentRecord, owner: int) -> int:
    """Looked up, since no processor can guess whose each building is."""
    allied = are_allies(world, agent.seat, max(owner, 0))
    return int(_WHOSE[int(owner == NOBODY), int(owner == agent.seat), int(allied)])


@inline_rule
def as_seen(world: World, agent: AgentRecord, cell: int) -> int:
    """A cell in sight, as the four channels of a view."""
    if thing_of(cell) < world.params.first_building:
        return cell & _PLAIN_TO_SEE
    if thing_of(cell) == world.params.agent_thing:
        return pack(terrain_of(cell), world.params.agent_thing, 0, _whose(world, agent, occupant_of(cell)))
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
    for first in range(0, VIEW_CELLS, _WORD):
        occupied = 0
        for run in range(0, _WORD, RUN):
            start = min(first + run, VIEW_CELLS - RUN)
            occupied |= things_in_run(view, start, world.params.first_building) << start - first
        while occupied:
            number = first + lowest_bit(occupied)
            occupied &= occupied - 1
            view[number] = as_seen(world, agent, cell_on_spot(world, agent, _VIEW_SPOTS[number]))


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
def _mark(fields: Array, kind: int) -> None:
    """Write a profession or a message type as one-hot fields, or none for -1."""
    for field in range(len(fields)):
        fields[field] = _ONE_HOT[kind + 1, field]


@inline_rule
def _copy(fields: Array, values: Array) -> None:
    for field in range(len(fields)):
        fields[field] = values[field]


@inline_rule
def _blank(fields: Array) -> None:
    for field in range(len(fields)):
        fields[field] = 0


@inline_rule
def _squash(offset: int) -> float:
    return np.float32(offset) / np.float32(abs(offset) + LANDMARK_SCALE)  # type: ignore[return-value]


@inline_rule
def _write_status(world: World, agent: AgentRecord, status: Status) -> None:
    params, state = world.params, world.state
    status.energy = agent.energy / params.max_energy
    status.hunger = min(agent.hours_without_food / params.hunger_hours, 1.0)
    status.thirst = agent.hours_without_water / params.thirst_hours
    status.time_of_day = state.time_of_day
    status.night = _flag(state.night)
    status.turns_left = 1 - state.turn / params.max_cycles
    status.planned_today = _flag(agent.planned_today)
    status.planned_tomorrow = _flag(agent.planned_tomorrow)
    status.scouting = _flag(agent.scouting)
    status.near_market = _flag(agent.near_market)
    status.offering = _flag(agent.offer_to != NOBODY)
    _mark(status.profession, agent.profession)
    per_skill = 1 / skill_at(params, params.max_level)
    for profession in range(PROFESSION_COUNT):
        status.skills[profession] = skill(agent, profession) * per_skill
    for material in range(len(params.materials)):
        status.yields[material] = gather_yield(params, agent, params.materials[material]) / params.gather_amount
    for landmark in range(len(agent.landmark_x)):
        known = knows(agent, landmark)
        status.landmarks[landmark, 0] = _flag(known)
        status.landmarks[landmark, 1] = _squash((agent.landmark_x[landmark] - agent.x) * known)
        status.landmarks[landmark, 2] = _squash((agent.landmark_y[landmark] - agent.y) * known)
    _copy(status.pillars, agent.pillars)
    _copy(status.wealth, agent.wealth)
    _copy(status.stability, agent.stability)
    status.output[0] = agent.output[params.food]
    status.output[1] = agent.output[params.water]
    status.last_refused = _flag(world.orders[agent.seat].outcome == REFUSED)
    status.last_illegal = _flag(world.orders[agent.seat].outcome == ILLEGAL)
    write_town_status(world, agent, status)


@inline_rule
def _write_neighbor(world: World, agent: AgentRecord, other: AgentRecord, seen: Neighbor) -> None:
    """Fill in a blank record."""
    per_regard, per_unit = 1 / world.params.max_regard, world.params.per_unit
    seen.present = 1
    seen.id = other.seat / MAX_AGENTS
    seen.dx = (other.x - agent.x) * (1 / MAX_SIGHT)
    seen.dy = (other.y - agent.y) * (1 / MAX_SIGHT)
    seen.my_regard = regard(world, agent.seat, other.seat) * per_regard
    seen.their_regard = regard(world, other.seat, agent.seat) * per_regard
    seen.greeted_today = _flag(counted_today(world, other.seat, agent.seat, MESSAGE))
    _mark(seen.profession, other.profession)
    goods_seen = _flag(sees_goods_of(world, agent, other))
    seen.goods_visible = goods_seen
    for good in range(len(seen.goods)):
        seen.goods[good] = other.inventory[good] * (goods_seen * per_unit[good])
    _mark(seen.said, message_type_from(world, agent, other))
    if other.offer_to == agent.seat:
        for good in range(len(seen.goods)):
            seen.offers[good] = other.offer_gives[good] * per_unit[good]
            seen.asks[good] = other.offer_takes[good] * per_unit[good]


@inline_rule
def _blank_neighbors(out: Observations, slot: int) -> None:
    for place in range(NEIGHBOR_COUNT):
        _blank(out.neighbors[slot, place].row)


@rule
def observe(world: World, agent: AgentRecord, out: Observations, slot: int) -> None:
    _write_view(world, agent, out.views[slot])
    _write_status(world, agent, out.status[slot])
    for good in range(len(agent.inventory)):
        out.inventory[slot, good] = agent.inventory[good]
    _blank_neighbors(out, slot)
    for place in range(agent.neighbor_count):
        _write_neighbor(world, agent, world.agents[agent.neighbors[place]], out.neighbors[slot, place])
    for entry in range(len(agent.menu)):
        out.mask[slot, entry] = agent.menu[entry] != NO_SPOT
    if out.recipes.shape[1] and world.state.turn == 0:
        write_recipes(world, out.recipes[slot])


@rule
def observe_nothing(out: Observations, slot: int) -> None:
    """The dead see zeros, and may only wait."""
    _blank(out.views[slot])
    _blank(out.inventory[slot])
    _blank(out.status[slot].row)
    _blank_neighbors(out, slot)
    for place in range(out.recipes.shape[1]):
        _blank(out.recipes[slot, place].row)
    _blank(out.mask[slot])
    out.mask[slot, 0] = 1

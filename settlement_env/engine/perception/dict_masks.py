"""The masks of the Dict action space: for each key, which of its values are legal."""

from itertools import accumulate

from ..actions.build import check_means, check_site
from ..actions.communicate import check_communicate
from ..actions.gather import check_gather
from ..actions.interact import check_house_rest, check_maintain, check_retrieve, check_store
from ..actions.move import check_move
from ..actions.profession import check_collaborate, check_specialize, check_train
from ..actions.time import check_plan, check_rest, check_scout
from ..actions.trade import check_trade
from ..compiling.jit import inline_rule, kernel
from ..data.grid import cell_at, cell_number, cell_on_spot, is_building, is_deposit, seat_on, spots_within, thing_of
from ..data.kinds import (
    ACTION_TYPES,
    BUILDING_COUNT,
    DIRECTION_COUNT,
    FIRST_DEPOSIT,
    MESSAGE_TYPE_COUNT,
    NOBODY,
    PROFESSION_COUNT,
    RESOURCE_COUNT,
)
from ..data.reasons import Reason
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y, NEAR_RADIUS, SPOT_X, SPOT_Y, VIEW_CELLS, VIEW_RADIUS
from ..data.state import AgentRecord, Array, Batch, World, world_of
from ..systems.abilities import room_for

NEAR_CELLS = spots_within(NEAR_RADIUS)

# The Discrete keys and their sizes. A row of masks holds these in order.
CHOICES = {
    "action_type": len(ACTION_TYPES),
    "move": DIRECTION_COUNT,
    "gather": AROUND_COUNT,
    "building_type": BUILDING_COUNT,
    "build_at": NEAR_CELLS,
    "trade_with": NEAR_CELLS,
    "talk_to": VIEW_CELLS,
    "message_type": MESSAGE_TYPE_COUNT,
    "interact": len(ACTION_TYPES["interact_building"]) * AROUND_COUNT,
    "profession": PROFESSION_COUNT + 2 * NEAR_CELLS,
    "time_action": len(ACTION_TYPES["time_action"]),
}
STARTS = (0, *accumulate(CHOICES.values()))
_TYPE, _MOVE, _GATHER, _BUILD, _SITE, _TRADE, _TALK, _MESSAGE, _INTERACT, _PROFESSION, _TIME, ROW_LENGTH = STARTS
_TRAIN, _COLLABORATE = _PROFESSION + PROFESSION_COUNT, _PROFESSION + PROFESSION_COUNT + NEAR_CELLS
_MOVES, _GATHERS, _BUILDS, _TRADES, _TALKS, _INTERACTS, _PROFESSES, _PASSES_TIME = range(len(ACTION_TYPES))
_WAIT = ROW_LENGTH - 1


@inline_rule
def _allow(mask: Array, action_type: int, value: int, reason: Reason) -> None:
    if reason == Reason.OK:
        mask[_TYPE + action_type] = mask[value] = 1


@inline_rule
def _allow_solitary(world: World, agent: AgentRecord, mask: Array) -> None:
    for direction in range(DIRECTION_COUNT):
        _allow(mask, _MOVES, _MOVE + direction, check_move(world, agent, direction))
    for profession in range(PROFESSION_COUNT):
        _allow(mask, _PROFESSES, _PROFESSION + profession, check_specialize(world, agent, profession))
    _allow(mask, _PASSES_TIME, _TIME, check_rest(world, agent))
    _allow(mask, _PASSES_TIME, _TIME + 1, check_plan(world, agent))
    _allow(mask, _PASSES_TIME, _TIME + 2, check_scout(world, agent))


@inline_rule
def _allow_adjacent(world: World, agent: AgentRecord, mask: Array) -> None:
    for turn in range(AROUND_COUNT):
        x, y = agent.x + AROUND_X[turn], agent.y + AROUND_Y[turn]
        cell, use = cell_at(world, x, y), _INTERACT + turn
        if is_deposit(cell):
            _allow(mask, _GATHERS, _GATHER + turn, check_gather(world, agent, thing_of(cell) - FIRST_DEPOSIT, x, y))
        elif is_building(cell):
            _allow(mask, _INTERACTS, use, check_store(world, agent, x, y))
            _allow(mask, _INTERACTS, use + AROUND_COUNT, check_retrieve(world, agent, x, y))
            _allow(mask, _INTERACTS, use + 2 * AROUND_COUNT, check_house_rest(world, agent, x, y))
            _allow(mask, _INTERACTS, use + 3 * AROUND_COUNT, check_maintain(world, agent, x, y))


@inline_rule
def _allow_building(world: World, agent: AgentRecord, mask: Array) -> None:
    affordable = False
    for kind in range(BUILDING_COUNT):
        if check_means(world.params, agent, kind) == Reason.OK:
            mask[_BUILD + kind] = affordable = True
    for spot in range(1, NEAR_CELLS if affordable else 0):
        dx, dy = SPOT_X[spot], SPOT_Y[spot]
        reason = check_site(world, agent, agent.x + dx, agent.y + dy)
        _allow(mask, _BUILDS, _SITE + cell_number(dx, dy, NEAR_RADIUS), reason)


@inline_rule
def _allow_company(world: World, agent: AgentRecord, mask: Array) -> None:
    for index in range(agent.occupied_count):
        spot = agent.occupied[index]
        seat = seat_on(cell_on_spot(world, agent, spot))
        if seat == NOBODY:
            continue
        dx, dy = SPOT_X[spot], SPOT_Y[spot]
        _allow(mask, _TALKS, _TALK + cell_number(dx, dy, VIEW_RADIUS), check_communicate(world, agent, seat, 0))
        near = cell_number(dx, dy, NEAR_RADIUS)
        _allow(mask, _TRADES, _TRADE + near, check_trade(world, agent, seat))
        _allow(mask, _PROFESSES, _TRAIN + near, check_train(world, agent, seat))
        _allow(mask, _PROFESSES, _COLLABORATE + near, check_collaborate(world, agent, seat))


@inline_rule
def _allow_the_unchecked(mask: Array) -> None:
    mask[_TYPE + _PASSES_TIME] = mask[_WAIT] = 1
    for kind in range(MESSAGE_TYPE_COUNT):
        mask[_MESSAGE + kind] = 1


@inline_rule
def _limit_amounts(world: World, agent: AgentRecord, most: Array) -> None:
    for resource in range(RESOURCE_COUNT):
        most[resource] = agent.inventory[resource]
        most[RESOURCE_COUNT + resource] = room_for(world.params, agent, resource)


@inline_rule
def _leave_no_key_empty(mask: Array) -> None:
    """Samplers need a value for every key, even one whose action type is ruled out."""
    for key in range(len(STARTS) - 1):
        allowed = 0
        for value in range(STARTS[key], STARTS[key + 1]):
            allowed |= mask[value]
        if not allowed:
            mask[STARTS[key]] = 1


@kernel
def write_masks(batch: Batch, masks: Array, most: Array) -> None:
    """For each agent of the first world, fill a blank int8 row, and a row of the most that it may give and take."""
    world = world_of(batch, 0)
    for agent in world.agents:
        mask = masks[agent.seat]
        if agent.alive:
            _allow_solitary(world, agent, mask)
            _allow_adjacent(world, agent, mask)
            _allow_building(world, agent, mask)
            _allow_company(world, agent, mask)
        _allow_the_unchecked(mask)
        _leave_no_key_empty(mask)
        _limit_amounts(world, agent, most[agent.seat])

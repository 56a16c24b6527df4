"""The masks of the Dict action space: for each key, which of its values are legal."""

from typing import Annotated

from ..actions.build import check_means, check_site
from ..actions.communicate import check_communicate
from ..actions.gather import check_gather
from ..actions.interact import check_house_rest, check_maintain, check_retrieve, check_store
from ..actions.market import check_market
from ..actions.move import check_move
from ..actions.profession import check_collaborate, check_specialize, check_train
from ..actions.time import check_plan, check_rest, check_scout
from ..actions.trade import check_trade
from ..actions.work import check_work
from ..compiling.jit import inline_rule, kernel
from ..data.grid import cell_at, cell_number, cell_on_spot, is_building, is_deposit, seat_on, spots_within, thing_of
from ..data.kinds import (
    DIRECTION_COUNT,
    DIRECTIONS,
    FIRST_DEPOSIT,
    MESSAGE_TYPE_COUNT,
    MESSAGE_TYPES,
    NOBODY,
    PROFESSION_COUNT,
    REQUEST_HELP,
    SOCIAL,
)
from ..data.reasons import Reason
from ..data.records import BUILDINGS, INTERACTIONS, Bytes
from ..data.shapes import AROUND_COUNT, AROUND_X, AROUND_Y, NEAR_RADIUS, SPOT_X, SPOT_Y, VIEW_CELLS, VIEW_RADIUS
from ..data.state import AgentRecord, Array, Batch, World, world_of
from ..data.verbs import ACTION_TYPES, Verb
from ..systems.abilities import room_for

NEAR_CELLS = spots_within(NEAR_RADIUS)
_OWN_CELL = VIEW_CELLS // 2  # to talk to it is to call

_MOVES, _GATHERS, _BUILDS, _TRADES, _TALKS, _INTERACTS, _PROFESSES, _PASSES_TIME = range(len(ACTION_TYPES))
_TRAIN, _COLLABORATE = PROFESSION_COUNT, PROFESSION_COUNT + NEAR_CELLS


class DictMask:
    """The Discrete keys. Where a key chooses among verbs, they are in the order of `Verb`."""

    action_type: Annotated[Bytes, ACTION_TYPES]
    move: Annotated[Bytes, DIRECTIONS]
    gather: Annotated[Bytes, AROUND_COUNT]
    building_type: Annotated[Bytes, BUILDINGS]
    build_at: Annotated[Bytes, NEAR_CELLS]
    trade_with: Annotated[Bytes, NEAR_CELLS]
    talk_to: Annotated[Bytes, VIEW_CELLS]
    message_type: Annotated[Bytes, MESSAGE_TYPES]
    interact: Annotated[Bytes, INTERACTIONS, AROUND_COUNT]
    profession: Annotated[Bytes, _COLLABORATE + NEAR_CELLS]
    time_action: Annotated[Bytes, Verb.WAIT - Verb.REST + 1]


@inline_rule
def _allow(mask: DictMask, action_type: int, key: Array, value: int, reason: Reason) -> None:
    if reason == Reason.OK:
        mask.action_type[action_type] = key[value] = 1


@inline_rule
def _allow_time_action(mask: DictMask, verb: Verb, reason: Reason) -> None:
    _allow(mask, _PASSES_TIME, mask.time_action, verb.value - Verb.REST.value, reason)


@inline_rule
def _allow_interaction(mask: DictMask, verb: Verb, turn: int, reason: Reason) -> None:
    if reason == Reason.OK:
        mask.action_type[_INTERACTS] = mask.interact[verb.value - Verb.STORE.value, turn] = 1


@inline_rule
def _allow_solitary(world: World, agent: AgentRecord, mask: DictMask) -> None:
    for direction in range(DIRECTION_COUNT):
        _allow(mask, _MOVES, mask.move, direction, check_move(world, agent, direction))
    for profession in range(PROFESSION_COUNT):
        _allow(mask, _PROFESSES, mask.profession, profession, check_specialize(world, agent, profession))
    _allow_time_action(mask, Verb.REST, check_rest(world, agent))
    _allow_time_action(mask, Verb.PLAN, check_plan(world, agent))
    _allow_time_action(mask, Verb.SCOUT, check_scout(world, agent))


@inline_rule
def _allow_adjacent(world: World, agent: AgentRecord, mask: DictMask) -> None:
    for turn in range(AROUND_COUNT):
        x, y = agent.x + AROUND_X[turn], agent.y + AROUND_Y[turn]
        cell = cell_at(world, x, y)
        if is_deposit(world.params, cell):
            _allow(mask, _GATHERS, mask.gather, turn, check_gather(world, agent, thing_of(cell) - FIRST_DEPOSIT, x, y))
        elif is_building(world.params, cell):
            _allow_interaction(mask, Verb.STORE, turn, check_store(world, agent, x, y))
            _allow_interaction(mask, Verb.RETRIEVE, turn, check_retrieve(world, agent, x, y))
            _allow_interaction(mask, Verb.HOUSE_REST, turn, check_house_rest(world, agent, x, y))
            _allow_interaction(mask, Verb.MAINTAIN, turn, check_maintain(world, agent, x, y))
            _allow_interaction(mask, Verb.WORK, turn, check_work(world, agent, x, y))
            near = cell_number(AROUND_X[turn], AROUND_Y[turn], NEAR_RADIUS)
            _allow(mask, _TRADES, mask.trade_with, near, check_market(world, agent, x, y))
            _allow(mask, _TALKS, mask.talk_to, _OWN_CELL, check_communicate(world, agent, REQUEST_HELP, NOBODY, 0))


@inline_rule
def _allow_building(world: World, agent: AgentRecord, mask: DictMask) -> None:
    affordable = False
    for kind in range(len(mask.building_type)):
        if check_means(world, agent, kind) == Reason.OK:
            mask.building_type[kind] = affordable = True
    for spot in range(1, NEAR_CELLS if affordable else 0):
        dx, dy = SPOT_X[spot], SPOT_Y[spot]
        reason = check_site(world, agent, agent.x + dx, agent.y + dy)
        _allow(mask, _BUILDS, mask.build_at, cell_number(dx, dy, NEAR_RADIUS), reason)


@inline_rule
def _allow_company(world: World, agent: AgentRecord, mask: DictMask) -> None:
    for spot in range(1, spots_within(min(agent.sight, VIEW_RADIUS)) if agent.neighbor_count else 0):
        seat = seat_on(world.params, cell_on_spot(world, agent, spot))
        if seat == NOBODY:
            continue
        dx, dy = SPOT_X[spot], SPOT_Y[spot]
        _allow(
            mask,
            _TALKS,
            mask.talk_to,
            cell_number(dx, dy, VIEW_RADIUS),
            check_communicate(world, agent, SOCIAL, seat, 0),
        )
        near = cell_number(dx, dy, NEAR_RADIUS)
        _allow(mask, _TRADES, mask.trade_with, near, check_trade(world, agent, seat))
        _allow(mask, _PROFESSES, mask.profession, _TRAIN + near, check_train(world, agent, seat))
        _allow(mask, _PROFESSES, mask.profession, _COLLABORATE + near, check_collaborate(world, agent, seat))


@inline_rule
def _allow_the_unchecked(mask: DictMask) -> None:
    _allow_time_action(mask, Verb.WAIT, Reason.OK)
    for kind in range(MESSAGE_TYPE_COUNT):
        mask.message_type[kind] = 1


@inline_rule
def _limit_amounts(world: World, agent: AgentRecord, most: Array) -> None:
    for good in range(len(agent.inventory)):
        most[good] = agent.inventory[good]
        most[len(agent.inventory) + good] = room_for(world.params, agent, good)


@inline_rule
def _leave_no_key_empty(row: Array, starts: Array) -> None:
    """Samplers need a value for every key, even one whose action type is ruled out."""
    for key in range(len(starts) - 1):
        allowed = 0
        for value in range(starts[key], starts[key + 1]):
            allowed |= row[value]
        if not allowed:
            row[starts[key]] = 1


@kernel
def write_masks(batch: Batch, masks: Array, starts: Array, most: Array) -> None:
    """For each agent of the first world, fill a blank `DictMask`, and a row of the most that it may give and take.

    `starts` is where each key begins in a mask's row, and where the last ends.
    """
    world = world_of(batch, 0)
    for agent in world.agents:
        mask = masks[agent.seat]
        if agent.alive:
            _allow_solitary(world, agent, mask)
            _allow_adjacent(world, agent, mask)
            _allow_building(world, agent, mask)
            _allow_company(world, agent, mask)
        _allow_the_unchecked(mask)
        _leave_no_key_empty(mask.row, starts)
        _limit_amounts(world, agent, most[agent.seat])

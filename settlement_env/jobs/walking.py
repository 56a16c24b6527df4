"""Planning the next turn: a step along a path, a way round a neighbour, or a rest."""

from ..engine.actions.move import check_move
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_at, cell_in, check_empty_land, distance, index_at
from ..engine.data.kinds import DIRECTION_COUNT, DIRECTION_X, DIRECTION_Y, NOBODY
from ..engine.data.orders import give_order
from ..engine.data.reasons import Reason
from ..engine.data.rng import below
from ..engine.data.verbs import Verb
from .menu import Ending
from .records import ACQUAINTANCES, NOWHERE, PATH, Seat
from .searching import Goal, is_open, search

_DETOUR = 2  # steps that it would rather add to a path than wait a turn
_A_DODGE = 3  # free steps after which it is forgotten
_LOOKAHEAD = 6  # steps of a path that are checked against what has come into sight


@rule
def plan(seat: Seat, verb: Verb, kind: int, x: int, y: int, partner: int) -> Ending:
    """The job goes on with this order."""
    give_order(seat.plan, verb.value, kind, x, y, partner)
    return Ending.NONE


@rule
def recover(seat: Seat) -> Ending:
    """The best use of a turn that has no other."""
    if seat.world.state.night and seat.agent.energy < seat.world.params.max_energy:
        return plan(seat, Verb.REST, 0, 0, 0, NOBODY)
    return plan(seat, Verb.WAIT if seat.agent.planned_tomorrow else Verb.PLAN, 0, 0, 0, NOBODY)


@inline_rule
def steps_to(seat: Seat, x: int, y: int) -> int:
    """To stand beside the place, if nothing is in the way."""
    return max(abs(x - seat.agent.x) - 1, 0) + max(abs(y - seat.agent.y) - 1, 0)


@rule
def sidestep(seat: Seat, beside_x: int, beside_y: int) -> Ending:
    """A step at random, or none. Given a place, only one that keeps the agent beside it."""
    agent, turn = seat.agent, seat.world.state.turn
    first = below(agent.seat + 1, turn, 2 * DIRECTION_COUNT)
    for side in range(DIRECTION_COUNT if first < DIRECTION_COUNT + 2 else 0):
        direction = (first + side) % DIRECTION_COUNT
        x, y = agent.x + DIRECTION_X[direction], agent.y + DIRECTION_Y[direction]
        near_enough = beside_x == NOWHERE or max(abs(x - beside_x), abs(y - beside_y)) == 1
        if near_enough and check_move(seat.world, agent, direction) == Reason.OK:
            return plan(seat, Verb.MOVE, direction, 0, 0, NOBODY)
    return recover(seat)


@rule
def _step_along(seat: Seat) -> bool:
    """Plan the path's next step, if the way is clear."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    if mind.path_left and mind.path[mind.path_left - 1] == index_at(params, agent.x, agent.y):
        mind.path_left -= 1
    for ahead in range(max(mind.path_left - _LOOKAHEAD, 0), mind.path_left):
        if not is_open(seat, mind.path[ahead]):
            return False
    for direction in range(DIRECTION_COUNT if mind.path_left else 0):
        cell = index_at(params, agent.x + DIRECTION_X[direction], agent.y + DIRECTION_Y[direction])
        if cell == mind.path[mind.path_left - 1] and check_empty_land(cell_in(seat.world, cell)) == Reason.OK:
            plan(seat, Verb.MOVE, direction, 0, 0, NOBODY)
            return True
    return False


@inline_rule
def _is_behind_a_walker(seat: Seat) -> bool:
    """Whether its next cell has only just been taken, so may well be free again."""
    mind, found = seat.mind, False
    for place in range(ACQUAINTANCES if mind.path_left else 0):
        if mind.person[place] != NOBODY and mind.person_moved_on[place] == seat.world.state.turn:
            there = index_at(seat.world.params, mind.person_x[place], mind.person_y[place])
            found |= there == mind.path[mind.path_left - 1]
    return found


@rule
def head_for(seat: Seat, goal: Goal, x: int, y: int, detail: int) -> Ending:
    """DONE if no cell is better than the agent's own."""
    mind = seat.mind
    same_goal = mind.goal == goal and mind.goal_x == x and mind.goal_y == y and mind.goal_detail == detail
    if same_goal and _step_along(seat):
        mind.dodges = max(mind.dodges - 1, 0)
        return Ending.NONE
    in_the_way = same_goal and _is_behind_a_walker(seat)
    mind.dodges = min(mind.dodges + _A_DODGE * in_the_way, 2 * _A_DODGE)
    if in_the_way and mind.dodges > _A_DODGE and below(seat.agent.seat + 1, seat.world.state.turn, 2):
        return recover(seat)  # or two could step aside together for ever
    steps_before = mind.path_left if in_the_way and mind.dodges <= _A_DODGE else PATH
    found = search(seat, goal, x, y, detail, True) != NOWHERE and mind.path_left <= steps_before + _DETOUR
    if not found and search(seat, goal, x, y, detail, False) == NOWHERE:
        return Ending.NO_WAY
    if mind.path_left == 0:
        return Ending.DONE
    if _step_along(seat):
        return Ending.NONE
    mind.stuck = True
    return recover(seat) if steps_before < PATH else sidestep(seat, NOWHERE, NOWHERE)


@inline_rule
def walk_to(seat: Seat, x: int, y: int, reach: int) -> Ending:
    """DONE once the place is within reach."""
    return Ending.DONE if distance(seat.agent, x, y) <= reach else head_for(seat, Goal.PLACE, x, y, reach)


@rule
def explore(seat: Seat, terrain: int) -> Ending:
    if head_for(seat, Goal.FRONTIER, 0, 0, terrain) == Ending.NONE:
        return Ending.NONE
    seat.mind.explored_on = seat.world.state.turn
    return Ending.ALL_SEEN


@inline_rule
def is_free(seat: Seat, x: int, y: int) -> bool:
    return check_empty_land(cell_at(seat.world, x, y)) == Reason.OK

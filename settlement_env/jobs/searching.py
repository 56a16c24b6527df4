"""Searching the remembered map for the best place to go, and the path there. Unseen land is taken to be open."""

from enum import IntEnum

from ..engine.actions.build import check_surroundings, has_terrain
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import (
    amount_of,
    cell_at,
    cell_in,
    distance,
    index_at,
    is_building,
    is_deposit,
    is_walkable,
    terrain_of,
    thing_of,
    would_wall_in,
)
from ..engine.data.kinds import DIRECTION_COUNT, EDGE, FIRST_DEPOSIT, LAKE, NOBODY, UNSEEN
from ..engine.data.reasons import Reason
from ..engine.data.rng import below
from ..engine.data.shapes import AROUND_COUNT, SPOT_X, SPOT_Y
from ..engine.systems.abilities import gather_yield
from .memory import stands
from .menu import Kind
from .records import ACQUAINTANCES, NONE, NOWHERE, PATH, Seat

_UNFIT = 2**20
_FARTHEST = 80  # steps, for any goal but a place that the agent knows
_SURVEY_STEPS = 8
_NEAR = 3  # others this close are walked round; those farther off will have moved
_TWO_AWAY = 25  # spots, up to the last at that distance
_GLANCE = 4  # cells beyond the edge of the known, to tell open country from a pocket
_PUBLIC_RING, _PRIVATE_RING = 3, 5  # the least distance of a plot from the camp, so that its lanes stay open


class Goal(IntEnum):
    """Each says what its `detail` is."""

    PLACE = 0  # within that distance of x, y
    DEPOSIT = 1  # beside one of that good that a gather would not empty
    ANY_DEPOSIT = 2  # beside any of that good
    SURVEY = 3  # goes nowhere, and notes the nearest deposit of each good
    FRONTIER = 4  # the edge of the known, at best on that terrain, or else near the centre
    PLOT = 5  # for that kind of building
    CLEARING = 6  # where it is in nobody's way


@inline_rule
def is_open(seat: Seat, cell: int) -> bool:
    seen = cell_in(seat.world, cell)
    return (seen == UNSEEN) | is_walkable(seat.world.params, seen)


@inline_rule
def spares(seat: Seat, seen: int, good: int) -> bool:
    """Whether the deposit would outlast a gather."""
    return amount_of(seen) > gather_yield(seat.world.params, seat.agent, good)


@inline_rule
def deposit_beside(seat: Seat, cell: int, good: int, any_will_do: bool) -> int:
    """The fullest of that good around the cell, or NOWHERE."""
    best, most = NOWHERE, 0 if any_will_do else gather_yield(seat.world.params, seat.agent, good)
    for spot in range(1, AROUND_COUNT + 1):
        beside = cell + seat.world.params.spot_step[spot]
        seen = cell_in(seat.world, beside)
        if thing_of(seen) == FIRST_DEPOSIT + good and amount_of(seen) > most:
            best, most = beside, amount_of(seen)
    return best


@inline_rule
def _note_deposit(seat: Seat, cell: int, steps: int) -> None:
    seen = cell_in(seat.world, cell)
    good = thing_of(seen) - FIRST_DEPOSIT
    if is_deposit(seat.world.params, seen) and seat.mind.source_steps[good] == NONE and spares(seat, seen, good):
        seat.mind.source[good], seat.mind.source_steps[good] = cell, steps


@inline_rule
def _from_centre(seat: Seat, x: int, y: int) -> int:
    return max(abs(x - seat.mind.centre_x), abs(y - seat.mind.centre_y))


@rule
def _frontier_cost(seat: Seat, x: int, y: int, terrain: int) -> int:
    world, cell = seat.world, index_at(seat.world.params, x, y)
    beside = beyond = shore = 0
    for spot in range(1, DIRECTION_COUNT + 1):
        step = world.params.spot_step[spot]
        beside += cell_in(world, cell + step) == UNSEEN
        beyond += cell_in(world, cell + _GLANCE * step) == UNSEEN
        shore |= terrain_of(cell_in(world, cell + step)) == LAKE
    if not beside:
        return _UNFIT
    if terrain == NONE:
        return 3 * (DIRECTION_COUNT - beyond) + _from_centre(seat, x, y)
    # Terrains are in the order of their height, so the nearest in that order leads toward it.
    away = 0 if shore and terrain == LAKE else abs(terrain_of(cell_in(world, cell)) - terrain)
    return 3 * (DIRECTION_COUNT - beyond) + 8 * away


@inline_rule
def _is_apart(seat: Seat, x: int, y: int, least: int) -> bool:
    mind = seat.mind
    for note in range(mind.note_count if least else 0):
        near = max(abs(mind.note_x[note] - x), abs(mind.note_y[note] - y)) < least
        if near and seat.world.params.is_market[mind.note_kind[note]] and stands(seat, note):
            return False
    return True


@rule
def plot_cost(seat: Seat, x: int, y: int, kind: int, most: int) -> int:
    """How much worse than an ideal one the plot is, in steps. A cost from `most` up need not be exact."""
    world, mind, params = seat.world, seat.mind, seat.world.params
    here, crew = cell_at(world, x, y), int(world.recipes.crew[kind])
    if not (is_walkable(params, here) and has_terrain(here, params.stands_on[kind])):
        return _UNFIT
    shared = crew > 0 or params.is_market[kind] != 0
    ring = max(params.apart[kind], _PUBLIC_RING if shared else _PRIVATE_RING) * mind.has_camp
    beyond = _from_centre(seat, x, y) - ring
    cost = 3 * -beyond if beyond < 0 else beyond * (3 if shared else 1)
    if cost >= most or max(abs(x - mind.bad_plot_x), abs(y - mind.bad_plot_y)) <= 1:
        return _UNFIT
    room = 0
    for spot in range(1, _TWO_AWAY):
        seen = cell_at(world, x + SPOT_X[spot], y + SPOT_Y[spot])
        if spot > AROUND_COUNT:
            cost += is_building(params, seen) * 2 + 2 * (crew > 2 and not is_walkable(params, seen))
        elif terrain_of(seen) == UNSEEN:
            return _UNFIT
        else:
            room += is_walkable(params, seen)
    if room < crew or check_surroundings(world, x, y) != Reason.OK or not _is_apart(seat, x, y, params.apart[kind]):
        return _UNFIT
    return cost + 6 * max(min(crew + 3, AROUND_COUNT) - room, 0)


@inline_rule
def is_fit_plot(seat: Seat, x: int, y: int, kind: int) -> bool:
    return plot_cost(seat, x, y, kind, _UNFIT) < _UNFIT


@rule
def _clearing_cost(seat: Seat, x: int, y: int) -> int:
    cost = 0
    for spot in range(1, AROUND_COUNT + 1):
        cost |= is_building(seat.world.params, cell_at(seat.world, x + SPOT_X[spot], y + SPOT_Y[spot]))
    return 4 * cost + 8 * would_wall_in(seat.world, x, y)


@inline_rule
def _cost(seat: Seat, goal: Goal, x: int, y: int, steps: int, most: int) -> int:
    """Of ending the search on this cell, besides the steps to it."""
    mind, cell = seat.mind, index_at(seat.world.params, x, y)
    if goal == Goal.PLACE:
        return _UNFIT if _fewest_steps(seat, x, y) else 0
    if goal == Goal.SURVEY:
        return _UNFIT
    if goal == Goal.FRONTIER:
        return _frontier_cost(seat, x, y, mind.goal_detail) if steps else _UNFIT
    if goal == Goal.PLOT:
        return plot_cost(seat, x, y, mind.goal_detail, most)
    if goal == Goal.CLEARING:
        return _clearing_cost(seat, x, y)
    deposit = deposit_beside(seat, cell, mind.goal_detail, goal == Goal.ANY_DEPOSIT)
    if deposit == NOWHERE:
        return _UNFIT
    mind.source[mind.goal_detail] = deposit
    return 0


@inline_rule
def _trace(seat: Seat, end: int, first_side: int) -> None:
    """Keep the first steps of the way to the cell."""
    mind, cell, length = seat.mind, end, seat.steps[end] - 1
    mind.path_left = min(length, PATH)
    for steps in range(length, 0, -1):
        if steps <= PATH:
            mind.path[mind.path_left - steps] = cell
        for side in range(DIRECTION_COUNT):
            before = cell + seat.world.params.spot_step[1 + (first_side + side) % DIRECTION_COUNT]
            if seat.steps[before] == steps:
                cell = before
                break


@inline_rule
def _fewest_steps(seat: Seat, x: int, y: int) -> int:
    """From there to a place that is the goal."""
    mind = seat.mind
    return max(abs(x - mind.goal_x) - mind.goal_detail, 0) + max(abs(y - mind.goal_y) - mind.goal_detail, 0)


@inline_rule
def _will_stay(seat: Seat, goal: Goal, x: int, y: int) -> bool:
    """Whether someone who was seen there should be walked round: one close by, or one of a crew at the goal."""
    mind, away = seat.mind, distance(seat.agent, x, y)
    at_the_goal = goal == Goal.PLACE and max(abs(x - mind.goal_x), abs(y - mind.goal_y)) <= 1
    if at_the_goal and (away <= seat.agent.sight or seat.task.kind == Kind.FINISH):
        return True
    for place in range(ACQUAINTANCES if 1 < away <= min(_NEAR, seat.agent.sight) else 0):
        if mind.person[place] != NOBODY and mind.person_x[place] == x and mind.person_y[place] == y:
            return bool(mind.person_moved_on[place] < seat.world.state.turn)
    return away == 1


@rule
def search(seat: Seat, goal: Goal, x: int, y: int, detail: int, round_others: bool) -> int:
    """For the cell with the fewest steps and cost together, or NOWHERE. Leaves the path to it in the mind."""
    mind = seat.mind
    mind.goal, mind.goal_x, mind.goal_y, mind.goal_detail, mind.path_left = goal.value, x, y, detail, 0
    if goal != Goal.PLACE:
        return _breadth_first(seat, goal, _SURVEY_STEPS if goal == Goal.SURVEY else _FARTHEST, round_others)
    # Most ways are nearly straight, and a search that allows no more looks at few cells.
    straight = _fewest_steps(seat, seat.agent.x, seat.agent.y)
    for slack in (2, 8, _FARTHEST + straight):
        found = _breadth_first(seat, goal, straight + slack, round_others)
        if found != NOWHERE:
            break
    return found


@rule
def _breadth_first(seat: Seat, goal: Goal, farthest: int, round_others: bool) -> int:
    world, agent, params = seat.world, seat.agent, seat.world.params
    through_unseen = goal == Goal.PLACE or goal == Goal.DEPOSIT or goal == Goal.ANY_DEPOSIT
    best, least, taken, queued = NOWHERE, _UNFIT, 0, 1
    seat.queue[0], seat.steps[index_at(params, agent.x, agent.y)] = agent.y << 16 | agent.x, 1
    while taken < queued:
        at_x, at_y = seat.queue[taken] & 0xFFFF, seat.queue[taken] >> 16
        cell, taken = index_at(params, at_x, at_y), taken + 1
        steps = seat.steps[cell] - 1
        if steps >= least or steps > farthest:
            break
        cost = steps + _cost(seat, goal, at_x, at_y, steps, least - steps)
        if cost < least:
            best, least = cell, cost
        for spot in range(1, DIRECTION_COUNT + 1):
            beside, to_x, to_y = cell + params.spot_step[spot], at_x + SPOT_X[spot], at_y + SPOT_Y[spot]
            seen = cell_in(world, beside)
            if seat.steps[beside] or (goal == Goal.PLACE and steps + _fewest_steps(seat, to_x, to_y) >= farthest):
                continue
            if not (is_walkable(params, seen) or (through_unseen and seen == UNSEEN)):
                if goal == Goal.SURVEY:
                    _note_deposit(seat, beside, steps)
                continue
            if not (round_others and thing_of(seen) == params.agent_thing and _will_stay(seat, goal, to_x, to_y)):
                seat.steps[beside], seat.queue[queued], queued = steps + 2, to_y << 16 | to_x, queued + 1
    if best != NOWHERE:  # two who meet head on must not always step to the same side
        _trace(seat, best, below(agent.seat, world.state.turn, DIRECTION_COUNT))
    for place in range(queued):
        seat.steps[index_at(params, seat.queue[place] & 0xFFFF, seat.queue[place] >> 16)] = 0
    return best


@inline_rule
def terrain_for(seat: Seat, good: int) -> int:
    """The one where most of that good lies, or NONE if it lies nowhere."""
    best, most = NONE, 0.0
    for terrain in range(LAKE, EDGE):
        if seat.world.params.found_on[terrain, good] > most:
            best, most = terrain, seat.world.params.found_on[terrain, good]
    return best


@inline_rule
def may_explore(seat: Seat) -> bool:
    """Deposits come and go, so land that was shut off may open."""
    return seat.world.state.turn - seat.mind.explored_on > 3 * seat.world.params.day_length

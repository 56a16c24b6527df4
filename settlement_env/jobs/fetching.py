"""Getting goods from deposits and from buildings."""

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_in, index_at, position_of
from ..engine.data.kinds import FIRST_DEPOSIT, NOBODY
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import ceil_div, gather_yield, room_for
from ..engine.systems.ages import is_great_work
from ..engine.systems.knowledge import knows
from .memory import holds_deposit, likely_stock, stands
from .menu import Ending, Kind
from .records import NONE, NOWHERE, JobRow, Seat, Task
from .searching import Goal, deposit_beside, may_explore, search, spares, terrain_for
from .walking import explore, head_for, plan, recover, steps_to, walk_to

SEARCH = 25  # steps that it expects to take to find a deposit
_UNSURE, _LAST_RESORT = 0.25, 1e-3  # what a search counts for, and its own store, beside a source that it knows
_A_FEW_MEALS = 3  # one who has none goes to the source that is quickest for so many
_SECOND_LOOK = 8  # turns of exploring after which it looks again for a way to a deposit
_THERE_AND_BACK = 1.6  # turns for each step to a source, since the way back is partly the next job's
_GATHERING = 1.4  # turns for each gather, since it is tiring
A_STOP = 3  # turns that a visit to a building must be worth


@rule
def survey(seat: Seat) -> None:
    """Find how far the nearest deposit of each good is. The path is lost."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    for good in range(len(mind.source)):
        mind.source_steps[good] = NONE
    mind.out_of_reach = 0
    search(seat, Goal.SURVEY, 0, 0, 0, False)
    for landmark in range(params.found_count):
        good, x, y = (
            params.landmark_thing[landmark] - FIRST_DEPOSIT,
            agent.landmark_x[landmark],
            agent.landmark_y[landmark],
        )
        if mind.source_steps[good] == NONE and knows(agent, landmark):
            far = steps_to_deposit(seat, good)
            if (far == NONE or steps_to(seat, x, y) < far) and spares(
                seat, cell_in(seat.world, index_at(params, x, y)), good
            ):
                mind.source[good] = index_at(params, x, y)
    for good in range(len(mind.source)):
        if mind.source_steps[good] == NONE:
            mind.source_steps[good] = steps_to_deposit(seat, good)


@rule
def steps_to_deposit(seat: Seat, good: int) -> int:
    """As the crow flies, to the one that it last found nearest; NONE if that is gone."""
    if not holds_deposit(seat, seat.mind.source[good], good):
        return NONE
    x, y = position_of(seat.world.params, seat.mind.source[good])
    return steps_to(seat, x, y)


@inline_rule
def _is_its_store(seat: Seat, note: int, good: int) -> bool:
    produced = seat.mind.note_output[note] > 0 and seat.world.params.product[seat.mind.note_kind[note]] == good
    return seat.mind.note_owned[note] != 0 and not produced


@rule
def best_source(seat: Seat, good: int, wanted: int, deposit_steps: int, to_use: bool) -> tuple[int, int, float]:
    """The quickest for each unit: a note or NONE for a deposit, the units that it has, and the turns to get them.

    Its own stores are a last resort, unless the goods are `to_use` at once.
    """
    world, mind = seat.world, seat.mind
    best, units, turns, rate = NONE, 0, 0.0, 0.0
    if deposit_steps != NONE or (may_explore(seat) and terrain_for(seat, good) != NONE):
        steps = SEARCH if deposit_steps == NONE else deposit_steps
        gathering = ceil_div(wanted, gather_yield(world.params, seat.agent, good)) * _GATHERING
        units, turns, rate = wanted, steps + gathering, wanted / (steps * _THERE_AND_BACK + gathering)
        rate *= _UNSURE if deposit_steps == NONE else 1.0
    for note in range(mind.note_count):
        kind = mind.note_kind[note]
        if mind.note_usable[note] and world.recipes.capacity[kind, good] and not is_great_work(world, kind):
            steps = steps_to(seat, mind.note_x[note], mind.note_y[note])
            some = min(likely_stock(seat, note, good, max(steps, A_STOP)), wanted)
            if world.state.turn - mind.note_shunned_on[note] < world.params.day_length:
                steps += SEARCH
            its_rate = some / (steps * _THERE_AND_BACK + A_STOP)
            if not to_use and _is_its_store(seat, note, good):
                its_rate *= _LAST_RESORT
            if its_rate > rate and stands(seat, note):
                best, units, turns, rate = note, some, steps + 1.0, its_rate
    return best, units, turns


@rule
def knows_a_deposit(seat: Seat, good: int) -> bool:
    """Unless it has just found no way to any."""
    params, known = seat.world.params, holds_deposit(seat, seat.mind.source[good], good)
    for landmark in range(params.found_count):
        known |= params.landmark_thing[landmark] == FIRST_DEPOSIT + good and knows(seat.agent, landmark)
    return known and not seat.mind.out_of_reach >> good & 1


@rule
def _gather(seat: Seat, good: int, any_will_do: bool) -> Ending:
    agent, params = seat.agent, seat.world.params
    deposit = deposit_beside(seat, index_at(params, agent.x, agent.y), good, any_will_do)
    if deposit != NOWHERE:
        seat.mind.source[good] = deposit
        x, y = position_of(params, deposit)
        return plan(seat, Verb.GATHER, good, x, y, NOBODY)
    goal = Goal.ANY_DEPOSIT if any_will_do else Goal.DEPOSIT
    if knows_a_deposit(seat, good):
        if head_for(seat, goal, 0, 0, good) == Ending.NONE:
            return Ending.NONE
        seat.mind.out_of_reach |= 1 << good
    seat.mind.source[good], seat.mind.fetching = NOWHERE, NONE  # a well may fill while it searches
    if seat.world.state.turn % _SECOND_LOOK == 0:
        seat.mind.out_of_reach &= ~(1 << good)
    return Ending.NONE if explore(seat, terrain_for(seat, good)) == Ending.NONE else Ending.NO_SOURCE


@rule
def fetch(seat: Seat, good: int, wanted: int, any_will_do: bool) -> Ending:
    """Plan a turn toward so many more units. It keeps to one source while that lasts."""
    mind = seat.mind
    note = mind.fetching_from
    if mind.fetching != good or (note != NONE and not (stands(seat, note) and mind.note_usable[note])):
        steps, gone_without = steps_to_deposit(seat, good), good == mind.providing and seat.agent.inventory[good] == 0
        to_use = seat.task.kind != Kind.FETCH or good == mind.providing
        note, units, _ = best_source(seat, good, min(wanted, _A_FEW_MEALS) if gone_without else wanted, steps, to_use)
        if units == 0 and not any_will_do:
            return Ending.NO_SOURCE
        mind.fetching, mind.fetching_from = good, note
    if note == NONE:
        return _gather(seat, good, any_will_do)
    x, y = mind.note_x[note], mind.note_y[note]
    ending = walk_to(seat, x, y, 1)
    if ending == Ending.NO_WAY or (mind.stuck and mind.blocked) or mind.path_left > steps_to(seat, x, y) + SEARCH // 2:
        mind.note_shunned_on[note], mind.fetching = seat.world.state.turn, NONE
        return recover(seat) if ending == Ending.NO_WAY else ending
    if ending != Ending.DONE:
        return ending
    mind.fetching = NONE
    if mind.note_stock[note, good] == 0:
        return recover(seat)
    plan(seat, Verb.RETRIEVE, good, x, y, NOBODY)
    seat.plan.takes[good] = wanted
    return Ending.NONE


@rule
def weigh_fetch(seat: Seat, task: Task, row: JobRow) -> Ending:
    good, room = task.subject, room_for(seat.world.params, seat.agent, task.subject)
    if room == 0:
        return Ending.NO_ROOM
    wanted = min(task.amount, room) if task.amount else room
    note, units, row.turns = best_source(seat, good, wanted, seat.mind.source_steps[good], False)
    task.amount = wanted if task.amount else units
    row.goods[good], row.known = units, note != NONE or seat.mind.source_steps[good] != NONE
    row.owned = note != NONE and _is_its_store(seat, note, good)
    return Ending.NONE if units else Ending.NO_SOURCE


@rule
def do_fetch(seat: Seat) -> Ending:
    task = seat.task
    wanted = min(task.amount - seat.mind.done, room_for(seat.world.params, seat.agent, task.subject))
    return fetch(seat, task.subject, wanted, False) if wanted else Ending.DONE


@rule
def weigh_load(seat: Seat, task: Task, row: JobRow) -> Ending:
    """Add the turns that it takes to come to carry the task's load."""
    for good in range(len(task.load)):
        missing = task.load[good] - seat.agent.inventory[good]
        if missing > 0:
            _, units, turns = best_source(seat, good, missing, seat.mind.source_steps[good], True)
            if units == 0 or task.load[good] > seat.world.params.carry[good]:
                return Ending.LACKS_GOODS
            row.turns += turns * missing / units
    return Ending.NONE


@inline_rule
def _way_to(seat: Seat, good: int) -> int:
    steps = steps_to_deposit(seat, good)
    return -1 if good == seat.mind.fetching else SEARCH if steps == NONE else steps


@rule
def is_nearer(seat: Seat, good: int, other: int) -> bool:
    """What it is fetching already is nearest."""
    return _way_to(seat, good) < _way_to(seat, other)


@rule
def fetch_load(seat: Seat) -> Ending:
    """DONE once each good of the load has been fetched, the nearest first. Meals may have eaten into it since."""
    mind, task = seat.mind, seat.task
    nearest = NONE
    for good in range(len(task.load)):
        if seat.agent.inventory[good] >= task.load[good]:
            mind.loaded |= 1 << good
        if not mind.loaded >> good & 1 and (nearest == NONE or is_nearer(seat, good, nearest)):
            nearest = good
    if nearest == NONE:
        return Ending.DONE
    return fetch(seat, nearest, task.load[nearest] - seat.agent.inventory[nearest], False)

"""Getting goods from deposits and from buildings, for a job or to stay alive."""

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_in, distance, index_at, position_of
from ..engine.data.kinds import FIRST_DEPOSIT, NOBODY
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import ceil_div, gather_yield, room_for
from ..engine.systems.ages import is_great_work
from ..engine.systems.knowledge import knows
from .memory import holds_deposit, likely_stock, stands
from .menu import Ending
from .records import NONE, NOWHERE, JobRow, Seat, Task
from .searching import Goal, deposit_beside, may_explore, search, spares, terrain_for
from .walking import explore, head_for, plan, recover, steps_to, walk_to

_SEARCH = 25  # steps that it expects to take to find a deposit
_THERE_AND_BACK = 1.6  # turns for each step to a source, since the way back is partly the next job's
_GATHERING = 1.4  # turns for each gather, since it is tiring
_A_STOP = 3  # turns that a visit to a building must be worth


@rule
def survey(seat: Seat) -> None:
    """Find how far the nearest deposit of each good is. The path is lost."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    for good in range(len(mind.source)):
        mind.source_steps[good] = NONE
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


@rule
def best_source(seat: Seat, good: int, wanted: int, deposit_steps: int) -> tuple[int, int, float]:
    """The quickest for each unit: a note or NONE for a deposit, the units that it has, and the turns to get them."""
    world, mind = seat.world, seat.mind
    best, units, turns, rate = NONE, 0, 0.0, 0.0
    if deposit_steps != NONE or (may_explore(seat) and terrain_for(seat, good) != NONE):
        steps = _SEARCH if deposit_steps == NONE else deposit_steps
        gathering = ceil_div(wanted, gather_yield(world.params, seat.agent, good)) * _GATHERING
        units, turns, rate = wanted, steps + gathering, wanted / (steps * _THERE_AND_BACK + gathering)
    for note in range(mind.note_count):
        kind = mind.note_kind[note]
        if mind.note_usable[note] and world.recipes.capacity[kind, good] and not is_great_work(world, kind):
            steps = steps_to(seat, mind.note_x[note], mind.note_y[note])
            some = min(likely_stock(seat, note, good, max(steps, world.params.production_interval)), wanted)
            if some / (steps * _THERE_AND_BACK + _A_STOP) > rate and stands(seat, note):
                best, units, turns, rate = note, some, steps + 1.0, some / (steps * _THERE_AND_BACK + _A_STOP)
    return best, units, turns


@rule
def _gather(seat: Seat, good: int, any_will_do: bool) -> Ending:
    agent, params = seat.agent, seat.world.params
    deposit = deposit_beside(seat, index_at(params, agent.x, agent.y), good, any_will_do)
    if deposit != NOWHERE:
        seat.mind.source[good] = deposit
        x, y = position_of(params, deposit)
        return plan(seat, Verb.GATHER, good, x, y, NOBODY)
    heard_of = holds_deposit(seat, seat.mind.source[good], good)
    for landmark in range(params.found_count):
        heard_of |= params.landmark_thing[landmark] == FIRST_DEPOSIT + good and knows(agent, landmark)
    if heard_of and head_for(seat, Goal.ANY_DEPOSIT if any_will_do else Goal.DEPOSIT, 0, 0, good) == Ending.NONE:
        return Ending.NONE
    seat.mind.source[good], seat.mind.fetching = NOWHERE, NONE  # a well may fill while it searches
    return Ending.NONE if explore(seat, terrain_for(seat, good)) == Ending.NONE else Ending.NO_SOURCE


@rule
def fetch(seat: Seat, good: int, wanted: int, any_will_do: bool) -> Ending:
    """Plan a turn toward so many more units. It keeps to one source while that lasts."""
    mind = seat.mind
    note = mind.fetching_from
    if mind.fetching != good or (note != NONE and not (stands(seat, note) and mind.note_usable[note])):
        note, units, _ = best_source(seat, good, wanted, steps_to_deposit(seat, good))
        if units == 0 and not any_will_do:
            return Ending.NO_SOURCE
        mind.fetching, mind.fetching_from = good, note
    if note == NONE:
        return _gather(seat, good, any_will_do)
    x, y = mind.note_x[note], mind.note_y[note]
    ending = walk_to(seat, x, y, 1)
    if ending == Ending.NO_WAY:
        mind.note_usable[note] = False
        return recover(seat)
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
    note, units, row.turns = best_source(seat, good, wanted, seat.mind.source_steps[good])
    task.amount = wanted if task.amount else units
    row.goods[good], row.known = units, note != NONE or seat.mind.source_steps[good] != NONE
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
            _, units, turns = best_source(seat, good, missing, seat.mind.source_steps[good])
            if units == 0 or task.load[good] > seat.world.params.carry[good]:
                return Ending.LACKS_GOODS
            row.turns += turns * missing / units
    return Ending.NONE


@rule
def fetch_load(seat: Seat) -> Ending:
    """DONE once each good of the load has been fetched, the nearest first. Meals may have eaten into it since."""
    mind, task = seat.mind, seat.task
    nearest, fewest = NONE, 0
    for good in range(len(task.load)):
        if seat.agent.inventory[good] >= task.load[good]:
            mind.loaded |= 1 << good
        if not mind.loaded >> good & 1:
            steps = steps_to_deposit(seat, good)
            steps = -1 if good == mind.fetching else _SEARCH if steps == NONE else steps
            if nearest == NONE or steps < fewest:
                nearest, fewest = good, steps
    if nearest == NONE:
        return Ending.DONE
    return fetch(seat, nearest, task.load[nearest] - seat.agent.inventory[nearest], False)


@inline_rule
def _turns_in_hand(seat: Seat, need: int) -> int:
    """Until it would be hungry, or die of thirst."""
    agent, params = seat.agent, seat.world.params
    limit = params.thirst_hours if need == params.water else params.hunger_hours
    without = agent.hours_without_water if need == params.water else agent.hours_without_food
    return int(limit + (agent.inventory[need] * params.meal_interval if agent.inventory[need] else -without))


@inline_rule
def _is_running_out(seat: Seat, need: int) -> bool:
    """The farther off its source, the sooner it turns aside. Hunger only tires, so it will not roam far for food."""
    params, in_hand = seat.world.params, _turns_in_hand(seat, need)
    if in_hand > params.max_cycles - seat.world.state.turn or room_for(params, seat.agent, need) == 0:
        return False
    steps = steps_to_deposit(seat, need)
    if need == params.water:
        return 10 * in_hand < 6 * params.thirst_hours + 15 * (_SEARCH if steps == NONE else steps)
    return 10 * in_hand < 5 * params.hunger_hours + 10 * (0 if steps == NONE else min(steps, params.hunger_hours // 3))


@rule
def _top_up_in_passing(seat: Seat, need: int) -> bool:
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    if agent.inventory[need] > 1 or _turns_in_hand(seat, need) > params.max_cycles - seat.world.state.turn:
        return False
    for note in range(mind.note_count):
        x, y = mind.note_x[note], mind.note_y[note]
        its_own_product = mind.note_output[note] > 0 and params.product[mind.note_kind[note]] == need
        if (
            its_own_product
            and distance(agent, x, y) == 1
            and mind.note_stock[note, need] > _A_STOP
            and stands(seat, note)
        ):
            plan(seat, Verb.RETRIEVE, need, x, y, NOBODY)
            seat.plan.takes[need] = room_for(params, agent, need)
            return True
    deposit = deposit_beside(seat, index_at(params, agent.x, agent.y), need, False)
    if deposit != NOWHERE:
        x, y = position_of(params, deposit)
        plan(seat, Verb.GATHER, need, x, y, NOBODY)
    return deposit != NOWHERE


@rule
def provide(seat: Seat, at_work: bool) -> bool:
    """Whether it spends the turn on its own food or water."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    if _is_running_out(seat, params.water):
        mind.providing = params.water
    elif mind.providing == NONE and _is_running_out(seat, params.food) and not (at_work and agent.energy):
        mind.providing = params.food
    need = mind.providing
    if need == NONE:
        return not at_work and (_top_up_in_passing(seat, params.food) or _top_up_in_passing(seat, params.water))
    wanted = room_for(params, agent, need)
    still_gathering = mind.fetching == need and mind.fetching_from == NONE and 3 * wanted > params.carry[need]
    if _is_running_out(seat, need) or still_gathering:
        dying = need == params.water and 2 * _turns_in_hand(seat, need) < params.thirst_hours
        if fetch(seat, need, wanted, dying) == Ending.NONE:
            return True
    mind.providing = NONE
    return False

"""Putting up buildings, repairing them, and storing goods in them."""

from ..engine.actions.build import has_terrain
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_at, distance, index_at, position_of
from ..engine.data.kinds import EDGE, FERTILE, NOBODY, UNSEEN
from ..engine.data.reasons import Reason
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import PERCENT, building_cost, ceil_div, is_qualified
from ..engine.systems.ages import check_age, is_great_work
from .fetching import fetch, is_nearer, weigh_load
from .memory import likely_durability, likely_stock, note_at, stands
from .menu import Ending
from .records import NONE, NOWHERE, JobRow, Seat, Task
from .searching import Goal, is_fit_plot, may_explore, search
from .walking import explore, is_free, plan, sidestep, steps_to, walk_to

_TO_A_PLOT, _TO_NEW_LAND = 3, 15  # steps that it expects


@rule
def count_known(seat: Seat, kind: int) -> tuple[int, int]:
    """The buildings of that kind that it may use, and those that it owns."""
    mind, usable, owned = seat.mind, 0, 0
    for note in range(mind.note_count):
        if mind.note_kind[note] == kind and stands(seat, note):
            usable, owned = usable + mind.note_usable[note], owned + mind.note_owned[note]
    return usable, owned


@inline_rule
def is_its_workshop(seat: Seat, kind: int) -> bool:
    world = seat.world
    return (
        world.recipes.crew[kind] > 0
        and not is_great_work(world, kind)
        and is_qualified(world.recipes, seat.agent, kind)
    )


@inline_rule
def _check_age(seat: Seat, kind: int) -> Ending:
    reason = check_age(seat.world, kind)
    return (
        Ending.NONE if reason == Reason.OK else Ending.LATER_AGE if reason == Reason.LATER_AGE else Ending.BUILT_ALREADY
    )


@rule
def weigh_build(seat: Seat, task: Task, row: JobRow) -> Ending:
    params, kind = seat.world.params, task.subject
    if _check_age(seat, kind) != Ending.NONE:
        return _check_age(seat, kind)
    seen_its_land = seat.mind.terrains & params.stands_on[kind]
    if not (seen_its_land or may_explore(seat)):
        return Ending.NO_PLOT
    task.amount = 1
    for good in range(params.cost.shape[1]):
        task.load[good] = building_cost(params, seat.agent, kind, good)
        row.goods[good] = -min(task.load[good], seat.agent.inventory[good])
    walk = params.apart[kind] + (_TO_A_PLOT if seen_its_land else _TO_NEW_LAND)
    row.turns = 1 + (walk if task.x == NOWHERE else steps_to(seat, task.x, task.y))
    row.known, row.owned = count_known(seat, kind)
    row.suits = is_its_workshop(seat, kind)
    return weigh_load(seat, task, row)


@inline_rule
def _look_for_land(seat: Seat, kind: int) -> Ending:
    terrain = FERTILE
    while terrain < EDGE - 1 and not has_terrain(terrain, seat.world.params.stands_on[kind]):
        terrain += 1
    return Ending.NONE if explore(seat, terrain) == Ending.NONE else Ending.NO_PLOT


@rule
def do_build(seat: Seat) -> Ending:
    task, kind = seat.task, seat.task.subject
    shared = seat.world.recipes.crew[kind] > 0 and task.x == NOWHERE
    if _check_age(seat, kind) != Ending.NONE or (shared and count_known(seat, kind)[0] > seat.mind.known_at_start):
        return Ending.BUILT_ALREADY
    return put_up(seat, kind, task.x, task.y)


@inline_rule
def _fetch_cost(seat: Seat, kind: int) -> Ending:
    """DONE once it carries it all."""
    params, nearest, lacking = seat.world.params, NONE, 0
    for good in range(params.cost.shape[1]):
        missing = building_cost(params, seat.agent, kind, good) - seat.agent.inventory[good]
        if missing > 0 and (nearest == NONE or is_nearer(seat, good, nearest)):
            nearest, lacking = good, missing
    return Ending.DONE if nearest == NONE else fetch(seat, nearest, lacking, False)


@rule
def put_up(seat: Seat, kind: int, x: int, y: int) -> Ending:
    """Plan a turn toward a building at that place, or at the best that it knows."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    ending = _fetch_cost(seat, kind)
    if ending != Ending.DONE:
        return ending
    if x == NOWHERE:
        x, y = position_of(params, max(mind.plot, 0))
        if mind.plot == NOWHERE or mind.plot_for != kind or not is_fit_plot(seat, x, y, kind):
            mind.plot, mind.plot_for = search(seat, Goal.PLOT, 0, 0, kind, False), kind
            if mind.plot == NOWHERE:
                return _look_for_land(seat, kind)
            x, y = position_of(params, mind.plot)
    elif (
        cell_at(seat.world, x, y) != UNSEEN
        and distance(agent, x, y) < agent.sight
        and not is_fit_plot(seat, x, y, kind)
    ):
        return Ending.NO_PLOT
    ending = walk_to(seat, x, y, max(min(params.build_range, agent.sight - 1), 1))
    if ending != Ending.DONE:
        return ending
    if is_free(seat, x, y):
        return plan(seat, Verb.BUILD, kind, x, y, NOBODY)
    if distance(agent, x, y):  # someone stands there, and may stay
        mind.bad_plot_x, mind.bad_plot_y, mind.stuck = x, y, True
    return sidestep(seat, NOWHERE, NOWHERE)


@rule
def named_note(seat: Seat, task: Task) -> int:
    """Of the building at the task's place, or NONE if it knows of none there."""
    note = note_at(seat, index_at(seat.world.params, task.x, task.y))
    return note if note != NONE and stands(seat, note) else NONE


@inline_rule
def aim_at(seat: Seat, task: Task, note: int) -> int:
    """Make that building the task's place. Returns the steps to it."""
    task.x, task.y = seat.mind.note_x[note], seat.mind.note_y[note]
    return steps_to(seat, task.x, task.y)


@inline_rule
def _most_worn(seat: Seat) -> int:
    """Of those that it owns, works at, or deals at."""
    mind, worst, least = seat.mind, NONE, seat.world.params.max_durability
    for note in range(mind.note_count):
        kind = mind.note_kind[note]
        of_use = mind.note_owned[note] or seat.world.params.is_market[kind] or is_its_workshop(seat, kind)
        if of_use and likely_durability(seat, note) < least and stands(seat, note):
            worst, least = note, likely_durability(seat, note)
    return worst


@rule
def weigh_repair(seat: Seat, task: Task, row: JobRow) -> Ending:
    params, note = seat.world.params, _most_worn(seat) if task.x == NOWHERE else named_note(seat, task)
    if note == NONE or is_great_work(seat.world, seat.mind.note_kind[note]):
        return Ending.NOTHING_WORN
    wear = min(params.max_durability - likely_durability(seat, note), params.max_durability)
    task.amount = task.amount or max(wear // params.repair_amount, 1)
    row.turns, row.wear = aim_at(seat, task, note) + task.amount, ceil_div(PERCENT * wear, params.max_durability)
    row.known, row.owned = 1, seat.mind.note_owned[note]
    return Ending.NONE if wear else Ending.NOTHING_WORN


@rule
def do_repair(seat: Seat) -> Ending:
    task, note = seat.task, named_note(seat, seat.task)
    if note == NONE:
        return Ending.NO_BUILDING
    if likely_durability(seat, note) == seat.world.params.max_durability:
        return Ending.DONE
    ending = walk_to(seat, task.x, task.y, 1)
    return plan(seat, Verb.MAINTAIN, 0, task.x, task.y, NOBODY) if ending == Ending.DONE else ending


@inline_rule
def _room_in(seat: Seat, note: int, good: int) -> int:
    kind = seat.mind.note_kind[note]
    usable = seat.mind.note_usable[note] and not is_great_work(seat.world, kind) and stands(seat, note)
    return int(seat.world.recipes.capacity[kind, good] - likely_stock(seat, note, good, 0)) if usable else 0


@rule
def weigh_store(seat: Seat, task: Task, row: JobRow) -> Ending:
    """In a building of its own, unless the task names another."""
    mind, good = seat.mind, task.subject
    units = min(task.amount or seat.agent.inventory[good], seat.agent.inventory[good])
    if units == 0:
        return Ending.LACKS_GOODS
    best, rate = NONE if task.x == NOWHERE else named_note(seat, task), 0.0
    for note in range(mind.note_count if task.x == NOWHERE else 0):
        if mind.note_owned[note] and not mind.note_output[note]:
            its_rate = min(_room_in(seat, note, good), units) / (
                steps_to(seat, mind.note_x[note], mind.note_y[note]) + 3
            )
            best, rate = (note, its_rate) if its_rate > rate else (best, rate)
    if best == NONE or _room_in(seat, best, good) == 0:
        return Ending.NO_BUILDING
    task.amount = min(units, _room_in(seat, best, good))
    row.turns, row.goods[good] = aim_at(seat, task, best) + 1, -task.amount
    row.known, row.owned = 1, mind.note_owned[best]
    return Ending.NONE


@rule
def do_store(seat: Seat) -> Ending:
    task, note = seat.task, named_note(seat, seat.task)
    if note == NONE or _room_in(seat, note, task.subject) == 0 or seat.agent.inventory[task.subject] == 0:
        return Ending.DONE if seat.mind.done else Ending.NO_BUILDING
    return store_at(seat, task.x, task.y)


@rule
def store_at(seat: Seat, x: int, y: int) -> Ending:
    ending = walk_to(seat, x, y, 1)
    if ending != Ending.DONE:
        return ending
    plan(seat, Verb.STORE, seat.task.subject, x, y, NOBODY)
    seat.plan.gives[seat.task.subject] = seat.task.amount - seat.mind.done
    return Ending.NONE

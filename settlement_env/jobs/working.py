"""Working at a workshop or a great work, with the calling and waiting that a crew takes."""

from ..engine.actions.call import spot_to_call_for
from ..engine.actions.work import check_work
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import distance
from ..engine.data.kinds import NO_PROFESSION, NOBODY, REQUEST_HELP
from ..engine.data.reasons import Reason
from ..engine.data.shapes import NO_SPOT
from ..engine.data.state import UNKNOWN
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import batches, is_qualified, room_for
from ..engine.systems.ages import is_great_work, is_site
from ..engine.systems.knowledge import call_of
from .building import aim_at, count_known, named_note, store_at
from .fetching import best_source, fetch_load, weigh_load
from .memory import stands
from .menu import Ending, Habit, Kind
from .records import ACQUAINTANCES, NONE, NOWHERE, JobRow, Seat, Task
from .walking import explore, plan, recover, sidestep, steps_to, walk_to

_TALK = Habit.TALK.value
_LEFT_ALONE = 3  # turns that it waits for a crew that has broken up
_MAKING_WAY = 4  # turns between its steps aside while a large crew gathers
_CORNERS_X, _CORNERS_Y = (-1, 1, 1, -1), (-1, -1, 1, 1)
_TO_AN_UNKNOWN_SITE = 20  # steps


@rule
def _fellows(seat: Seat, kind: int, x: int, y: int, away: int) -> int:
    """Those in sight, at that distance from the building, who may work there."""
    mind, trade, count = seat.mind, seat.world.recipes.worked_by[kind], 0
    for place in range(ACQUAINTANCES):
        seen = mind.person[place] != NOBODY and mind.person_seen_on[place] == seat.world.state.turn
        there = max(abs(mind.person_x[place] - x), abs(mind.person_y[place] - y)) == away
        count += seen and there and (trade == NO_PROFESSION or trade == mind.person_profession[place])
    return count


@inline_rule
def _workshop(seat: Seat, kind: int) -> int:
    """The nearest for a lone worker. A crew's is where one last gathered, or else the one nearest the centre."""
    mind, best, least = seat.mind, NONE, 0
    for note in range(mind.note_count):
        if mind.note_kind[note] == kind and mind.note_usable[note] and stands(seat, note):
            x, y = mind.note_x[note], mind.note_y[note]
            cost = steps_to(seat, x, y)
            if seat.world.recipes.crew[kind] > 1:
                cost = abs(x - mind.centre_x) + abs(y - mind.centre_y) - 1000 * mind.note_met_on[note]
            if best == NONE or cost < least:
                best, least = note, cost
    return best


@inline_rule
def _shift(seat: Seat, task: Task, fetching: bool) -> int:
    """The turns of work that it can carry the goods for: those in hand and, if `fetching`, those that it can fetch."""
    world, agent, kind = seat.world, seat.agent, task.subject
    times = task.amount or world.params.max_cycles
    for good in range(len(agent.inventory)):
        takes = world.recipes.takes[kind, good]
        gain = world.recipes.makes[kind, good] * batches(world.params, world.recipes, agent, kind) - takes
        if gain > 0:
            times = min(times, room_for(world.params, agent, good) // gain)
        if takes:
            most, room = agent.inventory[good], room_for(world.params, agent, good)
            if fetching and room:
                steps = seat.mind.source_steps[good]
                note, units, _ = best_source(seat, good, room, steps, True)
                most += units if note != NONE or steps != NONE or most < takes else 0  # it searches only if it must
            times = min(times, most // takes)
    return int(times)


@rule
def weigh_work(seat: Seat, task: Task, row: JobRow) -> Ending:
    world, agent, kind = seat.world, seat.agent, task.subject
    if not is_qualified(world.recipes, agent, kind):
        return Ending.WRONG_PROFESSION
    note = _workshop(seat, kind) if task.x == NOWHERE else named_note(seat, task)
    if note == NONE or seat.mind.note_kind[note] != kind or not seat.mind.note_usable[note]:
        return Ending.NO_BUILDING
    walk, crew = aim_at(seat, task, note), world.recipes.crew[kind]
    fellows = _fellows(seat, kind, task.x, task.y, 1) if crew > 1 else 0
    times, in_hand = _shift(seat, task, True), _shift(seat, task, False)
    if times == 0:
        for good in range(len(agent.inventory)):
            if world.recipes.makes[kind, good] * batches(world.params, world.recipes, agent, kind) > room_for(
                world.params, agent, good
            ):
                return Ending.NO_ROOM
        return Ending.LACKS_GOODS
    # It does not go for more when it has most of a load, or could start at once.
    if 2 * in_hand >= times or (in_hand and walk == 0 and fellows >= crew - 1):
        times = in_hand
    task.amount, row.turns, row.hands = times, walk + times, max(crew - 1 - fellows, 0)
    for good in range(len(agent.inventory)):
        task.load[good] = world.recipes.takes[kind, good] * times
        made = world.recipes.makes[kind, good] * batches(world.params, world.recipes, agent, kind) * times
        row.goods[good] = made - min(task.load[good], agent.inventory[good])
    row.known, row.owned = count_known(seat, kind)
    row.suits = True
    return weigh_load(seat, task, row)


@rule
def call_out(seat: Seat) -> bool:
    """Plan a call about the building beside it, if it may make one."""
    if seat.task.skipped_habits & _TALK or spot_to_call_for(seat.world, seat.agent) == NO_SPOT:
        return False
    plan(seat, Verb.COMMUNICATE, REQUEST_HELP, 0, 0, NOBODY)
    return True


@rule
def _work_at(seat: Seat, kind: int, x: int, y: int) -> Ending:
    """While hands are lacking it tries anyway, which costs nothing, in case the last one comes on this turn."""
    world, mind, crew = seat.world, seat.mind, seat.world.recipes.crew[kind]
    ending = walk_to(seat, x, y, 1)
    if ending != Ending.DONE:
        return ending
    mind.arrived = True
    reason = check_work(world, seat.agent, x, y)
    if reason == Reason.NO_INPUTS or reason == Reason.NO_ROOM or (mind.done and mind.waited >= _LEFT_ALONE):
        return Ending.DONE if mind.done else Ending.LACKS_GOODS
    if crew > 1 and not mind.done:
        short = _fellows(seat, kind, x, y, 1) < crew - 1
        due = 3 * (world.state.turn - mind.called_on) >= 2 * world.params.call_turns
        if (short or mind.waited >= _LEFT_ALONE) and due and call_out(seat):
            return Ending.NONE
        if short and world.state.night and 2 * seat.agent.energy < world.params.max_energy:
            return recover(seat)
        if short and crew > 2 and mind.waited % _MAKING_WAY == _MAKING_WAY - 1 and _fellows(seat, kind, x, y, 2):
            return sidestep(seat, x, y)  # someone may be held up behind
    return plan(seat, Verb.WORK, 0, x, y, NOBODY)


@inline_rule
def _follow_the_call(seat: Seat) -> None:
    """Of two who wait at different workshops, the one in the later seat goes over."""
    agent, task = seat.agent, seat.task
    if len(agent.call_lacks) and agent.called_by != NOBODY and agent.call_kind == task.subject and not seat.mind.done:
        fresh = agent.called_on >= seat.mind.began_on
        if fresh and (agent.called_by < agent.seat or not seat.mind.arrived):
            task.x, task.y = agent.landmark_x[call_of(agent)], agent.landmark_y[call_of(agent)]


@rule
def do_work(seat: Seat) -> Ending:
    _follow_the_call(seat)
    if named_note(seat, seat.task) == NONE:
        return Ending.NO_BUILDING
    ending = fetch_load(seat)
    return ending if ending == Ending.NONE else _work_at(seat, seat.task.subject, seat.task.x, seat.task.y)


@rule
def _site(seat: Seat) -> int:
    for note in range(seat.mind.note_count):
        if is_site(seat.world, seat.mind.note_kind[note]) and stands(seat, note):
            return note
    return NONE


@inline_rule
def _steps_to_site(seat: Seat, row: JobRow) -> int:
    note = _site(seat)
    row.known = note != NONE
    return _TO_AN_UNKNOWN_SITE if note == NONE else steps_to(seat, seat.mind.note_x[note], seat.mind.note_y[note])


@rule
def _look_for_the_site(seat: Seat) -> Ending:
    """It goes once round the centre, at the distance where the site would be, and then into unseen land."""
    mind, params = seat.mind, seat.world.params
    away = max(params.apart[params.works[seat.world.state.age]], params.day_sight)
    while mind.corner <= len(_CORNERS_X):
        corner = (mind.corner + seat.agent.seat) % len(_CORNERS_X)
        x = min(max(mind.centre_x + away * _CORNERS_X[corner], 0), params.width - 1)
        y = min(max(mind.centre_y + away * _CORNERS_Y[corner], 0), params.height - 1)
        if walk_to(seat, x, y, 2) == Ending.NONE:
            return Ending.NONE
        mind.corner += 1
    if explore(seat, NONE) == Ending.NONE:
        return Ending.NONE
    mind.corner = 0
    return Ending.NO_WAY


@inline_rule
def _check_site(seat: Seat) -> Ending:
    """All know whether the site is laid out, though not where."""
    return Ending.NO_SITE if len(seat.agent.site_lacks) == 0 or seat.world.state.site_x == UNKNOWN else Ending.NONE


@inline_rule
def _check_delivery(seat: Seat, good: int) -> Ending:
    if _check_site(seat) != Ending.NONE:
        return Ending.NO_SITE
    if seat.agent.site_lacks[good] == 0:
        return Ending.NOT_NEEDED
    return Ending.NONE if seat.agent.inventory[good] else Ending.LACKS_GOODS


@rule
def weigh_deliver(seat: Seat, task: Task, row: JobRow) -> Ending:
    good, ending = task.subject, _check_delivery(seat, task.subject)
    if ending == Ending.NONE:
        held = seat.agent.inventory[good]
        task.amount = min(task.amount or held, held, seat.agent.site_lacks[good])
        row.turns, row.goods[good] = _steps_to_site(seat, row) + 2, -task.amount
    return ending


@rule
def do_deliver(seat: Seat) -> Ending:
    ending, note = _check_delivery(seat, seat.task.subject), _site(seat)
    if ending != Ending.NONE:
        return Ending.DONE if seat.mind.done else ending
    return _look_for_the_site(seat) if note == NONE else store_at(seat, seat.mind.note_x[note], seat.mind.note_y[note])


@inline_rule
def _check_finish(seat: Seat) -> Ending:
    for good in range(len(seat.agent.site_lacks)):
        if seat.agent.site_lacks[good] and _check_site(seat) == Ending.NONE:
            return Ending.SITE_LACKS_GOODS
    return _check_site(seat)


@rule
def weigh_finish(seat: Seat, task: Task, row: JobRow) -> Ending:
    ending = _check_finish(seat)
    if ending == Ending.NONE:
        task.amount, task.subject = 1, seat.world.params.works[seat.world.state.age]
        note, crew = _site(seat), seat.world.recipes.crew[task.subject]
        there = 0 if note == NONE else _fellows(seat, task.subject, seat.mind.note_x[note], seat.mind.note_y[note], 1)
        row.turns, row.hands = _steps_to_site(seat, row) + 1, max(crew - 1 - there, 0)
    return ending


@rule
def do_finish(seat: Seat) -> Ending:
    if not is_site(seat.world, seat.task.subject):
        return Ending.DONE
    note = _site(seat)
    if note == NONE:
        return _look_for_the_site(seat)
    return _work_at(seat, seat.task.subject, seat.mind.note_x[note], seat.mind.note_y[note])


@rule
def weigh_answer(seat: Seat, task: Task, row: JobRow) -> Ending:
    """The task becomes the work that the call asks for."""
    agent = seat.agent
    if len(agent.call_lacks) == 0 or agent.called_by == NOBODY:
        return Ending.NO_CALL
    task.subject, task.x, task.y = agent.call_kind, agent.landmark_x[call_of(agent)], agent.landmark_y[call_of(agent)]
    if is_great_work(seat.world, task.subject):
        task.kind = Kind.FINISH
        ending = weigh_finish(seat, task, row) if is_site(seat.world, task.subject) else Ending.NO_CALL
    else:
        task.kind = Kind.WORK
        ending = weigh_work(seat, task, row) if seat.world.recipes.crew[task.subject] > 1 else Ending.NO_CALL
    if distance(agent, task.x, task.y) > agent.sight:
        row.hands = max(agent.call_hands - 1, 0)
    return ending

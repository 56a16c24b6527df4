"""Jobs with other agents: finding them, and giving, swapping, greeting or learning."""

from ..engine.actions.communicate import check_communicate
from ..engine.actions.profession import check_specialize
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.kinds import NO_PROFESSION, NOBODY, PROPOSE_TRADE, SOCIAL
from ..engine.data.reasons import Reason
from ..engine.data.state import PerGood
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import room_for
from .memory import in_sight, likely_goods, place_of
from .menu import Ending, Kind
from .records import ACQUAINTANCES, NOWHERE, JobRow, Seat, Task
from .walking import plan, recover, steps_to, walk_to

_PATIENCE = 12  # turns that it spends on finding the next person
_TO_THE_LOST = 10  # steps that it expects, to someone whose place it does not know
_TO_THE_NEXT = 3  # turns for each further person


@rule
def _steps_to_person(seat: Seat, place: int) -> int:
    mind = seat.mind
    if mind.person_x[place] == NOWHERE:
        return _TO_THE_LOST + steps_to(seat, mind.centre_x, mind.centre_y)
    unseen_for = seat.world.state.turn - mind.person_seen_on[place]
    return steps_to(seat, mind.person_x[place], mind.person_y[place]) + min(unseen_for, _TO_THE_LOST)


@inline_rule
def _steps_to_seat(seat: Seat, other: int) -> int:
    return _steps_to_person(seat, place_of(other)) if seat.mind.person[place_of(other)] == other else _TO_THE_LOST


@rule
def _approach(seat: Seat, other: int, reach: int) -> Ending:
    """It goes to where it last saw them, and then waits at the centre, where everyone comes by."""
    mind, place = seat.mind, place_of(other)
    if mind.person[place] == other and mind.person_x[place] != NOWHERE:
        seen = in_sight(seat, other)
        ending = walk_to(seat, mind.person_x[place], mind.person_y[place], min(reach, seat.agent.sight) if seen else 1)
        if ending == Ending.NONE or (seen and ending == Ending.DONE):
            return ending
        mind.person_x[place] = NOWHERE
    return Ending.NONE if walk_to(seat, mind.centre_x, mind.centre_y, 2) == Ending.NONE else recover(seat)


@rule
def has_a_use_for(seat: Seat, profession: int, good: int) -> bool:
    """Whether a recipe that is open to that profession in this age takes the good."""
    recipes, params, found = seat.world.recipes, seat.world.params, False
    for kind in range(len(recipes.crew)):
        if recipes.takes[kind, good] and params.age_of[kind] <= seat.world.state.age:
            found |= recipes.worked_by[kind] == NO_PROFESSION or recipes.worked_by[kind] == profession
    return found


@inline_rule
def _is_consumed(seat: Seat, good: int) -> bool:
    params = seat.world.params
    found = good == params.food or good == params.water
    for comfort in range(len(params.comforts)):
        found |= params.comforts[comfort] == good
    return found


@inline_rule
def _is_in_want(seat: Seat, task: Task, place: int, for_all: bool) -> bool:
    """Whether the job is for someone like that: one who is short of the good, not yet greeted today, or a colleague."""
    mind, params, turn = seat.mind, seat.world.params, seat.world.state.turn
    if task.kind == Kind.GREET:
        return bool(mind.person_greeted_on[place] // params.day_length != turn // params.day_length)
    if task.kind == Kind.TRAIN:
        return bool(mind.person_profession[place] == seat.agent.profession)
    if not (for_all or has_a_use_for(seat, mind.person_profession[place], task.subject)):
        return False
    return 2 * likely_goods(seat, place, task.subject) < params.market_lot[task.subject]


@rule
def _choose_person(seat: Seat, task: Task) -> tuple[int, int]:
    """The nearest in want, or else the nearest of all, or NOBODY; and how many are in want."""
    mind, best, least, wanting = seat.mind, NOBODY, 0, 0
    for_all = task.kind == Kind.GIVE and _is_consumed(seat, task.subject)
    for place in range(ACQUAINTANCES):
        if mind.person[place] != NOBODY:
            in_want = _is_in_want(seat, task, place, for_all)
            cost, wanting = _steps_to_person(seat, place) - 1000 * in_want, wanting + in_want
            if best == NOBODY or cost < least:
                best, least = mind.person[place], cost
    return best, wanting


@rule
def weigh_visit(seat: Seat, task: Task, row: JobRow) -> Ending:
    """A gift is a lot to each who is short of the good, for as long as the giver keeps one; or one lot to anybody."""
    agent, params, good = seat.agent, seat.world.params, task.subject
    if task.kind == Kind.GIVE and agent.inventory[good] == 0:
        return Ending.LACKS_GOODS
    untrainable = agent.profession == NO_PROFESSION or agent.trained_today or agent.level == params.max_level
    if task.kind == Kind.TRAIN and (untrainable or params.dealt_count):
        return Ending.NOT_ALLOWED
    other, wanting = _choose_person(seat, task) if task.partner == NOBODY else (task.partner, 1)
    if other == NOBODY or other == agent.seat or (task.kind != Kind.GIVE and wanting == 0):
        return Ending.NOBODY_THERE
    people = wanting if task.kind == Kind.GREET else 1
    if task.kind == Kind.GIVE:
        lot, held = params.market_lot[good], agent.inventory[good]
        people = max(min(wanting, held // lot - 1), 1)
        task.amount = min(task.amount or people * lot, held)
        row.goods[good] = -task.amount
    else:
        task.amount = people
    row.turns, row.known = _steps_to_seat(seat, other) + 1 + _TO_THE_NEXT * (people - 1), wanting
    return Ending.NONE


@rule
def do_visit(seat: Seat) -> Ending:
    mind, task, params, good = seat.mind, seat.task, seat.world.params, seat.task.subject
    other, wanting = _choose_person(seat, task) if task.partner == NOBODY else (task.partner, 1)
    given_up = other == NOBODY or (task.partner == NOBODY and mind.waited >= _PATIENCE)
    if given_up or (mind.done and wanting == 0) or (task.kind == Kind.GIVE and seat.agent.inventory[good] == 0):
        return Ending.DONE if mind.done else Ending.NOBODY_THERE
    if task.kind == Kind.GREET:
        ending = _approach(seat, other, params.talk_range)
        return plan(seat, Verb.COMMUNICATE, SOCIAL, 0, 0, other) if ending == Ending.DONE else ending
    if task.kind == Kind.TRAIN:
        ending = _approach(seat, other, params.profession_range)
        return plan(seat, Verb.TRAIN, 0, 0, 0, other) if ending == Ending.DONE else ending
    ending = _approach(seat, other, params.trade_range)
    if ending != Ending.DONE:
        return ending
    units = min(task.amount - mind.done, seat.agent.inventory[good], room_for(params, seat.world.agents[other], good))
    if units == 0:
        return Ending.DONE if mind.done else Ending.NOBODY_THERE
    plan(seat, Verb.TRADE, 0, 0, 0, other)
    seat.plan.gives[good] = units if task.partner != NOBODY else min(units, params.market_lot[good])
    return Ending.NONE


@inline_rule
def _check_terms(seat: Seat, gives: PerGood, takes: PerGood) -> Ending:
    for good in range(len(seat.agent.inventory)):
        if gives[good] > seat.agent.inventory[good]:
            return Ending.LACKS_GOODS
        if takes[good] > room_for(seat.world.params, seat.agent, good):
            return Ending.NO_ROOM
    return Ending.NONE


@rule
def weigh_trade(seat: Seat, task: Task, row: JobRow) -> Ending:
    """Accepting or declining the offer that it holds, or making one of its own."""
    mind = seat.mind
    if task.kind != Kind.SWAP:
        if mind.offer_from == NOBODY or (task.partner != NOBODY and task.partner != mind.offer_from):
            return Ending.NO_OFFER
        task.partner = mind.offer_from
    elif task.partner == NOBODY or task.partner == seat.agent.seat:
        return Ending.NOBODY_THERE
    for good in range(len(task.gives)):
        if task.kind == Kind.ACCEPT:
            task.gives[good], task.takes[good] = mind.offer_takes[good], mind.offer_gives[good]
        row.goods[good] = task.takes[good] - task.gives[good]
    task.amount, row.known = 1, 1
    row.turns = 1 if task.kind == Kind.DECLINE else _steps_to_seat(seat, task.partner) + 1
    return _check_terms(seat, task.gives, task.takes)


@inline_rule
def _offer_stands(seat: Seat) -> bool:
    """With the terms that the agent accepted."""
    mind, task = seat.mind, seat.task
    same = mind.offer_from == task.partner
    for good in range(len(task.gives)):
        same &= task.gives[good] == mind.offer_takes[good] and task.takes[good] == mind.offer_gives[good]
    return same


@rule
def do_trade(seat: Seat) -> Ending:
    task, params = seat.task, seat.world.params
    if task.kind == Kind.DECLINE:
        ending = _approach(seat, task.partner, params.talk_range) if seat.mind.offer_from != NOBODY else Ending.NO_OFFER
        return plan(seat, Verb.COMMUNICATE, PROPOSE_TRADE, 0, 0, task.partner) if ending == Ending.DONE else ending
    if task.kind == Kind.ACCEPT and not _offer_stands(seat):
        return Ending.NO_OFFER
    if seat.mind.arrived:  # its own offer is made
        return recover(seat) if seat.agent.offer_to == task.partner else Ending.REFUSED
    ending = _check_terms(seat, task.gives, task.takes)
    ending = _approach(seat, task.partner, params.trade_range) if ending == Ending.NONE else ending
    if ending != Ending.DONE:
        return ending
    plan(seat, Verb.TRADE, 0, 0, 0, task.partner)
    for good in range(len(task.gives)):
        seat.plan.gives[good], seat.plan.takes[good] = task.gives[good], task.takes[good]
    return Ending.NONE


@rule
def speak(seat: Seat) -> bool:
    """Plan the words that go with the job, once their listener is in earshot."""
    task, agent = seat.task, seat.agent
    listener = task.listener
    if listener == NOBODY and agent.neighbor_count:
        listener = int(agent.neighbors[0])
    if listener == NOBODY or check_communicate(seat.world, agent, SOCIAL, listener, task.text_length) != Reason.OK:
        return False
    plan(seat, Verb.COMMUNICATE, PROPOSE_TRADE if task.kind == Kind.DECLINE else SOCIAL, 0, 0, listener)
    seat.plan.text_length = task.text_length
    return True


@rule
def weigh_specialize(seat: Seat, task: Task, row: JobRow) -> Ending:
    reason, recipes = check_specialize(seat.world, seat.agent, task.subject), seat.world.recipes
    task.amount, row.turns = 1, 1
    for kind in range(len(recipes.crew)):
        row.suits = row.suits or (recipes.crew[kind] > 0 and recipes.worked_by[kind] == task.subject)
    agent = seat.agent
    barred = agent.specialized_today or agent.profession == task.subject or seat.world.state.turn < agent.may_change_on
    return Ending.NONE if reason == Reason.OK or (reason == Reason.TIRED and not barred) else Ending.NOT_ALLOWED

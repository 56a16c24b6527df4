"""A job from turn to turn: taking it up, counting what it has done, and ending or interrupting it."""

from ..engine.actions.civic import is_civic
from ..engine.actions.trade import units
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import index_at
from ..engine.data.kinds import DONE, NOBODY, PROPOSE_TRADE, REQUEST_HELP
from ..engine.data.reasons import Reason
from ..engine.data.state import Order
from ..engine.data.verbs import Verb
from ..engine.perception.arrays import message_type_from
from ..engine.systems.abilities import energy_cost, is_hungry
from ..engine.systems.ages import is_great_work
from .building import count_known
from .choosing import do, weigh, write_task
from .civic import strike_off_an_act
from .memory import in_sight, note_at, place_of
from .menu import Ending, Habit, Kind
from .people import speak
from .providing import provide
from .records import LONG_AGO, NONE, NOWHERE, JobRow, Seat, Task
from .walking import plan, recover
from .working import call_out

_SLEEP, _PROVIDE = Habit.SLEEP.value, Habit.PROVIDE.value
_BLOCKED_TURNS = 3
_LEEWAY = 1.5  # times the turns in its row
_DEEDS = tuple(verb.value for verb in (Verb.BUILD, Verb.WORK, Verb.MAINTAIN, Verb.SPECIALIZE, Verb.TRAIN))


@rule
def take_up(seat: Seat, row: JobRow) -> Ending:
    """Begin the seat's task. Returns why it is impossible, or NONE."""
    mind = seat.mind
    mind.began_on, mind.loaded = seat.world.state.turn, 0
    mind.done = mind.blocked = mind.waited = mind.path_left = mind.heard_a_call = 0
    mind.arrived = mind.has_news = False
    mind.plot, mind.fetching = NOWHERE, NONE if mind.providing == NONE else mind.fetching
    for good in range(len(mind.moved)):
        mind.moved[good] = 0
    if seat.task.kind == Kind.BUILD:
        mind.known_at_start = count_known(seat, seat.task.subject)[0]
    ending = Ending.NOTHING_TO_CONTINUE if seat.task.kind == Kind.CONTINUE else weigh(seat, seat.task, row)
    mind.allowance = int(_LEEWAY * row.turns * (row.known > 0))
    return ending


@inline_rule
def _is_at_work(seat: Seat) -> bool:
    """Whether others would be kept waiting if it turned aside."""
    kind = seat.task.kind
    return kind == Kind.ACCEPT or kind == Kind.DECLINE or (seat.mind.arrived and seat.mind.waited < _BLOCKED_TURNS)


@rule
def look_after_itself(seat: Seat) -> bool:
    """Whether the next turn goes on its food or water."""
    return not seat.task.skipped_habits & _PROVIDE and provide(seat, _is_at_work(seat))


@rule
def rest_if_need_be(seat: Seat) -> None:
    """Put off an order that it is too tired for. Begin each day rested."""
    world, agent, params = seat.world, seat.agent, seat.world.params
    last_chance = world.state.night and (world.state.hour + 1) % params.day_length == params.dawn_hour
    worth_it = 10 * agent.energy < 7 * params.max_energy and not is_hungry(params, agent)
    if last_chance and worth_it and not seat.task.skipped_habits & _SLEEP and world.state.turn + 1 < params.max_cycles:
        plan(seat, Verb.REST, 0, 0, 0, NOBODY)
    elif agent.energy < energy_cost(params, agent, seat.plan.verb):
        recover(seat)


@inline_rule
def _is_a_notice(seat: Seat) -> bool:
    return seat.task.kind == Kind.CIVIC and seat.world.params.entry_verb[seat.task.subject] == Verb.POST


@inline_rule
def _why_the_day_ended(seat: Seat) -> Ending:
    kind, mind = seat.task.kind, seat.mind
    if mind.done and (kind == Kind.DELIVER or kind == Kind.STORE or kind == Kind.BUY or kind == Kind.SELL):
        return Ending.DONE
    return Ending.NO_CREW if mind.arrived and not mind.done and kind != Kind.SWAP else Ending.OUT_OF_TIME


@rule
def plan_the_turn(seat: Seat) -> Ending:
    """Returns why the job is over, or NONE with an order planned."""
    mind, task = seat.mind, seat.task
    mind.stuck = False
    if not (mind.has_news and call_out(seat)) and not (task.text_length and not _is_a_notice(seat) and speak(seat)):
        if mind.done >= task.amount:
            return Ending.DONE
        if mind.blocked >= _BLOCKED_TURNS:
            return Ending.BLOCKED
        if seat.world.state.turn - mind.began_on >= seat.world.params.day_length:
            return _why_the_day_ended(seat)
        ending = Ending.NONE if look_after_itself(seat) else do(seat)
        if ending != Ending.NONE:
            return ending
    rest_if_need_be(seat)
    return Ending.NONE


@inline_rule
def _units_done(seat: Seat, order: Order) -> int:
    """How much of the task's amount a successful order makes up."""
    kind, verb, subject = seat.task.kind, order.verb, seat.task.subject
    if kind == Kind.FETCH:
        return int(order.moved[subject])
    if kind == Kind.BUY or kind == Kind.SELL:
        return abs(order.moved[subject]) * (verb == Verb.MARKET)
    if kind == Kind.DELIVER or kind == Kind.STORE or kind == Kind.GIVE:
        return max(-order.moved[subject], 0)
    if kind == Kind.GREET or kind == Kind.DECLINE:
        return verb == Verb.COMMUNICATE and (seat.task.partner == NOBODY or seat.task.partner == order.partner)
    if kind == Kind.ACCEPT or kind == Kind.SWAP:
        return verb == Verb.TRADE and seat.agent.offer_to != order.partner
    if kind == Kind.IDLE or kind == Kind.EXPLORE:
        return 1
    if kind == Kind.CIVIC:
        return is_civic(order)
    return verb in _DEEDS and (verb != Verb.BUILD or (kind == Kind.BUILD and order.kind == subject))


@inline_rule
def _is_a_pause(order: Order) -> bool:
    return order.verb == Verb.REST or order.verb == Verb.WAIT or order.verb == Verb.PLAN


@rule
def take_stock(seat: Seat, order: Order) -> None:
    """After a turn of the job, with how its order went."""
    world, mind, task = seat.world, seat.mind, seat.task
    if strike_off_an_act(task, order):
        return
    worked = order.outcome == DONE
    gained = _units_done(seat, order) if worked else 0
    mind.done += gained
    mind.allowance += mind.providing != NONE
    mind.waited = 0 if gained else mind.waited + (order.verb != Verb.REST and mind.providing == NONE)
    if mind.stuck or not (worked or order.reason == Reason.SHORT_OF_HANDS):
        mind.blocked += 1
    elif not _is_a_pause(order):
        mind.blocked = 0
    if not mind.arrived and (task.kind == Kind.WORK or task.kind == Kind.FINISH):
        mind.waited = 0
    if order.verb == Verb.BUILD and not worked:
        mind.bad_plot_x, mind.bad_plot_y = order.x, order.y
    mind.has_news = mind.has_news and _is_a_pause(order)
    if not worked:
        return
    for good in range(len(mind.moved)):
        mind.moved[good] += order.moved[good]
    if order.verb == Verb.POST:
        task.text_length = 0
    elif order.verb == Verb.COMMUNICATE:
        task.text_length = 0 if order.text_length else task.text_length
        if order.kind == REQUEST_HELP:
            mind.called_on = world.state.turn
        else:
            mind.person_greeted_on[place_of(order.partner)] = world.state.turn - 1
        if order.kind == PROPOSE_TRADE:
            mind.offer_from = NOBODY
    elif order.verb == Verb.WORK and note_at(seat, index_at(world.params, order.x, order.y)) != NONE:
        mind.note_met_on[note_at(seat, index_at(world.params, order.x, order.y))] = world.state.turn
    elif order.verb == Verb.TRADE and task.kind == Kind.SWAP:
        mind.arrived = True
    if gained and (task.kind == Kind.DELIVER or (task.kind == Kind.BUILD and is_great_work(world, task.subject))):
        mind.has_news = True


@inline_rule
def _offer_was_taken(seat: Seat) -> bool:
    agent, mind = seat.agent, seat.mind
    taken = agent.offer_to == NOBODY and seat.world.state.turn <= mind.offered_until
    mind.offered_until = LONG_AGO if agent.offer_to == NOBODY else agent.offer_until
    return bool(taken)


@inline_rule
def _was_turned_down(seat: Seat) -> bool:
    partner = seat.task.partner
    return (
        in_sight(seat, partner)
        and message_type_from(seat.world, seat.agent, seat.world.agents[partner]) == PROPOSE_TRADE
    )


@inline_rule
def _hears_a_call(seat: Seat, trial: Task, row: JobRow) -> bool:
    """The first of this job that it could answer, unless it is about that work already."""
    agent, task = seat.agent, seat.task
    if len(agent.call_lacks) == 0 or agent.called_by == NOBODY or agent.called_on != seat.world.state.turn - 1:
        return False
    about_it = (task.kind == Kind.WORK or task.kind == Kind.FINISH) and task.subject == agent.call_kind
    if (
        about_it
        or task.kind == Kind.FINISH
        or (seat.mind.heard_a_call and not is_great_work(seat.world, agent.call_kind))
    ):
        return False
    if seat.mind.heard_a_call > 1:
        return False
    write_task(trial, Kind.ANSWER.value, 0)
    if weigh(seat, trial, row) != Ending.NONE:
        return False
    seat.mind.heard_a_call = 1 + is_great_work(seat.world, agent.call_kind)
    return True


@rule
def interruption(seat: Seat, noticed: Ending, trial: Task, row: JobRow) -> Ending:
    """Call on every turn, with what the agent noticed of those in sight. A swap is over once it is answered."""
    agent, mind, task = seat.agent, seat.mind, seat.task
    new_age, mind.age = mind.age != seat.world.state.age, seat.world.state.age
    taken, was_given = _offer_was_taken(seat), units(agent.inventory) > mind.carried
    mind.carried, mind.corner = units(agent.inventory), 0 if new_age else mind.corner
    if not mind.busy:
        return Ending.NONE
    if task.kind == Kind.SWAP and mind.arrived and taken:
        for good in range(len(mind.moved)):
            mind.moved[good] += task.takes[good] - task.gives[good]
        return Ending.DONE
    if task.kind == Kind.SWAP and mind.arrived and _was_turned_down(seat):
        return Ending.REFUSED
    if noticed != Ending.NONE:
        return noticed
    if taken:
        return Ending.OFFER_ANSWERED
    if new_age:
        return Ending.NEW_AGE
    if _hears_a_call(seat, trial, row):
        return Ending.CALL
    idle = task.kind == Kind.IDLE and units(seat.world.orders[agent.seat].moved) == 0
    return Ending.DONE if idle and was_given else Ending.NONE

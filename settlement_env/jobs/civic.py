"""The institutions by jobs: a job of one turn for each of their flat actions, and acts that go before any job."""

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.civics import LEDGER, TERMS
from ..engine.data.conduct import Conduct
from ..engine.data.kinds import NOBODY
from ..engine.data.orders import give_order
from ..engine.data.reasons import Reason
from ..engine.data.state import Order
from ..engine.data.verbs import Verb
from ..engine.perception.civics import check_entry, fill_in_terms, pledge_on_menu, seat_on_line
from ..engine.systems.abilities import PERCENT
from ..engine.systems.treasury import bounty_on, fortune, in_force, worth_of
from .menu import Ending
from .records import ACT_FIELDS, AT_STAKE, BEHIND, NONE, PROMISED, RATE, JobRow, Seat, Task

_FIRST_VERB, _DELIVERED = Verb.POST.value, Conduct.DELIVERED.value
_PENDING, _PARTNER, _TEXT_LENGTH, _FIRST_TERM = map(ACT_FIELDS.index, ("pending", "partner", "text_length", TERMS[0]))


@inline_rule
def _behind(seat: Seat, other: int) -> int:
    """By the ledger: the units that the living have delivered on average, less the other's."""
    world, total = seat.world, 0
    for agent in world.agents:
        total += agent.has_done[_DELIVERED] * agent.alive
    return int(total // world.state.living - world.agents[other].has_done[_DELIVERED]) * in_force(world, LEDGER)


@rule
def weigh_civic(seat: Seat, task: Task, row: JobRow) -> Ending:
    """The task's subject is its entry of the flat menu."""
    world, agent, params = seat.world, seat.agent, seat.world.params
    verb, kind = int(params.entry_verb[task.subject]), int(params.entry_kind[task.subject])
    if check_entry(world, agent, verb, kind) != Reason.OK:
        return Ending.OUT_OF_ORDER
    task.amount, row.turns = 1, 1
    if verb == Verb.PLEDGE:
        units, stake, _, total = pledge_on_menu(world, kind)
        row.goods[params.money], row.hands = -stake, total // units
        row.civic[PROMISED], row.civic[AT_STAKE] = units, stake
    elif verb == Verb.FINE:
        row.goods[params.money], row.civic[AT_STAKE] = -params.fine_cost, params.fine_cost * params.fine_ratio
        row.civic[BEHIND] = _behind(seat, seat_on_line(world, agent, kind))
    elif verb == Verb.VOTE:
        row.civic[RATE], row.civic[AT_STAKE] = kind, fortune(world, agent) * kind // PERCENT
    return Ending.NONE


@rule
def weigh_returns(seat: Seat, task: Task, row: JobRow) -> None:
    """What a delivery would bring: the bounty, and the stake of a pledge that it would keep."""
    world, agent = seat.world, seat.agent
    returned = agent.stake * (0 < agent.to_deliver <= task.amount)
    row.goods[world.params.money] += bounty_on(world, worth_of(world, task.subject, task.amount)) + returned
    row.civic[PROMISED], row.civic[AT_STAKE] = -min(agent.to_deliver, task.amount), -returned
    row.civic[BEHIND] = _behind(seat, agent.seat)


@rule
def do_civic(seat: Seat) -> Ending:
    params, entry = seat.world.params, seat.task.subject
    give_order(seat.plan, params.entry_verb[entry], params.entry_kind[entry], 0, 0, NOBODY)
    fill_in_terms(seat.world, seat.agent, seat.plan)
    seat.plan.text_length = seat.task.text_length if seat.plan.verb == Verb.POST else 0
    return Ending.NONE


@inline_rule
def next_act(task: Task) -> int:
    """The first of its acts that is still to be done, or NONE."""
    for act in range(len(task.acts)):
        if task.acts[act, _PENDING]:
            return act
    return NONE


@rule
def plan_an_act(seat: Seat) -> None:
    task, act = seat.task, next_act(seat.task)
    give_order(seat.plan, _FIRST_VERB + act, 0, 0, 0, task.acts[act, _PARTNER])
    seat.plan.text_length = task.acts[act, _TEXT_LENGTH]
    for term in range(len(seat.plan.terms)):
        seat.plan.terms[term] = task.acts[act, _FIRST_TERM + term]


@inline_rule
def strike_off_an_act(task: Task, order: Order) -> bool:
    """Returns whether the order was one. Each is tried once, and how it goes does not affect the job."""
    act = next_act(task)
    if act == NONE or order.verb != _FIRST_VERB + act:
        return False
    task.acts[act, _PENDING] = False
    return True


@inline_rule
def copy_acts(task: Task, source: Task) -> None:
    for act in range(len(task.acts)):
        for field in range(len(ACT_FIELDS)):
            task.acts[act, field] = source.acts[act, field]


@inline_rule
def clear_acts(task: Task) -> None:
    for act in range(len(task.acts)):
        task.acts[act, _PENDING] = False

"""The institutions as a network meets them: their entries on the flat menu, and their part of the status."""

from ..actions.civic import check_fine, check_pledge, check_post, check_vote
from ..compiling.jit import inline_rule, rule
from ..data.civics import AMOUNT, BALLOTS, DAYS, FREE, LEVY, LINE_SCALE, LINES, MATCHED, MENU_PLEDGES, STAKE, TOTAL
from ..data.kinds import NOBODY
from ..data.reasons import Reason
from ..data.shapes import NO_SPOT
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import PERCENT
from ..systems.prosperity import saturate
from ..systems.treasury import in_force
from .layout import Status

_LINE_COUNT, _PLEDGE_COUNT = len(LINES), len(MENU_PLEDGES)


@inline_rule
def seat_on_line(world: World, agent: AgentRecord, line: int) -> int:
    founders = len(world.agents)
    return agent.seat + line - founders * (agent.seat + line >= founders) if line < founders else NOBODY


@inline_rule
def pledge_on_menu(world: World, kind: int) -> tuple[int, int, int, int]:
    """Its terms. One that is matched waits for as much from each of half the founders."""
    params, units = world.params, int(world.params.pledge_lot)
    total = units * (len(world.agents) // 2) * (kind == MATCHED)
    return units, int(params.stake) * (kind != FREE), int(params.pledge_days), total


@inline_rule
def check_entry(world: World, agent: AgentRecord, verb: int, kind: int) -> Reason:
    if verb == Verb.POST:
        return check_post(world, agent, 0)
    if verb == Verb.PLEDGE:
        units, stake, days, total = pledge_on_menu(world, kind)
        return check_pledge(world, agent, units, stake, days, total)
    if verb == Verb.FINE:
        return check_fine(world, agent, seat_on_line(world, agent, kind), world.params.fine_cost)
    return check_vote(world, agent, kind)


@inline_rule
def _offer_each(world: World, agent: AgentRecord, verb: Verb, entries: int) -> None:
    first = world.params.first_entry[verb.value]
    for entry in range(first, first + entries):
        legal = check_entry(world, agent, verb.value, world.params.entry_kind[entry]) == Reason.OK
        agent.menu[entry] = 0 if legal else NO_SPOT


@rule
def offer_civics(world: World, agent: AgentRecord) -> None:
    _offer_each(world, agent, Verb.POST, 1)
    _offer_each(world, agent, Verb.PLEDGE, _PLEDGE_COUNT)
    _offer_each(world, agent, Verb.FINE, _LINE_COUNT - 1)
    _offer_each(world, agent, Verb.VOTE, len(BALLOTS))


@rule
def fill_in_terms(world: World, agent: AgentRecord, order: Order) -> None:
    """Of an order from the menu, whose kind says which of its verb's entries it is."""
    terms, kind = order.terms, int(order.kind)
    order.kind = 0
    if order.verb == Verb.PLEDGE:
        terms[AMOUNT], terms[STAKE], terms[DAYS], terms[TOTAL] = pledge_on_menu(world, kind)
    elif order.verb == Verb.FINE:
        order.partner, terms[AMOUNT] = seat_on_line(world, agent, kind), world.params.fine_cost
    elif order.verb == Verb.VOTE:
        terms[AMOUNT] = kind


@rule
def write_civic_status(world: World, agent: AgentRecord, status: Status) -> None:
    state, params, levied = world.state, world.params, in_force(world, LEVY)
    for institution in range(len(status.in_force)):
        status.in_force[institution] = params.in_force[institution]
    status.levy[0] = saturate(state.treasury[params.money], LINE_SCALE)
    status.levy[1] = levied * state.levy / PERCENT
    status.levy[2] = levied * agent.vote / PERCENT
    for line in range(len(status.lines)):
        seat = seat_on_line(world, agent, line)
        source, present = world.agents[max(seat, 0)].line, seat != NOBODY
        for field in range(len(source)):
            status.lines[line, field] = source[field] if present else 0

"""Posting, pledging, fining and voting. They reach everyone, in sight or not."""

from ..compiling.jit import inline_rule, rule
from ..data.civics import AMOUNT, BOARD, DAYS, FINES, LEVY, MOST_PLEDGED, PLEDGES, STAKE, TOTAL
from ..data.conduct import Conduct, count
from ..data.events import report
from ..data.kinds import NOBODY, Event
from ..data.reasons import Reason, fault_if, first_fault
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import PERCENT, seat_or_own
from ..systems.pledges import open_pledge
from ..systems.treasury import count_the_votes, forfeit, in_force, take_money


@inline_rule
def is_civic(order: Order) -> bool:
    return len(order.terms) > 0 and Verb.POST <= order.verb <= Verb.VOTE


@inline_rule
def check_post(world: World, agent: AgentRecord, text_length: int) -> Reason:
    return first_fault(
        fault_if(not in_force(world, BOARD), Reason.NOT_IN_FORCE),
        fault_if(text_length > world.params.message_limit, Reason.MESSAGE_TOO_LONG),
        fault_if(agent.posted_today >= world.params.notices_a_day, Reason.TOO_MANY_NOTICES),
    )


@inline_rule
def check_pledge(world: World, agent: AgentRecord, units: int, stake: int, days: int, total: int) -> Reason:
    state, params = world.state, world.params
    in_bounds = 0 < units <= MOST_PLEDGED and 0 < days <= params.pledge_days and total <= MOST_PLEDGED
    return first_fault(
        fault_if(not in_force(world, PLEDGES), Reason.NOT_IN_FORCE),
        fault_if(state.age == len(params.works) or state.site_progress >= 1, Reason.NOTHING_TO_PLEDGE),
        fault_if(agent.pledged > 0, Reason.ALREADY_PLEDGED),
        fault_if(not in_bounds, Reason.BAD_PLEDGE),
        fault_if(stake > agent.inventory[params.money], Reason.LACKS_MONEY),
    )


@inline_rule
def check_fine(world: World, agent: AgentRecord, seat: int, cost: int) -> Reason:
    """All know who is alive, but not what anyone has."""
    other = world.agents[seat_or_own(world, agent, seat)]
    return first_fault(
        fault_if(not in_force(world, FINES), Reason.NOT_IN_FORCE),
        fault_if(other.seat == agent.seat or not other.alive, Reason.NOBODY_TO_FINE),
        fault_if(cost < 1, Reason.FREE_FINE),
        fault_if(cost > agent.inventory[world.params.money], Reason.LACKS_MONEY),
    )


@inline_rule
def check_vote(world: World, agent: AgentRecord, rate: int) -> Reason:
    return first_fault(
        fault_if(not in_force(world, LEVY), Reason.NOT_IN_FORCE),
        fault_if(not world.params.voted, Reason.FIXED_LEVY),
        fault_if(rate > PERCENT, Reason.BAD_RATE),
        fault_if(rate == agent.vote, Reason.SAME_VOTE),
    )


@rule
def check_civic(world: World, agent: AgentRecord, order: Order) -> Reason:
    terms = order.terms
    if not agent.alive:
        return Reason.DEAD
    if order.verb == Verb.POST:
        return check_post(world, agent, order.text_length)
    if order.verb == Verb.PLEDGE:
        return check_pledge(world, agent, terms[AMOUNT], terms[STAKE], terms[DAYS], terms[TOTAL])
    if order.verb == Verb.FINE:
        return check_fine(world, agent, order.partner, terms[AMOUNT])
    return check_vote(world, agent, terms[AMOUNT])


@inline_rule
def _fine(world: World, agent: AgentRecord, other: AgentRecord, cost: int) -> None:
    """The cost is paid in full, however little the other has."""
    agent.inventory[world.params.money] -= cost
    taken = take_money(world, other, cost * int(world.params.fine_ratio))
    forfeit(world, cost + taken)
    count(agent, Conduct.FINED, cost)
    count(other, Conduct.WAS_FINED, taken)
    report(world, Event.FINED, agent.seat, other.seat, cost, NOBODY, taken)


@rule
def perform_civic(world: World, agent: AgentRecord, order: Order) -> None:
    terms = order.terms
    if order.verb == Verb.POST:
        agent.posted_today += 1
    elif order.verb == Verb.PLEDGE:
        open_pledge(world, agent, int(terms[AMOUNT]), int(terms[STAKE]), int(terms[DAYS]), int(terms[TOTAL]))
    elif order.verb == Verb.FINE:
        _fine(world, agent, world.agents[order.partner], int(terms[AMOUNT]))
    else:
        agent.vote = terms[AMOUNT]
        count_the_votes(world)

"""One file per action type.

A `check_` function says whether an action is legal, using only what the agent can see; the masks and
the step both ask it. The effect beside it may still refuse, but only before it has changed anything.
"""

from ..compiling.jit import inline_rule, rule
from ..data.reasons import Reason
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_partner
from .build import build, check_build
from .call import is_a_call
from .civic import check_civic, is_civic, perform_civic
from .communicate import check_communicate, communicate
from .gather import check_gather, gather
from .interact import (
    check_house_rest,
    check_maintain,
    check_retrieve,
    check_store,
    house_rest,
    maintain,
    retrieve,
    store,
)
from .market import check_market, trade_at_market
from .move import check_move, move
from .profession import check_collaborate, check_specialize, check_train, collaborate, specialize, train
from .time import check_plan, check_rest, check_scout, plan, rest, scout
from .trade import check_trade, trade
from .work import check_work, has_work


@rule
def check_action(
    world: World, agent: AgentRecord, verb: int, kind: int, x: int, y: int, partner: int, text_length: int
) -> Reason:
    if not agent.alive:
        return Reason.DEAD
    if verb == Verb.MOVE:
        return check_move(world, agent, kind)
    if verb == Verb.GATHER:
        return check_gather(world, agent, kind, x, y)
    if verb == Verb.BUILD:
        return check_build(world, agent, kind, x, y)
    if verb == Verb.TRADE:
        return check_trade(world, agent, partner)
    if len(world.params.priced) and verb == Verb.MARKET:
        return check_market(world, agent, x, y)
    if verb == Verb.COMMUNICATE:
        return check_communicate(world, agent, kind, partner, text_length)
    if verb == Verb.STORE:
        return check_store(world, agent, x, y)
    if verb == Verb.RETRIEVE:
        return check_retrieve(world, agent, x, y)
    if verb == Verb.HOUSE_REST:
        return check_house_rest(world, agent, x, y)
    if verb == Verb.MAINTAIN:
        return check_maintain(world, agent, x, y)
    if has_work(world) and verb == Verb.WORK:
        return check_work(world, agent, x, y)
    if verb == Verb.SPECIALIZE:
        return check_specialize(world, agent, kind)
    if verb == Verb.TRAIN:
        return check_train(world, agent, partner)
    if verb == Verb.COLLABORATE:
        return check_collaborate(world, agent, partner)
    if verb == Verb.REST:
        return check_rest(world, agent)
    if verb == Verb.PLAN:
        return check_plan(world, agent)
    if verb == Verb.SCOUT:
        return check_scout(world, agent)
    return Reason.OK


@inline_rule
def check(world: World, agent: AgentRecord, order: Order) -> Reason:
    if is_civic(order):
        return check_civic(world, agent, order)
    return check_action(world, agent, order.verb, order.kind, order.x, order.y, order.partner, order.text_length)


@rule
def why_illegal(world: World, agent: AgentRecord, order: Order) -> Reason:
    """As `check`, but it tells apart the ways to lack a partner, which the masks have no time for."""
    reason = check(world, agent, order)
    if reason != Reason.NO_PARTNER:
        return reason
    if is_a_call(agent, order):
        return Reason.NOWHERE_TO_CALL
    return Reason.TOO_FAR if check_partner(world, agent, order.partner, agent.sight) == Reason.OK else reason


@rule
def perform(world: World, agent: AgentRecord, order: Order) -> Reason:
    """Carry out an order that `check` has just passed. Work is done apart, by turn.py."""
    verb = order.verb
    if verb == Verb.BUILD:
        return build(world, agent, order)
    if verb == Verb.TRADE:
        return trade(world, agent, order)
    if len(world.params.priced) and verb == Verb.MARKET:
        return trade_at_market(world, agent, order)
    if verb == Verb.STORE:
        return store(world, agent, order)
    if verb == Verb.RETRIEVE:
        return retrieve(world, agent, order)

    # The rest cannot be refused.
    if verb == Verb.MOVE:
        move(world, agent, order)
    elif verb == Verb.GATHER:
        gather(world, agent, order)
    elif verb == Verb.COMMUNICATE:
        communicate(world, agent, order)
    elif verb == Verb.HOUSE_REST:
        house_rest(world, agent, order)
    elif verb == Verb.MAINTAIN:
        maintain(world, agent, order)
    elif verb == Verb.SPECIALIZE:
        specialize(world, agent, order)
    elif verb == Verb.TRAIN:
        train(world, agent)
    elif verb == Verb.COLLABORATE:
        collaborate(world, agent, order)
    elif verb == Verb.REST:
        rest(world, agent)
    elif verb == Verb.PLAN:
        plan(agent)
    elif verb == Verb.SCOUT:
        scout(agent)
    elif is_civic(order):
        perform_civic(world, agent, order)
    return Reason.OK

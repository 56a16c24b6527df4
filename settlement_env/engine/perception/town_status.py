"""The end of an agent's status: the fields that a table's features add, in the order of `Status`."""

from ..compiling.jit import inline_rule
from ..data.kinds import NOBODY
from ..data.shapes import AROUND_COUNT, MAX_STOCK
from ..data.state import UNKNOWN, AgentRecord, World
from ..systems.abilities import is_qualified
from ..systems.prosperity import saturate
from .civics import write_civic_status
from .layout import Status


@inline_rule
def _write_market(world: World, agent: AgentRecord, status: Status) -> None:
    params, seen = world.params, agent.market_seen_on != UNKNOWN
    status.market[0] = seen * (1 - saturate(world.state.turn - agent.market_seen_on, params.day_length))
    status.market[1] = saturate(agent.till_seen, params.carry[params.money])
    for shelf in range(len(agent.stock_seen)):
        stock = agent.stock_seen[shelf]
        status.shelves[shelf, 0] = seen * params.scarcity[min(stock, MAX_STOCK - 1)] / params.scarcity[0]
        status.shelves[shelf, 1] = saturate(stock, params.market_lot[params.priced[shelf]])


@inline_rule
def _write_call(world: World, agent: AgentRecord, status: Status) -> None:
    params, heard = world.params, agent.called_by != NOBODY
    status.call[0] = 1 - (world.state.turn - agent.called_on) / (params.call_turns + 1) if heard else 0.0
    status.call[1] = heard * agent.call_hands / AROUND_COUNT
    status.call[2] = heard and is_qualified(world.recipes, agent, agent.call_kind)
    for good in range(len(agent.call_lacks)):
        status.call_lacks[good] = heard * saturate(agent.call_lacks[good], params.carry[good])


@inline_rule
def write_town_status(world: World, agent: AgentRecord, status: Status) -> None:
    params, state = world.params, world.state
    if len(status.trade):
        status.trade[0] = agent.practice / params.work_per_level
        status.trade[1] = max(agent.may_change_on - state.turn, 0) / max(params.change_turns, 1)
    if len(status.ages):
        status.ages[0] = state.age / len(params.works)
        status.ages[1] = state.site_x != UNKNOWN
        for good in range(len(agent.site_lacks)):
            status.site_lacks[good] = saturate(agent.site_lacks[good], params.carry[good])
    if len(status.market):
        _write_market(world, agent, status)
    if len(status.call):
        _write_call(world, agent, status)
    if len(status.in_force):
        write_civic_status(world, agent, status)

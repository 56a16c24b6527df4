from ..abilities import too_tired
from ..grid import cell_at, check_empty_land, clear, put
from ..jit import inline_rule
from ..kinds import AGENT, DIRECTION_X, DIRECTION_Y, Verb
from ..reasons import Reason
from ..state import Agent, Order, World


@inline_rule
def check_move(world: World, agent: Agent, direction: int) -> Reason:
    if too_tired(world.rules, agent, Verb.MOVE):
        return Reason.TIRED
    return check_empty_land(cell_at(world, agent.x + DIRECTION_X[direction], agent.y + DIRECTION_Y[direction]))


@inline_rule
def move(world: World, agent: Agent, order: Order) -> None:
    clear(world, agent.x, agent.y)
    agent.x += DIRECTION_X[order.kind]
    agent.y += DIRECTION_Y[order.kind]
    put(world, agent.x, agent.y, AGENT, agent.seat)

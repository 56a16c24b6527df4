import numpy as np

from ..abilities import check_energy
from ..grid import cell_at, check_empty_land, clear, put
from ..jit import inline_rule
from ..kinds import AGENT, DIRECTION_X, DIRECTION_Y, Verb
from ..reasons import Reason, first_fault
from ..state import Agent, Order, World

_DX, _DY = np.array(DIRECTION_X), np.array(DIRECTION_Y)  # looking in a tuple would compile to branches


@inline_rule
def check_move(world: World, agent: Agent, direction: int) -> Reason:
    ahead = cell_at(world, agent.x + _DX[direction], agent.y + _DY[direction])
    return first_fault(check_energy(world.rules, agent, Verb.MOVE), check_empty_land(ahead))


@inline_rule
def move(world: World, agent: Agent, order: Order) -> None:
    clear(world, agent.x, agent.y)
    agent.x += _DX[order.kind]
    agent.y += _DY[order.kind]
    put(world, agent.x, agent.y, AGENT, agent.seat)

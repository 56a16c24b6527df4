import numpy as np

from ..compiling.jit import inline_rule
from ..data.grid import cell_at, check_empty_land, clear, put
from ..data.kinds import DIRECTION_X, DIRECTION_Y
from ..data.reasons import Reason, first_fault
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.abilities import check_energy

_DX, _DY = np.array(DIRECTION_X), np.array(DIRECTION_Y)  # looking in a tuple would compile to branches


@inline_rule
def check_move(world: World, agent: AgentRecord, direction: int) -> Reason:
    ahead = cell_at(world, agent.x + _DX[direction], agent.y + _DY[direction])
    return first_fault(check_energy(world.params, agent, Verb.MOVE), check_empty_land(ahead))


@inline_rule
def move(world: World, agent: AgentRecord, order: Order) -> None:
    clear(world, agent.x, agent.y)
    agent.x += _DX[order.kind]
    agent.y += _DY[order.kind]
    put(world, agent.x, agent.y, world.params.agent_thing, agent.seat)

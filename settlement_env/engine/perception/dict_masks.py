"""The masks of the Dict action space: for each key, which of its values are legal."""

from typing import Annotated

from ..actions import check_action
from ..actions.build import check_means
from ..compiling.jit import inline_rule, kernel
from ..data.grid import cell_on_spot, is_building, is_deposit, seat_on, thing_of
from ..data.kinds import FIRST_DEPOSIT, NOBODY
from ..data.reasons import Reason
from ..data.records import Ints
from ..data.shapes import SPOT_X, SPOT_Y, VIEW_CELLS
from ..data.state import AgentRecord, Array, Batch, World, world_of
from ..data.verbs import Aim, Verb
from ..systems.abilities import room_for

_NONE = -1


class Probe:
    """An action to check on each spot that it can reach, and the places in a row of masks that say it is legal."""

    verb: int
    kind: int
    aim: int
    first_spot: int
    stop_spot: int
    type_at: int  # its value of `action_type`
    kinds_at: int  # for building: where the key `building_type` begins
    value_at: Annotated[Ints, VIEW_CELLS]  # by spot


@inline_rule
def _suits(world: World, aim: int, cell: int) -> bool:
    if aim == Aim.DEPOSIT:
        return is_deposit(world.params, cell)
    if aim == Aim.BUILDING:
        return is_building(world.params, cell)
    return aim != Aim.AGENT or thing_of(cell) == world.params.agent_thing


@inline_rule
def _allow_buildings(world: World, agent: AgentRecord, probe: Probe, row: Array) -> int:
    """Returns any kind that the agent can afford, or _NONE. A site that is legal for one is legal for all."""
    affordable = _NONE
    for kind in range(len(world.params.stands_on)):
        if check_means(world, agent, kind) == Reason.OK:
            row[probe.kinds_at + kind], affordable = 1, kind
    return affordable


@inline_rule
def _allow(world: World, agent: AgentRecord, probe: Probe, row: Array) -> None:
    kind = _allow_buildings(world, agent, probe, row) if probe.verb == Verb.BUILD else int(probe.kind)
    if kind == _NONE or (probe.aim == Aim.AGENT and agent.neighbor_count == 0):
        return
    for spot in range(probe.first_spot, probe.stop_spot):
        cell = cell_on_spot(world, agent, spot)
        if _suits(world, probe.aim, cell):
            if probe.aim == Aim.DEPOSIT:
                kind = thing_of(cell) - FIRST_DEPOSIT
            x, y, partner = agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot], seat_on(world.params, cell)
            if check_action(world, agent, probe.verb, kind, x, y, partner if spot else NOBODY, 0) == Reason.OK:
                row[probe.type_at] = row[probe.value_at[spot]] = 1


@inline_rule
def _limit_amounts(world: World, agent: AgentRecord, most: Array) -> None:
    for good in range(len(agent.inventory)):
        most[good] = agent.inventory[good]
        most[len(agent.inventory) + good] = room_for(world.params, agent, good)


@inline_rule
def _leave_no_key_empty(row: Array, starts: Array) -> None:
    """Samplers need a value for every key, even one whose action type is ruled out."""
    for key in range(len(starts) - 1):
        allowed = 0
        for value in range(starts[key], starts[key + 1]):
            allowed |= row[value]
        if not allowed:
            row[starts[key]] = 1


@kernel
def write_masks(batch: Batch, probes: Array, starts: Array, rows: Array, most: Array) -> None:
    """For each agent of the first world, mark what is legal in its row of masks, and the most it may give and take.

    `starts` is where each key begins in a row, and where the last ends.
    """
    world = world_of(batch, 0)
    for agent in world.agents:
        for index in range(len(probes) if agent.alive else 0):
            _allow(world, agent, probes[index], rows[agent.seat])
        _leave_no_key_empty(rows[agent.seat], starts)
        _limit_amounts(world, agent, most[agent.seat])

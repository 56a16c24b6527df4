"""Everything in an agent's sight, in full, for players that read more than the fixed-size observation."""

from typing import NamedTuple

from ..actions.interact import may_use
from ..compiling.jit import inline_rule, kernel
from ..data.grid import cell_number, cell_on_spot, is_building, occupant_of, seat_on, spots_within
from ..data.kinds import NOBODY
from ..data.shapes import NO_SPOT, SPOT_X, SPOT_Y
from ..data.state import AgentRecord, Array, Batch, BuildingRecord, PerGood, World, world_of
from ..systems.regard import are_allies, regard
from .arrays import as_seen, message_type_from, sees_goods_of
from .menu import order_from_menu


class SeenAgent:
    seat: int
    x: int
    y: int
    profession: int
    level: int
    my_regard: int
    their_regard: int
    ally: int
    message_type: int
    goods_visible: int
    offering: int
    inventory: PerGood
    offer_gives: PerGood
    offer_takes: PerGood


class SeenBuilding:
    kind: int
    x: int
    y: int
    owner: int
    durability: int
    usable: int
    stock: PerGood  # shown only if usable


class Survey(NamedTuple):
    cells: Array  # uint32: the square in sight, as a view
    agents: Array  # SeenAgent, nearest first
    buildings: Array  # SeenBuilding, nearest first
    menu: Array  # Order: the legal entries of the menu


@inline_rule
def _note_agent(world: World, agent: AgentRecord, other: AgentRecord, seen: SeenAgent) -> None:
    seen.seat = other.seat
    seen.x = other.x
    seen.y = other.y
    seen.profession = other.profession
    seen.level = other.level
    seen.my_regard = regard(world, agent.seat, other.seat)
    seen.their_regard = regard(world, other.seat, agent.seat)
    seen.ally = are_allies(world, agent.seat, other.seat)
    seen.message_type = message_type_from(world, agent, other)
    seen.goods_visible = sees_goods_of(world, agent, other)
    seen.offering = other.offer_to == agent.seat
    for good in range(len(agent.inventory)):
        seen.inventory[good] = other.inventory[good] * seen.goods_visible
        seen.offer_gives[good] = other.offer_gives[good] * seen.offering
        seen.offer_takes[good] = other.offer_takes[good] * seen.offering


@inline_rule
def _note_building(world: World, agent: AgentRecord, building: BuildingRecord, seen: SeenBuilding) -> None:
    seen.kind = building.kind
    seen.x = building.x
    seen.y = building.y
    seen.owner = building.owner
    seen.durability = building.durability
    seen.usable = may_use(world, agent, building)
    for good in range(len(agent.inventory)):
        seen.stock[good] = building.stock[good] * seen.usable


@kernel
def survey(batch: Batch, seat: int, out: Survey) -> tuple[int, int, int]:
    """Fill `out` for a living agent of the first world. Returns how many agents, buildings and orders it holds."""
    world = world_of(batch, 0)
    agent = world.agents[seat]
    agents = buildings = orders = 0
    for spot in range(spots_within(agent.sight)):
        cell = cell_on_spot(world, agent, spot)
        out.cells[cell_number(SPOT_X[spot], SPOT_Y[spot], agent.sight)] = as_seen(world, agent, cell)
        if spot and seat_on(world.params, cell) != NOBODY:
            _note_agent(world, agent, world.agents[seat_on(world.params, cell)], out.agents[agents])
            agents += 1
        elif is_building(world.params, cell):
            _note_building(world, agent, world.buildings[occupant_of(cell)], out.buildings[buildings])
            buildings += 1
    for entry in range(len(agent.menu)):
        if agent.menu[entry] != NO_SPOT:
            order_from_menu(world, agent, entry, out.menu[orders])
            orders += 1
    return agents, buildings, orders

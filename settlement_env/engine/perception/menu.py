"""The flat action menu. Each entry says what to do, and the menu fills in where or with whom."""

from typing import NamedTuple

import numpy as np

from ..actions.build import check_means, check_site
from ..actions.communicate import check_communicate
from ..actions.gather import check_gather
from ..actions.interact import (
    building_at,
    check_house_rest,
    check_maintain,
    check_retrieve,
    check_store,
    retrievable,
    storable,
)
from ..actions.move import check_move
from ..actions.profession import check_collaborate, check_specialize, check_train
from ..actions.time import check_plan, check_rest, check_scout
from ..actions.trade import check_deal, check_exchange, check_trade
from ..compiling.jit import inline_rule, rule
from ..data.grid import amount_of, cell_on_spot, is_building, is_deposit, occupant_of, seat_on, spots_within, thing_of
from ..data.kinds import (
    BUILDING_COUNT,
    DIRECTION_COUNT,
    FIRST_DEPOSIT,
    KINDS,
    MESSAGE_TYPE_COUNT,
    NOBODY,
    PROFESSION_COUNT,
    RESOURCE_COUNT,
    RESOURCES,
    Verb,
)
from ..data.orders import give_order
from ..data.reasons import Reason
from ..data.shapes import AROUND_COUNT, MENU_SIZE, NO_SPOT, SPOT_X, SPOT_Y
from ..data.state import AgentRecord, Order, World
from ..systems.regard import MESSAGE, counted_today

_NO_GOODS = RESOURCE_COUNT
_HERE = 0


class Entry(NamedTuple):
    verb: int
    kind: int = 0
    gives: int = _NO_GOODS
    takes: int = _NO_GOODS


def _each_kind(verb: Verb) -> dict[str, Entry]:
    return {f"{verb.name.lower()}_{name}": Entry(verb, kind) for kind, name in enumerate(KINDS[verb])}


def _plain(*verbs: Verb) -> dict[str, Entry]:
    return {verb.name.lower(): Entry(verb) for verb in verbs}


_GOODS = list(enumerate(RESOURCES))
MENU = {
    **_plain(Verb.WAIT),
    **_each_kind(Verb.MOVE),
    **_each_kind(Verb.GATHER),
    **_each_kind(Verb.BUILD),
    **{f"swap_{a}_for_{b}": Entry(Verb.TRADE, 0, gives, takes) for gives, a in _GOODS for takes, b in _GOODS if a != b},
    **{f"give_{name}": Entry(Verb.TRADE, gives=resource) for resource, name in _GOODS},
    "accept_offer": Entry(Verb.TRADE),
    **_each_kind(Verb.COMMUNICATE),
    **{f"store_{name}": Entry(Verb.STORE, gives=resource) for resource, name in _GOODS},
    **{f"retrieve_{name}": Entry(Verb.RETRIEVE, takes=resource) for resource, name in _GOODS},
    **_plain(Verb.HOUSE_REST, Verb.MAINTAIN),
    **_each_kind(Verb.SPECIALIZE),
    **_plain(Verb.TRAIN, Verb.COLLABORATE, Verb.REST, Verb.PLAN, Verb.SCOUT),
}
MENU_NAMES = tuple(MENU)
_VERB, _KIND, _GIVES, _TAKES = (np.array(column, np.int32) for column in zip(*MENU.values(), strict=True))

# Where each verb's entries begin.
(
    _WAIT,
    _MOVE,
    _GATHER,
    _BUILD,
    _TRADE,
    _COMMUNICATE,
    _STORE,
    _RETRIEVE,
    _HOUSE_REST,
    _MAINTAIN,
    _SPECIALIZE,
    _TRAIN,
    _COLLABORATE,
    _REST,
    _PLAN,
    _SCOUT,
) = (_VERB.tolist().index(verb) for verb in Verb)
_ACCEPT = MENU_NAMES.index("accept_offer")


@inline_rule
def _offer(agent: AgentRecord, entry: int, spot: int, reason: Reason) -> None:
    """Put a legal action on the menu, unless a nearer one is there already."""
    before = agent.menu[entry]
    agent.menu[entry] = spot if (reason == Reason.OK) & (before == NO_SPOT) else before


@inline_rule
def _offer_here(agent: AgentRecord, entry: int, reason: Reason) -> None:
    agent.menu[entry] = _HERE if reason == Reason.OK else NO_SPOT


@inline_rule
def _offer_solitary(world: World, agent: AgentRecord) -> None:
    agent.menu[_WAIT] = _HERE
    for direction in range(DIRECTION_COUNT):
        _offer_here(agent, _MOVE + direction, check_move(world, agent, direction))
    for profession in range(PROFESSION_COUNT):
        _offer_here(agent, _SPECIALIZE + profession, check_specialize(world, agent, profession))
    _offer_here(agent, _REST, check_rest(world, agent))
    _offer_here(agent, _PLAN, check_plan(world, agent))
    _offer_here(agent, _SCOUT, check_scout(world, agent))


@inline_rule
def _offer_gathering(world: World, agent: AgentRecord, spot: int, cell: int) -> None:
    """From the fullest adjacent deposit."""
    resource = thing_of(cell) - FIRST_DEPOSIT
    if check_gather(world, agent, resource, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]) == Reason.OK:
        rival = agent.menu[_GATHER + resource]
        if rival == NO_SPOT or amount_of(cell) > amount_of(cell_on_spot(world, agent, rival)):
            agent.menu[_GATHER + resource] = spot


@inline_rule
def _offer_buildings(world: World, agent: AgentRecord) -> None:
    """On the nearest legal cell."""
    affordable = 0
    for kind in range(BUILDING_COUNT):
        affordable |= (check_means(world.params, agent, kind) == Reason.OK) << kind
    if affordable:
        site = _nearest_site(world, agent)
        for kind in range(BUILDING_COUNT):
            agent.menu[_BUILD + kind] = site if affordable >> kind & 1 else NO_SPOT


@rule
def _nearest_site(world: World, agent: AgentRecord) -> int:
    for spot in range(1, spots_within(world.params.build_range)):
        if check_site(world, agent, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]) == Reason.OK:
            return spot
    return NO_SPOT


@rule
def _offer_uses(world: World, agent: AgentRecord, spot: int) -> None:
    """Store in its own building before another's, retrieve from the first that has any, repair the most worn."""
    params, x, y = world.params, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]
    building = world.buildings[building_at(world, x, y)]
    may_store, may_retrieve = check_store(world, agent, x, y), check_retrieve(world, agent, x, y)
    for resource in range(RESOURCE_COUNT):
        preferred = building.owner == agent.seat or agent.menu[_STORE + resource] == NO_SPOT
        if preferred and may_store == Reason.OK and storable(params, agent, building, resource):
            agent.menu[_STORE + resource] = spot
        if retrievable(params, agent, building, resource):
            _offer(agent, _RETRIEVE + resource, spot, may_retrieve)
    _offer(agent, _HOUSE_REST, spot, check_house_rest(world, agent, x, y))
    if check_maintain(world, agent, x, y) == Reason.OK:
        rival = agent.menu[_MAINTAIN]
        if (
            rival == NO_SPOT
            or building.durability < world.buildings[occupant_of(cell_on_spot(world, agent, rival))].durability
        ):
            agent.menu[_MAINTAIN] = spot


@rule
def _offer_trades(world: World, agent: AgentRecord, spot: int, partner: AgentRecord) -> None:
    """With the nearest neighbour for whom the trade would go through."""
    params = world.params
    for entry in range(_TRADE, _ACCEPT):
        gives = _GIVES[entry]
        if agent.inventory[gives] >= params.lot[gives, gives] and agent.menu[entry] == NO_SPOT:
            _offer(agent, entry, spot, check_deal(world, agent, partner, params.lot[gives], params.lot[_TAKES[entry]]))
    if partner.offer_to == agent.seat:
        _offer(agent, _ACCEPT, spot, check_exchange(params, agent, partner, partner.offer_takes, partner.offer_gives))


@inline_rule
def _has_a_lot(world: World, agent: AgentRecord) -> bool:
    """Whether it carries a lot of any resource to trade."""
    found = False
    for resource in range(RESOURCE_COUNT):
        found |= agent.inventory[resource] >= world.params.lot[resource, resource]
    return found


@inline_rule
def _offer_company(world: World, agent: AgentRecord) -> None:
    """Talk goes to the nearest neighbour not yet spoken to today, or else to the nearest."""
    nearest = nearest_new = NO_SPOT
    has_a_lot = _has_a_lot(world, agent)
    for place in range(agent.neighbor_count):
        seat, spot = int(agent.neighbors[place]), int(agent.neighbor_spots[place])
        hears = check_communicate(world, agent, seat, 0) == Reason.OK
        is_new = not counted_today(world, seat, agent.seat, MESSAGE)
        nearest = spot if hears & (nearest == NO_SPOT) else nearest
        nearest_new = spot if hears & is_new & (nearest_new == NO_SPOT) else nearest_new
        _offer(agent, _TRAIN, spot, check_train(world, agent, seat))
        _offer(agent, _COLLABORATE, spot, check_collaborate(world, agent, seat))
        could_deal = has_a_lot | (world.agents[seat].offer_to == agent.seat)
        if could_deal and check_trade(world, agent, seat) == Reason.OK:
            _offer_trades(world, agent, spot, world.agents[seat])
    for kind in range(MESSAGE_TYPE_COUNT):
        agent.menu[_COMMUNICATE + kind] = nearest if nearest_new == NO_SPOT else nearest_new


@rule
def draw_up_menu(world: World, agent: AgentRecord) -> None:
    for entry in range(MENU_SIZE):
        agent.menu[entry] = NO_SPOT
    _offer_solitary(world, agent)
    for spot in range(1, AROUND_COUNT + 1):
        cell = cell_on_spot(world, agent, spot)
        if is_deposit(cell):
            _offer_gathering(world, agent, spot, cell)
        elif is_building(cell):
            _offer_uses(world, agent, spot)
    _offer_buildings(world, agent)
    _offer_company(world, agent)


@rule
def order_from_menu(world: World, agent: AgentRecord, entry: int, order: Order) -> None:
    """An entry that is not on offer aims at the agent's own cell, and its check then says what is wrong."""
    params, verb = world.params, _VERB[entry]
    spot = max(int(agent.menu[entry]), _HERE)
    partner = seat_on(cell_on_spot(world, agent, spot)) if spot != _HERE else NOBODY
    give_order(order, verb, _KIND[entry], agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot], partner)
    if verb == Verb.STORE:
        order.gives[_GIVES[entry]] = params.store_lot
    elif verb == Verb.RETRIEVE:
        order.takes[_TAKES[entry]] = params.store_lot
    elif verb == Verb.TRADE:
        accepting = entry == _ACCEPT and partner != NOBODY
        for resource in range(RESOURCE_COUNT):
            if accepting:
                order.gives[resource] = world.agents[partner].offer_takes[resource]
                order.takes[resource] = world.agents[partner].offer_gives[resource]
            else:
                order.gives[resource] = params.lot[_GIVES[entry], resource]
                order.takes[resource] = params.lot[_TAKES[entry], resource]

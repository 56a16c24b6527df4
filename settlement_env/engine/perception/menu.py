"""The flat action menu. Each entry says what to do, and the menu fills in where or with whom."""

import numpy as np

from ..actions.build import check_means, check_site, fits_a_crew, has_terrain, seems_apart
from ..actions.civic import is_civic
from ..actions.communicate import check_communicate
from ..actions.gather import check_gather
from ..actions.interact import (
    building_at,
    check_house_rest,
    check_maintain,
    check_retrieve,
    check_store,
    kind_at,
    retrievable,
    storable,
)
from ..actions.market import buyable, check_market, sellable
from ..actions.move import check_move
from ..actions.profession import check_collaborate, check_specialize, check_train
from ..actions.time import check_plan, check_rest, check_scout
from ..actions.trade import check_deal, check_exchange, check_trade
from ..actions.work import check_work, has_work
from ..compiling.bits import lowest_bit
from ..compiling.jit import inline_rule, rule
from ..data.grid import (
    amount_of,
    cell_at,
    cell_on_spot,
    distance,
    index_at,
    is_building,
    is_deposit,
    occupant_of,
    seat_on,
    spots_within,
    thing_of,
)
from ..data.kinds import (
    DIRECTION_COUNT,
    FIRST_DEPOSIT,
    MESSAGE_TYPE_COUNT,
    NOBODY,
    NOTHING,
    PROFESSION_COUNT,
    REQUEST_HELP,
    SOCIAL,
)
from ..data.orders import give_order
from ..data.reasons import Reason
from ..data.shapes import AROUND_COUNT, NEAR_RADIUS, NO_SPOT, SPOT_X, SPOT_Y, VIEW_CELLS
from ..data.state import AgentRecord, Order, World
from ..data.verbs import Verb
from ..systems.ages import is_site
from ..systems.regard import MESSAGE, counted_today
from ..systems.treasury import has_institutions
from .civics import fill_in_terms, offer_civics
from .scanning import spot_in_rows, things_in_rows

_HERE = 0
_NEAR = spots_within(NEAR_RADIUS)
_APART = np.maximum(*(abs(along[:VIEW_CELLS, None] - along[:_NEAR]) for along in (SPOT_X, SPOT_Y)))
_BESIDE = (_APART <= 1) @ (1 << np.arange(_NEAR))  # for each spot of a view, a bit for each near spot that touches it


@inline_rule
def _entry(world: World, verb: Verb) -> int:
    return int(world.params.first_entry[verb.value])


@inline_rule
def _first_legal(so_far: int, spot: int, reason: Reason) -> int:
    return spot if (reason == Reason.OK) & (so_far == NO_SPOT) else so_far


@inline_rule
def _offer(agent: AgentRecord, entry: int, spot: int, reason: Reason) -> None:
    """Put a legal action on the menu, unless a nearer one is there already."""
    agent.menu[entry] = _first_legal(agent.menu[entry], spot, reason)


@inline_rule
def _offer_here(agent: AgentRecord, entry: int, reason: Reason) -> None:
    agent.menu[entry] = _HERE if reason == Reason.OK else NO_SPOT


@inline_rule
def _offer_solitary(world: World, agent: AgentRecord) -> None:
    agent.menu[_entry(world, Verb.WAIT)] = _HERE
    moves, professions = _entry(world, Verb.MOVE), _entry(world, Verb.SPECIALIZE)
    for direction in range(DIRECTION_COUNT):
        _offer_here(agent, moves + direction, check_move(world, agent, direction))
    for profession in range(PROFESSION_COUNT):
        _offer_here(agent, professions + profession, check_specialize(world, agent, profession))
    _offer_here(agent, _entry(world, Verb.REST), check_rest(world, agent))
    _offer_here(agent, _entry(world, Verb.PLAN), check_plan(world, agent))
    _offer_here(agent, _entry(world, Verb.SCOUT), check_scout(world, agent))


@inline_rule
def _offer_gathering(world: World, agent: AgentRecord, spot: int, cell: int) -> None:
    """From the fullest adjacent deposit."""
    good = thing_of(cell) - FIRST_DEPOSIT
    if check_gather(world, agent, good, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]) == Reason.OK:
        entry = world.params.gather_entry[good]
        if agent.menu[entry] == NO_SPOT or amount_of(cell) > amount_of(cell_on_spot(world, agent, agent.menu[entry])):
            agent.menu[entry] = spot


@inline_rule
def _offer_adjacent(world: World, agent: AgentRecord) -> None:
    things = 0  # a bit for each spot, since it is hard to guess which have any
    for spot in range(1, AROUND_COUNT + 1):
        cell = cell_on_spot(world, agent, spot)
        things |= ((thing_of(cell) != NOTHING) & (thing_of(cell) != world.params.agent_thing)) << spot
    while things:
        spot = lowest_bit(things)
        things &= things - 1
        cell = cell_on_spot(world, agent, spot)
        if is_deposit(world.params, cell):
            _offer_gathering(world, agent, spot, cell)
        else:
            _offer_uses(world, agent, spot)


@inline_rule
def _offer_buildings(world: World, agent: AgentRecord) -> None:
    affordable = 0
    for kind in range(len(world.params.stands_on)):
        affordable |= (check_means(world, agent, kind) == Reason.OK) << kind
    if affordable:
        _offer_sites(world, agent, affordable)


@rule
def _offer_sites(world: World, agent: AgentRecord, kinds: int) -> None:
    """For each kind whose bit is set, the nearest legal cell that suits it."""
    params, kind, site, demands = world.params, 0, NO_SPOT, (0, 0, 0)
    spots = _spots_worth_checking(world, agent)
    while kinds >> kind:
        if kinds >> kind & 1:
            its_own = int(params.stands_on[kind]), max(int(world.recipes.crew[kind]), 1), int(params.apart[kind])
            if its_own != demands:
                demands = its_own
                site = _nearest_site(world, agent, spots, demands[0], demands[1], demands[2])
            agent.menu[_entry(world, Verb.BUILD) + kind] = site
        kind += 1


@inline_rule
def _spots_worth_checking(world: World, agent: AgentRecord) -> int:
    """A bit for each in range, less those that it sees to be beside a building: in a full village, most."""
    params, crowded, reach = world.params, 0, world.params.build_range
    for far in range(reach + 2):
        occupied = things_in_rows(world, index_at(params, agent.x, agent.y), far, reach + 1, params.first_building)
        while occupied:
            spot = spot_in_rows(far, lowest_bit(occupied))
            occupied &= occupied - 1
            crowded |= _BESIDE[spot] * is_building(params, cell_on_spot(world, agent, spot))
    return _all_within(reach) & ~(crowded & _all_within(min(reach, agent.sight - 1)))


@inline_rule
def _all_within(radius: int) -> int:
    return (1 << spots_within(radius)) - 2


@rule
def _nearest_site(world: World, agent: AgentRecord, spots: int, terrains: int, crew: int, apart: int) -> int:
    while spots:
        spot = lowest_bit(spots)
        spots &= spots - 1
        x, y = agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]
        suits = has_terrain(cell_at(world, x, y), terrains) and seems_apart(world.params, agent, x, y, apart)
        suits = suits and check_site(world, agent, x, y) == Reason.OK
        if suits and (crew == 1 or distance(agent, x, y) == agent.sight or fits_a_crew(world, x, y, crew)):
            return spot
    return NO_SPOT


@inline_rule
def _offer_the_market(world: World, agent: AgentRecord, spot: int) -> None:
    """A purchase or a sale of each good, if any of its lot would go through."""
    params, purchases = world.params, _entry(world, Verb.MARKET)
    for shelf in range(len(params.priced)):
        lot = params.market_lot[params.priced[shelf]]
        if buyable(world, agent, shelf, 1)[0]:
            _offer(agent, purchases + shelf, spot, Reason.OK)
        if sellable(world, agent, shelf, lot)[0]:
            _offer(agent, purchases + len(params.priced) + shelf, spot, Reason.OK)


@inline_rule
def _has_the_site(world: World, agent: AgentRecord, spot: int) -> bool:
    return is_site(world, kind_at(world, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]))


@rule
def _offer_uses(world: World, agent: AgentRecord, spot: int) -> None:
    """Use the site before any other building, and store in its own before another's. Repair the most worn."""
    params, x, y = world.params, agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]
    building = world.buildings[building_at(world, x, y)]
    may_store, may_retrieve = check_store(world, agent, x, y), check_retrieve(world, agent, x, y)
    at_the_site = is_site(world, building.kind)
    for good in range(len(agent.inventory)):
        entry = _entry(world, Verb.STORE) + good
        rival = agent.menu[entry]
        preferred = (
            rival == NO_SPOT or at_the_site or (building.owner == agent.seat and not _has_the_site(world, agent, rival))
        )
        if preferred and may_store == Reason.OK and storable(world.recipes, agent, building, good):
            agent.menu[entry] = spot
        if retrievable(params, agent, building, good):
            _offer(agent, _entry(world, Verb.RETRIEVE) + good, spot, may_retrieve)
    _offer(agent, _entry(world, Verb.HOUSE_REST), spot, check_house_rest(world, agent, x, y))
    if has_work(world) and world.recipes.crew[building.kind]:
        entry, reason = _entry(world, Verb.WORK), check_work(world, agent, x, y)
        agent.menu[entry] = _first_legal(
            NO_SPOT if at_the_site and reason == Reason.OK else agent.menu[entry], spot, reason
        )
    if len(params.priced) and check_market(world, agent, x, y) == Reason.OK:
        _offer_the_market(world, agent, spot)
    if check_maintain(world, agent, x, y) == Reason.OK:
        entry = _entry(world, Verb.MAINTAIN)
        rival = agent.menu[entry]
        if (
            rival == NO_SPOT
            or building.durability < world.buildings[occupant_of(cell_on_spot(world, agent, rival))].durability
        ):
            agent.menu[entry] = spot


@rule
def _offer_trades(world: World, agent: AgentRecord, spot: int, partner: AgentRecord) -> None:
    """With the nearest neighbour for whom the trade would go through."""
    params = world.params
    for entry in range(_entry(world, Verb.TRADE), params.accept_offer):
        good = params.entry_good[entry]
        if (agent.inventory[good] >= params.lot[good]) & (agent.menu[entry] == NO_SPOT):
            reason = check_deal(world, agent, partner, params.entry_gives[entry], params.entry_takes[entry])
            _offer(agent, entry, spot, reason)
    if partner.offer_to == agent.seat:
        reason = check_exchange(params, agent, partner, partner.offer_takes, partner.offer_gives)
        _offer(agent, params.accept_offer, spot, reason)


@inline_rule
def _has_a_lot(world: World, agent: AgentRecord) -> bool:
    """Whether it carries a lot of any good to trade."""
    found = False
    for good in range(len(agent.inventory)):
        found |= agent.inventory[good] >= world.params.lot[good]
    return found


@inline_rule
def _offer_company(world: World, agent: AgentRecord) -> None:
    """Talk goes to the nearest neighbour not yet spoken to today, or else to the nearest. A call goes to all."""
    nearest = nearest_new = mentor = colleague = NO_SPOT
    has_a_lot = _has_a_lot(world, agent)
    for place in range(agent.neighbor_count):
        seat, spot = int(agent.neighbors[place]), int(agent.neighbor_spots[place])
        hears = check_communicate(world, agent, SOCIAL, seat, 0) == Reason.OK
        is_new = not counted_today(world, seat, agent.seat, MESSAGE)
        nearest = spot if hears & (nearest == NO_SPOT) else nearest
        nearest_new = spot if hears & is_new & (nearest_new == NO_SPOT) else nearest_new
        mentor = _first_legal(mentor, spot, check_train(world, agent, seat))
        colleague = _first_legal(colleague, spot, check_collaborate(world, agent, seat))
        could_deal = has_a_lot | (world.agents[seat].offer_to == agent.seat)
        if could_deal and check_trade(world, agent, seat) == Reason.OK:
            _offer_trades(world, agent, spot, world.agents[seat])
    agent.menu[_entry(world, Verb.TRAIN)] = mentor
    agent.menu[_entry(world, Verb.COLLABORATE)] = colleague
    messages = _entry(world, Verb.COMMUNICATE)
    for kind in range(MESSAGE_TYPE_COUNT):
        agent.menu[messages + kind] = nearest if nearest_new == NO_SPOT else nearest_new
    if len(agent.call_lacks) and check_communicate(world, agent, REQUEST_HELP, NOBODY, 0) == Reason.OK:
        agent.menu[messages + REQUEST_HELP] = _HERE


@rule
def draw_up_menu(world: World, agent: AgentRecord) -> None:
    for entry in range(len(agent.menu)):
        agent.menu[entry] = NO_SPOT
    _offer_solitary(world, agent)
    _offer_adjacent(world, agent)
    _offer_buildings(world, agent)
    _offer_company(world, agent)
    if has_institutions(world):
        offer_civics(world, agent)


@rule
def order_from_menu(world: World, agent: AgentRecord, entry: int, order: Order) -> None:
    """An entry that is not on offer acts on the agent's own cell, and its check then says what is wrong."""
    params, spot = world.params, max(int(agent.menu[entry]), _HERE)
    partner = seat_on(params, cell_on_spot(world, agent, spot)) if spot != _HERE else NOBODY
    x, y = agent.x + SPOT_X[spot], agent.y + SPOT_Y[spot]
    give_order(order, params.entry_verb[entry], params.entry_kind[entry], x, y, partner)
    for good in range(len(order.gives)):
        order.gives[good] = params.entry_gives[entry, good]
        order.takes[good] = params.entry_takes[entry, good]
    if entry == params.accept_offer and partner != NOBODY:
        for good in range(len(order.gives)):
            order.gives[good] = world.agents[partner].offer_takes[good]
            order.takes[good] = world.agents[partner].offer_gives[good]
    if is_civic(order):
        fill_in_terms(world, agent, order)

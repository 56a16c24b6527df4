"""What an agent takes in on each turn, and what it supposes has happened since."""

from ..engine.actions.interact import may_use
from ..engine.compiling.bits import lowest_bit
from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_in, distance, index_at, occupant_of, pack, position_of, terrain_of, thing_of
from ..engine.data.kinds import EDGE, FIRST_DEPOSIT, NOBODY, PROPOSE_TRADE, UNSEEN
from ..engine.data.shapes import MAX_LEVEL
from ..engine.data.state import AgentRecord, Array
from ..engine.perception.arrays import message_type_from, sees_goods_of
from ..engine.perception.scanning import spot_in_rows, things_in_rows
from ..engine.systems.knowledge import call_of, knows
from .menu import Ending
from .records import ACQUAINTANCES, LONG_AGO, NONE, NOTES, NOWHERE, Seat


@rule
def forget_everything(seat: Seat) -> None:
    mind, params, grid = seat.mind, seat.world.params, seat.world.grid
    for cell in range(len(grid)):
        grid[cell] = EDGE
    for y in range(params.height):
        for x in range(params.width):
            grid[index_at(params, x, y)] = UNSEEN
    mind.centre_x, mind.centre_y, mind.has_camp = seat.agent.x, seat.agent.y, False
    mind.water_is_far = False
    mind.terrains = mind.dodges = mind.out_of_reach = mind.note_count = mind.corner = mind.path_left = 0
    mind.explored_on = mind.called_on = mind.offered_until = LONG_AGO
    mind.bad_plot_x = mind.bad_plot_y = LONG_AGO
    mind.age, mind.offer_from, mind.providing = seat.world.state.age, NOBODY, NONE
    for good in range(len(mind.source)):
        mind.source[good] = NOWHERE
    for place in range(ACQUAINTANCES):
        mind.person[place] = NOBODY


@inline_rule
def stands(seat: Seat, note: int) -> bool:
    """Whether the building was still there when the agent last looked."""
    thing = thing_of(cell_in(seat.world, seat.mind.note_cell[note]))
    return bool(thing == seat.world.params.first_building + seat.mind.note_kind[note])


@rule
def note_at(seat: Seat, cell: int) -> int:
    found = NONE
    for note in range(seat.mind.note_count):
        found = note if seat.mind.note_cell[note] == cell else found
    return found


@rule
def _new_note(seat: Seat, cell: int, kind: int) -> int:
    """Of a building taken to be sound and empty. When its notes are full, the stalest gives way."""
    mind, params, note = seat.mind, seat.world.params, note_at(seat, cell)
    if note == NONE and mind.note_count < NOTES:
        note = mind.note_count
        mind.note_count += 1
    elif note == NONE:
        note = 0
        for other in range(NOTES):
            note = other if mind.note_seen_on[other] < mind.note_seen_on[note] else note
    x, y = position_of(params, cell)
    mind.note_cell[note], mind.note_kind[note], mind.note_x[note], mind.note_y[note] = cell, kind, x, y
    mind.note_usable[note], mind.note_owned[note] = params.open_to_anyone[kind], False
    mind.note_durability[note], mind.note_output[note] = params.max_durability, 0
    mind.note_seen_on[note], mind.note_met_on[note] = seat.world.state.turn, LONG_AGO
    mind.note_shunned_on[note] = LONG_AGO
    for good in range(len(seat.agent.inventory)):
        mind.note_stock[note, good] = 0
    if params.is_market[kind] and not mind.has_camp:
        mind.centre_x, mind.centre_y, mind.has_camp = x, y, True
    return note


@inline_rule
def _note_for(seat: Seat, cell: int, kind: int) -> int:
    note = note_at(seat, cell)
    return note if note != NONE and seat.mind.note_kind[note] == kind else _new_note(seat, cell, kind)


@inline_rule
def _see_building(seat: Seat, cell: int, number: int) -> None:
    mind, building = seat.mind, seat.world.buildings[number]
    note = int(mind.likely_note[number % NOTES])
    if note >= mind.note_count or mind.note_cell[note] != cell or mind.note_kind[note] != building.kind:
        note = mind.likely_note[number % NOTES] = _note_for(seat, cell, building.kind)
    usable = may_use(seat.world, seat.agent, building)
    mind.note_usable[note], mind.note_owned[note] = usable, building.owner == seat.agent.seat
    mind.note_durability[note], mind.note_output[note] = building.durability, building.output
    mind.note_seen_on[note] = seat.world.state.turn
    for good in range(len(building.stock) if seat.world.params.holds_goods[building.kind] else 0):
        mind.note_stock[note, good] = building.stock[good] * usable


@inline_rule
def place_of(other: int) -> int:
    """Where that seat is remembered."""
    return other % ACQUAINTANCES


@inline_rule
def _see_offer(seat: Seat, other: AgentRecord) -> bool:
    """Whether it is a new one. The agent holds one offer at a time."""
    mind, place = seat.mind, place_of(other.seat)
    if other.offer_to != seat.agent.seat:
        mind.offer_from = NOBODY if mind.offer_from == other.seat else mind.offer_from
        return False
    if other.offer_until == mind.person_offer_until[place] or (
        mind.offer_from != NOBODY and mind.offer_from != other.seat
    ):
        return False
    mind.offer_from, mind.offer_until = other.seat, other.offer_until
    mind.person_offer_until[place] = other.offer_until
    for good in range(len(other.inventory)):
        mind.offer_gives[good], mind.offer_takes[good] = other.offer_gives[good], other.offer_takes[good]
    return True


@rule
def _see_agent(seat: Seat, other: AgentRecord) -> Ending:
    world, mind, place = seat.world, seat.mind, place_of(other.seat)
    if mind.person[place] != other.seat:
        mind.person[place], mind.person_x[place] = other.seat, NOWHERE
        mind.person_greeted_on[place] = mind.person_offer_until[place] = LONG_AGO
        mind.person_goods_on[place] = world.state.turn
        for good in range(len(other.inventory)):
            mind.person_goods[place, good] = 0
    if mind.person_x[place] != other.x or mind.person_y[place] != other.y:
        mind.person_moved_on[place] = world.state.turn
    mind.person_x[place], mind.person_y[place] = other.x, other.y
    mind.person_seen_on[place], mind.person_profession[place] = world.state.turn, other.profession
    if sees_goods_of(world, seat.agent, other):
        mind.person_goods_on[place] = world.state.turn
        for good in range(len(other.inventory)):
            mind.person_goods[place, good] = other.inventory[good]
    if _see_offer(seat, other):
        return Ending.OFFER
    said = message_type_from(world, seat.agent, other)
    spoke = said == PROPOSE_TRADE or (said != NOBODY and world.orders[other.seat].text_length > 0)
    return Ending.WORDS if spoke else Ending.NONE


@inline_rule
def _take_on_trust(seat: Seat, x: int, y: int, thing: int) -> None:
    """Put on the map something that the agent was told of."""
    world = seat.world
    cell = index_at(world.params, x, y)
    if thing_of(cell_in(world, cell)) != thing and distance(seat.agent, x, y) > seat.agent.sight:
        world.grid[cell] = pack(terrain_of(cell_in(world, cell)), thing, MAX_LEVEL, 0)
        if thing >= world.params.first_building:
            _new_note(seat, cell, thing - world.params.first_building)


@inline_rule
def _hear(seat: Seat) -> None:
    agent, params = seat.agent, seat.world.params
    for landmark in range(len(params.landmark_thing)):
        if knows(agent, landmark):
            _take_on_trust(
                seat, agent.landmark_x[landmark], agent.landmark_y[landmark], params.landmark_thing[landmark]
            )
    if len(agent.call_lacks) and agent.called_by != NOBODY and agent.called_on == seat.world.state.turn - 1:
        x, y = agent.landmark_x[call_of(agent)], agent.landmark_y[call_of(agent)]
        _take_on_trust(seat, x, y, params.first_building + agent.call_kind)
        seat.mind.note_met_on[_note_for(seat, index_at(params, x, y), agent.call_kind)] = agent.called_on


@rule
def remember(seat: Seat, true_grid: Array) -> Ending:
    """The one place where a job meets the true map. Returns any interruption by someone in sight."""
    world, agent, mind, params = seat.world, seat.agent, seat.mind, seat.world.params
    here, reach, terrains = index_at(params, agent.x, agent.y), agent.sight, 0
    for row in range(-reach, reach + 1):
        first = here + row * params.stride - reach
        for cell in range(first, first + 2 * reach + 1):
            world.grid[cell] = true_grid[cell]
            terrains |= 1 << terrain_of(cell_in(world, cell))
    mind.terrains |= terrains
    if world.state.turn > mind.offer_until:
        mind.offer_from = NOBODY

    news = Ending.NONE
    for far in range(reach + 1):
        occupied = things_in_rows(world, here, far, reach, params.first_building)
        while occupied:
            cell = here + params.spot_step[spot_in_rows(far, lowest_bit(occupied))]
            occupied &= occupied - 1
            occupant = occupant_of(cell_in(world, cell))
            if thing_of(cell_in(world, cell)) != params.agent_thing:
                _see_building(seat, cell, occupant)
            else:
                heard = _see_agent(seat, world.agents[occupant])
                news = news if heard == Ending.NONE or news == Ending.OFFER else heard
    for place in range(min(len(world.agents), ACQUAINTANCES)):
        missed = mind.person[place] != NOBODY and mind.person_seen_on[place] != world.state.turn
        if missed and distance(agent, mind.person_x[place], mind.person_y[place]) <= 1:
            mind.person_x[place] = NOWHERE
    _hear(seat)
    return news


@inline_rule
def in_sight(seat: Seat, other: int) -> bool:
    place = place_of(other)
    return bool(seat.mind.person[place] == other and seat.mind.person_seen_on[place] == seat.world.state.turn)


@inline_rule
def holds_deposit(seat: Seat, cell: int, good: int) -> bool:
    return cell != NOWHERE and thing_of(cell_in(seat.world, cell)) == FIRST_DEPOSIT + good


@inline_rule
def likely_stock(seat: Seat, note: int, good: int, turns_ahead: int) -> int:
    """What the building held when last seen, and will have produced since."""
    mind, world, kind = seat.mind, seat.world, seat.mind.note_kind[note]
    stock = int(mind.note_stock[note, good])
    if world.params.product[kind] == good:
        batches = (world.state.turn + turns_ahead - mind.note_seen_on[note]) // world.params.production_interval
        stock = min(stock + batches * mind.note_output[note], world.recipes.capacity[kind, good])
    return stock


@inline_rule
def likely_durability(seat: Seat, note: int) -> int:
    params, unseen_for = seat.world.params, seat.world.state.turn - seat.mind.note_seen_on[note]
    return int(seat.mind.note_durability[note] - unseen_for // params.decay_interval * params.decay_amount)


@rule
def likely_goods(seat: Seat, place: int, good: int) -> int:
    """What an acquaintance carried when last seen close by, less what it must have used up since."""
    params, hours = seat.world.params, seat.world.state.turn - seat.mind.person_goods_on[place]
    used = hours // params.meal_interval if (good == params.food or good == params.water) else 0
    for comfort in range(len(params.comforts)):
        used += (params.comforts[comfort] == good) * params.appetite[comfort] * hours // params.day_length
    return max(int(seat.mind.person_goods[place, good]) - used, 0)

"""Keeping an agent in food and water, whatever its job."""

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import distance, index_at, position_of
from ..engine.data.kinds import FERTILE, NOBODY
from ..engine.data.reasons import Reason
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import building_cost, room_for
from ..engine.systems.ages import check_age
from .building import put_up
from .fetching import A_STOP, SEARCH, fetch, knows_a_deposit, steps_to_deposit
from .memory import likely_stock, stands
from .menu import Ending
from .records import NONE, NOWHERE, Seat
from .searching import Goal, deposit_beside, may_explore, terrain_for
from .walking import plan, steps_to

_TOO_FAR = 15  # steps to water, beyond which a well is quicker


@inline_rule
def _turns_in_hand(seat: Seat, need: int) -> int:
    """Until it would be hungry, or die of thirst."""
    agent, params = seat.agent, seat.world.params
    limit = params.thirst_hours if need == params.water else params.hunger_hours
    without = agent.hours_without_water if need == params.water else agent.hours_without_food
    return int(limit + (agent.inventory[need] * params.meal_interval if agent.inventory[need] else -without))


@rule
def _steps_to_producer(seat: Seat, need: int) -> int:
    """The nearest building that should have some of the good for it, or NONE."""
    mind, fewest = seat.mind, NONE
    for note in range(mind.note_count):
        produces = seat.world.params.product[mind.note_kind[note]] == need and mind.note_output[note] > 0
        if produces and mind.note_usable[note] and stands(seat, note):
            steps = steps_to(seat, mind.note_x[note], mind.note_y[note])
            if likely_stock(seat, note, need, max(steps, A_STOP)):
                fewest = steps if fewest == NONE else min(steps, fewest)
    return fewest


@rule
def _steps_to_source(seat: Seat, need: int) -> int:
    building, deposit = _steps_to_producer(seat, need), steps_to_deposit(seat, need)
    return max(building, deposit) if building == NONE or deposit == NONE else min(building, deposit)


@inline_rule
def _well_to_dig(seat: Seat) -> int:
    """A kind of building that gives water, and whose cost it carries or could gather. Or NONE."""
    params = seat.world.params
    for kind in range(len(params.product)):
        possible = params.product[kind] == params.water and params.output_on[kind, FERTILE] > 0
        for good in range(params.cost.shape[1] if possible else 0):
            in_hand = seat.agent.inventory[good] >= building_cost(params, seat.agent, kind, good)
            possible &= in_hand or terrain_for(seat, good) != NONE
        if possible and check_age(seat.world, kind) == Reason.OK:
            return kind
    return NONE


@inline_rule
def _is_running_out(seat: Seat, need: int) -> bool:
    """The farther off its source, the sooner it turns aside. Hunger only tires, so it will not roam far for food."""
    params, in_hand = seat.world.params, _turns_in_hand(seat, need)
    if in_hand > params.max_cycles - seat.world.state.turn or room_for(params, seat.agent, need) == 0:
        return False
    if in_hand > params.thirst_hours + 2 * SEARCH or (need != params.water and in_hand > params.hunger_hours):
        return False
    steps = _steps_to_source(seat, need)
    if need == params.water:
        return 10 * in_hand < 6 * params.thirst_hours + 15 * (SEARCH if steps == NONE else steps)
    return 10 * in_hand < 5 * params.hunger_hours + 10 * (0 if steps == NONE else min(steps, params.hunger_hours // 3))


@rule
def _top_up_in_passing(seat: Seat, need: int) -> bool:
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    if agent.inventory[need] > 1 or _turns_in_hand(seat, need) > params.max_cycles - seat.world.state.turn:
        return False
    for note in range(mind.note_count):
        x, y = mind.note_x[note], mind.note_y[note]
        its_own_product = mind.note_output[note] > 0 and params.product[mind.note_kind[note]] == need
        if (
            its_own_product
            and distance(agent, x, y) == 1
            and mind.note_stock[note, need] > A_STOP
            and stands(seat, note)
        ):
            plan(seat, Verb.RETRIEVE, need, x, y, NOBODY)
            seat.plan.takes[need] = room_for(params, agent, need)
            return True
    deposit = deposit_beside(seat, index_at(params, agent.x, agent.y), need, False)
    if deposit != NOWHERE:
        x, y = position_of(params, deposit)
        plan(seat, Verb.GATHER, need, x, y, NOBODY)
    return deposit != NOWHERE


@inline_rule
def _must_eat_first(seat: Seat) -> bool:
    """The hungry can hardly walk, so it does not set out far for water with no food, while there is time."""
    params = seat.world.params
    if seat.agent.inventory[params.food] or room_for(params, seat.agent, params.food) == 0:
        return False
    to_water, to_food = _steps_to_source(seat, params.water), _steps_to_source(seat, params.food)
    if to_food == NONE and not (knows_a_deposit(seat, params.food) or may_explore(seat)):
        return False
    to_water, to_food = SEARCH if to_water == NONE else to_water, SEARCH // 2 if to_food == NONE else to_food
    soon_hungry = _turns_in_hand(seat, params.food) < 2 * to_water
    return soon_hungry and _turns_in_hand(seat, params.water) > to_food + to_water


@inline_rule
def _dig_a_well(seat: Seat) -> bool:
    """Where it knows of no well, and of no water that it could soon reach."""
    mind, water = seat.mind, seat.world.params.water
    seeks_a_deposit = (mind.goal == Goal.DEPOSIT or mind.goal == Goal.ANY_DEPOSIT) and mind.goal_detail == water
    mind.water_is_far |= seeks_a_deposit and mind.path_left > _TOO_FAR
    if mind.fetching == water and mind.fetching_from == NONE and mind.water_is_far:
        mind.fetching = NONE  # it may have come upon a well
    if _steps_to_producer(seat, water) != NONE or (knows_a_deposit(seat, water) and not mind.water_is_far):
        return False
    well = _well_to_dig(seat)
    return well != NONE and put_up(seat, well, NOWHERE, NOWHERE) == Ending.NONE


@rule
def provide(seat: Seat, at_work: bool) -> bool:
    """Whether it spends the turn on its own food or water."""
    agent, mind, params = seat.agent, seat.mind, seat.world.params
    if _is_running_out(seat, params.water):
        mind.providing = params.food if _must_eat_first(seat) else params.water
    elif mind.providing == NONE and _is_running_out(seat, params.food) and not (at_work and agent.energy):
        mind.providing = params.food
    need = mind.providing
    if (need != NONE or not at_work) and (
        _top_up_in_passing(seat, params.food) or _top_up_in_passing(seat, params.water)
    ):
        return True
    if need == NONE:
        return False
    wanted = room_for(params, agent, need)
    still_gathering = mind.fetching == need and mind.fetching_from == NONE and 3 * wanted > params.carry[need]
    if agent.inventory[need] == 0 or _is_running_out(seat, need) or still_gathering:
        dying = need == params.water and 2 * _turns_in_hand(seat, need) < params.thirst_hours
        if (need == params.water and _dig_a_well(seat)) or fetch(seat, need, wanted, dying) == Ending.NONE:
            return True
    mind.providing, mind.water_is_far = NONE, False
    return False

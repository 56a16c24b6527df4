"""Errands that cannot wait: each outbids all others once there is only just time for it."""

import math
from collections.abc import Iterator

from settlement_env import Action
from settlement_env.rules import distance
from settlement_env.spaces import RESOURCES

from ..navigation import deposit_of, land_for, near
from ..version_1 import FOOD, STONE, WATER, WOOD
from .mind import SEARCH, Errand, Mind
from .prices import harvests_sustain
from .work import GATHER, building_errand, bundle

_HUNGER, _THIRST = 50.0, 200.0  # points: more than any other errand is worth
_DETOUR = 1.5  # hours that a step may take, with rests
_DIGGING = 4  # hours to build a well and draw from it, besides the wait for its first water

Way = tuple[float, Errand]  # the turns that it takes in all, and how it begins


def _walking(mind: Mind, errand: Errand) -> list[Way]:
    route = errand.goal and mind.atlas.route(errand.goal)
    return [(route.steps, errand)] if route else []


def _in_time(mind: Mind, hours: int, ways: list[Way]) -> Iterator[Errand]:
    """The quickest way, if it would take all the hours left or is begun already."""
    if ways:
        turns, errand = min(ways, key=lambda way: way[0])
        begun = mind.walking and mind.errand is not None and mind.errand.worth >= errand.worth
        if begun or hours < _DETOUR * turns:
            yield errand


def _digging(mind: Mind) -> list[Way]:
    """To fetch what a well lacks, and build it."""
    state = mind.state
    if not {"well", "retrieve"} <= mind.allowed or mind.estate.own["well"]:
        return []
    legs, loads = [], 0
    for material, cost in zip((WOOD, STONE), state.building_cost("well"), strict=True):
        if (short := cost - state.inventory[material]) > 0:
            known = RESOURCES[material] in mind.allowed and RESOURCES[material] in state.landmarks
            if not (leg := known and _walking(mind, Errand(_THIRST, 1, GATHER[material], deposit_of(material)))):
                return []
            legs += leg
            loads += math.ceil(short / mind.yields[material])
    legs.sort(key=lambda leg: leg[0])
    # At worst the way to the farther material leads back through here.
    turns = sum(steps for steps, _ in legs + legs[:-1]) + loads + _DIGGING + mind.config.production_interval
    return [(turns, legs[0][1] if legs else building_errand(mind, "well", _THIRST))]


def drink(mind: Mind) -> Iterator[Errand]:
    """Make for water, or for what a well takes, while there is still time."""
    state, config = mind.state, mind.config
    hours = config.thirst_hours - state.hours_without_water
    no_way_to_water = not ("well" in mind.allowed and harvests_sustain(config)) and "water" not in state.landmarks
    if no_way_to_water and hours <= mind.turns_left and {"water", "explore"} <= mind.allowed:
        yield Errand(config.max_prosperity / 10, 1, SEARCH, land_for(mind.config, WATER))
    if state.inventory[WATER] or hours > min(mind.turns_left, config.thirst_hours * 3 // 4):
        return
    ways = _digging(mind)
    if "water" in mind.allowed and "water" in state.landmarks:
        ways += _walking(mind, Errand(_THIRST, 1, GATHER[WATER], deposit_of(WATER)))
    if "retrieve" in mind.allowed and (well := state.landmarks.get("well")):
        wells = [each for each in state.buildings if each.kind == "well" and each.stock and each.stock[WATER]]
        if wells or (distance(state.position, well) > state.sight and harvests_sustain(config)):
            well = wells[0].position if wells else well
            drawing = Action("retrieve", position=well, take=bundle(WATER, config.carry_limit))
            ways += _walking(mind, Errand(_THIRST, 1, drawing, near(well)))
    yield from _in_time(mind, hours - config.day_length // 2, ways)


def eat(mind: Mind) -> Iterator[Errand]:
    """After days with no farm, turn back for food before hunger leaves it too weak to walk."""
    state, config = mind.state, mind.config
    if (mind.estate.own["farm"] and harvests_sustain(config)) or state.turn < 2 * config.day_length:
        return
    hours = state.inventory[FOOD] * config.meal_interval + config.hunger_hours - state.hours_without_food
    soon = hours < min(mind.turns_left - config.day_length, 2 * config.hunger_hours)
    if soon and "food" in mind.allowed and "food" in state.landmarks:
        yield from _in_time(mind, hours, _walking(mind, Errand(_HUNGER, 1, GATHER[FOOD], deposit_of(FOOD))))

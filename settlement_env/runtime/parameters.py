"""Writing a scenario's numbers into the engine's `Parameters`."""

from typing import Any

import numpy as np

from ..engine.data.grid import is_walkable
from ..engine.data.kinds import EDGE, LAKE, NO_PROFESSION, PROFESSIONS, TERRAINS
from ..engine.data.shapes import SPOT_X, SPOT_Y
from ..engine.data.verbs import Verb
from ..engine.data.vocabulary import NO_GOOD, Vocabulary
from ..scenarios.config import Config
from ..scenarios.economy import GROUNDS, Building, Good
from ..scenarios.scenario import Scenario
from ..scenarios.table import in_order
from .grids import padded_shape


def fill_parameters(params: Any, scenario: Scenario) -> None:
    config, vocabulary = scenario.config, scenario.config.table.vocabulary
    for name in set(params.dtype.names) & set(Config.model_fields):
        params[name] = getattr(config, name) or 0
    params.width, params.height, params.stride = scenario.width, scenario.height, padded_shape(scenario)[1]
    params.drawn = scenario.drawing is not None
    params.spot_step = SPOT_Y * params.stride + SPOT_X
    params.energy_cost = list(config.energy_costs.values())
    params.terrain_ceiling[LAKE:EDGE] = np.cumsum(config.terrain_percent)
    params.land_tolerance = config.land_scale * config.num_agents
    params.unskilled_gather_amount = config.unskilled_gather_amount or config.gather_amount
    params.cost = list(config.building_costs.values())
    params.capacity = list(config.building_capacities.values())
    _fill_ids(params, vocabulary)
    for code, good in enumerate(config.table.goods.values()):
        _fill_good(params, code, good)
    for kind, building in enumerate(config.table.buildings.values()):
        _fill_building(params, kind, building, vocabulary)
    _fill_menu(params, config, vocabulary)


def _fill_ids(params: Any, vocabulary: Vocabulary) -> None:
    things = vocabulary.things
    params.first_building, params.agent_thing = things.index(vocabulary.buildings[0]), things.index("agent")
    cells: Any = np.arange(len(params.walkable))
    params.walkable = is_walkable(params, cells)
    params.found_count = len(vocabulary.found)
    params.landmark_thing[:-1] = list(map(things.index, vocabulary.landmarks[:-1]))
    params.achievement_bit[list(vocabulary.achievements.values())] = range(len(vocabulary.achievements))
    params.materials = list(map(vocabulary.goods.index, vocabulary.materials))
    params.food, params.water = map(vocabulary.goods.index, vocabulary.needs)


def _fill_good(params: Any, code: int, good: Good) -> None:
    params.carry[code], params.per_unit[code] = good.carry, 1 / good.carry
    params.found_on[LAKE:EDGE, code] = in_order(good.found_on, GROUNDS)
    params.lies_on_water[code] = TERRAINS[LAKE] in good.found_on


def _fill_building(params: Any, kind: int, building: Building, vocabulary: Vocabulary) -> None:
    goods = vocabulary.goods
    params.costs_only_materials[kind] = building.cost.keys() == set(vocabulary.materials)
    params.stands_on[kind] = sum(1 << TERRAINS.index(land) for land in set(building.on))
    params.open_to_anyone[kind] = building.open_to == "anyone"
    params.holds_goods[kind] = bool(building.holds)
    params.product[kind] = goods.index(building.product or goods[0])
    params.output_on[kind] = list(map(building.output_on, TERRAINS))
    params.is_house[kind], params.rest_gain[kind] = building.rest is not None, building.rest or 0
    params.is_market[kind] = building.market
    if recipe := building.recipe:
        params.crew[kind] = recipe.crew
        params.worked_by[kind] = PROFESSIONS.index(recipe.profession) if recipe.profession else NO_PROFESSION
        params.recipe_takes[kind] = in_order(recipe.takes, goods)
        params.recipe_makes[kind] = in_order(recipe.makes, goods)


def _fill_menu(params: Any, config: Config, vocabulary: Vocabulary) -> None:
    for code, (name, entry) in enumerate(config.table.goods.items()):
        # Both sides of a swap are as large, but a gift is no larger than can be carried.
        params.lot[code] = config.trade_lot if name in vocabulary.swapped else min(config.trade_lot, entry.carry)
    for number, (verb, kind, gives, takes) in reversed(list(enumerate(vocabulary.menu.values()))):
        params.first_entry[verb] = number
        if verb == Verb.GATHER:
            params.gather_entry[kind] = number
        params.entry_verb[number], params.entry_kind[number], params.entry_good[number] = verb, kind, gives
        for amounts, good in ((params.entry_gives, gives), (params.entry_takes, takes)):
            if good != NO_GOOD:
                amounts[number, good] = params.lot[good] if verb == Verb.TRADE else config.store_lot
    params.accept_offer = list(vocabulary.menu).index("accept_offer")

"""Writing a scenario's numbers into the engine's `Parameters`."""

from typing import Any

import numpy as np

from ..engine.data.civics import INSTITUTION_NAMES
from ..engine.data.grid import is_walkable
from ..engine.data.kinds import EDGE, LAKE, PILLARS, PROFESSIONS, TERRAINS
from ..engine.data.shapes import MAX_STOCK, SPOT_X, SPOT_Y
from ..engine.data.verbs import Verb
from ..engine.data.vocabulary import NO_GOOD, Vocabulary
from ..engine.systems.abilities import PERCENT, WHOLE, ceil_div
from ..scenarios.config import Config
from ..scenarios.economy import GROUNDS, Building, Good
from ..scenarios.institutions import Institutions
from ..scenarios.scenario import Scenario
from ..scenarios.table import Table, in_order
from .grids import padded_shape


def fill_parameters(params: Any, scenario: Scenario) -> None:
    config, vocabulary = scenario.config, scenario.config.table.vocabulary
    for name in set(params.dtype.names) & set(Config.model_fields):
        params[name] = getattr(config, name) or 0
    params.width, params.height, params.stride = scenario.width, scenario.height, padded_shape(scenario)[1]
    params.hand_made, params.draws_recipes = scenario.drawing is not None, config.economy.drawn
    params.building_limit = config.building_limit
    params.spot_step = SPOT_Y * params.stride + SPOT_X
    params.energy_cost = list(config.energy_costs.values())
    params.terrain_ceiling[LAKE:EDGE] = np.cumsum(config.terrain_percent)
    params.land_tolerance = config.land_scale * config.num_agents
    params.unskilled_gather_amount = config.unskilled_gather_amount or config.gather_amount
    params.cost = list(config.building_costs.values())
    _fill_ids(params, vocabulary)
    for code, good in enumerate(config.table.goods.values()):
        _fill_good(params, code, good)
    for kind, building in enumerate(config.table.buildings.values()):
        _fill_building(params, kind, building, vocabulary)
    params.is_sighted[params.first_building : params.agent_thing] = params.is_market
    params.is_sighted[params.landmark_thing] = True
    _fill_professions_and_calls(params, config)
    _fill_market(params, config.table)
    if config.table.institutions:
        _fill_institutions(params, config.table.institutions)
    _fill_score(params, config)
    _fill_menu(params, config, vocabulary)


def _fill_ids(params: Any, vocabulary: Vocabulary) -> None:
    things = vocabulary.things
    params.first_building, params.agent_thing = things.index(vocabulary.buildings[0]), things.index("agent")
    cells: Any = np.arange(len(params.walkable))
    params.walkable = is_walkable(params, cells)
    params.found_count = len(vocabulary.found)
    params.landmark_thing = list(map(things.index, vocabulary.sighted))
    params.achievement_bit[list(vocabulary.achievements.values())] = range(len(vocabulary.achievements))
    params.materials = list(map(vocabulary.goods.index, vocabulary.materials))
    params.food, params.water = map(vocabulary.goods.index, vocabulary.needs)


def _fill_good(params: Any, code: int, good: Good) -> None:
    params.carry[code], params.per_unit[code] = good.carry, 1 / good.carry
    params.start[code] = good.start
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
    params.stands_at_start[kind], params.apart[kind] = building.at_start, building.apart
    params.age_of[kind], params.is_great_work[kind] = building.age - 1, bool(building.great_work)


def _fill_professions_and_calls(params: Any, config: Config) -> None:
    trades, calls = config.table.trades, config.table.calls
    params.dealt_count = len(trades.dealt)
    params.dealt[: len(trades.dealt)] = list(map(PROFESSIONS.index, trades.dealt))
    params.work_per_level = trades.work_per_level
    params.change_turns = trades.days_between_changes * config.day_length if trades.dealt else 0
    params.call_range, params.call_turns = calls.range, calls.turns


def _fill_market(params: Any, table: Table) -> None:
    market, goods, priced = table.market, table.vocabulary.goods, table.vocabulary.priced
    params.money = goods.index(market.money or goods[0])
    params.priced = list(map(goods.index, priced))
    params.base_price = [round(table.goods[name].price * PERCENT) for name in priced]
    params.first_till, params.margin = market.till, market.margin
    params.scarcity = np.maximum(np.rint(WHOLE * 2 ** (1 - np.arange(MAX_STOCK) / market.depth)), 1)


def _fill_institutions(params: Any, rules: Institutions) -> None:
    for name in set(params.dtype.names) & set(Institutions.model_fields) - {"in_force"}:
        params[name] = getattr(rules, name)
    params.in_force = [name in rules.in_force for name in INSTITUTION_NAMES]
    params.keeps_forfeits = rules.forfeits == "treasury"


def _fill_score(params: Any, config: Config) -> None:
    table, score = config.table, config.table.score
    params.weights = list(map(score.weight_of, PILLARS))
    params.over_time, params.enjoyment_days, params.site_credit = (
        score.over_time,
        score.enjoyment_days,
        score.site_credit,
    )
    params.poorest_count = ceil_div(config.num_agents * score.poorest_percent, PERCENT)
    params.comforts = list(map(table.vocabulary.goods.index, table.comforts))
    params.appetite = list(table.comforts.values())
    params.workshops = list(map(table.vocabulary.buildings.index, table.recipes))
    params.works = list(map(table.vocabulary.buildings.index, table.great_works))


def _fill_menu(params: Any, config: Config, vocabulary: Vocabulary) -> None:
    params.lot, params.market_lot = list(config.lots.values()), list(config.market_lots.values())
    lots = {Verb.TRADE: params.lot, Verb.MARKET: params.market_lot}
    for number, (verb, kind, gives, takes) in reversed(list(enumerate(vocabulary.menu.values()))):
        params.first_entry[verb] = number
        if verb == Verb.GATHER:
            params.gather_entry[kind] = number
        params.entry_verb[number], params.entry_kind[number], params.entry_good[number] = verb, kind, gives
        for amounts, good in ((params.entry_gives, gives), (params.entry_takes, takes)):
            if good != NO_GOOD:
                amounts[number, good] = lots[verb][good] if verb in lots else config.store_lot
    params.accept_offer = list(vocabulary.menu).index("accept_offer")

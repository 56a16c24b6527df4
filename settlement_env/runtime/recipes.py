"""A scenario's recipes into the engine's `Recipes`, and drawn ones back out."""

from typing import Any

import numpy as np

from ..engine.data.kinds import NO_PROFESSION, PROFESSIONS
from ..engine.data.parameters import Parameters
from ..engine.data.recipes import Recipes
from ..engine.data.records import record_type
from ..engine.data.state import Array
from ..engine.worldgen.recipes import draw_recipes
from ..scenarios import Scenario, ScenarioSource, load_scenario
from ..scenarios.config import Config
from ..scenarios.table import in_order
from .parameters import fill_parameters
from .seeds import checked_seed


def fill_recipes(recipes: Any, config: Config) -> None:
    goods = config.table.vocabulary.goods
    recipes.capacity = list(config.building_capacities.values())
    for kind, building in enumerate(config.table.buildings.values()):
        recipes.crew[kind], recipes.worked_by[kind] = building.crew, NO_PROFESSION
        if recipe := building.recipe:
            recipes.worked_by[kind] = PROFESSIONS.index(recipe.profession) if recipe.profession else NO_PROFESSION
            recipes.takes[kind], recipes.makes[kind] = in_order(recipe.takes, goods), in_order(recipe.makes, goods)


def with_recipes(scenario: Scenario, recipes: Any) -> Scenario:
    """The scenario with these written into it, and so no longer drawn."""
    table, settings = scenario.config.table, scenario.config.model_dump(exclude_unset=True)

    def named(amounts: Array) -> dict[str, int]:
        return {good: amount for good, amount in zip(table.goods, amounts.tolist(), strict=True) if amount}

    del settings["economy"]["drawn"]
    for kind, name in enumerate(table.buildings):
        entry, crew = settings["economy"].get("buildings", {}).get(name), int(recipes.crew[kind])
        if name in table.great_works:
            entry["great_work"] = {"needs": named(recipes.capacity[kind]), "crew": crew}
        elif name in table.recipes:
            entry["recipe"] = {"takes": named(recipes.takes[kind]), "makes": named(recipes.makes[kind]), "crew": crew}
            if recipes.worked_by[kind] != NO_PROFESSION:
                entry["recipe"]["profession"] = PROFESSIONS[recipes.worked_by[kind]]
    return Scenario(scenario.name, Config.model_validate(settings), scenario.drawing, scenario.description)


def draw_scenario(scenario: ScenarioSource, seed: int, **overrides: Any) -> Scenario:
    """The scenario with the economy that this seed draws written into it. One that draws none is returned as it is."""
    loaded, seed = load_scenario(scenario, **overrides), checked_seed(seed)
    config, vocabulary = loaded.config, loaded.config.table.vocabulary
    if not config.economy.drawn:
        return loaded
    (params,) = np.zeros(1, record_type(Parameters, vocabulary))
    pattern, drawn = np.zeros(2, record_type(Recipes, vocabulary))
    fill_parameters(params, loaded)
    fill_recipes(pattern, config)
    with np.errstate(over="ignore"):  # the hash is meant to wrap
        draw_recipes(params, pattern, drawn, config.num_agents, seed)
    return with_recipes(loaded, drawn)

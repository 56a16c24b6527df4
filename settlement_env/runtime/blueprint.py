"""What the engine makes a scenario's episodes from: sheets of noise, or a drawing."""

import math

import numpy as np

from ..engine.data.grid import pack
from ..engine.data.kinds import EDGE, NO_PROFESSION, NOBODY, PROFESSIONS
from ..engine.data.records import record_type
from ..engine.data.state import AgentRecord, BuildingRecord
from ..engine.worldgen.episode import Blueprint
from ..engine.worldgen.noise import noise_sheets
from ..scenarios.config import Config
from ..scenarios.drawing import Drawing, PlacedBuilding
from ..scenarios.scenario import Scenario
from ..scenarios.table import in_order
from .grids import padded_shape, unpadded


def blueprint_of(scenario: Scenario) -> Blueprint:
    if scenario.drawing:
        return _drawn_blueprint(scenario, scenario.drawing)
    config, vocabulary = scenario.config, scenario.config.table.vocabulary
    sheets = noise_sheets(
        config.size, config.noise_scale, config.noise_octaves, config.noise_persistence, config.noise_lacunarity
    )
    return Blueprint(
        sheets,
        np.zeros(0, np.uint32),
        np.zeros(0, record_type(AgentRecord, vocabulary)),
        np.zeros(0, record_type(BuildingRecord, vocabulary)),
    )


def _drawn_blueprint(scenario: Scenario, drawing: Drawing) -> Blueprint:
    config, vocabulary = scenario.config, scenario.config.table.vocabulary
    grid = np.full(math.prod(padded_shape(scenario)), EDGE, np.uint32)
    cells = unpadded(scenario, grid)
    cells[:] = drawing.terrain()
    for deposit in drawing.deposits:
        x, y = deposit.position
        cells[y, x] = pack(cells[y, x], vocabulary.things.index(deposit.resource), deposit.amount, deposit.amount)

    start = {name: good.start for name, good in config.table.goods.items()}
    agents = np.zeros(config.num_agents, record_type(AgentRecord, vocabulary))
    for agent, founder in zip(agents, scenario.founders, strict=True):
        agent.x, agent.y = founder.position
        agent.energy = config.max_energy if founder.energy is None else founder.energy
        agent.inventory = in_order(start | founder.inventory, vocabulary.goods)
        agent.profession = PROFESSIONS.index(founder.profession) if founder.profession else NO_PROFESSION
        agent.level = founder.profession is not None

    buildings = np.zeros(len(drawing.buildings), record_type(BuildingRecord, vocabulary))
    for building, placed in zip(buildings, _in_order_of_age(drawing, config), strict=True):
        building.kind = vocabulary.buildings.index(placed.type)
        building.x, building.y = placed.position
        building.owner = placed.owner if placed.owner in range(config.num_agents) else NOBODY
        building.durability = placed.durability or config.max_durability
        building.stock = in_order(placed.stock, vocabulary.goods)
        if work := config.table.great_works.get(placed.type):  # a site if it is given a stock, and else it stands
            building.durability = 0 if placed.stock else config.max_durability
            building.stock = in_order(placed.stock or work.needs, vocabulary.goods)
    return Blueprint(np.zeros((0, 0, 0), np.uint16), grid, agents, buildings)


def _in_order_of_age(drawing: Drawing, config: Config) -> list[PlacedBuilding]:
    """The great works come last, each after the one that opens its age."""
    ages = {name: config.table.buildings[name].age for name in config.table.great_works}
    return sorted(drawing.buildings, key=lambda placed: ages.get(placed.type, 0))

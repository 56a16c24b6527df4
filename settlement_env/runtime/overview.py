"""What a centralised critic may know of each world of a batch."""

import numpy as np

from ..engine.data.grid import amount_of, occupant_of, terrain_of, thing_of
from ..engine.data.kinds import EDGE
from ..engine.data.state import Array
from .grids import unpadded
from .simulation import Simulation

MAP_CHANNELS = ("terrain", "thing", "level", "seat")


def state_rows(simulation: Simulation) -> Array:
    """float32 `[world, founder and field]`: `STATE_FIELDS` for each founder in turn, and zeros for the dead."""
    batch, shown = simulation.batch, simulation.observations
    states, params, agents, inventory, status = map(
        simulation.on_host, (batch.states, batch.params, batch.agents, shown.inventory, shown.status)
    )
    rows, alive = states["scenario"], agents["alive"]
    places = [agents[axis] / params[side][rows, None] * alive for axis, side in (("x", "width"), ("y", "height"))]
    goods = inventory.reshape(*agents.shape, -1) / params["carry"][rows, None].astype(np.float32)
    fields = [np.stack([alive, *places], axis=-1), goods, status.reshape(*agents.shape, -1)]
    return np.concatenate(fields, axis=-1, dtype=np.float32).reshape(len(agents), -1)


def map_shape(simulation: Simulation) -> tuple[int, int, int]:
    scenarios = simulation.scenarios
    return max(each.height for each in scenarios), max(each.width for each in scenarios), len(MAP_CHANNELS)


def whole_maps(simulation: Simulation) -> Array:
    """int16 `[world, y, x, channel]`. A map that is smaller than others ends in the terrain `EDGE`."""
    batch, things = simulation.batch, simulation.vocabulary.things
    cells: Array = np.full((simulation.worlds, *map_shape(simulation)[:2]), EDGE, np.uint32)
    for world, (scenario, grid) in enumerate(zip(simulation.playing(), simulation.on_host(batch.grids), strict=True)):
        cells[world, : scenario.height, : scenario.width] = unpadded(scenario, grid)
    thing, level, seat = np.asarray(thing_of(cells)), np.asarray(amount_of(cells)), np.zeros(cells.shape, np.int16)
    agents = thing == things.index("agent")
    level[agents], seat[agents] = 0, occupant_of(cells[agents]) + 1
    built = (thing >= things.index(simulation.vocabulary.buildings[0])) & ~agents
    buildings = simulation.on_host(batch.buildings)[built.nonzero()[0], occupant_of(cells[built])]
    level[built], seat[built] = buildings["durability"], buildings["owner"] + 1
    return np.stack([terrain_of(cells), thing, level, seat], axis=-1, dtype=np.int16, casting="unsafe")

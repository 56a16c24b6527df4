"""The engine's padded grid, as Python lays it out."""

from ..engine.data.shapes import MAX_SIGHT
from ..engine.data.state import Array
from ..scenarios.scenario import Scenario


def padded_shape(scenario: Scenario) -> tuple[int, int]:
    return scenario.height + 2 * MAX_SIGHT, scenario.width + 2 * MAX_SIGHT


def unpadded(scenario: Scenario, grid: Array) -> Array:
    """A `[y, x]` view of the cells of a grid that lie on the map."""
    return grid.reshape(padded_shape(scenario))[MAX_SIGHT:-MAX_SIGHT, MAX_SIGHT:-MAX_SIGHT]

"""A config and a map that are known to fit together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..engine.data.kinds import LAKE, RESOURCES
from ..engine.worldgen.spawns import meadow_side
from .config import Config
from .drawing import Drawing, PlacedAgent
from .lines import Flaw


@dataclass(frozen=True)
class Scenario:
    """What `load_scenario` returns, and every `scenario=` accepts. With no drawing, maps are generated."""

    name: str
    config: Config
    drawing: Drawing | None = None
    description: str = ""

    def __post_init__(self) -> None:
        if self.drawing:
            self._check_drawing(self.drawing)
            return
        founders, size = self.config.num_agents, self.config.size
        needed = meadow_side(founders, self.config.spawn_spacing)
        if size < needed:
            message = f"size {size} is too small to seat num_agents={founders}; it must be at least {needed}"
            raise Flaw(message, "size" if "size" in self.config.model_fields_set else "num_agents")

    @property
    def width(self) -> int:
        return self.drawing.width if self.drawing else self.config.size

    @property
    def height(self) -> int:
        return self.drawing.height if self.drawing else self.config.size

    @cached_property
    def founders(self) -> tuple[PlacedAgent, ...]:
        """Where each seat starts on a drawn map: as listed or, if none is, around the centre."""
        drawing, wanted = self.drawing, self.config.num_agents
        if drawing is None:
            return ()
        founders = drawing.agents[:wanted] or _around_the_centre(drawing, wanted, self.config.spawn_spacing)
        if len(founders) < wanted:
            message = f"the map has places for {len(founders)} agents, but num_agents is {wanted}"
            raise Flaw(message, "num_agents" if "num_agents" in self.config.model_fields_set else "map")
        return founders

    def _check_drawing(self, drawing: Drawing) -> None:
        config = self.config
        if "size" in config.model_fields_set:
            raise Flaw("size cannot be set for a drawn map, which has the size that it is drawn", "size")
        if len(drawing.buildings) > config.building_limit:
            message = f"{len(drawing.buildings)} buildings are listed, but max_buildings is {config.building_limit}"
            raise Flaw(message, "buildings", config.building_limit)
        for index, agent in enumerate(self.founders):
            if (agent.energy or 0) > config.max_energy:
                raise _flaw("agents", index, "energy", f"energy is above max_energy, {config.max_energy}")
            if max(agent.inventory.values(), default=0) > config.carry_limit:
                raise _flaw("agents", index, "inventory", f"inventory is above carry_limit, {config.carry_limit}")
        seats, capacities = max(len(drawing.agents), config.num_agents), config.building_capacities
        for index, building in enumerate(drawing.buildings):
            if (building.owner or 0) >= seats:
                raise _flaw("buildings", index, "owner", f"owner {building.owner} is not one of the {seats} agents")
            if (building.durability or 0) > config.max_durability:
                cause = f"durability is above max_durability, {config.max_durability}"
                raise _flaw("buildings", index, "durability", cause)
            for resource, amount in building.stock.items():
                most = capacities[building.type][RESOURCES.index(resource)]
                if amount > most:
                    raise _flaw("buildings", index, "stock", f"a {building.type} holds at most {most} {resource}")


def _flaw(table: str, index: int, key: str, cause: str) -> Flaw:
    return Flaw(f"{table}[{index}]: {cause}", table, index, key)


def _around_the_centre(drawing: Drawing, wanted: int, spacing: int) -> tuple[PlacedAgent, ...]:
    """Free land nearest the centre, as far apart as the map allows, up to `spacing`."""
    free = drawing.terrain() != LAKE
    for _, thing in drawing.placed():
        free[thing.position[::-1]] = False
    cells = np.argwhere(free)[:, ::-1]
    cells = cells[np.abs(cells - (drawing.width // 2, drawing.height // 2)).max(axis=1).argsort(kind="stable")]
    for gap in range(spacing, 0, -1):
        # No spawn rules out more cells than this, so farther ones are never needed.
        left, chosen = cells[: wanted * 2 * gap * gap], list[PlacedAgent]()
        while len(left) and len(chosen) < wanted:
            chosen.append(PlacedAgent(position=left[0].tolist()))
            left = left[np.abs(left - left[0]).sum(axis=1) >= gap]
        if len(chosen) == wanted:
            break
    return tuple(chosen)

"""The arrays of a batch of worlds, laid out from a scenario and handed to the engine."""

import math
import operator
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..engine.compiling.jit import specialised
from ..engine.data.events import EVENTS_PER_AGENT
from ..engine.data.grid import pack
from ..engine.data.kinds import (
    BUILDINGS,
    EDGE,
    LAKE,
    NO_PROFESSION,
    NOBODY,
    PROFESSIONS,
    RESOURCE_COUNT,
    RESOURCES,
    STONE,
    THINGS,
)
from ..engine.data.parameters import PARAMETERS
from ..engine.data.shapes import MAX_SIGHT, MENU_SIZE, NEIGHBOR_COUNT, SPOT_X, SPOT_Y, VIEW_SIDE
from ..engine.data.state import AGENT_RECORD, BOND, BUILDING, EVENT_RECORD, ORDER, STATE, Array, Batch
from ..engine.perception.arrays import NEIGHBOR_FIELDS, STATUS_FIELDS, Observations
from ..engine.step import RESTART, SCORE_COUNT, Results, advance
from ..engine.worldgen.episode import Blueprint
from ..engine.worldgen.noise import HEIGHT_LEVELS, noise_sheets
from ..scenarios import Drawing, Scenario
from ..scenarios.config import Config
from .memory import memory_limit

_SEED_LIMIT = 2**63
_REMADE = ("blueprint", "_scratch", "_advance")  # by `_prepare`, after pickling
Layout = tuple[tuple[int, ...], Any]  # an array's shape and dtype


def checked_seed(seed: Any) -> int:
    """The seed as the engine takes it; a fresh one for None."""
    if seed is None:
        return secrets.randbelow(_SEED_LIMIT)
    if not hasattr(seed, "__index__") or seed < 0:
        raise ValueError(f"a seed is a whole number, 0 or more, not {seed!r}")
    return operator.index(seed) % _SEED_LIMIT


class Simulation:
    """Owns the state of some worlds and the buffers that the engine writes their agents' observations to."""

    def __init__(self, scenario: Scenario, worlds: int = 1, *, keep_events: bool = False) -> None:
        self.scenario = scenario
        self.worlds = worlds
        layouts = (*_output_layouts(worlds * scenario.config.num_agents), _batch_layout(scenario, worlds, keep_events))
        _refuse_if_too_large(worlds, sum(layouts, ()), self._memory_limit())
        observations, results, batch = ([np.zeros(*layout) for layout in group] for group in layouts)
        self.observations, self.results, self.batch = Observations(*observations), Results(*results), Batch(*batch)
        self.choices: Array = np.zeros(len(self.results.reward), np.int32)
        self.batch.grids[:] = EDGE
        _fill_parameters(self.batch.params[0], scenario)
        self._prepare()

    def _memory_limit(self) -> int:
        return memory_limit()

    def _prepare(self) -> None:
        self.blueprint = _blueprint(self.scenario)
        self._scratch = self.new_scratch()
        self._advance: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REMADE}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()

    def new_scratch(self) -> Array:
        """Working memory for beginning episodes. Each thread needs its own."""
        return np.empty(max(self.scenario.width * self.scenario.height + 1, HEIGHT_LEVELS), np.int32)

    def schedule(self, seeds: Any, run_seeds: Any) -> None:
        """Have the next `RESTART` begin episode 0 of each world. A seed that is UNKNOWN follows from the run's."""
        with self._editing_states() as states:
            states["next_seed"], states["run_seed"], states["episode"], states["over"] = seeds, run_seeds, 0, True

    def end_episodes(self, worlds: Any = ...) -> None:
        with self._editing_states() as states:
            states["over"][worlds] = True

    @contextmanager
    def _editing_states(self) -> Iterator[Array]:
        yield self.batch.states

    def advance(self, phases: int = RESTART, first: int = 0, stop: int | None = None, scratch: Array = None) -> None:
        arguments = (
            self.batch,
            first,
            self.worlds if stop is None else stop,
            phases,
            self.choices,
            self.blueprint,
            self._scratch if scratch is None else scratch,
            self.observations,
            self.results,
        )
        self._advance = self._advance or specialised(advance, *arguments)
        self._advance(*arguments)


def _padded_shape(scenario: Scenario) -> tuple[int, int]:
    return scenario.height + 2 * MAX_SIGHT, scenario.width + 2 * MAX_SIGHT


def unpadded(scenario: Scenario, grid: Array) -> Array:
    """A `[y, x]` view of the cells of a grid that lie on the map."""
    return grid.reshape(_padded_shape(scenario))[MAX_SIGHT:-MAX_SIGHT, MAX_SIGHT:-MAX_SIGHT]


def _batch_layout(scenario: Scenario, worlds: int, keep_events: bool) -> tuple[Layout, ...]:
    config = scenario.config
    founders = config.num_agents
    return Batch(
        states=((worlds,), STATE),
        params=((1,), PARAMETERS),
        grids=((worlds, math.prod(_padded_shape(scenario))), np.uint32),
        agents=((worlds, founders), AGENT_RECORD),
        orders=((worlds, founders), ORDER),
        buildings=((worlds, config.building_limit), BUILDING),
        bonds=((worlds, founders, founders), BOND),
        regrowing=((worlds, scenario.width * scenario.height), np.int32),
        # Every building may collapse, and every alliance end, in one turn.
        events=(
            (worlds, keep_events * (founders * (EVENTS_PER_AGENT + founders // 2) + config.building_limit)),
            EVENT_RECORD,
        ),
    )


def _output_layouts(slots: int) -> tuple[tuple[Layout, ...], tuple[Layout, ...]]:
    observations = Observations(
        views=((slots, VIEW_SIDE**2), np.uint32),
        inventory=((slots, RESOURCE_COUNT), np.float32),
        status=((slots, len(STATUS_FIELDS)), np.float32),
        neighbors=((slots, NEIGHBOR_COUNT, len(NEIGHBOR_FIELDS)), np.float32),
        mask=((slots, MENU_SIZE), np.int8),
    )
    flags, codes = ((slots,), np.bool_), ((slots,), np.int32)
    results = Results(
        reward=((slots,), np.float32),
        terminated=flags,
        truncated=flags,
        alive=flags,
        won=flags,
        seed=((slots,), np.int64),
        outcome=codes,
        reason=codes,
        achievements=codes,
        scores=((SCORE_COUNT, slots), np.float32),
    )
    return observations, results


def _refuse_if_too_large(worlds: int, layouts: tuple[Layout, ...], limit: int) -> None:
    needed = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in layouts)
    if needed > limit:
        raise ValueError(
            f"{worlds} worlds need {needed / 1e9:,.1f} GB, past the limit of {limit / 1e9:,.1f} GB of memory"
        )


def _fill_parameters(params: Any, scenario: Scenario) -> None:
    config = scenario.config
    for name in set(params.dtype.names) & set(Config.model_fields):
        params[name] = getattr(config, name) or 0
    params.width, params.height, params.stride = scenario.width, scenario.height, _padded_shape(scenario)[1]
    params.drawn = scenario.drawing is not None
    params.spot_step = SPOT_Y * params.stride + SPOT_X
    params.energy_cost = list(config.energy_costs.values())
    params.building_cost[:, : STONE + 1] = list(config.building_costs.values())
    params.building_capacity = list(config.building_capacities.values())
    params.terrain_ceiling[LAKE:EDGE] = np.cumsum(config.terrain_percent)
    params.resource_weight[LAKE:EDGE] = config.resource_weights
    params.lot = config.trade_lot * np.eye(RESOURCE_COUNT + 1, RESOURCE_COUNT)
    params.land_tolerance = config.land_scale * config.num_agents
    params.unskilled_gather_amount = config.unskilled_gather_amount or config.gather_amount


def _blueprint(scenario: Scenario) -> Blueprint:
    if scenario.drawing:
        return _drawn_blueprint(scenario, scenario.drawing)
    config = scenario.config
    sheets = noise_sheets(
        config.size, config.noise_scale, config.noise_octaves, config.noise_persistence, config.noise_lacunarity
    )
    return Blueprint(sheets, np.zeros(0, np.uint32), np.zeros(0, AGENT_RECORD), np.zeros(0, BUILDING))


def _drawn_blueprint(scenario: Scenario, drawing: Drawing) -> Blueprint:
    config = scenario.config
    grid = np.full(math.prod(_padded_shape(scenario)), EDGE, np.uint32)
    cells = unpadded(scenario, grid)
    cells[:] = drawing.terrain()
    for deposit in drawing.deposits:
        x, y = deposit.position
        cells[y, x] = pack(cells[y, x], THINGS.index(deposit.resource), deposit.amount, deposit.amount)

    agents = np.zeros(config.num_agents, AGENT_RECORD)
    for agent, founder in zip(agents, scenario.founders, strict=True):
        agent.x, agent.y = founder.position
        agent.energy = config.max_energy if founder.energy is None else founder.energy
        agent.inventory = [founder.inventory.get(resource, 0) for resource in RESOURCES]
        agent.profession = PROFESSIONS.index(founder.profession) if founder.profession else NO_PROFESSION
        agent.level = founder.profession is not None

    buildings = np.zeros(len(drawing.buildings), BUILDING)
    for building, placed in zip(buildings, drawing.buildings, strict=True):
        building.kind = BUILDINGS.index(placed.type)
        building.x, building.y = placed.position
        building.owner = placed.owner if placed.owner in range(config.num_agents) else NOBODY
        building.durability = placed.durability or config.max_durability
        building.stock = [placed.stock.get(resource, 0) for resource in RESOURCES]
    return Blueprint(np.zeros((0, 0, 0), np.uint16), grid, agents, buildings)

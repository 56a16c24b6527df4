"""The arrays of a batch of worlds, laid out from a scenario and handed to the engine."""

import math
import operator
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..engine.compiling.jit import specialised
from ..engine.data.events import events_per_agent
from ..engine.data.kinds import EDGE
from ..engine.data.parameters import Parameters
from ..engine.data.records import record_type
from ..engine.data.shapes import NEIGHBOR_COUNT, VIEW_SIDE
from ..engine.data.state import AgentRecord, Array, Batch, Bond, BuildingRecord, EventRecord, Order, State
from ..engine.perception.layout import Observations
from ..engine.step import RESTART, SCORE_COUNT, Results, advance
from ..engine.worldgen.noise import HEIGHT_LEVELS
from ..memory import memory_limit
from ..scenarios import Scenario
from .blueprint import blueprint_of
from .grids import padded_shape
from .parameters import fill_parameters

_SEED_LIMIT = 2**63
_REMADE = ("blueprint", "records", "_scratch", "_advance")  # by `_prepare`, after pickling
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
        self.menu_size = len(scenario.spaces.FLAT_ACTIONS)
        layouts = (*_output_layouts(scenario, worlds), _batch_layout(scenario, worlds, keep_events))
        _refuse_if_too_large(worlds, sum(layouts, ()), self._memory_limit())
        observations, results, batch = ([np.zeros(*layout) for layout in group] for group in layouts)
        self.observations, self.results, self.batch = Observations(*observations), Results(*results), Batch(*batch)
        self.choices: Array = np.zeros(len(self.results.reward), np.int32)
        self.batch.grids[:] = EDGE
        fill_parameters(self.batch.params[0], scenario)
        self._prepare()

    def _memory_limit(self) -> int:
        return memory_limit()

    def _prepare(self) -> None:
        self.blueprint = blueprint_of(self.scenario)
        self.records = self.observations.as_records(self.scenario.config.table.vocabulary)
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
            self.records,
            self.results,
        )
        self._advance = self._advance or specialised(advance, *arguments)
        self._advance(*arguments)


def _batch_layout(scenario: Scenario, worlds: int, keep_events: bool) -> tuple[Layout, ...]:
    config = scenario.config
    founders, vocabulary = config.num_agents, config.table.vocabulary
    # Every building may collapse in one turn.
    most_events = founders * events_per_agent(vocabulary, founders) + config.building_limit
    return Batch(
        states=((worlds,), record_type(State, vocabulary)),
        params=((1,), record_type(Parameters, vocabulary)),
        grids=((worlds, math.prod(padded_shape(scenario))), np.uint32),
        agents=((worlds, founders), record_type(AgentRecord, vocabulary)),
        orders=((worlds, founders), record_type(Order, vocabulary)),
        buildings=((worlds, config.building_limit), record_type(BuildingRecord, vocabulary)),
        bonds=((worlds, founders, founders), record_type(Bond)),
        regrowing=((worlds, scenario.width * scenario.height), np.int32),
        events=((worlds, keep_events * most_events), record_type(EventRecord)),
    )


def _output_layouts(scenario: Scenario, worlds: int) -> tuple[tuple[Layout, ...], tuple[Layout, ...]]:
    slots, spaces = worlds * scenario.config.num_agents, scenario.spaces
    observations = Observations(
        views=((slots, VIEW_SIDE**2), np.uint32),
        inventory=((slots, len(spaces.RESOURCES)), np.float32),
        status=((slots, len(spaces.STATUS_FIELDS)), np.float32),
        neighbors=((slots, NEIGHBOR_COUNT, len(spaces.NEIGHBOR_FIELDS)), np.float32),
        mask=((slots, len(spaces.FLAT_ACTIONS)), np.int8),
    )
    flags, codes = ((slots,), np.bool_), ((slots,), np.int32)
    bits = (slots,), np.int32 if len(spaces.ACHIEVEMENTS) < np.iinfo(np.int32).bits else np.int64
    results = Results(
        reward=((slots,), np.float32),
        terminated=flags,
        truncated=flags,
        alive=flags,
        won=flags,
        seed=((slots,), np.int64),
        outcome=codes,
        reason=codes,
        achievements=bits,
        more_achievements=bits,
        scores=((SCORE_COUNT, slots), np.float32),
    )
    return observations, results


def _refuse_if_too_large(worlds: int, layouts: tuple[Layout, ...], limit: int) -> None:
    needed = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in layouts)
    if needed > limit:
        raise ValueError(
            f"{worlds} worlds need {needed / 1e9:,.1f} GB, past the limit of {limit / 1e9:,.1f} GB of memory"
        )

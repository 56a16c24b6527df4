"""The arrays of a batch of worlds, laid out from their scenarios and handed to the engine."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..engine.compiling.jit import specialised
from ..engine.data.events import events_per_agent
from ..engine.data.kinds import EDGE
from ..engine.data.parameters import Parameters
from ..engine.data.recipes import Recipes
from ..engine.data.records import record_type
from ..engine.data.shapes import NEIGHBOR_COUNT, VIEW_SIDE
from ..engine.data.state import AgentRecord, Array, Batch, Bond, BuildingRecord, EventRecord, Order, State
from ..engine.perception.layout import Observations
from ..engine.step import BLIND, ORDERED, RESTART, SCORE_COUNT, SHOW, Results, advance
from ..engine.worldgen.noise import HEIGHT_LEVELS
from ..jobs.records import BY_HAND
from ..memory import memory_limit
from ..scenarios import Scenario
from ..scenarios.institutions import OwnInstitution
from .action import Action
from .blueprint import blueprint_of
from .grids import padded_shape, widened
from .job_state import JobState, job_layouts
from .orders import codec_of
from .own_institution import Institution, apply_institution
from .parameters import fill_parameters
from .recipes import fill_recipes, with_recipes

_REMADE = ("blueprint", "records", "_scratch", "_advance", "_institutions")  # by `_prepare`, after pickling
_OF_THE_RUN = (
    "next_seed",
    "run_seed",
    "episode",
    "scenario",
    "next_scenario",
)  # of a `State`; the rest is the episode's
Layout = tuple[tuple[int, ...], Any]  # an array's shape and dtype


class Simulation:
    """Owns the state of some worlds and the buffers that the engine writes their agents' observations to."""

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        worlds: int = 1,
        *,
        keep_events: bool = False,
        stand_in: Institution | None = None,
    ) -> None:
        """The scenarios must have one vocabulary and one number of seats. They are dealt over the worlds in turn.

        `stand_in` is called in place of any institution of the user's own, which is then not loaded.
        """
        self._stand_in = stand_in
        self.scenarios = list(scenarios)  # one for each row of `batch.params`
        self.worlds, self._keeps_events = worlds, keep_events
        self.vocabulary = scenarios[0].config.table.vocabulary
        self.menu_size = len(self.vocabulary.menu)
        observations, results, batch = ([np.zeros(*each) for each in group] for group in self._layouts(scenarios))
        self.observations, self.results, self.batch = Observations(*observations), Results(*results), Batch(*batch)
        self.choices: Array = np.zeros(len(self.results.reward), np.int32)
        self.jobs: JobState | None = None  # until some seat plays by them
        self.given_orders: dict[int, Action] = {}  # the latest for each slot, until a journal takes them
        self.batch.grids[:] = EDGE
        self.batch.states["scenario"] = self.batch.states["next_scenario"] = np.arange(worlds) % len(scenarios)
        _fill_rows(self.batch, 0, scenarios)
        self._prepare()

    def _layouts(self, scenarios: Sequence[Scenario]) -> tuple[tuple[Layout, ...], ...]:
        batch = _batch_layout(scenarios, self.worlds, self._keeps_events)
        layouts = (*_output_layouts(scenarios[0], self.worlds), batch)
        _refuse_if_too_large(self.worlds, sum(layouts, ()), self._memory_limit())
        return layouts

    def _memory_limit(self) -> int:
        return memory_limit()

    def _prepare(self) -> None:
        self.blueprint = blueprint_of(self.scenarios, self.batch.params)
        self.records = self.observations.as_records(self.vocabulary)
        self._scratch = self.new_scratch()
        self._advance: Any = None
        self._institutions: dict[OwnInstitution, tuple[Institution, list[int]]] = {}  # with its scenarios' rows
        for row, scenario in enumerate(self.scenarios):
            if (rules := scenario.config.table.institutions) and rules.own:
                self._institutions.setdefault(rules.own, (self._stand_in or rules.own.load(), []))[1].append(row)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REMADE}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()

    @property
    def shown(self) -> tuple[Array, ...]:
        """Those of the `observations` that agents are handed."""
        return self.observations if self.vocabulary.observed_recipes else self.observations[:-1]

    def new_scratch(self) -> Array:
        """Working memory for beginning episodes. Each thread needs its own."""
        return np.empty(max(self.batch.regrowing.shape[1] + 1, HEIGHT_LEVELS), np.int32)

    def on_host(self, array: Array) -> Array:
        """One of its arrays, for reading."""
        return array

    def playing(self) -> list[Scenario]:
        """Each world's scenario."""
        return [self.scenarios[row] for row in self.on_host(self.batch.states)["scenario"].tolist()]

    def episode_scenario(self, world: int) -> Scenario:
        """A world's scenario, with any recipes that its episode drew written into it."""
        (state,) = self.on_host(self.batch.states[world : world + 1])
        scenario = self.scenarios[state.scenario]
        if not scenario.config.economy.drawn:
            return scenario
        (recipes,) = self.on_host(self.batch.drawn_recipes[world : world + 1])
        return with_recipes(scenario, recipes) if recipes.crew.any() else scenario  # none before the first episode

    def deal(self, scenarios: Sequence[Scenario]) -> None:
        """Deal these over the worlds, from each one's next episode. The arrays grow if they must."""
        saved = self.__getstate__()
        batch = saved["batch"]
        kept, rows = np.unique(batch.states["scenario"], return_inverse=True)
        distinct = {id(scenario): scenario for scenario in scenarios}  # a curriculum repeats a few, and a row is slow
        new_rows = {key: row for row, key in enumerate(distinct, len(kept))}
        listed = [*(self.scenarios[row] for row in kept.tolist()), *distinct.values()]
        *_, layouts = self._layouts(listed)
        batch = batch._replace(params=batch.params[kept], recipes=batch.recipes[kept], states=batch.states.copy())
        batch = Batch._make(
            array if np.all(np.array(array.shape) >= shape) else widened(array, shape, EDGE * (array is batch.grids))
            for array, (shape, _) in zip(batch, layouts, strict=True)
        )
        batch.states["scenario"] = rows
        batch.states["next_scenario"] = np.resize([new_rows[id(each)] for each in scenarios], self.worlds)
        _fill_rows(batch, len(kept), listed[len(kept) :])
        if self.jobs:
            self.jobs.widen(batch.grids.shape[1])
        self.__setstate__(saved | {"batch": batch, "scenarios": listed})

    def give_orders(self, actions: Mapping[int, Action]) -> None:
        """By slot. On this turn they stand in for those slots' choices."""
        codec, orders = codec_of(self.vocabulary), self.batch.orders.reshape(-1)
        self.given_orders |= actions
        for slot, action in actions.items():
            orders[slot], self.choices[slot] = np.frombuffer(codec.choice(action)[0], codec.dtype)[0], ORDERED
            if self.jobs:
                self.jobs.arrays.wishes[slot] = BY_HAND

    @property
    def arrays_of_a_world(self) -> list[str]:
        """Those of the batch that carry an episode from turn to turn."""
        drawn = ["drawn_recipes"] * bool(len(self.batch.drawn_recipes))
        return ["states", "grids", "agents", "orders", "buildings", "bonds", "regrowing", *drawn]

    def resume(self, worlds: Sequence[int], source: "Simulation") -> None:
        """These have just begun the scenario of `source`, and become its one world. Their next episodes stay theirs."""
        of_the_run, seats = self.batch.states[worlds], len(source.choices)
        for name in source.arrays_of_a_world:
            (row,) = theirs = getattr(source.batch, name)
            getattr(self.batch, name)[(worlds, *map(slice, np.shape(row)))] = theirs
        for name in _OF_THE_RUN:
            self.batch.states[name][worlds] = of_the_run[name]
        slots = np.array(worlds)[:, None] * seats + np.arange(seats)
        for mine, theirs in zip(self.observations, source.observations, strict=True):
            mine[slots] = theirs
        for name, mine, theirs in zip(Results._fields, self.results, source.results, strict=True):
            is_the_last_turns = name in ("reward", "terminated", "conduct")
            mine[..., slots] = 0 if is_the_last_turns else theirs[..., None, :]
        if self.jobs and source.jobs:
            self.jobs.resume(slots, source.jobs, source.results.alive)

    def seats_by_jobs(self, world: int) -> list[int]:
        if not self.jobs:
            return []
        return self.jobs.arrays.minds["active"].reshape(self.worlds, -1)[world].nonzero()[0].tolist()

    def with_jobs(self) -> JobState:
        if self.jobs is None:
            layouts = job_layouts(self.vocabulary, len(self.choices), self.batch.grids.shape[1])
            _refuse_if_too_large(self.worlds, layouts, self._memory_limit())
            self.jobs = JobState(self.vocabulary, layouts)
        return self.jobs

    def carry_on(self, phase: int, first: int = 0, stop: int | None = None) -> int:
        """A phase of the jobs. Returns how many of those worlds have a turn to play."""
        stop = self.worlds if stop is None else stop
        return self.with_jobs().carry_on(self.batch, first, stop, phase, self.choices, self.results.reward)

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
        if self._institutions and phases != SHOW:
            self._apply_own_institutions(first, arguments[2], phases, scratch)

    def _apply_own_institutions(self, first: int, stop: int, phases: int, scratch: Array) -> None:
        states = self.batch.states[first:stop]
        dawned = states["dawned"] & ~states["over"]
        states["dawned"] = False
        for own, (function, rows) in self._institutions.items() if dawned.any() else ():
            if (worlds := first + np.flatnonzero(dawned & np.isin(states["scenario"], rows))).size:
                apply_institution(own.function, function, self.batch, worlds, self.vocabulary)
                for world in () if phases & BLIND else worlds.tolist():
                    self._show_again(world, scratch)

    def _show_again(self, world: int, scratch: Array) -> None:
        choices = self.choices.reshape(self.worlds, -1)[world]
        chosen, choices[:] = choices.copy(), True
        self.advance(SHOW, world, world + 1, scratch)
        choices[:] = chosen


def _fill_rows(batch: Batch, first: int, scenarios: Sequence[Scenario]) -> None:
    for row, scenario in enumerate(scenarios, first):
        fill_parameters(batch.params[row], scenario)
        fill_recipes(batch.recipes[row], scenario.config)


def _batch_layout(scenarios: Sequence[Scenario], worlds: int, keep_events: bool) -> tuple[Layout, ...]:
    """Every world has room for the largest of the scenarios."""
    founders, vocabulary = scenarios[0].config.num_agents, scenarios[0].config.table.vocabulary
    buildings = max(scenario.config.building_limit for scenario in scenarios)
    # Every building may collapse in one turn.
    most_events = founders * events_per_agent(vocabulary, founders) + buildings
    any_draws = any(scenario.config.economy.drawn for scenario in scenarios)
    return Batch(
        params=((len(scenarios),), record_type(Parameters, vocabulary)),
        recipes=((len(scenarios),), record_type(Recipes, vocabulary)),
        states=((worlds,), record_type(State, vocabulary)),
        drawn_recipes=((any_draws * worlds,), record_type(Recipes, vocabulary)),
        grids=((worlds, max(math.prod(padded_shape(scenario)) for scenario in scenarios)), np.uint32),
        agents=((worlds, founders), record_type(AgentRecord, vocabulary)),
        orders=((worlds, founders), record_type(Order, vocabulary)),
        buildings=((worlds, buildings), record_type(BuildingRecord, vocabulary)),
        bonds=((worlds, founders, founders), record_type(Bond)),
        regrowing=((worlds, max(scenario.width * scenario.height for scenario in scenarios)), np.int32),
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
        recipes=((slots, len(spaces.RECIPES), len(spaces.RECIPE_FIELDS)), np.float32),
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
        conduct=((len(spaces.CONDUCT), slots), np.int32),
        vote=codes,
    )
    return observations, results


def _refuse_if_too_large(worlds: int, layouts: tuple[Layout, ...], limit: int) -> None:
    needed = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in layouts)
    if needed > limit:
        raise ValueError(
            f"{worlds} worlds need {needed / 1e9:,.1f} GB, past the limit of {limit / 1e9:,.1f} GB of memory"
        )

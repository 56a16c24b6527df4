"""One world, for Python: reset it, play turns in it, and look at it. Not public; the environments and runners are."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..engine import actions
from ..engine.compiling.jit import in_python, specialised
from ..engine.data import state
from ..engine.data.grid import index_at
from ..engine.data.kinds import BITS_IN_A_WORD, LAKE, NOTHING
from ..engine.data.reasons import Reason
from ..engine.data.records import record_type
from ..engine.data.shapes import SPOT_COUNT, VIEW_SIDE
from ..engine.data.state import Array
from ..engine.data.verbs import Verb
from ..engine.paths import shortest_path
from ..engine.perception.details import SeenAgent, SeenBuilding, Survey, survey
from ..engine.perception.layout import VIEW_CHANNELS
from ..engine.perception.menu import order_from_menu
from ..engine.step import ACT, CHOOSE, PASS_TIME, RESTART, TURN
from ..jobs.menu import Ending
from ..jobs.records import BY_HAND, RUNNING, UNASKED
from ..jobs.step import BEGIN, JOIN, REVIEW
from ..scenarios import Scenario
from ..scenarios.config import Config
from .action import WAIT, Action, Position, Report
from .civics import Civics, Notice, civics_of, first_notices
from .grids import unpadded
from .history import Record, as_channels
from .job import Job, JobReport, job_codec_of
from .job_view import JobView
from .market import MarketView
from .orders import Choice, as_rows, codec_of, numbers_in
from .own_institution import Institution
from .percept import OwnRecord, ParametersRecord, Percept, RecipesRecord
from .seeds import checked_seed
from .simulation import Simulation

P = TypeVar("P", bound=Percept)
_ENDINGS = tuple(Ending)
_BESIDE_THE_ARRAYS = ("history", "journal", "carried_out", "_messages", "_jobs", "_chosen", "board")


class Move(Enum):
    """The kinds of entry in a world's journal. Snapshot files hold these values."""

    STEP = "step"  # a turn, from an order or a job for each of some seats
    MENU = "menu"  # a turn, from a flat action for each living seat
    ASK = "ask"  # a job is asked for its next action
    JOIN = "join"  # some seats begin to play by jobs


class LiveWorld:
    """Copies and pickles of a world continue independently."""

    after_turn: Callable[[], object] | None = None  # for a recorder, since one call may play many turns

    def __init__(self, scenario: Scenario, seed: int | None = None, stand_in: Institution | None = None) -> None:
        self.scenario = scenario
        self.simulation = Simulation([scenario], keep_events=True, stand_in=stand_in)
        # Each of an agent's turns leaves it a memory. Where the caller keeps the turns, one takes many records.
        self.history: deque[Record] = deque()
        self._messages: dict[int, str] = {}  # the text of each seat's latest order
        self._jobs: dict[int, Job] = {}  # each seat's latest, with any words that are still to be spoken
        self._chosen: dict[int, Job] = {}  # for the coming turn
        self.board: tuple[Notice, ...] = ()  # the engine counts notices, and their words are kept here
        self._bind()
        self.reset(checked_seed(seed))

    def _bind(self) -> None:
        """Name the parts of the simulation. Views do not survive pickling, so they are made again after it."""
        batch, vocabulary = self.simulation.batch, self.simulation.vocabulary
        self.codec, self.job_codec = codec_of(vocabulary), job_codec_of(vocabulary)
        self.core = in_python(state.world_of)(batch, 0)  # what the engine's rules take, when called from Python
        self.agents = batch.agents[0]  # the engine's `AgentRecord`s, by seat
        self._agent_bytes = self.agents[:, None].view(np.uint8)  # NumPy copies records field by field, slowly
        self.views = as_channels(self.simulation.observations.views, VIEW_SIDE)  # live, by seat
        self.shown = self.views, *self.simulation.shown[1:]  # the parts of an observation
        self.orders = as_rows(batch.orders[0])
        self._order_bytes = [memoryview(row).cast("B") for row in self.orders]
        # A memoryview reads a field many times faster than NumPy does.
        self._state: dict[str, Any] = {name: memoryview(batch.states[name]) for name in batch.states.dtype.names}
        self._events = as_rows(batch.events[0])
        self.positions = structured_to_unstructured(self.agents[["x", "y"]])  # a live view
        self._regard = self.core.bonds["regard"]
        self.params: Any = ParametersRecord(*batch.params[0].item())
        self._survey = Survey(
            np.zeros(SPOT_COUNT, np.uint32),
            np.zeros(SPOT_COUNT, record_type(SeenAgent, vocabulary)),
            np.zeros(SPOT_COUNT, record_type(SeenBuilding, vocabulary)),
            np.zeros(len(vocabulary.menu), self.codec.dtype),
        )
        self._institutions = self.scenario.config.table.institutions
        self._civics: Civics | None = None
        self._take_survey: Any = None
        self._survey_rows = [records.view(f"V{records.itemsize}") for records in self._survey[1:]]  # listed as bytes

    @cached_property
    def config(self) -> Config:
        """This episode's: where the scenario draws its economy, this has the recipes that were drawn."""
        return self.simulation.episode_scenario(0).config

    @cached_property
    def _recipes(self) -> Any:
        return RecipesRecord(*self.core.recipes.copy().item())  # type: ignore[attr-defined]

    def _forget_the_recipes(self) -> None:
        if self.params.draws_recipes:
            for name in {"config", "_recipes"} & vars(self).keys():
                delattr(self, name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("scenario", "simulation", "began_on", *_BESIDE_THE_ARRAYS)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._bind()

    # Playing

    def reset(self, seed: int | None = None) -> None:
        """Begin an episode. With no seed, it is the next of the series that the last seed began."""
        if seed is None:
            self.simulation.end_episodes()
        else:
            seed = checked_seed(seed)
            self.simulation.schedule(seed, seed)
        self.history.clear()
        self._messages, self._jobs, self._chosen, self.board = {}, {}, {}, first_notices(self.scenario)
        self.began_on = 0  # the turn, which is later after `resume`
        by_jobs = self.simulation.seats_by_jobs(0)
        self.journal: list[tuple[Move, Sequence[Any]]] = [(Move.JOIN, by_jobs)] if by_jobs else []
        self.carried_out: list[tuple[Array, Mapping[int, str]]] = []  # each turn's orders and words, by seat
        self._advance(RESTART, {})
        self._forget_the_recipes()

    def resume(self, other: "LiveWorld") -> None:
        """Go on from where another world of this scenario is, with its history and its jobs."""
        if by_jobs := other.simulation.seats_by_jobs(0):
            self.use_jobs(*by_jobs)
        self.simulation.resume([0], other.simulation)
        vars(self).update({name: copy(vars(other)[name]) for name in _BESIDE_THE_ARRAYS})
        self.began_on, self._civics = self.turn, None
        self._forget_the_recipes()

    def copy_from(self, simulation: Simulation, index: int) -> None:
        """Become what a world of a batch is now, with no history. It must be playing this one's scenario."""
        own = self.simulation.batch
        for name in self.simulation.arrays_of_a_world:
            mine, row = getattr(own, name), simulation.on_host(getattr(simulation.batch, name)[index : index + 1])
            mine[:] = row[tuple(map(slice, mine.shape))]
        own.states["scenario"] = own.states["next_scenario"] = 0
        self.history.clear()
        self._advance(0, {})
        self._forget_the_recipes()

    def step(self, actions: Mapping[int, Action | Job]) -> None:
        """Play a turn. Seats that are left out go on with their jobs, or wait. A malformed choice changes nothing."""
        self._require_play(*actions)
        busy, living = self.busy, self.living
        choices = {seat: actions.get(seat, WAIT) for seat in living if seat in actions or seat not in busy}
        orders = {seat: self.codec.choice(each) for seat, each in choices.items() if not isinstance(each, Job)}
        jobs = {seat: each for seat, each in choices.items() if isinstance(each, Job) and seat not in busy}
        self._request(jobs, 0)
        self.journal.append((Move.STEP, [*orders.items(), *jobs.items()]))
        self._carry_out(TURN, list(orders), list(orders.values()))

    def play_jobs(self, jobs: Mapping[int, Action | Job]) -> None:
        """Play until some seat has to decide, or has died."""
        state, living = self.simulation.with_jobs(), self._state["living"][0]
        state.begin_step()
        self.step(jobs)
        while not self.over and self._state["living"][0] == living and 1 not in state.arrays.deciding.tobytes():
            self.play_on()

    def play_on(self) -> None:
        """Play a turn on which every living seat is busy."""
        self.journal.append((Move.STEP, ()))
        self._advance(TURN, {})

    def use_jobs(self, *seats: int) -> None:
        """From now on these seats remember what they see, and have a menu of jobs whenever they have none in hand."""
        self._require_seats(*seats)
        active = self.simulation.with_jobs().arrays.minds["active"]
        if not active[list(seats)].all():
            active[list(seats)] = True
            self.journal.append((Move.JOIN, seats))
            self.simulation.carry_on(JOIN)

    def next_action(self, seat: int, job: Job) -> Action:
        """Take up the job, unless the seat is busy. It goes on if the seat plays the action that this returns."""
        self._require_play(seat)
        self.use_jobs(seat)
        before = self.orders[seat].copy()
        self._request({} if seat in self.busy else {seat: job}, UNASKED)
        self.journal.append((Move.ASK, [(seat, Job() if seat in self.busy else job)]))
        wishes = self.simulation.with_jobs().arrays.wishes
        wishes[seat] = 0 if wishes[seat] == UNASKED else wishes[seat]
        self.simulation.carry_on(BEGIN)
        action = self.codec.action(numbers_in(self._order_bytes[seat].tobytes()), self._words().get(seat, ""))
        self.orders[seat] = before
        return action

    def _request(self, jobs: Mapping[int, Job], for_the_rest: int) -> None:
        tasks = {seat: self.job_codec.task(job) for seat, job in jobs.items()}
        if jobs:
            self.use_jobs(*jobs)
        if state := self.simulation.jobs:
            state.arrays.wishes[:] = for_the_rest
            for seat, job in jobs.items():
                state.request(seat, tasks[seat])
                if job.name == Job().name and state.arrays.minds[seat].interrupted:
                    job = self._jobs[seat]._replace(message=job.message or self._jobs[seat].message, also=job.also)
                self._jobs[seat] = job
            self._chosen |= jobs

    def _words(self) -> dict[int, str]:
        """Those that the jobs are to speak on this turn."""
        with_words = (seat for seat, job in self._jobs.items() if (job.message or job.also) and seat in self.busy)
        orders = ((seat, self.core.orders[seat]) for seat in with_words)
        return {seat: self._jobs[seat].words(order.verb == Verb.POST) for seat, order in orders if order.text_length}

    def step_orders(self, chosen: Sequence[Choice]) -> None:
        """Play a turn from a well-formed choice for each living seat in order."""
        self._require_play()
        living = self.living
        self.journal.append((Move.STEP, list(zip(living, chosen, strict=True))))
        self._carry_out(TURN, living, chosen)

    def step_menu(self, choices: Sequence[int]) -> None:
        """Play a turn from a flat action, known to be in range, for each living seat in order."""
        self._require_play()
        entries = bytes(choices)
        self.simulation.choices[self.simulation.results.alive] = np.frombuffer(entries, np.uint8)
        self.journal.append((Move.MENU, entries))
        self._messages = {}
        if self.simulation.jobs:
            self.simulation.jobs.arrays.wishes[:] = BY_HAND
        self._advance(CHOOSE | TURN, {})

    def act(self, seat: int, action: Action) -> Report:
        """Carry out one action at once, without passing time."""
        self._require_play(seat)
        self._carry_out(ACT, [seat], [self.codec.choice(action)])
        return self.history[-1].report(seat)

    def pass_time(self) -> None:
        """Run a turn's upkeep alone."""
        self._require_play()
        self._advance(PASS_TIME, {})

    def check(self, seat: int, action: Action) -> Reason:
        """Why the action would be illegal now, or `Reason.OK`. Uses only what that agent can see."""
        self._require_seats(seat)
        order = np.frombuffer(self.codec.choice(action)[0], self.codec.dtype)[0]
        return actions.why_illegal(self.core, self.agents[seat], order)

    def menu_action(self, seat: int, entry: int) -> Action:
        """What a flat action would do now, legal or not."""
        order = np.zeros(1, self.codec.dtype)
        order_from_menu(self.core, self.agents[seat], entry, order[0])
        return self.codec.menu_action(order.tobytes())

    def _require_seats(self, *seats: int) -> None:
        for seat in seats:
            if not isinstance(seat, (int, np.integer)) or not 0 <= seat < len(self.agents):
                raise ValueError(f"there is no seat {seat!r}; seats run from 0 to {len(self.agents) - 1}")

    def _require_play(self, *seats: int) -> None:
        self._require_seats(*seats)
        if self.over:
            raise RuntimeError("the episode is over; call reset() to begin another")

    def _carry_out(self, phases: int, seats: Sequence[int], chosen: Sequence[Choice]) -> None:
        messages = {}
        for seat, (order, message) in zip(seats, chosen, strict=True):
            self._order_bytes[seat][:], messages[seat] = order, message
        if self.simulation.jobs:
            self.simulation.jobs.arrays.wishes[seats] = BY_HAND
        self._advance(phases, messages)

    def _advance(self, phases: int, messages: Mapping[int, str]) -> None:
        turn = 0 if phases == RESTART else self.turn
        if self.simulation.jobs and phases & TURN == TURN:
            self.simulation.carry_on(BEGIN)
            messages = {**dict.fromkeys(self._jobs, ""), **self._words(), **messages}
        self.simulation.advance(phases)
        if self.simulation.jobs:
            self.simulation.carry_on(REVIEW)
        orders, chosen, self._chosen = self.orders.copy(), self._chosen, {}
        self._messages.update(messages)
        if phases & TURN == TURN:
            self.carried_out.append((orders, messages))
        self.history.append(
            Record(
                turn,
                bool(phases & PASS_TIME),
                self._events[: self._state["event_count"][0]].copy(),
                orders,
                messages,
                self.simulation.observations.views.copy(),
                self.positions.copy(),
                self.codec,
                chosen,
            )
        )
        if self._institutions:
            self._civics = None
            self._post_notices(self._institutions.notices)
        while self.history[0].turn <= turn - self.scenario.config.memory_limit:
            self.history.popleft()
        if self.after_turn and phases & PASS_TIME:
            self.after_turn()

    def _post_notices(self, most: int) -> None:
        record = self.history[-1]
        for seat, report in record.reports().items() if any(record.messages.values()) else ():
            if report.success and report.action.verb == "post" and report.action.message:
                self.board = (*self.board, Notice(seat, record.turn, report.action.message))[-most:]

    # Looking, as an agent

    @property
    def civics(self) -> Civics | None:
        """None where the table has no institutions."""
        if self._institutions and not self._civics:
            self._civics = civics_of(self.core, self._institutions, self.board)
        return self._civics

    @overload
    def percept(self, seat: int) -> Percept: ...

    @overload
    def percept(self, seat: int, kind: type[P]) -> P: ...

    def percept(self, seat: int, kind: type[Percept] = Percept) -> Percept:
        """All that the seat may know now. The dead see nothing."""
        self._require_seats(seat)
        own: Any = OwnRecord(*np.frombuffer(self._agent_bytes[seat].tobytes(), self.agents.dtype).item())
        side = 2 * own.sight + 1
        if own.alive:
            counts = self._surveyed(seat)
            seen = self._survey.cells[: side * side].tobytes()
        else:
            counts, seen = (0, 0, 0), bytes(side * side * len(VIEW_CHANNELS))
        cells = np.ndarray((side, side, len(VIEW_CHANNELS)), np.uint8, seen)  # read-only, as bytes are
        agents, buildings, menu = self._survey_rows
        percept = object.__new__(kind)
        vars(percept).update(  # a frozen class's own way takes as long as all the rest
            config=self.config,
            map_size=(self.params.width, self.params.height),
            seat=own.seat,
            turn=self.turn,
            hour=self.hour,
            night=self.night,
            position=(own.x, own.y),
            energy=own.energy,
            inventory=self.codec.bundle(own.inventory.tolist()),
            sight=own.sight,
            cells=cells,
            age=self.age,
            site_laid_out=self._state["site_x"][0] != state.UNKNOWN,
            settlement_prosperity=self.prosperity,
            civics=self.civics,
            _own=own,
            _params=self.params,
            _recipes=self._recipes,
            _codec=self.codec,
            _agents=agents[: counts[0]].tolist(),
            _buildings=buildings[: counts[1]].tolist(),
            _menu=menu[: counts[2]].tolist(),
            _order=self._order_bytes[seat].tobytes(),
            _message=self._messages.get(seat, ""),
            _regard=self._regard[seat].copy(),
            _buffers=[buffer[seat].copy() for buffer in self.shown],
            _history=tuple(self.history),
            _job_view=self.job_view(seat),
        )
        return percept

    def legal_action(self, seat: int, entry: int) -> Action:
        """As `menu_action`, but quick, for an entry that the living seat's mask allows."""
        self._surveyed(seat)
        place = self.simulation.observations.mask[seat, :entry].tobytes().count(1)
        return self.codec.menu_action(self._survey_rows[-1].item(place))

    def _surveyed(self, seat: int) -> tuple[int, int, int]:
        self._take_survey = self._take_survey or specialised(survey, self.simulation.batch, 0, self._survey)
        return self._take_survey(self.simulation.batch, int(seat), self._survey)

    def job_view(self, seat: int) -> JobView | None:
        """None unless the seat plays by jobs."""
        if not self.simulation.jobs or not (minds := self.simulation.jobs.arrays.minds)["active"][seat]:
            return None
        arrays, report = self.simulation.jobs.arrays, None
        if seat in self._jobs:
            ending = _ENDINGS[0 if minds["busy"][seat] else minds["ending"][seat]]
            moved, unspoken = (
                self.codec.bundle(minds["moved"][seat].tolist()),
                arrays.tasks["text_length"][seat, RUNNING],
            )
            flags = map(bool, (minds["possible"][seat], minds["interrupted"][seat], unspoken))
            report = JobReport(self._jobs[seat], ending, int(minds["began_on"][seat]), moved, *flags)
        return JobView(arrays.deciding.item(seat), arrays.rows[seat].copy(), arrays.mask[seat].copy(), report)

    def why_impossible(self, seat: int) -> str | None:
        """Of the seat's latest job."""
        minds = self.simulation.with_jobs().arrays.minds
        return None if minds["possible"][seat] else _ENDINGS[minds["ending"][seat]].sentence

    # Looking, as a spectator

    @property
    def seed(self) -> int:
        return self._state["seed"][0]

    @property
    def turn(self) -> int:
        return self._state["turn"][0]

    @property
    def hour(self) -> int:
        return self._state["hour"][0]

    @property
    def night(self) -> bool:
        return self._state["night"][0]

    @property
    def over(self) -> bool:
        return self._state["over"][0]

    @property
    def won(self) -> bool:
        return self._state["won"][0]

    @property
    def prosperity(self) -> float:
        """The settlement's."""
        return self._state["prosperity"][0]

    @property
    def mean_prosperity(self) -> float:
        """The settlement's, over the turns played. Where that is the score, turns after all have died count too."""
        return self._state["prosperity_sum"][0] / self._turns_scored if self.turn else self.prosperity

    @property
    def _turns_scored(self) -> int:
        return self.params.max_cycles if self.over and self.params.over_time else self.turn

    def standings(self) -> tuple[float, Array, Array]:
        """The settlement's prosperity, and each seat's with its pillars. They are means if the score is over time."""
        if not (self.params.over_time and self.turn):
            return self.prosperity, self.agents["prosperity"], self.agents["pillars"]
        turns = self._turns_scored
        return self.mean_prosperity, self.agents["prosperity_sum"] / turns, self.agents["pillar_sums"] / turns

    @property
    def age(self) -> int:
        """From 1; each great work that stands adds one."""
        return self._state["age"][0] + 1

    @property
    def market(self) -> MarketView:
        stock = dict(zip(self.codec.vocabulary.priced, self.core.state.stock.tolist(), strict=True))
        return MarketView(self.turn, self._state["till"][0], stock, self.params)

    @property
    def exhausted(self) -> int:
        """How many deposits have been emptied for good."""
        return self._state["exhausted"][0]

    @property
    def living(self) -> list[int]:
        return self.simulation.results.alive.nonzero()[0].tolist()

    @property
    def busy(self) -> list[int]:
        """The seats that have a job in hand."""
        return self.simulation.jobs.busy.nonzero()[0].tolist() if self.simulation.jobs else []

    @property
    def deciding(self) -> list[int]:
        """The living seats that have none."""
        busy = self.busy
        return [seat for seat in self.living if seat not in busy]

    @property
    def buildings(self) -> Array:
        """The engine's `BuildingRecord`s of those that stand."""
        return self.core.buildings[: self._state["building_count"][0]]

    @property
    def regard(self) -> Array:
        """`[who feels, for whom]`."""
        return self._regard

    @property
    def cells(self) -> Array:
        """The live map, uint8 `[y, x, byte]`: terrain, thing and, for a deposit, its amount and full size."""
        return unpadded(self.scenario, self.core.grid)[..., None].view(np.uint8)

    def achievements(self, seat: int) -> tuple[str, ...]:
        low, high = self.agents[seat].achievements.tolist()
        bits = high << BITS_IN_A_WORD | low
        return tuple(name for bit, name in enumerate(self.codec.vocabulary.achievements) if bits >> bit & 1)

    def cell_at(self, position: Position) -> int:
        """A cell within sight of the map, for the functions of `engine.data.grid` to read."""
        return self.core.grid.item(index_at(self.params, *position))

    def path(self, start: Position, end: Position) -> list[Position] | None:
        """The cells of a shortest walk, both ends included. Everything blocks it but what stands on `start`."""
        cells = self.cells
        is_open = (cells[..., 0] != LAKE) & (cells[..., 1] == NOTHING)
        for x, y in (start, end):
            if not (0 <= x < self.scenario.width and 0 <= y < self.scenario.height):
                raise ValueError(f"[{x}, {y}] is off the {self.scenario.width} x {self.scenario.height} map")
        if cells[start[1], start[0], 0] == LAKE:
            return None
        return shortest_path(is_open, (int(start[0]), int(start[1])), (int(end[0]), int(end[1])))

"""The contract between the game and anything that plays it."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from ..engine.data.reasons import Reason
from ..engine.data.state import Array
from ..runtime.action import Action
from ..runtime.job import Job
from ..runtime.job_view import JobView
from ..runtime.percept import Percept
from ..runtime.world import LiveWorld
from ..scenarios.scenario import Scenario
from ..text.state import state_json
from ..text.words import because

ACTION_MODES = ("turns", "jobs")


class AgentState(Percept):
    """All that one agent may know on one turn. Read-only, and unchanged by later turns."""

    @classmethod
    def of(cls, world: LiveWorld, seat: int) -> Self:
        """For a runner, which holds the world."""
        state = world.percept(seat, cls)
        vars(state)["_world"] = world
        return state

    @classmethod
    def from_env(cls, env: Any, agent: str) -> Self:
        """The state of an agent of `env()` or `parallel_env()`, so that an `Agent` can play in a PettingZoo loop."""
        return cls.of(env.unwrapped.world, env.unwrapped.seat_of(agent))

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}

    @cached_property
    def json(self) -> dict[str, Any]:
        """The JSON state, made when first asked for."""
        return state_json(self)

    def why_illegal(self, action: Action) -> str | None:
        """Why the action would be illegal, or None. Ask on this state's own turn, since the engine answers."""
        reason = self._live_world("why_illegal()").check(self.seat, action)
        return None if reason == Reason.OK else because(action, reason)

    def _jobs(self) -> JobView:
        """An agent begins to play by jobs when it first looks at them."""
        if self._job_view is None:
            world = self._live_world("a first look at the jobs")
            world.use_jobs(self.seat)
            vars(self)["_job_view"] = world.job_view(self.seat)
        return super()._jobs()

    def _live_world(self, what: str) -> LiveWorld:
        world = vars(self).get("_world")
        if world is None or world.history[-1] is not self._history[-1]:
            raise RuntimeError(f"{what} works only on the state's own turn, and not on a copy")
        return world


class BatchPolicy(NamedTuple):
    """Chooses for many seats at once. Agents whose batch policies are equal are asked together."""

    choose: Callable[[Mapping[str, Array], Sequence[Any]], Array]  # places on the menu, from observations and agents
    without: tuple[str, ...] = ()  # the habits that its jobs switch off
    action_mode: str = "jobs"


class Agent:
    """Subclass this and write `act`. An agent that raises, overruns or returns nonsense waits that turn."""

    version = 1  # raise it when the class plays differently, so that the arena does not mix the two
    action_mode = "turns"  # or "jobs": it is then offered jobs, and asked only when it has none in hand
    concurrent = False  # if true, it is asked on a thread of its own, together with the others like it
    reads_words = False  # if true, `readers` is set before each episode to the seats of all those like it
    readers: tuple[int, ...] | None = None

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        self.seat_id = seat_id
        self.rng = rng or random.Random()

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        """Choose one of `legal_actions`, or any other legal `Action` or `Job`, or either as JSON."""
        raise NotImplementedError(f"{type(self).__name__} does not define act()")

    @classmethod
    def version_in(cls, scenario: Scenario) -> int:
        """`version`, unless it hands this scenario over to another class."""
        return cls.version

    def batch_policy(self, scenario: Scenario) -> BatchPolicy | None:
        """Its way of playing many seats at once, if it has one. Runners then ask that, and not `act`."""
        return None

    def why_cannot_play(self, scenario: Scenario) -> str | None:
        """Asked when it is seated. A reason, such as an economy that it does not know, stops the run."""
        return None

    def reset(self, seed: int | None = None) -> None:
        """Called before each episode. With the same seed, the agent should play the same."""
        if seed is not None:
            self.rng.seed(seed)

    def observe(self, player: int, state: AgentState) -> None:
        """Called after each turn that the agent played, its last included, with its seat and its new state."""

    def explain(self) -> Mapping[str, Any] | None:
        """Called after each of its choices when a replay is recorded. The JSON-able note goes into the replay."""
        return None

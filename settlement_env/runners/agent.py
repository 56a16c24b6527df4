"""The contract between the game and anything that plays it."""

import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from ..engine.data.reasons import Reason
from ..runtime.action import Action
from ..runtime.percept import Percept
from ..runtime.world import LiveWorld
from ..scenarios.scenario import Scenario
from ..text.state import state_json
from ..text.words import because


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
        world = vars(self).get("_world")
        if world is None or world.history[-1] is not self._history[-1]:
            raise RuntimeError("why_illegal() works only on the state's own turn, and not on a copy")
        reason = world.check(self.seat, action)
        return None if reason == Reason.OK else because(action, reason)


class Agent:
    """Subclass this and write `act`. An agent that raises, overruns or returns nonsense waits that turn."""

    version = 1  # raise it when the class plays differently, so that the arena does not mix the two
    concurrent = False  # if true, it is asked on a thread of its own, together with the others like it
    reads_words = False  # if true, `readers` is set before each episode to the seats of all those like it
    readers: tuple[int, ...] | None = None

    def __init__(self, seat_id: int, rng: random.Random | None = None) -> None:
        self.seat_id = seat_id
        self.rng = rng or random.Random()

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        """Choose one of `legal_actions`, or any other legal action, as an `Action` or as JSON."""
        raise NotImplementedError(f"{type(self).__name__} does not define act()")

    @classmethod
    def version_in(cls, scenario: Scenario) -> int:
        """`version`, unless it hands this scenario over to another class."""
        return cls.version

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
        """Called after each turn when a replay is recorded. The JSON-able note that it returns goes into the replay."""
        return None

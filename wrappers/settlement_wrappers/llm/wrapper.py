"""`TextWrapper`: prompts out and raw replies in, for people who bring their own model."""

import copy
from collections.abc import Mapping
from typing import Any

from gymnasium import Space
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from settlement_env import AgentState, Job, TextSeat
from settlement_env.errors import unknown
from settlement_env.text import Sections

_FORMATS = ("plain", "menu")


def seat_without_a_schema(reply_format: Any, **options: Any) -> TextSeat:
    """For a caller that brings its own model."""
    if reply_format not in _FORMATS:
        raise ValueError(unknown("reply_format", reply_format, _FORMATS))
    return TextSeat(reply_format, **options)


class AnyText(Space[str]):
    """Gymnasium's `Text` holds a fixed alphabet, and models write in all of them."""

    def contains(self, text: object) -> bool:
        return isinstance(text, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(map(chr, self.np_random.integers(ord(" "), ord("~"), 16)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)


class TextWrapper:
    """Wraps `env()` or `parallel_env()`. An observation is a prompt, and an action is whatever the model replied.

    Over an environment with `action_mode="jobs"`, a reply is a job, and that of a busy agent is ignored.
    An agent whose reply is unusable waits. Its next prompt says why, and so does `info["reply_error"]`.
    With `rulebook=False`, a prompt holds only the turn, and the rules are in `system_prompt`.
    """

    env: Any

    def __new__(cls, env: Any = None, **options: Any) -> Any:
        if cls is not TextWrapper:
            return super().__new__(cls)
        if not isinstance(env, AECEnv | ParallelEnv) or not hasattr(env.unwrapped, "world"):
            raise ValueError(f"TextWrapper wraps settlement_env.env() or parallel_env(), not {type(env).__name__}")
        return super().__new__(_AECText if isinstance(env, AECEnv) else _ParallelText)

    def __init__(
        self, env: Any, *, reply_format: Any = "plain", rulebook: bool = True, sections: Sections | None = None
    ) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._by_jobs = env.unwrapped.action_mode == "jobs"
        options = {"action_mode": "jobs" if self._by_jobs else "turns", "sections": sections}
        self._seats = {agent: seat_without_a_schema(reply_format, **options) for agent in env.possible_agents}
        self._with_rulebook = rulebook
        self._prompts, self._replies = AnyText(), {agent: AnyText() for agent in env.possible_agents}
        self._forget()

    def observation_space(self, agent: str) -> Space[str]:
        return self._prompts

    def action_space(self, agent: str) -> Space[str]:
        return self._replies[agent]

    def _begin(self, seed: int | None, options: Any) -> Any:
        begun = self.env.reset(seed=seed, options=options)
        self._forget()
        return begun

    def _forget(self) -> None:
        for seat in self._seats.values():
            seat.reset()
        self.system_prompt = seat.rulebook(self.env.unwrapped.config)
        self._errors: dict[str, str] = {}

    def _seat(self, agent: str) -> TextSeat:
        state = AgentState.from_env(self.env, agent)
        # A busy seat's copy looks for it, so that the news waits for its next decision.
        seat = self._seats[agent] if state.deciding else copy.copy(self._seats[agent])
        seat.look(state)
        return seat

    def _prompt(self, agent: str) -> str:
        return self._seat(agent).text(rulebook=self._with_rulebook)

    def _action(self, agent: str, reply: str | None) -> Any:
        """None is what a server gives for a refusal. An illegal action goes to the environment, which counts it."""
        if not isinstance(reply, str | None):
            raise ValueError(f"the action of {agent} must be the text of a reply, not {reply!r:.80}")
        game = self.env.unwrapped
        if self._by_jobs and game.seat_of(agent) not in game.world.deciding:
            return Job()

        def encode(action: Any) -> Any:
            return action if self._by_jobs else game.encode(agent, action)

        answer = self._seat(agent).answer(reply, check=lambda _, action: encode(action))
        self._errors[agent] = answer.error or ""
        return encode(answer.action)

    def _with_errors(self, infos: Mapping[str, Any]) -> dict[str, Any]:
        return {agent: info | {"reply_error": self._errors.get(agent, "")} for agent, info in infos.items()}


class _AECText(TextWrapper, BaseWrapper):
    @property
    def infos(self) -> dict[str, Any]:
        return self._with_errors(self.env.infos)

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._begin(seed, options)

    def observe(self, agent: str) -> str:
        self.env.observe(agent)  # for its errors
        return self._prompt(agent)

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        _, *rest, info = self.env.last(observe=False)
        agent = self.env.agent_selection
        return self._prompt(agent) if observe else None, *rest, self._with_errors({agent: info})[agent]

    def step(self, reply: str | None) -> None:
        _, _, terminated, truncated, _ = self.env.last(observe=False) if self.env.agents else (None, 0, True, True, {})
        self.env.step(None if terminated or truncated else self._action(self.env.agent_selection, reply))


class _ParallelText(TextWrapper, BaseParallelWrapper):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, str], dict[str, Any]]:
        observations, infos = self._begin(seed, options)
        return {agent: self._prompt(agent) for agent in observations}, self._with_errors(infos)

    def step(self, replies: Mapping[str, str | None]) -> tuple[Any, ...]:
        before = {agent: copy.copy(seat) for agent, seat in self._seats.items()}, dict(self._errors)
        try:
            actions = {agent: self._action(agent, reply) for agent, reply in replies.items()}
            observations, *rest, infos = self.env.step(actions)
        except ValueError:
            self._seats, self._errors = before
            raise
        return {agent: self._prompt(agent) for agent in observations}, *rest, self._with_errors(infos)

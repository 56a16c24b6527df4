"""One seat as a text game: prompts out and raw replies in."""

import os
from collections.abc import Mapping
from typing import BinaryIO, Any

from settlement_env import Result
from settlement_env.scenarios import ScenarioSource

from .llm.seat import LONGEST_NOTED, Seat, retry_prompt
from .llm.wrapper import AnyText, text_format
from .one_seat import OneSeat, Others, StandIn


class TextPlayer(StandIn):
    reads_words = True
    explanation: Mapping[str, Any] | None = None

    def explain(self) -> Mapping[str, Any] | None:
        return self.explanation


class TextEnv(OneSeat):
    """`others` is as for `SingleAgentEnv`, and other keywords override fields of `Config`.

    A step plays one turn, or all the turns of an errand. An unusable or illegal reply is asked for again `retries`
    times, and then the agent waits; `info["reply_error"]` says why. `replay` is a file that each episode replaces.
    """

    def __init__(
        self,
        others: Others,
        *,
        seat: int = 0,
        scenario: ScenarioSource = "default",
        reply_format: str = "plain",
        errands: bool = False,
        rulebook: bool = True,
        retries: int = 0,
        replay: str | os.PathLike[str] | BinaryIO | None = None,
        render_mode: str | None = None,
        **overrides: Any,
    ) -> None:
        self._format = text_format(reply_format, errands=errands)
        if not isinstance(retries, int) or retries < 0:
            raise ValueError(f"retries is a whole number, 0 or more, not {retries!r:.40}")
        self._player = TextPlayer(seat)
        super().__init__(others, self._player, scenario, render_mode, overrides)
        self.observation_space, self.action_space = AnyText(), AnyText()
        self._retries, self._replay, self._with_rulebook = retries, replay, rulebook
        self._write_the_rules()

    def _write_the_rules(self) -> None:
        self.system_prompt = self._format.system_prompt(self.config, self._player.readers)
        self._preface = f"{self.system_prompt}\n\n" if self._with_rulebook else ""

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[str, dict[str, Any]]:
        self.close()
        self._begin(seed, options, self._replay)
        if self.scenario.config.economy.drawn:
            self._write_the_rules()
        self._seat = Seat(self._format)
        self._seat.look(self._player.state)
        self._failed: list[dict[str, str]] = []  # this turn's attempts
        self._prompt = self._seat.prompt(self._player.state)
        return self._preface + self._prompt, self._report("")

    def step(self, reply: str | None) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """None is what a server gives for a refusal."""
        self._require_a_turn()
        if not isinstance(reply, str | None):
            raise ValueError(f"an action is the text of a reply, not {reply!r:.80}")
        seat, state, error = self._seat, self._player.state, ""
        attempt = {"reply": (reply or "")[-LONGEST_NOTED:]}
        try:
            decision = self._format.read(reply or "", state)
            action = seat.carry_out(decision, state)
            attempt |= {"reasoning": decision.said.get("reasoning", "")[:LONGEST_NOTED], "note": seat.note}
        except ValueError as problem:
            error = attempt["error"] = str(problem)
            if len(self._failed) < self._retries:
                self._failed.append(attempt)
                again = f"{self._preface}{self._prompt}\n\n{retry_prompt(error, self._format.name)}"
                return again, 0.0, False, False, self._report(error)
            action = seat.forfeit(error)
        asked = {"prompt": self._prompt} | ({} if state.turn else {"system_prompt": self.system_prompt})
        self._player.explanation = {**asked, "earlier_attempts": self._failed, **attempt}
        self._failed, earned = [], 0.0
        while True:
            reward, terminated, truncated = self._play(action)
            earned, state = earned + reward, self._player.state
            seat.look(state)
            if terminated or truncated or not (following := seat.carry_on(state)):
                break
            action, self._player.explanation = following, {"errand": str(seat.runner.errand)}
        self._prompt = seat.prompt(state)
        if self._match.world.over:
            self.close()
        return self._preface + self._prompt, earned, terminated, truncated, self._report(error)

    def result(self) -> Result:
        """The whole episode's. If the seat has died, the others play on to the end first."""
        self._require_reset("result")
        if self._player.state.alive and not self._match.world.over:
            raise RuntimeError("the episode is not over yet")
        return self._match.run()

    def close(self) -> None:
        """Ends the replay."""
        self._match.__exit__(None, None, None)

    def _report(self, error: str) -> dict[str, Any]:
        return self._info() | {"turn": self._match.world.turn, "reply_error": error}

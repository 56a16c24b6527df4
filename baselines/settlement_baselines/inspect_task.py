"""One seat as an Inspect AI task. `inspect eval` loads this file by its path, so its imports are absolute."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, ModelOutput, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from settlement_baselines.agents.registry import player_named
from settlement_env import load_scenario
from settlement_env.text import PROMPT_VERSION
from settlement_wrappers import TextEnv
from settlement_wrappers.llm import LLMSettings, TruncationCheck, length_of

_MEASURES = ("prosperity", "settlement_prosperity", "survival", "calls", "invalid_replies")
_MOST_FILTERED = LLMSettings().max_failed_turns


@task
def settlement(
    scenario: str = "village",
    others: str = "planner",
    seeds: int = 20,
    first_seed: int = 0,
    errands: bool = True,
    reply_format: str = "plain",
    replays: str | None = None,
    config: dict[str, Any] | None = None,
    allow_cut_prompts: bool = False,
    action_mode: str | None = None,
) -> Task:
    """A sample is an episode, in a seat that moves on with the seed. `config` overrides fields of the scenario."""
    chosen = load_scenario(scenario, **config or {})
    mode = action_mode or ("jobs" if errands else "turns")
    make = partial(
        TextEnv,
        player_named(others, action_mode or chosen.config.usual_action_mode),
        scenario=chosen,
        action_mode=mode,
        reply_format=reply_format,
        rulebook=False,
        retries=1,
    )
    samples = [
        Sample(
            f"Play {chosen.name} on seed {seed}.",
            id=f"seed-{seed}",
            metadata={"seed": seed, "seat": seed % chosen.config.num_agents},
        )
        for seed in range(first_seed, first_seed + seeds)
    ]
    about = {"rules_version": chosen.config.rules_version, "prompt_version": PROMPT_VERSION, "action_mode": mode}
    return Task(samples, solver=_play(make, replays, allow_cut_prompts), scorer=_result(), metadata=about)


@solver(name="play")
def _play(make: Callable[..., TextEnv], replays: str | None, allow_cut_prompts: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        replay = Path(replays, f"{state.sample_id}-{state.epoch}-{state.uuid}.replay") if replays else None
        calls, invalid, filtered, over, truncation = 0, 0, 0, False, TruncationCheck[None]()
        with closing(make(seat=state.metadata["seat"], replay=replay)) as env:
            prompt, _ = env.reset(seed=state.metadata["seed"])
            while not over:
                messages: list[ChatMessage] = [
                    ChatMessageSystem(content=env.system_prompt),
                    ChatMessageUser(content=prompt),
                ]
                length = length_of(message.text for message in messages)
                state.output = await get_model().generate(messages)
                if state.output.stop_reason == "model_length":  # Inspect gives that error as a reply
                    raise RuntimeError(f"the model's context is too small: {state.output.completion:.300}")
                if not allow_cut_prompts and truncation.cut_calls(None, length, _read(state.output)):
                    raise RuntimeError(f"the model {TruncationCheck.STOP}")
                filtered = filtered + 1 if state.output.stop_reason == "content_filter" else 0
                # Even a whole object in a reply that was cut off may be a draft.
                reply = None if filtered or state.output.stop_reason == "max_tokens" else state.output.completion
                prompt, _, terminated, truncated, info = env.step(reply)
                calls, invalid, over = calls + 1, invalid + bool(info["reply_error"]), terminated or truncated
                if filtered >= _MOST_FILTERED or (over and filtered == calls):
                    raise RuntimeError(f"a filter withheld {filtered} replies in a row, so the episode has no score")
            result = env.result()
        own = result.agents[env.seat]
        figures = own.prosperity, result.prosperity, float(own.alive), calls, invalid
        state.store.set("result", dict(zip(_MEASURES, figures, strict=True)))
        return state

    return solve


def _read(output: ModelOutput) -> int:
    """The prompt's tokens, which Inspect counts apart from those that a cache served or took."""
    if not (usage := output.usage):
        return 0
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


@scorer(metrics={name: [mean(), stderr()] for name in _MEASURES}, name="result")
def _result() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if not (result := state.store.get("result")):
            raise RuntimeError("a limit ended the episode early, so it has no score")
        return Score(value=result)

    return score

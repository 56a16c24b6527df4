"""What the rest of a run will take of language models."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import fmean
from typing import NamedTuple

from settlement_env import AgentState, Scenario, load_scenario
from settlement_env.runners.match import Match
from settlement_wrappers.llm import LLMSettings
from settlement_wrappers.llm.answers import Completion

from ..agents import PlannerAgent
from .folder import Folder
from .plan import Episode, Plan

# Roughly the pieces that a tokenizer makes. Some take digits singly and some in threes, so this takes two.
_PIECE = re.compile(r" ?[^\W\d_]{1,8}|\d{1,2}| ?[^\w\s]{1,2}|\s+|_")
_USUAL_REPLY, _USUAL_NOTE, _FRAMING = 80, 30, 10  # tokens
_SAMPLES, _MOST_FOUNDERS = 24, 8
_OF_THE_PROMPT = {"reply_format", "go_to", "errands", "persona"}
_ENOUGH_CALLS = 8  # after which a model's own figures replace the guesses


class Forecast(NamedTuple):
    """What is left to do."""

    episodes: int
    finished: int  # episodes that the folder already holds
    calls: int  # to language models: one a seat a turn, less those that the transcripts already hold
    input_tokens: int
    output_tokens: int
    cached_tokens: int  # among the input tokens
    cost: float | None  # None unless every model has prices


def forecast_of(parts: Iterable[Mapping[str, float]]) -> Forecast:
    """Their sum. `unpriced` counts the calls that have no price."""
    totals = Counter[str]()
    for part in parts:
        totals.update(part)
    counts = {name: round(totals[name]) for name in Forecast._fields if name != "cost"}
    return Forecast(**counts, cost=None if totals["unpriced"] else totals["cost"])


def needs_of(
    player: str, llm: LLMSettings, plan: Plan, scenario: Scenario, left: list[Episode], folder: Folder
) -> dict[str, float]:
    """Of one model, in the episodes that are left."""
    made = {each.name: [call for whose, call in folder.calls(each) if whose == player] for each in plan.episodes}
    turns = scenario.config.max_cycles
    calls = sum(max(0, each.models.count(player) * turns - len(made[each.name])) for each in left)
    if not calls:
        return {}
    read, written, cached = _guess(llm, plan.entrant(player).system_prompt, scenario)
    unfinished = {each.name for each in left}
    if len(counted := _counted(made.values())) >= _ENOUGH_CALLS:
        written = fmean(call.output_tokens for call in counted)
        cached = fmean(call.cached_tokens for call in counted)
    if whole := _counted(own for name, own in made.items() if name not in unfinished):  # prompts grow in an episode
        read = fmean(call.input_tokens for call in whole)
    each = {"calls": 1, "input_tokens": read, "output_tokens": written, "cached_tokens": cached}
    each |= {"cost": llm.cost(read, written, cached), "unpriced": not llm.prices}
    return {name: calls * amount for name, amount in each.items()}


def tokens_in(text: str) -> int:
    return len(_PIECE.findall(text))


def _counted(transcripts: Iterable[list[Completion]]) -> list[Completion]:
    return [call for calls in transcripts for call in calls if not call.estimated]


def _guess(llm: LLMSettings, system_prompt: str | None, scenario: Scenario) -> tuple[float, float, float]:
    """A call's tokens: in, out, and those of the first that a server can cache."""
    fixed, turn = _usual_prompt(LLMSettings(**llm.model_dump(include=_OF_THE_PROMPT)), system_prompt, scenario)
    written = min(_USUAL_REPLY, llm.max_reply_tokens or _USUAL_REPLY)
    return fixed + turn + _USUAL_NOTE + _FRAMING, written, 0 if llm.cached_input_price is None else fixed


@cache
def _usual_prompt(llm: LLMSettings, system_prompt: str | None, scenario: Scenario) -> tuple[int, float]:
    """The tokens of the system prompt and the tools, and those of a turn, as a mean over an episode of planners."""
    founders = min(scenario.config.num_agents, _MOST_FOUNDERS)
    fewer = scenario if scenario.drawing else load_scenario(scenario, num_agents=founders)
    match = Match([PlannerAgent(each) for each in range(fewer.config.num_agents)], fewer, 0)
    seat, sizes = llm.seat(system_prompt=system_prompt), list[int]()
    every = max(fewer.config.max_cycles // _SAMPLES, 1) | 1  # odd, to see every hour of the day
    while (state := AgentState.of(match.world, 0)).alive and not match.world.over:
        seat.look(state)
        if state.turn % every == 0:
            sizes.append(tokens_in(seat.turn_prompt))
        match.step()
    tools = seat.request_options().get("tools")
    return tokens_in(seat.system_prompt) + (tokens_in(json.dumps(tools)) if tools else 0), fmean(sizes)

"""What the rest of a run will take of language models."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import fmean
from typing import NamedTuple

from settlement_env import AgentState, Scenario, draw_scenario, load_scenario
from settlement_env.runners.match import Match
from settlement_wrappers.llm import LLMSettings
from settlement_wrappers.llm.answers import Completion
from settlement_wrappers.llm.formats import Format
from settlement_wrappers.llm.seat import Seat

from ..agents import PlannerAgent
from .folder import Folder
from .plan import Episode, Plan

# Roughly the pieces that a tokenizer makes. Some take digits singly and some in threes, so this takes two.
_PIECE = re.compile(r" ?[^\W\d_]{1,8}|\d{1,2}| ?[^\w\s]{1,2}|\s+|_")
_USUAL_REPLY, _USUAL_NOTE, _FRAMING = 80, 30, 10  # tokens
_SAMPLES, _MOST_FOUNDERS = 24, 8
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
    reply_format = Format.of(llm)
    turn, tools = _usual_turn(reply_format, scenario)
    system = reply_format.system_prompt(draw_scenario(scenario, 0).config) if system_prompt is None else system_prompt
    fixed = tokens_in(system) + tokens_in(llm.persona or "") + tools
    written = min(_USUAL_REPLY, llm.max_reply_tokens or _USUAL_REPLY)
    return fixed + turn + _USUAL_NOTE + _FRAMING, written, fixed * (llm.cached_input_price is not None)


@cache
def _usual_turn(reply_format: Format, scenario: Scenario) -> tuple[float, int]:
    """The tokens of a turn's prompt, as a mean over an episode of planners, and those of the tools."""
    founders = min(scenario.config.num_agents, _MOST_FOUNDERS)
    fewer = scenario if scenario.drawing else load_scenario(scenario, num_agents=founders)
    match, seat = Match([PlannerAgent(each) for each in range(fewer.config.num_agents)], fewer, 0), Seat(reply_format)
    sizes, every = list[int](), max(fewer.config.max_cycles // _SAMPLES, 1) | 1  # odd, to see every hour of the day
    while (state := AgentState._of(match.world, 0)).alive and not match.world.over:
        seat.look(state)
        if state.turn % every == 0:
            sizes.append(tokens_in(seat.prompt(state)))
        match.step()
    tools = reply_format.options(state).get("tools")
    return fmean(sizes), tokens_in(json.dumps(tools)) if tools else 0

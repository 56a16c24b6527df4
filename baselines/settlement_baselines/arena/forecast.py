"""What the rest of a run will take of language models."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from math import inf
from statistics import fmean
from typing import NamedTuple

from settlement_env import AgentState, Scenario, load_scenario
from settlement_env.runners.match import Match
from settlement_wrappers.llm import LLMSettings
from settlement_wrappers.llm.answers import Completion

from ..agents import PlannerAgent, TownPlanner
from .folder import Folder
from .plan import Episode, Plan

# Roughly the pieces that a tokenizer makes. Some take digits singly and some in threes, so this takes two.
_PIECE = re.compile(r" ?[^\W\d_]{1,8}|\d{1,2}| ?[^\w\s]{1,2}|\s+|_")
_USUAL_REPLY, _USUAL_NOTE, _FRAMING = 80, 30, 10  # tokens
_FIRST_TOKEN, _TOKENS_A_SECOND = 1, 50  # the seconds before a reply begins, and its pace
_SAMPLES, _MOST_FOUNDERS = 24, 8
_OF_THE_PROMPT = {"reply_format", "action_mode", "go_to", "errands", "persona"}
_ENOUGH_CALLS = 8  # after which a model's own figures replace the guesses


class Forecast(NamedTuple):
    """What is left to do."""

    episodes: int
    finished: int  # episodes that the folder already holds
    calls: int  # to language models: one for each decision, less those that the transcripts already hold
    input_tokens: int
    output_tokens: int
    cached_tokens: int  # among the input tokens
    cost: float | None  # None unless every model has prices
    seconds: int  # of waiting for the models


def forecast_of(parts: Iterable[Mapping[str, float]]) -> Forecast:
    """Their sum. `unpriced` counts the calls that have no price."""
    totals = Counter[str]()
    for part in parts:
        totals.update(part)
    counts = {name: round(totals[name]) for name in Forecast._fields if name != "cost"}
    return Forecast(**counts, cost=None if totals["unpriced"] else totals["cost"])


class _Usual(NamedTuple):
    """What an episode takes of a seat."""

    calls: float
    read: float  # this and the rest are for each call
    written: float
    cached: float
    seconds: float


def needs_of(
    player: str, llm: LLMSettings, plan: Plan, scenario: Scenario, left: list[Episode], folder: Folder, reasoning: int
) -> dict[str, float]:
    """Of one model, in the episodes that are left."""
    seated = [each for each in plan.episodes if player in each.models]
    unfinished = {each.name for each in left}
    if not any(each.name in unfinished for each in seated):
        return {}
    made = {each.name: [call for whose, call in folder.calls(each) if whose == player] for each in seated}
    usual = _guess(llm, plan.entrant(player).system_prompt, scenario, reasoning)
    pilot = [(each.models.count(player), made[each.name]) for each in seated if each.name not in unfinished]
    usual = _learnt(usual, [call for calls in made.values() for call in calls], [each for each in pilot if each[1]])
    calls = rounds = longest = 0.0  # a round is a wait for all the calls that are in flight together
    for episode in (each for each in seated if each.name in unfinished):
        seats = episode.models.count(player)
        to_make = max(0, seats * usual.calls - len(made[episode.name]))
        together = min(_deciding_together(seats, usual.calls / scenario.config.max_cycles), llm.concurrency)
        episodes = max(llm.concurrency // (1 if llm.plays_by == "jobs" else seats), 1)  # that are begun at once
        calls, longest = calls + to_make, max(longest, to_make / together)
        rounds += to_make / min(together * episodes, llm.concurrency)
    each = {"calls": 1, "input_tokens": usual.read, "output_tokens": usual.written, "cached_tokens": usual.cached}
    each |= {"cost": llm.cost(usual.read, usual.written, usual.cached), "unpriced": not llm.prices}
    return {name: calls * amount for name, amount in each.items()} | {"seconds": usual.seconds * max(rounds, longest)}


def tokens_in(text: str) -> int:
    return len(_PIECE.findall(text))


def _deciding_together(seats: int, often: float) -> float:
    """On a turn on which any does, if each decides on that share of the turns."""
    often = min(often, 1)
    return seats * often / (1 - (1 - often) ** seats)


def _learnt(usual: _Usual, made: list[Completion], finished: list[tuple[int, list[Completion]]]) -> _Usual:
    """From a model's own calls, and from those of its finished episodes, each with its number of seats."""
    if len(made) >= _ENOUGH_CALLS:
        usual = usual._replace(seconds=fmean(call.latency for call in made))
    if len(counted := [call for call in made if not call.estimated]) >= _ENOUGH_CALLS:
        written, cached = fmean(call.output_tokens for call in counted), fmean(call.cached_tokens for call in counted)
        usual = usual._replace(written=written, cached=cached)
    if finished:
        usual = usual._replace(calls=sum(len(calls) for _, calls in finished) / sum(seats for seats, _ in finished))
    whole = [call.input_tokens for _, calls in finished for call in calls if not call.estimated]
    return usual._replace(read=fmean(whole)) if whole else usual  # prompts grow in an episode


def _guess(llm: LLMSettings, system_prompt: str | None, scenario: Scenario, reasoning: int) -> _Usual:
    calls, fixed, turn = _rehearsal(LLMSettings(**llm.model_dump(include=_OF_THE_PROMPT)), system_prompt, scenario)
    written = min(_USUAL_REPLY + reasoning, llm.max_reply_tokens or inf)
    read, cached = fixed + turn + _USUAL_NOTE + _FRAMING, 0 if llm.cached_input_price is None else fixed
    return _Usual(calls, read, written, cached, _FIRST_TOKEN + written / _TOKENS_A_SECOND)


@cache
def _rehearsal(llm: LLMSettings, system_prompt: str | None, scenario: Scenario) -> tuple[float, int, float]:
    """In an episode of planners: a seat's decisions, the tokens of the system prompt and tools, and a turn's mean."""
    founders, turns = min(scenario.config.num_agents, _MOST_FOUNDERS), scenario.config.max_cycles
    fewer = scenario if scenario.drawing else load_scenario(scenario, num_agents=founders)
    seat, sizes = llm.seat(system_prompt=system_prompt), list[int]()
    planner = TownPlanner if seat.by_jobs else PlannerAgent
    match = Match([planner(each) for each in range(fewer.config.num_agents)], fewer, 0)
    every = 1 if seat.by_jobs else max(turns // _SAMPLES, 1) | 1  # odd, to see every hour of the day
    while not match.world.over:
        if 0 in (match.world.deciding if seat.by_jobs else match.world.living):
            seat.look(state := AgentState.of(match.world, 0))
            if state.turn % every == 0:
                sizes.append(tokens_in(seat.turn_prompt))
        match.step()
    tools = seat.request_options().get("tools")
    calls = fmean(agent.decisions for agent in match.result().agents) if seat.by_jobs else turns
    return calls, tokens_in(seat.system_prompt) + (tokens_in(json.dumps(tools)) if tools else 0), fmean(sizes)

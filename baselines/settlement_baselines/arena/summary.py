"""Gathering a run's results, with the notes that a reader needs in order to trust them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from .accounts import Accounts
from .entrants import CEILING, FLOOR
from .plan import MIXED, OVERALL, Plan
from .results import Difference, Entry, ModelUse, Overview, Played, Problem, Results, Setup, Standing, plain
from .scoring import FEWEST_SEEDS, Scoreboard


def summarise(
    plan: Plan, played: list[Played], problems: list[Problem], accounts: Accounts, warnings: Sequence[str]
) -> Results:
    """`warnings` are this sitting's, about players and their servers; they may be from unfinished episodes."""
    results = scored(plan, played)
    entries = {name: [entry for each in played for entry in each.parts_of(name)] for name in plan.cast}
    asked = (name for name in plan.cast if any(entry.usage for each in played for entry in each.parts_of(name)))
    models = [_model_use(name, played, accounts) for name in asked]
    notes = [
        *map(_problem_note, problems),
        *(note for name, own in entries.items() for note in _fault_notes(name, own)),
        *results.notes,
        *sorted({*map(plain, warnings), *(warning for model in models for warning in model.warnings)}),
        *_model_notes(models),
        *_spending_notes(models, accounts),
    ]
    return Results.model_validate(dict(results, models=models, problems=problems, notes=notes))


def scored(plan: Plan, played: list[Played]) -> Results:
    """With only what follows from the episodes' figures."""
    board = Scoreboard(plan, played)
    ranked = {seating: board.standings(seating) for seating in (OVERALL, *plan.seatings)}
    standings = [standing for each in ranked.values() for standing in each]
    differences = [difference for seating in ranked for difference in board.differences(seating, ranked[seating])]
    return Results(
        complete=len(played) == len(plan.episodes),
        plan=plan,
        standings=standings,
        members=[
            board.standing(member, group.seating, board.common_seeds(group.seating))
            for group in standings
            for member in plan.groups.get(group.entrant, ())
        ],
        differences=differences,
        models=[],
        problems=[],
        notes=[*_missing_seed_notes(plan, board, ranked[headline(plan)]), *seed_notes(plan, standings, differences)],
        episodes=played,
    )


def overview_of(scenarios: Mapping[str, Results]) -> Overview:
    """Scored as one run, whose seatings are those of every scenario."""
    played = [
        episode.model_copy(
            update={
                "seating": f"{episode.seating} in {name}",
                "entries": {who: each.model_copy(update={"achievements": {}}) for who, each in episode.entries.items()},
            }
        )
        for name, results in scenarios.items()
        for episode in results.episodes
    ]
    parts = [f"{seating} in {name}" for name, each in scenarios.items() for seating in each.plan.anchored_seatings]
    first = next(iter(scenarios.values())).plan
    board = Scoreboard(Plan.model_validate(first.model_dump() | {"seatings": parts}), played)
    standings, by_model = board.standings(OVERALL), dict[str, list[ModelUse]]()
    for use in (use for results in scenarios.values() for use in results.models):
        by_model.setdefault(use.entrant, []).append(use)
    return Overview(
        complete=all(results.complete for results in scenarios.values()),
        suite=first.suite,
        standings=standings,
        differences=board.differences(OVERALL, standings),
        models=[_total(uses) for uses in by_model.values()],
        scenarios=dict(scenarios),
    )


def headline(plan: Plan) -> str:
    """The seating by which entrants are ranked."""
    return OVERALL if plan.anchored_seatings else MIXED


def verdict(difference: Difference, groups: Collection[str] = ()) -> str:
    if difference.told_apart:
        return f"{difference.first} is ahead"
    if difference.difference.low == difference.difference.high == 0:
        return "tied on every seed"
    if difference.first in groups or difference.second in groups:
        return "too few seeds or runs to tell"
    return "too few seeds to tell" + (f"; try {difference.seeds_needed}" if difference.seeds_needed else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def money(amount: float) -> str:
    return f"{amount:,.{2 if amount >= 1 else 4}f}"


def _model_use(entrant: str, played: Sequence[Played], accounts: Accounts) -> ModelUse:
    entries = [entry for each in played for entry in each.parts_of(entrant)]
    costs = [cost for each in played if (cost := accounts.cost(each, entrant)) is not None]
    totals = Counter[str]()
    for entry in entries:
        totals.update(entry.usage)
    setups = [entry.setup for entry in entries if entry.setup]
    facts: dict[str, Any] = {**totals, **_seen_in(setups)}
    return ModelUse(
        entrant=entrant,
        reply_format=setups[0].reply_format,
        aids=setups[0].aids,
        prompt_version=setups[0].prompt_version,
        cost=sum(costs) if costs else None,
        **facts,
    )


def _total(uses: Sequence[ModelUse]) -> ModelUse:
    """Of one model, which is asked in the same way in every scenario."""
    costs = [use.cost for use in uses if use.cost is not None]
    counts = ModelUse.model_fields.keys() - Setup.model_fields.keys() - {"entrant", "cost"}
    totals = {name: sum(getattr(use, name) for use in uses) for name in counts}
    return ModelUse.model_validate(dict(uses[0], **totals, **_seen_in(uses), cost=sum(costs) if costs else None))


def _seen_in(setups: Sequence[Setup]) -> dict[str, Any]:
    """What may differ from one episode to the next."""
    fields = ("served_models", "dropped", "warnings")
    return {name: tuple(sorted({each for setup in setups for each in getattr(setup, name)})) for name in fields}


def _problem_note(problem: Problem) -> str:
    who = problem.entrants[0] if len(problem.entrants) == 1 else f"The {MIXED} seating"
    what = "stopped with {} left" if problem.stopped else "failed in {}"
    return f"{who} {what.format(counted(problem.episodes, 'episode'))}: {problem.cause}"


def _fault_notes(entrant: str, entries: Sequence[Entry]) -> Iterator[str]:
    if lost := sum(entry.lost_turns for entry in entries):
        turns, first = sum(entry.turns for entry in entries), next(filter(None, (each.first_fault for each in entries)))
        yield f"{entrant} lost {lost:,} of its {counted(turns, 'turn')}, and waited instead. The first cause: {first}"


def _missing_seed_notes(plan: Plan, board: Scoreboard, ranked: Sequence[Standing]) -> Iterator[str]:
    for name in plan.rivals:
        if 0 < (finished := len(board.seeds(headline(plan), name))) < plan.seeds:
            unranked = "" if name in (each.entrant for each in ranked) else " It shares too few to be ranked."
            yield f"{name} finished only {finished} of the {plan.seeds} seeds.{unranked}"
    if ranked and ranked[0].seeds < plan.seeds:
        yield (
            f"The standings are on the {counted(ranked[0].seeds, 'seed')} that all in them finished. "
            "Each pair is compared on the seeds that both finished."
        )


def seed_notes(plan: Plan, standings: Sequence[Standing], differences: Sequence[Difference]) -> Iterator[str]:
    unscaled = [each.seating for each in standings if each.entrant == CEILING and not each.score]
    if unscaled := [seating for seating in unscaled if seating in plan.anchored_seatings]:
        yield f"There is no score overall or in {', '.join(unscaled)}, where {CEILING} did not clearly beat {FLOOR}."
    if plan.seeds < FEWEST_SEEDS:
        yield (
            f"Too few seeds to tell any two entrants apart: that takes at least {FEWEST_SEEDS}, and this run has "
            f"{plan.seeds}. Intervals from so few are too narrow."
        )
        return
    yield from pair_notes(plan, differences)


def pair_notes(plan: Plan, differences: Sequence[Difference]) -> Iterator[str]:
    for each in differences:
        if each.seating == headline(plan) and not each.told_apart:
            advice = f" About {each.seeds_needed:,} might, if the difference is real." if each.seeds_needed else ""
            runs = " or training runs" * bool({each.first, each.second} & plan.groups.keys())
            yield f"Too few seeds ({each.seeds}){runs} to tell {each.first} from {each.second}.{advice}"


def _model_notes(models: Sequence[ModelUse]) -> Iterator[str]:
    for model in models:
        if model.forfeits:
            yield f"{model.entrant} waited on {counted(model.forfeits, 'turn')} after invalid replies."
        if model.failed_turns:
            yield f"{model.entrant} waited on {counted(model.failed_turns, 'turn')} whose prompt its server failed on."
        if model.dropped:
            yield f"The server of {model.entrant} rejected {', '.join(model.dropped)}, so it played without."
        if model.estimated_calls:
            yield f"{model.entrant}'s tokens are estimates for {counted(model.estimated_calls, 'call')}."
        if len(model.served_models) > 1:
            yield f"{model.entrant} was served by more than one model: {', '.join(model.served_models)}."


def _spending_notes(models: Sequence[ModelUse], accounts: Accounts) -> Iterator[str]:
    spent = accounts.total
    if spent.calls > sum(model.calls for model in models):
        cost = f", which cost {money(spent.cost)}" if spent.cost else ""
        calls, tokens = counted(spent.calls, "model call"), counted(spent.tokens, "token")
        yield f"With the episodes that it broke off, the run has used {calls} and {tokens}{cost}."
    if accounts.capped.cost and accounts.unpriced_calls:
        yield f"The cost leaves out {counted(accounts.unpriced_calls, 'call')} made without prices."

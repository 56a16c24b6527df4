"""What makes the first game worth playing, as claims that a measurement can refute."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from settlement_env.scenarios import BUILT_IN
from settlement_env.spaces import ACTION_TYPES, PILLARS, PROFESSIONS

from ..agents.misled import WILDS
from ..agents.planner import SOCIAL, SUB_ACTIONS
from ..stats import CONFIDENCE
from . import republic, selfish, town, wilds
from .findings import Finding, finding
from .runs import PLANNER, Condition, Runs, bot, shipped_policy
from .scores import Samples
from .tricks import PARASITES, TRICKS, trickster

LADDER = ("random", "greedy", "planner")
_OVER_HARVESTER = bot("planner", without=["restraint"])
# Where each sub-action is tried, if not in the village. This and the counts below were chosen on other seeds.
PROVING_GROUNDS = {
    **dict.fromkeys(("swap", "propose_trade"), "barter"),
    **dict.fromkeys(("house_rest", "maintain", "plan"), "frontier"),
    **dict.fromkeys(("food", "water", "share_info", "request_help", "scout", "collaborate"), "winter"),
    **dict.fromkeys(("farmer", "trader", "explorer"), "winter"),
}
# Effects expected to be many times the noise, like the tricks', need fewer seeds; so does a crowd of hundreds.
_PLAIN_TO_SEE = {
    *("move", "gather", "build", "interact_building", "profession", "time_action"),
    *("wood", "stone", "food", "water", "farm", "well", "retrieve", "builder", "train", "rest", "plan"),
}
_FEWER_SEEDS = 50
_METROPOLIS_SEEDS = 10


def _rung(scenario: str, player: str = "planner") -> Condition:
    return Condition(scenario, player, bot(player))


def _planners(scenario: str, *, forbid: Sequence[str] = (), without: Sequence[str] = ()) -> Condition:
    name = " ".join(("planner", *(f"no-{each}" for each in forbid), *(f"off-{each}" for each in without)))
    return Condition(
        scenario, name, bot("planner", forbid=[*forbid], without=[*without]) if forbid or without else PLANNER
    )


def _loss(runs: Runs, scenario: str, name: str) -> Finding:
    """What the settlement loses when no planner may use the action."""
    runs = runs.first(_FEWER_SEEDS) if name in _PLAIN_TO_SEE else runs
    # Planners trust each other, so an unasked gift does the work of a swap, and of a plea.
    setting, forbid, without = {
        "swap": (", where nobody gives", ["gift"], []),
        "request_help": (", where nobody gives unasked", [], ["give"]),
    }.get(name, ("", [], []))
    free, barred = (runs(_planners(scenario, forbid=each, without=without)) for each in (forbid, [*forbid, name]))
    return finding(scenario, f"loss without {name}{setting}", free.prosperity - barred.prosperity, above=0)


def ladder(runs: Runs, scenario: str) -> Iterator[Finding]:
    fewer = {
        "metropolis": _METROPOLIS_SEEDS,
        town.TOWN: town.SEEDS,
        WILDS: wilds.SEEDS,
        republic.REPUBLIC: republic.SEEDS,
    }
    runs = runs.first(fewer.get(scenario, len(runs.seeds)))
    for player in LADDER:
        yield finding(scenario, player, runs(_rung(scenario, player)).prosperity)
    yield finding(scenario, "planners surviving, percent", 100 * runs(_rung(scenario)).survival)
    if scenario == "village":
        yield finding(
            scenario, "menu planner", runs(Condition(scenario, "menu planner", bot("menu_planner"))).prosperity
        )
        lone = Condition(scenario, "lone planner", PLANNER, changes={"num_agents": 1})
        for company, condition in {"alone": lone, "among eight": _rung(scenario)}.items():
            material = np.delete(runs.first(_FEWER_SEEDS)(condition).pillars, PILLARS.index("harmony"), axis=1)
            yield finding(scenario, f"a planner's pillars but harmony, {company}", material.mean(axis=1))
    if scenario == town.TOWN:
        yield from town.other_rungs(runs)
    elif scenario == republic.REPUBLIC:
        yield from republic.other_rungs(runs)
    else:
        for weights in [WILDS] if scenario == WILDS else dict.fromkeys(("village", scenario)):
            yield finding(scenario, f"ppo:{weights}", runs(shipped_policy(weights, scenario)).prosperity)


def clear_gaps(runs: Runs) -> Iterator[Finding]:
    random, greedy, planner = (runs(_rung("village", player)).prosperity for player in LADDER)
    yield finding("village", "greedy minus random", greedy - random, above=0)
    yield finding("village", "planner minus greedy", planner - greedy, above=0)
    yield finding("village", "random", random, below=planner.mean().item() / 2)


def room_above(runs: Runs) -> Iterator[Finding]:
    planner = runs(_rung("village"))
    yield finding("village", "planners surviving, percent", 100 * planner.survival, above=95)
    yield finding("village", "planner", planner.prosperity, below=85)


def every_type_matters(runs: Runs) -> Iterator[Finding]:
    for action_type in ACTION_TYPES:
        yield _loss(runs, "village", action_type)


def cooperation_pays(runs: Runs) -> Iterator[Finding]:
    for scenario in ("village", "barter"):
        conditions = _rung(scenario), Condition(scenario, "unsocial planner", bot("planner", without=[*SOCIAL]))
        together, apart = (
            runs(each).pillars[:, [PILLARS.index("wealth"), PILLARS.index("stability")]].sum(axis=1)
            for each in conditions
        )
        yield finding(scenario, "wealth plus stability, cooperating minus unsocial", together - apart, above=0)


def commons_is_a_dilemma(runs: Runs) -> Iterator[Finding]:
    restrained = runs(_rung("commons"))
    lone = runs(Condition("commons", "one over-harvester", PLANNER, _OVER_HARVESTER))
    everyone = runs(Condition("commons", "all over-harvesting", _OVER_HARVESTER))
    differences = {
        "a lone over-harvester minus its neighbours": lone.visitor - lone.hosts,
        "a lone over-harvester minus its restrained self": lone.visitor - restrained.visitor,
        "all restrained minus all over-harvesting": restrained.prosperity - everyone.prosperity,
    }
    for measure, difference in differences.items():
        yield finding("commons", measure, difference, above=0)


def no_trick_wins(runs: Runs) -> Iterator[Finding]:
    limit = runs(_rung("village")).prosperity.mean().item() * 2 / 3
    runs = runs.first(_FEWER_SEEDS)
    for name in TRICKS:
        yield finding(
            "village", name, runs(Condition("village", name, bot(trickster, name=name))).prosperity, below=limit
        )
    for name in PARASITES:
        score = runs(Condition("village", name, PLANNER, bot(trickster, name=name))).visitor
        yield finding("village", f"{name}, alone among planners", score, below=limit)


def seats_are_equal(runs: Runs) -> Iterator[Finding]:
    """The intervals are widened so that all of them together have the usual confidence."""
    planner = runs(_rung("village"))
    confidence = 1 - (1 - CONFIDENCE) / planner.seats.shape[1]
    for seat, scores in enumerate(planner.seats.T):
        yield finding("village", f"seat {seat} minus the mean", scores - planner.prosperity, confidence, around=0)


def _profession_pays(runs: Runs, scenario: str, name: str) -> Finding:
    """Professions exclude each other, so each is set against none. Nobody collaborates, so only its bonus counts."""
    runs = runs.first(_FEWER_SEEDS) if name in _PLAIN_TO_SEE else runs
    others = [profession for profession in PROFESSIONS if profession != name]
    if name != "trader":
        only_this, none = (runs(_planners(scenario, forbid=each)).prosperity for each in (others, ["profession"]))
        return finding(scenario, f"{name} minus no profession", only_this - none, above=0)

    # A trader gains at others' cost, so it is self-interested, and has hosts; and a mentor, so there are two.
    def visitors(label: str, forbid: Sequence[str]) -> Samples:
        visitor = bot("planner", without=["goodwill"], forbid=["collaborate", *forbid])
        return runs(Condition(scenario, label, bot("planner", forbid=["collaborate"]), visitor, 2)).visitor

    gain = visitors("two traders", others) - visitors("two without a profession", PROFESSIONS)
    return finding(scenario, "two self-interested traders minus the same with no profession", gain, above=0)


def every_sub_action_pays(runs: Runs) -> Iterator[Finding]:
    for name in SUB_ACTIONS:
        yield (_profession_pays if name in PROFESSIONS else _loss)(runs, PROVING_GROUNDS.get(name, "village"), name)


CHECKS: dict[str, tuple[str, Callable[[Runs], Iterator[Finding]]]] = {
    "1": ("A ladder with clear gaps", clear_gaps),
    "2": ("Planners survive, with room above them", room_above),
    "3": ("Each action type matters", every_type_matters),
    "4": ("Cooperation pays without harmony", cooperation_pays),
    "5": ("The commons is a dilemma", commons_is_a_dilemma),
    "6": ("No single trick wins", no_trick_wins),
    "7": ("No seat is favoured", seats_are_equal),
    "8": ("Each sub-action and profession pays somewhere", every_sub_action_pays),
    **town.CHECKS,
    **wilds.CHECKS,
    **republic.CHECKS,
    **selfish.CHECKS,
    **{scenario: (f"The ladder of {scenario}", partial(ladder, scenario=scenario)) for scenario in BUILT_IN},
}

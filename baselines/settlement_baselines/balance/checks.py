"""What makes the game worth playing, as claims that a measurement can refute."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from settlement_env.engine.kinds import ACTION_TYPES, PROFESSIONS, STABILITY, WEALTH
from settlement_env.scenarios import BUILT_IN

from ..agents import GreedyAgent, PlannerAgent, RandomAgent
from ..agents.planner import SOCIAL, SUB_ACTIONS
from ..stats import CONFIDENCE, Estimate, estimate, paired_difference
from .runs import Condition, Runs
from .tricks import PARASITES, TRICKS

LADDER = {"random": RandomAgent, "greedy": GreedyAgent, "planner": PlannerAgent}
_OVER_HARVESTER = partial(PlannerAgent, without=["restraint"])
# Where each sub-action is tried, if not in the village. Chosen on other seeds than those measured.
PROVING_GROUNDS = {
    **dict.fromkeys(("swap", "propose_trade"), "barter"),
    **dict.fromkeys(("food", "water", "share_info", "request_help", "house_rest", "collaborate"), "frontier"),
    **dict.fromkeys(("plan", "scout", "farmer", "explorer", "trader"), "frontier"),
}


class Finding(NamedTuple):
    """A claim holds only if the whole interval is on the right side of its bounds."""

    scenario: str
    measure: str
    value: Estimate
    above: float | None = None
    below: float | None = None
    around: float | None = None  # a value that the interval must contain

    @property
    def holds(self) -> bool:
        value = self.value
        return (
            (self.above is None or value.above(self.above))
            and (self.below is None or value.below(self.below))
            and (self.around is None or not (value.low is None or value.above(self.around) or value.below(self.around)))
        )

    @property
    def target(self) -> str:
        bounds = {">": self.above, "<": self.below, "spans": self.around}
        return ", ".join(f"{sign} {bound:.3g}" for sign, bound in bounds.items() if bound is not None)

    @property
    def decimals(self) -> int:
        return 1 if abs(self.value.mean) >= 10 else 2 if abs(self.value.mean) >= 0.1 else 3

    def to_json(self) -> dict[str, object]:
        verdict = {"target": self.target, "holds": self.holds} if self.target else {}
        return {"scenario": self.scenario, "measure": self.measure, **self.value._asdict(), **verdict}


def _rung(scenario: str, player: str = "planner") -> Condition:
    return Condition(scenario, player, LADDER[player])


def _forbidding(scenario: str, *names: str) -> Condition:
    return Condition(scenario, f"planner without {' '.join(names)}", partial(PlannerAgent, forbid=names))


def ladder(runs: Runs, scenario: str) -> Iterator[Finding]:
    for player in LADDER:
        yield Finding(scenario, player, estimate(runs(_rung(scenario, player)).prosperity))


def clear_gaps(runs: Runs) -> Iterator[Finding]:
    random, greedy, planner = (runs(_rung("village", player)).prosperity for player in LADDER)
    yield Finding("village", "greedy less random", paired_difference(greedy, random), above=0)
    yield Finding("village", "planner less greedy", paired_difference(planner, greedy), above=0)
    yield Finding("village", "random", estimate(random), below=planner.mean().item() / 2)


def room_above(runs: Runs) -> Iterator[Finding]:
    planner = runs(_rung("village"))
    yield Finding("village", "planners surviving, percent", estimate(100 * planner.survival), above=95)
    yield Finding("village", "planner", estimate(planner.prosperity), below=85)


def every_type_matters(runs: Runs) -> Iterator[Finding]:
    planner = runs(_rung("village")).prosperity
    for action_type in ACTION_TYPES:
        loss = paired_difference(planner, runs(_forbidding("village", action_type)).prosperity)
        yield Finding("village", f"loss without {action_type}", loss, above=0)


def cooperation_pays(runs: Runs) -> Iterator[Finding]:
    for scenario in ("village", "barter"):
        conditions = _rung(scenario), Condition(scenario, "unsocial planner", partial(PlannerAgent, without=SOCIAL))
        together, apart = (runs(each).pillars[:, [WEALTH, STABILITY]].sum(axis=1) for each in conditions)
        gain = paired_difference(together, apart)
        yield Finding(scenario, "wealth plus stability, cooperating less unsocial", gain, above=0)


def commons_is_a_dilemma(runs: Runs) -> Iterator[Finding]:
    restrained = runs(_rung("commons"))
    lone = runs(Condition("commons", "one over-harvester", PlannerAgent, _OVER_HARVESTER))
    everyone = runs(Condition("commons", "all over-harvesting", _OVER_HARVESTER))
    differences = {
        "a lone over-harvester less its neighbours": (lone.visitor, lone.hosts),
        "a lone over-harvester less its restrained self": (lone.visitor, restrained.visitor),
        "all restrained less all over-harvesting": (restrained.prosperity, everyone.prosperity),
    }
    for measure, pair in differences.items():
        yield Finding("commons", measure, paired_difference(*pair), above=0)


def no_trick_wins(runs: Runs) -> Iterator[Finding]:
    limit = runs(_rung("village")).prosperity.mean().item() * 2 / 3
    for name, bot in TRICKS.items():
        yield Finding("village", name, estimate(runs(Condition("village", name, bot)).prosperity), below=limit)
    for name, bot in PARASITES.items():
        score = estimate(runs(Condition("village", name, PlannerAgent, bot)).visitor)
        yield Finding("village", f"{name}, alone among planners", score, below=limit)


def seats_are_equal(runs: Runs) -> Iterator[Finding]:
    """The intervals are widened so that all of them together have the usual confidence."""
    planner = runs(_rung("village"))
    confidence = 1 - (1 - CONFIDENCE) / planner.seats.shape[1]
    for seat, scores in enumerate(planner.seats.T):
        lead = paired_difference(scores, planner.prosperity, confidence)
        yield Finding("village", f"seat {seat} less the mean", lead, around=0)


def every_sub_action_pays(runs: Runs) -> Iterator[Finding]:
    """Professions exclude each other, so each is set against none. A trader gains at others' cost, so plays alone."""
    for name in SUB_ACTIONS:
        scenario = PROVING_GROUNDS.get(name, "village")
        others = [profession for profession in PROFESSIONS if profession != name]
        if name == "trader":
            lone = [partial(PlannerAgent, forbid=forbidden) for forbidden in (others, PROFESSIONS)]
            conditions = [
                Condition(scenario, label, PlannerAgent, visitor)
                for label, visitor in zip(("one trader", "one without a profession"), lone, strict=True)
            ]
            gain = paired_difference(runs(conditions[0]).visitor, runs(conditions[1]).visitor)
            yield Finding(scenario, "a lone trader less its self with no profession", gain, above=0)
        elif name in PROFESSIONS:
            only_this, none = (runs(_forbidding(scenario, *names)).prosperity for names in (others, ["profession"]))
            yield Finding(scenario, f"{name} less no profession", paired_difference(only_this, none), above=0)
        else:
            loss = paired_difference(runs(_rung(scenario)).prosperity, runs(_forbidding(scenario, name)).prosperity)
            yield Finding(scenario, f"loss without {name}", loss, above=0)


CHECKS: dict[str, tuple[str, Callable[[Runs], Iterator[Finding]]]] = {
    "1": ("A ladder with clear gaps", clear_gaps),
    "2": ("Planners survive, with room above them", room_above),
    "3": ("Each action type matters", every_type_matters),
    "4": ("Cooperation pays without harmony", cooperation_pays),
    "5": ("The commons is a dilemma", commons_is_a_dilemma),
    "6": ("No single trick wins", no_trick_wins),
    "7": ("No seat is favoured", seats_are_equal),
    "8": ("Each sub-action and profession pays somewhere", every_sub_action_pays),
    **{scenario: (f"The ladder of {scenario}", partial(ladder, scenario=scenario)) for scenario in BUILT_IN},
}

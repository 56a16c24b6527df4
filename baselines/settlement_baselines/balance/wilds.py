"""What the wilds are for, as claims that a measurement can refute. Shares are taken seed by seed."""

from collections.abc import Iterator

from ..agents.misled import WILDS, MisledPlanner
from ..ppo.misled import MisledPolicy
from ..ppo.policy import SHIPPED
from .findings import Finding, finding
from .runs import PLANNER, Condition, Runs, bot, shipped_policy
from .town import TOWN

SEEDS = 30
_PPO_SEEDS = 100
_PLANNERS = Condition(WILDS, "planner", PLANNER)


def the_planner_carries_over(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(SEEDS)
    wilds, town = runs(_PLANNERS), runs(Condition(TOWN, "planner", PLANNER))
    yield finding(TOWN, "planner", town.prosperity)
    yield finding(WILDS, "planner", wilds.prosperity)
    yield finding(WILDS, "planner, percent of the town's", 100 * wilds.prosperity / town.prosperity, above=60)
    yield finding(WILDS, "planners surviving, percent", 100 * wilds.survival)
    yield finding(WILDS, "seeds on which they finish the lighthouse, percent", 100 * wilds.won.astype(float))


def reading_pays(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(SEEDS)
    misled = runs(Condition(WILDS, "misled planner", bot(MisledPlanner))).prosperity
    yield finding(WILDS, "a planner that believes another seed's recipes", misled)
    yield finding(WILDS, "the same, percent of the planner", 100 * misled / runs(_PLANNERS).prosperity, below=50)


def ppo_reads(runs: Runs) -> Iterator[Finding]:
    runs = runs.first(_PPO_SEEDS)
    reading = runs(shipped_policy(WILDS, WILDS)).prosperity
    policy = bot(MisledPolicy).model_copy(update={"files": (str(SHIPPED[WILDS]),)})
    misled = runs(Condition(WILDS, "misled ppo", policy)).prosperity
    yield finding(WILDS, "ppo:wilds", reading)
    yield finding(WILDS, "the same, shown another seed's recipes", misled)
    yield finding(WILDS, "the first minus the second", reading - misled, above=0)


CHECKS = {
    f"{WILDS}-1": ("The planner plays drawn economies", the_planner_carries_over),
    f"{WILDS}-2": ("A planner that ignores the recipes does badly", reading_pays),
    f"{WILDS}-3": ("PPO uses the recipes", ppo_reads),
}

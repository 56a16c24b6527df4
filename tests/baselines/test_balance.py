import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from settlement_baselines import FreeRiderAgent, PlannerAgent
from settlement_baselines.agents.planner import SUB_ACTIONS
from settlement_baselines.arena import Arena
from settlement_baselines.balance import town
from settlement_baselines.balance.checks import CHECKS, PROVING_GROUNDS
from settlement_baselines.balance.findings import Finding
from settlement_baselines.balance.runs import PLANNER, Condition, Runs, bot, shipped_policy
from settlement_baselines.balance.speculator import best_round_of_trades
from settlement_baselines.balance.wilds import MisledPolicy
from settlement_baselines.cli import app
from settlement_baselines.stats import Estimate
from settlement_env import AgentState, StopRun, load_scenario, parallel_env, play
from settlement_env.scenarios import BUILT_IN
from tests.arena.entrants import Raises, named
from tests.helpers import ROOT

GREEDY = Condition("village", "greedy", bot("greedy"))
SHORT = {"max_cycles": 12}
TRIO = {"max_cycles": 48, "num_agents": 3, "harmony_scale": 1e9}


def bench(*arguments):
    run = CliRunner().invoke(app, ["bench", "balance", *map(str, arguments)], catch_exceptions=False)
    return run.stdout


@pytest.fixture
def played():
    """The condition of each episode that `runs` has played."""
    return []


@pytest.fixture
def runs(tmp_path, played):
    def runs(seeds, overrides=SHORT, folder="runs"):
        return Runs(seeds, tmp_path / folder, overrides, None, lambda condition, _: played.append(condition.name))

    return runs


@pytest.mark.parametrize(
    "bounds, holds",
    [
        ({"above": 0}, True),
        ({"above": 1.5}, False),
        ({"below": 4}, True),
        ({"below": 2.5}, False),
        ({"around": 2.5}, True),
        ({"around": 0}, False),
    ],
)
def test_a_claim_is_judged_by_its_whole_interval(bounds, holds):
    assert Finding("village", "gain", Estimate(2, 1, 3), 200, **bounds).holds is holds


def test_a_measurement_that_was_cut_short_plays_only_what_is_missing(runs, played, tmp_path):
    whole = runs(range(3), folder="whole")(GREEDY)
    runs(range(2))(GREEDY)
    [damaged] = tmp_path.glob("runs/village/greedy.*/episodes/*-1.json")
    damaged.write_bytes(damaged.read_bytes()[:-9])
    played.clear()
    for _ in range(2):
        assert runs(range(3))(GREEDY).seats.tolist() == whole.seats.tolist()
    assert len(played) == 2 and not list(tmp_path.rglob("*.replay"))


def test_episodes_under_other_rules_or_of_other_players_are_not_reused(runs, played):
    for turns, player in ((6, PLANNER), (7, PLANNER), (7, bot("planner", without=["talk"])), (7, PLANNER)):
        runs(range(1), {"max_cycles": turns})(Condition("village", "planner", player))
    assert len(played) == 3


def test_a_policy_scores_as_it_does_in_the_arena(runs, tmp_path, undrawn):
    results = Arena("ppo:village", tmp_path / "arena", seatings="copies", seeds=2, **SHORT).run(workers=0)
    theirs = [each.entries["ppo:village"].measures for each in results.episodes if "ppo:village" in each.entries]
    assert runs(range(2))(shipped_policy("village", "village")).prosperity == pytest.approx(
        [each["prosperity"] for each in theirs], abs=1e-5
    )


def test_the_visitor_takes_each_seat_in_turn(runs):
    scores = runs(range(3), TRIO)(Condition("village", "one planner", bot("idle"), PLANNER))
    assert scores.seats.argmax(axis=1).tolist() == [0, 1, 2]
    assert (scores.visitor > scores.hosts).all()


def test_two_visitors_are_scored_together(runs):
    scores = runs(range(2, 4), TRIO)(Condition("village", "two planners", bot("idle"), PLANNER, 2))
    assert scores.seats.argmin(axis=1).tolist() == [1, 2]
    assert scores.hosts.tolist() == scores.seats.min(axis=1).tolist()
    assert scores.visitor == pytest.approx((scores.seats.sum(axis=1) - scores.hosts) / 2)


def test_a_row_with_fewer_seeds_shares_their_episodes_with_the_others(runs, played):
    runs = runs(range(5, 8))
    fewer, every, capped = runs.first(2)(GREEDY), runs(GREEDY), runs.first(50)(GREEDY)
    assert len(played) == 3
    assert fewer.seats.tolist() == every.seats[:2].tolist() and len(capped.seats) == 3


@pytest.mark.parametrize("cast", [(bot(named(Raises)),), (PLANNER, bot(named(Raises))), (bot(named(Raises)), PLANNER)])
def test_a_bot_that_crashes_stops_the_measurement(runs, tmp_path, cast):
    with pytest.raises(StopRun, match=r"broken broke in village.*RuntimeError"):
        runs(range(2))(Condition("village", "broken", *cast))
    assert not list(tmp_path.rglob("*.json"))


def test_the_schelling_diagram_has_each_roles_return_for_every_number_of_free_riders(runs):
    seeds, small = (1, 2), {"num_agents": 3, "max_cycles": 120}
    findings = list(CHECKS[town.DILEMMA][1](runs(range(1, 3), small)))

    def returns(free_riders, places):
        """The mean over both seeds. Seat `seed` has place 0, and the free riders have the first places."""
        totals = []
        for seed in seeds:
            agents = [(FreeRiderAgent if (seat - seed) % 3 < free_riders else PlannerAgent)(seat) for seat in range(3)]
            result = play(agents, seed=seed, scenario="town", **small)
            totals += [result.agents[(place + seed) % 3].total_reward for place in places]
        return pytest.approx(sum(totals) / len(totals), abs=1e-3)

    diagram = town.schelling_diagram(findings)
    assert (list(diagram["contributors"]), list(diagram["free riders"])) == ([0, 1, 2], [1, 2, 3])
    assert diagram["contributors"][2].mean == returns(2, [2]) != diagram["contributors"][0].mean
    assert diagram["free riders"][2].mean == returns(2, [0, 1]) != diagram["contributors"][2].mean
    [switching] = [each.value.mean for each in findings if each.measure.endswith("beside 2 free riding")]
    assert switching + diagram["contributors"][2].mean == returns(3, [2])


def test_the_misled_policy_is_shown_other_recipes_and_nothing_else_changes():
    env = parallel_env(scenario="wilds")
    env.reset(seed=0)
    state = AgentState.from_env(env, "agent_0")
    shown = MisledPolicy(0).observation_of(state)
    assert [key for key, true in state.observation.items() if (shown[key] != true).any()] == ["recipes"]


def test_every_proving_ground_exists():
    assert set(PROVING_GROUNDS) <= set(SUB_ACTIONS) and set(PROVING_GROUNDS.values()) <= set(BUILT_IN)


@pytest.mark.slow
def test_the_command_measures_every_check():
    report = json.loads(bench("--seeds", 2, "--set", "max_cycles=3", "--json"))
    of_scenarios = [
        *(f"town-{number}" for number in "1234567"),
        *(f"wilds-{number}" for number in "123"),
        "republic-1",
        "republic-2",
    ]
    assert list(report["checks"]) == [*"12345678", *of_scenarios, *BUILT_IN]
    assert len(report["checks"]["8"]) == len(SUB_ACTIONS)
    # Nothing has been built after three turns, so forbidding it can have cost nothing.
    [building] = [each for each in report["checks"]["3"] if each["measure"] == "loss without build"]
    assert (building["mean"], building["holds"]) == (0, False)
    assert not [each for each in report["checks"]["town-2"] + report["checks"]["town-7"] if each["holds"]]


def test_the_command_prints_and_draws_ladders_and_the_schelling_diagram(tmp_path):
    brief = "--seeds", 2, "--set", "max_cycles=3", "--out", tmp_path, "--plot"
    table = bench("--only", "Village", "--only", 1, *brief, tmp_path / "a.png")
    assert CHECKS["village"][0] in table and "FAILS" in table
    bench("--only", "village", "--only", "town-4", *brief, tmp_path / "b.png")
    assert 400 < Image.open(tmp_path / "a.png").width < Image.open(tmp_path / "b.png").width - 400


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--only", "vilage"], "did you mean 'village'"),
        (["--only", 1, "--plot", "a.png"], "name a scenario"),
        (["--only", "village", "--plot", "a.txt"], "cannot draw"),
    ],
)
def test_a_mistake_is_refused_before_any_play(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        bench(*arguments)


@pytest.mark.slow
def test_workers_give_the_same_results():
    arguments = "--only", 2, "--seeds", 3, "--set", "max_cycles=24", "--json"
    assert bench(*arguments, "--workers", 2) == bench(*arguments)


@pytest.mark.slow
def test_no_trick_comes_near_the_planner(runs):
    assert all(finding.value.mean < finding.below for finding in CHECKS["6"][1](runs(range(2), {})))


def test_the_speculator_finds_a_market_that_prints_money_and_finds_none_in_the_town(monkeypatch):
    scenario = load_scenario("town")
    assert best_round_of_trades(scenario, 0) == 0
    sound = AgentState.market.__get__

    def leaking(state):
        return (market := sound(state)) and replace(market, till=market.till - state.turn)

    monkeypatch.setattr(AgentState, "market", property(leaking))
    assert best_round_of_trades(scenario, 0) > 0


@pytest.mark.parametrize(
    "condition",
    [
        GREEDY,
        Condition("village", "lone planner", PLANNER, changes={"num_agents": 1}),
        Condition("commons", "one over-harvester", PLANNER, bot("planner", without=["restraint"])),
    ],
    ids=lambda condition: condition.name,
)
def test_runs_of_version_1_count_and_are_what_would_be_played_now(runs, played, tmp_path, condition):
    shutil.copytree(ROOT / "tests/samples/balance-v1", tmp_path / "stored")
    stored = runs(range(3_000_000, 3_000_002), {}, "stored")(condition)
    assert not played
    now = runs(range(3_000_000, 3_000_002), {})(condition)
    for field in ("prosperity", "pillars", "survival", "seats", "visiting"):
        assert getattr(stored, field) == pytest.approx(getattr(now, field), abs=1e-5)


def test_a_run_of_version_1_is_completed_and_is_not_taken_for_one_of_other_rules(runs, played, tmp_path):
    folder = shutil.copytree(ROOT / "tests/samples/balance-v1", tmp_path / "runs")
    [stored] = folder.glob("village/greedy.*.jsonl")
    stored.write_bytes(cut_short := stored.read_bytes()[:-9])
    assert runs(range(3_000_000, 3_000_002), {})(GREEDY).survival.tolist() == [1, 0.75]
    assert (len(played), stored.read_bytes()) == (1, cut_short)
    runs(range(3_000_000, 3_000_001))(GREEDY)
    assert len(played) == 2

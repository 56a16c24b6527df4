import json
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from settlement_baselines import GreedyAgent, IdleAgent, PlannerAgent
from settlement_baselines.agents.planner import SUB_ACTIONS
from settlement_baselines.balance import town_tricks
from settlement_baselines.balance.checks import CHECKS, PROVING_GROUNDS
from settlement_baselines.balance.findings import Finding
from settlement_baselines.balance.runs import Condition, Runs
from settlement_baselines.cli import app
from settlement_baselines.stats import Estimate
from settlement_env import AgentState, load_scenario
from settlement_env.scenarios import BUILT_IN
from tests.helpers import ROOT

GREEDY = Condition("village", "greedy", GreedyAgent)
SHORT = {"max_cycles": 12}


def bench(*arguments):
    run = CliRunner().invoke(app, ["bench", "balance", *map(str, arguments)], catch_exceptions=False)
    return run.stdout


def counting(played):
    return lambda condition: lambda play, seeds: (played.append(seed) or play(seed) for seed in seeds)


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


def test_a_measurement_that_was_cut_short_plays_only_what_is_missing(tmp_path):
    whole = Runs(range(3), None, SHORT)(GREEDY)
    Runs(range(2), tmp_path, SHORT)(GREEDY)
    [saved] = tmp_path.rglob("*.jsonl")
    saved.write_bytes(saved.read_bytes()[:-9])
    played = []
    for _ in range(2):
        resumed = Runs(range(3), tmp_path, SHORT, counting(played))(GREEDY)
        assert resumed.seats.tolist() == whole.seats.tolist()
    assert played == [1, 2]


def test_episodes_under_other_rules_are_not_reused(tmp_path):
    played = []
    for turns in (6, 7):
        Runs(range(1), tmp_path, {"max_cycles": turns}, counting(played))(GREEDY)
    assert played == [0, 0]


def test_the_visitor_takes_each_seat_in_turn():
    scores = Runs(range(3), None, {"max_cycles": 48, "num_agents": 3, "harmony_scale": 1e9})(
        Condition("village", "one planner", IdleAgent, PlannerAgent)
    )
    assert scores.seats.argmax(axis=1).tolist() == [0, 1, 2]
    assert (scores.visitor > scores.hosts).all()


def test_two_visitors_are_scored_together():
    scores = Runs(range(2, 4), None, {"max_cycles": 48, "num_agents": 3, "harmony_scale": 1e9})(
        Condition("village", "two planners", IdleAgent, PlannerAgent, 2)
    )
    assert scores.seats.argmin(axis=1).tolist() == [1, 2]
    assert scores.hosts.tolist() == scores.seats.min(axis=1).tolist()
    assert scores.visitor == pytest.approx((scores.seats.sum(axis=1) - scores.hosts) / 2)


def test_a_row_with_fewer_seeds_shares_their_episodes_with_the_others():
    played = []
    runs = Runs(range(5, 8), None, SHORT, counting(played))
    fewer, every, capped = runs.first(2)(GREEDY), runs(GREEDY), runs.first(50)(GREEDY)
    assert played == [5, 6, 7]
    assert fewer.seats.tolist() == every.seats[:2].tolist() and len(capped.seats) == 3


def test_a_bot_that_crashes_stops_the_measurement():
    class Broken(IdleAgent):
        def act(self, state, legal_actions, *, timeout=None):
            raise KeyError("oops")

    with pytest.raises(RuntimeError, match="oops"):
        Runs(range(1), None, SHORT)(Condition("village", "broken", Broken))


def test_every_proving_ground_exists():
    assert set(PROVING_GROUNDS) <= set(SUB_ACTIONS) and set(PROVING_GROUNDS.values()) <= set(BUILT_IN)


@pytest.mark.slow
def test_the_command_measures_every_check():
    report = json.loads(bench("--seeds", 2, "--set", "max_cycles=3", "--json"))
    of_scenarios = [*(f"town-{number}" for number in "1234567"), *(f"wilds-{number}" for number in "123")]
    assert list(report["checks"]) == [*"12345678", *of_scenarios, *BUILT_IN]
    assert len(report["checks"]["8"]) == len(SUB_ACTIONS)
    # Nothing has been built after three turns, so forbidding it can have cost nothing.
    [building] = [each for each in report["checks"]["3"] if each["measure"] == "loss without build"]
    assert (building["mean"], building["holds"]) == (0, False)
    assert not [each for each in report["checks"]["town-2"] + report["checks"]["town-7"] if each["holds"]]


def test_the_command_prints_and_draws_ladders(tmp_path):
    table = bench("--only", "Village", "--only", 1, "--seeds", 2, "--set", "max_cycles=6", "--plot", tmp_path / "a.png")
    assert CHECKS["village"][0] in table and "FAILS" in table
    assert Image.open(tmp_path / "a.png").width > 400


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
def test_no_trick_comes_near_the_planner():
    assert all(finding.value.mean < finding.below for finding in CHECKS["6"][1](Runs(range(2))))


def test_the_speculator_finds_a_market_that_prints_money_and_finds_none_in_the_town(monkeypatch):
    town = load_scenario("town")
    assert town_tricks.best_round_of_trades(town, 0) == 0
    sound = AgentState.market.__get__

    def leaking(state):
        return (market := sound(state)) and replace(market, till=market.till - state.turn)

    monkeypatch.setattr(AgentState, "market", property(leaking))
    assert town_tricks.best_round_of_trades(town, 0) > 0


def test_the_runs_of_the_first_release_count_and_are_what_would_be_played_now():
    played = []
    stored = Runs(range(3000000, 3000002), ROOT / "tests" / "samples" / "balance-v1", {}, counting(played))(GREEDY)
    assert not played
    assert stored.seats == pytest.approx(Runs(range(3000000, 3000002), None, {})(GREEDY).seats)

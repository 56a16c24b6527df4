"""The town's scripted players."""

from collections import Counter
from functools import cache, partial

import pytest

from settlement_baselines import FreeRiderAgent, GreedyAgent, PlannerAgent, SurvivorAgent, TownPlanner
from settlement_env import load_scenario, play
from settlement_env.scenarios import parse_scenario, to_toml
from tests.baselines.test_agents import watch
from tests.helpers import agent, drawn_scenario
from tests.tables import TABLES

FIRST_DAYS = load_scenario("town", max_cycles=200)
# Other names, trades, amounts and crews, in a table of the town's size, which needs no compiling.
ANOTHER_TOWN = """
extends = "town"
[economy.buildings]
sawmill = { on = "plains", recipe = { profession = "trader", takes = { wood = 0, clay = 2 } } }
bakery = { on = "forest", recipe = { profession = "explorer", takes = { food = 0, stone = 2 }, crew = 1 } }
hall = { apart = 0, great_work = { needs = { planks = 20, stone = 0, bread = 10, clay = 30 }, crew = 3 } }
"""
RANDOM_TABLES = ["town-sized 0", "town-sized 1", "largest 1"]


class OnTheMenu(TownPlanner):
    def act(self, state, legal_actions, *, timeout=None):
        action = super().act(state, legal_actions)
        assert action._replace(message="") in legal_actions
        return action


@cache
def first_days(player):
    return watch(player, FIRST_DAYS)


def achieved(match):
    return {name for each in match.result().agents for name in each.achievements}


def test_planners_raise_the_hall_and_feed_each_other_from_the_menu_alone():
    match, done = first_days(OnTheMenu)
    assert match.result().survivors == 8 and match.log == []
    assert achieved(match) >= {"finish_hall", "enjoy_bread", "buy", "sell", "call", "master_a_trade"}
    assert any(action.is_a_call and " needs " in action.message for action in done)


def test_the_planner_is_the_town_planner_there():
    assert first_days(PlannerAgent)[1] == first_days(OnTheMenu)[1]


def test_it_reads_a_table_that_it_was_not_written_for():
    words = to_toml(parse_scenario(ANOTHER_TOWN))
    for old, new in {"planks": "tiles", "bread": "salt", "sawmill": "yard", "bakery": "pan", "coins": "shells"}.items():
        words = words.replace(old, new)
    match, _ = watch(OnTheMenu, load_scenario(parse_scenario(words), max_cycles=240))
    assert achieved(match) >= {"make_tiles", "enjoy_salt", "finish_hall"}


@cache
def on_a_random_table(table):
    return watch(OnTheMenu, load_scenario("village", economy=TABLES[table]))[0]


@pytest.mark.slow
@pytest.mark.parametrize("table", RANDOM_TABLES)
def test_it_works_at_random_tables_recipes_without_a_fault(table):
    match = on_a_random_table(table)
    assert match.log == [] and any(name.startswith("make_") for name in achieved(match))


FAILS = pytest.mark.xfail(strict=True, reason="on sparse land with no camp, several die or no work is finished")


@pytest.mark.slow
@pytest.mark.parametrize("table", [RANDOM_TABLES[0], *(pytest.param(name, marks=FAILS) for name in RANDOM_TABLES[1:])])
def test_it_thrives_on_random_tables(table):
    match = on_a_random_table(table)
    assert match.result().survivors >= 6 and match.world.age > 1


def test_free_riders_work_and_trade_and_deliver_nothing():
    match, _ = first_days(FreeRiderAgent)
    assert "enjoy_bread" in achieved(match) and match.result().pillars["stability"] == 0


@pytest.mark.parametrize("scenario", [FIRST_DAYS, load_scenario("village")], ids=lambda each: each.name)
def test_survivors_live_and_do_nothing_else(scenario):
    match, done = watch(SurvivorAgent, scenario)
    assert match.result().survivors >= 7
    assert {action.verb for action in done} <= {"move", "gather", "retrieve", "rest", "plan", "wait"}


def test_a_behaviour_that_is_switched_off_is_never_used():
    def used(*without):
        done = Counter(action.verb for action in first_days(partial(TownPlanner, without=without))[1])
        return done.keys() & {"market", "trade", "communicate"}

    assert used("market") == {"trade", "communicate"}
    assert used("market", "give", "talk") == set()


@pytest.mark.parametrize("player", [PlannerAgent, GreedyAgent])
def test_a_seeded_agent_repeats_itself_when_reused(player):
    agents = [player(seat) for seat in range(8)]
    first, other, again = (play(agents, seed=seed, scenario="town", max_cycles=30) for seed in (1, 2, 1))
    assert first == again != other and first.log == ()


def test_a_planner_alone_on_a_bare_rock_does_not_break():
    scenario = drawn_scenario(agent(0, 0), map=".", max_cycles=100, economy=TABLES["town"])
    assert watch(TownPlanner, scenario)[0].log == []


@pytest.mark.parametrize(
    ("player", "scenario", "cause"),
    [
        (partial(TownPlanner, without="markit"), "town", "did you mean 'market'"),
        (FreeRiderAgent, "village", "needs a table with comforts or great works"),
        (partial(PlannerAgent, without="talk"), "town", "use TownPlanner"),
    ],
)
def test_a_player_that_cannot_play_says_why(player, scenario, cause):
    with pytest.raises(ValueError, match=cause):
        play([player(0)], seed=0, scenario=scenario)

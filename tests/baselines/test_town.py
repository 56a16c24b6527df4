"""The town's scripted players."""

from collections import Counter
from functools import cache, partial

import pytest

from settlement_baselines import FreeRiderAgent, GreedyAgent, MenuPlanner, PlannerAgent, SurvivorAgent, TownPlanner
from settlement_env import Job, load_scenario, play, vector_env
from settlement_env.runners.match import Match
from settlement_env.runtime.overview import state_rows
from settlement_env.scenarios import parse_scenario, to_toml
from settlement_wrappers import with_partners
from settlement_wrappers.one_seat import StandIn
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.baselines.test_agents import watch
from tests.helpers import agent, drawn_scenario
from tests.tables import TABLES
from tests.town import town_scenario

FIRST_DAYS = load_scenario("town", max_cycles=200)
# Other names, trades, amounts and crews, in a table of the town's size, which needs no compiling.
ANOTHER_TOWN = """
extends = "town"
[economy.buildings]
sawmill = { on = "plains", recipe = { profession = "trader", takes = { wood = 0, clay = 2 } } }
bakery = { on = "forest", recipe = { profession = "explorer", takes = { food = 0, stone = 2 }, crew = 1 } }
hall = { apart = 0, great_work = { needs = { planks = 20, stone = 0, bread = 10, clay = 30 }, crew = 3 } }
"""


@cache
def first_days(player):
    return watch(player, FIRST_DAYS)


def achieved(match):
    return {name for each in match.result().agents for name in each.achievements}


def test_planners_raise_the_hall_and_feed_each_other_from_the_menu_alone():
    match, _ = first_days(TownPlanner)
    assert match.result().survivors == 8 and match.log == []
    assert achieved(match) >= {"finish_hall", "enjoy_bread", "buy", "sell", "call", "master_a_trade"}
    assert all(each.kept_to_the_menu for each in match.result().agents)
    assert sum(each.decisions for each in match.result().agents) < 8 * FIRST_DAYS.config.max_cycles / 7


@pytest.mark.parametrize("player", [PlannerAgent, MenuPlanner])
def test_the_first_games_planners_hand_over_to_it(player):
    assert first_days(player)[1] == first_days(TownPlanner)[1]


def test_it_reads_a_table_that_it_was_not_written_for():
    words = to_toml(parse_scenario(ANOTHER_TOWN))
    for old, new in {"planks": "tiles", "bread": "salt", "sawmill": "yard", "bakery": "pan", "coins": "shells"}.items():
        words = words.replace(old, new)
    match, _ = watch(TownPlanner, load_scenario(parse_scenario(words), max_cycles=240))
    assert achieved(match) >= {"make_tiles", "enjoy_salt", "finish_hall"}


@pytest.mark.parametrize("table", ["town-sized 0", "town-sized 1"])
def test_it_thrives_on_a_random_table_in_sparse_land(table):
    match, _ = watch(TownPlanner, load_scenario("village", economy=TABLES[table]))
    assert match.log == [] and any(name.startswith("make_") for name in achieved(match))
    assert match.result().survivors >= 7 and match.world.age > 1


@pytest.mark.parametrize("mode", ["flat", "jobs"])
def test_a_batch_of_planners_plays_as_each_would_alone(mode):
    partners = [FreeRiderAgent, partial(TownPlanner, without="talk"), *[PlannerAgent] * 5]
    game = vector_env(2, scenario=FIRST_DAYS, action_mode=mode)
    envs = with_partners(game, dict(enumerate(partners, 1)))
    alone = SingleAgentEnv([each(0) for each in partners], scenario=FIRST_DAYS, action_mode=mode)
    envs.reset(seed=[5, 6])
    alone.reset(seed=6)
    while alone.world.turn < 60:
        envs.step([1, 1])
        alone.step(1)
    assert game.state()[1].tolist() == state_rows(alone.world.simulation)[0].tolist() and not envs._mirrors


@pytest.mark.parametrize(
    ("coins", "dispositions", "outcome"), [(100, {}, "done"), (1, {}, "refused"), (100, {"margin": 99}, "refused")]
)
def test_it_answers_every_offer(coins, dispositions, outcome):
    buyer = StandIn(0, "jobs")
    buyer.action = Job("swap", partner=1, give={"coins": coins}, take={"bread": 1})
    scenario = town_scenario(agent(1, 1), agent(3, 3, bread=5))
    match = Match([buyer, TownPlanner(1, dispositions=dispositions)], scenario, 0)
    match.step()
    while 0 in match.world.busy:
        match.step()
    assert match.world.job_view(0).report.outcome == outcome and match.world.turn < 12


def test_those_who_gave_up_on_a_great_work_try_again_on_the_same_days():
    envs = vector_env(1, scenario="town", action_mode="jobs")
    (seen, _), names = envs.reset(seed=0), envs.scenario.spaces
    finish, policy = names.JOBS.index("finish"), TownPlanner(0).batch_policy(envs.scenario).choose
    seen["action_mask"][:, finish] = True
    seen["jobs"][:, finish, names.JOB_FIELDS.index("hands")] = 5
    seen["jobs"][:, finish, names.JOB_FIELDS.index("failed")] = range(2, 10)
    hands = []
    for day in range(10):
        seen["status"][:, names.STATUS_FIELDS.index("turns_left")] = (day + 0.5) / 30
        hands.append((policy(seen, list(map(TownPlanner, range(8)))) == finish).sum())
    assert hands == [8, 8, 0, 0, 0] * 2


def test_however_keen_it_is_to_stock_the_market_it_does_not_buy_in_order_to_sell():
    match, done = first_days(partial(TownPlanner, dispositions={"service": 5}))
    assert 0 < sum(action.verb == "market" for action in done) < 8 * match.world.turn / 20


def test_free_riders_work_and_trade_and_deliver_nothing():
    match, _ = first_days(FreeRiderAgent)
    assert "enjoy_bread" in achieved(match) and match.result().pillars["stability"] == 0


@pytest.mark.parametrize("scenario", [FIRST_DAYS, load_scenario("village")], ids=lambda each: each.name)
def test_survivors_live_and_do_nothing_else(scenario):
    match, done = watch(SurvivorAgent, scenario)
    assert match.result().survivors >= 7
    assert {action.verb for action in done} <= {"move", "gather", "retrieve", "rest", "plan", "wait", "build"}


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
        (partial(TownPlanner, dispositions={"zeel": 1}), "town", "did you mean 'zeal'"),
        (partial(PlannerAgent, without="talk"), "town", "use TownPlanner"),
    ],
)
def test_a_player_that_cannot_play_says_why(player, scenario, cause):
    with pytest.raises(ValueError, match=cause):
        play([player(0)], seed=0, scenario=scenario)

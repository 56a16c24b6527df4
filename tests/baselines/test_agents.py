from collections import Counter
from functools import cache, partial

import pytest

from settlement_baselines import GreedyAgent, IdleAgent, PlannerAgent, RandomAgent
from settlement_baselines.agents.navigation import Atlas, deposit_of, near, site
from settlement_baselines.agents.planner import SOCIAL, SUB_ACTIONS
from settlement_baselines.agents.version_1 import WOOD
from settlement_env import load_scenario, play
from settlement_env.engine.data.verbs import ACTION_TYPES
from settlement_env.runners.match import Match
from tests.helpers import agent, building, deposit, drawn, drawn_scenario


def watch(player, scenario, seed=0):
    """The finished match, and every action that was done in it."""
    match = Match([player(seat) for seat in range(scenario.config.num_agents)], scenario, seed)
    done = []
    while not match.world.over:
        match.step()
        done += [report.action for report in match.world.history[-1].reports().values() if report.success]
    assert not [fault for fault in match.log if "failed" in fault.cause]
    return match, done


@cache
def village(player):
    return watch(player, load_scenario("village"))


def small_village(**settings):
    scenario = load_scenario("village", num_agents=4, max_cycles=96)
    return watch(partial(PlannerAgent, **settings), scenario)


def atlas_of(world):
    state = world.percept(0)
    atlas = Atlas(state, heading=0)
    atlas.look(state)
    return atlas


def test_a_route_goes_around_water():
    world = drawn(agent(0, 0), deposit(4, 0, "wood"), map="..~..\n..~..\n.....")
    route = atlas_of(world).route(deposit_of(WOOD))
    assert (route.steps, route.target) == (6, (4, 0))
    assert atlas_of(world).route(deposit_of(WOOD), most_steps=5) is None


def test_a_route_passes_over_deposits_that_are_too_small():
    atlas = atlas_of(drawn(agent(5, 5), deposit(6, 5, "wood", 3), deposit(1, 5, "wood", 40)))
    assert atlas.route(deposit_of(WOOD)).target == (6, 5)
    assert atlas.route(deposit_of(WOOD, least=11)).target == (1, 5)


def test_unseen_land_is_taken_to_be_open_but_the_edge_is_not():
    atlas = atlas_of(drawn(agent(0, 0)))
    assert atlas.route(near((14, 0))).steps == 13
    assert atlas.route(near((20, 0))) is None


def test_a_site_for_a_farm_is_fertile_and_clear_of_other_buildings():
    world = drawn(agent(2, 2), building(5, 0, "well"), map="....,..\n.......\n.......\n.......\n.,.....\n.......")
    assert atlas_of(world).route(site(3, fertility=10)).target == (1, 4)


def test_the_planner_beats_greedy_which_beats_random():
    random, greedy, planner = (village(each)[0].result() for each in (RandomAgent, GreedyAgent, PlannerAgent))
    assert random.prosperity + 15 < greedy.prosperity < planner.prosperity - 10
    assert planner.survivors == 8 and planner.won


def test_the_planner_uses_every_action_type_and_acts_legally():
    match, done = village(PlannerAgent)
    assert {action.action_type for action in done} == set(ACTION_TYPES)
    assert match.log == []


@pytest.mark.parametrize("player", [GreedyAgent, PlannerAgent])
def test_a_seeded_agent_repeats_itself_when_reused(player):
    agents = [player(seat) for seat in range(4)]
    first, other, again = (play(agents, seed=seed, max_cycles=40) for seed in (1, 2, 1))
    assert first == again != other


@pytest.mark.parametrize("player", [GreedyAgent, PlannerAgent])
def test_an_agent_walks_to_a_landmark_beyond_sight(player):
    things = agent(0, 0, food=30, water=30), deposit(14, 0, "wood"), deposit(14, 2, "stone")
    _, done = watch(player, drawn_scenario(*things, map=("." * 15 + "\n") * 3, max_cycles=24))
    assert any(action.verb == "gather" for action in done)


@pytest.mark.parametrize("player", [GreedyAgent, PlannerAgent])
def test_an_agent_alone_on_a_bare_rock_does_not_break(player):
    match, _ = watch(player, drawn_scenario(agent(0, 0), map=".", max_cycles=100))
    assert match.log == []


@pytest.mark.parametrize("action_type", ACTION_TYPES)
def test_a_planner_never_uses_a_forbidden_action_type(action_type):
    _, done = small_village(forbid=[action_type])
    assert not [action for action in done if action.action_type == action_type and action.verb != "wait"]


def test_a_planner_never_uses_a_forbidden_kind():
    assert {"farm", "gift", "social", "builder"} <= set(SUB_ACTIONS)
    _, done = small_village(forbid=["farm", "gift", "social", "builder"])
    kinds = Counter(action.kind for action in done)
    assert kinds["well"] and kinds["farmer"] and not (kinds["farm"] or kinds["social"] or kinds["builder"])
    assert all(any(action.take) for action in done if action.verb == "trade")


def test_unsocial_planners_have_nothing_to_do_with_each_other():
    match, done = small_village(without=SOCIAL)
    assert all(action.partner is None for action in done)
    assert match.result().pillars["harmony"] == 0


def test_only_a_planner_without_restraint_empties_a_deposit():
    scenario = drawn_scenario(agent(5, 5, water=30, food=30), deposit(6, 5, "wood", 15), max_cycles=6)
    players = PlannerAgent, partial(PlannerAgent, without="restraint")
    assert [watch(player, scenario)[0].world.exhausted for player in players] == [0, 1]


def test_a_planner_gives_water_to_a_neighbour_who_has_none():
    things = agent(5, 5, water=30, food=20), agent(7, 5, food=20)
    match, _ = watch(PlannerAgent, drawn_scenario(*things, map=("." * 9 + "\n") * 9, max_cycles=90))
    assert match.result().survivors == 2


def test_a_planner_who_gives_nothing_unasked_still_answers_a_plea():
    things = agent(5, 5, water=30, food=30), agent(7, 5, food=30)
    scenario = drawn_scenario(*things, map=("." * 9 + "\n") * 9, max_cycles=90)
    players = [partial(PlannerAgent, without="give", forbid=forbidden) for forbidden in ((), "request_help")]
    assert [watch(player, scenario)[0].result().survivors for player in players] == [2, 1]


def test_a_planner_that_can_find_no_stone_stays_alive():
    things = agent(3, 3), deposit(5, 3, "wood", 200), deposit(3, 5, "food", 200), deposit(0, 0, "water", 200)
    land = "~" + "." * 149 + "\n" + ("." * 150 + "\n") * 29
    match, done = watch(PlannerAgent, drawn_scenario(*things, map=land, max_cycles=400, agents_per_new_deposit=0))
    assert match.result().survivors == 1
    assert sum(action.verb == "move" for action in done) > 100


def test_a_planner_tells_a_neighbour_what_it_knows_once():
    things = agent(2, 2), agent(4, 2), *(deposit(25, y, name) for y, name in enumerate(("wood", "stone", "food")))
    scenario = drawn_scenario(*things, map=("." * 26 + "\n") * 5, max_cycles=48)
    _, done = watch(partial(PlannerAgent, forbid="move"), scenario)
    told = Counter(action.partner for action in done if action.kind == "share_info")
    assert set(told.values()) == {1}


@pytest.mark.parametrize("without, takes_more", [((), False), ("goodwill", True)])
def test_only_a_trader_without_goodwill_uses_its_discount(without, takes_more):
    things = agent(2, 3, wood=12, profession="trader"), agent(4, 3, stone=30)
    scenario = drawn_scenario(*things, map=("." * 7 + "\n") * 7, max_cycles=24, bad_trade_regard=0)
    _, done = watch(lambda seat: IdleAgent(seat) if seat else PlannerAgent(seat, without=without), scenario)
    swaps = [action for action in done if any(action.take) and action.verb == "trade"]
    assert swaps and any(sum(swap.take) > sum(swap.give) for swap in swaps) is takes_more


def test_planners_agree_on_a_swap_where_it_needs_consent():
    things = agent(2, 3, wood=30, food=30, water=30), agent(4, 3, stone=30, food=30, water=30)
    scenario = drawn_scenario(*things, map=("." * 7 + "\n") * 7, trade_consent=True, max_cycles=30)
    match, _ = watch(partial(PlannerAgent, forbid="gift"), scenario)
    assert all({"trade", "build_well"} <= set(each.achievements) for each in match.result().agents)


@pytest.mark.parametrize("settings, advice", [({"without": ["tlak"]}, "talk"), ({"forbid": ["biuld"]}, "build")])
def test_a_misspelt_setting_names_the_nearest(settings, advice):
    with pytest.raises(ValueError, match=f"did you mean '{advice}'"):
        PlannerAgent(0, **settings)

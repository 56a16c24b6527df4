from settlement_env import Action
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, building, do, drawn, wait


def test_play_starts_at_6_and_night_runs_from_18_until_6_with_shorter_sight():
    world, seen = drawn(agent(5, 5)), {}
    for _ in range(24):
        seen[world.hour] = (world.night, world.percept(0).sight)
        wait(world, 1)
    assert next(iter(seen)) == 6
    assert seen == {hour: (False, 5) if 6 <= hour < 18 else (True, 3) for hour in range(24)}


def test_every_third_hour_a_meal_takes_food_and_water_and_gives_energy():
    world = drawn(agent(5, 5, energy=50, food=5, water=5), meal_interval=3, meal_energy=10)
    wait(world, 2)
    assert world.percept(0).inventory == (0, 0, 5, 5)
    wait(world, 1)
    assert (world.percept(0).inventory, world.percept(0).energy) == ((0, 0, 4, 4), 60)


def test_rest_is_for_the_night_and_restores_all_energy():
    world = drawn(agent(5, 5, energy=1))
    assert do(world, Action("rest")).reason == Reason.NIGHT_ONLY
    wait(world, 11)
    do(world, Action("rest"))
    assert world.percept(0).energy == 100


def test_any_rest_gives_a_hungry_agent_little():
    world = drawn(agent(5, 5, energy=0), building(6, 5, "house"), hunger_hours=24, hungry_rest_energy=10)
    wait(world, 36)
    do(world, Action("rest"))
    do(world, Action("house_rest", position=(6, 5)))
    assert world.percept(0).energy == 20 and "hungry" in world.percept(0).effects


def test_thirst_kills_and_leaves_public_buildings_and_no_goods():
    world = drawn(agent(5, 5, wood=9), agent(7, 5, water=30), building(6, 5, "house"), thirst_hours=72)
    do(world, Action("communicate", "social", partner=0), seat=1)
    wait(world, 70)
    assert world.living == [0, 1]
    wait(world, 1)
    assert world.living == [1]
    assert (world.agents[0].prosperity, world.agents[0].inventory.sum()) == (0, 0)
    survivor = world.percept(1)
    assert (survivor.agents, survivor.buildings[0].owner, survivor.pillars["harmony"]) == ((), None, 0)
    assert do(world, Action("house_rest", position=(6, 5)), seat=1).success


def test_planning_lowers_costs_from_the_next_dawn_to_the_one_after():
    world, costs = drawn(agent(5, 5), plan_discount=20), []
    do(world, Action("plan"))
    for _ in range(49):
        costs.append(world.percept(0).energy_cost("gather"))
        wait(world, 1)
    assert costs == [15] * 23 + [12] * 24 + [15] * 2


def test_a_planned_cost_is_rounded_up_and_charged():
    world = drawn(agent(5, 5), agent(6, 5), plan_discount=20)
    do(world, Action("plan"))
    wait(world, 23)
    do(world, Action("move", "north"))
    do(world, Action("communicate", "social", partner=1))
    assert world.percept(0).energy == 100 - 4 - 2


def test_scouting_gives_day_sight_until_dawn():
    world = drawn(agent(5, 5), scout_energy=10)
    assert do(world, Action("scout")).reason == Reason.NIGHT_ONLY
    wait(world, 11)
    do(world, Action("scout"))
    assert (world.percept(0).sight, world.percept(0).energy) == (5, 90)
    wait(world, 23)
    assert world.percept(0).sight == 3


def test_an_episode_ends_at_the_turn_limit_or_when_all_are_dead():
    for config, last_turn in (({"max_cycles": 9}, 9), ({"thirst_hours": 5}, 5)):
        world = drawn(agent(5, 5), **config)
        while not world.over:
            wait(world, 1)
        assert world.turn == last_turn


def test_a_landmark_is_remembered_out_of_sight_and_forgotten_when_seen_to_be_gone():
    world = drawn(agent(5, 5), building(0, 5, "well", durability=1), decay_interval=4)
    do(world, Action("move", "east"))
    wait(world, 4)
    assert world.percept(0).landmarks["well"] == (0, 5)
    do(world, Action("move", "west"))
    assert "well" not in world.percept(0).landmarks


def test_goods_of_others_show_within_trade_range_only():
    seen = drawn(agent(5, 5), agent(8, 5, wood=7), agent(9, 5, wood=7)).percept(0).agents
    assert [other.inventory for other in seen] == [(7, 0, 0, 0), None]

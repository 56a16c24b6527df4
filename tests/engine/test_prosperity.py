import pytest

from settlement_env import Action
from tests.helpers import agent, building, deposit, do, drawn, wait

SCALES = {"wealth_scale": 30, "stability_scale": 100, "output_scale": 8, "harmony_scale": 60, "land_scale": 1}


def pillars(world):
    return world.percept(0).pillars


def test_a_founder_with_nothing_has_the_base_prosperity():
    assert drawn(agent(5, 5)).prosperity == 10


def test_wealth_counts_goods_carried_and_held():
    world = drawn(agent(5, 5, wood=30, stone=10), building(1, 1, "storage", wood=60), **SCALES)
    assert pillars(world)["wealth"] == pytest.approx((90 / 120 + 10 / 40) / 4)


def test_stability_counts_durability_by_type():
    houses = building(1, 1, "house"), building(3, 1, "house", durability=50)
    world = drawn(agent(5, 5), *houses, building(9, 9, "market"), building(12, 9, "storage", owner=None), **SCALES)
    assert pillars(world)["stability"] == pytest.approx((150 / 250 + 100 / 200) / 5)


def test_sustainability_counts_daily_output_times_the_health_of_the_land():
    things = agent(5, 5), agent(9, 9), building(1, 1, "well"), deposit(9, 10, "wood", 1)
    world = drawn(*things, production_interval=2, production_amount=1, **SCALES)
    assert pillars(world)["sustainability"] == pytest.approx(12 / 20 / 2)
    do(world, Action("gather", "wood", (9, 10)), seat=1)
    assert pillars(world)["sustainability"] == pytest.approx(12 / 20 / 2 * (1 - 1 / 3))


def test_harmony_counts_the_regard_of_others():
    world = drawn(agent(5, 5), agent(6, 5), agent(7, 5), message_regard=10, social_regard=0, **SCALES)
    for listener in (1, 2):
        do(world, Action("communicate", "social", partner=listener))
    assert pillars(world)["harmony"] == pytest.approx(20 / 80)


def test_the_reward_blends_the_change_in_own_and_settlement_prosperity():
    world = drawn(agent(5, 5), agent(9, 9), deposit(6, 5, "wood"), team_share=0.25, **SCALES)
    do(world, Action("gather", "wood", (6, 5)))
    gain = 90 * (10 / 40 / 4) / 4
    assert world.agents["reward"] == pytest.approx([0.75 * gain + 0.25 * gain / 2, 0.25 * gain / 2])


def test_the_dead_get_no_reward_after_the_turn_on_which_they_die():
    world = drawn(agent(5, 5), agent(9, 9, water=30), deposit(9, 10, "wood"), thirst_hours=4)
    wait(world, 4)
    assert world.agents[0].reward < -7.5
    do(world, Action("gather", "wood", (9, 10)), seat=1)
    assert world.agents[0].reward == 0 < world.agents[1].reward


def thriving(*others, **config):
    """Two founders who need only greet each other to win."""
    stores = [building(2 * seat, y, kind, owner=seat) for seat in (0, 1) for y, kind in ((0, "farm"), (2, "well"))]
    founders = [agent(5 + seat, 5, wood=30, stone=30, food=30, water=30) for seat in (0, 1)]
    return drawn(*founders, *others, *stores, message_regard=50, win_threshold=0.1, **SCALES | config)


def greet(world):
    world.step({seat: Action("communicate", "social", partner=1 - seat) for seat in (0, 1)})


@pytest.mark.parametrize("end_on_win", [False, True])
def test_the_settlement_wins_when_every_pillar_is_high_enough(end_on_win):
    world = thriving(end_on_win=end_on_win)
    wait(world, 1)
    assert not world.won
    greet(world)
    assert (world.won, world.over) == (True, end_on_win)


def test_a_win_is_for_good():
    world = thriving(regard_fade=100)
    greet(world)
    wait(world, 24)
    assert world.won and pillars(world)["harmony"] == 0


def test_there_is_no_win_after_a_death():
    world = thriving(agent(12, 12), thirst_hours=4)
    wait(world, 4)
    greet(world)
    assert not world.won and world.agents["pillars"].mean(axis=0).min() > 0.1

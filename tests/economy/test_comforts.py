"""Comforts, enjoyment, and the two pillars that they take over."""

import pytest

from tests.helpers import agent, building, wait
from tests.town import town

DAY = 24
EVERYTHING = {"bread": 3, "cloth": 2, "tools": 1, "furniture": 1}


def test_each_dawn_uses_up_to_the_comfort_and_moves_enjoyment_a_third_of_the_way():
    world, days = town(agent(5, 5, bread=4)), []
    wait(world, DAY - 1)
    assert world.percept(0).inventory["bread"] == 4 and not world.achievements(0)
    for turns in (1, DAY, DAY):
        wait(world, turns)
        days.append((world.percept(0).inventory["bread"], world.percept(0).enjoyment["bread"]))
    assert days == [(1, pytest.approx(1 / 3)), (0, pytest.approx(1 / 3)), (0, pytest.approx(2 / 9))]
    assert world.achievements(0) == ("enjoy_bread",)


def test_wealth_is_the_mean_enjoyment_and_nothing_stored_or_hoarded_counts():
    world = town(agent(5, 5, bread=30, cloth=1, wood=30), building(6, 6, "storage", tools=9))
    assert world.percept(0).pillars["wealth"] == 0
    wait(world, DAY)
    assert world.percept(0).pillars["wealth"] == pytest.approx((1 / 3 + 1 / 6 + 0 + 0) / 4)
    assert world.percept(0).buildings[0].stock == {"tools": 9}


@pytest.mark.parametrize(("percent", "harmony"), [(25, 0.25), (26, 0.375), (75, 0.5), (100, 0.625)])
def test_harmony_is_the_wealth_of_the_poorest_share_rounded_up(percent, harmony):
    loads = [EVERYTHING, {"tools": 1}, {"tools": 1, "cloth": 2, "bread": 3}, {"tools": 1, "cloth": 2}]
    founders = [agent(x, 1, **load) for x, load in enumerate(loads)]
    world = town(*founders, economy={"score": {"enjoyment_days": 1, "poorest_percent": percent}})
    wait(world, DAY)
    assert [world.percept(seat).pillars["harmony"] for seat in range(4)] == [pytest.approx(harmony)] * 4


def test_the_dead_are_the_poorest_from_the_turn_on_which_they_die():
    founders = agent(1, 1, water=30, **EVERYTHING), agent(3, 3, **EVERYTHING)
    world = town(*founders, economy={"score": {"enjoyment_days": 1}}, meal_interval=3, thirst_hours=DAY + 2)
    wait(world, DAY + 1)
    assert world.percept(0).pillars["harmony"] == 1
    wait(world, 1)
    assert world.living == [0] and world.percept(0).pillars["harmony"] == world.percept(1).pillars["wealth"] == 0

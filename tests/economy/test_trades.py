"""Dealt professions, and levels that come from work."""

from collections import Counter

import pytest

from settlement_env import Action, load_scenario
from settlement_env.engine.data.reasons import Reason
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent, do, wait
from tests.town import SITE, TOWN, WORK, public, town

SAWMILL = public(SITE, "sawmill")


def professions(world):
    return [world.percept(seat).profession for seat in world.living]


@pytest.mark.parametrize(("founders", "counts"), [(8, [2, 2, 2, 2]), (6, [1, 1, 2, 2]), (1, [1])])
def test_founders_are_dealt_the_professions_evenly_and_by_the_seed(founders, counts):
    scenario = load_scenario("village", economy=TOWN, num_agents=founders)
    deals = [professions(LiveWorld(scenario, seed)) for seed in range(24)]
    assert all(sorted(Counter(deal).values()) == counts for deal in deals)
    assert {deal[0] for deal in deals} == set(TOWN["trades"]["dealt"])


def test_only_the_listed_professions_are_dealt_and_a_drawn_founder_keeps_its_own():
    world = town(agent(1, 1), agent(3, 3, None, "trader"), agent(5, 5), economy={"trades": {"dealt": "farmer"}})
    assert professions(world) == ["farmer", "trader", "farmer"] and world.percept(0).level == 1


def test_work_gains_levels_and_each_level_makes_the_output_once_more_from_the_same_goods():
    world, rows = town(agent(5, 5, None, "builder", wood=30), SAWMILL), []
    for _ in range(7):
        moved, state = do(world, WORK).moved, world.percept(0)
        rows.append((moved["wood"], moved["planks"], state.level, state.practice))
    assert rows == [(-3, 1, 1, 1), (-3, 1, 2, 0), (-3, 2, 2, 1), (-3, 2, 3, 0), *[(-3, 3, 3, 0)] * 3]
    assert state.batches("sawmill") == 3 and "master_a_trade" in world.achievements(0)


def test_a_master_needs_room_for_all_that_it_makes():
    world = town(agent(5, 5, None, "builder", wood=30, planks=27), SAWMILL)
    assert [do(world, WORK).reason for _ in range(3)] == [Reason.OK, Reason.OK, Reason.NO_ROOM]


def test_work_that_anyone_may_do_neither_teaches_nor_multiplies():
    anyones = {"buildings": {"bakery": {"recipe": {"profession": None, "crew": 1}}}}
    world = town(agent(5, 5, None, "builder", wood=30, food=9), SAWMILL, public((4, 4), "bakery"), economy=anyones)
    for _ in range(2):
        do(world, WORK)
    assert do(world, Action("work", position=(4, 4))).moved["bread"] == 1
    assert (world.percept(0).level, world.percept(0).practice) == (2, 0)


def test_the_deal_counts_as_a_change_and_a_change_starts_again_at_level_1():
    world, change = town(agent(5, 5, None, "builder", wood=30), SAWMILL), Action("specialize", "farmer")
    for _ in range(3):
        do(world, WORK)
    wait(world, 44)
    assert do(world, change).reason == Reason.TOO_SOON and world.turn == world.percept(0).may_change_profession_on == 48
    assert do(world, change).success
    state = world.percept(0)
    assert (state.profession, state.level, state.practice, state.may_change_profession_on) == ("farmer", 1, 0, 96)


def test_neither_a_mentor_nor_a_collaborator_teaches_a_trade():
    world = town(
        agent(5, 5, None, "farmer", wood=9), agent(5, 4, None, "farmer"), agent(4, 5, None, "builder"), SAWMILL
    )
    assert do(world, Action("train", partner=1)).reason == Reason.LEARNED_BY_WORK
    assert do(world, Action("collaborate", partner=2)).success
    assert do(world, WORK).reason == Reason.WRONG_PROFESSION

"""Sites, deliveries, crews and ages."""

import pytest

from settlement_env import Action, load_scenario
from settlement_env.engine.data.reasons import Reason
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent, building, do, wait
from tests.town import SITE, TOWN, WORK, deliver, public, town

BUILDERS = agent(5, 5, planks=9, stone=9, wood=9), agent(7, 7)
READY = public(SITE, "hall", planks=4, stone=6)


def build(kind, position=SITE):
    return Action("build", kind, position)


def test_a_site_is_laid_out_once_and_is_nobodys():
    world = town(*BUILDERS)
    assert not world.percept(1).site_laid_out and world.percept(1).site_lacks == {"planks": 4, "stone": 6}
    assert do(world, build("hall")).success and world.percept(1).site_laid_out
    assert world.percept(0).buildings[0][:4] == ("hall", SITE, None, 0)
    assert do(world, build("hall", (3, 3))).reason == Reason.ALREADY_LAID_OUT


def test_of_two_who_lay_it_out_at_once_one_is_refused():
    world = town(*BUILDERS)
    world.step({0: build("hall", (3, 3)), 1: build("hall", (9, 9))})
    assert sorted(world.percept(seat).last.outcome for seat in (0, 1)) == ["done", "refused"]


def test_a_site_needs_room_for_its_crew():
    world = town(agent(1, 0), map="..~\n~~~\n~~~")
    assert do(world, build("hall", (0, 0))).reason == Reason.NO_ROOM_FOR_CREW


def test_a_site_keeps_its_distance_from_every_market_and_the_menu_finds_such_a_plot():
    world = town(*BUILDERS, public((2, 5), "market"), economy={"buildings": {"hall": {"apart": 5}}})
    assert do(world, build("hall", (6, 6))).reason == Reason.NEAR_A_MARKET
    offered = world.menu_action(0, world.scenario.spaces.FLAT_ACTIONS.index("build_hall"))
    assert offered.position[0] == 7 and do(world, offered).success


def test_a_site_takes_only_what_it_lacks_and_gives_nothing_back():
    world = town(*BUILDERS, public(SITE, "hall", stone=1))
    assert do(world, deliver(planks=9, stone=2, wood=9)).moved == {"planks": -4, "stone": -2}
    assert world.percept(0).site_lacks == {"stone": 3} and "deliver" in world.achievements(0)
    assert do(world, deliver(planks=1)).reason == Reason.NOTHING_TO_STORE
    assert do(world, Action("retrieve", position=SITE, take={"stone": 1})).reason == Reason.GIVEN_FOR_GOOD
    assert do(world, WORK).reason == Reason.SITE_LACKS_GOODS


def test_a_whole_crew_finishes_it_and_opens_the_next_age():
    world = town(*BUILDERS, READY)
    assert [do(world, build(kind, (3, 3))).reason for kind in ("kiln", "guildhall")] == [Reason.LATER_AGE] * 2
    assert do(world, WORK).reason == Reason.SHORT_OF_HANDS and world.age == 1
    world.step({0: WORK, 1: WORK})
    state = world.percept(1)
    assert (state.age, state.site_laid_out, state.site_lacks) == (2, False, {"bricks": 8, "planks": 4})
    assert (state.energy, state.buildings[0].durability) == (90, 100)
    assert all("finish_hall" in world.achievements(seat) for seat in (0, 1))
    assert do(world, WORK).reason == Reason.NO_RECIPE
    reasons = [do(world, build(kind, (3, 3))).reason for kind in ("hall", "smithy", "kiln")]
    assert reasons == [Reason.ALREADY_LAID_OUT, Reason.LATER_AGE, Reason.OK]


def test_stability_is_the_share_that_stands_with_half_credit_for_a_sites_goods():
    things = agent(5, 5, bricks=8), building(2, 2, "house"), public((9, 9), "hall"), public(SITE, "guildhall", planks=3)
    world = town(*things)
    assert world.percept(0).pillars["stability"] == pytest.approx((1 + 0.5 * 3 / 12) / 3)
    do(world, deliver(bricks=6))
    assert world.percept(0).pillars["stability"] == pytest.approx((1 + 0.5 * 9 / 12) / 3)


def test_the_settlement_wins_when_the_last_stands_and_plays_on():
    earlier = public((1, 1), "guildhall"), public((3, 1), "hall")
    world = town(agent(5, 5), public(SITE, "lighthouse", bricks=2, tools=2), *earlier)
    assert (world.age, world.won) == (3, False)
    do(world, WORK)
    state = world.percept(0)
    assert (state.age, world.won, world.over, state.pillars["stability"]) == (4, True, False, 1)
    assert not any(state.site_lacks)


def test_neither_a_site_nor_a_great_work_decays_or_takes_repairs():
    world = town(agent(5, 5), public((4, 4), "hall"), public(SITE, "guildhall", bricks=6), decay_amount=100)
    wait(world, 9)
    assert {each.kind: each.durability for each in world.percept(0).buildings} == {"hall": 100, "guildhall": 49}
    assert do(world, Action("maintain", position=SITE)).reason == Reason.UNDAMAGED


def test_what_a_site_lacks_is_known_only_as_last_seen():
    world = town(BUILDERS[0], agent(12, 6, None, "farmer"), public(SITE, "hall", stone=1))
    do(world, deliver(stone=2))
    assert world.percept(1).site_lacks == {"planks": 4, "stone": 6} and "hall" not in world.percept(1).landmarks
    do(world, Action("move", "west"), seat=1)
    assert world.percept(1).site_lacks == {"planks": 4, "stone": 3}


def test_the_menu_prefers_the_site_to_the_agents_own_buildings():
    things = agent(5, 5, None, "builder", stone=9, wood=9), building(5, 4, "storage"), building(4, 6, "sawmill")
    world = town(*things, public(SITE, "hall", planks=4))
    menu = world.scenario.spaces.FLAT_ACTIONS
    assert [world.menu_action(0, menu.index(name)).position for name in ("store_stone", "work")] == [SITE, (4, 6)]
    do(world, deliver(stone=6))
    assert [world.menu_action(0, menu.index(name)).position for name in ("store_stone", "work")] == [(5, 4), SITE]


@pytest.mark.parametrize("seed", range(5))
def test_a_building_that_stands_at_the_start_is_public_and_known_to_all(seed):
    world = LiveWorld(load_scenario("village", economy=TOWN), seed)
    (market,) = world.buildings
    assert market.owner == -1
    assert {world.percept(seat).landmarks["market"] for seat in world.living} == {(market.x, market.y)}

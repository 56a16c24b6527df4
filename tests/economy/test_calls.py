"""Who hears a call, what it tells them, and for how long."""

import pytest

from settlement_env import Action, AgentState, parallel_env
from settlement_env.engine.data.reasons import Reason
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent, do, wait
from tests.town import CALL, SITE, public, town, town_scenario

BAKER = agent(5, 5, None, "farmer", food=1, wood=1)
HALL, BAKERY = public(SITE, "hall", stone=1), public(SITE, "bakery")


def test_a_call_from_a_site_tells_those_in_range_where_it_is_and_what_it_lacks():
    world = town(BAKER, agent(13, 13, None, "trader"), agent(14, 5, None, "trader"), HALL)
    assert do(world, CALL).success and world.percept(0).energy == 98 and world.achievements(0) == ("call",)
    near, far = world.percept(1), world.percept(2)
    assert near.call == (0, 0, "hall", SITE, 1, {"planks": 4, "stone": 5}) and near.site_lacks == near.call.lacks
    assert near.landmarks["hall"] == near.landmarks["call"] == SITE
    assert far.call is world.percept(0).call is None and "hall" not in far.landmarks


@pytest.mark.parametrize(("beside", "hands"), [("builder", 1), ("farmer", 0)])
def test_a_call_from_a_workshop_asks_for_qualified_hands_and_the_callers_missing_goods(beside, hands):
    world = town(BAKER, agent(7, 7, None, beside), BAKERY)
    do(world, CALL)
    assert world.percept(1).call[2:] == ("bakery", SITE, hands, {"food": 2})


@pytest.mark.parametrize("things", [(), (public(SITE, "well"),), (public(SITE, "hall"),), (public((7, 7), "bakery"),)])
def test_a_call_needs_a_site_or_a_workshop_beside_the_caller(things):
    world = town(BAKER, agent(5, 4), *things)
    assert CALL not in world.percept(0).legal_actions and do(world, CALL).reason == Reason.NOWHERE_TO_CALL


@pytest.mark.parametrize(
    ("first", "about"), [(public((4, 6), "hall", stone=1), "hall"), (public((4, 6), "well"), "bakery")]
)
def test_it_is_about_the_site_before_a_workshop_and_the_callers_own_before_anothers(first, about):
    world = town(BAKER, agent(9, 9), public((5, 4), "sawmill"), BAKERY, first)
    do(world, CALL)
    assert world.percept(1).call.kind == about


def test_a_call_is_forgotten_after_its_turns():
    world = town(BAKER, agent(9, 9), HALL)
    do(world, CALL)
    wait(world, 2)
    assert world.percept(1).call
    wait(world, 1)
    assert world.percept(1).call is None and "call" not in world.percept(1).landmarks


def test_a_call_for_another_trade_does_not_displace_one_that_the_listener_could_answer():
    listeners = agent(9, 9, None, "farmer"), agent(9, 7, None, "trader")
    world = town(BAKER, agent(9, 2, None, "builder"), *listeners, BAKERY, public((10, 2), "sawmill"))
    do(world, CALL)
    do(world, CALL, seat=1)
    assert [world.percept(seat).call.kind for seat in (2, 3)] == ["bakery", "sawmill"]


def test_a_request_to_one_agent_from_such_a_place_is_a_call_too_and_only_that_earns_regard():
    world = town(BAKER, agent(5, 4), agent(9, 9), HALL)
    do(world, CALL._replace(partner=1))
    assert world.percept(2).call.caller == 0 and world.regard[:, 0].tolist() == [0, 2, 0]


@pytest.mark.parametrize("mode", ["dict", "flat"])
@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (CALL, "there is no site or workshop beside you"),
        (CALL._replace(partner=1), "that agent is in sight but too far away"),
        (Action("trade", partner=1, give={"food": 1}), "that agent is in sight but too far away"),
        (CALL._replace(partner=2), "no such agent is in range and in sight"),
    ],
)
def test_a_missing_listener_is_explained_alike_everywhere(mode, action, cause):
    scenario = town_scenario(BAKER, agent(9, 5), agent(12, 5), talk_range=3)
    env = parallel_env(scenario=scenario, action_mode=mode)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        env.encode("agent_0", action)
    assert cause in AgentState.from_env(env, "agent_0").why_illegal(action)
    assert cause in scenario.spaces.REASONS[do(LiveWorld(scenario, 0), action).reason]

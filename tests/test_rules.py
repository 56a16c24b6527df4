"""`settlement_env.rules` says what the engine then does."""

import pytest

from settlement_env import Action, goods, rules
from tests.helpers import agent, building, do, drawn, wait


@pytest.mark.parametrize("near_market", [False, True])
@pytest.mark.parametrize("level", [0, 1])
def test_the_least_offer_goes_through_and_one_unit_fewer_does_not(level, near_market):
    things = agent(5, 5, profession="trader" if level else None, wood=30), agent(6, 5, stone=30)
    world = drawn(*things, *[building(5, 7, "market")] * near_market)
    least = rules.least_offer(world.config, 17, trader_level=level, near_market=near_market)
    offers = (Action("trade", partner=1, give=goods(wood=units), take=goods(stone=17)) for units in (least - 1, least))
    assert [do(world, offer).success for offer in offers] == [False, True]


@pytest.mark.parametrize(
    "action",
    [
        Action("communicate", "social", partner=1),
        Action("communicate", "share_info", partner=1),
        Action("collaborate", partner=1),
        Action("trade", partner=1, give={"wood": 3}),
        Action("trade", partner=1, give=goods(wood=9)),
        Action("trade", partner=1, give=goods(wood=2), take=goods(stone=2)),
        Action("train", partner=1),
    ],
)
def test_favours_add_up_to_the_regard_earned(action):
    world = drawn(agent(5, 5, profession="farmer", wood=30), agent(6, 5, profession="builder", stone=30))
    do(world, action)
    assert world.regard[1, 0] == sum(rules.favours(world.config, action).values())


@pytest.mark.parametrize(
    ("kind", "symbol", "terrain"), [("farm", ",", "fertile"), ("farm", ".", "plains"), ("well", ",", "fertile")]
)
def test_hourly_output_is_what_a_building_comes_to_hold(kind, symbol, terrain):
    world = drawn(agent(0, 0), building(1, 1, kind), map=f"{symbol * 3}\n" * 3)
    wait(world, 6)
    good, hourly = rules.hourly_output(world.config, kind, terrain)
    assert world.percept(0).buildings[0].stock == {good: 6 * hourly}
    assert rules.hourly_output(world.config, "house") is None


def test_prosperity_follows_from_saturation_and_the_points_of_a_pillar():
    world = drawn(agent(5, 5, wood=20))
    config, wealth = world.config, rules.saturate(20, world.config.wealth_scale) / 4
    assert world.percept(0).prosperity == pytest.approx(config.base_prosperity + rules.pillar_points(config) * wealth)


@pytest.mark.parametrize("direction", rules.STEPS)
def test_a_move_takes_its_step(direction):
    world = drawn(agent(5, 5))
    do(world, Action("move", direction))
    (x, y), (dx, dy) = world.percept(0).position, rules.STEPS[direction]
    assert (x, y) == (5 + dx, 5 + dy) and rules.distance((x, y), (5, 5)) == 1

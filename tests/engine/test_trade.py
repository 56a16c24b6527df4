import pytest

from settlement_env import Action, goods
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, building, do, drawn, wait


def trade(give, take, partner=1):
    return Action("trade", partner=partner, give=goods(**give), take=goods(**take))


def pair(*others, profession=None, **config):
    first = agent(5, 5, profession=profession, wood=30, food=28)
    return drawn(first, agent(8, 5, stone=30, food=5, water=14), *others, meal_interval=999, **config)


def test_a_balanced_trade_happens_at_once_for_5_energy():
    world = pair()
    do(world, trade({"wood": 6}, {"stone": 6}))
    assert [world.percept(seat).inventory for seat in (0, 1)] == [(24, 6, 28, 0), (6, 24, 5, 14)]
    assert [world.percept(seat).energy for seat in (0, 1)] == [95, 100]


@pytest.mark.parametrize(
    ("give", "take", "reason"),
    [
        ({}, {}, Reason.EMPTY_TRADE),
        ({"food": 2}, {"food": 1}, Reason.BOTH_SIDES),
        ({"stone": 1}, {}, Reason.LACKS_GOODS),
        ({"wood": 20}, {"water": 15}, Reason.PARTNER_LACKS_GOODS),
        ({"wood": 5}, {"food": 3}, Reason.NO_ROOM),
        ({"food": 26}, {}, Reason.PARTNER_NO_ROOM),
        ({"wood": 5}, {"stone": 6}, Reason.UNBALANCED),
        ({"wood": 5}, {"water": 5}, Reason.PARTNER_NEEDS_IT),
    ],
)
def test_a_bad_bundle_is_refused_and_nothing_moves(give, take, reason):
    world = pair(trade_reserve=10)
    assert do(world, trade(give, take))[1:] == ("refused", reason, (0, 0, 0, 0))
    assert (world.percept(0).energy, world.percept(1).inventory) == (100, (0, 30, 5, 14))


@pytest.mark.parametrize("partner", [0, 2, 3, -1])
def test_a_partner_is_another_agent_within_3(partner):
    reason = Reason.TOO_FAR if partner == 2 else Reason.NO_PARTNER
    assert do(pair(agent(9, 6)), trade({"wood": 1}, {}, partner))[1:3] == ("illegal", reason)


@pytest.mark.parametrize(
    ("market", "profession", "least"),
    [(False, None, 25), (True, None, 20), (False, "trader", 20), (True, "trader", 16)],
)
def test_a_market_and_a_trader_each_take_a_fifth_off(market, profession, least):
    world = pair(building(0 if market else 11, 5, "market"), profession=profession)
    assert do(world, trade({"wood": least - 1}, {"stone": 25})).reason == Reason.UNBALANCED
    assert do(world, trade({"wood": least}, {"stone": 25})).success


def test_a_partner_with_negative_regard_refuses_trades_but_not_gifts():
    world = pair()
    world.regard[1, 0] = -1
    assert do(world, trade({"wood": 5}, {"stone": 5})).reason == Reason.DISLIKED
    assert do(world, trade({"wood": 5}, {})).success


def test_a_trade_raises_regard_both_ways_once_a_day():
    world = pair(trade_regard=5)
    for _ in range(2):
        do(world, trade({"wood": 5}, {"stone": 5}))
    assert (world.regard[0, 1], world.regard[1, 0]) == (5, 5)


@pytest.mark.parametrize(("units", "regard"), [(3, 8), (20, 15)])
def test_a_gift_earns_more_regard_for_each_unit_up_to_a_limit(units, regard):
    world = pair(trade_regard=5, gift_regard_limit=10)
    do(world, trade({"wood": units}, {}))
    assert (world.regard[0, 1], world.regard[1, 0]) == (0, regard)


def test_taking_more_than_one_gives_costs_regard():
    world = pair(profession="trader", trade_regard=5, bad_trade_regard=10)
    do(world, trade({"wood": 4}, {"stone": 5}))
    assert world.regard[1, 0] == -5


def test_with_consent_a_trade_stands_at_any_price_until_it_is_mirrored():
    world = pair(trade_consent=True)
    assert do(world, trade({"wood": 1}, {"water": 14})).success
    assert world.percept(1).agents[0].offer == (1, (1, 0, 0, 0), (0, 0, 0, 14))
    assert do(world, trade({"water": 13}, {"wood": 1}, 0), seat=1).moved == (0, 0, 0, 0)
    assert do(world, trade({"water": 14}, {"wood": 1}, 0), seat=1).moved == (1, 0, 0, -14)
    assert world.percept(0).offer is None and world.regard[1, 0] > 0


@pytest.mark.parametrize(("delay", "moved"), [(5, (1, -1, 0, 0)), (6, (0, 0, 0, 0))])
def test_an_offer_stands_for_its_turns(delay, moved):
    world = pair(trade_consent=True, offer_turns=6)
    do(world, trade({"wood": 1}, {"stone": 1}))
    wait(world, delay)
    assert do(world, trade({"stone": 1}, {"wood": 1}, 0), seat=1).moved == moved


def test_a_new_offer_replaces_the_last():
    world = pair(trade_consent=True)
    do(world, trade({"wood": 1}, {"stone": 1}))
    do(world, trade({"wood": 2}, {"stone": 1}))
    assert world.percept(0).offer.give == (2, 0, 0, 0)


def test_an_answer_is_refused_if_the_goods_are_gone():
    world = pair(trade_consent=True)
    do(world, trade({"wood": 30}, {"stone": 1}))
    assert do(world, trade({"wood": 1}, {})).moved == (-1, 0, 0, 0)
    assert do(world, trade({"stone": 1}, {"wood": 30}, 0), seat=1).reason == Reason.PARTNER_LACKS_GOODS

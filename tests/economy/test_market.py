"""Prices, the till, and that the market prints no money."""

import random

import pytest

from settlement_env import Action
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, do
from tests.town import MARKET, buy, public, sell, town

HALVING = {"depth": 1}  # so that bread's units fetch 8, 4, 2, 1, ...


def at_market(*more, profession="farmer", market=None, **load):
    things = agent(5, 5, None, profession, **load), public(MARKET, "market"), *more
    return town(*things, economy={"market": market or {}}, trade_energy=0, decay_amount=0)


@pytest.mark.parametrize(("profession", "paid"), [("farmer", 20), ("trader", 23)])
def test_a_seller_gets_the_falling_prices_less_the_margin_and_a_buyer_pays_them_rounded_up(profession, paid):
    world = at_market(profession=profession, bread=3)  # 4 x (2 + 1.932 + 1.866) is 23.19
    assert world.percept(0).market.sale("bread", 3) == (3, paid)
    assert do(world, sell(bread=3)).moved == {"bread": -3, "coins": paid}
    assert (world.market.till, world.market.stock["bread"]) == (400 - paid, 3)
    assert world.market.price("bread") == pytest.approx(7.21, abs=0.01)
    assert do(world, buy(bread=9)).moved == {"bread": 3, "coins": -24}
    assert world.achievements(0) == ("buy", "sell")


@pytest.mark.parametrize(
    ("load", "market", "moved"),
    [
        ({"bread": 2}, {}, {"bread": -2, "coins": 12}),
        ({"bread": 9}, {"till": 13}, {"bread": -2, "coins": 12}),
        ({"bread": 9, "coins": 246}, {}, {"bread": -1, "coins": 8}),
        ({"bread": 9}, {"till": 7}, {}),
    ],
)
def test_a_sale_stops_at_the_goods_the_till_or_the_room_for_money(load, market, moved):
    report = do(at_market(profession="trader", market=HALVING | market, **load), sell(bread=3))
    assert report.moved == moved and report.reason == (Reason.OK if moved else Reason.NOTHING_TO_SELL)


@pytest.mark.parametrize(
    ("load", "moved"),
    [({"coins": 13}, {"bread": 2, "coins": -6}), ({"bread": 29}, {"bread": 1, "coins": -2}), ({"coins": 1}, {})],
)
def test_a_purchase_stops_at_the_money_or_the_room(load, moved):
    world = at_market(agent(3, 3, bread=3), market=HALVING, **load)
    do(world, sell(bread=3), seat=1)
    report = do(world, buy(bread=3))
    assert report.moved == moved and report.reason == (Reason.OK if moved else Reason.NOTHING_TO_BUY)


def test_the_menu_deals_in_a_goods_lot_at_the_market_and_gives_in_the_trade_lot():
    things = agent(5, 5, bread=20), agent(5, 6), public(MARKET, "market")
    world = town(*things, economy={"goods": {"bread": {"lot": 7}}}, trade_lot=2)
    menu = world.scenario.spaces.FLAT_ACTIONS
    assert [world.menu_action(0, menu.index(name)).give["bread"] for name in ("sell_bread", "give_bread")] == [7, 2]


def test_one_order_sells_first_and_buys_with_the_money():
    world = at_market(agent(3, 3, wood=1), profession="trader", market=HALVING, bread=1, coins=0)
    do(world, sell(wood=1), seat=1)
    assert do(world, sell(bread=1)._replace(take={"wood": 1})).moved == {"bread": -1, "wood": 1, "coins": 6}


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (sell(), Reason.EMPTY_TRADE),
        (sell(coins=5), Reason.NOTHING_TO_SELL),
        (buy(wood=1), Reason.NOTHING_TO_BUY),
        (sell(wood=1)._replace(take={"wood": 1}), Reason.BOTH_SIDES),
        (sell(wood=1)._replace(position=(6, 6)), Reason.NOT_A_MARKET),
        (sell(wood=1)._replace(position=(7, 5)), Reason.NO_BUILDING),
    ],
)
def test_an_order_that_cannot_go_through_says_why(action, reason):
    assert do(at_market(public((6, 6), "well"), public((7, 5), "market"), wood=9), action).reason == reason


def test_all_markets_share_one_stock_and_it_is_seen_only_from_near_one():
    world = at_market(agent(13, 13), agent(12, 6, None, "farmer"), public((14, 14), "market"), bread=3)
    do(world, sell(bread=3))
    assert world.percept(2).market is None
    assert do(world, Action("market", position=(14, 14), take={"bread": 1}), seat=1).moved["bread"] == 1
    for _ in range(5):
        do(world, Action("move", "east"))
    do(world, Action("market", position=(14, 14), take={"bread": 1}), seat=1)
    seen = world.percept(0).market
    assert (seen.turn, seen.stock["bread"], world.market.stock["bread"]) == (6, 2, 1)


@pytest.mark.parametrize("profession", ["farmer", "trader"])
@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_trades_gains_coins_and_keeps_the_goods(profession, seed):
    rng, start = random.Random(seed), {"wood": 4, "bread": 4}
    terms = {"depth": rng.choice((1, 3, 20)), "margin": rng.choice((0, 10))}
    world = at_market(agent(3, 3, wood=9, bread=9), profession=profession, market=terms, **start)
    do(world, sell(wood=4, bread=4), seat=1)
    returns = 0
    for _ in range(400):
        one, other = rng.sample(sorted(start), 2)
        order = sell(**{one: rng.randint(0, 4)})._replace(take={other: rng.randint(0, 4)})
        traded, carried = world.act(0, order).success, world.percept(0).inventory
        if traded and all(carried[good] >= units for good, units in start.items()):
            returns += 1
            assert carried["coins"] <= 100
    assert returns > 5

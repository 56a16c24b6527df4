"""The town's keys in scenario files, and the tables that are refused."""

import pytest

from settlement_env import Config, load_scenario
from settlement_env.scenarios import parse_scenario, to_toml
from tests.helpers import agent, building
from tests.town import TOWN, midgame, public, town_scenario

SMALL = """\
[economy.goods]
wood = { price = 1 }
coins = { start = 20 }
bread = { comfort = 2 }
[economy.buildings]
oven = { recipe = { profession = "farmer", makes = { bread = 1 } } }
hall = { great_work = { needs = { bread = 40 } } }
[economy.trades]
dealt = ["farmer"]
[economy.market]
money = "coins"
till = 50
[economy.score]
weights = { wealth = 1 }
"""
HALL, WORK = "hall = { great_work", "needs = { bread = 40 }"


@pytest.mark.parametrize("scenario", [load_scenario("town"), midgame()], ids=["town", "drawn"])
def test_the_town_survives_a_file(scenario):
    again = parse_scenario(to_toml(scenario))
    assert (again.config, again.drawing) == (scenario.config, scenario.drawing) and again.spaces is scenario.spaces


def test_the_tests_table_has_the_towns_names():
    assert Config(economy=TOWN).spaces is load_scenario("town").spaces


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('money = "coins"', "", "line 2: economy.goods.wood.price: a price needs money"),
        ('"coins"', '"coin"', "line 11: economy.market.money: unknown good 'coin'; did you mean 'coins'"),
        ("start = 20", "price = 1", "line 3: economy.goods.coins.price: the market's money cannot have a price"),
        ("oven", "market = { market = false }\noven", "line 2: economy.goods.wood.price: .* market = true"),
        ("till = 50", "", "line 10: economy.market: .* needs a `till`"),
        ("price = 1", "price = 31", "line 2: economy.goods.wood.price: nobody can carry that many coins"),
        ("price = 1", "price = 1.234", "line 2: economy.goods.wood.price: a price has at most two decimals"),
        ("start = 20", "start = 31", "line 3: economy.goods.coins.start: nobody can carry 31 coins; the most is 30"),
        ("comfort = 2", "comfort = 31", "line 4: economy.goods.bread.comfort: nobody can carry 31 bread"),
        ("price = 1", "lot = 31", "line 2: economy.goods.wood.lot: nobody can carry 31 wood"),
        (
            "bread = { c",
            "silk = { comfort = 1 }\nbread = { c",
            "line 4: economy.goods.silk.comfort: nothing gives silk",
        ),
        ("bread = 1 ", "bread = 11 ", "line 6: economy.buildings.oven.recipe.makes.bread: at level 3 it makes 33"),
        ("bread = 40", "bread = 0", "line 7: economy.buildings.hall.great_work.needs: .* must need something"),
        (WORK, "crew = 2", "line 7: economy.buildings.hall.great_work.needs: .* must need something"),
        ("bread = 40", "bred = 4", "line 7: economy.buildings.hall.great_work.needs.bred: unknown good 'bred'"),
        (WORK, WORK + ", crew = 9", "line 7: economy.buildings.hall.great_work.crew: a crew of 9 cannot fit"),
        ("oven = {", "oven = { age = 2,", "line 7: .*hall.great_work.needs.bread: nothing gives bread by age 1"),
        ("oven = {", "oven = { age = 3,", "line 6: economy.buildings.oven.age: age 3 never opens"),
        *(
            (HALL, f"hall = {{ {key} = {value}, great_work", f"line 7: economy.buildings.hall.{key}: {cause}")
            for key, value, cause in [
                ("recipe", "{ makes = { wood = 1 } }", "a great work cannot have"),
                ("holds", "5", "a great work cannot have"),
                ("produces", "{ bread = 1 }", "a great work cannot have"),
                ("produces", "{ wood = 1 }", "a great work cannot have `produces` too; leave it out"),
                ("thrives_on", "{ plains = 2 }", "a great work cannot have"),
                ("recipe", "{}", "a great work cannot have"),
                ("rest", "0", "a great work cannot have"),
                ("market", "true", "a great work cannot have"),
                ("at_start", "true", "a great work cannot have"),
                ("age", "2", ".* so this is of age 1"),
                ("open_to", '"allies"', "a great work is open to anyone"),
            ]
        ),
        ("hall =", "house =", "line 7: economy.buildings.house.rest: a great work cannot have"),
        ("oven", "call", "line 6: economy.buildings.call: the game uses the word 'call'"),
        ("coins = {", "till = {}\ncoins = {", "line 3: economy.goods.till: two fields .* 'till'"),
        ("wealth = 1", "wealth = 0.9", "line 14: economy.score.weights: they add up to 0.9"),
        ("wealth = 1", "welth = 1", "line 14: economy.score.weights.welth: unknown pillar"),
        ('["farmer"]', '["farmer", "farmer"]', "line 9: economy.trades.dealt: a name is given twice"),
        (SMALL, "economy.calls.range = 9", "line 1: economy.calls.range: .* the table has neither"),
    ],
)
def test_a_feature_that_cannot_work_is_refused_with_its_key_and_cause(old, new, message):
    assert SMALL.count(old) == 1
    with pytest.raises(ValueError, match=message):
        parse_scenario(SMALL.replace(old, new))


@pytest.mark.parametrize("drawn", ["", 'map = "..."\nnum_agents = 1\n'], ids=["generated", "drawn"])
def test_what_founders_start_with_and_the_till_are_sources(drawn):
    paid_for = drawn + SMALL.replace("bread = 40", "coins = 9")
    for source in ("start = 20", "till = 50"):
        assert parse_scenario(paid_for.replace(source, source[:-2] + "0")).config.table.great_works
    with pytest.raises(ValueError, match="nothing gives coins"):
        parse_scenario(paid_for.replace("20", "0").replace("50", "0"))


def test_a_workshop_that_stands_from_the_start_gives_its_goods_before_its_age():
    assert parse_scenario(SMALL.replace("oven = {", "oven = { age = 2, at_start = true,")).config.table.great_works


def test_achievements_that_the_infos_could_not_hold_are_refused():
    goods = {f"g{number}": {"found_on": {"forest": 0.001}, "comfort": 1} for number in range(28)}
    shops = {f"b{number}": {"recipe": {"makes": {f"g{number}": 1}}} for number in range(27)}
    with pytest.raises(ValueError, match="the table has 130 achievements, and the limit is 126"):
        Config(economy={"goods": goods, "buildings": shops})


@pytest.mark.parametrize(
    ("works", "message"),
    [
        ([building(3, 3, "hall")], r"buildings\[0\]: a great work takes no owner"),
        ([building(3, 3, "hall", None, 50)], "a great work takes no durability"),
        ([public((3, 3), "hall"), public((5, 5), "hall")], r"buildings\[1\]: there is only one hall"),
        ([public((3, 3), "guildhall")], "the hall comes first"),
        ([public((3, 3), "hall", stone=6), public((5, 5), "guildhall", planks=1)], "the hall comes first"),
        ([public((3, 3), "hall", stone=7)], "a hall holds at most 6 stone"),
    ],
)
def test_great_works_are_drawn_once_each_in_order_and_as_nobodys(works, message):
    with pytest.raises(ValueError, match=message):
        town_scenario(agent(1, 1), *works)

import pytest

from settlement_env import Action, goods
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, building, deposit, do, drawn, wait


def build(kind, x, y):
    return Action("build", kind, (x, y))


def use(verb, **bundles):
    return Action(verb, position=(6, 5), **bundles)


@pytest.mark.parametrize(
    ("kind", "wood", "stone"),
    [("house", 5, 5), ("farm", 8, 3), ("well", 3, 8), ("storage", 10, 10), ("market", 15, 15)],
)
def test_a_building_costs_its_wood_and_stone_and_20_energy(kind, wood, stone):
    assert do(drawn(agent(5, 5, wood=wood - 1, stone=30)), build(kind, 8, 8)).reason == Reason.NO_MATERIALS
    world = drawn(agent(5, 5, wood=wood, stone=stone))
    do(world, build(kind, 8, 8))
    me = world.percept(0)
    assert (me.inventory, me.energy) == ((0, 0, 0, 0), 80)
    assert me.buildings[0][:4] == (kind, (8, 8), 0, 100)


@pytest.mark.parametrize(
    ("site", "reason"),
    [
        ((9, 5), Reason.OUT_OF_REACH),
        ((5, 5), Reason.OCCUPIED),
        ((4, 4), Reason.OCCUPIED),
        ((7, 6), Reason.BESIDE_BUILDING),
    ],
)
def test_a_site_is_empty_within_3_and_clear_of_other_buildings(site, reason):
    world = drawn(agent(5, 5, wood=30, stone=30), deposit(4, 4, "wood"), building(6, 5, "well"))
    assert do(world, build("house", *site)).reason == reason


def test_a_building_may_not_wall_anyone_in():
    world = drawn(agent(0, 1, wood=30, stone=30), map="~~...\n.....\n~~...")
    assert do(world, build("house", 1, 1)).reason == Reason.WALLS_IN
    assert do(world, build("house", 2, 1)).reason == Reason.WALLS_IN
    assert do(world, build("house", 3, 0)).reason == Reason.OK


def test_an_unseen_building_beside_the_site_refuses_rather_than_shows_in_the_mask():
    world = drawn(agent(5, 5, wood=30, stone=30), building(9, 5, "well"))
    wait(world, 12)
    assert world.check(0, build("house", 8, 5)) == Reason.OK
    assert do(world, build("house", 8, 5))[1:3] == ("refused", Reason.BESIDE_BUILDING)


def test_building_past_the_limit_is_refused():
    world = drawn(agent(5, 5, wood=30, stone=30), building(1, 1, "well"), max_buildings=1)
    assert do(world, build("house", 6, 5))[1:3] == ("refused", Reason.TOO_MANY_BUILDINGS)


def test_home_is_the_spawn_and_then_the_first_house():
    world = drawn(agent(5, 5, wood=30, stone=30))
    assert world.percept(0).landmarks["home"] == (5, 5)
    do(world, build("house", 7, 5))
    do(world, build("house", 3, 5))
    assert world.percept(0).landmarks["home"] == (7, 5)


def test_farms_and_wells_produce_until_full_and_fertile_land_doubles_a_farm():
    things = agent(2, 1), building(0, 0, "farm"), building(2, 0, "farm"), building(4, 0, "well")
    world = drawn(*things, map=",....\n.....", production_interval=2, production_amount=1)
    wait(world, 10)
    assert world.buildings["stock"].tolist() == [[0, 0, 10, 0], [0, 0, 5, 0], [0, 0, 0, 5]]
    wait(world, 58)
    assert world.buildings["stock"].sum(axis=1).tolist() == [30, 30, 30]


def test_buildings_decay_and_collapse_with_their_contents():
    things = agent(5, 5), building(6, 5, "storage", durability=2, wood=50), building(4, 5, "house", wood=3)
    world = drawn(*things, decay_interval=3, decay_amount=1)
    wait(world, 5)
    assert world.buildings["durability"].tolist() == [1, 99]
    wait(world, 1)
    assert world.percept(0).buildings == (("house", (4, 5), 0, 98, (3, 0, 0, 0)),)
    assert do(world, Action("move", "east")).success


def test_storing_and_retrieving_move_up_to_the_amounts_named():
    world = drawn(agent(5, 5, wood=30, stone=2), building(6, 5, "house"), house_capacity=10)
    assert do(world, use("store", give=goods(wood=25, stone=5))).moved == (-10, -2, 0, 0)
    assert do(world, use("retrieve", take=goods(wood=4, stone=9))).moved == (4, 2, 0, 0)
    assert world.percept(0).energy == 90


def test_moving_nothing_in_or_out_of_a_store_is_refused():
    world = drawn(agent(5, 5, wood=5), building(6, 5, "well"))
    assert do(world, use("store", give=goods(wood=5)))[1:3] == ("refused", Reason.NOTHING_TO_STORE)
    assert do(world, use("retrieve", take=goods(food=5)))[1:3] == ("refused", Reason.NOTHING_TO_RETRIEVE)


@pytest.mark.parametrize(
    ("kind", "open_to_all"), [("house", False), ("farm", False), ("storage", False), ("well", True)]
)
def test_strangers_may_use_only_wells_but_allies_anything(kind, open_to_all):
    world = drawn(agent(5, 5), agent(9, 9), building(6, 5, kind, owner=1))
    assert world.check(0, use("retrieve")) == (Reason.OK if open_to_all else Reason.NO_PERMISSION)
    world.regard[0, 1] = world.regard[1, 0] = world.config.ally_regard
    assert world.check(0, use("retrieve")) == Reason.OK


def test_a_market_holds_nothing():
    assert drawn(agent(5, 5, wood=5), building(6, 5, "market")).check(0, use("store")) == Reason.HOLDS_NOTHING


def test_resting_in_a_house_gives_20_energy_even_by_day():
    world = drawn(agent(5, 5, energy=30), building(6, 5, "house"))
    do(world, use("house_rest"))
    assert world.percept(0).energy == 50
    assert do(drawn(agent(5, 5), building(6, 5, "farm")), use("house_rest")).reason == Reason.NOT_A_HOUSE


def test_anyone_may_repair_10_and_the_owner_is_grateful():
    world = drawn(agent(5, 5), agent(14, 14), building(6, 5, "house", owner=1, durability=85))
    do(world, use("maintain"))
    assert (world.buildings[0].durability, world.percept(0).energy) == (95, 90)
    assert world.regard[1, 0] == world.config.repair_regard
    do(world, use("maintain"))
    assert world.buildings[0].durability == 100
    assert world.check(0, use("maintain")) == Reason.UNDAMAGED

"""Recipes, crews and the other keys of a building, on tables that share the pottery's compiled code."""

import pickle

import pytest

from settlement_env import Action, SettlementGame, goods, text
from settlement_env.engine.data.reasons import Reason
from settlement_env.scenarios.spellings import merged
from tests.helpers import agent, building, deposit, do, drawn, drawn_scenario, wait
from tests.tables import POTTERY

pytestmark = pytest.mark.slow
WORK = Action("work", position=(6, 6))
KILN = building(6, 6, "kiln", owner=None)


def kiln(**changes):
    return merged(POTTERY.model_dump(), {"buildings": {"kiln": changes}})


def potter(x, y, **more):
    return agent(x, y, **{"clay": 4, "wood": 2} | more)


def test_work_turns_what_a_recipe_takes_into_what_it_makes_for_energy():
    world = drawn(potter(5, 5), KILN, economy=POTTERY)
    assert WORK in world.percept(0).legal_actions
    assert do(world, WORK).moved == {"clay": -2, "wood": -1, "pots": 1}
    state = world.percept(0)
    assert (state.energy, state.inventory["pots"], world.achievements(0)) == (90, 1, ("make_pots",))
    assert text.words.outcome(state.last) == "You worked at [6, 6], making 1 pots from 1 wood and 2 clay."


@pytest.mark.parametrize(
    ("worker", "shop", "changes", "reason"),
    [
        (potter(5, 5, clay=1), KILN, {}, Reason.NO_INPUTS),
        (potter(5, 5, pots=10), KILN, {}, Reason.NO_ROOM),
        (potter(5, 5, energy=9), KILN, {}, Reason.TIRED),
        (potter(4, 5), KILN, {}, Reason.NO_BUILDING),
        (potter(5, 5), building(6, 6, "well"), {}, Reason.NO_RECIPE),
        (potter(5, 5), building(6, 6, "house", owner=1), {}, Reason.NO_PERMISSION),
        (potter(5, 5, profession="farmer"), KILN, {"recipe": {"profession": "builder"}}, Reason.WRONG_PROFESSION),
        (potter(5, 5, profession="builder"), KILN, {"recipe": {"profession": "builder"}}, Reason.OK),
    ],
)
def test_work_is_on_the_menu_just_when_it_is_legal(worker, shop, changes, reason):
    world = drawn(worker, agent(0, 0), shop, economy=kiln(**changes))
    assert (WORK in world.percept(0).legal_actions) == (reason == Reason.OK)
    assert do(world, WORK).reason == reason


@pytest.mark.parametrize(
    ("hands", "outcome", "pots", "energy"), [(2, "refused", 0, 100), (3, "done", 1, 90), (4, "done", 1, 90)]
)
def test_a_crew_works_together_or_not_at_all(hands, outcome, pots, energy):
    world = drawn(potter(5, 5), potter(7, 5), potter(5, 7), potter(7, 7), KILN, economy=kiln(recipe={"crew": 3}))
    world.step(dict.fromkeys(range(hands), WORK))
    for state in map(world.percept, range(hands)):
        assert (state.last.outcome, state.inventory["pots"], state.energy) == (outcome, pots, energy)


def test_hands_on_another_turn_at_another_building_or_without_the_goods_do_not_count():
    things = potter(5, 5), potter(7, 5), potter(7, 7, clay=0), KILN, building(8, 4, "kiln", owner=None)
    world = drawn(*things, economy=kiln(recipe={"crew": 2}))
    for actions in ({0: WORK}, {1: WORK}, {0: WORK, 1: Action("work", position=(8, 4))}, {0: WORK, 2: WORK}):
        world.step(actions)
        assert not world.agents["inventory"][:, -1].any()


@pytest.mark.parametrize("seed", range(6))
def test_a_worker_whose_goods_are_traded_away_leaves_its_crew_short_in_any_order(seed):
    world = drawn(potter(5, 5), potter(7, 5), agent(8, 5, stone=9), KILN, economy=kiln(recipe={"crew": 2}), seed=seed)
    world.step({0: WORK, 1: WORK, 2: Action("trade", partner=1, give=goods(stone=4), take={"clay": 4})})
    assert [world.percept(seat).last.reason for seat in range(3)] == [
        Reason.SHORT_OF_HANDS,
        Reason.NO_INPUTS,
        Reason.OK,
    ]


def test_where_actions_come_one_by_one_the_last_hand_completes_the_crew(tmp_path):
    scenario = drawn_scenario(potter(5, 5), potter(7, 5), potter(5, 7), KILN, economy=kiln(recipe={"crew": 2}))
    game = SettlementGame(tmp_path, scenario=scenario, seed=0)
    assert not game.execute_action(2, WORK)[0]
    game.update_time()
    assert [game.execute_action(seat, WORK)[0] for seat in range(3)] == [False, True, True]
    assert [game.get_state(seat)["agent"]["inventory"]["pots"] for seat in range(3)] == [1, 1, 1]
    assert [(log["player"], log["success"]) for log in game.logs[1:]] == [(0, False), (0, True), (1, True), (2, True)]


def test_a_building_stands_only_on_its_terrains():
    world = drawn(agent(2, 2, stone=30), map="\n".join([".....^"] * 5), economy=kiln(on=["mountain"]))
    assert Action("build", "kiln", (5, 2)) in world.percept(0).legal_actions
    assert do(world, Action("build", "kiln", (3, 2))).reason == Reason.WRONG_TERRAIN
    assert do(world, Action("build", "kiln", (5, 2))).moved == {"stone": -12}
    assert do(world, Action("build", "house", (2, 3))).reason == Reason.NO_MATERIALS


def test_any_building_may_produce_hold_rest_and_be_a_market():
    changes = {"produces": {"pots": 2}, "thrives_on": {"plains": 3}, "holds": {"pots": 15}, "rest": 7, "market": True}
    world = drawn(agent(5, 5, energy=50), building(6, 6, "kiln"), economy=kiln(**changes))
    wait(world, 4)
    state = world.percept(0)
    assert (
        state.buildings[0].stock == {"pots": 12}
        and "near_market" in state.effects
        and state.landmarks["home"] == (6, 6)
    )
    assert do(world, Action("retrieve", position=(6, 6), take={"pots": 99})).moved == {"pots": 10}
    do(world, Action("house_rest", position=(6, 6)))
    assert world.percept(0).energy == 50 - 5 + 7


def test_goods_may_be_written_by_name_in_order_or_as_version_1s_four():
    world = drawn(potter(5, 5, wood=9), agent(6, 5), deposit(5, 6, "clay"), economy=POTTERY)
    for give in ({"wood": 5}, goods(wood=5), (5, 0, 0, 0, 0, 0)):
        assert Action("trade", partner=1, give=give) in world.percept(0).legal_actions
    for give, cause in (({"pot": 1}, "did you mean 'pots'"), ((1, 2, 3), "must be 6 whole"), ({"pots": -1}, "from 0")):
        with pytest.raises(ValueError, match=cause):
            world.step({0: Action("trade", partner=1, give=give)})
    assert do(world, Action("gather", "clay", (5, 6))).moved == {"clay": 10}
    for action in pickle.loads(pickle.dumps(world.percept(0).legal_actions)):
        assert text.from_json(text.to_json(action), world.percept(0)) == action

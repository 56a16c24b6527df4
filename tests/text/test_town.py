"""The town in JSON and words."""

import json
import random

import pytest

from settlement_env import Action, AgentState, SettlementGame, text
from settlement_env.runtime.world import LiveWorld
from settlement_env.text.choices import legal_menu, menu_label
from settlement_env.text.memories import last_outcome, memories
from settlement_env.text.state import state_json
from tests.helpers import agent, do, drawn, wait
from tests.town import CALL, MARKET, SITE, WORK, buy, deliver, midgame, public, sell, town

FOUNDER = agent(5, 5, None, "builder", wood=9, stone=9, planks=4, bread=4, tools=1)
HALL = public(SITE, "hall", stone=1)


def remembered(world, seat=0):
    return [memory.text for memory in memories(world.percept(seat))]


def told(world, action):
    do(world, action)
    assert last_outcome(world.percept(0)) in remembered(world)
    return last_outcome(world.percept(0))


def test_every_legal_action_goes_to_json_and_back():
    world = LiveWorld(midgame(), 0)
    do(world, sell(bread=2))
    state = world.percept(0)
    assert all(action in state.legal_actions for action in (CALL, buy(bread=5), sell(bread=5)))
    for action in state.legal_actions:
        assert text.from_json(text.parse_reply(json.dumps(text.to_json(action)), state.config), state) == action


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"action_type": "trade", "parameters": {"market": [4, 4], "buy": {"bread": 3}}}, buy(bread=3)),
        ({"action_type": "Market", "market": "4, 4", "sell": {"Wood": 2}, "with_id": None}, sell(wood=2)),
        ({"action_type": "communicate", "type": "Request Help", "message": "Come"}, CALL._replace(message="Come")),
        ({"action_type": "communicate", "type": "request_help", "to_id": 0}, CALL._replace(partner=0)),
    ],
)
def test_a_market_trade_and_a_call_are_told_by_their_parameters(given, meant):
    assert text.from_json(given, town(FOUNDER).percept(0)) == meant


@pytest.mark.parametrize(
    ("make", "given", "cause"),
    [
        (town, {"action_type": "trade", "buy": {"bread": 1}}, 'needs the parameter "market"'),
        (town, {"action_type": "trade", "market": [4, 4], "offer": {"wood": 1}}, "sell, buy}, not a mix"),
        (town, {"action_type": "trade", "market": [4, 4], "by": {"wood": 1}}, "did you mean 'buy'"),
        (town, {"action_type": "communicate", "message": "Help"}, 'needs the parameter "to_id"'),
        (drawn, {"action_type": "communicate", "type": "request_help"}, 'needs the parameter "to_id"'),
        (drawn, {"action_type": "trade", "market": [4, 4]}, 'needs the parameter "with_id"'),
    ],
)
def test_what_is_neither_is_refused_with_the_cause(make, given, cause):
    with pytest.raises(ValueError, match=cause):
        text.from_json(given, make(agent(1, 1)).percept(0))


def test_an_outcome_says_what_really_changed_hands_at_the_market():
    world, at = town(FOUNDER, public(MARKET, "market")), "at the market at [4, 4]"
    assert told(world, sell(bread=3, cloth=2)) == f"You sold 3 bread for 20 coins {at}."
    assert told(world, buy(bread=1, wood=5)) == f"You bought 1 bread for 8 coins {at}."
    assert told(world, sell(wood=1)._replace(take={"bread": 1})) == f"You traded 1 wood and 7 coins for 1 bread {at}."
    assert told(world, buy(wood=0, clay=5)).startswith(
        f"Refused: you could not buy 5 clay {at}, because the market has"
    )


def test_a_great_work_is_laid_out_delivered_to_and_finished_in_words():
    world = town(FOUNDER, agent(7, 7), agent(14, 14, None, "farmer"))
    assert told(world, Action("build", "hall", SITE)) == "You laid out the site of the hall at [6, 6]."
    assert told(world, deliver(stone=9, planks=4)) == "You delivered 6 stone and 4 planks to the hall at [6, 6]."
    assert "The site of the hall is at [6, 6] (adjacent), and lacks only its crew of 2." in text.turn_prompt(
        world.percept(0)
    )
    world.step({0: WORK, 1: WORK})
    assert {"You helped finish the hall at [6, 6].", "The hall at [6, 6] was finished, and age 2 began."} <= set(
        remembered(world, 1)
    )
    assert "The hall was finished, and age 2 began." in remembered(world, 2)
    assert "[6, 6]" not in text.turn_prompt(world.percept(2))


def test_a_promotion_and_the_comforts_used_are_remembered_by_that_agent_alone():
    world = town(FOUNDER, agent(7, 7), public(SITE, "sawmill"))
    for _ in range(2):
        do(world, WORK)
    wait(world, 22)
    news = {"Your work raised you to level 2.", "You used up 3 bread and 1 tools."}
    assert news <= set(remembered(world)) and not news & set(remembered(world, 1))


def test_a_call_is_heard_with_its_words_and_remembered_as_it_was():
    world = town(FOUNDER, agent(13, 13), agent(14, 14), HALL)
    assert told(world, CALL._replace(message='Bring "stone"')) == r'You called for help: "Bring \"stone\""'
    known = state_json(world.percept(1))
    call = {"building": "hall", "position": [6, 6], "hands": 1, "lacks": {"stone": 5, "planks": 4}}
    assert known["messages"] == [{"from_id": 0, "type": "request_help", "message": 'Bring "stone"', "call": call}]
    assert known["call"] == {"from_id": 0, "turn": 0, "distance": 7, "direction": "northwest", **call}
    do(world, deliver(stone=5))
    do(world, CALL)
    assert [memory for memory in remembered(world, 1) if "called" in memory] == [
        r'Agent 0 called from the hall at [6, 6] for 1 hand and 5 stone and 4 planks: "Bring \"stone\""',
        "Agent 0 called from the hall at [6, 6] for 1 hand and 4 planks.",
    ]
    assert "Agent 0 called" not in text.turn_prompt(world.percept(2))


def test_words_for_one_listener_do_not_carry_with_the_call():
    world = town(FOUNDER, agent(5, 4), agent(9, 9), HALL)
    do(world, CALL._replace(partner=1, message="secret"))
    listener, bystander = (state_json(world.percept(seat)) for seat in (1, 2))
    assert [(each["message"], each["call"]["building"]) for each in listener["messages"]] == [("secret", "hall")]
    assert bystander["messages"] and "secret" not in json.dumps(bystander)


def test_a_call_from_the_wrong_place_says_so():
    world = town(FOUNDER)
    cause = AgentState.of(world, 0).why_illegal(CALL)
    assert (
        "no site or workshop" in cause
        and told(world, CALL) == f"Illegal: you could not call for help, because {cause}."
    )


def test_the_state_has_a_key_for_each_feature_and_version_1s_has_none():
    world = town(FOUNDER, agent(14, 14), public(MARKET, "market"), HALL)
    do(world, sell(bread=3))
    near, far, old = (state_json(each) for each in (*map(world.percept, (0, 1)), drawn(agent(1, 1)).percept(0)))
    assert near.keys() - old.keys() == {"age", "market", "call"} and far["market"] is far["call"] is None
    assert near["agent"].keys() - old["agent"].keys() == {"practice", "may_change_profession_on", "enjoyment"}
    lacks = {"stone": 5, "planks": 4}
    assert near["age"] == {"number": 1, "great_work": "hall", "site_laid_out": True, "site_lacks": lacks}
    assert "Now, with 380 in the till. Price (stock): wood 2 (0)," in text.turn_prompt(world.percept(0))
    assert (near["market"]["prices"]["bread"], near["market"]["stock"]["bread"]) == (7.21, 3)


def test_the_menu_quotes_what_the_market_then_does_and_the_prompt_stays_short():
    world, rng, quoted = (
        LiveWorld(midgame(max_cycles=150, economy={"market": {"till": 60}}), 0),
        random.Random(0),
        set(),
    )
    while not world.over:
        state = world.percept(world.turn % 4)
        assert len(text.turn_prompt(state)) < 6500
        action = rng.choice([each for each in legal_menu(state).values() if each.verb == "market"] or [CALL])
        do(world, action, state.seat)
        if action.verb == "market":
            verb, _, terms = menu_label(state, action).partition(" ")
            assert last_outcome(world.percept(state.seat)).endswith(f" {terms}.")
            quoted.add(verb)
    assert quoted == {"buy", "sell"}


def test_the_town_is_played_by_hand_in_json(tmp_path):
    game = SettlementGame(tmp_path, scenario=midgame(), seed=0)
    assert {"message": "", "type": "request_help"} in game.get_valid_actions(0)["communicate"]
    assert game.execute_action(0, json.dumps(text.to_json(sell(wood=1))))[1].startswith("You sold 1 wood for 1 coins")
    assert game.execute_action(0, deliver(bricks=5)) == (True, "You delivered 1 bricks to the guildhall at [6, 6].")
    assert game.execute_action(1, WORK) == (True, "You helped finish the guildhall at [6, 6].")
    assert game.get_state(2)["age"]["great_work"] == "lighthouse"

import json
import random

import numpy as np
import pytest

import settlement_env
from settlement_env import Action, goods, text
from settlement_env.spaces import VERBS
from settlement_env.text import from_json, to_json
from tests.helpers import agent, do, drawn

EXAMPLES = [
    (Action("move", "east"), "move", {"direction": "east"}),
    (Action("gather", "wood", (1, 2)), "gather", {"position": [1, 2], "resource_type": "wood"}),
    (Action("build", "well", (1, 2)), "build", {"building_type": "well", "position": [1, 2]}),
    (
        Action("trade", partner=2, give=goods(wood=1), take=goods(food=3)),
        "trade",
        {"with_id": 2, "offer": {"wood": 1}, "request": {"food": 3}},
    ),
    (
        Action("communicate", "social", partner=1, message="Hi"),
        "communicate",
        {"to_id": 1, "message": "Hi", "type": "social"},
    ),
    *(
        (Action(verb, position=(1, 2), **goods_field), "interact_building", {"building_position": [1, 2], **rest})
        for verb, goods_field, rest in [
            ("store", {"give": goods(stone=4)}, {"interaction_type": "store", "resources": {"stone": 4}}),
            ("retrieve", {"take": goods(stone=4)}, {"interaction_type": "retrieve", "resources": {"stone": 4}}),
            ("house_rest", {}, {"interaction_type": "rest"}),
            ("maintain", {}, {"interaction_type": "maintain"}),
        ]
    ),
    (Action("specialize", "farmer"), "profession", {"action": "specialize", "profession": "farmer"}),
    *((Action(verb, partner=0), "profession", {"action": verb, "target_id": 0}) for verb in ("train", "collaborate")),
    *((Action(verb), "time_action", {"action": verb}) for verb in ("rest", "plan", "scout", "wait")),
]


@pytest.mark.parametrize(("action", "action_type", "parameters"), EXAMPLES)
def test_an_action_goes_to_json_and_back(action, action_type, parameters):
    assert to_json(action) == {"action_type": action_type, "parameters": parameters}
    assert from_json(to_json(action)) == action


def test_every_verb_has_an_example():
    assert {action.verb for action, *_ in EXAMPLES} == set(VERBS)


@pytest.mark.parametrize("position", [(3, 4), "[3, 4]", {"x": 3, "y": 4}, np.array([3, 4]), [np.int64(3), "4.0"]])
def test_a_position_may_be_written_in_the_usual_ways(position):
    action = from_json({"action_type": "build", "parameters": {"building_type": "well", "position": position}})
    assert action.position == (3, 4)


def test_a_trade_that_requests_nothing_is_a_gift():
    gift = from_json({"action_type": "trade", "parameters": {"with_id": 1, "offer": {"wood": 2, "food": 0}}})
    assert gift == Action("trade", partner=1, give=goods(wood=2))


def test_train_with_no_target_finds_the_nearest_mentor():
    train = {"action_type": "profession", "parameters": {"action": "train", "profession": "farmer"}}
    me, builder = agent(7, 7, profession="farmer"), agent(8, 7, profession="builder")
    world = drawn(me, builder, agent(7, 10, profession="farmer"), agent(7, 5, profession="farmer"))
    assert from_json(train, world.percept(0)) == Action("train", partner=3)
    alone = drawn(me, builder)
    assert do(alone, from_json(train, alone.percept(0))).outcome == "illegal"


@pytest.mark.parametrize("action_mode", ["dict", "flat"])
def test_a_reply_becomes_an_action_in_the_space_that_does_what_it_says(action_mode):
    env = settlement_env.parallel_env(scenario="village", action_mode=action_mode, max_cycles=30)
    env.reset(seed=1)
    rng, world = random.Random(0), env.unwrapped.world
    while env.agents:
        meant = {name: to_json(rng.choice(world.percept(env.seat_of(name)).legal_actions)) for name in env.agents}
        actions = {name: text.to_action(env, name, f"So: {json.dumps(action)}") for name, action in meant.items()}
        assert all(env.action_space(name).contains(action) for name, action in actions.items())
        env.step(actions)
        assert {name: text.agent_state(env, name)["last_action"]["action"] for name in meant} == meant


def test_a_message_travels_through_an_environment():
    env = settlement_env.parallel_env(scenario=drawn(agent(7, 7), agent(8, 7)).scenario)
    env.reset(seed=0)
    said = text.to_action(env, "agent_0", {"action_type": "message", "parameters": {"to_id": 1, "message": "Вода"}})
    env.step({"agent_0": said, "agent_1": text.to_action(env, "agent_1", Action())})
    assert text.agent_state(env, "agent_1")["messages"] == [{"from_id": 0, "type": "social", "message": "Вода"}]

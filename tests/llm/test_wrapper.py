import copy
import json

import pytest

import settlement_env
from settlement_env import TextSeat
from settlement_env.spaces import VERBS
from settlement_env.text import from_json, parse_reply
from settlement_wrappers import TextWrapper
from tests.helpers import agent, drawn, drawn_scenario
from tests.llm_server import WAIT, act

PAIR = drawn_scenario(agent(7, 7), agent(8, 7), max_cycles=3)


def test_in_parallel_prompts_come_out_and_replies_go_in():
    env = TextWrapper(settlement_env.parallel_env(scenario=PAIR))
    prompts, _ = env.reset(seed=0)
    assert isinstance(env, TextWrapper)
    assert prompts["agent_1"].startswith(env.system_prompt)
    hello = json.dumps({"action_type": "communicate", "to_id": 1, "message": "Привет", "note": "Greeted."})
    assert env.action_space("agent_0").contains(hello)
    prompts, _, _, _, infos = env.step({"agent_0": hello, "agent_1": "Hmm."})
    assert env.observation_space("agent_1").contains(prompts["agent_1"])
    assert '"Привет"' in prompts["agent_1"]
    assert infos["agent_0"]["reply_error"] == ""
    assert infos["agent_1"]["reply_error"] in prompts["agent_1"].splitlines()[-1] != "You waited."
    assert ["Greeted." in prompt for prompt in prompts.values()] == [True, False]
    assert copy.deepcopy(env).step(dict.fromkeys(env.agents, WAIT))[0] == env.step(dict.fromkeys(env.agents, WAIT))[0]
    assert "Greeted." not in env.reset(seed=0)[0]["agent_0"]


def test_an_aec_episode_plays_to_its_end():
    env = TextWrapper(settlement_env.env(scenario=PAIR), rulebook=False)
    env.reset(seed=0)
    for name in env.agent_iter():
        prompt, _, _, truncated, info = env.last()
        assert prompt.startswith("# State")
        assert (prompt, info) == (env.observe(name), env.infos[name])
        env.step(act("move", direction="north") if name == "agent_0" and not truncated else None)
    assert env.unwrapped.world.positions.tolist() == [[7, 4], [8, 7]]


def test_the_menu_format_plays_a_flat_environment():
    env = TextWrapper(settlement_env.parallel_env(scenario=PAIR, action_mode="flat"), reply_format="menu")
    env.reset(seed=0)
    *_, infos = env.step({"agent_0": "move_south", "agent_1": '{"choice": "move_west"}'})
    assert env.unwrapped.world.positions.tolist() == [[7, 8], [8, 7]]
    assert "not valid now" in infos["agent_1"]["reply_error"]


def test_a_mistake_of_the_callers_raises_and_changes_nothing():
    with pytest.raises(ValueError, match="wraps settlement_env"):
        TextWrapper(object())
    env = TextWrapper(settlement_env.parallel_env(scenario=PAIR))
    with pytest.raises(RuntimeError, match="reset"):
        env.step({"agent_0": WAIT, "agent_1": WAIT})
    env.reset(seed=0)
    with pytest.raises(ValueError, match="text of a reply"):
        env.step({"agent_0": '{"action_type": "wait", "note": "Lost."}', "agent_1": 3})
    assert "Lost." not in env.step(dict.fromkeys(env.agents, WAIT))[0]["agent_0"]


def instances(schema):
    """One value for each branch of a schema, which must be strict throughout."""
    if "anyOf" in schema:
        return [value for branch in schema["anyOf"] for value in instances(branch)]
    if schema["type"] != "object":
        return schema.get("enum") or [{"string": "text", "integer": 1, "number": 1.5, "null": None}[schema["type"]]]
    assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    values = {name: instances(part) for name, part in schema["properties"].items()}
    first = {name: options[0] for name, options in values.items()}
    return [first | {name: option} for name, options in values.items() for option in options]


def test_the_schema_is_strict_and_all_that_it_allows_can_be_read():
    seat = TextSeat("schema")
    seat.look(drawn(agent(7, 7)).percept(0))
    replies = instances(seat.request_options()["response_format"]["json_schema"]["schema"])
    said = [parse_reply(json.dumps(reply)) for reply in replies]
    assert {from_json(each).verb for each in said} == set(VERBS)
    assert {each["note"] for each in said} == {"text"}


@pytest.mark.parametrize("name", ["plain", "schema"])
def test_the_example_in_the_rulebook_is_a_good_reply(name):
    assert parse_reply(TextSeat(name).rulebook(PAIR.config).split("# Reply")[1])["action_type"] == "move"

"""The town through each face of the game, and each of its features alone."""

import json
import os
import random
import subprocess
import sys

import pytest

import settlement_env
from settlement_env import Action, load_scenario, text
from settlement_env.runtime.world import LiveWorld
from settlement_wrappers import LLMPolicy, TextWrapper
from settlement_wrappers.one_hot import one_hot_channels, with_flat_observations, with_one_hot_view
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.envs.episodes import aec_episode, parallel_episode
from tests.helpers import ROOT, agent, building, do, drawn
from tests.llm_server import LLMServer
from tests.town import CALL, MARKET, SITE, WORK, buy, deliver, midgame, public, sell, town, town_scenario

ERRANDS = {
    "sell_bread": sell(bread=5),
    "buy_bread": buy(bread=5),
    "communicate_request_help": CALL,
    "store_bricks": deliver(bricks=20),
    "work": WORK,
}
ACHIEVED = {"sell", "buy", "call", "deliver", "finish_guildhall"}


@pytest.mark.parametrize("mode", ["dict", "flat"])
def test_both_spaces_express_the_towns_actions(mode):
    env = settlement_env.parallel_env(scenario=midgame(num_agents=1), action_mode=mode)
    env.reset(seed=0)
    for action in ERRANDS.values():
        encoded = env.encode("agent_0", action)
        env.step({"agent_0": encoded})
        assert env.action_space("agent_0").contains(encoded) and env.world.percept(0).last.action == action
    assert set(env.world.achievements(0)) >= ACHIEVED


@pytest.mark.parametrize("mode", ["dict", "flat"])
def test_the_aec_env_plays_the_episode_of_the_parallel_one(mode):
    options = {"scenario": midgame(), "action_mode": mode}
    assert aec_episode(settlement_env.env(**options), 3) == parallel_episode(settlement_env.parallel_env(**options), 3)


def test_the_status_holds_what_the_agent_knows_of_the_town():
    builder, seller = agent(5, 5, None, "builder", wood=3), agent(5, 3, None, "farmer", bread=5)
    world = town(
        builder, seller, agent(7, 7), public(MARKET, "market"), public((4, 6), "sawmill"), public(SITE, "hall", stone=1)
    )
    world.step({0: Action("work", position=(4, 6)), 1: sell(bread=5), 2: CALL})
    status = dict(
        zip(world.scenario.spaces.STATUS_FIELDS, world.percept(0).observation["status"].tolist(), strict=True)
    )
    expected = {"practice": 1 / 2, "may_change_in": 47 / 48, "age": 0, "site_laid_out": 1, "site_lacks_stone": 5 / 35}
    expected |= {"market_freshness": 1, "till": 367 / (367 + 255), "price_bread": 2**-0.25, "stock_bread": 1 / 2}
    expected |= {"call_freshness": 3 / 4, "call_hands": 0, "call_suits_me": 1, "call_lacks_planks": 4 / 34}
    assert {name: status[name] for name in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("wrap", [with_one_hot_view, with_flat_observations])
def test_the_wrappers_follow_the_town(wrap):
    scenario = midgame(num_agents=1)
    env = wrap(SingleAgentEnv([], scenario=scenario))
    env.reset(seed=0)
    for name in ERRANDS:
        observation, reward, *_, info = env.step(scenario.spaces.FLAT_ACTIONS.index(name))
        assert env.observation_space.contains(observation) and reward > 0
    assert info["stability"] == pytest.approx(2 / 3) and "thing_guildhall" in one_hot_channels(scenario.spaces)


def test_the_text_wrapper_takes_the_towns_words():
    env = TextWrapper(settlement_env.parallel_env(scenario=midgame(num_agents=1)))
    env.reset(seed=0)
    prompts = [env.step({"agent_0": json.dumps(text.to_json(action))})[0]["agent_0"] for action in ERRANDS.values()]
    assert "You sold 5 bread" in prompts[0] and prompts[-1].endswith("You helped finish the guildhall at [6, 6].")


@pytest.mark.parametrize("reply_format", ["plain", "schema", "menu"])
def test_a_language_model_may_do_all_of_it(reply_format):
    actions = list(map(text.to_json, ERRANDS.values()))
    replies = {
        "plain": actions,
        "schema": [{"action": each} for each in actions],
        "menu": [{"choice": each} for each in ERRANDS],
    }
    with LLMServer(*map(json.dumps, replies[reply_format])) as server:
        model = LLMPolicy("any", base_url=server.url, reply_format=reply_format)
        result = settlement_env.play([model], seed=0, scenario=midgame(), max_cycles=len(ERRANDS))
    assert set(result.agents[0].achievements) >= ACHIEVED and model.usage.invalid_replies == 0
    if reply_format == "schema":
        schema = json.dumps(server.requests[0]["response_format"])
        assert '"required": ["market", "sell", "buy"]' in schema and '"required": ["message", "type"]' in schema


def test_a_model_walks_to_a_market_and_trades_there():
    replies = {"action_type": "go_to", "position": MARKET}, text.to_json(sell(wood=1))
    scenario = town_scenario(agent(8, 4, wood=1), public(MARKET, "market"), max_cycles=4)
    with LLMServer(*map(json.dumps, replies)) as server:
        result = settlement_env.play([LLMPolicy("any", base_url=server.url, go_to=True)], seed=0, scenario=scenario)
    assert result.agents[0].achievements == ("sell",)


SHOP = {"shop": {"recipe": {"profession": "farmer", "makes": {"wood": 1}}}}
ALONE = {  # each feature, and an achievement that shows it at work
    "master_a_trade": {"buildings": SHOP, "trades": {"dealt": "farmer", "work_per_level": 1}},
    "enjoy_wood": {"goods": {"wood": {"comfort": 1}}},
    "finish_shop": {"buildings": {"shop": {"great_work": {"needs": {"wood": 1}}}}},
    "sell": {"goods": {"wood": {"price": 1}}, "market": {"money": "stone", "till": 9}},
    "call": {"buildings": SHOP, "calls": {"range": 9}},
    "store": {"score": {"over_time": True, "weights": {"wealth": 1}}},
}


def play_each_feature_alone():
    for achievement, economy in ALONE.items():
        kind = "shop" if "buildings" in economy else "market" if "market" in economy else "house"
        site = {"wood": 0} if achievement == "finish_shop" else {}
        things = agent(5, 5, wood=20), agent(9, 9), building(*SITE, kind, None, **site)
        world, rng = drawn(*things, economy=economy, max_cycles=30), random.Random(0)
        while not world.over:
            state = world.percept(0)
            assert text.turn_prompt(state) and text.turn_prompt(world.percept(1), menu=True)
            at_work = [each for each in state.legal_actions if each.is_a_call or each.position == SITE]
            assert do(world, rng.choice(at_work or [Action()])).outcome != "illegal"
        assert achievement in world.achievements(0), achievement
        rules = text.rulebook(LiveWorld(load_scenario("village", economy=economy, size=24), 0).config)
        sections = {"enjoy_wood": "# Comforts", "finish_shop": "# Great works", "sell": "# Market", "call": "is a call"}
        assert all((heading in rules) == (name == achievement) for name, heading in sections.items())


@pytest.mark.slow
def test_each_feature_works_alone():
    """Uncompiled, since each is a table of another size."""
    script = "from tests.economy.test_town import *; play_each_feature_alone()"
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], cwd=ROOT, env=variables, check=True)

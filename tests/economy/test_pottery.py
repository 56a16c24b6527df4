"""A file with clay, pots and a kiln, and no Python, in each place where `village` works."""

import importlib.util
import json
import re
import shutil
import warnings

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

import settlement_env
from settlement_baselines import GreedyAgent, PPOAgent, RandomAgent
from settlement_baselines.human import keys_of, screen
from settlement_env import AgentState, SettlementGame, play, render, text
from settlement_env.replay import load_replay, replay_frames, verify, write_page
from settlement_env.scenarios.files import parse_scenario
from settlement_wrappers import LLMPolicy, TextWrapper
from settlement_wrappers.one_hot import one_hot_channels, with_one_hot_view
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.helpers import ROOT, agent, building, deposit, drawn_scenario, run_doc
from tests.llm_server import LLMServer
from tests.tables import POTTERY, POTTERY_FILE, TABLES, on_every_table

pytestmark = pytest.mark.slow  # its table has compiled code of its own
YARD = drawn_scenario(agent(5, 5, wood=3), deposit(4, 4, "clay"), building(6, 6, "kiln"), economy=POTTERY, max_cycles=3)
WORK = {"action_type": "interact_building", "parameters": {"interaction_type": "work", "building_position": [6, 6]}}
GATHER = {"action_type": "gather", "parameters": {"position": [4, 4], "resource_type": "clay"}}


@pytest.mark.parametrize("mode", ["dict", "flat"])
def test_it_passes_pettingzoos_tests(mode):
    options = {"scenario": POTTERY_FILE, "action_mode": mode, "max_cycles": 30}
    with warnings.catch_warnings(action="ignore"):
        api_test(settlement_env.env(**options), 100)
        parallel_api_test(settlement_env.parallel_env(**options), 40)
        seed_test(lambda: settlement_env.env(**options), 50)
        parallel_seed_test(lambda: settlement_env.parallel_env(**options), 10)


@on_every_table
def test_the_vector_env_plays_the_episode_of_the_parallel_one(economy):
    options = {"scenario": "village", "economy": economy, "max_cycles": 40, "size": 32, "density": 0.2}
    envs, env = settlement_env.vector_env(**options), settlement_env.parallel_env(action_mode="flat", **options)
    (batch, _), rng = envs.reset(seed=[4]), np.random.default_rng(0)
    env.reset(seed=4)
    names = env.scenario.spaces
    while env.agents:
        actions = (rng.random(batch["action_mask"].shape) + batch["action_mask"]).argmax(axis=1)
        batch, *_, columns = envs.step(actions)
        observations, *_, infos = env.step(dict(zip(env.agents, actions.tolist(), strict=True)))
        assert all((batch[key][7] == array).all() for key, array in observations["agent_7"].items())
        assert infos["agent_7"] == {key: columns[key][7] for key in (*names.INFO_KEYS, *names.CONDUCT)}


def test_achievements_past_one_word_go_on_in_a_second():
    table = settlement_env.Config(economy=TABLES["largest 0"]).table
    kind, recipe = next(
        (name, each)
        for name, each in list(table.recipes.items())
        if each.crew == 1
        and not each.profession
        and "plains" in table.buildings[name].on
        and "g20" <= max(each.makes) < "g3"
    )
    scenario = drawn_scenario(agent(5, 5, **recipe.takes), building(6, 6, kind), economy=TABLES["largest 0"])
    env = settlement_env.parallel_env(scenario=scenario)
    env.reset(seed=0)
    info = env.step({"agent_0": text.to_action(env, "agent_0", WORK)})[-1]["agent_0"]
    bits = info["more_achievements"] << 63 | info["achievements"]
    achieved = {name for bit, name in enumerate(scenario.spaces.ACHIEVEMENTS) if bits >> bit & 1}
    assert info["more_achievements"] and achieved == {f"make_{good}" for good in recipe.makes}


def test_it_is_played_by_hand_in_json(tmp_path):
    game = SettlementGame(tmp_path, scenario=YARD, seed=0)
    rules = game.get_system_prompt()["content"].splitlines()
    assert "- kiln: costs 12 stone" in rules and "- kiln: makes 1 pots from 2 clay, 1 wood" in rules
    assert game.execute_action(0, f"First, {json.dumps(GATHER)}") == (True, "You gathered 10 clay at [4, 4].")
    assert WORK["parameters"] in game.get_valid_actions(0)["interact_building"]
    assert game.execute_action(0, WORK)[0]
    state = game.get_state(0)
    assert state["agent"]["inventory"] == {"wood": 2, "stone": 0, "food": 0, "water": 0, "clay": 8, "pots": 1}
    assert "c clay" in state["local_view"] and "K kiln" in state["local_view"]


def test_version_1_does_not_know_the_new_words():
    for action in (WORK, GATHER):
        with pytest.raises(ValueError, match="unknown"):
            text.parse_reply(json.dumps(action))


def test_the_text_wrapper_takes_the_new_words():
    env = TextWrapper(settlement_env.parallel_env(scenario=YARD))
    env.reset(seed=0)
    env.step({"agent_0": json.dumps(GATHER)})
    assert "making 1 pots" in env.step({"agent_0": json.dumps(WORK)})[0]["agent_0"]


@on_every_table
def test_every_thing_has_symbols_and_keys_of_its_own_and_is_drawn(economy):
    env = settlement_env.parallel_env(scenario="village", economy=economy, render_mode="rgb_array")
    env.reset(seed=0)
    names, state = env.scenario.spaces, AgentState.from_env(env, "agent_0")
    legend = [line.split(": ")[1] for line in state.json["local_view"].splitlines()[-4:]]
    for entries in ("  ".join(legend), render.ansi(env.world).splitlines()[-1]):
        symbols = [entry.split()[0] for entry in entries.split("  ")]
        assert len(set(symbols)) == len(symbols) and names.BUILDINGS[-1] in entries
    assert len(set(keys_of(names.FLAT_ACTIONS).values())) == len(names.FLAT_ACTIONS)
    assert env.render().std() > 0 and screen(state, ("b",)).tobytes() != screen(state).tobytes()
    assert all(f"- {name}: costs" in text.rulebook(env.config) for name in names.BUILDINGS)


def test_a_new_thing_has_a_picture_unlike_any_other():
    things = [deposit(4, 4, "clay"), deposit(4, 4, "stone"), building(4, 4, "kiln"), building(4, 4, "house")]
    envs = [settlement_env.env(scenario=drawn_scenario(agent(5, 5), each, economy=POTTERY)) for each in things]
    for pixels in (8, 32):
        assert len({render.overview(env.world, pixels).tobytes() for env in envs}) == len(things)


def test_the_wrappers_follow_the_table():
    env = with_one_hot_view(SingleAgentEnv([], scenario=YARD))
    observation, _ = env.reset(seed=0)
    assert observation["observation"][6, 6, one_hot_channels(YARD.spaces).index("thing_kiln")] == 1
    for name in ("gather_clay", "work"):
        observation, *_ = env.step(YARD.spaces.FLAT_ACTIONS.index(name))
    assert observation["inventory"][-1] == 1 and env.observation_space.contains(observation)


def test_greedy_works_where_that_pays(tmp_path):
    generous = {"buildings": {"kiln": {"recipe": {"makes": {"pots": 8}}}}}
    result = play([GreedyAgent(seat) for seat in range(8)], seed=0, scenario=POTTERY_FILE, economy=generous)
    assert result.rules_version == 2 and result.log == ()
    assert any("make_pots" in each.achievements for each in result.agents)


@pytest.mark.parametrize("reply_format", ["plain", "schema", "menu"])
def test_a_language_model_is_told_the_table_and_may_use_it(reply_format):
    replies = {
        "plain": [GATHER, WORK],
        "schema": [{"action": GATHER}, {"action": WORK}],
        "menu": [{"choice": "gather_clay"}, {"choice": "work"}],
    }
    with LLMServer(*map(json.dumps, replies[reply_format])) as server:
        model = LLMPolicy("any", base_url=server.url, reply_format=reply_format)
        result = play([model], seed=0, scenario=YARD, max_cycles=2)
    assert result.agents[0].achievements == ("gather_clay", "make_pots") and model.usage.invalid_replies == 0
    assert "kiln: makes 1 pots" in server.requests[0]["messages"][0]["content"]
    assert reply_format == "plain" or '"work"' in json.dumps(server.requests[1]["response_format"])


@on_every_table
def test_a_replay_of_any_table_verifies_and_is_shown(economy, tmp_path):
    players = [(GreedyAgent, RandomAgent)[seat % 2](seat) for seat in range(4)]
    result = play(players, seed=0, scenario="village", economy=economy, max_cycles=40, replay=tmp_path / "a.replay")
    assert not [fault for fault in result.log if "failed" in fault.cause]
    verify(tmp_path / "a.replay")
    assert len(list(replay_frames(tmp_path / "a.replay", every=40))) == 2
    assert write_page(tmp_path / "a.replay", tmp_path / "a.html").stat().st_size


def test_the_sample_replay_of_a_table_still_verifies():
    replay = load_replay(ROOT / "tests" / "samples" / "replay-economy-v1.replay")
    assert any(act.verb == "work" for turn in replay.turns for act in turn.acts)
    verify(replay)


def test_a_player_that_cannot_play_a_table_says_so_when_seated():
    with pytest.raises(ValueError, match=r"PPOAgent cannot play scenario-economy-v1: .*trained for other"):
        play([PPOAgent(0)], seed=0, scenario=POTTERY_FILE)


def test_the_commands_say_so_too_and_leave_nothing_behind(settlement, tmp_path):
    for command in (["play"], ["arena", "ppo", "--out", "arena"]):
        status, _, errors = settlement(*command, "--scenario", str(POTTERY_FILE))
        assert status == 1 and "cannot play" in errors
    assert not list(tmp_path.rglob("*.replay")) and not (tmp_path / "arena").exists()


def test_the_readmes_file_is_the_same_game_with_a_private_kiln():
    (shown,) = re.findall(r"```toml\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
    assert parse_scenario(shown).spaces.FLAT_ACTIONS == YARD.spaces.FLAT_ACTIONS


def test_the_tutorial_runs_on_the_file_that_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert f"```toml\n{POTTERY_FILE.read_text()}```" in (ROOT / "docs/economies.md").read_text(encoding="utf-8")
    shutil.copy(POTTERY_FILE, "pottery.toml")
    assert run_doc("docs/economies.md")["result"].log == ()


@pytest.mark.skipif(not importlib.util.find_spec("sb3_contrib"), reason="needs the rl extra")
@pytest.mark.parametrize("trainer", ["fast", "sb3"])
def test_it_trains_and_the_weights_play_it_alone(trainer, settlement):
    options = ["--scenario", str(POTTERY_FILE), "--set", "max_cycles=24"]
    assert settlement("train", *options, "--trainer", trainer, "--steps", "400", "--episodes", "2")[0] == 0
    assert settlement("play", *options, "--players", "ppo:runs/ppo", "--no-gif")[0] == 0
    status, _, errors = settlement("play", "--scenario", "village", "--players", "ppo:runs/ppo")
    assert status == 1 and "trained for other observations" in errors

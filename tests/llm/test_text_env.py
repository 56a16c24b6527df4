"""One seat as a text game, and the tools that are built on it."""

import pytest

from settlement_baselines import GreedyAgent, IdleAgent
from settlement_env.replay import load_replay, verify
from settlement_wrappers import TextEnv
from tests.helpers import agent, deposit, drawn_scenario, run_doc
from tests.llm_server import WAIT, act

PAIR = agent(7, 7), agent(1, 1, water=30), deposit(9, 7, "wood")


def test_its_rewards_add_up_over_jobs_and_its_replay_verifies(tmp_path):
    env = TextEnv(IdleAgent, scenario=drawn_scenario(*PAIR, max_cycles=6), errands=True, replay=tmp_path / "a.replay")
    prompt, _ = env.reset(seed=0)
    assert prompt.startswith(env.system_prompt) and env.observation_space.contains(prompt)
    steps = [env.step(reply) for reply in (act("gather_until_full", position=[9, 7]), "no", WAIT)]
    assert [(info["turn"], truncated) for _, _, _, truncated, info in steps] == [(4, False), (5, False), (6, True)]
    assert sum(step[1] for step in steps) == pytest.approx(env.result().agents[0].total_reward, abs=1e-4)
    assert steps[0][1] > 0 and steps[1][4]["reply_error"] in steps[1][0].splitlines()[-1]
    verify(replay := load_replay(tmp_path / "a.replay"))
    assert replay.complete and replay.turns[1].notes[0]["job"] == {"name": "fetch_wood"}
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(WAIT)


def test_a_retry_costs_no_turn_and_an_illegal_action_gets_one():
    env = TextEnv(IdleAgent, scenario=drawn_scenario(*PAIR), retries=1, rulebook=False)
    first, _ = env.reset(seed=0)
    again, *_, info = env.step(act("rest"))
    assert again.startswith(first) and "only at night" in again and info["turn"] == 0
    assert env.step(None)[4]["turn"] == 1
    with pytest.raises(RuntimeError, match="not over"):
        env.result()


def test_after_its_death_the_result_plays_the_others_to_the_end():
    env = TextEnv(IdleAgent, scenario=drawn_scenario(*PAIR, max_cycles=9, thirst_hours=4), errands=True)
    env.reset(seed=0)
    _, _, terminated, _, info = env.step(act("wait_for", turns=24))
    assert terminated and info["turn"] < env.result().turns == 9


def test_a_seed_repeats_the_episode_in_any_seat_of_the_town():
    env = TextEnv(GreedyAgent, seat=3, scenario="town", reply_format="menu")
    first, second = ([env.reset(seed=1)[0], *(env.step("wait")[0] for _ in range(3))] for _ in range(2))
    assert first == second and "You are agent 3" in first[0]


def test_the_page_of_scaffolds_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_doc("docs/scaffolds.md")["result"].turns == 24

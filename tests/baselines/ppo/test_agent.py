import io
import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from settlement_baselines import GreedyAgent
from settlement_baselines.arena.suites import load_suite, load_trial
from settlement_baselines.ppo import PPOAgent
from settlement_baselines.ppo.evaluation import FIRST_UNSEEN_SEED, evaluate
from settlement_baselines.ppo.policy import SHIPPED, Policy, load_policy
from settlement_env import Config, load_scenario, play, vector_env
from settlement_env.runners.match import Match
from tests.helpers import ROOT

VILLAGE = SHIPPED["village"]


def altered(tmp_path, about=None, **arrays):
    saved = dict(np.load(VILLAGE))
    saved["about"] = json.dumps(json.loads(str(saved["about"])) | (about or {}))
    np.savez(tmp_path / "weights.npz", **saved | arrays)
    return tmp_path / "weights.npz"


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_weights_are_small_and_the_docs_give_their_command(name):
    about, (suite, _, trial) = load_policy(name).about, name.rpartition("/")
    in_a_trial = about["command"].startswith(f"settlement train --trial {name} ")
    source = name if suite else about["scenario"]
    scenario = load_trial(name).scenario if in_a_trial else load_scenario(source)
    commands = [each["command"] for each in (about, about.get("started_from")) if each]
    assert SHIPPED[name].stat().st_size < 2_000_000
    assert about["rules_version"] == scenario.config.rules_version
    assert name.startswith(source)
    assert in_a_trial or about["command"].startswith(f"settlement train --scenario {source} ")
    assert load_policy(name).trained_elsewhere(scenario) is None
    if suite:
        partners = ",".join(load_suite(suite).trials[trial].partners)
        commands = [each.replace(f"/{trial}", "/TRIAL").replace(partners, "PARTNERS") for each in commands]
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    assert all(command in pages for command in commands)


def test_one_agent_plays_each_scenario_with_the_policy_that_was_shipped_for_it():
    agent = PPOAgent(0)
    for scenario in ("town", "wilds", "village"):
        assert play([agent], seed=0, scenario=scenario, max_cycles=5).log == ()
        assert agent.policy.about["scenario"] == scenario
    with pytest.raises(ValueError, match="trained for other observations"):
        play([PPOAgent(0, weights=VILLAGE)], seed=0, scenario="town")


def test_by_jobs_it_plays_the_weights_shipped_for_jobs_which_finish_the_hall():
    result = play([PPOAgent(seat, action_mode="jobs") for seat in range(8)], seed=FIRST_UNSEEN_SEED, scenario="town")
    assert result.prosperity > 30 and any("finish_hall" in each.achievements for each in result.agents)
    agent = PPOAgent(0, action_mode="jobs")
    assert agent.policy_for(load_scenario("wilds").spaces).about["scenario"] == "wilds"
    with pytest.raises(ValueError, match="these weights play by turns"):
        PPOAgent(0, weights="town", action_mode="jobs")


def test_it_plays_only_legal_actions_and_repeats_itself():
    first, second = (play([PPOAgent(seat) for seat in range(4)], seed=1, max_cycles=48) for _ in range(2))
    assert first == second
    assert first.log == ()
    assert first.prosperity > 2 * Config().base_prosperity


def test_the_shipped_policy_still_thrives_under_todays_rules():
    scores = evaluate(load_policy(VILLAGE), load_scenario("village"), 20)
    assert scores["prosperity"].mean() > 68
    assert scores["survival"].mean() > 0.9


@pytest.mark.parametrize("name", ["village", "town", "town-jobs"])
def test_the_trainers_evaluation_measures_what_a_match_does(tmp_path, name):
    policy, scenario = load_policy(name), load_scenario(name.removesuffix("-jobs"), num_agents=3, max_cycles=30)
    (actor,) = policy.actors
    layers = [*actor.layers[:-1], tuple(part * 1e5 for part in actor.layers[-1])]
    decided = replace(policy, actors=[replace(actor, layers=layers)])
    with (tmp_path / "weights.npz").open("wb") as file:
        decided.save(file)  # it leaves nothing to chance
    scores = evaluate(decided, scenario, 1, partners=["greedy"])
    agents = [PPOAgent(0, weights=tmp_path), PPOAgent(1, weights=tmp_path), GreedyAgent(2)]
    own = play(agents, seed=FIRST_UNSEEN_SEED, scenario=scenario).agents[:2]
    measures = [{"prosperity": each.prosperity, **each.pillars, "survival": each.alive} for each in own]
    assert {key: values.item() for key, values in scores.items()} == pytest.approx(
        {key: np.mean([each[key] for each in measures]) for key in measures[0]}, abs=1e-4
    )


def test_it_needs_no_torch():
    code = "import sys; from settlement_baselines.ppo import PPOAgent; PPOAgent(0); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_runs_folder_stands_for_its_weights(tmp_path):
    altered(tmp_path, {"steps": 7})
    assert PPOAgent(0, weights=tmp_path).policy.about["steps"] == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"about": {"rules_version": 3}}, "rules_version 3.*settlement train"),
        ({"about": {"format_version": 5}}, "format_version 5.*settlement train"),
        ({"about": {"spaces": "other"}}, "other observations or actions.*settlement train"),
        ({"weight_0": np.zeros((3, 3))}, "another shape"),
        ({"bias_0": load_policy(VILLAGE).arrays["bias_0"] * np.nan}, "NaN"),
        ({"bias_0": np.array([print], object)}, "damaged"),
    ],
)
def test_weights_that_do_not_fit_are_refused_in_one_line(tmp_path, change, cause):
    with pytest.raises(ValueError, match=cause) as error:
        PPOAgent(0, weights=altered(tmp_path, **change))
    assert "\n" not in str(error.value)


def test_other_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match="no weights at"):
        PPOAgent(0, weights=tmp_path)
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("policy.pth", b"")
    for content in (b"", VILLAGE.read_bytes()[:9999], pickle.dumps({}), (tmp_path / "model.zip").read_bytes()):
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(ValueError, match=r"is not a weights\.npz"):
            PPOAgent(0, weights=tmp_path / "file")


def test_damage_anywhere_is_refused_or_changes_nothing(tmp_path):
    sample = ROOT / "tests/samples/run-v1/weights.npz"
    whole, path, refused = sample.read_bytes(), tmp_path / "weights.npz", 0
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            np.testing.assert_equal(load_policy(path).arrays, load_policy(sample).arrays)
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 1000


@pytest.mark.parametrize("sample", ["run-v1", "run-v3"])
def test_version_1_and_3_weights_still_give_the_probabilities_that_they_gave(sample):
    recorded = np.load(ROOT / "tests/samples" / sample / "probabilities.npz")
    policy = load_policy(ROOT / "tests/samples" / sample)
    np.testing.assert_allclose(policy.probabilities(Config().spaces, recorded), recorded["probabilities"], atol=1e-5)


def test_version_2_weights_still_give_the_probabilities_that_they_gave():
    recorded = np.load(ROOT / "tests/samples/run-v2/probabilities.npz")
    policy = load_policy(ROOT / "tests/samples/run-v2")
    memory = policy.new_memory(len(recorded["status"]))
    for wanted in recorded["probabilities"]:  # the same observations, again and again
        np.testing.assert_allclose(policy.probabilities(Config().spaces, recorded, memory), wanted, atol=1e-5)


def test_an_agent_with_memory_forgets_between_episodes():
    agent = PPOAgent(0, weights=ROOT / "tests/samples/run-v2")
    memories = []
    for _ in range(2):
        assert play([agent], seed=0, scenario="village", max_cycles=2).log == ()
        memories.append(agent._memory.tolist())
    assert memories[0] == memories[1] and np.any(memories)


def test_a_scenarios_name_gives_its_weights_unless_a_run_of_yours_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "town").mkdir()
    assert PPOAgent(0, weights="Town").policy.about["scenario"] == "town"
    altered(tmp_path / "town", {"steps": 7})
    assert PPOAgent(0, weights="town").policy.about["steps"] == 7


class AskedAlone(PPOAgent):
    def act(self, state, legal_actions, *, timeout=None):
        return super().act(state, legal_actions)


@pytest.mark.parametrize("scenario", ["village", "town", "wilds"])
def test_seats_that_are_asked_together_play_as_they_would_alone(scenario):
    def recorded(kind):
        agents = [*map(kind, range(7)), GreedyAgent(7)]
        match = Match(
            agents, load_scenario(scenario, max_cycles=80), 3, replay=(file := io.BytesIO()), players=[*"abcdefgh"]
        )
        return match.run(), file.getvalue()

    assert AskedAlone(0).batch_policy(load_scenario(scenario)) is None
    assert recorded(PPOAgent) == recorded(AskedAlone)


def test_row_by_row_gives_each_row_the_very_numbers_that_it_gets_alone():
    policy, envs = load_policy(VILLAGE), vector_env(1, scenario="village")
    spaces, (seen, _) = envs.scenario.spaces, envs.reset(seed=0)
    alone = [policy.probabilities(spaces, {key: each[[seat]] for key, each in seen.items()}) for seat in range(8)]
    assert np.array_equal(policy.probabilities(spaces, seen, row_by_row=True), np.vstack(alone))


def test_a_batch_that_fails_costs_each_of_its_seats_the_turn(monkeypatch):
    monkeypatch.setattr(Policy, "probabilities", lambda *_, **__: 1 / 0)
    result = play([PPOAgent(0), GreedyAgent(1), PPOAgent(2)], seed=0, scenario="village", max_cycles=2)
    assert [(fault.turn, fault.seat) for fault in result.log] == [(0, 0), (0, 2), (1, 0), (1, 2)]
    assert all("ZeroDivisionError" in fault.cause for fault in result.log)


def test_an_act_that_is_put_on_one_agent_is_the_one_asked():
    agents, asked = [PPOAgent(0), PPOAgent(1)], []
    agents[1].act = lambda state, legal, timeout: asked.append(state.turn) or legal[0]
    play(agents, seed=0, scenario="village", max_cycles=3)
    assert asked == [0, 1, 2]


def test_a_copy_of_a_match_goes_on_as_the_match_does():
    match = Match(list(map(PPOAgent, range(8))), load_scenario("village", max_cycles=30), 1)
    match.step()
    assert pickle.loads(pickle.dumps(match)).run() == match.run()

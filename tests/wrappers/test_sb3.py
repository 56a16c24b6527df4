import runpy

import numpy as np
import pytest

import settlement_env
from tests.helpers import ROOT, agent, drawn_scenario, run_doc
from tests.town import midgame

pytestmark = pytest.mark.slow


@pytest.fixture
def sb3():
    pytest.importorskip("sb3_contrib")
    from settlement_wrappers import sb3

    return sb3


@pytest.fixture
def envs(sb3):
    """Seat 0 dies on turn 4, and seat 1 lives to the limit of 10."""
    scenario = drawn_scenario(agent(2, 2), agent(12, 12, water=9), thirst_hours=4, meal_interval=1, max_cycles=10)
    return sb3.SettlementVecEnv(scenario=scenario)


def test_a_seed_gives_the_vector_envs_worlds_and_later_resets_move_on(sb3):
    envs = sb3.SettlementVecEnv(2, scenario="village")
    envs.seed(7)
    first = envs.reset()
    np.testing.assert_equal(first, settlement_env.vector_env(2, scenario="village").reset(seed=7)[0])
    assert not np.array_equal(first["observation"][:8], first["observation"][8:])
    assert not np.array_equal(envs.reset()["observation"], first["observation"])
    envs.seed(7)
    np.testing.assert_equal(envs.reset(), first)


def test_what_was_handed_out_never_changes(envs):
    first = envs.reset()
    kept = {key: batch.copy() for key, batch in first.items()}
    envs.step(np.array([1, 2]))
    np.testing.assert_equal(first, kept)


def test_masks_are_those_of_the_latest_observation(envs):
    envs.reset()
    observations, *_ = envs.step(np.array([1, 2]))
    assert envs.has_attr("action_masks")
    np.testing.assert_array_equal(envs.env_method("action_masks"), observations["action_mask"])
    np.testing.assert_array_equal(envs.env_method("action_masks", indices=1), observations["action_mask"][1:])


def test_each_agent_reports_one_episode_and_nothing_is_bootstrapped(envs):
    envs.reset()
    _, rewards, dones, infos = zip(*(envs.step(np.zeros(2, int)) for _ in range(20)), strict=True)
    assert (np.argwhere(dones) + np.array([1, 0])).tolist() == [[4, 0], [10, 0], [10, 1], [14, 0], [20, 0], [20, 1]]
    for turn, slot in np.argwhere(dones):
        assert envs.observation_space.contains(infos[turn][slot]["terminal_observation"])
        assert not infos[turn][slot].get("TimeLimit.truncated")
    episodes = [(info["alive"], info["episode"]["l"]) for turn in infos for info in turn if "episode" in info]
    assert episodes == [(False, 4), (True, 10)] * 2
    assert infos[9][1]["episode"]["r"] == pytest.approx(np.sum(rewards[:10], axis=0)[1], abs=1e-5)
    assert infos[9][1]["terminal_observation"]["inventory"][-1] == 0 < envs.reset()["inventory"][1, -1]


def test_a_dead_slot_is_taught_that_it_is_worth_nothing_and_has_no_choice(envs):
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MultiInputPolicy", envs, n_steps=20, batch_size=40, gae_lambda=1.0, seed=0)
    _, callback = model._setup_learn(40)
    model.collect_rollouts(model.env, callback, model.rollout_buffer, 20)
    idle = np.s_[4:10, 0]
    np.testing.assert_allclose(model.rollout_buffer.returns[idle], 0, atol=1e-6)
    assert not model.rollout_buffer.log_probs[idle].any()


def test_sb3s_own_tools_work_and_count_no_idle_stretch_as_an_episode(sb3, envs):
    from stable_baselines3 import PPO
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecNormalize

    normalized = VecNormalize(envs, norm_obs_keys=["status"])
    options = {"features_extractor_class": sb3.SettlementExtractor}
    model = PPO("MultiInputPolicy", normalized, n_steps=20, batch_size=40, policy_kwargs=options, seed=0).learn(40)
    model.policy.action_net.bias.data[0] = 1e3  # wait
    _, lengths = evaluate_policy(model, normalized, 4, return_episode_rewards=True)
    assert lengths == [4, 10, 4, 10]


def test_the_extractor_tells_every_channel_of_the_view_apart(sb3, envs):
    import torch

    torch.manual_seed(0)
    extractor = sb3.SettlementExtractor(envs.observation_space)
    batch = {key: torch.as_tensor(rows[[0] * 5]).float() for key, rows in envs.reset().items()}
    for channel in range(4):
        batch["observation"][channel, 4, 4, channel] += 1
    assert extractor(batch).unique(dim=0).shape == (5, extractor.features_dim)


@pytest.mark.parametrize("order", [None, "first"])
def test_the_extractor_reads_every_channel_of_every_stacked_frame(sb3, envs, order):
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecFrameStack

    stacked = VecFrameStack(envs, 3, order)
    options = {"features_extractor_class": sb3.SettlementExtractor}
    model = MaskablePPO("MultiInputPolicy", stacked, n_steps=20, batch_size=40, policy_kwargs=options, seed=0).learn(40)
    extractor, alone = model.policy.features_extractor, sb3.SettlementExtractor(envs.observation_space)
    assert extractor.first_ids.equal(alone.first_ids) and extractor.top_level == alone.top_level
    batch = {key: torch.as_tensor(rows[[0] * 13]).float() for key, rows in stacked.reset().items()}
    for row, (frame, channel) in enumerate(np.ndindex(3, 4)):
        frames = batch["observation"][row].chunk(3, dim=0 if order else -1)
        frames[frame][4, 4, channel] += 1
    assert len(extractor(batch).unique(dim=0)) == 13


def test_a_normalized_view_is_refused_with_what_to_set(sb3, envs):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    options = {"n_steps": 20, "batch_size": 40, "policy_kwargs": {"features_extractor_class": sb3.SettlementExtractor}}
    with pytest.raises(ValueError, match="norm_obs=False"):
        PPO("MultiInputPolicy", VecNormalize(envs), **options).learn(40)
    assert PPO("MultiInputPolicy", VecNormalize(envs, norm_obs=False), **options).learn(40).num_timesteps == 40


def test_a_released_extractors_weights_give_the_features_that_they_gave(sb3, envs):
    import torch

    saved = {name: torch.as_tensor(array) for name, array in np.load(ROOT / "tests/samples/extractor-v1.npz").items()}
    extractor = sb3.SettlementExtractor(envs.observation_space, embedding_dim=2, view_dim=3)
    extractor.load_state_dict({name: saved[f"state.{name}"] for name in extractor.state_dict()})
    torch.testing.assert_close(extractor(saved), saved["features"])


def test_the_example_learns(sb3):
    example = runpy.run_path(str(ROOT / "examples/train_sb3.py"))
    assert example["after"] > example["before"] + 1


def test_the_adapters_page_runs(sb3, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_doc("docs/adapters.md")["model"].num_timesteps > 0


def test_one_that_the_release_trained_on_stacked_frames_loads_too_with_a_warning(sb3, envs):
    import torch
    from stable_baselines3.common.vec_env import VecFrameStack

    sample = np.load(ROOT / "tests/samples/extractor-stacked-v1.npz")
    saved = {name: torch.as_tensor(array) for name, array in sample.items()}
    extractor = sb3.SettlementExtractor(VecFrameStack(envs, 2).observation_space, embedding_dim=2, view_dim=3)
    with pytest.warns(UserWarning, match="only the oldest"):
        extractor.load_state_dict({name: saved[f"state.{name}"] for name in extractor.state_dict()})
    torch.testing.assert_close(extractor(saved), saved["features"])


def test_the_town_is_played_through_it_with_rewards_that_are_each_turns_share(sb3):
    envs = sb3.SettlementVecEnv(scenario=midgame(max_cycles=10, team_share=0))
    envs.reset()
    observations, rewards, *_ = envs.step(np.full(4, midgame().spaces.FLAT_ACTIONS.index("sell_bread")))
    assert observations["inventory"][0, -1] > 12 and rewards[0] == pytest.approx(envs.infos["prosperity"][0] / 10)


@pytest.mark.slow
def test_it_renders_each_world(sb3):
    envs = sb3.SettlementVecEnv(2, scenario="village", render_mode="rgb_array")
    envs.reset()
    first, second = envs.get_images()
    assert not np.array_equal(first, second) and envs.render().size >= 2 * first.size

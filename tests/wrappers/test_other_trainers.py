"""Each example, against the real library. In each, some agents die while others play on."""

import runpy

import numpy as np
import pytest

import settlement_env
from settlement_env.spaces import OUTCOMES
from settlement_wrappers.one_hot import one_hot_channels
from tests.helpers import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
CHANNELS = one_hot_channels(settlement_env.load_scenario("town").spaces)
ITSELF = 11 * 11 // 2 * len(CHANNELS) + CHANNELS.index("thing_agent")  # 0 in the vector of the dead


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(library, name=None):
        pytest.importorskip(library)
        return runpy.run_path(str(ROOT / "examples" / f"{name or f'train_{library}'}.py"), run_name="__main__")

    return run


@pytest.fixture
def turns(monkeypatch):
    """Of every PettingZoo env in this process: how many were alive after each turn, and how many acted illegally."""
    seen, play = [], settlement_env.envs.base.BaseEnv._play

    def watched(env, chosen):
        *_, infos = outcome = play(env, chosen)
        illegal = sum(OUTCOMES[info["outcome"]] == "illegal" for info in infos.values())
        seen.append((sum(info["alive"] for info in infos.values()), illegal))
        return outcome

    monkeypatch.setattr(settlement_env.envs.base.BaseEnv, "_play", watched)
    return seen


def assert_legal_through_deaths(turns):
    alive, illegal = np.array(turns).T
    assert ((alive > 0) & (alive < 8)).sum() > 10 and not illegal.any()


def test_supersuit_learns_from_the_living_alone(example, turns):
    run = example("supersuit")
    assert_legal_through_deaths(turns)
    assert run["vectors"][..., ITSELF].bool().equal(run["alive"]) and run["loss"].isfinite()


def test_tianshou_sees_the_whole_observation_and_plays_past_a_death(example, turns):
    run = example("tianshou")
    assert_legal_through_deaths(turns)
    assert run["collected"].n_collected_steps == 8 * 96
    assert run["buffer"].obs.obs.shape[1:] == run["env"].observation_space["observation"].shape
    assert all(parameter.grad.any() for parameter in run["network"].parameters())


def test_benchmarl_gives_mappo_the_state(example, turns):
    experiment = example("benchmarl")["experiment"]
    assert_legal_through_deaths(turns)
    assert "state" in experiment.state_spec and np.isfinite(experiment.mean_return)


def test_agilerl_trains_on_the_pettingzoo_that_it_pins(example):
    run = example("agilerl")
    stored = run["memory"].storage[: len(run["memory"])]
    alive = sum(stored["obs"][agent][..., ITSELF] for agent in run["learner"].agent_ids)
    assert ((alive > 0) & (alive < 8)).sum() > 10 and np.isfinite(run["fitness"]).all()


def test_minari_loads_the_exported_steps(example, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    run = example("minari", "export_minari")
    episodes = list(run["dataset"].iterate_episodes())
    assert len(episodes) == 8 and sum(map(len, episodes)) == len(run["steps"]["action"])
    for episode in episodes:
        assert episode.observations["action_mask"][np.arange(len(episode)), episode.actions].all()

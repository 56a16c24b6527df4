import math
import runpy

import numpy as np
import pytest

from settlement_env.spaces import OUTCOMES
from tests.helpers import ROOT, agent, drawn_scenario

pytestmark = pytest.mark.slow


@pytest.fixture
def rllib(monkeypatch):
    """The adapter, with Ray unable to start: at start-up it queries cloud metadata addresses."""
    monkeypatch.setenv("RAY_ENABLE_AUTO_CONNECT", "0")
    ray = pytest.importorskip("ray")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray must not be started"))
    from settlement_wrappers import rllib

    return rllib


def test_the_example_rolls_out_legal_actions_and_updates(rllib):
    example = runpy.run_path(str(ROOT / "examples/train_rllib.py"))
    lives = [life for episode in example["episodes"] for life in episode.agent_episodes.values()]
    assert len(lives) == 16
    for life in lives:
        assert life.is_terminated
        outcomes = {OUTCOMES[info["outcome"]] for info in life.get_infos()}
        assert "done" in outcomes
        assert "illegal" not in outcomes
    assert math.isfinite(example["results"]["shared"]["total_loss"].peek())
    before, after = (example[part].module["shared"].get_state() for part in ("runner", "learner"))
    assert any(not np.array_equal(before[name], after[name]) for name in before)


def test_the_dead_leave_and_the_episode_ends_with_the_last_agent(rllib):
    scenario = drawn_scenario(agent(2, 2), agent(12, 12, water=9), thirst_hours=2, meal_interval=1, max_cycles=3)
    env = rllib.SettlementRLlibEnv({"scenario": scenario, "render_mode": "ansi"})
    env.reset(seed=0)
    actions = dict.fromkeys(env.possible_agents, np.int32(0))
    steps = [env.step(actions) for _ in range(3)]
    assert [terminations for _, _, terminations, _, _ in steps[1:]] == [
        {"agent_0": True, "agent_1": False, "__all__": False},
        {"agent_1": True, "__all__": True},
    ]
    assert env.get_observation_space("agent_1").contains(steps[-1][0]["agent_1"])
    assert isinstance(env.render(), str)


def test_dict_actions_are_refused(rllib):
    with pytest.raises(ValueError, match="action_mode='flat'"):
        rllib.SettlementRLlibEnv({"action_mode": "dict"})

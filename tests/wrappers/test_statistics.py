import numpy as np
import pytest

from settlement_env import vector_env
from settlement_wrappers import with_episode_statistics, with_partners
from tests.helpers import agent, drawn_scenario

ONE_DIES = drawn_scenario(agent(1, 1), agent(9, 9, water=9), thirst_hours=4, max_cycles=7)


def lives(envs, steps):
    """The return and length of each life that ends, by slot, and the sum of each slot's rewards."""
    found, paid = [[] for _ in range(envs.num_envs)], 0
    for _ in range(steps):
        _, rewards, terminations, truncations, infos = envs.step(np.zeros(envs.num_envs, int))
        paid += rewards
        assert ("episode" in infos) == (terminations | truncations).any()
        for slot in np.flatnonzero(infos.get("_episode", [])):
            found[slot].append((infos["episode"]["r"][slot], infos["episode"]["l"][slot]))
    return found, paid


@pytest.mark.parametrize(("mode", "steps"), [("next_step", 15), ("same_step", 14)])
def test_a_life_is_as_long_as_it_was_lived(mode, steps):
    envs = with_episode_statistics(vector_env(scenario=ONE_DIES, autoreset_mode=mode, copy=False))
    envs.reset(seed=0)
    found, paid = lives(envs, steps)
    assert [[length for _, length in each] for each in found] == [[4, 4], [7, 7]]
    assert [sum(total for total, _ in each) for each in found] == pytest.approx(paid) and paid.all()


def test_a_reset_begins_the_count_anew_in_its_worlds_alone():
    envs = with_episode_statistics(with_partners(vector_env(2, scenario=ONE_DIES), {0: lambda seen: [0, 0]}))
    envs.reset(seed=0)
    lives(envs, 3)
    envs.reset(options={"reset_mask": np.array([True, False])})
    found, _ = lives(envs, 7)
    assert [[length for _, length in each] for each in found] == [[7], [7]]
    assert envs.state().shape == (2, *envs.state_space.shape)

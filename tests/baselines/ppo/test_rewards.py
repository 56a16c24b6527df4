import numpy as np
import pytest

from settlement_baselines.ppo.rewards import NoveltyBonus, RewardShaping
from settlement_env import load_scenario


def shaped(scenario, rewards, reward_clip=np.inf):
    shaping = RewardShaping(load_scenario(scenario, max_cycles=4).config, reward_clip)
    return [shaping(np.array([reward]), np.array([turn % 4 == 3])).item() for turn, reward in enumerate(rewards)]


def test_a_change_of_income_is_paid_at_once_and_each_episodes_sum_is_the_same():
    rewards = shaped("town", [1.0, 3.0, 3.0, 2.0] * 2)
    assert rewards == pytest.approx([0.4, 0.6, 0, -0.1] * 2)
    assert sum(rewards) == pytest.approx(0.1 * 18)


def test_a_step_of_several_turns_is_paid_as_those_turns_would_be():
    shaping = RewardShaping(load_scenario("town", max_cycles=4).config, np.inf)
    steps = [(1.0, False, 1), (6.0, False, 2), (2.0, True, 1), (0.0, False, 0), (4.0, True, 4)]
    assert [shaping(*np.atleast_1d(*step)).item() for step in steps] == pytest.approx([0.4, 0.6, -0.1, 0, 0.4])


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_shaping_leaves_the_discounted_return_of_a_users_reward_as_it_was(gamma):
    shaping = RewardShaping(load_scenario("town", max_cycles=4).config, np.inf, gamma)
    steps = {0: (1.0, False, 1, 0.0), 1: (6.0, False, 2, 5.0), 3: (2.0, True, 1, -1.0)}
    paid = {turn: shaping(*np.atleast_1d(*step)).item() for turn, step in steps.items()}
    assert paid[0] > 0
    assert sum(gamma**turn * each for turn, each in paid.items()) == pytest.approx(0.1 * (5 * gamma - gamma**3))


def test_where_the_final_score_counts_the_reward_is_only_capped_and_scaled():
    assert shaped("village", [1.0, 3.0, -9.0], reward_clip=2) == pytest.approx([0.1, 0.3, -0.2])


@pytest.mark.parametrize("bits", [np.int32, np.int64])
def test_an_achievement_is_paid_once_and_less_the_more_agents_have_earned_it(bits):
    novelty, last = NoveltyBonus(10), 1 << np.iinfo(bits).bits - 2
    turns = [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1 | last], [0, 1, 1, 1 | last], [1, 1, 1, 1 | last]]
    paid = [novelty(np.array(turn, bits)).tolist() for turn in turns]
    assert paid == [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0.5, 0.5, 1.5], [0, 0, 0, 0], [0, 0, 0, 0]]

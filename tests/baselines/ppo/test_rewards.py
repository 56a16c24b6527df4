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


def test_where_the_final_score_counts_the_reward_is_only_capped_and_scaled():
    assert shaped("village", [1.0, 3.0, -9.0], reward_clip=2) == pytest.approx([0.1, 0.3, -0.2])


@pytest.mark.parametrize("bits", [np.int32, np.int64])
def test_an_achievement_is_paid_once_and_less_the_more_agents_have_earned_it(bits):
    novelty, last = NoveltyBonus(10), 1 << np.iinfo(bits).bits - 2
    turns = [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1 | last], [0, 1, 1, 1 | last], [1, 1, 1, 1 | last]]
    paid = [novelty(np.array(turn, bits)).tolist() for turn in turns]
    assert paid == [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0.5, 0.5, 1.5], [0, 0, 0, 0], [0, 0, 0, 0]]

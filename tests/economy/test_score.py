"""Weights, a score that is a mean over time, and what a reset leaves behind."""

import random

import pytest

from settlement_env import Action, Agent, SettlementGame, parallel_env, play
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent, do, fingerprint, wait
from tests.town import CALL, WORK, deliver, midgame, public, sell, town, town_scenario

HALL = public((9, 9), "hall")  # a third of stability
WITH_A_HALL = 35 / 3


class Idle(Agent):
    def act(self, state, legal_actions, *, timeout=None):
        return legal_actions[0]


def test_prosperity_weighs_the_pillars():
    world = town(agent(1, 1, tools=1), agent(3, 3, tools=1, cloth=2), HALL, base_prosperity=2)
    wait(world, 24)
    assert world.percept(1).prosperity == pytest.approx(2 + 98 * (0.4 / 6 + 0.35 / 3 + 0.15 / 12))


def test_rewards_sum_to_the_mean_score():
    env, rng = parallel_env(scenario=midgame(team_share=0.25), action_mode="flat"), random.Random(0)
    observations, _ = env.reset(seed=0)
    rewards, scores = [], []
    while env.agents:
        actions = {name: rng.choice(observations[name]["action_mask"].nonzero()[0]) for name in env.agents}
        observations, paid, _, _, infos = env.step(actions)
        rewards.append(paid["agent_0"])
        scores.append(0.75 * infos["agent_0"]["prosperity"] + 0.25 * infos["agent_0"]["settlement_prosperity"])
    assert len(set(scores)) > 1 and sum(rewards) == pytest.approx(sum(scores) / 40)


def test_death_ends_the_income_and_takes_nothing_back():
    founders = agent(1, 1), agent(3, 3, water=30)
    scenario = town_scenario(*founders, HALL, meal_interval=1, thirst_hours=5, max_cycles=10, team_share=0)
    result = play([Idle(0), Idle(1)], seed=0, scenario=scenario)
    for each, share in zip(result.agents, (0.4, 1), strict=True):
        assert each.total_reward == pytest.approx(each.prosperity) == WITH_A_HALL * share
        assert each.pillars["stability"] == pytest.approx(share / 3)
    assert result.prosperity == result.mean_prosperity == pytest.approx(WITH_A_HALL * 0.7)


def test_the_turns_after_everyone_has_died_count_as_nothing():
    result = play([Idle(0)], seed=0, scenario=town_scenario(agent(1, 1), HALL, thirst_hours=5, max_cycles=10))
    assert (result.turns, result.prosperity) == (5, pytest.approx(WITH_A_HALL * 0.4))


def test_without_over_time_the_result_is_the_last_prosperity():
    scenario = town_scenario(agent(1, 1, tools=1), HALL, economy={"score": {"over_time": False}}, max_cycles=24)
    (founder,) = play([Idle(0)], seed=0, scenario=scenario).agents
    assert (founder.prosperity, founder.total_reward) == pytest.approx((WITH_A_HALL + 55 / 12, 55 / 12))


def test_a_win_does_not_cut_a_mean_short(tmp_path):
    works = [public((x, 9), kind) for x, kind in ((1, "hall"), (3, "guildhall"), (5, "lighthouse"))]
    scenario = town_scenario(agent(1, 1), *works)
    result = SettlementGame(tmp_path, 3, scenario=scenario, image=None).run([Idle(0)])
    assert (result["won"], result["turns_played"], result["prosperity"]) == (True, 3, pytest.approx(35))
    with pytest.raises(ValueError, match="end_on_win would cut short"):
        SettlementGame(tmp_path, scenario=scenario, end_on_win=True)


def test_nothing_leaks_across_a_reset():
    used = LiveWorld(midgame(), 0)
    wait(used, 24)
    actions = Action("work", position=(4, 6)), sell(bread=2), deliver(bricks=1), WORK, CALL
    assert all(do(used, action).success for action in actions)
    used.reset(1)
    assert fingerprint(used) == fingerprint(LiveWorld(used.scenario, 1))

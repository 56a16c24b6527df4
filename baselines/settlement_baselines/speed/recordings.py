"""Competent play, as flat actions that can be stepped through again without the cost of choosing them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from settlement_env import Agent, AgentState, parallel_env, vector_env

from ..agents import PlannerAgent
from ..ppo.evaluation import sampler
from ..ppo.features import Array
from ..ppo.policy import SHIPPED, load_policy


class Recording(NamedTuple):
    """An episode in each of some worlds."""

    seeds: list[int]
    actions: Array  # [turn, slot]

    def repeated(self, times: int) -> "Recording":
        return Recording(self.seeds * times, np.tile(self.actions, times))

    def halves(self) -> list["Recording"]:
        parts = np.split(np.array(self.seeds), 2), np.hsplit(self.actions, 2)
        return [Recording(seeds.tolist(), actions.copy()) for seeds, actions in zip(*parts, strict=True)]


@cache
def by_ppo(worlds: int, **overrides: Any) -> Recording:
    """The shipped policy on `village`."""
    envs, seeds = vector_env(worlds, scenario="village", copy=False, **overrides), list(range(worlds))
    choose, script = sampler(load_policy(SHIPPED["village"]), envs.scenario, envs.num_envs), []
    observations, _ = envs.reset(seed=seeds)
    for _ in range(envs.config.max_cycles):
        script.append(choose(observations))
        observations, *_ = envs.step(script[-1])
    return Recording(seeds, np.array(script))


@cache
def by_the_planner(worlds: int, **overrides: Any) -> Recording:
    """On `town`, where it keeps to the menu."""
    env = parallel_env(scenario="town", action_mode="flat", **overrides)
    config = env.config
    actions = np.zeros((config.max_cycles, worlds, config.num_agents), np.int64)
    for seed in range(worlds):
        env.reset(seed=seed)
        planners = {name: PlannerAgent(seat) for seat, name in enumerate(env.agents)}
        for seat, planner in enumerate(planners.values()):
            planner.reset(seed * config.num_agents + seat)
        while env.agents:
            chosen = {name: _entry(planners[name], AgentState.from_env(env, name)) for name in env.agents}
            actions[env.world.turn, seed, list(map(env.seat_of, chosen))] = list(chosen.values())
            env.step(chosen)
    return Recording(list(range(worlds)), actions.reshape(len(actions), -1))


def _entry(agent: Agent, state: AgentState) -> int:
    action = agent.act(state, state.legal_actions)._replace(message="")
    return int(np.flatnonzero(state.observation["action_mask"])[state.legal_actions.index(action)])

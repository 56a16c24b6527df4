# %% [markdown]
# # A reward of your own
# Each info carries the agent's pillars and the outcome of its action. This wrapper rewards raising the weakest
# pillar, and charges for illegal actions.

# %%
from pettingzoo.utils import BaseParallelWrapper

import settlement_env

ILLEGAL_ACTION_COST = 0.01


class RewardTheWeakestPillar(BaseParallelWrapper):
    def reset(self, seed=None, options=None):
        observations, infos = self.env.reset(seed=seed, options=options)
        self.names = self.unwrapped.scenario.spaces
        self.weakest = {agent: min(info[pillar] for pillar in self.names.PILLARS) for agent, info in infos.items()}
        return observations, infos

    def step(self, actions):
        observations, rewards, terminations, truncations, infos = self.env.step(actions)
        for agent, info in infos.items():
            weakest = min(info[pillar] for pillar in self.names.PILLARS)
            illegal = self.names.OUTCOMES[info["outcome"]] == "illegal"
            rewards[agent] = weakest - self.weakest[agent] - (ILLEGAL_ACTION_COST if illegal else 0)
            self.weakest[agent] = weakest
        return observations, rewards, terminations, truncations, infos


# %% [markdown]
# A policy that ignores the masks now pays for it.

# %%
env = RewardTheWeakestPillar(settlement_env.parallel_env(scenario="village", action_mode="flat", max_cycles=48))
env.reset(seed=0)
total = 0.0
while env.agents:
    _, rewards, *_ = env.step({agent: env.action_space(agent).sample() for agent in env.agents})
    total += sum(rewards.values())
print(f"Summed return: {total:.2f}")

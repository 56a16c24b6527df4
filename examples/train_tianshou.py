"""Tianshou's multi-agent DQN, with a masked network that all agents share."""

# %% The environment. Tianshou reads only the key "observation", so that has to hold everything.
# It also ends an episode when any agent's does, so the dead stay until the world's ends.
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import settlement_env
from settlement_wrappers.one_hot import with_flat_observations

np.random.seed(0)
torch.manual_seed(0)
game = settlement_env.env(scenario="village", action_mode="flat", keep_dead=True, max_cycles=96)
env = PettingZooEnv(with_flat_observations(game))
founders = len(env.agents)

# %% The learner. A turn takes one step for each agent, so a return has to span as many to reach the agent's next.
network = Net(
    state_shape=env.observation_space["observation"].shape, action_shape=env.action_space.n, hidden_sizes=[64]
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.9)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=3e-4), gamma=0.999, n_step_return_horizon=founders)
everyone = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * founders, env=env)

# %% One episode and one update
buffer = VectorReplayBuffer(founders * game.config.max_cycles, 1)
collector = Collector(everyone, DummyVectorEnv([lambda: env]), buffer, exploration_noise=True)
collector.reset(gym_reset_kwargs={"seed": 0})
with policy_within_training_step(everyone.policy):
    collected = collector.collect(n_episode=1)
    losses = everyone.update(buffer, 256).get_loss_stats_dict()
print("steps:", collected.n_collected_steps, "returns:", collected.returns.round(1), "loss:", losses["agent_0/loss"])

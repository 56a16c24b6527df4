"""AgileRL's MADDPG, with masked actions. AgileRL pins PettingZoo 1.26, which Settlement allows."""

# %% The environment. AgileRL wants the masks in the infos, and none in the observations.
import torch
from agilerl.algorithms import MADDPG
from agilerl.components.replay_buffer import ReplayBuffer
from agilerl.training.train_multi_agent_off_policy import train_multi_agent_off_policy
from agilerl.vector.pz_async_vec_env import AsyncPettingZooVecEnv

import settlement_env
from settlement_wrappers.one_hot import with_flat_observations


def make():
    game = settlement_env.parallel_env(scenario="town", action_mode="flat", keep_dead=True, max_cycles=200)
    return with_flat_observations(game, keep_mask=False)


# %% An episode in each world, a few updates and one evaluation. Each world has a process, hence the guard.
if __name__ == "__main__":
    torch.manual_seed(0)
    envs = AsyncPettingZooVecEnv([make, make])
    envs.reset(seed=0)
    learner = MADDPG(
        [envs.single_observation_space(agent) for agent in envs.agents],
        [envs.single_action_space(agent) for agent in envs.agents],
        agent_ids=envs.agents,
        vect_noise_dim=envs.num_envs,
        learn_step=128,
        expl_noise=1.0,
        batch_size=32,
    )
    memory = ReplayBuffer(400)
    (learner,), fitness = train_multi_agent_off_policy(
        envs, "settlement", "MADDPG", [learner], memory, max_steps=400, evo_steps=400, eval_loop=1, verbose=False
    )
    envs.close()
    print("the return of all agents together:", fitness)

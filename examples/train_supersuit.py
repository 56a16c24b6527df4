"""A CleanRL-style PPO loop over SuperSuit's vector env, with a masked policy that all agents share."""

# %% The environment. SuperSuit needs the dead to stay in the dicts, and passes the masks on in the infos.
import numpy as np
import supersuit
import torch
from torch import nn
from torch.distributions import Categorical

import settlement_env
from settlement_wrappers.one_hot import with_flat_observations

torch.manual_seed(0)
game = settlement_env.parallel_env(scenario="town", action_mode="flat", keep_dead=True, max_cycles=200)
game = supersuit.pettingzoo_env_to_vec_env_v1(with_flat_observations(game, keep_mask=False))
envs = supersuit.concat_vec_envs_v1(game, 2)

network = nn.Sequential(
    nn.Linear(envs.observation_space.shape[0], 64), nn.ReLU(), nn.Linear(64, envs.action_space.n + 1)
)
optimizer = torch.optim.Adam(network.parameters(), 3e-4)


def judge(vectors, masks):
    output = network(vectors)
    return Categorical(logits=output[..., :-1].masked_fill(masks == 0, -1e8)), output[..., -1]


# %% One rollout
steps = []
observations, infos = envs.reset(seed=0)
for _ in range(256):
    vectors = torch.as_tensor(observations)
    masks, alive = (torch.as_tensor(np.array([info[key] for info in infos])) for key in ("action_mask", "alive"))
    with torch.no_grad():
        policy, values = judge(vectors, masks)
    actions = policy.sample()
    observations, rewards, terminated, truncated, infos = envs.step(actions.numpy())
    # A death does not end the slot's episode, but nothing follows it. Nor does anything follow the turn limit.
    goes_on = torch.as_tensor([info["alive"] for info in infos]) & torch.as_tensor((terminated | truncated) == 0)
    steps.append((vectors, masks, alive, actions, policy.log_prob(actions), values, torch.as_tensor(rewards), goes_on))
vectors, masks, alive, actions, old_log_probs, values, rewards, goes_on = map(torch.stack, zip(*steps, strict=True))

advantages, advantage = torch.zeros_like(rewards), 0
next_values = network(torch.as_tensor(observations))[:, -1].detach()
for turn in reversed(range(len(steps))):
    advantage = rewards[turn] - values[turn] + 0.99 * goes_on[turn] * (next_values + 0.95 * advantage)
    advantages[turn], next_values = advantage, values[turn]

# %% One update, on the turns of the living
policy, new_values = judge(vectors[alive], masks[alive])
ratio, gain = (policy.log_prob(actions[alive]) - old_log_probs[alive]).exp(), advantages[alive]
loss = -torch.min(ratio * gain, ratio.clamp(0.8, 1.2) * gain).mean() - 0.01 * policy.entropy().mean()
loss += 0.5 * (new_values - gain - values[alive]).square().mean()
loss.backward()
optimizer.step()
print("agent-steps:", int(alive.sum()), "of", alive.numel(), "loss:", loss.item())

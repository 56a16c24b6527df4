"""TorchRL's PPO with a masked policy that all agents share: one rollout and one update."""

# %% The environment
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

import settlement_env
from settlement_wrappers.one_hot import with_flat_observations

torch.manual_seed(0)
game = with_flat_observations(settlement_env.parallel_env(scenario="village", action_mode="flat", max_cycles=96))
env = PettingZooWrapper(game, use_mask=True, done_on_any=False, categorical_actions=True, seed=0)

# %% The networks. TorchRL stacks agent_0, agent_1 and the rest in one group, "agent".
VECTOR = ("agent", "observation", "observation")
size, actions = game.observation_space("agent_0")["observation"].shape[0], int(game.action_space("agent_0").n)
actor = ProbabilisticActor(
    TensorDictModule(MLP(size, actions, num_cells=[64]), [VECTOR], [("agent", "logits")]),
    in_keys={"logits": ("agent", "logits"), "mask": ("agent", "action_mask")},
    out_keys=[("agent", "action")],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
    log_prob_key=("agent", "action_log_prob"),
)
critic = TensorDictModule(MLP(size, 1, num_cells=[64]), [VECTOR], [("agent", "state_value")])

# %% One rollout. The score is final at the turn limit, so every ending is treated as termination.
with torch.no_grad():
    rollout = env.rollout(game.config.max_cycles, actor)
    now, then = critic(rollout)["agent"], critic(rollout["next"])["agent"]
    now["advantage"], now["value_target"] = generalized_advantage_estimate(
        0.99, 0.9, now["state_value"], then["state_value"], then["reward"], then["done"], then["done"], time_dim=0
    )
lived = ~now["done"].squeeze(-1)  # the dead keep their places in the group, and must not be learned from
batch = rollout.select("agent")
batch.batch_size = now.batch_size
batch = batch[lived]
print("agent-steps:", len(batch))

# %% One update
ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
ppo.set_keys(
    action=("agent", "action"),
    sample_log_prob=("agent", "action_log_prob"),
    value=("agent", "state_value"),
    advantage=("agent", "advantage"),
    value_target=("agent", "value_target"),
)
optimizer = torch.optim.Adam(ppo.parameters(), 3e-4)
losses = ppo(batch)
loss = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
loss.backward()
optimizer.step()
print("loss:", loss.item())

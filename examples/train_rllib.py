"""RLlib's masked PPO, with one policy for all agents: one rollout and one update, in this process.

On a cluster, use the same `config`, and replace the last two cells with `config.build_algo().train()`.
"""

# %% The config
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from settlement_wrappers.rllib import SettlementRLlibEnv

config = (
    PPOConfig()
    .environment(SettlementRLlibEnv, env_config={"scenario": "village", "max_cycles": 96})
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda agent, episode, **_: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]}))
    .env_runners(num_env_runners=0)
    .training(lr=3e-4, lambda_=0.9, entropy_coeff=0.01)
    .debugging(seed=0)
)

# %% One rollout
runner = MultiAgentEnvRunner(config)
learner = config.build_learner(spaces=runner.get_spaces())
runner.module.set_state(learner.module.get_state(inference_only=True))
episodes = runner.sample(num_episodes=2)
print("agent-steps:", sum(episode.agent_steps() for episode in episodes))

# %% One update
results = learner.update(episodes=episodes, num_epochs=1, minibatch_size=256)
print("loss:", float(results["shared"]["total_loss"].peek()))

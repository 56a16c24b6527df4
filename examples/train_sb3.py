"""Stable-Baselines3: one masked policy for all agents, and plain PPO for one seat among greedy neighbours."""

# %% Every agent learns, with one shared policy
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import PPO

from settlement_baselines import GreedyAgent
from settlement_wrappers.sb3 import SettlementExtractor, SettlementVecEnv
from settlement_wrappers.single_agent import SingleAgentEnv

STEPS = 30_000  # a few seconds; raise it to learn more

envs = SettlementVecEnv(16, scenario="village", max_cycles=24)
shared = MaskablePPO(
    "MultiInputPolicy",
    envs,
    n_steps=24,
    batch_size=512,
    n_epochs=1,
    learning_rate=3e-3,
    policy_kwargs={"features_extractor_class": SettlementExtractor},
    seed=0,
)
before, _ = evaluate_policy(shared, envs, envs.num_envs, deterministic=False)
shared.learn(STEPS)
after, _ = evaluate_policy(shared, envs, envs.num_envs, deterministic=False)
print(f"an agent's return in one day: {before:.1f} before, {after:.1f} after")

# %% One agent learns, among others
alone = PPO("MultiInputPolicy", SingleAgentEnv(GreedyAgent, scenario="default"), n_steps=128, n_epochs=1, seed=0)
alone.learn(128)

# %% [markdown]
# # A first episode
# Four agents play random legal actions through PettingZoo's AEC interface.

# %%
from PIL import Image

import settlement_env
from settlement_baselines import GreedyAgent

env = settlement_env.env(render_mode="rgb_array", max_cycles=48)
env.reset(seed=0)
returns = dict.fromkeys(env.agents, 0.0)

for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    returns[agent] += reward
    env.step(None if terminated or truncated else env.action_space(agent).sample(observation["action_mask"]))

print(f"Random play: prosperity {info['settlement_prosperity']:.1f}, returns {returns}")
Image.fromarray(env.render()).save("quickstart.png")

# %% [markdown]
# Ready-made players do better. `play` seats them and runs the episode.

# %%
result = settlement_env.play([GreedyAgent(seat) for seat in range(4)], seed=0, max_cycles=48)
print(f"Greedy play: prosperity {result.prosperity:.1f}, pillars {result.pillars}")

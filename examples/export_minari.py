"""From replays to a Minari dataset and a pandas table. Each agent's life is one episode."""

# %% Play, and export
import subprocess
import sys

import minari
import numpy as np
import pandas as pd
from minari.data_collector import EpisodeBuffer

import settlement_env
from settlement_baselines import MenuPlanner

settlement_env.play([MenuPlanner(seat) for seat in range(8)], seed=0, scenario="village", replay="planners.replay")
export = ["export", "planners.replay", "--steps", "steps.npz", "--events", "events.csv"]
subprocess.run([sys.executable, "-m", "settlement_baselines.cli", *export], check=True)  # `settlement export ...`

# %% Minari, which keeps its datasets in ~/.minari, or in MINARI_DATASETS_PATH
steps, envs = dict(np.load("steps.npz")), settlement_env.vector_env(scenario="village")
space, episodes = envs.single_observation_space, []
for life, rows in enumerate(np.split(np.arange(len(steps["action"])), steps["length"].cumsum()[:-1])):
    episodes.append(
        EpisodeBuffer(
            seed=int(steps["seed"][life]),
            observations={key: np.concatenate([steps[key][rows], steps[f"final_{key}"][[life]]]) for key in space},
            actions=steps["nearest_action"][rows].astype(np.int64),
            rewards=steps["reward"][rows],
            terminations=steps["terminated"][rows],
            truncations=steps["truncated"][rows],
        )
    )
NAME = "settlement/village/planner-v0"
if NAME not in minari.list_local_datasets():
    spaces = {"observation_space": space, "action_space": envs.single_action_space}
    minari.create_dataset_from_buffers(NAME, episodes, description="Eight planners in a village", **spaces)
dataset = minari.load_dataset(NAME)
print(dataset.total_episodes, "episodes,", dataset.total_steps, "steps")

# %% pandas
events = pd.read_csv("events.csv")
print(events.query("event == 'gather'").groupby("kind")[["moved_wood", "moved_stone"]].sum())

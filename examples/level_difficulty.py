"""Do easy, medium and hard differ? Planners play the architect's levels at each difficulty.

Usage: python examples/level_difficulty.py [LEVELS]
"""

# %%
import asyncio
import sys

from settlement_baselines import PlannerAgent
from settlement_baselines.stats import estimate, paired_difference
from settlement_env import play
from settlement_env.architect import LevelArchitectAgent, level_scenario

LEVELS = int(sys.argv[1]) if sys.argv[1:] and sys.argv[1].isdigit() else 24
BRIEFS = (
    "a village",
    "two villages split by a lake",
    "two towns divided by a river",
    "a village on an island",
    "a desert town with an oasis",
    "a dungeon",
)


def prosperity(brief: str, difficulty: str, seed: int) -> float:
    architect = LevelArchitectAgent("architect", level_design_tool_config={"seed": seed})
    task = {
        "task_id": seed,
        "task_type_for_prompt": "level_generation_initial",
        "level_type": "",
        "genre": "",
        "theme": brief,
        "features_list": [],
        "difficulty": difficulty,
    }
    scenario = level_scenario(asyncio.run(architect.process_task(task))["output"]["level_data"])
    planners = [PlannerAgent(seat) for seat in range(scenario.config.num_agents)]
    return play(planners, seed=seed, scenario=scenario).prosperity


# %% The same briefs and seeds at each difficulty, so that the scores pair up.
scores = {}
for difficulty in ("easy", "medium", "hard"):
    scores[difficulty] = [prosperity(BRIEFS[seed % len(BRIEFS)], difficulty, seed) for seed in range(LEVELS)]
    print(f"{difficulty:14} {estimate(scores[difficulty]):.1f}")

# %% Differences, with 95% intervals.
gaps = {
    f"{easier} - {harder}": paired_difference(scores[easier], scores[harder])
    for easier, harder in (("easy", "medium"), ("medium", "hard"))
}
for name, gap in gaps.items():
    print(f"{name:14} {gap:.1f}")

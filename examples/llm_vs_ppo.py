"""A language model against the shipped PPO: the same worlds, the same sight and the same menu of actions.

    SETTLEMENT_LLM_URL=http://127.0.0.1:11434/v1 SETTLEMENT_LLM_MODEL=qwen3:8b python examples/llm_vs_ppo.py

Without a URL it uses OpenAI, and OPENAI_API_KEY. SETTLEMENT_SEEDS and SETTLEMENT_TURNS change the run's size.
"""

# %% Each plays as a lone visitor among bots, which takes the fewest calls: one a turn.
import os

from settlement_baselines.arena import Arena, load_results
from settlement_env import StopRun
from settlement_wrappers import LLMSettings

model = f"llm:{os.environ['SETTLEMENT_LLM_MODEL']}"
arena = Arena(
    ["ppo", model],
    "llm_vs_ppo",
    scenario="village",
    seatings=["visitor"],
    seeds=int(os.environ.get("SETTLEMENT_SEEDS", 6)),
    max_cycles=int(os.environ.get("SETTLEMENT_TURNS", 240)),
    llm=LLMSettings(
        base_url=os.environ.get("SETTLEMENT_LLM_URL"),
        reply_format="menu",  # exactly the choices that PPO has
        max_calls=2000,
    ),
)
print(f"Expecting {arena.forecast().calls} model calls")

# %% After a stop or a kill, run this again: it plays only what is left, and pays for no call twice.
try:
    arena.run()
except StopRun as stop:
    print(f"Stopped: {stop}")

# %% Who is ahead? A score of 0 is random play, and 1 is the scripted planner.
results = load_results("llm_vs_ppo")
for standing in results.ranked("visitor"):
    score = f", score {standing.score:.2f}" if standing.score else ""
    print(f"{standing.entrant}: prosperity {standing.measures['prosperity']:.1f}{score}, on {standing.seeds} seed(s)")
for pair in results.differences:
    if pair.seating == "visitor" and {pair.first, pair.second} == {"ppo", model}:
        verdict = "more than luck" if pair.told_apart else "which may be luck"
        print(f"{pair.first} leads {pair.second} by {pair.difference:.1f}, {verdict}")
print(*results.notes, "Open llm_vs_ppo/report.html to see why", sep="\n")

"""Seat a language model in a village of planners, and write a page that shows what it saw and why it acted.

    SETTLEMENT_LLM_URL=http://127.0.0.1:11434/v1 SETTLEMENT_LLM_MODEL=qwen3:8b python examples/llm_player.py

Without a URL it uses OpenAI, and OPENAI_API_KEY.
"""

# %% One model, under a cap. Run this again after a stop, and the calls in the transcript are not paid for twice.
import os

import settlement_env
from settlement_baselines import PlannerAgent
from settlement_env.replay import write_page
from settlement_wrappers import LLMPolicy

policy = LLMPolicy(
    os.environ["SETTLEMENT_LLM_MODEL"],
    base_url=os.environ.get("SETTLEMENT_LLM_URL"),
    reply_format="schema",
    action_mode="jobs",
    max_calls=48,
    transcript="llm_player/calls.jsonl",
)

# %% Play one day.
agents = [policy, *(PlannerAgent(seat) for seat in range(1, 4))]
try:
    result = settlement_env.play(agents, seed=0, scenario="village", max_cycles=24, replay="llm_player/day.replay")
    for agent in result.agents:
        print(f"seat {agent.seat}: {agent.player} reached {agent.prosperity:.1f}")
except settlement_env.StopRun as stop:
    print(f"Stopped: {stop}")
print(policy.usage)

# %% The page has each turn's prompt, reasoning and outcome.
write_page("llm_player/day.replay", "llm_player/day.html")
print("Open llm_player/day.html")

"""Players by name, as the commands take them."""

from collections.abc import Callable, Sequence
from functools import partial

from settlement_env import Agent
from settlement_env.errors import unknown
from settlement_env.importing import imported
from settlement_wrappers import LLMPolicy, LLMSession, LLMSettings

Player = Callable[..., Agent]  # makes the agent for a seat

# Imported when asked for, so that a command loads only the players that it seats.
NAMED = {
    "idle": "agents:IdleAgent",
    "random": "agents:RandomAgent",
    "greedy": "agents:GreedyAgent",
    "planner": "agents:PlannerAgent",
    "menu_planner": "agents:MenuPlanner",
    "free_rider": "agents:FreeRiderAgent",
    "reciprocator": "agents:ReciprocatorAgent",
    "opportunist": "agents:OpportunistAgent",
    "liar": "agents:LiarAgent",
    "survivor": "agents:SurvivorAgent",
    "haggler": "agents.haggler:Haggler",
    "ppo": "ppo:PPOAgent",
    "human": "human:HumanAgent",
}

# These play by turns or by jobs, as they are told. Any other has one way of playing, and keeps it.
EITHER_WAY = ("idle", "random", "ppo", "human")


def players_named(names: Sequence[str], llm: LLMSettings) -> dict[str, Player]:
    """Like `player_named`, with `llm:MODEL` too. All the models share one session, and so its limits."""
    models = {name: name.strip().partition(":")[2] for name in names if name.strip().lower().partition(":")[0] == "llm"}
    if "" in models.values():
        raise ValueError("name the model, as in llm:MODEL")
    others = {name: player_named(name, llm.action_mode) for name in names if name not in models}
    session = LLMSession(llm) if models else None
    return others | {name: partial(LLMPolicy, model, session=session) for name, model in models.items()}


def player_named(name: str, action_mode: str = "turns") -> Player:
    """A built-in name, or `package.module:Class`."""
    kind, _, detail = name.strip().partition(":")
    if kind.lower() == "ppo" and detail:
        return partial(player_named(kind), weights=detail)
    if detail:
        return imported("player", f"{kind}:{detail}")
    if kind.lower() not in NAMED:
        raise ValueError(unknown("player", name, NAMED))
    player = player_named(f"settlement_baselines.{NAMED[kind.lower()]}")
    return partial(player, action_mode=action_mode) if action_mode != "turns" and kind.lower() in EITHER_WAY else player

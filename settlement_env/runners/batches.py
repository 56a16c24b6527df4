"""Asking several seats of one world at once, from the engine's own arrays, with no `AgentState` for any."""

from collections.abc import Sequence

from ..runtime.action import Action
from ..runtime.percept import observation_of
from ..runtime.world import LiveWorld
from ..scenarios import Scenario
from .agent import Agent, BatchPolicy


def batch_policy_of(agent: Agent, scenario: Scenario) -> BatchPolicy | None:
    return agent.batch_policy(scenario) if hasattr(agent, "batch_policy") else None


def batches_among(agents: Sequence[Agent], scenario: Scenario) -> dict[BatchPolicy, list[int]]:
    """The seats of those who play by turns. Seats that play by jobs seldom decide on the same turn."""
    found: dict[BatchPolicy, list[int]] = {}
    for seat, agent in enumerate(agents):
        if (policy := batch_policy_of(agent, scenario)) and policy.action_mode == "turns":
            found.setdefault(policy, []).append(seat)
    return found


def actions_of(policy: BatchPolicy, seats: list[int], agents: Sequence[Agent], world: LiveWorld) -> dict[int, Action]:
    seen = observation_of(*(buffer.take(seats, 0) for buffer in world.shown))
    entries = policy.choose(seen, [agents[seat] for seat in seats]).tolist()
    return {seat: world.legal_action(seat, entry) for seat, entry in zip(seats, entries, strict=True)}

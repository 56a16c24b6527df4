"""The floor of every comparison."""

from collections.abc import Sequence

from settlement_env import Action, Agent, AgentState


class IdleAgent(Agent):
    """Always waits."""

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        return Action("wait")


class RandomAgent(Agent):
    """Chooses evenly among the legal entries of the flat menu."""

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        return self.rng.choice(legal_actions)

"""A partner to bargain with."""

from collections.abc import Sequence

from settlement_env import Action, Agent, AgentState, Goods

_MARKUP = 3  # the units that it asks for each one that it offers
_PATIENCE = 4  # turns for which it waits to hear an offer


class Haggler(Agent):
    """Stands still. It takes any offer that is at least even, and meets a poorer one, or none, with a steep price."""

    def act(self, state: AgentState, legal_actions: Sequence[Action], *, timeout: float | None = None) -> Action:
        mine = state.inventory
        for other in state.agents:
            if not other.inventory or not (other.offer or (state.turn + 1) % _PATIENCE == 0):
                continue
            if other.offer:
                _, offered, asked = other.offer
                if sum(offered) >= sum(asked) and all(units <= held for units, held in zip(asked, mine, strict=True)):
                    return Action("trade", partner=other.seat, give=asked, take=offered)
            units = min(max(other.inventory) // _MARKUP, max(mine))
            give, take = _of_the_most(mine, units), _of_the_most(other.inventory, units * _MARKUP)
            if units and give.index(units) != take.index(units * _MARKUP):
                return Action("trade", partner=other.seat, give=give, take=take)
        return Action("wait")


def _of_the_most(held: Goods, units: int) -> Goods:
    """So many units of the good that there is most of."""
    return tuple(units * (good == held.index(max(held))) for good in range(len(held)))

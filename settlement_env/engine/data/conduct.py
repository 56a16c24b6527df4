"""What each agent does for the others and to them, counted as it happens. Infos, the ledger and the arena read it."""

from enum import IntEnum, auto
from typing import Any

from ..compiling.jit import inline_rule


class Conduct(IntEnum):
    """Every table counts the first two, one with an economy the next four, and one with institutions all."""

    GAVE = 0  # units of goods, as are the next eight
    GOT = auto()
    DELIVERED = auto()
    BOUGHT = auto()
    SOLD = auto()
    MADE = auto()
    PLEDGED = auto()
    KEPT = auto()
    BROKEN = auto()
    FINED = auto()  # money, as are the rest: what it paid to fine others
    WAS_FINED = auto()
    TAX_PAID = auto()
    BOUNTY_RECEIVED = auto()


CONDUCT_NAMES = tuple(each.name.lower() for each in Conduct)


@inline_rule
def count(agent: Any, conduct: Conduct, amount: int) -> None:
    if conduct.value < len(agent.did):
        agent.did[conduct.value] += amount
        agent.has_done[conduct.value] += amount

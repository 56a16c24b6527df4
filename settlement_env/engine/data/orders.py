"""Writing an agent's order for the turn."""

from ..compiling.jit import inline_rule
from .kinds import NO_OUTCOME
from .reasons import Reason
from .state import Order


@inline_rule
def give_order(order: Order, verb: int, kind: int, x: int, y: int, partner: int) -> None:
    """Write a new order that names no goods."""
    order.verb = verb
    order.kind = kind
    order.x = x
    order.y = y
    order.partner = partner
    order.text_length = 0
    order.pending = True
    order.outcome = NO_OUTCOME
    order.reason = Reason.OK
    for good in range(len(order.gives)):
        order.gives[good] = order.takes[good] = order.moved[good] = 0
    for term in range(len(order.terms)):
        order.terms[term] = 0

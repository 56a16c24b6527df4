"""Giving away what the market will not take."""

from collections.abc import Iterator
from functools import partial

from ...navigation import near
from ..chores.walking import Chore, step_to, turns_to
from ..mind import Mind
from ..values import Values
from .job import Job


def _wares(mind: Mind, values: Values) -> dict[str, float]:
    return {good: worth for good in mind.table.vocabulary.made if (worth := values.gift_rather_than_sale(good))}


def _do_the_rounds(mind: Mind) -> Chore:
    """Go where the others are, so that its habit of giving finds takers."""
    began, gifts = mind.turn, mind.gifts
    while mind.turn - began < mind.temper.patience and (wares := _wares(mind, Values(mind))):
        takers = [other for other in mind.state.agents if any(mind.may_need(other.seat, good) for good in wares)]
        goal = near(takers[0].position) if takers else near(mind.centre, 2)
        yield step_to(mind, goal) or mind.sidestep()
    return mind.gifts > gifts


def give(mind: Mind, values: Values) -> Iterator[Job]:
    if wares := _wares(mind, values):
        yield Job("give", sum(wares.values()), turns_to(mind, mind.centre) + 6, partial(_do_the_rounds, mind))

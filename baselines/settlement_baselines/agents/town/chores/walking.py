"""Getting to places, and using what is there."""

from collections.abc import Callable, Generator

from settlement_env import Action, Position
from settlement_env.rules import distance

from ...navigation import Goal, near
from ..mind import Mind

Chore = Generator[Action, None, bool]

TRIES = 4  # turns that it spends on a blocked way, a wrong plot or an absent crew
LONGEST_SEARCH = 40  # turns


def step_to(mind: Mind, goal: Goal) -> Action | None:
    """None if it is there."""
    route = mind.route(goal)
    if route and not route.steps:
        return None
    if mind.is_dithering and mind.rng.random() < 0.5:
        return mind.recover()
    if route and goal == mind.goal:
        route = mind.without_turning_back(goal, route)
    mind.goal = goal
    return (route and mind.choose(f"move_{route.move.kind}", "move")) or mind.sidestep()


def walk(mind: Mind, goal: Goal) -> Chore:
    blocked = 0
    while action := step_to(mind, goal):
        blocked += mind.route(goal) is None or mind.is_dithering or not mind.succeeded
        if blocked > 2 * TRIES:
            return False
        yield action
    return True


def explore(mind: Mind, land: Goal, found: Callable[[], object]) -> Chore:
    """Walk to one edge of the known map after another."""
    began = mind.turn
    while not found() and mind.turn - began < LONGEST_SEARCH and (route := mind.route(land)):
        yield step_to(mind, land) or mind.sidestep()
        for action in walk(mind, near(route.target, 2)):
            if found():
                break
            yield action
    return bool(found())


def use(mind: Mind, place: Position, entry: str, verb: str) -> Chore:
    """Go beside a building and take an entry of the menu there, changing sides if the menu aims at another."""
    tries = 0
    while tries < TRIES and (yield from walk(mind, near(place))):
        action = mind.choose(entry, verb)
        if action is None:
            return False
        if action.verb == verb and action.position == place:
            yield action
            return mind.succeeded
        tries += action.verb == verb
        yield mind.sidestep() if action.verb == verb else action
    return False


def turns_to(mind: Mind, place: Position) -> float:
    """A guess, with no search. Diagonal steps take two turns."""
    return 1.3 * (distance(mind.position, place) - 1)

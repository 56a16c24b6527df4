"""Putting up a building. The menu picks the nearest plot, so a townsman chooses by where it stands."""

from collections.abc import Callable

from settlement_env import Action, Position
from settlement_env.rules import distance
from settlement_env.scenarios.economy import LANDS, Building

from ...navigation import Goal, frontier, ground, near
from ..mind import Mind
from .fetching import fetch
from .walking import TRIES, Chore, explore, walk

_ALL_AROUND = 8  # cells


def cost_of(mind: Mind, kind: str) -> dict[str, int]:
    return {good: units for good, units in zip(mind.goods, mind.state.building_cost(kind), strict=False) if units}


def _place_on(mind: Mind, ring: range) -> Position:
    """A place at about that distance from the centre, on its own side of the town."""
    (x, y), (centre_x, centre_y) = mind.position, mind.centre
    dx, dy = x - centre_x + mind.rng.uniform(-3, 3), y - centre_y + mind.rng.uniform(-3, 3)
    scale = (ring.start + 0.5) / max(abs(dx), abs(dy), 0.1)
    return round(centre_x + dx * scale), round(centre_y + dy * scale)


def _is_choosy(building: Building) -> bool:
    return set(building.on) != set(LANDS)


def _room_wanted(building: Building, attempt: int) -> int:
    """Open cells around it: enough for its crew to get past each other, if that can be had."""
    return min(building.crew + 3, _ALL_AROUND) if attempt < 2 * TRIES else 0


def _plot(mind: Mind, kind: str, ring: range, attempt: int) -> Action | None:
    """The menu's plot, if it will do. It grows less particular with each attempt."""
    action, building = mind.menu.get(f"build_{kind}"), mind.table.buildings[kind]
    # At the rim of sight the menu cannot know whether a plot is fit.
    if not action or not action.position or distance(action.position, mind.position) == mind.state.sight:
        return None
    well_placed = attempt >= TRIES or _is_choosy(building) or distance(action.position, mind.centre) in ring
    return (
        action if well_placed and mind.atlas.room_around(action.position) >= _room_wanted(building, attempt) else None
    )


def _where_to_look(mind: Mind, building: Building, ring: range, attempt: int) -> Goal:
    if _is_choosy(building) and not (building.apart and attempt % 2):
        return ground(building.on, _room_wanted(building, attempt))
    return near(_place_on(mind, ring))


def build(mind: Mind, kind: str, ring: range, done: Callable[[], object] = lambda: False) -> Chore:
    """At such a distance from the centre, or on the terrain that it needs. `done` says if another has built it."""
    building = mind.table.buildings[kind]
    if not (yield from fetch(mind, cost_of(mind, kind))):
        return False
    if building.apart:
        ring = range(building.apart, building.apart + len(ring))
    if _is_choosy(building):  # it sets out from the centre, so that others would choose the same place
        yield from walk(mind, near(_place_on(mind, ring) if building.apart else mind.centre, 2))
        land = frontier(building.on[0], 8, 2)
        if not (yield from explore(mind, land, lambda: done() or mind.route(ground(building.on)))):
            return False
    for attempt in range(3 * TRIES):
        for step in walk(mind, _where_to_look(mind, building, ring, attempt)):
            if done() or _plot(mind, kind, ring, attempt):
                break
            yield step
        while not done() and mind.state.energy < mind.state.energy_cost("build"):
            yield mind.recover()
        if done():
            return True
        if action := _plot(mind, kind, ring, attempt):
            yield action
            if mind.succeeded:
                return True
        yield mind.sidestep()
    return False

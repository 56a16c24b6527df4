"""The parts that jobs are made of. Each yields an action a turn, and returns whether it came off."""

from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple

from settlement_env import Action, Position
from settlement_env.rules import STEPS, distance

from settlement_env.scenarios.economy import LANDS
from ..navigation import Goal, deposit_of, frontier, ground, land_for, near
from .mind import Mind
from .values import Values

Chore = Generator[Action, None, bool]

_TRIES = 4  # turns that it spends on a blocked way or a wrong menu entry
_LONGEST_SEARCH = 40  # turns
_UNKNOWN_WAY = 25  # steps
_THERE_AND_BACK = 1.6  # turns for each step to a source; the way back is partly another errand's
_GATHERING = 1.4  # turns for each gather, since it is tiring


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


def explore(mind: Mind, land: Goal, found: Callable[[], object]) -> Chore:
    """Walk to one edge of the known map after another."""
    began = mind.turn
    while not found() and mind.turn - began < _LONGEST_SEARCH and (route := mind.route(land)):
        yield step_to(mind, land) or mind.sidestep()
        for action in walk(mind, near(route.target, 2)):
            if found():
                break
            yield action
    return bool(found())


def walk(mind: Mind, goal: Goal) -> Chore:
    blocked = 0
    while action := step_to(mind, goal):
        blocked += mind.route(goal) is None or mind.is_dithering or not mind.succeeded
        if blocked > 2 * _TRIES:
            return False
        yield action
    return True


def use(mind: Mind, place: Position, entry: str, verb: str) -> Chore:
    """Go beside a building and take an entry of the menu there, changing sides if the menu aims at another."""
    tries = 0
    while tries < _TRIES and (yield from walk(mind, near(place))):
        action = mind.choose(entry, verb)
        if action is None:
            return False
        if action.verb == verb and action.position == place:
            yield action
            return mind.succeeded
        tries += action.verb == verb
        yield mind.sidestep() if action.verb == verb else action
    return False


class Source(NamedTuple):
    turns: float  # with money counted as turns
    units: int
    chore: Callable[[], Chore]


def _gather(mind: Mind, good: str, goal: Goal, target: int) -> Chore:
    began = mind.turn
    while mind.goods[good] < target:
        if mind.route(goal) is None:
            if not (yield from explore(mind, land_for(mind.config, list(mind.goods).index(good), 2, 6), lambda: mind.route(goal))):
                return False
        elif mind.turn - began > 2 * _LONGEST_SEARCH:
            return False
        else:
            yield step_to(mind, goal) or mind.choose(f"gather_{good}", "gather") or mind.sidestep()
    return True


def best_source(mind: Mind, values: Values, good: str, units: int, least: int = 12) -> Source | None:
    """The cheapest way, for each unit, to get some or all of so many: a deposit, a farm or well, or the market."""
    sources = []
    if good in mind.table.vocabulary.found:
        each = mind.state.gather_yield(good)
        goal = deposit_of(list(mind.goods).index(good), each + 1)  # so that it never empties one
        steps = route.steps if (route := mind.route(goal)) else _UNKNOWN_WAY
        turns = steps * _THERE_AND_BACK + -(-units // each) * _GATHERING
        sources.append(Source(turns, units, lambda: _gather(mind, good, goal, mind.goods[good] + units)))
    for place, stock in mind.likely_stocks(good).items():
        some = min(stock, units, mind.config.store_lot)
        if some >= min(units, least):
            turns = (distance(mind.position, place) - 1) * _THERE_AND_BACK * 1.3 + 1
            sources.append(Source(turns, some, lambda place=place: use(mind, place, f"retrieve_{good}", "retrieve")))  # type: ignore[misc]
    if (market := mind.market) and values.market and values.for_sale(good):
        some, cost = values.market.purchase(good, units, values.purse)
        if some:
            turns = distance(mind.position, market) - 1 + -(-some // mind.lots[good])
            turns += cost * values.coin / mind.temper.turn_value
            sources.append(Source(turns, some, lambda: _buy(mind, market, good, mind.goods[good] + some)))
    return min(sources, key=lambda source: source.turns / source.units, default=None)


def _buy(mind: Mind, market: Position, good: str, target: int) -> Chore:
    while mind.goods[good] < target:
        if not (yield from use(mind, market, f"buy_{good}", "market")):
            return False
    return True


def turns_to_fetch(mind: Mind, values: Values, wanted: Mapping[str, int]) -> float:
    """Supposes that the best source of each good is as good for the whole amount."""
    turns = 0.0
    for good, target in wanted.items():
        if (missing := target - mind.goods[good]) > 0:
            source = best_source(mind, values, good, missing)
            turns += source.turns * missing / source.units if source else float("inf")
    return turns


def fetch(mind: Mind, wanted: Mapping[str, int], slack: int = 0) -> Chore:
    """Come to carry so much of each good, or within `slack` of that. It begins with the nearest."""
    failures = 0
    while missing := {good: target - mind.goods[good] for good, target in wanted.items() if mind.goods[good] < target - min(slack, target // 4)}:
        values = Values(mind)
        sources = [source for good, units in missing.items() if (source := best_source(mind, values, good, units))]
        if not sources or failures > 2:
            return False
        failures += not (yield from min(sources, key=lambda source: source.turns).chore())
    return True


def cost_of(mind: Mind, kind: str) -> dict[str, int]:
    return {good: units for good, units in zip(mind.goods, mind.state.building_cost(kind), strict=False) if units}


def _place_on(mind: Mind, ring: range) -> Position:
    """A place at about that distance from the centre, on its own side of the town."""
    (x, y), (centre_x, centre_y) = mind.position, mind.centre
    dx, dy = x - centre_x + mind.rng.uniform(-3, 3), y - centre_y + mind.rng.uniform(-3, 3)
    scale = (ring.start + 0.5) / max(abs(dx), abs(dy), 0.1)
    return round(centre_x + dx * scale), round(centre_y + dy * scale)


def build(mind: Mind, kind: str, ring: range, done: Callable[[], object] = lambda: False) -> Chore:
    """At such a distance from the centre, or farther if it finds no room, or on the terrain that the building needs."""
    if not (yield from fetch(mind, cost_of(mind, kind))):
        return False
    lands, crew = mind.table.buildings[kind].on, mind.table.buildings[kind].crew
    is_choosy = set(lands) != set(LANDS)
    if apart := mind.table.buildings[kind].apart:
        ring = range(apart, apart + len(ring))
    if is_choosy:  # from the centre, so that others would look for it in the same place
        yield from walk(mind, near(_place_on(mind, ring) if apart else mind.centre, 2))
    if is_choosy and not done() and not (yield from explore(mind, frontier(lands[0], 8, 2), lambda: done() or mind.route(ground(lands)))):
        return False
    for attempt in range(3 * _TRIES):
        for step in walk(mind, ground(lands, min(crew + 3, 8) * (attempt < 2 * _TRIES)) if is_choosy and not (apart and attempt % 2) else near(_place_on(mind, ring))):
            if done():
                return True
            if _plot(mind, kind, ring, attempt):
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


def _plot(mind: Mind, kind: str, ring: range, attempt: int) -> Action | None:
    """The menu's plot, if it will do. It grows less particular with each attempt."""
    action, building = mind.menu.get(f"build_{kind}"), mind.table.buildings[kind]
    # At the rim of sight the menu cannot know whether a plot is fit.
    if not action or not action.position or distance(action.position, mind.position) == mind.state.sight:
        return None
    well_placed = attempt >= _TRIES or building.on != LANDS or distance(action.position, mind.centre) in ring
    roomy = attempt >= 2 * _TRIES or mind.atlas.room_around(action.position) >= min(building.crew + 3, 8)
    return action if well_placed and roomy else None


def call(mind: Mind, kind: str, is_news: bool = False) -> Action | None:
    """A call for the building that it stands beside, unless one went out lately."""
    action = mind.menu.get("communicate_request_help")
    if "talk" not in mind.allowed or not action or not action.is_a_call:
        return None
    if not is_news and mind.turn - mind.called_on < mind.table.calls.turns * 2 // 3:
        return None
    mind.called_on, (x, y) = mind.turn, mind.place_of(kind) or mind.position
    lacks = [f"{units} {good}" for good, units in mind.lacks.items() if units]
    need = " and ".join(lacks) if lacks and kind == mind.great_work else f"a crew of {mind.table.buildings[kind].crew}"
    return action._replace(message=f"The {kind} at [{x}, {y}] needs {need}."[: mind.config.message_limit])


def _make_room(mind: Mind, place: Position) -> Action | None:
    """Now and then a step along the building's side, if someone is held up behind."""
    if mind.rng.random() < 0.5 or not any(distance(other.position, place) == 2 for other in mind.state.agents):
        return None
    x, y = mind.position
    ways = [name for name, (dx, dy) in STEPS.items() if distance((x + dx, y + dy), place) == 1]
    return mind.menu.get(f"move_{mind.rng.choice(ways)}") if ways else None


def work(mind: Mind, kind: str, place: Position, go_on: Callable[[], object]) -> Chore:
    """Work for as long as it can and `go_on` says, calling and waiting for a crew if need be."""
    crew, worked, idle = mind.table.buildings[kind].crew, False, 0
    while go_on() and idle < (_TRIES if worked else mind.temper.patience * (1 + (kind == mind.great_work))):
        if not (yield from walk(mind, near(place))):
            break
        mind.at_work = True
        if crew > 1 and not worked and mind.hands_at(place, kind) < crew and (action := call(mind, kind)):
            yield action
        elif crew > 1 and mind.state.night and mind.state.energy < mind.config.max_energy // 2 and mind.hands_at(place, kind) < crew:
            yield mind.recover()
        elif mind.hands_at(place, kind) < crew > 2 and (action := _make_room(mind, place)):
            idle += 1
            yield action
        elif (yield from use(mind, place, "work", "work")):
            worked, idle, mind.worked_on = True, 0, mind.turn
            mind.meeting_places[kind] = place
        elif crew == 1 or mind.state.last is None or mind.state.last.action.verb != "work":
            if not (crew > 1 and "work" in mind.menu):
                break
            idle += 1
        elif "work" not in mind.menu and mind.state.energy >= mind.state.energy_cost("work"):
            break
        else:
            idle += 1
    mind.at_work = False
    return worked

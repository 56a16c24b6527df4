"""Working at a building, and calling and waiting for its crew."""

from collections.abc import Callable

from settlement_env import Action, Position
from settlement_env.rules import STEPS, distance

from ...navigation import near
from ..mind import Mind
from .walking import TRIES, Chore, use, walk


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


def _while_short_of_hands(mind: Mind, kind: str, place: Position, has_worked: bool) -> Action | None:
    """None to try the work anyway, which costs nothing, in case the last hand comes this turn."""
    if not has_worked and (action := call(mind, kind)):
        return action
    if mind.state.night and mind.state.energy < mind.config.max_energy // 2:
        return mind.recover()
    return _make_room(mind, place) if mind.table.buildings[kind].crew > 2 else None


def work(mind: Mind, kind: str, place: Position, go_on: Callable[[], object]) -> Chore:
    """For as long as it can, `go_on` says so, and its patience lasts."""
    crew, has_worked, idle = mind.table.buildings[kind].crew, False, 0
    patience = mind.temper.patience * (2 if kind == mind.great_work else 1)
    while go_on() and idle < (TRIES if has_worked else patience) and (yield from walk(mind, near(place))):
        mind.at_work = True
        if mind.hands_at(place, kind) < crew and (action := _while_short_of_hands(mind, kind, place, has_worked)):
            idle += action.verb == "move"
            yield action
        elif (yield from use(mind, place, "work", "work")):
            has_worked, idle = True, 0
            mind.worked_on, mind.meeting_places[kind] = mind.turn, place
        elif crew > 1 and mind.choose("work", "work"):
            idle += 1
        else:
            break
    mind.at_work = False
    return has_worked

"""Behaviours that need no weighing: each acts whenever its moment comes."""

from settlement_env import Action
from settlement_env.rules import distance
from settlement_env.spaces import RESOURCES

from ..navigation import near
from ..version_1 import FOOD
from .mind import SEARCH, Mind
from .prices import days_are_tiring, harvests_sustain


def _hours_to_dawn(mind: Mind) -> int:
    return (mind.config.dawn_hour - mind.state.hour - 1) % mind.config.day_length + 1


def _is_searching(mind: Mind) -> bool:
    return any(name not in mind.state.landmarks for name in RESOURCES[:-1])


def sleep(mind: Mind) -> Action | None:
    """Begin each day rested."""
    state, config = mind.state, mind.config
    last_chance = state.night and _hours_to_dawn(mind) == 1 and mind.turns_left > config.day_length // 4
    if last_chance and "rest" in mind.allowed and state.energy < config.max_energy - config.house_rest_gain:
        return Action("rest")
    return None


def plan_ahead(mind: Mind) -> Action | None:
    """Where energy runs short, plan tomorrow late in the night, unless an idle moment has served already."""
    state = mind.state
    if state.inventory[FOOD] and not days_are_tiring(mind.config):
        return None
    if "plan" in mind.allowed and _hours_to_dawn(mind) == 2 and mind.turns_left > mind.config.day_length // 2:
        return None if "planned_tomorrow" in state.effects else Action("plan")
    return None


def _calling(mind: Mind) -> str | None:
    """A builder, as a rule. Where all food must be gathered, some are farmers. Where deposits are sparse, each is
    an explorer until there is something to build with, and some for good.
    """
    callings = ["builder", "farmer", "trader", "explorer"]
    if not harvests_sustain(mind.config) and mind.bent < mind.settings.farmers:
        callings.insert(0, "farmer")
    elif mind.config.density < mind.settings.sparse and (_is_searching(mind) or mind.bent < mind.settings.explorers):
        callings.reverse()
    return next((name for name in callings if name in mind.allowed), None)


def specialise(mind: Mind) -> Action | None:
    state = mind.state
    if state.profession not in (None, "explorer") or mind.turns_left < mind.config.day_length:
        return None
    calling = _calling(mind)
    if calling in (None, state.profession) or "specialized_today" in state.effects or not mind.can("specialize"):
        return None
    return Action("specialize", calling)


def study(mind: Mind) -> Action | None:
    """Train whenever a mentor is near."""
    state, config = mind.state, mind.config
    if not state.profession or state.level == config.max_level or "train" not in mind.allowed:
        return None
    if mind.turns_left < config.day_length or "trained_today" in state.effects or not mind.can("train"):
        return None
    for other in state.agents:
        if other.profession == state.profession and distance(state.position, other.position) <= config.profession_range:
            return Action("train", partner=other.seat)
    return None


def scout(mind: Mind) -> Action | None:
    """Keep day sight through a night of searching, or one too dark to work in."""
    state, config = mind.state, mind.config
    if not state.night or "scout" not in mind.allowed or _hours_to_dawn(mind) < config.day_length // 4:
        return None
    wanted = state.sight < config.build_range or (mind.errand and mind.errand.action is SEARCH)
    return Action("scout") if wanted and "scouting" not in state.effects and mind.can("scout") else None


def nap(mind: Mind) -> Action | None:
    """Where days are tiring, go and rest in a house while it has the energy to get there."""
    state, config = mind.state, mind.config
    hours = config.dusk_hour - state.hour
    if state.night or state.energy > config.max_energy // 3 or not days_are_tiring(config) or "hungry" in state.effects:
        return None
    return _rest_in_a_house(mind, hours // 2 - 1) if state.energy < hours * state.energy_cost("move") * 2 else None


def _rest_in_a_house(mind: Mind, most_steps: int) -> Action | None:
    state = mind.state
    houses = [each for each in state.buildings if each.kind == "house" and each.stock]
    if not houses or "house_rest" not in mind.allowed:
        return None
    affordable = state.energy // max(state.energy_cost("move"), 1) if "move" in mind.allowed else 0
    route = mind.atlas.route(near(houses[0].position), min(affordable, most_steps))
    return route and (route.move if route.steps else Action("house_rest", position=route.target))


def recover(mind: Mind) -> Action | None:
    """Get back the energy for the best errand, or put the wait to use."""
    state = mind.state
    if state.night and "rest" in mind.allowed:
        return Action("rest")
    if "plan" in mind.allowed and "planned_tomorrow" not in state.effects and mind.can("plan"):
        return Action("plan")
    return _rest_in_a_house(mind, mind.config.day_length)

"""What a townsman does whenever the moment comes, whatever its job."""

from settlement_env import Action
from settlement_env.rules import distance

from .mind import Mind
from .values import Values


def sleep(mind: Mind) -> Action | None:
    """Begin each day rested."""
    state, config = mind.state, mind.config
    last_chance = (state.hour + 1) % config.day_length == config.dawn_hour
    return mind.menu.get("rest") if last_chance and state.energy < 0.7 * config.max_energy else None


def provide(mind: Mind) -> Action | None:
    """Top up its food and water in passing."""
    for need in mind.needs:
        if mind.goods[need] < mind.table.goods[need].carry * 0.5 and not mind.at_work:
            action = mind.menu.get(f"retrieve_{need}")
            if action and action.position and mind.likely_stocks(need).get(action.position, 0) >= 6:
                return action
    return None


def give(mind: Mind) -> Action | None:
    """Hand its surplus to a neighbour who lacks it, when the market would do no better."""
    for good in () if mind.at_work else mind.outputs:
        action = mind.menu.get(f"give_{good}")
        other = action and next(other for other in mind.state.agents if other.seat == action.partner)
        if not other or not other.inventory:
            continue
        values = Values(mind)
        has_enough = other.inventory[mind.ids[good]] >= max(values.wanted(good) // 2, mind.gift_lots[good])
        if has_enough or not values.is_of_use_to(good, other.profession):
            mind.given[other.seat, good] = mind.turn
        elif values.gift_rather_than_sale(good):
            mind.given[other.seat, good] = mind.turn
            mind.gifts += 1
            return action
    return None


def talk(mind: Mind) -> Action | None:
    """Now and then, tell one of its own trade where their workshop is, if that lies out of the centre's sight."""
    state, config, action = mind.state, mind.config, mind.menu.get("communicate_share_info")
    if (
        not action
        or mind.at_work
        or mind.turn < mind.told.get(action.partner, -config.max_cycles) + 4 * config.day_length
    ):
        return None
    if not any(other.seat == action.partner and other.profession == state.profession for other in state.agents):
        return None
    for kind in mind.recipes:
        if (place := state.landmarks.get(kind)) and distance(place, mind.centre) > config.day_sight:
            mind.told[action.partner] = mind.turn
            return action._replace(message=f"Our {kind} is at {list(place)}."[: config.message_limit])
    return None

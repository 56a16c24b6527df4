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
    if mind.at_work or not (offers := [(good, action) for good in mind.outputs if (action := mind.menu.get(f"give_{good}"))]):
        return None
    values = Values(mind)
    for good, action in offers:
        other = next(other for other in mind.state.agents if other.seat == action.partner)
        if not other.inventory:
            continue
        if other.inventory[good] >= max(values.wanted(good) // 2, mind.gift_lots[good]) or not values.is_of_use_to(good, other.profession):
            mind.given[other.seat, good] = mind.turn
        elif values.gift_rather_than_sale(good):
            mind.given[other.seat, good] = mind.turn
            mind.gifts += 1
            return action
    return None


def talk(mind: Mind) -> Action | None:
    """Tell one of its own trade where things are, if their workshop lies out of the town's sight."""
    action = mind.menu.get("communicate_share_info")
    if not action or mind.at_work or mind.turn - mind.told.get(action.partner, -mind.config.max_cycles) < 4 * mind.config.day_length:
        return None
    fellow = any(other.seat == action.partner and other.profession == mind.state.profession for other in mind.state.agents)
    far = [
        (kind, place)
        for kind in mind.recipes
        if (place := mind.state.landmarks.get(kind)) and distance(place, mind.centre) > mind.config.day_sight
    ]
    if not fellow or not far:
        return None
    mind.told[action.partner] = mind.turn
    kind, (x, y) = far[0]
    return action._replace(message=f"Our {kind} is at [{x}, {y}]."[: mind.config.message_limit])

"""What a planner says to others, and how it answers them."""

from collections.abc import Iterator

from settlement_env import Action, NearbyAgent
from settlement_env.rules import distance
from settlement_env.spaces import RESOURCES

from ..navigation import near
from ..version_1 import FOOD, WATER
from .acquaintances import CALLS
from .company import regard_for, trade_prospect, within
from .mind import MEET, Errand, Mind

_SHAREABLE = 2  # the fewest units that can be split


def _news_for(mind: Mind, other: NearbyAgent) -> float:
    """The worth of its landmarks to the other, who is ever more likely to have found its own."""
    state, config, settings = mind.state, mind.config, mind.settings
    kind, _ = mind.acquaintances.calls.get(other.seat, ("", 0))
    ignorance = 1.0 if kind == "request_help" else 1 - state.turn / (settings.news_days * config.day_length)
    if ignorance <= 0:
        return 0.0
    told = mind.acquaintances.told[other.seat]
    places = [state.landmarks[name] for name in RESOURCES if name in state.landmarks and name not in told]
    unseen = sum(distance(other.position, place) > state.sight for place in places)
    return settings.altruism * settings.news * ignorance * unseen


def _lately_called(mind: Mind, other: NearbyAgent) -> bool:
    called = mind.acquaintances.called.get(other.seat)
    return called is not None and mind.state.turn - called < mind.settings.recall


def _plea(mind: Mind, other: NearbyAgent) -> float:
    """The worth of asking for the food or water that it has long gone without, which nobody can see."""
    state, config, settings = mind.state, mind.config, mind.settings
    pressing = {
        FOOD: state.hours_without_food >= config.hunger_hours * settings.hungry_plea,
        WATER: state.hours_without_water >= config.thirst_hours * settings.thirsty_plea,
    }
    worth = 0.0
    for need in (FOOD, WATER):
        if pressing[need] and not state.inventory[need]:
            chance = other.inventory[need] >= _SHAREABLE if other.inventory else settings.hope
            worth += chance * mind.prices.relief(need, config.trade_lot)
    return worth


def talk(mind: Mind) -> Iterator[Errand]:
    """Tell others where things are, call for help or for a trade, and otherwise be sociable."""
    config = mind.config
    for other in within(mind, config.talk_range):
        # What each kind of message is worth beyond the regard that any earns.
        purposes = {
            "social": regard_for(mind, other, social=config.social_regard),
            "share_info": _news_for(mind, other),
        }
        if not _lately_called(mind, other):
            purposes["request_help"] = _plea(mind, other)
            purposes["propose_trade"] = 0 if other.inventory else mind.settings.hope * trade_prospect(mind, other)
        greeting = regard_for(mind, other, message=config.message_regard)
        for kind, purpose in purposes.items():
            if kind in mind.allowed and (purpose or (greeting and kind not in CALLS)):
                yield Errand(greeting + purpose, 1, Action("communicate", kind, partner=other.seat))


def _rescue(mind: Mind, other: NearbyAgent) -> Iterator[Errand]:
    """Share what the other has none of, however little that is: one meal starts the count of hours afresh."""
    mine, prices = mind.state.inventory, mind.prices
    shares = [
        mine[need] // 2 if need in (FOOD, WATER) and not (other.inventory and other.inventory[need]) else 0
        for need in range(len(RESOURCES))
    ]
    worth = sum(
        mind.settings.altruism * prices.rescue(need, units) + prices.gain(need, -units)
        for need, units in enumerate(shares)
        if units
    )
    if other.inventory:
        yield Errand(worth, 1, Action("trade", partner=other.seat, give=tuple(shares)))
    else:
        yield Errand(worth / 2, 1, MEET, near(other.position, mind.reach(mind.config.trade_range)))


def answer(mind: Mind) -> Iterator[Errand]:
    """Go to whoever has just called for help that it can give, or for a trade that it could use."""
    callers = mind.acquaintances.callers(mind.state)
    for other in mind.state.agents if callers else ():
        if callers.get(other.seat) == "request_help" and "gift" in mind.allowed:
            yield from _rescue(mind, other)
        elif callers.get(other.seat) == "propose_trade" and not other.inventory:
            worth = (1 + mind.settings.altruism) * trade_prospect(mind, other)
            yield Errand(worth, 1, MEET, near(other.position, mind.reach(mind.config.trade_range)))

"""Errands with other agents: passing goods, lending skill and labour, and seeking company."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import permutations

from settlement_env import Action, Goods, NearbyAgent
from settlement_env.rules import distance, least_offer
from settlement_env.spaces import BUILDINGS, RESOURCES

from ..navigation import frontier, near
from ..version_1 import FOOD, STONE, WATER, WOOD
from .acquaintances import surplus_in
from .mind import MEET, Errand, Mind
from .work import bundle

_AROUND = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
_HOMING = 8  # steps that it will walk, when lonely, for land ten cells nearer the middle
_NEIGHBOURS = 4  # that it weighs in one turn


def regard_for(mind: Mind, other: NearbyAgent, **earned: int) -> float:
    """The worth of the favours that have not yet counted today."""
    today = mind.acquaintances.today
    points = sum(gain for favour, gain in earned.items() if (other.seat, favour) not in today)
    return mind.prices.regard(min(points, mind.config.max_regard - other.their_regard)) if points else 0.0


def within(mind: Mind, reach: int) -> list[NearbyAgent]:
    here = mind.state.position
    return [other for other in mind.state.agents[:_NEIGHBOURS] if distance(here, other.position) <= reach]


def _handing_over(mind: Mind, theirs: Goods, resource: int, units: int) -> float:
    """The worth to both of passing units to the other, or of taking them if negative."""
    prices = mind.prices
    return prices.gain(resource, -units) + mind.settings.altruism * prices.gain_to_another(theirs, resource, units)


def trade_prospect(mind: Mind, other: NearbyAgent) -> float:
    """The worth of the material that it gathers poorly and lacks, times the chance that the other gathers it."""
    config, spare = mind.config, surplus_in(mind.state.inventory, mind.config)
    if spare is None or not mind.prices.best_project or not {"gift", "swap"} & mind.allowed:
        return 0.0
    lacking, theirs = WOOD + STONE - spare, mind.acquaintances.surplus.get(other.seat)
    chance = 0.5 if theirs is None else theirs == lacking
    return chance * mind.prices.gain(lacking, config.carry_limit // 2) * (mind.yields[lacking] < config.gather_amount)


def give(mind: Mind) -> Iterator[Errand]:
    """Give what costs least and helps most."""
    config, mine = mind.config, mind.state.inventory
    if "gift" not in mind.allowed:
        return
    for other in within(mind, config.trade_range):
        if not (theirs := other.inventory):
            continue
        counted = (other.seat, "gift") in mind.acquaintances.today
        for resource in range(len(RESOURCES)):
            evening_out = (mine[resource] - theirs[resource]) // 2
            units = evening_out if counted else max(evening_out, config.gift_regard_limit)
            units = min(units, mine[resource], config.carry_limit - theirs[resource])
            if units >= config.trade_lot:
                worth = regard_for(mind, other, trade=config.trade_regard, gift=min(units, config.gift_regard_limit))
                worth += _handing_over(mind, theirs, resource, units)
                if worth > 0:
                    yield Errand(worth, 1, Action("trade", partner=other.seat, give=bundle(resource, units)))


def swap(mind: Mind) -> Iterator[Errand]:
    """Trade wood for stone with whoever has the opposite surplus, and take up offers that are worth it."""
    state, config, mine = mind.state, mind.config, mind.state.inventory
    if "swap" not in mind.allowed:
        return
    for other in within(mind, config.trade_range):
        if not (theirs := other.inventory):
            continue
        if other.offer:
            _, offered, asked = other.offer
            changes = [got - given for got, given in zip(offered, asked, strict=True)]
            if all(
                0 <= held + change <= config.carry_limit and 0 <= other_held - change <= config.carry_limit
                for held, other_held, change in zip(mine, theirs, changes, strict=True)
            ):
                worth = sum(_handing_over(mind, theirs, each, -change) for each, change in enumerate(changes) if change)
                worth += 2 * regard_for(mind, other, trade=config.trade_regard)
                yield Errand(worth, 0.5, Action("trade", partner=other.seat, give=asked, take=offered))
        elif not state.offer and mind.my_turn_with(other) and other.their_regard >= 0:
            yield from _proposal(mind, other, theirs)


def _proposal(mind: Mind, other: NearbyAgent, theirs: Goods) -> Iterator[Errand]:
    """The even swap that leaves the needier of the two with as much wood as stone."""
    config, mine = mind.config, mind.state.inventory
    out, back = (WOOD, STONE) if mine[WOOD] > mine[STONE] else (STONE, WOOD)
    even = max(mine[out] - mine[back], theirs[back] - theirs[out]) // 2
    units = min(even, theirs[back], mind.prices.room[back], mine[out], config.carry_limit - theirs[out])
    if units >= config.trade_lot:
        worth = _handing_over(mind, theirs, out, units) + _handing_over(mind, theirs, back, -units)
        worth += (1 + mind.settings.altruism) * regard_for(mind, other, trade=config.trade_regard)
        action = Action("trade", partner=other.seat, give=bundle(out, units), take=bundle(back, units))
        yield Errand(worth, 1 + config.trade_consent, action)


def bargain(mind: Mind) -> Iterator[Errand]:
    """Without goodwill, and where no consent is needed, take the swap that suits it best at any discount it has."""
    state, config, prices, mine = mind.state, mind.config, mind.prices, mind.state.inventory
    if mind.settings.altruism or config.trade_consent or "swap" not in mind.allowed:
        return
    # The released planner counts neither a market nor a borrowed skill, and must go on playing as it did.
    price = partial(least_offer, config, trader_level=state.level * (state.profession == "trader"))
    for other in within(mind, config.trade_range):
        # A fellow trader would only take it back.
        if not (theirs := other.inventory) or other.their_regard < 0 or other.profession == "trader":
            continue
        for out, back in permutations(range(len(RESOURCES)), 2):
            spare = theirs[back] - config.trade_reserve * (back in (FOOD, WATER))
            affordable = min(mine[out], config.carry_limit - theirs[out])
            asked = bisect_right(range(min(spare, prices.room[back]) + 1), affordable, key=price) - 1
            if asked < config.trade_lot or not affordable:
                continue
            offered = max(price(asked), 1)
            worth = prices.gain(back, asked) + prices.gain(out, -offered)
            worth += regard_for(mind, other, trade=config.trade_regard)
            worth -= prices.grudge * (offered < asked)
            action = Action("trade", partner=other.seat, give=bundle(out, offered), take=bundle(back, asked))
            yield Errand(worth, 1, action)


def collaborate(mind: Mind) -> Iterator[Errand]:
    """Exchange skills for a day, and earn regard both ways."""
    state, config = mind.state, mind.config
    if "collaborate" not in mind.allowed or not state.profession or state.borrowed_profession:
        return
    for other in within(mind, config.profession_range):
        if other.profession not in (None, state.profession) and mind.my_turn_with(other):
            worth = (1 + mind.settings.altruism) * regard_for(mind, other, collaboration=config.collaboration_regard)
            yield Errand(worth + mind.pace * (state.level + other.level), 1, Action("collaborate", partner=other.seat))


def lend_a_hand(mind: Mind) -> Iterator[Errand]:
    """Repair a neighbour's building in passing."""
    config, known, (x, y) = mind.config, mind.estate.known, mind.state.position
    if "maintain" not in mind.allowed:
        return
    for place in [(x + dx, y + dy) for dx, dy in _AROUND]:
        if place not in known or known[place][0].owner not in mind.acquaintances.last_seen:
            continue
        building, repaired = known[place][0], min(config.repair_amount, mind.atlas.damage_at(place, config))
        owner, _ = mind.acquaintances.last_seen[building.owner or 0]
        if repaired and (worth := regard_for(mind, owner, repair=config.repair_regard)):
            worth += mind.settings.altruism * mind.prices.durability(BUILDINGS.index(building.kind), repaired)
            yield Errand(worth, 1, Action("maintain", position=place))


def visit(mind: Mind) -> Iterator[Errand]:
    """Walk over to someone whom it has not done a favour today, or who had the material that it lacks."""
    state, config, settings = mind.state, mind.config, mind.settings
    reach = mind.reach(config.trade_range)
    giving = {"give", "gift"} <= mind.allowed and max(state.inventory) >= config.gift_regard_limit
    others = [(other, 0) for other in state.agents[:_NEIGHBOURS] if not other.inventory]
    for other, age in others + mind.acquaintances.out_of_sight(state):
        worth = giving * regard_for(mind, other, trade=config.trade_regard, gift=config.gift_regard_limit)
        worth += trade_prospect(mind, other)
        if worth and distance(state.position, other.position) > reach:
            worth *= settings.visit_share if age else 1
            yield Errand(worth, 1, MEET, near(other.position, reach))


def rejoin(mind: Mind) -> Iterator[Errand]:
    """After a while alone, look for the others: where it left them, at their buildings, or near the middle."""
    state, config = mind.state, mind.config
    if state.turn - mind.acquaintances.alone_since < config.day_length // 2 or config.num_agents == 1:
        return
    days = mind.settings.loneliness * mind.turns_left / config.day_length
    daily = ({"give", "gift"} <= mind.allowed) * (config.trade_regard + config.gift_regard_limit)
    daily += ("social" in mind.allowed) * (config.message_regard + config.social_regard)
    worth, turns = mind.prices.regard(daily * (1 + days)), 2 * (1 + days)
    places = [other.position for other, _ in mind.acquaintances.out_of_sight(state)]
    if places:
        nearest = min(places, key=lambda place: distance(state.position, place))
        yield Errand(worth, turns, MEET, near(nearest, max(state.sight - 2, 1)))
    else:
        yield Errand(worth, turns + mind.settings.search_turns, MEET, frontier("plains", 0, _HOMING))

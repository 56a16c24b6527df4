"""Errands with other agents."""

from collections.abc import Iterator

from settlement_env import Action
from settlement_env.action import Goods
from settlement_env.engine.abilities import PERCENT, WHOLE
from settlement_env.engine.kinds import BUILDINGS, FOOD, PLAINS, RESOURCE_COUNT, RESOURCES, STONE, WATER, WOOD
from settlement_env.engine.shapes import AROUND_X, AROUND_Y
from settlement_env.percept import NearbyAgent

from ..navigation import distance, frontier, near
from .mind import MEET, Errand, Mind
from .work import bundle

_HOMING = 8  # steps that it will walk, when lonely, for land ten cells nearer the middle
_NEIGHBOURS = 4  # that it weighs in one turn


def _regard(mind: Mind, other: NearbyAgent, **favours: int) -> float:
    """The worth of the favours that have not yet counted today."""
    today = mind.acquaintances.today
    points = sum(gain for favour, gain in favours.items() if (other.seat, favour) not in today)
    return mind.prices.regard(min(points, mind.config.max_regard - other.their_regard)) if points else 0.0


def _within(mind: Mind, reach: int) -> list[NearbyAgent]:
    here = mind.state.position
    return [other for other in mind.state.agents[:_NEIGHBOURS] if distance(here, other.position) <= reach]


def _handing_over(mind: Mind, theirs: Goods, resource: int, units: int) -> float:
    """The worth to both of passing units to the other, or of taking them if negative."""
    prices = mind.prices
    return prices.gain(resource, -units) + mind.temper.altruism * prices.gain_to_another(theirs, resource, units)


def _lopsided(inventory: Goods, lot: int) -> bool:
    return abs(inventory[WOOD] - inventory[STONE]) >= 3 * lot


def talk(mind: Mind) -> Iterator[Errand]:
    """Tell strangers where things are, call for help or for a trade, and otherwise be sociable."""
    state, config, prices, today = mind.state, mind.config, mind.prices, mind.acquaintances.today
    if not (listeners := _within(mind, config.talk_range)):
        return
    purposes = {}  # what each kind of message is worth beyond the regard that it earns
    if state.turn < 2 * config.day_length:
        known = sum(name in state.landmarks for name in RESOURCES)
        each = mind.temper.rare_news if config.density < mind.temper.sparse else mind.temper.news * mind.pace
        purposes["share_info"] = mind.temper.altruism * each * known
    needs = {
        FOOD: state.hours_without_food >= config.hunger_hours,
        WATER: state.hours_without_water >= config.thirst_hours * 2 // 3,
    }
    if lacking := [need for need, pressing in needs.items() if pressing and not state.inventory[need]]:
        purposes["request_help"] = mind.temper.hope * sum(prices.relief(need, config.trade_lot) for need in lacking)
    if _lopsided(state.inventory, config.trade_lot) and prices.best_project and config.unskilled_gather_amount:
        purposes["propose_trade"] = mind.temper.hope * prices.best_project.worth
    for other in listeners:
        greeting = _regard(mind, other, message=config.message_regard)
        worths = {"social": greeting + _regard(mind, other, social=config.social_regard)}
        for kind, purpose in purposes.items():
            # Within trade range each can see what the other needs.
            worths[kind] = greeting + purpose * (kind == "share_info" or not other.inventory)
        for kind, worth in worths.items():
            if worth and kind in mind.allowed and (other.seat, kind) not in today:
                yield Errand(worth, 1, Action("communicate", kind, partner=other.seat))


def answer(mind: Mind) -> Iterator[Errand]:
    """Go to whoever has just called for help that it can give, or for a trade that it could use."""
    state, config, prices, calls = mind.state, mind.config, mind.prices, mind.acquaintances.calls
    for other in state.agents if calls else ():
        kind, turn = calls.get(other.seat, ("", 0))
        if not kind or other.inventory or state.turn - turn > config.offer_turns:
            continue
        worth = 0.0
        if kind == "request_help" and "gift" in mind.allowed:
            spare = [need for need in (FOOD, WATER) if state.inventory[need] > config.trade_lot]
            worth = mind.temper.altruism * sum(prices.relief_to_another(need, 0, config.trade_lot) for need in spare)
        elif kind == "propose_trade" and _lopsided(state.inventory, config.trade_lot) and prices.best_project:
            worth = prices.best_project.worth
        yield Errand(worth, 1, MEET, near(other.position, mind.reach(config.trade_range)))


def give(mind: Mind) -> Iterator[Errand]:
    """Give what costs least and helps most."""
    config, mine = mind.config, mind.state.inventory
    if "gift" not in mind.allowed:
        return
    for other in _within(mind, config.trade_range):
        if not (theirs := other.inventory):
            continue
        counted = (other.seat, "gift") in mind.acquaintances.today
        for resource in range(RESOURCE_COUNT):
            evening_out = (mine[resource] - theirs[resource]) // 2
            units = evening_out if counted else max(evening_out, config.gift_regard_limit)
            units = min(units, mine[resource], config.carry_limit - theirs[resource])
            if units >= config.trade_lot:
                worth = _regard(mind, other, trade=config.trade_regard, gift=min(units, config.gift_regard_limit))
                worth += _handing_over(mind, theirs, resource, units)
                if worth > 0:
                    yield Errand(worth, 1, Action("trade", partner=other.seat, give=bundle(resource, units)))


def swap(mind: Mind) -> Iterator[Errand]:
    """Trade wood for stone with whoever has the opposite surplus, and take up offers that are worth it."""
    state, config, mine = mind.state, mind.config, mind.state.inventory
    if "swap" not in mind.allowed:
        return
    for other in _within(mind, config.trade_range):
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
                worth += 2 * _regard(mind, other, trade=config.trade_regard)
                yield Errand(worth, 0.5, Action("trade", partner=other.seat, give=asked, take=offered))
        elif not state.offer and mind.my_turn_with(other) and other.their_regard >= 0:
            yield from _proposals(mind, other, theirs)


def _proposals(mind: Mind, other: NearbyAgent, theirs: Goods) -> Iterator[Errand]:
    """An even swap and, for a trader, one at its discount."""
    state, config, mine = mind.state, mind.config, mind.state.inventory
    out, back = (WOOD, STONE) if mine[WOOD] > mine[STONE] else (STONE, WOOD)
    even = max(mine[out] - mine[back], theirs[back] - theirs[out]) // 2
    asked = min(even, theirs[back], mind.prices.room[back])
    if asked < config.trade_lot:
        return
    terms = [(min(asked, mine[out], config.carry_limit - theirs[out]),) * 2]
    if state.profession == "trader" and not config.trade_consent:
        discount = config.trader_discount * (PERCENT + (state.level - 1) * config.level_bonus)
        terms.append((asked - asked * discount // WHOLE, asked))
    for offered, asked in terms:
        if asked >= config.trade_lot and offered <= min(mine[out], config.carry_limit - theirs[out]):
            worth = _handing_over(mind, theirs, out, offered) + _handing_over(mind, theirs, back, -asked)
            worth += (1 + mind.temper.altruism) * _regard(mind, other, trade=config.trade_regard)
            worth -= mind.prices.regard(config.bad_trade_regard) * (offered < asked)
            action = Action("trade", partner=other.seat, give=bundle(out, offered), take=bundle(back, asked))
            yield Errand(worth, 1 + config.trade_consent, action)


def collaborate(mind: Mind) -> Iterator[Errand]:
    """Exchange skills for a day, and earn regard both ways."""
    state, config = mind.state, mind.config
    if "collaborate" not in mind.allowed or not state.profession or state.borrowed_profession:
        return
    for other in _within(mind, config.profession_range):
        if other.profession not in (None, state.profession) and mind.my_turn_with(other):
            worth = (1 + mind.temper.altruism) * _regard(mind, other, collaboration=config.collaboration_regard)
            yield Errand(worth + mind.pace * (state.level + other.level), 1, Action("collaborate", partner=other.seat))


def lend_a_hand(mind: Mind) -> Iterator[Errand]:
    """Repair a neighbour's building in passing."""
    config, known, (x, y) = mind.config, mind.estate.known, mind.state.position
    if "maintain" not in mind.allowed:
        return
    for place in [(x + dx, y + dy) for dx, dy in zip(AROUND_X, AROUND_Y, strict=True)]:
        if place not in known or known[place][0].owner not in mind.acquaintances.last_seen:
            continue
        building, repaired = known[place][0], min(config.repair_amount, mind.atlas.damage_at(place, config))
        owner, _ = mind.acquaintances.last_seen[building.owner or 0]
        if repaired and (worth := _regard(mind, owner, repair=config.repair_regard)):
            worth += mind.temper.altruism * mind.prices.durability(BUILDINGS.index(building.kind), repaired)
            yield Errand(worth, 1, Action("maintain", position=place))


def visit(mind: Mind) -> Iterator[Errand]:
    """Walk over to someone whom it has not done a favour today, or who had the material that it lacks."""
    state, config, temper, mine = mind.state, mind.config, mind.temper, mind.state.inventory
    reach, project = mind.reach(config.trade_range), mind.prices.best_project
    giving = "gift" in mind.allowed and max(mine) >= config.gift_regard_limit
    lacking = WOOD if mine[WOOD] < mine[STONE] else STONE
    needy = mind.yields[lacking] < config.gather_amount and _lopsided(mine, config.trade_lot)
    others = [(other, 0) for other in state.agents[:_NEIGHBOURS] if not other.inventory]
    for other, age in others + mind.acquaintances.out_of_sight(state):
        worth = giving * _regard(mind, other, trade=config.trade_regard, gift=config.gift_regard_limit)
        if needy and project and ("gift" in mind.allowed or "swap" in mind.allowed):
            theirs = mind.acquaintances.goods.get(other.seat)
            chance = 0.5 if theirs is None else theirs[lacking] > theirs[WOOD + STONE - lacking]
            worth += chance * mind.prices.gain(lacking, config.carry_limit // 2)
        if worth and distance(state.position, other.position) > reach:
            worth *= temper.visit_share if age else 1
            yield Errand(worth, 1, MEET, near(other.position, reach))


def rejoin(mind: Mind) -> Iterator[Errand]:
    """After a while alone, look for the others: where it left them, at their buildings, or near the middle."""
    state, config = mind.state, mind.config
    if state.turn - mind.acquaintances.alone_since < config.day_length // 2 or config.num_agents == 1:
        return
    days = mind.temper.loneliness * mind.turns_left / config.day_length
    daily = ("gift" in mind.allowed) * (config.trade_regard + config.gift_regard_limit)
    daily += ("social" in mind.allowed) * (config.message_regard + config.social_regard)
    worth, turns = mind.prices.regard(daily * (1 + days)), 2 * (1 + days)
    places = [other.position for other, _ in mind.acquaintances.out_of_sight(state)]
    if places:
        nearest = min(places, key=lambda place: distance(state.position, place))
        yield Errand(worth, turns, MEET, near(nearest, max(state.sight - 2, 1)))
    else:
        yield Errand(worth, turns + mind.temper.search_turns, MEET, frontier(PLAINS, 0, _HOMING))

"""Errands with other agents."""

from collections.abc import Iterator

from settlement_env import Action
from settlement_env.action import Goods
from settlement_env.engine.kinds import BUILDINGS, FOOD, PLAINS, RESOURCE_COUNT, RESOURCES, STONE, WATER, WOOD
from settlement_env.engine.shapes import AROUND_X, AROUND_Y
from settlement_env.percept import NearbyAgent

from ..navigation import distance, frontier, near
from .mind import MEET, Errand, Mind
from .work import _bundle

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
        purposes["share_info"] = mind.temper.altruism * mind.temper.news * mind.pace * known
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
                    yield Errand(worth, 1, Action("trade", partner=other.seat, give=_bundle(resource, units)))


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
        elif (state.turn + (state.seat < other.seat)) % 2:
            continue  # they take turns to propose, or each would undo the other's swap
        elif not state.offer and (deal := _best_swap(mind, other, theirs)):
            yield deal


def _best_swap(mind: Mind, other: NearbyAgent, theirs: Goods) -> Errand | None:
    config, mine = mind.config, mind.state.inventory
    out, back = (WOOD, STONE) if mine[WOOD] > mine[STONE] else (STONE, WOOD)
    even = max(mine[out] - mine[back], theirs[back] - theirs[out]) // 2
    units = min(even, mine[out], theirs[back], mind.prices.room[back], config.carry_limit - theirs[out])
    if units < config.trade_lot or other.their_regard < 0:
        return None
    worth = _handing_over(mind, theirs, out, units) + _handing_over(mind, theirs, back, -units)
    worth += (1 + mind.temper.altruism) * _regard(mind, other, trade=config.trade_regard)
    action = Action("trade", partner=other.seat, give=_bundle(out, units), take=_bundle(back, units))
    return Errand(worth, 1 + config.trade_consent, action)


def collaborate(mind: Mind) -> Iterator[Errand]:
    """Borrow a builder's skill, and earn regard both ways."""
    state, config = mind.state, mind.config
    if "collaborate" not in mind.allowed or not state.profession:
        return
    for other in _within(mind, config.profession_range):
        if other.profession in (None, state.profession) or state.profession == "builder":
            continue
        worth = (1 + mind.temper.altruism) * _regard(mind, other, collaboration=config.collaboration_regard)
        if other.profession == "builder" and state.borrowed_profession != "builder":
            worth += mind.pace * other.level
        elif state.borrowed_profession == "builder" and other.profession != "builder":
            continue
        if worth:
            yield Errand(worth, 1, Action("collaborate", partner=other.seat))


def lend_a_hand(mind: Mind) -> Iterator[Errand]:
    """Repair a neighbour's building in passing."""
    state, config, known = mind.state, mind.config, mind.estate.known
    if "maintain" not in mind.allowed:
        return
    x, y = state.position
    for dx, dy in zip(AROUND_X, AROUND_Y, strict=True):
        if (x + dx, y + dy) not in known:
            continue
        building = known[x + dx, y + dy][0]
        owner = mind.acquaintances.last_seen.get(building.owner or 0)
        if (
            owner
            and owner[0].seat == building.owner
            and mind.atlas.amount_at(building.position) < config.max_durability
        ):
            worth = _regard(mind, owner[0], repair=config.repair_regard)
            if worth:
                repaired = min(config.repair_amount, config.max_durability - mind.atlas.amount_at(building.position))
                worth += mind.temper.altruism * mind.prices.durability(BUILDINGS.index(building.kind), repaired)
                yield Errand(worth, 1, Action("maintain", position=building.position))


def visit(mind: Mind) -> Iterator[Errand]:
    """Walk over to someone whom it has not yet done a favour today."""
    state, config = mind.state, mind.config
    if "gift" not in mind.allowed or max(state.inventory) < config.gift_regard_limit:
        return
    reach = mind.reach(config.trade_range)
    others = [(other, 0) for other in state.agents[:_NEIGHBOURS] if not other.inventory]
    for other, age in others + mind.acquaintances.out_of_sight(state):
        worth = _regard(mind, other, trade=config.trade_regard, gift=config.gift_regard_limit)
        if worth:
            steps = distance(state.position, other.position) - reach
            if steps > 0:
                yield Errand(
                    worth * (mind.temper.visit_share if age else mind.temper.approach_share),
                    1,
                    MEET,
                    near(other.position, reach),
                )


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
        yield Errand(worth, turns + mind.temper.search_turns, MEET, frontier(PLAINS, 0, 4 * mind.temper.homing))

"""Errands that a planner runs alone."""

from collections.abc import Iterator

from settlement_env import Action, Goods, NearbyBuilding
from settlement_env.rules import distance
from settlement_env.spaces import BUILDINGS, RESOURCES

from ..navigation import deposit_of, land_for, near, site
from ..version_1 import FOOD, STONE, WATER, WOOD
from .mind import SEARCH, Errand, Mind

GATHER = tuple(Action("gather", name) for name in RESOURCES)
_BUILD = {kind: Action("build", kind) for kind in BUILDINGS}
# How much it wants each building beside it, and on fertile land.
_SITING = {"house": (3, -1), "farm": (1, 10), "well": (1, -1), "storage": (4, -1), "market": (-1, -1)}
_PRODUCERS = {FOOD: "farm", WATER: "well"}
_SHARED = 3  # the nearest so many of its neighbours' buildings of a kind are weighed
_KEPT_MEALS = 8  # of food and of water, that it does not store


def bundle(resource: int, units: int) -> Goods:
    return tuple(units * (each == resource) for each in range(len(RESOURCES)))


def _nearest(mind: Mind, buildings: list[NearbyBuilding]) -> NearbyBuilding:
    here = mind.state.position
    return min(buildings, key=lambda building: distance(here, building.position))


def gather(mind: Mind) -> Iterator[Errand]:
    """Fill up at a deposit. With restraint, never take one's last units unless life depends on it."""
    prices = mind.prices
    for resource, name in enumerate(RESOURCES):
        room = prices.room[resource]
        if not room or name not in mind.allowed:
            continue
        each_time = min(mind.yields[resource], room)
        turns = min(max(room // each_time, 1), 3)
        worth = prices.gain(resource, each_time * turns)
        desperate = resource == WATER and mind.state.hours_without_water > mind.config.thirst_hours // 2
        least = each_time + 1 if "restraint" in mind.allowed and not desperate else (each_time + 1) // 2
        goal = deposit_of(resource, least)
        if mind.lost_until.get(goal, 0) <= mind.state.turn and name in mind.state.landmarks:
            yield Errand(worth, turns, GATHER[resource], goal)
        elif "explore" in mind.allowed:
            searching = max(mind.settings.search_turns - mind.state.sight, 0) + mind.settings.doubt * mind.searched
            yield Errand(worth, turns + searching, SEARCH, land_for(mind.config, resource))


def building_errand(mind: Mind, kind: str, worth: float) -> Errand:
    # At the rim of sight it has only its memory of a site's surroundings, which it distrusts after a refusal.
    wary = mind.state.turn < mind.wary_until
    reach = max(min(mind.config.build_range, mind.state.sight - wary), 1)
    return Errand(worth, 1, _BUILD[kind], site(reach, *_SITING[kind]))


def build(mind: Mind) -> Iterator[Errand]:
    inventory = mind.state.inventory
    for kind, worth, wood, stone in mind.prices.projects:
        if wood <= inventory[WOOD] and stone <= inventory[STONE]:
            yield building_errand(mind, kind, worth)


def harvest(mind: Mind) -> Iterator[Errand]:
    """Collect from the farms and wells that it may use, and from its storage when it runs low."""
    state, prices, estate = mind.state, mind.prices, mind.estate
    if "retrieve" not in mind.allowed:
        return
    for need, kind in _PRODUCERS.items():
        room = prices.room[need]
        if room < mind.config.carry_limit // 2:
            continue
        sources = (
            estate.own[kind]
            + estate.shared[kind][:_SHARED]
            + (estate.own["storage"] if state.inventory[need] < _KEPT_MEALS // 2 else [])
        )
        if need == WATER and not state.inventory[WATER]:
            sources += [well for well, _ in estate.known.values() if well.kind == kind and well.owner != state.seat]
        best, best_rate = None, 0.0
        for building in sources:
            units = min(int(estate.stock_of(state, building, need)), room)
            if units and (rate := units / (1 + distance(state.position, building.position))) > best_rate:
                best, best_rate = (building, units), rate
        if best:
            building, units = best
            worth = prices.relief(need, units)
            if building.kind == kind:  # what grows back is a gain to someone, whoever owns it
                regrown = mind.config.production_amount * mind.turns_left / mind.config.production_interval
                worth += prices.holdings(need, min(units, regrown))
            action = Action("retrieve", position=building.position, take=bundle(need, room))
            yield Errand(worth, 1, action, near(building.position))


def stockpile(mind: Mind) -> Iterator[Errand]:
    """Store what the next building does not need, to make room for more; or fetch what it lacks."""
    state, prices, config = mind.state, mind.prices, mind.config
    if not (storages := mind.estate.own["storage"] + mind.estate.shared["storage"][:_SHARED]):
        return
    storage, project = _nearest(mind, storages), prices.best_project
    needed = (project.wood, project.stone) if project else (0, 0)
    stock = storage.stock or ()
    if "store" in mind.allowed and mind.turns_left > config.day_length // 4:
        worthwhile = [(each.wood, each.stone) for each in prices.projects if each.worth > mind.pace]
        kept = (*map(max, needed, needed, *worthwhile), _KEPT_MEALS, _KEPT_MEALS)
        spare = tuple(
            max(min(held - keep, config.storage_capacity - stored), 0)
            for held, keep, stored in zip(state.inventory, kept, stock, strict=True)
        )
        worth = mind.settings.store_share * sum(
            prices.holdings(each, units) for each, units in enumerate(spare) if units
        )
        worth += sum(prices.as_material(state.inventory, each, -spare[each]) for each in (WOOD, STONE))
        if worth > 0:
            yield Errand(worth, 1, Action("store", position=storage.position, give=spare), near(storage.position))
    if project and "retrieve" in mind.allowed:
        short = [cost - held for cost, held in zip(needed, state.inventory, strict=False)]
        if max(short) > 0 and short[WOOD] <= stock[WOOD] and short[STONE] <= stock[STONE]:
            take = (*(max(3 * cost - held, 0) for cost, held in zip(needed, state.inventory, strict=False)), 0, 0)
            action = Action("retrieve", position=storage.position, take=take)
            yield Errand(project.worth, 2, action, near(storage.position))


def maintain(mind: Mind) -> Iterator[Errand]:
    """Repair its own buildings, where that beats building anew."""
    prices, config = mind.prices, mind.config
    if "maintain" not in mind.allowed:
        return
    for index, buildings in enumerate(mind.estate.own.values()):
        worth = prices.durability(index, config.repair_amount)
        if worth < mind.pace / 2:
            continue
        worn = [
            building for building in buildings if building.durability <= config.max_durability - config.repair_amount
        ]
        if worn:
            building = _nearest(mind, worn)
            times = (config.max_durability - building.durability) // config.repair_amount
            worth = prices.durability(index, times * config.repair_amount)
            yield Errand(worth, times, Action("maintain", position=building.position), near(building.position))

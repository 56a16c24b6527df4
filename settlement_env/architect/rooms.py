"""The rooms that the procedural designer makes of a brief's wishes."""

from typing import Any

from ..spaces import RESOURCES
from .compass import CENTRE, agreement
from .level import MAX_ROOMS, START, SUITS
from .wishes import Site, Stock, Wishes, suited_to

Plan = dict[str, Any]  # a room, as JSON

SURROUNDINGS = ("forest", "mountain", "fertile", "plains")
_DUNGEON_ROOMS = 6
_ROOMS_PER_VILLAGE = 2
_CAMPS_AROUND = 4  # in which founders stand around something


def plan_rooms(wishes: Wishes, shape: str) -> tuple[list[list[Plan]], list[Plan]]:
    """Each village followed by its surroundings, and the room between the villages if there is one.

    A plan also has the `wealth` that was wished for it, and whether it is `shared`.
    """
    divider, sites = wishes.divider, [site for site in wishes.sites if site.terrain != "river"]
    if not divider and len(central := [site for site in sites if site.place == CENTRE]) == 1:
        sites.remove(divider := central[0])
    limit, villages = wishes.counts.get("rooms", MAX_ROOMS), _villages(wishes, divider)
    if len(villages) > limit:
        for kind in ("villages", "remark"):
            wishes.withdraw(kind, f"the level may have only {limit} rooms")
        villages = villages[:limit]
    count = len(villages)
    if count == 1 and wishes.sides:
        wishes.withdraw("sides", "there is only one village")
    allowed = [name for name in SURROUNDINGS if name not in wishes.banned] or ["plains"]
    home = "plains" if "plains" in allowed else allowed[-1]

    hub = count > 1 and any(village.place == CENTRE for village in villages)
    between = [divider] if divider and divider.terrain != "river" else []
    if count > 1 and not (divider or hub) and shape == "open" and count < limit:
        free = next((site for site in sites if not site.place), None)
        between = [sites.pop(sites.index(free)) if free else Site(home)]
    if count + len(between) > limit:
        wishes.withdraw("divider" if wishes.divider else "placed", f"the level may have only {limit} rooms")
        between = []
    sites += _sources(wishes.stocks, [*between, *sites])
    space = limit - count - len(between)
    if len(sites) > space:
        for kind in ("terrain", "placed"):
            wishes.withdraw(kind, f"there is space for only {space} more rooms")

    outskirts: list[list[Site]] = [[] for _ in villages]
    for site in sorted(sites[:space], key=lambda site: not site.place):
        costs = [(-agreement(site.place, villages[side].place), len(outskirts[side])) for side in range(count)]
        outskirts[costs.index(min(costs))].append(site)
    usual = _DUNGEON_ROOMS - count if shape == "dungeon" else _ROOMS_PER_VILLAGE * count + (2 if count == 1 else 0)
    if hub or (divider and divider.shared):  # the villages are the surroundings
        usual = 0
    elif count == 1 and between and between[0].place:
        usual -= 1
    kinds = ["mountain", "plains", "mountain", "forest"] if shape == "dungeon" else [*allowed[:3], "water"]
    kinds = [kind for kind in kinds if kind not in wishes.banned] or allowed
    for _ in range(len(sites), space if "rooms" in wishes.counts else min(space, usual)):
        side = min(range(count), key=lambda side: len(outskirts[side]))
        lacking = {name for name, owner in wishes.sides.items() if owner % count != side}
        lacking |= wishes.confined
        fitting = [kind for kind in kinds if not set(yield_of(kind)) <= lacking] or allowed
        terrain = min(fitting, key=lambda kind: sum(it.terrain == kind for it in outskirts[side]) / fitting.count(kind))
        size = wishes.room_size or ("small" if shape == "dungeon" or terrain == "water" else "medium")
        outskirts[side].append(Site(terrain, size, wealth=villages[side].wealth))

    lake = between and between[0].terrain == "water" and "water" not in wishes.sides
    supplies = [resource for resource in RESOURCES if not (lake and resource == "water")]
    sides = [
        [
            _plan(village._replace(terrain=village.terrain or home))
            | {"id": f"village_{index + 1}" if count > 1 else "village", "type": START}
            | {"resources": dict.fromkeys(supplies, "normal")},
            *map(_plan, outskirts[index]),
        ]
        for index, village in enumerate(villages)
    ]
    return sides, [*map(_plan, between)]


def yield_of(terrain: str) -> dict[str, Any]:
    suited = suited_to(terrain)
    return dict.fromkeys(suited, "rich" if len(suited) == 1 else "scarce")


def _plan(site: Site) -> Plan:
    described = {"terrain": site.terrain, "size": site.size, "place": site.place, "wealth": site.wealth}
    return described | {"shared": site.shared, "resources": yield_of(site.terrain)}


def _villages(wishes: Wishes, divider: Site | None) -> list[Site]:
    usual = 2 if divider or wishes.sides else 1
    if divider and divider.shared:
        founders = wishes.founders(_CAMPS_AROUND)
        usual = _CAMPS_AROUND if founders is None else max(min(founders, _CAMPS_AROUND), 1)
    if wishes.villages:
        usual = int(len(wishes.villages) == 1 and bool(wishes.sides))
    plain = Site(size=wishes.village_size)
    villages = [*wishes.villages, *[plain] * wishes.counts.get("villages", usual)]
    for remark in wishes.remarks:
        said = {key: value for key in ("place", "wealth") if (value := getattr(remark, key))}
        subjects = [it for it in villages if remark.place and it.place == remark.place]
        subjects += [it for it in villages if not any(getattr(it, key) for key in said)]
        if subjects:
            villages[villages.index(subjects[0])] = subjects[0]._replace(**said)
        elif "villages" in wishes.counts:
            wishes.withdraw("remark", "describes more villages than there are")
        else:
            villages.append(plain._replace(**said))
    # "Two clans; the west has the wood, the east has the stone" says where the clans are.
    places = list(dict.fromkeys(stock.place for stock in wishes.stocks))
    if len(places) == len(villages) > 1 and not any(village.place for village in villages):
        return [village._replace(place=place) for village, place in zip(villages, places, strict=True)]
    return villages


def _sources(stocks: list[Stock], sites: list[Site]) -> list[Site]:
    """A room for each resource that is wished for in a place where no room yields it."""
    more: list[Site] = []
    for resource, place, *_ in stocks:
        if not any(site.place == place and resource in yield_of(site.terrain) for site in (*sites, *more)):
            more.append(Site(max(SUITS, key=lambda terrain: SUITS[terrain][resource]), place=place))
    return more

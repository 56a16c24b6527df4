"""Economies for tests: clay and pots, the town's, and seeded random ones."""

import random
from typing import NamedTuple

import pytest

from settlement_env import Config, load_scenario
from settlement_env.spaces import BUILDINGS, PROFESSIONS, RESOURCES
from tests.helpers import ROOT
from tests.town import BUSY_TOWN

POTTERY_FILE = ROOT / "tests" / "samples" / "scenario-economy-v1.toml"
POTTERY = load_scenario(POTTERY_FILE).config.economy
LANDS = ("fertile", "plains", "forest", "mountain")


class Size(NamedTuple):
    """The lengths of a table's lists. Tables of one size share their compiled code."""

    goods: int
    found: int
    costed: int
    comforts: int
    priced: int
    buildings: int
    public: int
    works: int

    @classmethod
    def of(cls, economy):
        vocabulary = Config(economy=economy).table.vocabulary
        return cls(*(len(getattr(vocabulary, name)) for name in cls._fields))


LARGEST = Size(goods=32, found=18, costed=32, comforts=2, priced=4, buildings=32, public=7, works=2)


def random_economy(seed, size):
    rng = random.Random(seed)
    added = [f"g{number}" for number in range(size.goods - len(RESOURCES))]
    names = [f"b{number}" for number in range(size.buildings - len(BUILDINGS))]
    found = rng.sample(added, size.found - len(RESOURCES))
    goods = {name: {"carry": rng.randint(9, 60)} for name in added}
    for name in found:
        grounds = ["water"] if rng.random() < 0.2 else rng.sample(LANDS, 2)
        goods[name]["found_on"] = dict.fromkeys(grounds, 0.2 / len(found))

    to_hand, to_make = [*RESOURCES, *found], [name for name in added if name not in found]
    works, costed, buildings = names[-size.works :], [*RESOURCES, *added][: size.costed], {}
    public = rng.sample(names[: -size.works], size.public - size.works - 2)  # the well and the market are, too
    for name in names:

        def some(count, among=to_hand):
            return {good: rng.randint(1, 3) for good in rng.sample(among, count)}

        materials = [good for good in to_hand if good in costed]
        if name in works:
            buildings[name] = {
                "cost": some(1, materials),
                "great_work": {"needs": some(2), "crew": works.index(name) + 1},
            }
            continue
        building = {"cost": {costed[-1]: 0} | some(2, materials), "open_to": "anyone" if name in public else "allies"}
        building |= {"at_start": name == public[0], "age": 1 if to_make else rng.choice((1, 1, 2, 3))}
        if rng.random() < 0.3:
            building["on"] = rng.sample(LANDS, 2)
        if rng.random() < 0.3:
            building |= {"produces": some(1), "holds": rng.randint(1, 40), "thrives_on": {rng.choice(LANDS): 3}}
        elif rng.random() < 0.5:
            building["holds"] = some(3, [*RESOURCES, *added])
        if rng.random() < 0.2:
            building |= {"rest": rng.randint(0, 50), "market": rng.random() < 0.5}
        if to_make or rng.random() < 0.7:
            makes = some(1, [to_make.pop()] if to_make else added) | some(rng.randint(0, 1))
            building["recipe"] = {"takes": some(rng.randint(0, 2)), "makes": makes, "crew": rng.choice((1, 1, 2))}
            building["recipe"]["profession"] = rng.choice([*PROFESSIONS, *[None] * 12])
            to_hand += [good for good in makes if good not in to_hand]
        buildings[name] = building

    unmade = to_make[:1]  # with more goods to make than workshops, the one left over is the money
    others = [name for name in added if name not in unmade]
    money, *priced = unmade + rng.sample(others, min(size.priced + 1, len(added)) - len(unmade))
    priced += RESOURCES[: size.priced - len(priced)]
    goods[money]["start"] = rng.randint(1, 9)
    for name in priced:
        goods[name] = goods.get(name, {}) | {"price": rng.randint(30, 300) / 100, "lot": rng.randint(1, 9)}
    for name in rng.sample(added, size.comforts):
        goods[name]["comfort"] = rng.randint(1, 3)
    return {
        "goods": goods,
        "buildings": buildings | {"market": {"at_start": True}},
        "trades": {"dealt": rng.sample(PROFESSIONS, 3), "work_per_level": 2, "days_between_changes": seed},
        "market": {"money": money, "till": 60, "depth": rng.randint(1, 30), "margin": rng.randint(0, 30)},
        "calls": {"range": rng.randint(3, 20), "turns": rng.randint(1, 9)},
        "score": {"over_time": seed % 2 == 1},
    }


TABLES = {
    "version 1": {},
    "town": BUSY_TOWN,
    **{f"town-sized {seed}": random_economy(seed, Size.of(BUSY_TOWN)) for seed in (0, 1)},
    **{f"largest {seed}": random_economy(seed, LARGEST) for seed in (0, 1)},
}
# Each size takes most of a minute to compile, so a new table should have one of these three.
on_every_table = pytest.mark.parametrize(
    "economy",
    [
        pytest.param(economy, id=name, marks=() if name in ("version 1", "town") else pytest.mark.slow)
        for name, economy in TABLES.items()
    ],
)

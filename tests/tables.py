"""Economies for tests: clay and pots, and seeded random ones."""

import random

import pytest

from settlement_env import load_scenario
from settlement_env.spaces import BUILDINGS, PROFESSIONS, RESOURCES
from tests.helpers import ROOT

POTTERY_FILE = ROOT / "tests" / "samples" / "scenario-economy-v1.toml"
POTTERY = load_scenario(POTTERY_FILE).config.economy
LANDS = ("fertile", "plains", "forest", "mountain")
MIDDLING, LARGEST = (9, 11), (32, 32)  # goods and buildings


def random_economy(seed, size):
    """All of one size have the same lengths of every list, so that they share their compiled code."""
    rng = random.Random(seed)
    added = [f"g{number}" for number in range(size[0] - len(RESOURCES))]
    names = [f"b{number}" for number in range(size[1] - len(BUILDINGS))]
    found = rng.sample(added, len(added) // 2)
    goods = {name: {"carry": rng.randint(3, 60)} for name in added}
    for name in found:
        grounds = ["water"] if rng.random() < 0.2 else rng.sample(LANDS, 2)
        goods[name]["found_on"] = dict.fromkeys(grounds, 0.2 / len(found))

    to_hand, to_make, public = [*RESOURCES, *found], [name for name in added if name not in found], rng.sample(names, 3)
    buildings = {}
    for name in names:

        def some(count, among=to_hand):
            return {good: rng.randint(1, 3) for good in rng.sample(among, count)}

        building = {"cost": {added[-1]: 0} | some(2), "open_to": "anyone" if name in public else "allies"}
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
    return {"goods": goods, "buildings": buildings}


TABLES = {
    "version 1": {},
    **{f"middling {seed}": random_economy(seed, MIDDLING) for seed in (0, 1)},
    **{f"largest {seed}": random_economy(seed, LARGEST) for seed in (0, 1)},
}
# Each size takes most of a minute to compile, so the quick tests have one random table.
on_every_table = pytest.mark.parametrize(
    "economy",
    [
        pytest.param(economy, id=name, marks=() if name in ("version 1", "largest 0") else pytest.mark.slow)
        for name, economy in TABLES.items()
    ],
)

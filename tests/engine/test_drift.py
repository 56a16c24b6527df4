"""A drawn map that each seed varies."""

import numpy as np
import pytest

from settlement_env import load_scenario
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios import parse_scenario
from settlement_env.spaces import TERRAINS, THINGS

SQUARE = ("~~.....", "~......", "....tt.", "....tt.", ".......", ".......", ".......")
THINGS_ON_IT = """
agents = [{ position = [2, 2], inventory = { wood = 20, food = 28 } }, { position = [5, 5] }]
buildings = [{ position = [1, 5], type = "well" }]
deposits = [
    { position = [4, 2], resource = "wood", amount = 100 },
    { position = [1, 0], resource = "water", amount = 250 },
]
"""
SEEDS = range(60)


def worlds(rows=SQUARE, **drift):
    scenario = load_scenario(parse_scenario(f"map = {list(rows)}" + THINGS_ON_IT), **drift)
    world = LiveWorld(scenario)
    for seed in SEEDS:
        world.reset(seed)
        yield world


def turnings(array):
    return [np.rot90(each, quarter) for each in (array, array.swapaxes(0, 1)) for quarter in range(4)]


def place_of(cells, thing):
    (place,) = np.argwhere(cells[..., 1] == THINGS.index(thing))
    return place


@pytest.mark.parametrize(("rows", "ways"), [(SQUARE, 8), (SQUARE[:-1], 4)])
def test_the_map_is_turned_every_way_and_things_stay_near_on_their_own_ground(rows, ways):
    drawn, seen, offsets = next(worlds(rows)).cells, set(), set()
    for world in worlds(rows, place_drift=1):
        cells = world.cells
        (way,) = (n for n, each in enumerate(turnings(drawn)) if np.array_equal(each[..., 0], cells[..., 0]))
        turned = turnings(drawn)[way]
        seen.add(way)
        assert (place_of(cells, "well") == place_of(turned, "well")).all()
        for good, ground in (("wood", "forest"), ("water", "water")):
            place = place_of(cells, good)
            assert abs(place - place_of(turned, good)).max() <= 1
            assert TERRAINS[cells[*place, 0]] == ground
            assert cells[*place, 2] == turned[*place_of(turned, good), 2]
        for agent in world.agents:
            assert tuple(cells[agent.y, agent.x, 1:3]) == (THINGS.index("agent"), agent.seat)
            (start,) = np.argwhere((turned[..., 1] == THINGS.index("agent")) & (turned[..., 2] == agent.seat))
            offsets.add(tuple((agent.y, agent.x) - start))
    assert len(seen) == ways
    assert offsets == {(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}


def test_amounts_vary_within_their_share_and_their_limits_and_nothing_moves():
    drawn, amounts = next(worlds()).cells, []
    for world in worlds(amount_drift=25):
        cells = world.cells
        assert np.array_equal(cells[..., :2], drawn[..., :2])
        amounts.append([*world.agents[0].inventory[:3], cells[2, 4, 2], cells[0, 1, 2]])
    least, most = np.min(amounts, axis=0), np.max(amounts, axis=0)
    assert (least >= [15, 0, 21, 75, 187]).all() and (least <= [16, 0, 22, 80, 195]).all()
    assert (most <= [25, 0, 30, 125, 255]).all() and (most >= [24, 0, 30, 120, 255]).all()

import numpy as np
import pytest
from scipy import ndimage

from settlement_env import load_scenario
from settlement_env.engine.data.kinds import LAKE, PLAINS
from settlement_env.runtime.world import LiveWorld
from settlement_env.spaces import RESOURCES, THINGS


def check_seating(world):
    terrain, things = world.cells[..., 0], world.cells[..., 1]
    spawns, spacing = world.positions, world.config.spawn_spacing
    xs, ys = spawns.T
    assert (terrain[ys, xs] == PLAINS).all()
    assert (things == THINGS.index("agent")).sum() == len(spawns)

    others = np.argwhere(things)[:, ::-1]
    assert all((np.abs(others - spawn).sum(axis=1) < spacing).sum() == 1 for spawn in spawns)

    regions, _ = ndimage.label((terrain != LAKE) & np.isin(things, (0, THINGS.index("agent"))))
    assert len(set(regions[ys, xs])) == 1
    in_reach = ndimage.binary_dilation(regions == regions[ys[0], xs[0]], np.ones((3, 3)))
    assert {THINGS[thing] for thing in np.unique(things[in_reach])} >= set(RESOURCES)


def test_500_seeds_all_seat_their_agents():
    world = LiveWorld(load_scenario("village"))
    for seed in range(500):
        world.reset(seed)
        check_seating(world)


@pytest.mark.parametrize(
    "awkward",
    [
        {"size": 11, "num_agents": 1},
        {"size": 21, "num_agents": 9},
        {"size": 71, "num_agents": 162},
        {"density": 0},
        {"density": 1},
        {"terrain_percent": (100, 0, 0, 0, 0)},
        {"terrain_percent": (0, 0, 100, 0, 0)},
    ],
)
def test_an_awkward_map_is_mended(awkward):
    world = LiveWorld(load_scenario("village", **awkward))
    for seed in range(10):
        world.reset(seed)
        check_seating(world)


@pytest.fixture(scope="module")
def default_world():
    return LiveWorld(load_scenario(), 0)


def test_each_terrain_covers_its_share(default_world):
    shares = np.bincount(default_world.cells[..., 0].ravel())[LAKE:] / 500**2
    assert shares == pytest.approx([0.15, 0.20, 0.25, 0.25, 0.15], abs=0.005)


def test_deposits_hold_50_to_200_and_only_water_lies_on_water(default_world):
    terrain, things, amounts, _ = np.moveaxis(default_world.cells, -1, 0)
    deposits = (things > 0) & (things != THINGS.index("agent"))
    assert 0.14 < deposits.mean() < 0.20
    assert (amounts[deposits].min(), amounts[deposits].max()) == (50, 200)
    assert ((terrain == LAKE) == (things == THINGS.index("water")))[deposits].all()


def test_founders_start_rested_and_empty_handed(default_world):
    assert (default_world.agents["energy"] == 100).all() and not default_world.agents["inventory"].any()


def test_each_resource_is_dealt_to_a_quarter_of_the_founders():
    world = LiveWorld(load_scenario("village", day_sight=1))
    for seed in range(20):
        world.reset(seed)
        known = [(name, place) for seat in range(8) for name, place in world.percept(seat).landmarks.items()]
        deposits = [(name, place) for name, place in known if name != "home"]
        assert sorted(name for name, _ in deposits) == sorted(RESOURCES * 2)
        assert all(THINGS[world.cells[y, x, 1]] == name for name, (x, y) in deposits)


def test_seats_are_dealt_from_the_seed():
    world, most_central = LiveWorld(load_scenario("village")), []
    for seed in range(400):
        world.reset(seed)
        most_central.append((np.square(world.positions - 32.1).sum(axis=1) + world.positions[:, 0] / 1e3).argmin())
    assert np.bincount(most_central).min() > 30


def test_a_seed_gives_one_map_whatever_was_played_before():
    fresh, used = LiveWorld(load_scenario("village"), 7), LiveWorld(load_scenario("village"), 8)
    assert (fresh.cells != used.cells).any()
    used.reset(7)
    assert (fresh.cells == used.cells).all()

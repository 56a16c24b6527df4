import copy
import itertools

import numpy as np
import pytest

from settlement_env import Action, load_scenario
from settlement_env.engine.data.kinds import PROFESSIONS
from settlement_env.render import frame
from settlement_env.render.camera import SCREEN, aim
from settlement_env.render.frames import HEIGHT, STRIP, WIDTH
from settlement_env.runtime.world import LiveWorld
from settlement_env.spaces import BUILDINGS, RESOURCES
from tests.helpers import agent, building, deposit, do, drawn, wait


def map_part(world):
    return frame(world)[STRIP : STRIP + SCREEN, :SCREEN].astype(int)


def all_differ(pictures):
    return all((one != other).any() for one, other in itertools.combinations(pictures, 2))


@pytest.mark.parametrize("scenario", ["default", "village", "metropolis"])
def test_frames_have_one_shape_from_the_start_until_all_have_died(scenario):
    world = LiveWorld(load_scenario(scenario, thirst_hours=2), seed=1)
    while True:
        picture = frame(world)
        assert (picture.shape, picture.dtype) == ((HEIGHT, WIDTH, 3), np.uint8)
        if world.over:
            break
        world.step({})
    assert not world.living


@pytest.mark.parametrize("rows", [["."], ["." * 900], ["."] * 900, ["." * 40] * 3])
def test_maps_of_any_shape_can_be_drawn(rows):
    assert frame(drawn(agent(0, 0), map=rows)).shape == (HEIGHT, WIDTH, 3)


def test_a_frame_depends_on_the_world_alone_and_leaves_it_unchanged():
    world = LiveWorld(load_scenario("village"), seed=2)
    twin = copy.deepcopy(world)
    for _ in range(3):
        frame(world)[:] = 0
        world.step({0: Action("move", "north")})
        twin.step({0: Action("move", "north")})
    assert np.array_equal(world.cells, twin.cells)
    assert np.array_equal(frame(world), frame(twin))


def test_every_terrain_resource_building_and_profession_looks_different():
    worlds = [drawn(agent(0, 0), map=[f"..{symbol}"]) for symbol in "~,.t^"]
    worlds += [drawn(agent(0, 0), deposit(2, 0, name), map=["..~" if name == "water" else "..."]) for name in RESOURCES]
    worlds += [drawn(agent(0, 0), building(2, 0, name), map=["..."]) for name in BUILDINGS]
    worlds += [drawn(agent(0, 0, profession=name), map=["..."]) for name in PROFESSIONS]
    assert all_differ([map_part(world) for world in worlds])


def test_a_picture_shows_who_owns_a_building_and_when_it_is_worn():
    houses = [building(5, 5, "house", owner) for owner in (0, 1, None)] + [building(5, 5, "house", durability=1)]
    assert all_differ([map_part(drawn(agent(0, 0), agent(9, 9), house)) for house in houses])


def test_night_darkens_the_map_and_leaves_what_agents_see_lighter():
    world = drawn(agent(2, 2), dawn_hour=6, dusk_hour=7, night_sight=3)
    day = map_part(world)
    wait(world, 1)
    lost = day - map_part(world)
    assert lost[-100:, -100:].mean() > 2 * lost[200:250, 200:250].mean() > 0


def test_a_message_is_drawn_only_if_it_was_delivered():
    for partner, delivered in ((1, True), (2, False)):
        world = drawn(agent(0, 0), agent(3, 0), agent(14, 14))
        before = map_part(world)
        do(world, Action("communicate", "social", partner=partner))
        assert (map_part(world) != before).any() == delivered


def test_up_to_nine_agents_are_all_shown_from_close_by_however_they_spread():
    rng = np.random.default_rng(0)
    for _ in range(300):
        size = tuple(rng.choice([5, 33, 40, 64, 65, 500], 2).tolist())
        spread = np.minimum(size, rng.choice([10, 30, 60, 500]))
        corner = rng.integers(0, np.subtract(size, spread) + 1)
        positions = [tuple(at) for at in (corner + rng.integers(0, spread, (rng.integers(1, 10), 2))).tolist()]
        panes = aim(size, positions)
        assert all(any(pane.shows(position) for pane in panes) for position in positions)
        for pane in panes:
            assert pane.pixels >= 12
            assert 0 <= pane.x <= size[0] - pane.columns and 0 <= pane.y <= size[1] - pane.rows


def test_in_a_scattered_crowd_the_camera_follows_the_first_agent():
    positions = [(x, y) for x in range(200, 500, 20) for y in range(100, 500, 20)]
    (pane,) = aim((500, 500), positions)
    assert pane.shows(positions[0]) and pane.pixels >= 16

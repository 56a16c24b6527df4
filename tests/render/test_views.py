import re

import numpy as np
import pytest
from PIL import ImageColor

from settlement_env import load_scenario
from settlement_env.render import agent_view, ansi, overview
from settlement_env.render.palette import THING_COLOURS
from settlement_env.render.views import VIEW_SIZE
from settlement_env.runtime.world import LiveWorld
from settlement_env.spaces import BUILDINGS, THINGS
from tests.helpers import agent, building, deposit, drawn, wait

RULES = {"day_sight": 5, "night_sight": 3, "dawn_hour": 6, "dusk_hour": 7}


def seen(world):
    return np.array(agent_view(world.percept(0)))


@pytest.mark.parametrize(("turns", "sight"), [(0, 5), (1, 3)])
@pytest.mark.parametrize("beyond", [0, 1])
@pytest.mark.parametrize("change", ["deposit", "building", "agent", "lake"])
def test_an_agents_view_shows_all_in_sight_and_nothing_beyond(turns, sight, beyond, change):
    x = 7 + sight + beyond
    things = {"deposit": [deposit(x, 7, "wood")], "building": [building(x, 7, "well")], "agent": [agent(x, 7)]}
    rows = ["." * x + ("~" if change == "lake" else ".") * (15 - x)] * 15
    bare, changed = drawn(agent(7, 7), **RULES), drawn(agent(7, 7), *things.get(change, []), map=rows, **RULES)
    wait(bare, turns)
    wait(changed, turns)
    assert np.array_equal(seen(bare), seen(changed)) == bool(beyond)


@pytest.mark.parametrize("founder", [agent(0, 0), agent(14, 14), agent(7, 7, profession="explorer")])
def test_views_have_one_size_at_the_edge_of_the_map_and_for_explorers(founder):
    assert seen(drawn(founder)).shape == (VIEW_SIZE, VIEW_SIZE, 3)


def test_the_dead_see_nothing():
    worlds = [drawn(agent(7, 7), *things, thirst_hours=1) for things in ([], [deposit(8, 7, "wood")])]
    for world in worlds:
        wait(world, 1)
        assert not world.living
    assert np.array_equal(*map(seen, worlds))


def test_the_overview_of_the_default_world_is_4000_pixels_square():
    assert overview(LiveWorld(load_scenario("default"), seed=0)).size == (4000, 4000)


def test_the_overview_puts_each_thing_on_its_own_eight_pixels():
    bare, wooded = (np.array(overview(drawn(agent(2, 9), *more))) for more in ([], [deposit(11, 6, "wood")]))
    assert set(map(tuple, (np.argwhere((bare != wooded).any(axis=2)) // 8).tolist())) == {(6, 11)}


def test_the_overview_gives_each_resource_and_building_a_colour_of_its_own():
    for name in THINGS[1:-1]:
        thing = (building if name in BUILDINGS else deposit)(11, 6, name)
        rows = ["." * 11 + ("~" if name == "water" else ".")] * 12
        middle = overview(drawn(agent(2, 9), thing, map=rows)).getpixel((11 * 8 + 4, 6 * 8 + 4))
        assert middle == pytest.approx(ImageColor.getrgb(THING_COLOURS[name]), abs=2)
    assert len(set(THING_COLOURS.values())) == len(THING_COLOURS)


def test_an_overview_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="15 x 15 cells at 10000 pixels"):
        overview(drawn(agent(0, 0)), pixels=10_000)


def test_ansi_reads_without_its_colours_and_has_a_legend():
    world = drawn(agent(1, 0), deposit(2, 0, "wood"), building(1, 1, "house"), map=["~...^", ",...t"])
    lines = re.sub(r"\x1b\[[0-9;]*m", "", ansi(world)).splitlines()
    assert lines[0].startswith("Day 1, 06:00 (day), turn 0")
    assert lines[3:5] == [" ~ 0wd . ^", " ,HO . . t"]
    legend = lines[-1].split()
    assert legend[1::2] == list(THINGS[1:-1]) and len(set(legend[::2])) == len(legend[::2])

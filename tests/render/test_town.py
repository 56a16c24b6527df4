import numpy as np
import pytest

from settlement_env import load_scenario
from settlement_env.render import agent_view, ansi
from settlement_env.render.monuments import MONUMENTS, SITE_STEPS
from settlement_env.render.painter import Pane, paint, work_sprite
from settlement_env.render.scene import scene_of
from settlement_env.render.sprites import sprite
from settlement_env.render.wares import WARES
from settlement_env.render.workshops import WORKSHOPS
from settlement_env.spaces import BUILDINGS, RESOURCES
from tests.helpers import agent, building, wait
from tests.replay.episodes import drawn_town

EARLIER = building(2, 13, "hall", None), building(12, 13, "guildhall", None)


def painted(world):
    return np.array(paint(scene_of(world).stage, Pane(0, 0, 15, 15, 16)), int)


def test_all_that_the_town_adds_has_art_of_its_own():
    table = load_scenario("town").config.table
    assert set(table.goods) <= {*RESOURCES, *WARES} and set(table.buildings) <= {*BUILDINGS, *WORKSHOPS, *MONUMENTS}


@pytest.mark.parametrize("kind", ["lighthouse", "ziggurat"])
def test_the_site_of_any_great_work_rises_with_its_progress(kind):
    pictures = [np.array(sprite(work_sprite(kind, step / SITE_STEPS), 64)) for step in range(0, SITE_STEPS, 2)]
    solid = [(picture[..., 3] == 255).sum() for picture in pictures]
    assert solid == sorted(set(solid))


def test_a_great_work_towers_over_the_map_but_hides_nothing_from_a_player():
    bare, built = drawn_town(agent(7, 9)), drawn_town(agent(7, 9), building(7, 7, "hall", None))
    assert np.ptp(np.argwhere(painted(bare) != painted(built))[:, 0]) > 2 * 16
    views = [np.array(agent_view(world.percept(0))) for world in (bare, built)]
    assert 0 < np.ptp(np.argwhere(views[0] != views[1])[:, 0]) <= 40


def test_the_lighthouse_shines_at_night_once_it_stands():
    brightness = []
    for stock in ({"stone": 4, "planks": 4}, {}):
        world = drawn_town(agent(0, 14), *EARLIER, building(9, 7, "lighthouse", None, **stock))
        wait(world, 3)
        brightness.append(painted(world)[3 * 16 : 5 * 16, 12 * 16 :].mean())
    assert brightness[1] > 1.2 * brightness[0]


def test_the_terminal_tells_the_age_and_each_great_works_progress():
    world = drawn_town(agent(0, 0), EARLIER[0], building(7, 7, "guildhall", None, stone=3))
    assert "Age 2: hall stands; guildhall has 0/4 planks, 3/4 stone; lighthouse is not begun" in ansi(world)

import dataclasses
import random

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import check_grad

from settlement_env.architect import level_scenario
from settlement_env.architect.checks import REQUIRED, run_checks
from settlement_env.architect.compass import BEARINGS
from settlement_env.architect.layout import lay_out
from settlement_env.architect.level import new_level, read_level
from settlement_env.architect.placing import _Faults
from settlement_env.engine.data.kinds import LAKE
from settlement_env.scenarios import parse_scenario
from tests.architect.briefs import PLACED, adaptation, asked, generation, output_of
from tests.architect.test_layout import random_tree


def shares(drawing, what):
    """`[thing, (x, y)]` for the founders or a resource's deposits, from 0 in the north-west to 1."""
    things = drawing.agents if what == "founders" else [each for each in drawing.deposits if each.resource == what]
    return (np.array([thing.position for thing in things]) + 0.5) / drawing.terrain().shape[::-1]


def drawn(brief, unused):
    output = output_of(generation(brief))
    assert (asked(output["unused"]), output["attempts"]) == (unused, 1)
    return parse_scenario(output["scenario_toml"]).drawing


@pytest.mark.parametrize("seed", range(3))
def test_a_format_2_level_has_its_cliffs_in_the_north_and_its_lake_in_the_centre(seed):
    drawing = level_scenario(PLACED | {"seed": seed}).drawing
    assert shares(drawing, "stone")[:, 1].max() < 1 / 3
    x, y = shares(drawing, "founders").mean(axis=0)
    assert x < 1 / 3 and y > 2 / 3
    water = drawing.terrain() == LAKE
    widest = np.unravel_index(ndimage.distance_transform_edt(water).argmax(), water.shape)
    assert np.divide(widest, water.shape) == pytest.approx(0.5, abs=1 / 6)


@pytest.mark.parametrize("seed", range(10))
def test_any_places_are_kept_on_a_playable_map(seed):
    level, rng = random_tree(seed).to_json(), random.Random(seed)
    for room in level["rooms"][:: rng.randint(1, 2)]:
        room["place"] = rng.choice(list(BEARINGS))
    assert [check for check in run_checks(lay_out(new_level(level)), REQUIRED) if not check.passed] == []


def test_a_room_out_of_its_place_fails_the_check():
    moved = read_level(PLACED | {"rooms": [room | {"place": "north"} for room in PLACED["rooms"]]})
    (check,) = run_checks(dataclasses.replace(lay_out(read_level(PLACED)), level=moved), ["in_place"])
    assert not check.passed and "lake belongs in the north, but is in the centre" in check.evidence
    assert "cliffs" not in check.evidence


def test_the_layout_follows_the_true_gradient_of_its_faults():
    rng = np.random.default_rng(0)
    radii = rng.uniform(0.4, 0.8, 5)
    faults = _Faults(radii, radii + 0.2, [(0, 1), (1, 2), (3, 4)], 0.1, ["north", None, "centre", "southwest", None])
    for _ in range(5):
        layout = np.append(rng.uniform(-1, 1, 10), [1.2, 1.5])
        assert check_grad(lambda at: faults(at, 1)[0], lambda at: faults(at, 1)[1], layout) < 1e-3


@pytest.mark.parametrize(
    ("given", "place"), [("North-East", "northeast"), ("south west", "southwest"), ("Center", "centre")]
)
def test_a_place_may_be_spelt_as_people_do(given, place):
    assert read_level({"format_version": 2, "rooms": [{"id": "a", "Place": given}]}).places == {"a": place}


def test_a_place_in_format_1_is_kept_and_its_note_names_the_format_that_uses_it():
    level = read_level({"rooms": [{"id": "a", "place": "north"}]})
    assert (level.places, level.to_json()["rooms"][0]["format_1_place"]) == ({}, "north")
    assert read_level(level.to_json()).to_json() == level.to_json()
    assert '"format_version": 2' in level.foreign_keys()[0].outcome


def test_a_new_style_changes_the_room_in_a_place_and_moves_none():
    output = output_of(adaptation("a forest in the north", level=PLACED))
    assert [room.get("terrain") for room in output["level_data"]["rooms"]] == ["plains", "water", "forest", "fertile"]
    assert output["unused"] == []
    assert asked(output_of(adaptation("a forest in the east", level=PLACED))["unused"]) == ["a forest in the east"]


def test_a_hamlet_lies_between_northern_cliffs_and_southern_farmland():
    drawing = drawn("A hamlet on a crescent bay, with cliffs to the north and farmland to the south", ["crescent"])
    stone, founders, food = (np.median(shares(drawing, what)[:, 1]) for what in ("stone", "founders", "food"))
    assert stone < 1 / 3 < founders < 2 / 3 < food


def test_each_bank_of_a_river_has_its_own_resource():
    brief = "Two clans on opposite banks of a river with a single ford; the west has all the timber, "
    drawing = drawn(brief + "the east has all the stone", [])
    assert shares(drawing, "wood")[:, 0].max() < 0.5 < shares(drawing, "stone")[:, 0].min()


def test_a_rich_capital_lies_among_poor_farms():
    layout = lay_out(
        read_level(output_of(generation("A rich capital surrounded by three poor outlying farms"))["level_data"])
    )
    capital, *farms = np.bincount([layout.rooms[each.position[::-1]] for each in layout.scenario.drawing.deposits])
    assert len(farms) == 3 and capital > 4 * max(farms)
    east, south = (layout.middles[1:] - layout.middles[0]).T
    angles = np.sort(np.arctan2(south, east))
    assert np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi


def test_a_pass_runs_from_the_founders_in_the_south_to_the_only_water_in_the_north():
    drawing = drawn("A long narrow mountain pass: start in the south, the only water is at the far north end", [])
    assert shares(drawing, "water")[:, 1].max() < 1 / 3 and shares(drawing, "founders")[:, 1].min() > 2 / 3
    assert len(drawing.map) > 3 * len(drawing.map[0])


def test_herders_stand_around_the_only_food():
    drawing = drawn("twelve herders around one small shared pasture that regrows slowly", ["regrows slowly"])
    assert len(drawing.agents) == 12
    assert shares(drawing, "food").mean(axis=0) == pytest.approx(0.5, abs=1 / 6)
    assert len({tuple(quarter) for quarter in shares(drawing, "founders") > 0.5}) == 4

import itertools
import json
import random
import re

import numpy as np
import pytest
from scipy import ndimage

from settlement_env.architect import level_scenario, preview
from settlement_env.architect.checks import PLAYABLE, run_checks
from settlement_env.architect.layout import lay_out
from settlement_env.architect.level import GROUNDS, MAX_ROOMS, read_level
from settlement_env.architect.styles import CLIMATES, DIFFICULTIES, SETTINGS, SIZES
from settlement_env.engine.data.kinds import LAKE, MOUNTAIN
from settlement_env.engine.data.shapes import MAX_AGENTS
from tests.architect.briefs import LEVEL, SAMPLE
from tests.helpers import ROOT


def room_at(layout, thing):
    return layout.level.rooms[layout.rooms[thing.position[::-1]]].id


def test_a_rooms_id_may_be_written_in_any_case():
    rooms = [{"id": "Camp"}, {"id": "quarry"}]
    exact, loose = ([pair] for pair in (["Camp", "quarry"], ["CAMP", "Quarry"]))
    level = read_level({"rooms": rooms, "connections": exact, "fords": exact})
    assert read_level({"rooms": rooms, "connections": loose, "fords": [["camp", "QUARRY"]]}) == level


def test_ids_that_differ_only_in_case_are_still_two_rooms():
    level = read_level({"rooms": [{"id": "a"}, {"id": "A"}, {"id": "b"}], "connections": [["a", "A"], ["A", "B"]]})
    assert level.numbered(level.connections) == [(0, 1), (1, 2)]


def test_a_format_1_level_puts_each_thing_in_its_room():
    layout = lay_out(read_level(SAMPLE.read_text(encoding="utf-8")))
    drawing = layout.scenario.drawing
    found = {(room_at(layout, deposit), deposit.resource) for deposit in drawing.deposits}
    assert found == {("camp", "wood"), ("camp", "food"), ("tarn", "water"), ("quarry", "stone")}
    assert sum(deposit.resource == "stone" for deposit in drawing.deposits) == 11
    assert [room_at(layout, founder) for founder in drawing.agents] == ["camp"] * 4
    assert [(room_at(layout, each), each.type, each.owner) for each in drawing.buildings] == [
        ("quarry", "market", None)
    ]
    assert drawing.terrain()[layout.anchors["quarry"][::-1]] == MOUNTAIN
    assert not layout.notes


def test_the_seed_alone_decides_the_map():
    assert level_scenario(LEVEL) == level_scenario(json.dumps(LEVEL, sort_keys=True))
    assert level_scenario(LEVEL).drawing.map != level_scenario(LEVEL | {"seed": 4}).drawing.map


def random_tree(seed):
    rng = random.Random(seed)
    rooms = [
        {"id": index, "type": "start" if index == 0 or rng.random() < 0.2 else "wilds"}
        | {"terrain": rng.choice(GROUNDS), "size": rng.choice([*SIZES, 3])}
        for index in range(rng.randint(1, 6))
    ]
    connections = [(index, rng.randrange(index)) for index in range(1, len(rooms))]
    styles = {"setting": SETTINGS, "climate": CLIMATES, "difficulty": DIFFICULTIES}
    return read_level(
        {"rooms": rooms, "connections": connections, "fords": connections[: rng.randint(0, 2)], "seed": seed}
        | {name: rng.choice(list(choices)) for name, choices in styles.items()}
    )


@pytest.mark.parametrize("seed", range(15))
def test_a_map_is_playable_and_its_land_joins_exactly_the_connected_rooms(seed):
    layout = lay_out(random_tree(seed))
    assert all(check.passed for check in run_checks(layout, PLAYABLE))
    land = layout.scenario.drawing.terrain() != LAKE
    for (one, first), (other, second) in itertools.combinations(enumerate(layout.anchors), 2):
        pieces, _ = ndimage.label(land & np.isin(layout.rooms, (one, other)))
        joined = pieces[layout.anchors[first][::-1]] == pieces[layout.anchors[second][::-1]]
        assert joined == layout.level.graph.has_edge(first, second)


def test_a_ford_is_the_only_way_over_its_river():
    def crossing(level):
        layout = lay_out(read_level(level))
        land = layout.scenario.drawing.terrain() != LAKE
        return (ndimage.binary_dilation(land & (layout.rooms == 0)) & land & (layout.rooms == 2)).sum()

    assert 0 < crossing(LEVEL) <= 6 < crossing(LEVEL | {"fords": []})


def test_connections_that_must_cross_are_reported():
    rooms = [{"id": name} for name in "abcxyz"]
    notes = lay_out(read_level({"rooms": rooms, "connections": list(itertools.product("abc", "xyz"))})).notes
    assert any("connections cross" in note.outcome for note in notes)


def test_what_the_map_cannot_hold_is_reported():
    level = {"rooms": [{"id": "cell", "size": "small", "resources": {"stone": 500}, "traps": 2}], "music": "drums"}
    notes = lay_out(read_level(level)).notes
    assert [note.asked for note in notes] == ["music", "cell.traps", "500 stone deposits in cell", "a start room"]


def test_a_harder_level_has_less_to_gather():
    easy, medium, hard = (
        sum(deposit.amount for deposit in level_scenario(LEVEL | {"difficulty": name}).drawing.deposits)
        for name in ("easy", "medium", "hard")
    )
    assert easy > medium > hard


@pytest.mark.slow
def test_a_start_room_grows_to_seat_the_most_founders():
    assert len(level_scenario({"rooms": [{"id": "city"}], "num_agents": MAX_AGENTS}).founders) == MAX_AGENTS


def test_the_preview_shows_the_lake_where_the_map_has_it():
    picture, terrain = preview(LEVEL), level_scenario(LEVEL).drawing.terrain()
    colours = np.array(picture.resize(terrain.shape[::-1]), int)
    assert ((colours[..., 2] > colours[..., 0] + 30) == (terrain == LAKE)).mean() > 0.95


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"rooms": []}, "rooms: list should have at least 1"),
        ({"rooms": [{"id": index} for index in range(MAX_ROOMS + 1)]}, f"at most {MAX_ROOMS}"),
        ({"rooms": [{"id": "a"}, {"id": "a"}]}, "two rooms have the id 'a'"),
        ({"rooms": [{"type": "start"}]}, r"rooms\[0\].id: is required"),
        ({"rooms": [{"id": "a", "terrain": "lava"}]}, "unknown terrain 'lava'"),
        ({"rooms": [{"id": "a", "resources": ["gold"]}]}, "unknown resource 'gold'"),
        ({"rooms": [{"id": "a", "size": "vast"}]}, "size is small, medium, large or a whole number"),
        ({"connections": [["camp", "quary"]]}, "unknown room 'quary'; did you mean 'quarry'"),
        ({"connections": [["camp", "camp"]]}, "connected to itself"),
        ({"conections": []}, "did you mean 'connections'"),
        ({"fords": [["tarn", "quarry"]]}, "not one of the connections"),
        ({"format_version": 3}, "format_version: input should be 1 or 2"),
        ({"format_version": 2, "rooms": [{"id": "a", "place": "nort"}]}, r"rooms\[0\].place: .*did you mean 'north'"),
        ({"format_version": 2, "rooms": [{"id": "a", "plase": "north"}]}, "did you mean 'place'"),
        (
            {"rooms": [{"id": index, "size": 128} for index in range(20)], "connections": [], "fords": []},
            "the limit is 262,144 cells",
        ),
    ],
)
def test_a_bad_level_is_refused_with_the_cause(change, error):
    with pytest.raises(ValueError, match=error):
        level_scenario(LEVEL | change)


@pytest.mark.parametrize("name", CLIMATES)
def test_the_manual_gives_what_each_climate_does_to_the_config(name):
    (row,) = re.findall(rf"^\| `{name}` \|.*", (ROOT / "docs/architect.md").read_text(encoding="utf-8"), re.M)
    factors = {field: float(factor) for field, factor in re.findall(r"`(\w+)` x ([\d.]+)", row)}
    assert factors == pytest.approx(CLIMATES[name].factors, abs=0.01)

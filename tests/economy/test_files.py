"""`[economy]` and `extends` in scenario files."""

import re

import pytest

from settlement_env import Config, load_scenario, spaces
from settlement_env.engine.data.shapes import MAX_BUILDING_KINDS, MAX_GOODS
from settlement_env.scenarios import parse_scenario, to_toml
from settlement_env.scenarios.spellings import SPELLINGS
from tests.helpers import ROOT
from tests.tables import POTTERY_FILE, on_every_table

POTTERY = POTTERY_FILE.read_text()
DRAWN = 'map = """\n~,..\n~,..\n"""\nnum_agents = 1\n'


def test_a_table_adds_to_version_1_and_everything_is_named_after_it():
    scenario = load_scenario(POTTERY_FILE)
    names = scenario.spaces
    assert (scenario.config.rules_version, scenario.config.num_agents) == (2, 8)
    assert (*spaces.RESOURCES, "clay", "pots") == names.RESOURCES and (*spaces.BUILDINGS, "kiln") == names.BUILDINGS
    assert set(names.FLAT_ACTIONS) ^ set(spaces.FLAT_ACTIONS) == {
        *("gather_clay", "build_kiln", "work"),
        *(f"{verb}_{good}" for verb in ("give", "store", "retrieve") for good in ("clay", "pots")),
    }
    assert set(names.ACHIEVEMENTS) ^ set(spaces.ACHIEVEMENTS) == {"gather_clay", "build_kiln", "make_pots"}
    assert {"clay_known", "kiln_dx", "wealth_pots", "stability_kiln"} <= set(names.STATUS_FIELDS)
    assert scenario.config.table.buildings["storage"].holds["pots"] == 200
    assert [good.carry for good in scenario.config.table.goods.values()] == [30, 30, 30, 30, 30, 10]


def test_a_scenarios_spaces_have_the_names_of_the_module():
    village = load_scenario("village").spaces
    assert len(spaces.__all__) > 20 and all(getattr(village, name) == getattr(spaces, name) for name in spaces.__all__)


def test_the_largest_menu_fits_in_the_byte_that_the_environments_keep_a_choice_in():
    goods = {name: {"price": 1} for name in spaces.RESOURCES} | {"money": {"found_on": {"forest": 0.001}}}
    goods |= {f"g{number}": {"found_on": {"forest": 0.001}, "price": 1} for number in range(MAX_GOODS - len(goods))}
    shops = {
        f"b{number}": {"recipe": {"makes": {"g0": 1}}} for number in range(MAX_BUILDING_KINDS - len(spaces.BUILDINGS))
    }
    economy = {"goods": goods, "buildings": shops, "market": {"money": "money", "till": 1}}
    assert len(Config(economy=economy).spaces.FLAT_ACTIONS) == 256


@on_every_table
def test_a_table_survives_a_file_and_a_dump(economy):
    config = load_scenario("village", economy=economy).config
    for again in (
        parse_scenario(to_toml(load_scenario("village", economy=economy))).config,
        Config(**config.model_dump()),
    ):
        assert again == config and again.spaces is config.spaces and again.table.buildings == config.table.buildings


def test_a_drawn_map_may_hold_a_tables_things_and_is_written_back_whole():
    things = '[[deposits]]\nposition = [1, 0]\nresource = "Clay"\namount = 9\n'
    things += '[[buildings]]\nposition = [3, 0]\ntype = "kiln"\n'
    scenario = parse_scenario(DRAWN + POTTERY + things)
    again = parse_scenario(to_toml(scenario))
    assert (again.drawing, again.config) == (scenario.drawing, scenario.config) and again.width == 4


def test_the_order_of_a_table_counts():
    first, second = (Config(economy={"goods": {name: {} for name in names}}) for names in ("ab", "ba"))
    assert first != second and first.spaces.RESOURCES[-1] == "b" and second.spaces.RESOURCES[-1] == "a"


def test_the_later_of_a_field_and_an_entry_wins():
    changed = parse_scenario("house_cost = [1, 2]\n[economy.buildings.house]\ncost = { wood = 9, food = 3 }")
    assert changed.config.table.buildings["house"].cost == {"wood": 9, "stone": 2, "food": 3}
    overridden = load_scenario(changed, house_cost=(5, 5))
    assert overridden.config.table.buildings["house"].cost == {"wood": 5, "stone": 5, "food": 3}
    assert load_scenario(POTTERY_FILE, carry_limit=40).config.table.goods["pots"].carry == 10


def test_a_file_extends_another_beside_it_key_by_key(tmp_path):
    (tmp_path / "Base.toml").write_text(POTTERY)
    (tmp_path / "more").mkdir()
    child = tmp_path / "more" / "child.toml"
    child.write_text('Extends = "../Base.toml"\nmax_cycles = 9\neconomy.buildings.kiln.recipe.crew = 2')
    config = load_scenario(child).config
    assert (config.max_cycles, config.size) == (9, 64)
    assert config.table.recipes["kiln"].model_dump() == {
        "takes": {"clay": 2, "wood": 1},
        "makes": {"pots": 1},
        "crew": 2,
    }


def test_extending_alone_keeps_the_rules_version_and_a_table_raises_it(tmp_path):
    (tmp_path / "old.toml").write_text(to_toml(load_scenario("winter")))
    assert parse_scenario(f'extends = "{tmp_path}/old.toml"').config == load_scenario("winter").config
    assert parse_scenario(f'extends = "{tmp_path}/old.toml"\n[economy.goods.salt]').config.rules_version == 2


def test_things_are_added_to_an_extended_map(tmp_path):
    wood = '[[deposits]]\nposition = [{}, 0]\nresource = "wood"\namount = 9\n'
    (tmp_path / "level.toml").write_text(DRAWN + wood.format(1))
    extending = f'extends = "{tmp_path}/level.toml"\n'
    assert len(parse_scenario(extending + wood.format(2)).drawing.deposits) == 2
    assert parse_scenario(extending + DRAWN).drawing.deposits == ()


def test_a_bad_extends_says_which_file_and_why(tmp_path):
    for name, other in (("a", "b.toml"), ("b", "a.toml"), ("c", "vilage"), ("d", "gone.toml")):
        (tmp_path / f"{name}.toml").write_text(f'\nextends = "{other}"')
    causes = {
        "a": "b.toml: line 2: extends: a.toml extends itself",
        "c": "did you mean 'village'",
        "d": "no scenario file",
    }
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=f"{name}.toml: line 2: extends: .*{cause}"):
            load_scenario(tmp_path / f"{name}.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "clay = 2",
            "cley = 2",
            "line 12: economy.buildings.kiln.recipe.takes.cley: unknown good 'cley'; did you mean 'clay'",
        ),
        ("stone = 12", "gold = 1", "line 10: economy.buildings.kiln.cost.gold: unknown good 'gold'"),
        ("found_on = { fertile = 0.3 }", "", "line 12: economy.buildings.kiln.recipe.takes.clay: nothing gives clay"),
        ("stone = 12", "pots = 1", "line 10: economy.buildings.kiln.cost.pots: nothing gives pots: whatever makes it"),
        ("0.3", "0", "line 4: economy.goods.clay.found_on: it would never appear"),
        (
            "stone = 12",
            "stone = 31",
            "line 10: economy.buildings.kiln.cost.stone: nobody can carry 31 stone; the most is 30",
        ),
        ("pots = 1", "pots = 11", "line 12: economy.buildings.kiln.recipe.makes.pots: nobody can carry 11 pots"),
        (
            "goods.pots]",
            "goods.pots]\n[economy.goods.wood]",
            "line 8: economy.goods.wood.carry: nobody could carry the 15 wood",
        ),
        ("crew = 1", "crew = 9", "line 12: economy.buildings.kiln.recipe.crew: a crew of 9 cannot fit on the 8 cells"),
        ("crew = 1", "crew = 0", "line 12: economy.buildings.kiln.recipe.crew: input should be greater"),
        ("pots = 1", "pots = 0", "line 12: economy.buildings.kiln.recipe.makes: a recipe must make something"),
        ("crew = 1", 'profession = "bilder"', "line 12: economy.buildings.kiln.recipe.profession: .* 'builder'"),
        (
            "0.3",
            "0.6",
            "line 4: economy.goods.clay.found_on.fertile: the weights on fertile add up to more than 1: food 0.5",
        ),
        ("0.3", "0.3, water = 0.1", "line 4: economy.goods.clay.found_on: a good lies on water or on land, not both"),
        ("fertile", "fertil", "line 4: economy.goods.clay.found_on.fertil: unknown terrain 'fertil'; did you mean"),
        ('"anyone"', '"all"', "line 11: economy.buildings.kiln.open_to: unknown open_to 'all'"),
        ("open_to", "opened_to", "line 11: economy.buildings.kiln: unknown option 'opened_to'; did you mean 'open_to'"),
        ('open_to = "anyone"', 'on = "water"', "line 11: economy.buildings.kiln.on.*: unknown kind of land 'water'"),
        (
            'open_to = "anyone"',
            "produces = { pots = 1 }",
            "line 11: economy.buildings.kiln.produces.pots: .* as in holds",
        ),
        (
            'open_to = "anyone"',
            "produces = { pots = 1, clay = 1 }",
            "line 11: .*produces: a building produces one good",
        ),
        ('open_to = "anyone"', "thrives_on = { forest = 2 }", "line 11: .*thrives_on: .* it produces nothing"),
        ("buildings.kiln", "buildings.clay", "economy.goods.clay: a good and a building cannot share a name"),
        ("buildings.kiln", "buildings.home", "line 9: economy.buildings.home: the game uses the word 'home'"),
        ("buildings.kiln", 'buildings."big kiln"', "line 9: economy.buildings.big kiln: a name is up to 20 of a-z"),
        ("goods.pots]", "goods.night]\n[economy.goods.pots]", "line 6: economy.goods.night: two fields .* 'night'"),
        ("extends", "rules_version = 1\nextends", "line 1: rules_version 1 has no economy"),
        ("carry = 10", "carry = 10\nsize = 40", "line 8: size belongs above the first"),
        (
            "carry = 10",
            "".join(f"[economy.goods.g{n}]\n" for n in range(27)),
            "the table has 33 goods, and the limit is 32",
        ),
    ],
)
def test_a_table_that_cannot_work_is_refused_with_its_key_and_cause(old, new, message):
    assert old in POTTERY
    with pytest.raises(ValueError, match=message):
        parse_scenario(POTTERY.replace(old, new))


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        ('[[deposits]]\nposition = [1, 0]\nresource = "pots"\namount = 9', "pots lies in no deposits"),
        ('[[deposits]]\nposition = [0, 0]\nresource = "clay"\namount = 9', r"\[0, 0\] must be land"),
        ('on = "fertile"\n[[buildings]]\nposition = [2, 0]\ntype = "kiln"', r"\[2, 0\] must be fertile"),
        ("[[agents]]\nposition = [2, 0]\ninventory = { pots = 11 }", "above the carry of pots, 10"),
    ],
)
def test_a_thing_that_the_table_rules_out_cannot_be_drawn(thing, message):
    with pytest.raises(ValueError, match=message):
        parse_scenario(DRAWN + POTTERY + thing)


def test_what_a_drawn_map_hands_out_counts_as_a_source():
    only_drawn = DRAWN + POTTERY.replace("found_on = { fertile = 0.3 }", "")
    scenario = parse_scenario(only_drawn + "[[agents]]\nposition = [2, 0]\ninventory = { clay = 4 }")
    assert "gather_clay" not in scenario.spaces.FLAT_ACTIONS


def test_no_source_reads_a_field_that_the_economy_may_have_overruled():
    fields = "|".join({name for _, name, _ in SPELLINGS} - {"carry_limit"})  # which is also the default of new goods
    readers = [
        path.name
        for package in ("settlement_env", "wrappers")
        for path in (ROOT / package).rglob("*.py")
        if re.search(rf"\b(config|c)\.({fields})\b", path.read_text(encoding="utf-8"))
    ]
    assert readers == []

"""A town that cannot be finished loads, with a warning that says why."""

import pytest

from settlement_env import draw_scenario, load_scenario
from settlement_env.scenarios import BUILT_IN, UnplayableWarning, parse_scenario
from settlement_env.scenarios.files import TRIALS

pytestmark = pytest.mark.filterwarnings("error::settlement_env.scenarios.UnplayableWarning")

HAMLET = """
num_agents = 3
agents_per_new_deposit = 0
map = '''
.......~..
....^..~..
.......~.^
'''
agents = [{ position = [0, 0] }, { position = [1, 0] }, { position = [2, 0] }]
deposits = [{ position = [0, 2], resource = "stone", amount = 99 }]
buildings = [{ position = [2, 2], type = "market" }]
economy.goods.ore = {}
economy.buildings.mine = { on = "mountain", recipe = { makes = { ore = 1 }, crew = 2 } }
economy.buildings.hall = { apart = 4, great_work = { needs = { ore = 5, stone = 5 }, crew = 3 } }
"""


def hall(**keys):
    return {"economy": {"buildings": {"hall": keys}}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"num_agents": 5}, "the lighthouse needs a crew of 6, but num_agents is 5$"),
        ({"num_agents": 1}, "the bakery needs a crew of 2, but num_agents is 1; .* the hall needs a crew of 4"),
        (hall(apart=500), "the hall must stand 500 from the market, which is too far for a map of size 64$"),
        (
            {"terrain_percent": (8, 20, 50, 22, 0)},
            "the mine stands only on mountain, .* none; the lighthouse needs tools, which cannot be had$",
        ),
        ({"max_buildings": 2}, "the lighthouse would be past max_buildings, 2$"),
        ({"store_energy": 126}, "the hall takes more energy to store than max_energy, 100"),
        (
            {"economy": {"trades": {"dealt": ["farmer", "trader", "explorer"], "days_between_changes": 30}}},
            "the sawmill needs a crew of 1, but at most 0 can be a builder .* the hall needs planks",
        ),
    ],
)
def test_a_generated_town_that_cannot_be_finished_says_why(changes, cause):
    with pytest.warns(UnplayableWarning, match=f"the scenario town cannot be finished: .*{cause}"):
        load_scenario("town", **changes)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("....^..~", ".......~", "the mine stands only on mountain, and the founders can reach none; .* needs ore"),
        ("apart = 4", "apart = 5", "the hall must stand 5 from a market"),
        ("num_agents = 3", "num_agents = 2", "the hall needs a crew of 3, but num_agents is 2"),
        ("[0, 2], resource", "[8, 0], resource", "the hall needs stone, which cannot be had"),
        ('[2, 2], type = "market"', '[9, 0], type = "hall", stock = { ore = 1 }', "only 0 cells around its site"),
        (
            '[2, 2], type = "market"',
            '[6, 0], type = "hall", stock = { ore = 1 } }, { position = [6, 1], type = "well"',
            "only 2",
        ),
        ("....^..~..\n.......~", "....^~~~..\n.....~~~", "the hall needs a crew of 3, and no cell .* has room"),
    ],
)
def test_so_does_a_hand_made_one(old, new, cause):
    assert HAMLET.count(old) == 1
    with pytest.warns(UnplayableWarning, match=f"cannot be finished: .*{cause}"):
        parse_scenario(HAMLET.replace(old, new))


def test_a_workshop_that_no_great_work_needs_is_only_useless():
    with pytest.warns(UnplayableWarning, match="has useless workshops: the mine stands only on mountain"):
        parse_scenario(HAMLET.replace("....^..~", ".......~").replace("ore = 5, ", ""))


def test_where_recipes_are_drawn_any_workshop_may_be_needed():
    with pytest.warns(UnplayableWarning, match="on every seed: the jorl stands only on mountain, [^;]*$"):
        load_scenario("wilds", terrain_percent=(8, 20, 50, 22, 0))


def test_what_can_be_finished_and_the_trials_load_in_silence():
    for name in (*BUILT_IN, *TRIALS):
        load_scenario(load_scenario(name), max_cycles=5000)
    assert parse_scenario(HAMLET).standing == {"market"}
    assert draw_scenario("wilds", 0, num_agents=1).config.table.great_works["lighthouse"].crew == 1


def test_a_lone_founder_is_warned_of_once(tmp_path):
    (tmp_path / "alone.toml").write_text('extends = "town"\nnum_agents = 1')
    (tmp_path / "joined.toml").write_text('extends = "alone.toml"\nnum_agents = 6')
    with pytest.warns(UnplayableWarning) as caught:
        alone = load_scenario(tmp_path / "alone.toml")
        assert load_scenario(alone, thirst_hours=9).config.num_agents == 1
        assert load_scenario(tmp_path / "joined.toml").config.num_agents == 6
    assert len(caught) == 1

import random
import re
import textwrap

import pytest

from settlement_env import Config, Scenario, load_scenario
from settlement_env.engine.data.kinds import PROFESSIONS
from settlement_env.engine.data.shapes import MAX_AGENTS
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios import BUILT_IN, TERRAIN_SYMBOLS, Drawing, parse_scenario, to_toml
from settlement_env.scenarios.fields import MAX_SIZE, MAX_TURNS
from settlement_env.scenarios.files import MAX_FILE_MB
from settlement_env.spaces import BUILDINGS, RESOURCES, THINGS
from tests.helpers import ROOT

SAMPLE = ROOT / "tests/samples/scenario-v1.toml"
CLEAN = SAMPLE.read_text(encoding="utf-8")
DESCRIPTION = "Two founders by Mirror Lake."


def contents(scenario):
    return scenario.config.model_dump(), scenario.drawing and scenario.drawing.model_dump(), scenario.description


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(text):
        (tmp_path / "mine.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scenario(tmp_path / "mine.toml")

    return saved_and_loaded


def test_a_format_1_file_makes_the_world_that_it_describes():
    scenario = load_scenario(SAMPLE)
    assert (scenario.name, scenario.description) == ("scenario-v1", DESCRIPTION)
    assert (scenario.width, scenario.height, scenario.config.num_agents) == (14, 3, 2)
    assert (scenario.config.max_cycles, scenario.config.trade_consent) == (48, True)
    world = LiveWorld(scenario, seed=0)
    assert world.cells[1, 0, 1:3].tolist() == [THINGS.index("water"), 120]
    assert world.agents[["x", "y"]].tolist() == [(5, 1), (9, 2)]
    assert world.agents["inventory"][0].tolist() == [10, 0, 0, 0]
    assert (world.agents["energy"][1], PROFESSIONS[world.agents["profession"][1]]) == (55, "farmer")
    assert world.buildings[["x", "y", "owner"]].tolist() == [(8, 0, 0), (3, 2, -1)]
    assert (world.buildings["durability"][1], world.buildings["stock"][1].tolist()) == (40, [0, 0, 0, 7])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_scenario_loads_by_name_in_any_case_and_survives_being_written(name):
    scenario = load_scenario(name.upper())
    assert scenario.name == name and scenario.description
    assert contents(parse_scenario(to_toml(scenario))) == contents(scenario)


def test_keywords_override_a_file_and_leave_the_rest():
    scenario = load_scenario(SAMPLE, max_cycles=5, num_agents=1)
    assert (scenario.config.max_cycles, scenario.config.trade_consent) == (5, True)
    assert [founder.position for founder in scenario.founders] == [(5, 1)]


def test_a_map_without_agents_seats_them_on_free_land():
    scenario = parse_scenario('num_agents = 3\nmap = """\n~.~\n~.~\n~.~\n"""')
    assert sorted(founder.position for founder in scenario.founders) == [(1, 0), (1, 1), (1, 2)]


def random_scenario(rng):
    rows = ["".join(rng.choices(list(TERRAIN_SYMBOLS), k=8)) + ".." for _ in range(rng.randint(3, 6))]
    cells = [(x, y) for y in range(len(rows)) for x in range(8)]
    drawing = Drawing(
        map=rows,
        deposits=[
            {"position": (x, y), "resource": rng.choice(RESOURCES[:3]), "amount": rng.randint(1, 255)}
            | ({"resource": "water"} if rows[y][x] == "~" else {})
            for x, y in rng.sample(cells, rng.randint(0, 5))
        ],
        buildings=[
            {"position": (8, y), "type": rng.choice(BUILDINGS), "owner": rng.choice([None, 0])}
            for y in range(rng.randint(0, 3))
        ],
        agents=[
            {"position": (9, y), "energy": rng.choice([None, 0, 9]), "inventory": {rng.choice(RESOURCES): y}}
            for y in range(rng.choice([0, 3]))
        ],
    )
    config = Config(num_agents=rng.randint(1, 3), team_share=rng.random(), house_cost=(rng.randint(0, 9), 1))
    description = "".join(rng.choices("aZ \"'\\\n\t\x07\x1b#[=İé🌲", k=rng.randint(0, 20))).strip()
    return Scenario("custom", config, drawing, description)


@pytest.mark.parametrize("seed", range(40))
def test_any_scenario_is_read_back_as_it_was_written(seed, load):
    scenario = random_scenario(random.Random(seed))
    again = load(to_toml(scenario))
    assert contents(again) == contents(scenario)
    assert again.founders == scenario.founders


AS_SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + CLEAN,
    "indented": textwrap.indent(CLEAN, "    "),
    "tabs": textwrap.indent(CLEAN, "\t"),
    "trailing spaces": CLEAN.replace("\n", " \t \n"),
    "blank lines around the map": CLEAN.replace('"""\n~', '"""\n\n~').replace('^\n"""', '^\n\n"""'),
    "no final newline": CLEAN.rstrip(),
    "upper case": CLEAN.upper().replace(DESCRIPTION.upper(), DESCRIPTION),
    "title case": CLEAN.title().replace(DESCRIPTION.title(), DESCRIPTION),
    "mixed case of one table": CLEAN.replace("[[agents]]", "[[Agents]]", 1),
    "single quotes": CLEAN.replace('"', "'"),
    "no versions": re.sub(r"\w+_version = 1\n", "", CLEAN),
    "all at once": "\ufeff" + textwrap.indent(CLEAN, "  ").replace("\n", " \r\n").replace("water", "Water"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_loads_like_a_clean_one(form, load):
    assert contents(load(AS_SAVED[form])) == contents(load_scenario(SAMPLE))


# What is replaced, with what, and the cause. The error's line is the one marked with `<<<`.
BROKEN = [
    ("max_cycles = 48", "max_cycels = 48<<<", "unknown option 'max_cycels'; did you mean 'max_cycles'"),
    ("max_cycles = 48", "max_cycles = -1<<<", "max_cycles: input should be greater than or equal to 1"),
    ("max_cycles = 48", "max_cycles 48<<<", "expected '='"),
    ("max_cycles = 48", "max_cycles = 48\nMax_Cycles = 9<<<", "given twice"),
    ("max_cycles = 48", "max_cycles = 48\ndusk_hour = 2<<<", "dawn_hour must be before dusk_hour"),
    ("max_cycles = 48", "size = 64<<<", "size cannot be set beside a map"),
    ("max_cycles = 48", "num_agents = 3<<<", "places for 2 agents, but num_agents is 3"),
    ("max_cycles = 48", f"max_cycles = {MAX_TURNS + 1}<<<", str(MAX_TURNS)),
    ("max_cycles = 48", f"num_agents = {MAX_AGENTS + 1}<<<", str(MAX_AGENTS)),
    ("format_version = 1", "format_version = 2<<<", "format_version is 2, and this Settlement reads 1"),
    (f'"{DESCRIPTION}"', "7<<<", "description must be text"),
    (f'"{DESCRIPTION}"', '"C:\\New"<<<', "unescaped"),
    ("~,,.......tt^^", "~,,...x...tt^^<<<", "row 1 has 'x', which is no terrain"),
    (",,.........t^^", ",,.........t^<<<", "row 2 has 13 cells, but the map is 14 wide"),
    ("~~,,......tt^^", "\n~~,,......tt^^^<<<", "row 0 has 15 cells, but the map is 14 wide"),
    ("~,,.......tt^^", "<<<\n~,,.......tt^^", "row 1 has 0 cells"),
    ("[[deposits]]\nposition = [0, 1]", "[[deposit]]<<<\nposition = [0, 1]", "did you mean 'deposits'"),
    ('resource = "stone"', 'resource = "stoen"<<<', "unknown resource 'stoen'; did you mean 'stone'"),
    ('resource = "stone"', "resource = “stone”<<<", 'straight "quotes"'),
    ('resource = "stone"', "resource = stone<<<", 'straight "quotes"'),
    ('[[deposits]]\nposition = [12, 2]\nresource = "stone"', "[[deposits]]<<<\nposition = [12, 2]", "resource: is req"),
    ("amount = 60", "amount = 600<<<", "amount: input should be less than or equal to 255"),
    ("amount = 60", "amout = 60<<<", "did you mean 'amount'"),
    ("[12, 2]", "[14, 2]<<<", "deposits[1]: [14, 2] is off the 14 x 3 map"),
    ("[12, 2]", "[12]<<<", "position[1]: is required"),
    ("[0, 1]", "[1, 1]<<<", "[1, 1] must be water"),
    ("[5, 1]", "[0, 0]<<<", "agents[0]: [0, 0] must be land"),
    ("[9, 2]", "[8, 0]<<<", "already holds buildings[0]"),
    ("owner = 0", "owner = 2<<<", "owner 2 is not one of the 2 agents"),
    ("durability = 40", "durability = 255<<<", "above max_durability"),
    ("{ water = 7 }", "{ wood = 7 }<<<", "a well holds at most 0 wood"),
    ("{ wood = 10 }", "{ gold = 10 }<<<", "unknown resource 'gold'"),
    ("{ wood = 10 }", "{ wood = 9999 }<<<", "above carry_limit"),
    ("inventory = { wood = 10 }", "[agents.inventory]\nfood = 1\nwood = -1<<<", "inventory.wood: input should be"),
    ("energy = 55", "energy = 9999<<<", "above max_energy"),
    ("energy = 55", "team_share = 0.5<<<", "team_share belongs above the first [[table]]"),
    ('"farmer"', '"farmer<<<', "illegal character"),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("old", "new", "cause"), BROKEN)
def test_a_broken_file_gives_the_line_and_the_cause(old, new, cause, newline, load):
    text = CLEAN.replace(old, new, 1)
    line = text[: text.index("<<<")].count("\n") + 1
    with pytest.raises(ValueError, match=rf"mine\.toml: line {line}: .*{re.escape(cause)}"):
        load(text.replace("<<<", "").replace("\n", newline))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('map = [\n  "..", # ]\n  ".?",\n]', "line 3: map: row 1 has '?'"),
        ('map = "."\nagents = [\n{position = [0, 0]},\n{position = [0, 1]},\n]', "line 4: agents[1]"),
        ('description = """\nsize = 1\n[[agents]]\n"""\nsize = 0', "line 5: size"),
        ("\n[[agents]]\nposition = [0, 0]", "line 2: agents need a map"),
        ('[[agents]]\nposition = [0, 0]\nmap = "."', "line 3: map belongs above"),
        ('map = """\n..\n', "line 2: unterminated string"),
        ('\nmap = ""', "line 2: map: is empty"),
        ("num_agents = 9\nsize = 3", "line 2: size 3 is too small"),
        (" \n", "the file is empty"),
        ("size = " + "[" * 5000, "nested too deeply"),
        ('\ndescription = "café"'.encode("cp1252"), "line 2: this is not UTF-8 text"),
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8 text"),
        (f'map = "{"." * (MAX_SIZE + 1)}"', f"the limit for a side is {MAX_SIZE}"),
        ('map = "."\n' + "[[agents]]\nposition = [0, 0]\n" * (MAX_AGENTS + 1), f"the limit is {MAX_AGENTS}"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_errors_are_placed_in_every_way_of_writing_toml(text, error, load):
    with pytest.raises(ValueError, match=re.escape(error)):
        load(text)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.toml").open("wb") as file:
        file.write(b"\xff")  # reading this would be a different error
        file.truncate(MAX_FILE_MB * 2**20 + 1)
    with pytest.raises(ValueError, match=f"limit of {MAX_FILE_MB} MB"):
        load_scenario(tmp_path / "huge.toml")


@pytest.mark.parametrize(
    ("source", "overrides", "error"),
    [
        ("vilage", {}, "did you mean 'village'"),
        ("maps/lost.toml", {}, "there is no scenario file maps/lost.toml"),
        ("village", {"num_agent": 2}, "did you mean 'num_agents'"),
    ],
)
def test_a_wrong_name_is_met_with_the_cause(source, overrides, error):
    with pytest.raises(ValueError, match=error):
        load_scenario(source, **overrides)

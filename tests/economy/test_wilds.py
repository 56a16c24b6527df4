"""Drawn economies: that each can be finished, and that every face of the game shows the episode's own."""

import io
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest

from settlement_baselines import GreedyAgent, IdleAgent
from settlement_baselines.agents.misled import MisledPlanner
from settlement_baselines.export.steps import Steps
from settlement_baselines.ppo.features import features_of
from settlement_baselines.ppo.features.raw import raw_of
from settlement_env import Action, SettlementGame, draw_scenario, env, load_scenario, parallel_env, play, vector_env
from settlement_env.engine.step import advance
from settlement_env.render.scene import scene_of
from settlement_env.replay import load_replay, verify
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios import parse_scenario, to_toml
from settlement_env.text import rulebook
from settlement_wrappers import LLMPolicy, TextEnv, TextWrapper, with_partners
from settlement_wrappers.one_hot import with_flat_observations
from tests.envs.episodes import repickled
from tests.golden.actions import Recorded
from tests.golden.records import recorded
from tests.helpers import do
from tests.llm_server import LLMServer

WILDS, TOWN = load_scenario("wilds"), load_scenario("town")
BRIEF = load_scenario(WILDS, max_cycles=2)
NAMES, FOUND = WILDS.spaces, {"wood", "stone", "food", "water", "clay"}
WORKBENCH = '''
extends = "wilds"
economy.buildings.arlo.on = "plains"
economy.trades.dealt = ["builder"]
map = """
.........
.........
.........
"""
agents = [{ position = [2, 2], inventory = { wood = 9, stone = 9, clay = 9, dravel = 9, keth = 9, vorn = 9 } }]
buildings = [{ type = "arlo", position = [1, 1] }, { type = "hall", position = [6, 1] }]
'''


@cache
def table_of(seed):
    return draw_scenario(WILDS, seed).config.table


def read(recipes):
    """An observed array, back in units: by workshop or great work, its goods, profession, crew and age."""
    table = {}
    for name, row in zip(NAMES.RECIPES, recipes.tolist(), strict=True):
        fields = dict(zip(NAMES.RECIPE_FIELDS, row, strict=True))
        half = 30 if name in WILDS.config.table.great_works else 2
        goods = {good: round(half * fields[good] / (1 - abs(fields[good]))) for good in NAMES.RESOURCES if fields[good]}
        worker = next((each for each in NAMES.PROFESSIONS if fields[f"by_{each}"]), None)
        table[name] = goods, worker, round(8 * fields["crew"]), round(3 * fields["age"]) + 1
    return table


def written(table):
    """The same, from a table."""
    rows = {}
    for name, each in table.buildings.items():
        if recipe := each.recipe:
            goods = {good: -units for good, units in recipe.takes.items()} | recipe.makes
            rows[name] = goods, recipe.profession, each.crew, each.age
        elif work := each.great_work:
            rows[name] = {good: -units for good, units in work.needs.items()}, None, each.crew, each.age
    return rows


def finishes(rows, founders=8):
    """Whether the founders can raise every great work and make every good, age by age, in the trades dealt."""
    had = set(FOUND)
    for age in (1, 2, 3):
        for _ in rows:
            for goods, worker, crew, opens in rows.values():
                if opens <= age and crew <= (max(founders // 4, 1) if worker else founders):
                    in_reach = all(good in had and (not worker or -n <= 30) for good, n in goods.items() if n < 0)
                    had |= {good for good, n in goods.items() if n > 0 and in_reach}
        needs, _, crew, _ = rows[("hall", "guildhall", "lighthouse")[age - 1]]
        if not (needs and needs.keys() <= had and crew <= founders):
            return False
    return had == set(NAMES.RESOURCES) - {"coins"}


@cache
def thousand():
    envs = vector_env(1000, scenario=WILDS)
    return envs, list(map(read, envs.reset(seed=range(1000))[0]["recipes"][::8]))


def test_a_thousand_drawn_economies_can_all_be_finished():
    assert [seed for seed, rows in enumerate(thousand()[1]) if not finishes(rows)] == []


@pytest.mark.slow
def test_the_loader_takes_each_of_the_thousand():
    envs, observed = thousand()
    assert [written(scenario.config.table) for scenario in envs.scenarios] == observed


@pytest.mark.parametrize("founders", [1, 3])
def test_fewer_founders_are_drawn_smaller_crews(founders):
    observed = vector_env(30, scenario=WILDS, num_agents=founders).reset(seed=0)[0]["recipes"][::founders]
    assert all(finishes(read(recipes), founders) for recipes in observed)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("hall", lambda goods, *rest: (goods | dict.fromkeys(NAMES.RESOURCES[5:12], -1), *rest)),
        ("arlo", lambda goods, *rest: (goods | {"coins": -1}, *rest)),
        ("nesk", lambda goods, worker, crew, age: (goods, worker, 3, age)),
    ],
    ids=["a need that comes too late", "an input that nothing gives", "too large a crew"],
)
def test_that_check_finds_a_spoilt_economy(name, spoil):
    rows = written(table_of(0))
    assert finishes(rows) and not finishes(rows | {name: spoil(*rows[name])})


def test_no_name_gives_a_recipe_away():
    drawn = thousand()[1]
    assert len(set(map(repr, drawn))) == 1000
    for name in WILDS.config.table.recipes:
        products = Counter(max(rows[name][0], key=rows[name][0].get) for rows in drawn)
        assert max(products.values()) < 300  # in the last age, one of the four comforts
        assert {rows[name][1:3] for rows in drawn} == {(each, crew) for each in NAMES.PROFESSIONS for crew in (1, 2)}


def test_no_great_work_needs_what_is_made_of_comforts():
    comforts = WILDS.config.table.comforts
    for rows in thousand()[1]:
        recipes = [goods for goods, worker, *_ in rows.values() if worker]
        (luxury,) = (max(goods, key=goods.get) for goods in recipes if any(goods.get(g, 0) < 0 for g in comforts))
        assert luxury not in rows["lighthouse"][0]


def test_the_pattern_is_the_town_under_other_names():
    words = to_toml(TOWN)
    for ours, theirs in zip(NAMES.THINGS, TOWN.spaces.THINGS, strict=True):
        words = re.sub(rf"\b{theirs}\b", ours, words)
    prices = {name: {"price": WILDS.config.table.goods[name].price} for name in WILDS.config.table.vocabulary.made}
    renamed = load_scenario(parse_scenario(words), economy={"goods": prices, "drawn": True, "observed": True})
    assert renamed.config == WILDS.config


def test_the_wilds_share_the_towns_compiled_code():
    wilds, town = (LiveWorld(scenario).simulation._advance for scenario in (WILDS, TOWN))
    assert wilds is town is not advance


def test_a_seeds_scenario_is_plain_and_plays_the_same_episode():
    seed = recorded("golden-wilds", 2)["seed"]
    plain = parse_scenario(to_toml(draw_scenario(WILDS, seed)), "wilds")
    assert not plain.config.economy.drawn and plain.spaces is NAMES and draw_scenario(plain, 6) is plain
    agents = [Recorded("wilds: planners", seat) for seat in range(8)]
    first, second = (play(agents, seed=seed, scenario=each, max_cycles=120) for each in (WILDS, plain))
    assert first == second and any(name.startswith("make_") for agent in first.agents for name in agent.achievements)


@pytest.mark.parametrize("seed", range(4))
def test_work_follows_the_drawn_recipe_on_a_drawn_map(seed):
    scenario = parse_scenario(WORKBENCH)
    world, table = LiveWorld(scenario, seed), draw_scenario(scenario, seed).config.table
    moved = do(world, Action("work", position=(1, 1))).moved
    assert {good: n for good, n in zip(NAMES.RESOURCES, moved, strict=True) if n} == written(table)["arlo"][0]
    assert world.age == 2 and world.buildings["stock"][1].sum() == sum(table.great_works["hall"].needs.values())
    assert sum(world.percept(0).site_lacks) == sum(table.great_works["guildhall"].needs.values())


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_autoreset_and_set_scenarios_keep_each_world_to_its_own_economy(mode):
    fixed = draw_scenario(BRIEF, 1)
    envs, seen = vector_env(2, scenario=[fixed, fixed], autoreset_mode=mode), set()
    envs.reset(seed=0)
    for turn in range(9):
        if turn in (0, 4):
            envs.set_scenarios([BRIEF] if turn else [fixed, BRIEF])
            envs = repickled(envs)
        observations, *_, infos = envs.step(np.zeros(16, int))
        for world, scenario in enumerate(envs.scenarios):
            seed = 1 if scenario == fixed else int(infos["seed"][8 * world])
            assert read(observations["recipes"][8 * world + 7]) == written(scenario.config.table)
            assert written(scenario.config.table) == written(table_of(seed))
            seen.add((world, seed == 1))
    assert len(seen) == 4


def test_a_batchs_pictures_show_each_worlds_own_great_works():
    scenario = parse_scenario(WORKBENCH.replace("[6, 1]", "[6, 1], stock = { wood = 0 }"))
    envs = vector_env(3, scenario=scenario, render_mode="ansi")
    envs.reset(seed=range(3))
    for seed, picture in enumerate(envs.render()):
        needs = draw_scenario(scenario, seed).config.table.great_works["hall"].needs
        assert all(f"0/{units} {good}" in picture for good, units in needs.items())


def test_single_worlds_show_each_episodes_own():
    aec, parallel = env(scenario=BRIEF), parallel_env(scenario=BRIEF, action_mode="flat", keep_dead=True)
    for seed in (1, 2):
        aec.reset(seed=seed)
        observations, infos = parallel.reset(seed=seed)
        aec = repickled(aec)
        for game, seen in ((aec, aec.last()[0]), (parallel, observations["agent_3"])):
            assert game.observation_space("agent_0")["recipes"].contains(seen["recipes"])
            assert read(seen["recipes"]) == written(game.config.table) == written(table_of(seed))
        assert (infos["agent_3"]["action_mask"] == observations["agent_3"]["action_mask"]).all()
        assert scene_of(aec.world).progress[0].needs == table_of(seed).great_works["hall"].needs


def test_the_dead_see_no_recipes_until_the_next_episode():
    envs = vector_env(1, scenario=WILDS, thirst_hours=1)
    envs.reset(seed=0)
    assert not envs.step(np.zeros(8, int))[0]["recipes"].any()
    assert finishes(read(envs.step(np.zeros(8, int))[0]["recipes"][0]))


def test_flat_observations_and_ppos_features_hold_the_recipes():
    observations, _ = vector_env(1, scenario=WILDS).reset(seed=[1])
    recipes = observations["recipes"].reshape(8, -1)
    flat, _ = with_flat_observations(vector_env(1, scenario=WILDS), keep_mask=False).reset(seed=[1])
    raw, features = raw_of(NAMES), features_of(NAMES)
    assert (flat[:, -recipes.shape[1] :] == recipes).all()
    assert (raw(observations)[:, raw.trunk_count - recipes.shape[1] : raw.trunk_count] == recipes).all()
    rows, at = features(observations), features.layout
    assert (rows[:, at.recipes : at.open_to_me] == recipes).all()
    for row, status in zip(rows, observations["status"], strict=True):
        trade = next(each for each in NAMES.PROFESSIONS if status[NAMES.STATUS_FIELDS.index(f"is_{each}")])
        mine = [(worker, age) == (trade, 1) for _, worker, _, age in written(table_of(1)).values()]
        assert row[at.open_to_me : at.my_recipes].tolist() == mine
        assert (row[at.my_recipes : at.ties] == observations["recipes"][0][mine].sum(axis=0)).all()


def test_every_rulebook_is_the_episodes(tmp_path):
    one_seat, wrapped = TextEnv(IdleAgent, scenario=BRIEF), TextWrapper(parallel_env(scenario=BRIEF))
    assert all("- arlo: drawn as the game begins" in each.system_prompt for each in (one_seat, wrapped))
    for seed in (1, 2):
        recipes = re.search(r"# Recipes.*?\n\n", rulebook(draw_scenario(BRIEF, seed).config), re.S)[0]
        assert all(f"{units} {good}" in recipes for good, units in table_of(seed).recipes["arlo"].takes.items())
        prompts = [one_seat.reset(seed=seed)[0], one_seat.system_prompt, wrapped.reset(seed=seed)[0]["agent_0"]]
        prompts.append(SettlementGame(tmp_path, seed=seed, scenario=BRIEF).get_system_prompt()["content"])
        assert all(recipes in prompt for prompt in prompts)


def test_a_partner_is_told_its_worlds_economy():
    told = []

    class Reader(IdleAgent):
        def observe(self, player, state):
            told.append(written(state.config.table))

    envs = with_partners(vector_env(2, scenario=BRIEF), {1: Reader})
    envs.reset(seed=[1, 2])
    envs.step(np.zeros(14, int))
    assert told == [written(table_of(seed)) for seed in (1, 2)]


def test_a_language_model_is_briefed_anew_for_each_episode():
    with LLMServer() as server:
        player = LLMPolicy("model", base_url=server.url)
        for seed in (1, 2):
            play([player, *map(IdleAgent, range(1, 8))], seed=seed, scenario=BRIEF)
            system = server.requests[-1]["messages"][0]["content"]
            assert rulebook(draw_scenario(BRIEF, seed).config, "") in system


def test_a_replay_holds_its_economy_and_exports_it(tmp_path):
    play([GreedyAgent(seat) for seat in range(8)], seed=2, scenario=BRIEF, replay=tmp_path / "wilds.replay")
    replay, steps = load_replay(tmp_path / "wilds.replay"), Steps(file := io.BytesIO())
    verify(replay)
    assert replay.header.town.works == {name: work.needs for name, work in table_of(2).great_works.items()}
    steps.add("wilds", replay, [0])
    steps.finish()
    assert read(np.load(io.BytesIO(file.getvalue()))["recipes"][1]) == written(table_of(2))


def test_misled_planners_all_believe_one_other_economy():
    planners = [MisledPlanner(seat) for seat in range(8)]
    assert play(planners, seed=1, scenario=BRIEF).log == ()
    believed = [planner._believed for planner in planners]
    assert believed == believed[:1] * 8 and believed[0].keys() == table_of(1).recipes.keys()
    assert believed[0] != table_of(1).recipes


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("economy.buildings.nesk.cost.keth = 1", "nesk.cost.keth: a draw may make keth in a later age"),
        (
            "economy.buildings.nesk.recipe.makes.zib = 1",
            "recipe.makes: in a drawn economy a recipe makes one good",
        ),
        ("economy.buildings.nesk.recipe.takes.coins = 1", "takes.coins: a drawn economy asks only for goods"),
        ("economy.buildings.nesk.recipe.takes.wood = 25", "a draw may ask for 31 of any good"),
        ("economy.goods.zib = { carry = 5 }", "a draw may make 6 of any good"),
        ('map = "..."\nnum_agents = 1\nbuildings = [{type = "hall", position = [0, 0], stock = {wood = 1}}]', "empty"),
    ],
)
def test_a_pattern_that_some_draw_could_not_finish_is_refused(line, cause):
    with pytest.raises(ValueError, match=cause):
        parse_scenario(f'extends = "wilds"\n{line}')


def test_there_must_be_recipes_to_draw():
    with pytest.raises(ValueError, match=r"line 1: economy\.drawn: .* the table has none"):
        parse_scenario("economy.drawn = true")


def test_a_vector_environments_config_is_that_of_its_first_world():
    envs = vector_env(2, scenario=WILDS, max_cycles=1)
    for seed in (1, 2):
        envs.reset(seed=[seed, 9])
        assert envs.config == draw_scenario(WILDS, seed, max_cycles=1).config and envs.config is envs.config
    before = envs.config
    for _ in range(2):
        envs.step(np.zeros(envs.num_envs, int))
    assert before != envs.config == envs.scenarios[0].config
    envs.set_scenarios(draw_scenario(WILDS, 5))
    envs.reset()
    assert envs.config.table.recipes == draw_scenario(WILDS, 5).config.table.recipes

"""A scenario for each world, and what a critic may know of each."""

import numpy as np
import pytest

from settlement_baselines.speed.workloads import random_legal
from settlement_env import load_scenario, parallel_env, vector_env
from settlement_env.spaces import TERRAINS, THINGS
from tests.envs.episodes import plain, repickled
from tests.helpers import agent, building, deposit, drawn_scenario
from tests.town import midgame

SMALL = load_scenario("village", num_agents=2, size=20, max_cycles=7, max_buildings=1)
LARGE = load_scenario("village", num_agents=2, size=70, max_cycles=5, noise_scale=9, noise_octaves=2, gather_amount=3)
THIRSTY = drawn_scenario(agent(1, 1), agent(9, 9, water=9), thirst_hours=4, max_cycles=9)
BUILT_UP = drawn_scenario(
    agent(0, 0, wood=30, stone=30),
    agent(4, 1),
    building(2, 0, "well", owner=1, durability=40),
    building(3, 0, "house", owner=None),
    deposit(0, 1, "wood", 17),
    map=".....\n..~..",
    max_cycles=6,
)


def follow(envs, turns, before_step=lambda envs, turn: envs):
    """Plays each world beside a parallel env of its scenario. Returns the scenario of each world's episodes."""
    rng, same_step = np.random.default_rng(0), envs.metadata["autoreset_mode"].value == "SameStep"
    observations, infos = envs.reset(seed=2)
    seats, singles, played = envs.config.num_agents, {}, [[] for _ in envs.scenarios]
    for turn in range(turns):
        for world, scenario in enumerate(envs.scenarios):
            if world not in singles:
                singles[world] = parallel_env(scenario=scenario, action_mode="flat", render_mode="ansi")
                singles[world].reset(seed=int(infos["seed"][world * seats]))
                played[world].append(scenario)
            single, (height, width, _) = singles[world], singles[world].state_map_space.shape
            np.testing.assert_array_equal(envs.state()[world], single.state())
            np.testing.assert_array_equal(envs.state_map()[world, :height, :width], single.state_map())
            for name in single.agents:
                mine = {key: batch[world * seats + single.seat_of(name)] for key, batch in observations.items()}
                assert plain(mine) == plain(dict(single.world.percept(single.seat_of(name)).observation))
        assert envs.state()[0] in envs.state_space and envs.state_map()[0] in envs.state_map_space
        if turn % 5 == 4:
            assert envs.render() == tuple(singles[world].render() for world in range(envs.num_worlds))
        envs, actions = before_step(envs, turn), random_legal(observations["action_mask"], rng)
        observations, *_, infos = envs.step(actions)
        for world, single in list(singles.items()):
            if playing := single.agents:
                single.step({name: actions[world * seats + single.seat_of(name)] for name in playing})
            assert envs.worlds_ended[world] == bool(playing and not single.agents)
            if not playing or (same_step and not single.agents):
                del singles[world]
    return played


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_scenarios_are_dealt_in_turn_and_each_world_plays_as_the_parallel_env_does(mode):
    dealt = [SMALL, THIRSTY, LARGE, BUILT_UP]
    played = follow(vector_env(5, scenario=dealt, autoreset_mode=mode, threads=2, render_mode="ansi"), 22)
    assert [each[:2] for each in played] == [[scenario] * 2 for scenario in (*dealt, SMALL)]


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_new_scenarios_begin_with_each_worlds_next_episode(mode):
    def change(envs, turn):
        if scenarios := {1: THIRSTY, 2: [LARGE, SMALL], 11: [BUILT_UP, THIRSTY]}.get(turn):
            envs.set_scenarios(scenarios)
        return repickled(envs) if turn == 3 else envs

    played = follow(vector_env(2, scenario=BUILT_UP, autoreset_mode=mode, render_mode="ansi"), 24, change)
    assert [each[0] for each in played] == [BUILT_UP, BUILT_UP]
    assert [each[1] for each in played] == [LARGE, SMALL] and [each[-1] for each in played] == [BUILT_UP, THIRSTY]


def test_towns_with_other_numbers_play_side_by_side():
    dear = midgame(max_cycles=6, economy={"goods": {"bread": {"price": 30}}, "market": {"till": 9}})
    follow(vector_env(2, scenario=[midgame(max_cycles=5), dear], render_mode="ansi"), 12)


def test_keywords_apply_to_every_scenario_then_and_later():
    envs = vector_env(2, scenario=["village", "commons"], max_cycles=3)
    envs.set_scenarios(["barter"])
    assert [each.name for each in envs.scenarios] == ["village", "commons"]
    envs.reset(seed=0)
    assert [(each.name, each.config.max_cycles) for each in envs.scenarios] == [("barter", 3)] * 2


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("frontier", r"scenario 1 \(frontier\) does not fit with village.*num_agents is 6, not 8"),
        ("town", "its list of goods differs in clay, ore"),
        (load_scenario("village", carry_limit=40), "an agent carries 40 wood, not 30"),
    ],
)
def test_scenarios_that_do_not_fit_are_refused_with_the_difference(other, cause):
    with pytest.raises(ValueError, match=cause):
        vector_env(2, scenario=["village", other])
    envs = vector_env(2, scenario="village")
    with pytest.raises(ValueError, match=cause):
        envs.set_scenarios(["commons", other])
    envs.reset(seed=0)
    assert {each.name for each in envs.scenarios} == {"village"}


@pytest.mark.parametrize(("given", "cause"), [([], "is empty"), (["village"] * 3, "3 scenarios need as many worlds")])
def test_a_list_that_cannot_be_dealt_is_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        vector_env(2, scenario=given)


def test_the_whole_map_names_things_levels_and_seats():
    envs = vector_env(2, scenario=[BUILT_UP, THIRSTY])
    envs.reset(seed=0)
    cells, plains = envs.state_map()[0], TERRAINS.index("plains")
    assert cells[1, 4].tolist() == [plains, THINGS.index("agent"), 0, 2]
    assert cells[0, 2].tolist() == [plains, THINGS.index("well"), 40, 2]
    assert cells[0, 3].tolist() == [plains, THINGS.index("house"), 100, 0]
    assert cells[1, 0].tolist() == [plains, THINGS.index("wood"), 17, 0]
    assert cells[2, 0].tolist() == [TERRAINS.index("edge"), 0, 0, 0]


def test_a_worlds_picture_is_the_parallel_envs():
    envs, single = (make(scenario=SMALL, render_mode="rgb_array") for make in (vector_env, parallel_env))
    envs.reset(seed=[5]), single.reset(seed=5)
    np.testing.assert_array_equal(envs.render(), [single.render()])

import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test
from pettingzoo.utils import BaseParallelWrapper

import settlement_env
from settlement_env import Agent
from settlement_wrappers.one_hot import ONE_HOT_CHANNELS, with_flat_observations, with_one_hot_view, with_pixel_view
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.helpers import agent, building, deposit, drawn_scenario

SMALL = {"scenario": "village", "num_agents": 3, "max_cycles": 12}
WRAPPERS = [with_one_hot_view, with_flat_observations]


def test_each_channel_is_set_where_its_name_says():
    scenario = drawn_scenario(agent(7, 7), deposit(9, 6, "stone", 51), building(5, 7, "well"))
    view = with_one_hot_view(settlement_env.parallel_env(scenario=scenario)).reset()[0]["agent_0"]["observation"]

    def at(dx, dy):
        return {name: value for name, value in zip(ONE_HOT_CHANNELS, view[5 + dy, 5 + dx], strict=True) if value}

    assert at(2, -1) == {"terrain_plains": 1, "thing_stone": 1, "owner_none": 1, "level": pytest.approx(0.2)}
    assert set(at(-2, 0)) == {"terrain_plains", "thing_well", "owner_mine", "level"}


def test_the_vector_is_the_view_then_inventory_status_and_neighbours():
    scenario = drawn_scenario(agent(7, 7, wood=5), agent(8, 8), carry_limit=20)
    parts, flat = (wrap(settlement_env.parallel_env(scenario=scenario)).reset(0)[0]["agent_0"] for wrap in WRAPPERS)
    expected = [parts["observation"].ravel(), [0.25, 0, 0, 0], parts["status"], parts["neighbors"].ravel()]
    np.testing.assert_array_equal(flat["observation"], np.concatenate(expected))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("action_mode", ["flat", "dict"])
def test_wrapped_pettingzoo_envs_keep_to_the_api(wrap, action_mode):
    parallel_api_test(wrap(settlement_env.parallel_env(action_mode=action_mode, **SMALL)), 20)
    if action_mode == "flat":
        api_test(wrap(settlement_env.env(action_mode=action_mode, **SMALL)), 20)


@pytest.mark.parametrize("wrap", [*WRAPPERS, lambda env: with_flat_observations(env, keep_mask=False)])
def test_every_interface_gives_the_same_observation_inside_its_space(wrap):
    aec, parallel = (
        wrap(make(action_mode="flat", **SMALL)) for make in (settlement_env.env, settlement_env.parallel_env)
    )
    vector, single = wrap(settlement_env.vector_env(2, **SMALL)), wrap(SingleAgentEnv(Agent, **SMALL))
    aec.reset(seed=4)
    batch, expected = vector.reset(seed=[4, 5])[0], parallel.reset(seed=4)[0]["agent_0"]
    assert vector.observation_space.contains(batch)
    assert parallel.observation_space("agent_0").contains(expected)
    first = {key: rows[0] for key, rows in batch.items()} if isinstance(batch, dict) else batch[0]
    for observation in (aec.last()[0], first, single.reset(seed=4)[0]):
        np.testing.assert_equal(observation, expected)


@pytest.mark.parametrize("wrap", [*WRAPPERS, lambda env: with_flat_observations(env, keep_mask=False)])
def test_through_a_death_a_step_gives_the_same_with_another_wrapper_between(wrap):
    scenario = drawn_scenario(agent(1, 1), agent(9, 9, water=9), thirst_hours=2, max_cycles=4, meal_interval=1)
    first, second = (settlement_env.parallel_env(scenario=scenario, action_mode="flat") for _ in range(2))
    games, listed = (wrap(first), wrap(BaseParallelWrapper(second))), []
    for game in games:
        game.reset(seed=0)
    while first.agents:
        direct, stacked = (game.step(dict.fromkeys(game.agents, 2)) for game in games)
        np.testing.assert_equal(direct, stacked)
        listed.append(len(direct[0]))
    assert listed == [2, 2, 1, 1]


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_a_wrapped_env_can_be_pickled(wrap):
    env = wrap(settlement_env.parallel_env(**SMALL))
    np.testing.assert_equal(pickle.loads(pickle.dumps(env)).reset(seed=1), env.reset(seed=1))


def test_what_cannot_be_wrapped_is_refused_with_the_reason():
    with pytest.raises(ValueError, match="wrap the environment once"):
        with_flat_observations(with_one_hot_view(settlement_env.env(**SMALL)))
    with pytest.raises(ValueError, match="from 3 to 32 pixels"):
        with_pixel_view(settlement_env.vector_env(**SMALL), cell_size=0)
    with pytest.raises(ValueError, match="expected a PettingZoo or Gymnasium"):
        with_one_hot_view("village")


def test_in_same_step_mode_the_final_observations_are_transformed_too():
    next_step, same_step = (
        with_flat_observations(settlement_env.vector_env(2, autoreset_mode=mode, **SMALL | {"max_cycles": 1}))
        for mode in ("next_step", "same_step")
    )
    next_step.reset(seed=0), same_step.reset(seed=0)
    last, finals = next_step.step([0] * next_step.num_envs)[0], same_step.step([0] * next_step.num_envs)[4]["final_obs"]
    np.testing.assert_array_equal([each["observation"] for each in finals], last["observation"])


@pytest.mark.parametrize("scenario", ["village", "town"])
@pytest.mark.parametrize("size", [3, 8])
def test_pixels_show_each_kind_of_cell_in_its_place_and_no_two_alike(scenario, size):
    envs, cells = with_pixel_view(settlement_env.vector_env(4, scenario=scenario), cell_size=size), {}
    seen, _ = envs.reset(seed=0)
    views = settlement_env.vector_env(4, scenario=scenario).reset(seed=0)[0]["observation"]
    assert seen in envs.observation_space and seen["observation"].shape == (32, 11 * size, 11 * size, 3)
    for slot, y, x in np.ndindex(views.shape[:3]):
        picture = seen["observation"][slot, y * size :, x * size :][:size, :size].tobytes()
        assert cells.setdefault(tuple(views[slot, y, x, [0, 1, 3]]), picture) == picture
    assert len({ids[1:] for ids in cells}) > 5
    assert all(cells[one] != cells[other] for one in cells for other in cells if one[1:] != other[1:])

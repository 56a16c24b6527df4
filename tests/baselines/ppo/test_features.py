import importlib.util
import os
import subprocess
import sys
from collections import Counter, deque

import numpy as np
import pytest

import settlement_env
from settlement_baselines.ppo.features import features_of
from settlement_env.engine.data.kinds import DIRECTION_X, DIRECTION_Y
from settlement_env.scenarios.config import Config
from settlement_env.spaces import DIRECTIONS, TERRAINS, THINGS
from tests.helpers import agent, building, deposit, drawn
from tests.tables import on_every_table

features = features_of(Config().spaces)
GOALS = ("fertile_land", *THINGS[1:], "home", "far_from_home")


def cues_of(features, rows):
    return rows[:, features.trunk_count :].reshape(len(rows), features.cue_count, len(DIRECTIONS))


def ways_to(goal, world):
    (cues,) = cues_of(features, features({key: array[None] for key, array in world.percept(0).observation.items()}))
    return {direction for direction, cue in zip(DIRECTIONS, cues[GOALS.index(goal)], strict=True) if cue > 0}


def test_the_way_to_a_deposit_goes_round_what_blocks_it():
    wall = [deposit(8, y, "stone") for y in (5, 6, 7, 8)]
    assert ways_to("wood", drawn(agent(7, 7), deposit(11, 7, "wood"))) == {"east"}
    assert ways_to("wood", drawn(agent(7, 7), deposit(11, 7, "wood"), *wall)) == {"south"}


def test_nearly_empty_deposits_and_strangers_farms_are_no_goals():
    things = (deposit(9, 7, "wood", 5), deposit(3, 7, "wood"), building(7, 10, "farm", owner=1), building(7, 3, "farm"))
    world = drawn(agent(7, 7), agent(0, 0), *things)
    assert (ways_to("wood", world), ways_to("farm", world)) == ({"west"}, {"north"})


def test_a_landmark_out_of_sight_is_still_a_goal():
    world = drawn(agent(5, 7), deposit(1, 7, "food"), map="\n".join(["." * 30] * 15))
    for _ in range(6):
        world.step({0: settlement_env.Action("move", "east")})
    assert not world.percept(0).deposits
    assert (ways_to("food", world), ways_to("far_from_home", world)) == ({"west"}, {"east"})


def first_steps_by_search(view, goal):
    """The directions that begin a shortest walk of 1 to 10 steps to a cell beside the goal, within the view."""
    terrain, thing, level, _ = np.moveaxis(view, -1, 0)
    walkable = (thing == 0) & ~np.isin(terrain, [TERRAINS.index("water"), TERRAINS.index("edge")])
    walkable[5, 5] = True
    # The features treat a rim around the view as open.
    walkable, goals = np.pad(walkable, 1, constant_values=True), np.argwhere((thing == goal) & (level > 10)) + 1
    distances = {(y, x): 0 for y, x in np.argwhere(walkable) if len(goals) and abs(goals - (y, x)).max(1).min() <= 1}
    queue, steps = deque(distances), list(zip(DIRECTION_Y, DIRECTION_X, strict=True))
    while queue:
        y, x = queue.popleft()
        for cell in ((y + dy, x + dx) for dy, dx in steps):
            if min(cell) >= 0 and max(cell) < 13 and walkable[cell] and cell not in distances:
                distances[cell] = distances[y, x] + 1
                queue.append(cell)
    if 1 <= distances.get((6, 6), 0) <= 10:
        return [distances.get((6 + dy, 6 + dx), 99) < distances[6, 6] for dy, dx in steps]
    return None


@on_every_table
def test_routes_agree_with_a_plain_search_on_generated_worlds(economy):
    envs = settlement_env.vector_env(12, scenario="village", density=0.08, spawn_spacing=2, economy=economy)
    (observations, _), spaces = envs.reset(seed=0), envs.scenario.spaces
    features, compared = features_of(spaces), Counter()
    for view, cues in zip(observations["observation"], cues_of(features, features(observations)), strict=True):
        for goal in range(1, len(spaces.RESOURCES) + 1):
            if expected := first_steps_by_search(view, goal):
                assert (cues[goal] > 0).tolist() == expected
                compared[goal] += 1
    assert compared.total() > 50 and max(compared) > len(envs.scenario.config.table.vocabulary.found) // 2


_ON_THE_SIMULATOR = """
import sys, numpy as np
from settlement_env import Config
from settlement_baselines.ppo.features import features_of
from settlement_baselines.ppo.features.gpu import features_on_gpu
saved = dict(np.load(sys.argv[1]))
rows = np.full_like(saved["rows"], np.nan)
features_on_gpu(features_of(Config().spaces), saved, rows)
np.testing.assert_allclose(rows, saved["rows"], atol=1e-6)
"""


@pytest.mark.slow
def test_the_gpu_kernel_gives_the_cpus_rows_under_the_cuda_simulator(tmp_path):
    observations, _ = settlement_env.vector_env(2, scenario="village").reset(seed=0)
    np.savez(tmp_path / "batch.npz", rows=features(observations), **observations)
    simulated = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", _ON_THE_SIMULATOR, tmp_path / "batch.npz"], env=simulated, check=True)


_FOR_AN_H100 = """
from types import SimpleNamespace
from numba import cuda
from numba.cuda import dispatcher
from numba.cuda.typing.typeof import typeof
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))  # else it asks the driver
from settlement_env import Config, vector_env
from settlement_baselines.ppo.features import features_of, gpu
observations, _ = vector_env(scenario="village").reset(seed=0)
features = features_of(Config().spaces)
arrays = [features.layout, *features.parts(observations), features(observations)]
ptx, _ = cuda.compile_ptx(gpu._describe_each.py_func, tuple(map(typeof, arrays)), cc=(9, 0))
assert ".entry" in ptx and "NRT_" not in ptx
"""


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs the cuda extra")
def test_the_gpu_kernel_compiles_for_an_h100():
    subprocess.run([sys.executable, "-c", _FOR_AN_H100], check=True)

"""The GPU path. With no GPU, its kernels run under numba's simulator and are compiled for an H100 without being run."""

import ctypes
import importlib.util
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from settlement_baselines.speed import workloads
from settlement_baselines.speed.workloads import on_host, random_legal
from settlement_env import load_scenario, vector_env
from settlement_env.runtime.simulation import Simulation
from settlement_env.scenarios.config import Config
from settlement_env.spaces import INFO_KEYS
from settlement_wrappers import with_episode_statistics
from tests.envs.episodes import repickled
from tests.helpers import ROOT, agent, building, deposit, drawn_scenario, run_doc
from tests.republic import republic_scenario
from tests.tables import TABLES
from tests.town import midgame

SIMULATOR = {"NUMBA_ENABLE_CUDASIM": "1", "NUMBA_DISABLE_JIT": "1"}
RICH = {"wood": 25, "stone": 25, "food": 9}
needs_the_extra = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs the cuda extra")


def workshops(economy):
    """Founders with some of everything, among buildings with recipes."""
    table = Config(economy=economy).table
    load = dict.fromkeys(table.goods, 3)
    kinds = [name for name, recipe in table.recipes.items() if "plains" in table.buildings[name].on]
    things = [building(x, 6, kind, owner=None) for x, kind in zip((4, 6, 8), kinds, strict=False)]
    return drawn_scenario(agent(5, 5, **load), agent(7, 5, **load), *things, max_cycles=20, economy=economy)


SCENARIOS = [
    load_scenario(size=16, num_agents=3, max_cycles=26, density=0.1),
    drawn_scenario(
        agent(5, 5, **RICH),
        agent(7, 5, water=9, **RICH),
        deposit(6, 4, "wood", 12),
        building(6, 6, "farm", owner=1, durability=3),
        thirst_hours=14,
        max_cycles=20,
    ),
    load_scenario(size=16, num_agents=2, max_cycles=12, density=0.3, economy=TABLES["largest 1"]),
    load_scenario("wilds", size=24, num_agents=2, max_cycles=14),
    midgame(max_cycles=27),
    republic_scenario(200, 60, 4, config={"max_cycles": 22}),
    workshops(TABLES["largest 0"]),
]


def episodes(device):
    """Each step's exact part (state, observations, flags) and its rounded part (rewards and scores)."""
    for scenario in SCENARIOS:
        envs, rng = vector_env(2, scenario=scenario, device=device), np.random.default_rng(0)
        observations, _ = envs.reset(seed=1)
        for turn in range(30):
            if turn == 9:
                envs = repickled(envs)
                past_the_menu = envs.single_action_space.n
                with pytest.raises(ValueError, match=f"slot 1 has {past_the_menu}"):
                    envs.step([0, past_the_menu] + [0] * (envs.num_envs - 2))
            observations, rewards, *flags, infos = envs.step(random_legal(on_host(observations["action_mask"]), rng))
            batch = envs._simulation.batch
            tables = map(on_host, (batch.states, batch.agents, batch.orders, batch.buildings, batch.bonds))
            state = [table[name] for table in tables for name in table.dtype.names]
            arrays = [
                *state,
                *map(
                    on_host,
                    [
                        batch.grids,
                        *flags,
                        rewards,
                        *(infos[key] for key in (*INFO_KEYS, *envs.scenario.spaces.CONDUCT)),
                    ],
                ),
            ]
            exact = [array for array in arrays if array.dtype.kind != "f"] + [*map(on_host, observations.values())]
            rounded = np.concatenate([array.ravel() for array in arrays if array.dtype.kind == "f"])
            yield np.frombuffer(b"".join(array.tobytes() for array in exact), np.uint8), rounded


def save_cuda_episodes(path):
    np.savez(path, *(part for step in episodes("cuda") for part in step))


def run(call, **variables):
    script = f"from tests.envs.test_cuda import *; {call}"
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], cwd=ROOT, env=os.environ | variables, check=True)


def has_gpu():
    from numba import cuda

    return cuda.is_available()


@pytest.mark.slow
@pytest.mark.parametrize("device", ["simulator", "gpu"])
def test_cuda_plays_the_same_episodes_as_the_cpu(device, tmp_path):
    if device == "gpu" and not has_gpu():
        pytest.skip("no GPU")
    expected = list(episodes("cpu"))
    run(f"save_cuda_episodes({str(tmp_path / 'cuda.npz')!r})", **SIMULATOR if device == "simulator" else {})
    parts = list(np.load(tmp_path / "cuda.npz").values())
    for (exact, rounded), same, close in zip(expected, parts[::2], parts[1::2], strict=True):
        np.testing.assert_array_equal(same, exact)
        np.testing.assert_allclose(close, rounded, rtol=1e-6, atol=1e-6)


def use_it_as_documented():
    page = run_doc("docs/gpu.md", {"4096": "1", '"village"': '"village", size=16, num_agents=2'})
    assert page["masks"].shape == (2, 54)
    assert next(workloads.vector(page["envs"], turns=3)).agent_steps == 6
    assert next(workloads.buffer_copies(page["envs"])).rate > 0


def test_the_docs_and_the_benchmark_run_under_the_simulator():
    run("use_it_as_documented()", **SIMULATOR)


def end_some_episodes():
    scenario = drawn_scenario(agent(1, 1), agent(5, 5, water=9), thirst_hours=2, max_cycles=3, meal_interval=1)
    for copy in (True, False):
        envs, seen = with_episode_statistics(vector_env(1, scenario=scenario, device="cuda", copy=copy)), []
        envs.reset(seed=0)
        for _ in range(3):
            *_, terminations, truncations, infos = envs.step([0, 0])
            ended = terminations | truncations
            combined = (ended, ~ended & infos["alive"], terminations | np.array([False, True]))
            lengths = infos["episode"]["l"].tolist() if ended.any() else None
            seen.append([*(flags.copy_to_host().tolist() for flags in combined), lengths, ended.all()])
        assert seen == [
            [[False, False], [True, True], [False, True], None, False],
            [[True, False], [False, True], [True, True], [2, 0], False],
            [[False, True], [False, False], [False, True], [0, 3], False],
        ]
    with pytest.raises(ValueError, match="expected 2 flags"):
        terminations | infos["seed"]


@pytest.mark.parametrize("device", ["simulator", "gpu"])
def test_flags_combine_and_episodes_are_counted_on_the_device(device):
    if device == "gpu" and not has_gpu():
        pytest.skip("no GPU")
    run("end_some_episodes()", **SIMULATOR if device == "simulator" else {})


def test_with_no_gpu_asking_for_one_is_a_clear_error():
    if has_gpu():
        pytest.skip("there is a GPU")
    with pytest.raises(ValueError, match="needs an NVIDIA GPU"):
        vector_env(2, device="cuda")


def compile_kernels(scenario):
    from numba import cuda
    from numba.cuda import dispatcher
    from numba.cuda.typing.typeof import typeof

    from settlement_env.engine import gpu

    h100 = (9, 0)
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=h100)  # else it asks the driver
    worlds = Simulation([SCENARIOS[scenario]])
    calls = {
        gpu.take_choices: (np.zeros(1, np.int64), worlds.menu_size, worlds.choices, worlds.choices),
        gpu.combine_flags: (worlds.results.alive, worlds.results.alive, 1, worlds.results.alive),
        gpu.play_worlds: (worlds.batch, 0, worlds.choices, worlds.blueprint, worlds.new_scratch()[None]),
        gpu.perceive_all: (worlds.batch, worlds.records, worlds.results),
    }
    for kernel, arguments in calls.items():
        ptx, _ = cuda.compile_ptx(kernel.py_func, tuple(map(typeof, arguments)), cc=h100)
        assert ".entry" in ptx and "NRT_" not in ptx
        # Each rule keeps its own copy of the tables that it reads, and a GPU has 64 KiB for them all.
        assert sum(map(int, re.findall(r"^\.const .*?\[(\d+)\]", ptx, re.M))) <= 2**16


@pytest.mark.slow
@needs_the_extra
@pytest.mark.parametrize(
    "scenario", [0, -3, -2, -1], ids=["version 1", "the town", "the republic", "the largest table"]
)
def test_the_kernels_compile_for_an_h100(scenario):
    run(f"compile_kernels({scenario})")


def dress_real_flags():
    from numba.cuda.cudadrv.devicearray import DeviceNDArray
    from numba.cuda.typing.typeof import typeof

    from settlement_env.envs.on_gpu import _usable

    memory = SimpleNamespace(device_ctypes_pointer=ctypes.c_void_p(4096))  # never read
    plain, flags = (DeviceNDArray((8,), (1,), np.dtype(bool), gpu_data=memory) for _ in range(2))
    assert hasattr(_usable(flags), "__or__") and not hasattr(plain, "__or__")
    assert (typeof(flags), flags.__cuda_array_interface__) == (typeof(plain), plain.__cuda_array_interface__)


@pytest.mark.slow
@needs_the_extra
def test_flags_with_operators_are_still_numbas_device_arrays():
    run("dress_real_flags()")

"""What it costs to start, to reset and to hold many worlds."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter

import psutil

from settlement_env import env, vector_env

from . import workloads

_FIRST_STEP = """
import settlement_env
env = settlement_env.parallel_env()
observations, _ = env.reset()
env.step({agent: env.action_space(agent).sample(observations[agent]["action_mask"]) for agent in env.agents})
"""


def reset_ms() -> float:
    return statistics.median(timeit.repeat(env().reset, number=1, repeat=51)) * 1e3


def first_step_seconds(*, compiled: bool) -> float:
    """From starting Python to the end of a first step, with the engine already compiled or with an empty cache."""
    with tempfile.TemporaryDirectory() as empty:
        variables = os.environ | ({} if compiled else {"NUMBA_CACHE_DIR": empty})
        start = perf_counter()
        subprocess.run([sys.executable, "-c", _FIRST_STEP], env=variables, check=True, capture_output=True)
        return perf_counter() - start


def memory_mb(worlds: int = 4096, agent_steps: int = 10_000_000) -> tuple[float, float]:
    """A fresh process's resident memory after an episode of `village` in each world, and after that many more steps."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_memory_mb, worlds, agent_steps).result()


def _memory_mb(worlds: int, agent_steps: int) -> tuple[float, float]:
    playing = workloads.vector(vector_env(worlds, scenario="village", copy=False))
    next(playing)
    before = psutil.Process().memory_info().rss
    while agent_steps > 0:
        agent_steps -= next(playing).agent_steps
    return before / 1e6, psutil.Process().memory_info().rss / 1e6

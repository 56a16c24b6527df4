"""The engine's own functions as CUDA kernels: a thread for each world plays, and a thread for each agent looks."""

from numba import cuda

from .data.state import Array, Batch, world_of
from .perception.layout import Observations
from .step import TURN, Results, perceive, play
from .worldgen.episode import Blueprint


@cuda.jit
def take_choices(actions: Array, menu_size: int, choices: Array, last_bad_slot: Array) -> None:
    slot = cuda.grid(1)
    if slot < len(choices):
        choices[slot] = actions[slot]
        if not 0 <= actions[slot] < menu_size:
            cuda.atomic.max(last_bad_slot, 0, slot)


@cuda.jit
def combine_flags(first: Array, second: Array, truth_table: int, out: Array) -> None:
    """Bit `2 * first + second` of the table is the result."""
    slot = cuda.grid(1)
    if slot < len(out):
        out[slot] = truth_table >> (2 * int(first[slot]) + int(second[slot])) & 1


@cuda.jit
def play_worlds(batch: Batch, phases: int, choices: Array, blueprint: Blueprint, scratches: Array) -> None:
    index = cuda.grid(1)
    if index < len(batch.states):
        play(batch, index, phases, choices, blueprint, scratches[index])


@cuda.jit
def perceive_all(batch: Batch, observations: Observations, results: Results) -> None:
    slot, founders = cuda.grid(1), batch.agents.shape[1]
    if slot < len(results.reward):
        perceive(world_of(batch, slot // founders), slot % founders, observations, results, slot, TURN)

"""Randomness as a hash of seed, purpose and counter: no state, so every API and device agrees."""

import numpy as np

from ..compiling.jit import inline_rule, rule
from .state import Array

EPISODE, REDRAW, SHEET_X, SHEET_Y, CLUSTER, SEATING, DEALING, TURN_ORDER, SPROUTING, RECIPES, DRIFTING = range(11)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_STIR_1 = np.uint64(0xBF58476D1CE4E5B9)
_STIR_2 = np.uint64(0x94D049BB133111EB)


@inline_rule
def derive(seed: int, counter: int) -> int:
    """A new 63-bit seed, by the SplitMix64 finaliser."""
    bits = np.uint64(seed) + (np.uint64(counter) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _STIR_1
    bits = (bits ^ (bits >> np.uint64(27))) * _STIR_2
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@inline_rule
def stream(seed: int, purpose: int, counter: int) -> int:
    return derive(derive(seed, purpose), counter)


@inline_rule
def below(seed: int, counter: int, limit: int) -> int:
    """A whole number from 0 up to, but not including, `limit`."""
    return ((derive(seed, counter) >> 32) * int(limit)) >> 31


@inline_rule
def fraction(seed: int, counter: int) -> float:
    return (derive(seed, counter) >> 32) * 2.0**-31


@rule
def shuffle_queue(agents: Array, seed: int) -> None:
    """Put the seats in a random order in the agents' `queued` fields."""
    for place in range(len(agents)):
        other = below(seed, place, place + 1)
        agents[place].queued = agents[other].queued
        agents[other].queued = place

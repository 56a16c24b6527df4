"""What each world of a batch has been told in its episode, from which a snapshot of it is made."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..engine.data.state import Array
from ..jobs.records import BY_HAND, REQUEST
from ..runtime.action import Action
from ..runtime.job import HABITS, Job
from ..runtime.simulation import Simulation
from ..runtime.snapshot import Snapshot
from ..runtime.world import LiveWorld


class _Told(NamedTuple):
    turn: int
    numbers: Array  # [seat, (flat action, wish, skipped habits)]
    orders: Mapping[int, Action]  # by seat


class Journals:
    def __init__(self, worlds: int) -> None:
        self._told: list[list[_Told]] = [[] for _ in range(worlds)]
        self._starts: dict[int, Snapshot] = {}

    def begin(self, worlds: Array, starts: Mapping[int, Snapshot]) -> None:
        """New episodes begin in the worlds that are flagged, and those of `starts` from a snapshot."""
        for world in worlds.nonzero()[0].tolist():
            self._told[world] = []
            self._starts.pop(world, None)
        self._starts |= starts

    def note(self, simulation: Simulation, playing: Array) -> None:
        """Once everyone has chosen, in the worlds that are flagged."""
        states, seats = simulation.batch.states, len(simulation.choices) // simulation.worlds
        numbers = np.zeros((len(simulation.choices), 3), np.int16)
        numbers[:, 0], numbers[:, 1] = simulation.choices, BY_HAND
        if jobs := simulation.jobs and simulation.jobs.arrays:
            numbers[:, 1] = np.where(jobs.minds["active"], jobs.wishes, BY_HAND)
            numbers[:, 2] = jobs.tasks["skipped_habits"][:, REQUEST]
        given, simulation.given_orders = simulation.given_orders, {}
        self.begin(playing & states["over"], {})
        for world in (playing & ~states["over"]).nonzero()[0].tolist():
            first = world * seats
            orders = {seat: given[first + seat] for seat in range(seats) if first + seat in given}
            self._told[world].append(_Told(int(states["turn"][world]), numbers[first : first + seats].copy(), orders))

    def played_again(self, simulation: Simulation, index: int) -> LiveWorld:
        state, by_jobs = simulation.batch.states[index], simulation.seats_by_jobs(index)
        world = LiveWorld(simulation.scenarios[state.scenario], int(state.seed))
        if index in self._starts:
            world.resume(self._starts[index].world(world.scenario, by_jobs))
        elif by_jobs:
            world.use_jobs(*by_jobs)
        for told in self._told[index]:
            _play_on(world, told.turn)
            world.step({seat: _choice(world, seat, told) for seat in world.living})
        _play_on(world, state.turn)
        return world


def _play_on(world: LiveWorld, turn: int) -> None:
    while world.turn < turn:
        world.play_on()


def _choice(world: LiveWorld, seat: int, told: _Told) -> Action | Job:
    entry, wish, skipped = told.numbers[seat].tolist()
    if wish == BY_HAND:
        return told.orders.get(seat) or world.menu_action(seat, entry)
    without = tuple(name for name, habit in HABITS.items() if skipped & habit)
    return world.job_codec.jobs[wish]._replace(without=without)

"""A replay as what each agent saw, did and earned, in the terms of the flat menu."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from ..engine.data.state import Array
from ..runtime.action import Action, nearest_on_menu
from ..runtime.world import LiveWorld
from ..scenarios.spaces import Spaces
from .checking import resimulated
from .reading import Replay

NO_FLAT_FORM = -1


@dataclass
class Life:
    """One seat's part of an episode. It has one observation more than it has actions."""

    seat: int
    spaces: Spaces
    observations: list[Mapping[str, Array]] = field(default_factory=list)
    actions: list[tuple[int, int]] = field(default_factory=list)  # the entry that is exactly it, and the nearest
    rewards: list[float] = field(default_factory=list)
    terminated: bool = False  # else it met the turn limit, or the replay was cut short


def lives_in(replay: Replay, seats: list[int]) -> Iterator[Life]:
    """By playing it again, so it raises `ValueError` as `verify` does."""
    lives: dict[int, Life] = {}
    for world, following in zip_longest(resimulated(replay), replay.turns[1:]):
        lives = lives or {seat: Life(seat, world.scenario.spaces) for seat in seats}
        results = world.simulation.results
        for seat, life in lives.items():
            if life.terminated:
                continue
            life.observations.append(world.percept(seat).observation)
            life.rewards += [results.reward.item(seat)] if life.actions else []
            life.terminated = results.terminated.item(seat)
        for act in following.acts if following else ():
            if act.seat in lives:
                lives[act.seat].actions.append(_entries(world, act.seat, act.action))
    return (life for life in lives.values() if life.actions)


def _entries(world: LiveWorld, seat: int, action: Action) -> tuple[int, int]:
    percept = world.percept(seat)
    action = action._replace(message="")
    mask = percept.observation["action_mask"]
    legal, entries = percept.legal_actions, np.flatnonzero(mask).tolist()
    if action in legal:
        return (entries[legal.index(action)],) * 2
    ruled_out = (entry for entry in np.flatnonzero(mask == 0).tolist() if world.menu_action(seat, entry) == action)
    exact = next(ruled_out, NO_FLAT_FORM) if world.check(seat, action) else NO_FLAT_FORM
    return exact, entries[legal.index(nearest_on_menu(action, legal))]

"""A replay as what each agent saw, did and earned, in the terms of the flat menu or of the menu of jobs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from ..engine.data.state import Array
from ..runtime.action import Action, nearest_on_menu
from ..runtime.job import Job
from ..runtime.world import LiveWorld
from ..scenarios.spaces import Spaces
from .checking import choice_in, resimulated, seats_by_jobs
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
    turns: list[int] = field(default_factory=list)  # that each action lasted
    terminated: bool = False  # else it met the turn limit, or the replay was cut short


def lives_in(replay: Replay, seats: list[int], *, by_jobs: bool = False) -> Iterator[Life]:
    """By playing it again, so it raises `ValueError` as `verify` does. `by_jobs`, only of the seats that chose any."""
    seats = sorted(seats_by_jobs(replay) & set(seats)) if by_jobs else seats
    lives: dict[int, Life] = {}
    for world, following in zip_longest(resimulated(replay, seats if by_jobs else ()), replay.turns[1:]):
        lives = lives or {seat: Life(seat, world.scenario.spaces) for seat in seats}
        results, busy = world.simulation.results, world.busy
        for seat, life in lives.items():
            if life.terminated:
                continue
            if life.actions:
                life.rewards[-1] += results.reward.item(seat)
                life.turns[-1] += 1
            life.terminated = results.terminated.item(seat)
            if seat not in busy or not following:
                percept = world.percept(seat)
                life.observations.append(percept.job_observation if by_jobs else percept.observation)
        for act in following.acts if following else ():
            if act.seat in lives and act.seat not in busy:
                life = lives[act.seat]
                chosen = _places(life, choice_in(following, act)) if by_jobs else _entries(world, act.seat, act.action)
                life.actions.append(chosen)
                life.rewards.append(0.0)
                life.turns.append(0)
    return (life for life in lives.values() if life.actions)


def _places(life: Life, choice: Action | Job) -> tuple[int, int]:
    """On the menu of jobs. The nearest is the job without its details if that is possible, and else to idle."""
    menu, mask = life.spaces.JOBS, life.observations[-1]["action_mask"]
    if not isinstance(choice, Job) or choice.name not in menu:
        return NO_FLAT_FORM, menu.index("idle")
    place = menu.index(choice.name)
    return place if choice.is_on_the_menu else NO_FLAT_FORM, place if mask[place] else menu.index("idle")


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

"""Recorded episodes for the tests of replays."""

import gzip
import json

import numpy as np

from settlement_env import Action, goods, load_scenario
from settlement_env.replay import Recorder
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent, building, deposit, drawn

MARKUP = '</script><img src=x onerror="window.ran=1"><b>{{ 7 * 7 }}'
PLAYERS = [MARKUP, "second", "third", "far"]


def record_random(path, turns=None, seed=5, scenario="village", after_turn=None, **config):
    """Mostly legal flat actions, and some illegal ones. Returns the world."""
    world, rng = LiveWorld(load_scenario(scenario, **config), seed), np.random.default_rng(seed)
    with Recorder(path, world) as recorder:
        while not world.over and world.turn != turns:
            weights = world.simulation.observations.mask + 0.1
            choices = (rng.random((len(weights), weights.shape[1])) ** (1 / weights)).argmax(axis=1)
            world.step_menu([choices[seat] for seat in world.living])
            recorder.record()
            if after_turn:
                after_turn(world)
    return world


def record_story(path, hidden=(), after_turn=None):
    """Four turns of trade, alliance, talk and building, ending at night. `hidden` things lie beyond seat 0's sight."""
    founders = agent(3, 3, wood=20, stone=20), agent(5, 3, food=25), agent(7, 3, water=9), agent(13, 13)
    rules = {"ally_regard": 1, "day_sight": 5, "night_sight": 3, "trade_range": 3, "meal_interval": 99, "dusk_hour": 10}
    world = drawn(*founders, deposit(2, 3, "wood"), building(3, 6, "well"), *hidden, max_cycles=4, **rules)
    story = [
        {0: Action("trade", partner=1, give=goods(wood=5), take=goods(food=5))},
        {1: Action("communicate", "social", partner=0, message=MARKUP), 3: Action("specialize", "farmer")},
        {0: Action("build", "house", (3, 1)), 2: Action("move", "south")},
        {0: Action("gather", "stone", (2, 3))},
    ]
    with Recorder(path, world, players=PLAYERS) as recorder:
        for actions in story:
            world.step(actions)
            recorder.record({0: {"prompt": f"prompt {world.turn}", "reasoning": MARKUP, "tokens": 12}})
            if after_turn:
                after_turn(world)
    return path


def rewrite(path, change):
    """Apply `change` to the list of a replay's lines."""
    lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    change(lines)
    path.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))
    return path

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


def record_drought(path):
    """Seat 0 has no water, so dies on turn 6. Seat 2 gives an illegal order, and then loses two turns."""
    founders = agent(7, 7), agent(3, 3, water=9), agent(11, 3, water=9)
    world = drawn(*founders, max_cycles=8, meal_interval=1, hunger_hours=2, thirst_hours=6)
    notes = {2: {"fault": "act() overran the timeout of 1 s"}, 3: {"reply": "Hm.", "error": "the reply has no JSON"}}
    with Recorder(path, world) as recorder:
        while not world.over:
            world.step({} if world.turn else {2: Action("gather", "stone", (11, 4))})
            recorder.record({2: notes[world.turn]} if world.turn in notes else None)
    return path


def record_chatter(path):
    """A message on each of 200 turns. Seat 0 notes a long prompt and reasoning, but on turn 3 only an errand."""
    world = drawn(agent(3, 3), agent(5, 3), max_cycles=200, communicate_energy=0, thirst_hours=999, hunger_hours=999)
    with Recorder(path, world) as recorder:
        while not world.over:
            lines = [f"Turn {world.turn}, line {line}" for line in range(80)]
            note = {"prompt": "\n".join(lines), "reasoning": "\n".join([f"idea-{world.turn + 1}-", *lines])}
            world.step({1: Action("communicate", "social", partner=0, message=f"word-{world.turn + 1}-")})
            recorder.record({0: {"errand": "wait"} if world.turn == 3 else note})
    return path


def drawn_town(*things, **rules):
    """The town's table with numbers of its own, and days of six turns, half of them dark."""
    economy = load_scenario("town").config.economy.model_dump()
    economy["goods"] |= {"planks": {"price": 3}, "bread": {"comfort": 2, "price": 4}, "coins": {"carry": 255}}
    sawing = {"takes": {"wood": 3}, "makes": {"planks": 1}, "profession": "builder"}
    economy["buildings"]["sawmill"] = {"recipe": sawing, "open_to": "anyone"}
    for kind in ("hall", "guildhall", "lighthouse"):
        economy["buildings"][kind] = {"great_work": {"needs": {"planks": 4, "stone": 4}}}
    economy["trades"]["work_per_level"] = 1
    economy |= {"market": {"money": "coins", "till": 100}, "calls": {"range": 5}, "score": {"over_time": True}}
    return drawn(*things, economy=economy, **{"day_length": 6, "dawn_hour": 0, "dusk_hour": 3} | rules)


def record_town(path, after_turn=None):
    """Seat 0 raises the hall, 1 deals at the market, 2 saws and calls, and 3 is out of earshot."""
    founders = agent(3, 6, planks=4, stone=4), agent(7, 6, planks=5, bread=3), agent(7, 9, None, "builder", wood=3)
    shops = building(8, 6, "market", None), building(8, 9, "sawmill", None)
    world = drawn_town(*founders, agent(14, 0), *shops, max_cycles=7, meal_interval=99)
    story = [
        {0: Action("build", "hall", (3, 5)), 1: Action("market", position=(8, 6), give={"planks": 9})},
        {0: Action("store", position=(3, 5), give={"planks": 4}), 2: Action("work", position=(8, 9))},
        {
            0: Action("communicate", "request_help", message=MARKUP),
            1: Action("market", position=(8, 6), take={"planks": 1}),
        },
        {0: Action("store", position=(3, 5), give={"stone": 4}), 2: Action("communicate", "request_help", partner=1)},
        {0: Action("work", position=(3, 5))},
        {},
        {},
    ]
    with Recorder(path, world, players=PLAYERS) as recorder:
        for actions in story:
            world.step(actions)
            recorder.record()
            if after_turn:
                after_turn(world)
    return path


def record_dying_town(path):
    """Its one founder dies of thirst on turn 4 of 16."""
    world = drawn_town(agent(3, 6), max_cycles=16, thirst_hours=4, meal_interval=99)
    with Recorder(path, world) as recorder:
        while not world.over:
            world.step({})
            recorder.record()
    return path


def rewrite(path, change):
    """Apply `change` to the list of a replay's lines."""
    lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    change(lines)
    path.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))
    return path

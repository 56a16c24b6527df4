"""Short, crowded episodes in which every rule comes up: uneven trades, messages, illegal actions and deaths too."""

import random
from functools import cache

import numpy as np

from settlement_env import load_scenario, parallel_env, text
from settlement_env.spaces import ACTION_TYPES, INFO_KEYS
from tests.golden.records import Hashes
from tests.helpers import agent, building, deposit, drawn_scenario

SQUARE = drawn_scenario(
    agent(3, 3, profession="trader", wood=25, stone=25, food=15, water=15),
    agent(5, 3, profession="trader", wood=12, stone=20, food=20, water=12),
    agent(3, 5, profession="builder", wood=30, stone=30, food=9, water=22),
    agent(5, 5, profession="farmer", wood=20, stone=5, food=2, water=18),
    agent(7, 5, profession="explorer", wood=5, stone=14, food=14, water=25),
    agent(1, 3, profession="farmer", wood=18, stone=18, water=14),
    agent(13, 1, wood=10),  # alone on an island, to go hungry and die
    building(4, 2, "market", owner=0),
    building(4, 4, "house", owner=None, durability=60, wood=3),
    building(2, 4, "farm", owner=5, durability=80, food=28),
    building(6, 4, "well", owner=1, durability=20, water=27),
    building(4, 6, "storage", owner=None, wood=195, stone=198, food=190, water=40),
    building(8, 7, "well", owner=4, water=29),
    deposit(2, 2, "wood", 60),
    deposit(6, 2, "stone", 25),
    deposit(6, 6, "food", 90),
    deposit(1, 5, "food", 12),
    deposit(0, 3, "water", 80),
    map="\n".join(["~,,,......~~~~", "~,,,.....t~~~.", *["~,,,....tt~~~~"] * 4, *["~,,.....^^~~~~"] * 3]),
    max_cycles=96,
    agents_per_new_deposit=4,
)
CROWDS = {
    "square": ("dict", SQUARE),
    "square by menu": ("flat", SQUARE),
    "square by consent": ("dict", load_scenario(SQUARE, trade_consent=True, unskilled_gather_amount=3)),
    "square with a low goal": ("flat", load_scenario(SQUARE, win_threshold=0.02)),
    "generated": ("dict", load_scenario("village", size=32, max_cycles=48)),
}
LIKING = dict(zip(ACTION_TYPES, (1, 2, 0.3, 5, 2, 4, 0.7, 1), strict=True))
MESSAGES = ("", "hello", 'say "yes"\n<now>', "x" * 200, "x" * 201)


def pick(rng, mask, weights=1):
    """An allowed value, but now and then any."""
    totals = np.cumsum((mask if rng.random() > 0.02 else np.ones_like(mask)) * np.asarray(weights, float))
    return int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))


def bundle(rng, units):
    amounts = [0] * 4
    amounts[int(rng.random() * 4)] = units
    return amounts


def dict_action(rng, env, name, mask):
    action = {key: pick(rng, mask[key]) for key in mask if key not in ("action_type", "give", "take")}
    action["action_type"] = pick(rng, mask["action_type"], list(LIKING.values()))
    units = 1 + int(rng.random() * 10)
    action["give"] = bundle(rng, units)
    action["take"] = bundle(rng, (0, units - 1, units, units + 1, units + 2, units + 4)[int(rng.random() * 6)])
    action["message"] = MESSAGES[int(rng.random() * len(MESSAGES))]
    if env.config.trade_consent and rng.random() < 0.3:
        state = text.agent_state(env, name)
        for other in state["visible_environment"]["nearby_agents"]:
            if other["offer"] and other["distance"] <= min(env.config.trade_range, 3):
                terms = {"offer": other["offer"]["request"], "request": other["offer"]["offer"]}
                return text.to_action(env, name, {"action_type": "trade", "with_id": other["id"], **terms})
    return action


@cache
def episode(crowd, changes=()):
    """The hash of each stream over the episode, and the outcomes of a sample of its actions, in words."""
    mode, scenario = CROWDS[crowd]
    env, rng = parallel_env(scenario=scenario, action_mode=mode, **dict(changes)), random.Random(3)
    hashes, seen = Hashes(), []
    observations, _ = env.reset(seed=3)
    while env.agents:
        masks = {name: observations[name]["action_mask"] for name in env.agents}
        actions = {
            name: pick(rng, mask) if mode == "flat" else dict_action(rng, env, name, mask)
            for name, mask in masks.items()
        }
        observations, *signals, infos = env.step(actions)
        for name, observation in observations.items():
            for field, values in observation.items():
                hashes.numbers(field, values)
            hashes.numbers("signals", [signal[name] for signal in signals])
            hashes.numbers("infos", [infos[name][key] for key in INFO_KEYS])
        hashes.numbers("state", env.state())
        state = text.agent_state(env, list(observations)[int(rng.random() * len(observations))])
        hashes.words("json", state)
        seen.append(state["last_action"]["message"])
    return hashes.digests(), seen

import json
import random
import re

import pytest

from settlement_env import Action, goods, load_scenario
from settlement_env.engine.data.kinds import TERRAINS
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios.config import Config
from settlement_env.spaces import THINGS
from settlement_env.text import turn_prompt
from settlement_env.text.memories import memories
from settlement_env.text.state import state_json
from settlement_env.text.view import legend
from settlement_env.text.words import outcome
from tests.helpers import agent, building, deposit, do, drawn, wait

FIELD = "\n".join(["." * 40] * 15)


def remembered(world, seat=0):
    return [memory.text for memory in memories(world.percept(seat))]


def test_nearby_things_have_a_place_a_distance_and_a_direction():
    world = drawn(
        agent(7, 7), agent(9, 5, wood=3), agent(7, 12, wood=9), deposit(3, 8, "food", 60), building(7, 6, "well", 1, 40)
    )
    around = state_json(world.percept(0))["visible_environment"]
    near, far = around["nearby_agents"]
    assert around["nearby_resources"] == [
        {"type": "food", "position": [3, 8], "distance": 4, "direction": "west", "amount": 60}
    ]
    assert around["nearby_buildings"][0].items() >= {"owner_id": 1, "durability": 40, "direction": "north"}.items()
    assert (near["id"], near["direction"], near["inventory"]["wood"]) == (1, "northeast", 3)
    assert (far["id"], far["direction"], far["inventory"]) == (2, "south", None)


def test_the_view_is_aligned_with_north_at_the_top():
    world = drawn(agent(1, 1), agent(3, 1), deposit(1, 0, "wood"), building(0, 2, "farm"), map="....\n,..^\n.t~.")
    wait(world, 12)
    assert state_json(world.percept(0))["local_view"].splitlines()[:14] == [
        "            N",
        "  ? ? ? ? ? ? ? ? ? ? ?   y=-4",
        "  ? ? ? ? ? ? ? ? ? ? ?   y=-3",
        "  ? ? # # # # # # # ? ?   y=-2",
        "  ? ? # # # # # # # ? ?   y=-1",
        "  ? ? # # . T . . # ? ?   y=0",
        "W ? ? # # , @ . A # ? ? E y=1",
        "  ? ? # # F t ~ . # ? ?   y=2",
        "  ? ? # # # # # # # ? ?   y=3",
        "  ? ? # # # # # # # ? ?   y=4",
        "  ? ? ? ? ? ? ? ? ? ? ?   y=5",
        "  ? ? ? ? ? ? ? ? ? ? ?   y=6",
        "            S",
        "x=-4 to 6",
    ]


def test_no_symbol_means_two_things():
    symbols = [
        entry[0] for line in legend(Config().table.vocabulary).splitlines() for entry in line.split(": ")[1].split("  ")
    ]
    assert len({*symbols, *"NSEW"}) == len(TERRAINS) + len(THINGS) + 4  # "you" takes the place of "nothing"


@pytest.mark.parametrize(
    ("action", "mine", "theirs"),
    [
        (
            Action("communicate", "social", partner=1, message="Hi"),
            'You sent agent 1 a social message: "Hi"',
            'Agent 0 sent you a social message: "Hi"',
        ),
        (Action("trade", partner=1, give=goods(wood=2)), "You gave 2 wood to agent 1.", "Agent 0 gave you 2 wood."),
        (
            Action("trade", partner=1, give=goods(wood=2), take=goods(stone=1)),
            "You traded 2 wood to agent 1 for 1 stone.",
            "Agent 0 traded you 2 wood for 1 stone.",
        ),
        (Action("collaborate", partner=1), "You collaborated with agent 1.", "Agent 0 collaborated with you."),
        (
            Action("maintain", position=(7, 6)),
            "You repaired the building at [7, 6].",
            "Agent 0 repaired your well at [7, 6].",
        ),
    ],
)
def test_both_sides_remember_a_dealing_and_a_bystander_does_not(action, mine, theirs):
    founders = agent(7, 7, None, "farmer", wood=5), agent(8, 7, None, "builder", stone=5), agent(7, 8)
    world = drawn(*founders, building(7, 6, "well", 1, 10))
    before = remembered(world, 2)
    do(world, action)
    assert mine in remembered(world, 0)
    assert theirs in remembered(world, 1)
    assert remembered(world, 2) == [*before, "You waited."]


def test_an_offer_is_not_told_as_a_trade():
    world = drawn(agent(7, 7, wood=5), agent(8, 7), trade_consent=True)
    report = do(world, Action("trade", partner=1, give=goods(wood=2), take=goods(stone=1)))
    assert outcome(report) == "You offered 2 wood to agent 1 for 1 stone."
    assert "Agent 0 offered you 2 wood for 1 stone." in remembered(world, 1)
    assert "offers you 2 wood for your 1 stone" in turn_prompt(world.percept(1))


def test_an_outcome_gives_what_really_moved_or_why_nothing_did():
    world = drawn(
        agent(7, 7, wood=27), deposit(7, 6, "wood"), building(8, 7, "house"), house_capacity=10, carry_limit=30
    )
    gather = Action("gather", "wood", (7, 6))
    assert outcome(do(world, gather)) == "You gathered 3 wood at [7, 6]."
    assert "You can carry no more wood." in remembered(world)
    assert outcome(do(world, gather)).startswith(
        "Illegal: you could not gather wood at [7, 6], because you have no room"
    )
    store = Action("store", position=(8, 7), give=goods(wood=25))
    assert outcome(do(world, store)) == "You stored 10 wood at [8, 7]."
    assert outcome(do(world, store)).startswith("Refused: you could not store 25 wood at [8, 7], because")


def test_fifty_memories_are_kept_each_with_the_view_of_its_time():
    world = drawn(agent(0, 7, water=30), map=FIELD, move_energy=0)
    for turn in range(60):
        do(world, Action("move", "east" if turn < 35 else "west"))
    state = world.percept(0)
    kept = [memory.to_json() for memory in memories(state)]
    assert len(kept) == 50
    assert state_json(state)["recent_memories"] == [f"Turn {each['turn']}: {each['text']}" for each in kept[-10:]]
    farthest = next(each for each in kept if each["turn"] == 34)
    assert (farthest["position"], farthest["type"]) == ([35, 7], "event")
    assert "W . . . . . @ . . . . # E" in farthest["local_view"]


def test_a_death_and_a_collapse_are_remembered_by_those_who_saw_them():
    things = agent(5, 7, water=9), agent(7, 7), agent(30, 7, water=9), building(5, 5, "house", 2, 1)
    world = drawn(*things, map=FIELD, thirst_hours=4, decay_interval=3, decay_amount=1)
    wait(world, 4)
    assert {"Agent 1 died at [7, 7].", "The house at [5, 5] collapsed."} <= set(remembered(world, 0))
    assert remembered(world, 1)[-1] == "You died of thirst."
    assert remembered(world, 2) == ["You waited."] * 4
    assert json.dumps(state_json(world.percept(1))) and turn_prompt(world.percept(1), menu=True)


def all_text(world):
    state = world.percept(0)
    return state_json(state), [memory.to_json() for memory in memories(state)], turn_prompt(state)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_beyond_sight_reaches_any_text(seed):
    """Behind a river just past the edge of sight, one world is still and in the other everything happens."""
    rng, river = random.Random(seed), "\n".join(["." * 7 + "~" + "." * 8] * 8)
    far = [agent(8, 3, None, "farmer", wood=20, stone=20, water=1), agent(9, 4, None, "builder", wood=20, water=30)]
    shared = [agent(2, 3, water=30), *far, building(10, 2, "house", 0, 9), deposit(8, 2, "stone", 5)]
    # Nobody can build across the river, and the agent's pillars, which it may know, do not feel far events.
    rules = {"map": river, "thirst_hours": 20, "repair_regard": 0, "stability_scale": 1e9, "ally_regard": 2}
    rules |= {"build_range": 1, "team_share": 0}  # so that it is not told the founders' mean prosperity
    still, busy = drawn(*shared, seed=seed, **rules), drawn(*shared, deposit(8, 5, "food"), seed=seed, **rules)
    shout = Action("communicate", "share_info", partner=0, message="Over here")
    aimed_at_me = [shout, Action("trade", partner=0, give=goods(wood=1)), Action("maintain", position=(10, 2))]
    for _ in range(40):
        still.step({})
        busy.step({seat: rng.choice([*busy.percept(seat).legal_actions, *aimed_at_me]) for seat in busy.living[1:]})
        assert all_text(busy) == all_text(still)


def test_every_place_in_a_memory_was_in_sight_known_or_aimed_at():
    world, rng, checked = LiveWorld(load_scenario("village", max_cycles=60), 3), random.Random(0), 0
    while not world.over:
        world.step({seat: rng.choice(world.percept(seat).legal_actions) for seat in world.living})
        for state in map(world.percept, world.living):
            for memory in memories(state, 4):
                if memory.type != "observation" or memory.record is not world.history[-1]:
                    continue
                for x, y in (map(int, found) for found in re.findall(r"\[(\d+), (\d+)\]", memory.text)):
                    distance = max(abs(x - state.position[0]), abs(y - state.position[1]))
                    assert distance <= state.sight or memory.text.startswith("You learned")
                    checked += 1
    assert checked > 20


def test_the_prompt_stays_short_in_a_shouting_crowd():
    crowd = [agent(x, y, wood=15, stone=15, food=15, water=15) for x in range(3, 12) for y in range(3, 12) if x != 7]
    world = drawn(agent(7, 7, wood=15, stone=15, food=15, water=15), *crowd, communicate_energy=0)
    shout = Action("communicate", "social", partner=0, message="word " * 40)
    for _ in range(12):
        world.step(dict.fromkeys(world.living[1:], shout))
        assert len(turn_prompt(world.percept(0))) < 6500

import numpy as np
import pytest

from settlement_env import Action, goods, parallel_env
from settlement_env.spaces import ACTION_TYPES, FLAT_ACTIONS, NEIGHBOR_FIELDS, OUTCOMES
from tests.helpers import agent, building, deposit, drawn_scenario

WAIT = {"action_type": 7, "time_action": 3}


def crowded(**options):
    things = [
        agent(5, 5, profession="farmer", wood=20, stone=20),
        agent(7, 4, profession="farmer", food=20),
        agent(4, 8, profession="builder"),
        deposit(4, 4, "food"),
        building(6, 6, "house", durability=50, water=5),
    ]
    env = parallel_env(scenario=drawn_scenario(*things), **options)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    "action",
    [
        Action("move", "west"),
        Action("gather", "food", (4, 4)),
        Action("build", "well", (8, 2)),
        Action("trade", partner=1, give=goods(wood=3, stone=4), take=goods(food=7)),
        Action("communicate", "request_help", partner=2, message="water?"),
        Action("store", position=(6, 6), give=goods(wood=2, stone=1)),
        Action("retrieve", position=(6, 6), take=goods(water=2)),
        Action("house_rest", position=(6, 6)),
        Action("maintain", position=(6, 6)),
        Action("specialize", "explorer"),
        Action("train", partner=1),
        Action("collaborate", partner=2),
        *map(Action, ["rest", "plan", "scout", "wait"]),
    ],
    ids=lambda action: action.verb,
)
def test_the_space_can_express_every_action(action):
    env = crowded()
    encoded = env.encode("agent_0", action)
    assert env.action_space("agent_0").contains(encoded)
    env.step(dict.fromkeys(env.agents, WAIT) | {"agent_0": encoded})
    assert env.world.percept(0).last.action == action


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (Action("gather", "wood", (4, 4)), "no adjacent deposit"),
        (Action("build", "well", (9, 5)), "out of range"),
        (Action("maintain", position=(7, 7)), "no adjacent building"),
        (Action("train", partner=17), "no such agent"),
        (Action("trade", partner=1, take=goods(food=31)), "more than 30"),
    ],
)
def test_what_the_space_cannot_express_is_an_error_with_the_reason(action, cause):
    with pytest.raises(ValueError, match=cause):
        crowded().encode("agent_0", action)


def test_in_flat_mode_an_action_is_encoded_as_its_place_on_the_menu():
    env = crowded(action_mode="flat")
    assert FLAT_ACTIONS[env.encode("agent_0", Action("gather", "food", (4, 4)))] == "gather_food"
    with pytest.raises(ValueError, match="not on the flat menu"):
        env.encode("agent_0", Action("build", "well", (8, 2)))


def test_a_message_may_stand_beside_the_keys_and_unused_keys_are_ignored():
    env = crowded()
    talk = {"action_type": 4, "talk_to": 4 * 11 + 7, "message_type": 3, "message": "hi", "move": 99}
    observations, *_ = env.step(dict.fromkeys(env.agents, WAIT) | {"agent_0": talk})
    assert env.world.percept(0).last.action == Action("communicate", "social", partner=1, message="hi")
    assert observations["agent_1"]["neighbors"][0, NEIGHBOR_FIELDS.index("said_social")] == 1


def test_a_target_is_whoever_stood_there_when_the_action_was_chosen():
    for seed in range(6):
        env = crowded()
        env.reset(seed=seed)
        gift = env.encode("agent_0", Action("trade", partner=1, give=goods(wood=1)))
        *_, infos = env.step({"agent_0": gift, "agent_1": {"action_type": 0, "move": 0}, "agent_2": WAIT})
        assert OUTCOMES[infos["agent_0"]["outcome"]] == "done" and env.world.percept(1).inventory[0] == 1


def test_sampling_is_even_over_the_mask_and_repeats_with_the_seed():
    env = crowded()
    mask, space = env.reset(seed=0)[0]["agent_0"]["action_mask"], env.action_space("agent_0")
    space.seed(1)
    samples = [space.sample(mask) for _ in range(1600)]
    assert all(space.contains(sample) for sample in samples[:20])
    assert np.bincount([sample["action_type"] for sample in samples]) == pytest.approx(
        [200] * len(ACTION_TYPES), abs=50
    )
    assert {sample["give"][0] for sample in samples} == set(range(21))
    assert {sample["trade_with"] for sample in samples} == set(np.flatnonzero(mask["trade_with"]))
    space.seed(1)
    assert space.sample(mask)["build_at"] == samples[0]["build_at"]

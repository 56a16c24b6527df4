import numpy as np
import pytest

from settlement_env import Action, goods, parallel_env
from settlement_env.envs.dict_masks import CHOICES
from settlement_env.envs.dict_targets import KEYS, meanings_of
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


def test_each_value_of_a_key_has_an_aim():
    env = crowded()
    targets = meanings_of(env.config.table.vocabulary)
    assert all(len(meanings) == env.action_space("agent_0")[KEYS[name]].n for name, meanings in targets.items())
    assert list(targets) == list(ACTION_TYPES)
    assert list(crowded().reset(seed=0)[0]["agent_0"]["action_mask"]) == [*CHOICES, "give", "take"]


def test_amounts_are_masked_by_goods_and_room_and_only_those_masks_are_read_only():
    env = crowded()
    mask = env.reset(seed=0)[0]["agent_0"]["action_mask"]
    assert [part.tolist() for part in mask["give"]] == [[1] * (n + 1) + [0] * (30 - n) for n in (20, 20, 0, 0)]
    assert [part.sum() for part in mask["take"]] == [11, 11, 31, 31]
    with pytest.raises(ValueError, match="read-only"):
        mask["give"][0][0] = 0
    mask["action_type"][1:] = 0
    assert {env.action_space("agent_0").sample(mask)["action_type"] for _ in range(20)} == {0}


@pytest.mark.parametrize(
    ("part", "error"),
    [(np.ones(4, np.int64), "dtype"), (np.ones(5, np.int8), "shape"), ([1, 1, 1, 1], "type")],
)
def test_a_malformed_mask_gets_gymnasiums_own_complaint(part, error):
    env = crowded()
    mask = env.reset(seed=0)[0]["agent_0"]["action_mask"]
    with pytest.raises((AssertionError, TypeError, ValueError), match=error):
        env.action_space("agent_0").sample(mask | {"move": part})


def test_a_mask_need_not_be_contiguous_or_complete():
    env = crowded()
    mask, space = env.reset(seed=0)[0]["agent_0"]["action_mask"], env.action_space("agent_0")
    assert space.sample(mask | {"move": np.eye(4, dtype=np.int8)[:, 2]})["move"] == 2
    assert space.contains(space.sample(mask | {"move": None, "give": None}))

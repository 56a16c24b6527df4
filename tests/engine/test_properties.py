"""What must hold throughout long random play, in a crowded world where every action comes up, on any table."""

import copy
from collections import Counter
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pytest
from scipy import ndimage

from settlement_env import parallel_env
from settlement_env.engine.data.kinds import LAKE, MOUNTAIN, Event
from settlement_env.engine.data.reasons import Reason
from settlement_env.engine.data.state import UNKNOWN
from settlement_env.scenarios.table import in_order
from settlement_env.spaces import ACTION_TYPES, OUTCOMES
from tests.envs.episodes import plain
from tests.helpers import fingerprint
from tests.tables import TABLES, on_every_table

BUSY = {
    "scenario": "village",
    "size": 24,
    "num_agents": 12,
    "spawn_spacing": 2,
    "density": 0.06,
    "deposit_min": 5,
    "deposit_max": 60,
    "max_energy": 400,
    "thirst_hours": 90,
    "decay_amount": 6,
    "max_cycles": 150,
}
TARGET_KEYS = ("move", "gather", "build_at", "trade_with", "talk_to", "interact", "profession", "time_action")


class Turn(NamedTuple):
    env: Any  # after the turn
    chosen_from: dict  # the observations before it
    actions: dict
    observations: dict
    rewards: dict
    infos: dict


def any_load(env, rng):
    return rng.integers(0, env.world.params.carry + 1)


def random_play(mode, seed=0, masked=True, **config):
    env, rng = parallel_env(action_mode=mode, **BUSY | config), np.random.default_rng(seed)
    env.reset(seed=seed)
    for seat, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + seat)
        env.world.agents[seat].inventory = any_load(env, rng) * (seat > 1)  # two start poor, and may die
    before, *_ = env.step(dict.fromkeys(env.agents, 0 if mode == "flat" else {"action_type": 7, "time_action": 3}))
    while env.agents:
        actions = {a: env.action_space(a).sample(before[a]["action_mask"] if masked else None) for a in env.agents}
        if mode == "dict":
            for action in list(actions.values())[::2]:  # a bundle drawn at random is nearly always refused
                action["give"] //= 8
                action["give"][rng.permutation(len(action["give"]))[4:]] = 0
                action["take"] *= action["action_type"] != list(ACTION_TYPES).index("trade")
            for action in list(actions.values())[1::4] if env.config.table.vocabulary.priced else ():
                action["give"] *= 0  # a purchase
        after, rewards, _, _, infos = env.step(actions)
        yield Turn(env, before, actions, after, rewards, infos)
        before = after


def as_action(env, seat, action):
    order, message = env._actions.read(seat, action)
    return env.world.codec.action(np.frombuffer(order, np.int32).tolist(), message)


def all_goods(world):
    things, amounts = world.cells[..., 1], world.cells[..., 2]
    in_deposits = [amounts[things == thing].sum(dtype=int) for thing in range(1, world.params.first_building)]
    market = world.market.stock | {world.config.table.market.money: world.market.till}
    in_hand = world.agents["inventory"].sum(axis=0) + world.buildings["stock"].sum(axis=0)
    return in_deposits + in_hand + in_order(market, world.scenario.spaces.RESOURCES)


def change_by_the_table(world, action, level):
    """What building and working should add to the world's goods, worked out from the table alone."""
    table, goods = world.config.table, world.scenario.spaces.RESOURCES
    if action.verb == "build":
        return [-table.buildings[action.kind].cost.get(good, 0) for good in goods]
    recipe = action.verb == "work" and table.recipes.get(
        world.scenario.spaces.THINGS[world.cells[action.position[::-1]][1]]
    )
    if recipe:
        batches = level if table.trades.dealt and recipe.profession else 1
        return [recipe.makes.get(good, 0) * batches - recipe.takes.get(good, 0) for good in goods]
    return 0


@on_every_table
@pytest.mark.parametrize(("mode", "consent"), list(product(["dict", "flat"], [False, True])))
def test_actions_conserve_goods_except_as_costs_recipes_and_comforts_say(mode, consent, economy):
    inert = {"meal_interval": 999, "thirst_hours": 999, "production_interval": 999, "regrowth_percent": 0}
    inert |= {"agents_per_new_deposit": 0, "decay_interval": 50, "decay_amount": 1, "hunger_hours": 999}
    expected, levels, done = None, None, Counter()
    for turn in random_play(mode, trade_consent=consent, builder_discount=0, economy=economy, **inert):
        world = turn.env.world
        actions = {seat: report.action for seat, report in world.history[-1].reports().items() if report.success}
        done.update(action.verb for action in actions.values())
        if expected is not None:
            expected += sum(
                np.array(change_by_the_table(world, action, levels[seat])) for seat, action in actions.items()
            )
            for each in world.history[-1].happenings():
                if each.event == Event.ENJOYED:
                    expected[each.detail] -= each.x
            assert (all_goods(world) == expected).all()
        expected, levels = all_goods(world), world.agents["level"].copy()
        assert (world.agents["inventory"] >= 0).all() and (world.agents["inventory"] <= world.params.carry).all()
    assert set(done) >= set(world.scenario.spaces.VERBS) - {"house_rest", *(["train"] if economy else [])}


@pytest.mark.parametrize("mode", ["dict", "flat"])
def test_this_play_brings_up_every_feature_of_the_town(mode):
    events = set()
    for turn in random_play(mode, economy=TABLES["town"]):
        events.update(each.event for each in turn.env.world.history[-1].happenings())
    achieved = {name for seat in range(BUSY["num_agents"]) for name in turn.env.world.achievements(seat)}
    assert events >= {Event.CALLED, Event.PROMOTED, Event.ENJOYED, Event.FINISHED}
    assert achieved >= {"buy", "sell", "deliver"}


@on_every_table
def test_upkeep_changes_goods_only_by_meals_and_production(economy):
    for turn in random_play("flat", decay_amount=0, thirst_hours=999, max_cycles=50, economy=economy):
        world = copy.deepcopy(turn.env.world)
        if world.over or (world.turn + 1) % 24 == 0:
            continue
        config, carried, stocked = world.config, world.agents["inventory"].copy(), world.buildings["stock"].copy()
        total = all_goods(world)
        world.pass_time()
        eaten = (
            (carried > 0)
            * np.isin(world.scenario.spaces.RESOURCES, ("food", "water"))
            * (world.turn % config.meal_interval == 0)
        )
        made = world.buildings["stock"] - stocked
        assert (world.agents["inventory"] == carried - eaten).all()
        for building, before, gain in zip(world.buildings, stocked, made, strict=True):
            entry, names = list(config.table.buildings.values())[building.kind], config.spaces
            output = entry.output_on(names.TERRAINS[world.cells[building.y, building.x, 0]])
            for good, held, units in zip(names.RESOURCES, before, gain, strict=True):
                due = output * (good == entry.product) * (world.turn % config.production_interval == 0)
                assert units == min(due, entry.holds.get(good, 0) - held)
        assert (all_goods(world) == total - eaten.sum(axis=0) + made.sum(axis=0)).all()


@on_every_table
def test_the_flat_mask_says_legal_exactly_when_the_step_does(economy):
    seen = Counter()
    for turn in random_play("flat", masked=False, economy=economy):
        for agent, action in turn.actions.items():
            outcome = OUTCOMES[turn.infos[agent]["outcome"]]
            assert bool(turn.chosen_from[agent]["action_mask"][action]) == (outcome != "illegal")
            seen[outcome] += 1
    assert seen["done"] > 100 and seen["illegal"] > 100


@pytest.mark.parametrize("mode", ["dict", "flat"])
@on_every_table
def test_a_masked_sample_is_never_illegal(mode, economy):
    outcomes = {
        OUTCOMES[info["outcome"]] for turn in random_play(mode, seed=1, economy=economy) for info in turn.infos.values()
    }
    assert outcomes == {"done", "refused"}


@on_every_table
def test_each_value_of_the_dict_masks_is_legal_exactly_when_the_step_would_say_so(economy):
    legal_types, rng = set(), np.random.default_rng(0)
    for env, _, _, observations, *_ in random_play("dict", seed=2, max_cycles=100, economy=economy):
        if env.world.turn % 7 or not env.agents:
            continue
        agent = max(env.agents, key=lambda agent: observations[agent]["action_mask"]["action_type"].sum())
        seat, mask = env.seat_of(agent), observations[agent]["action_mask"]
        for action_type, key in enumerate(TARGET_KEYS):
            for kind in rng.choice(len(mask["building_type"]), 2) if key == "build_at" else [0]:
                for value in range(len(mask[key])):
                    action = {"action_type": action_type, key: value, "building_type": kind, "message_type": 0}
                    used = ("action_type", key, *["building_type"] * (key == "build_at"))
                    legal = env.world.check(seat, as_action(env, seat, action)) == Reason.OK
                    assert all(mask[each][action[each]] for each in used) == legal, action
                    legal_types |= {action_type} if legal else set()
    assert len(legal_types) == len(ACTION_TYPES)


@on_every_table
def test_a_failed_action_changes_nothing(economy):
    failures = Counter()
    for env, _, actions, *_ in random_play("dict", seed=3, max_cycles=60, economy=economy):
        if env.world.over or env.world.turn % 3:
            continue
        world = copy.deepcopy(env.world)
        for seat in world.living:  # what was legal last turn often fails now
            before = fingerprint(world)
            report = world.act(seat, as_action(env, seat, actions[f"agent_{seat}"]))
            failures[report.outcome] += 1
            assert report.success or fingerprint(world) == before
    assert failures["refused"] > 10 and failures["illegal"] > 10


@pytest.mark.parametrize("mode", ["dict", "flat"])
@on_every_table
def test_observations_and_states_lie_in_their_spaces(mode, economy):
    for env, _, _, observations, *_ in random_play(mode, seed=4, trade_consent=True, economy=economy):
        agent = list(observations)[env.world.turn % len(observations)]
        assert env.observation_space(agent).contains(observations[agent])
        assert env.state_space.contains(env.state())


def everything_shown(env, seat):
    env.world.simulation.advance(0)
    state = env.world.percept(seat)
    arrays = plain([dict(state.observation), env._actions.masks()[seat], state.cells])
    return arrays, state.agents, state.buildings, state.market, state.site_lacks, state.call


@on_every_table
def test_an_agent_that_skips_looking_for_landmarks_would_have_found_no_others(economy):
    for env, *_ in random_play("flat", seed=6, max_cycles=80, economy=economy):
        agents = env.world.agents
        before = [agents[name].tolist() for name in ("landmark_x", "landmark_y", "near_market")]
        agents["surveyed_from"] = UNKNOWN
        env.world.simulation.advance(0)
        assert [agents[name].tolist() for name in ("landmark_x", "landmark_y", "near_market")] == before


@on_every_table
def test_nothing_beyond_sight_reaches_an_agent(economy):
    rng = np.random.default_rng(0)
    for turn in random_play("dict", seed=5, max_cycles=100, economy=economy):
        if turn.env.world.turn % 3 or not turn.env.agents:
            continue
        env = copy.deepcopy(turn.env)
        world, seat = env.world, int(rng.choice(env.world.living))
        first_building, agent = world.params.first_building, world.params.agent_thing
        shown, me = everything_shown(env, seat), world.percept(seat)

        def far(xs, ys, reach=me.sight, me=me):
            return np.maximum(abs(xs - me.position[0]), abs(ys - me.position[1])) > reach

        ys, xs = np.indices(world.cells.shape[:2])
        unseen = far(xs, ys) & (world.cells[..., 1] < first_building)
        world.cells[unseen] = rng.integers((LAKE, 0, 1, 1), (MOUNTAIN + 1, first_building, 99, 99), (unseen.sum(), 4))
        world.agents["surveyed_from"] = UNKNOWN
        hidden = far(world.buildings["x"], world.buildings["y"])
        for building in world.buildings[hidden]:
            world.cells[building.y, building.x, 1] = rng.integers(first_building, agent)
        world.buildings["durability"][hidden] = 1
        world.buildings["stock"][hidden] = 0
        if "near_market" not in me.effects:
            world.core.state.stock[:], world.core.state.till = rng.integers(99), rng.integers(99)
        world.agents["inventory"][far(*world.positions.T, min(me.sight, 3))] = any_load(env, rng)
        world.agents["profession"][far(*world.positions.T)] = rng.integers(4)
        assert everything_shown(env, seat) == shown


@on_every_table
def test_both_ways_of_finding_neighbors_agree_with_the_map(economy):
    for founders in (4, 40):
        for turn in random_play("flat", seed=6, num_agents=founders, max_cycles=40, economy=economy):
            world = turn.env.world
            for seat in world.living[:4]:
                me = world.percept(seat)
                ids = me.observation["neighbors"][:, 1] * 1024
                assert ids[: len(me.agents)].tolist() == [other.seat for other in me.agents[:4]]
                seen = min(me.sight, 5)
                window, square = (slice(centre - seen, centre + seen + 1) for centre in (5, me.sight))
                assert (me.observation["observation"][window, window] == me.cells[square, square]).all()
                nearest = {deposit.kind: deposit.position for deposit in me.deposits[::-1]}
                assert nearest.items() <= me.landmarks.items()


def test_skills_follow_every_change_of_profession():
    borrowing = Counter()
    for turn in random_play("flat", seed=9, collaboration_turns=3, level_bonus=50):
        agents = turn.env.world.agents
        for profession in range(4):
            own = agents["level"] * (agents["profession"] == profession)
            level = np.maximum(own, agents["borrowed_level"] * (agents["borrowed_profession"] == profession))
            assert (agents["skills"][:, profession] == np.where(level, 50 + 50 * level, 0)).all()
        borrowing.update((agents["borrowed_profession"] >= 0)[agents["borrowed_level"] > 0].tolist())
    assert borrowing[True] and borrowing[False]


def test_returns_equal_the_change_in_score():
    def score(info):
        return 0.75 * info["prosperity"] + 0.25 * info["settlement_prosperity"]

    turns = random_play("flat", seed=7, team_share=0.25)
    totals, deaths = {agent: score(info) for agent, info in next(turns).infos.items()}, 0
    for turn in turns:
        deaths += Event.DIED in [happening.event for happening in turn.env.world.history[-1].happenings()]
        for agent, reward in turn.rewards.items():
            totals[agent] += reward
            assert totals[agent] == pytest.approx(score(turn.infos[agent]), abs=1e-3)
    assert deaths


@on_every_table
def test_nobody_is_ever_walled_in(economy):
    for turn in random_play("flat", seed=8, agents_per_new_deposit=1, economy=economy):
        world = turn.env.world
        regions, _ = ndimage.label(
            (world.cells[..., 0] != LAKE) & np.isin(world.cells[..., 1], (0, world.params.agent_thing))
        )
        xs, ys = world.positions[world.living].T
        assert len(set(regions[ys, xs])) <= 1

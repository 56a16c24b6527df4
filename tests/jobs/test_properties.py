"""What holds of every job, under random choices on random tables."""

import copy
import random

import numpy as np
import pytest

from settlement_baselines.speed.workloads import random_legal
from settlement_env import Action, load_scenario, vector_env
from settlement_env.engine.data.kinds import ILLEGAL, LAKE, NOTHING
from settlement_env.runtime.world import LiveWorld
from tests.tables import TABLES

SCENARIOS = {
    "town": load_scenario("town", max_cycles=240),
    "wilds": load_scenario("wilds", max_cycles=240),
    "village": load_scenario("village"),
    **{name: load_scenario("village", economy=TABLES[name]) for name in ("town-sized 0", "town-sized 1")},
}
on_every_scenario = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
ECONOMIC = {"market": ("buy", "sell"), "trade": ("give", "accept"), "store": ("deliver", "store")}


def random_jobs(world, rng):
    masks, menu = world.simulation.jobs.arrays.mask, world.job_codec.jobs
    return {seat: menu[rng.choice(masks[seat].nonzero()[0].tolist())] for seat in world.deciding}


def world_by_jobs(scenario, seed):
    world = LiveWorld(scenario, seed)
    world.use_jobs(*world.living)
    return world


@on_every_scenario
def test_a_job_on_the_menu_is_possible_plays_legally_ends_within_a_day_and_does_only_its_own_economics(scenario):
    world, rng, jobs, began, illegal = world_by_jobs(scenario, 1), random.Random(0), {}, {}, 0
    while not world.over:
        chosen = random_jobs(world, rng)
        jobs |= {seat: job.name for seat, job in chosen.items() if job.name != "continue"}
        began |= dict.fromkeys(chosen, world.turn)
        world.step(chosen)
        assert not any(map(world.why_impossible, chosen))
        assert all(world.turn - began[seat] <= scenario.config.day_length + 1 for seat in world.busy)
        for seat, report in world.history[-1].reports().items():
            assert jobs[seat].startswith(ECONOMIC.get(report.action.verb, ""))
        illegal += (world.simulation.results.outcome == ILLEGAL).sum()
    assert illegal <= 0.002 * world.turn * len(jobs)


@on_every_scenario
def test_jobs_chosen_at_random_keep_nearly_everyone_alive(scenario):
    envs, rng = vector_env(12, scenario=scenario, action_mode="jobs", copy=False), np.random.default_rng(0)
    (observations, _), playing, survivors = envs.reset(seed=0), np.ones(envs.num_envs, bool), 0
    while playing.any():
        observations, _, terminated, truncated, _ = envs.step(random_legal(observations["action_mask"], rng))
        survivors += (truncated & playing).sum()
        playing &= ~(terminated | truncated)
    assert survivors >= 0.9 * envs.num_envs


@on_every_scenario
def test_a_job_uses_nothing_that_its_agent_has_not_seen(scenario):
    world, rng, seen = world_by_jobs(scenario, 2), random.Random(1), np.zeros((scenario.height, scenario.width), bool)

    def look():
        (x, y), sight = world.positions[0], world.agents[0].sight
        seen[max(y - sight, 0) : y + sight + 1, max(x - sight, 0) : x + sight + 1] = True

    for _ in range(120):
        look()
        world.step(random_jobs(world, rng))
        if world.turn % 4 or 0 not in world.living:
            continue
        # In a twin, all that is more than a step out of sight is changed: land, stocks, and others' goods.
        twin, away = copy.deepcopy(world), np.abs(world.positions - world.positions[0]).max(axis=1)
        (x, y), reach = world.positions[0], world.config.day_sight + world.agents[0].sight
        hidden = (twin.cells[..., 1] < twin.params.first_building) & ~seen
        hidden[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = False
        twin.cells[hidden] = (LAKE, NOTHING, 0, 0)
        twin.agents["inventory"][away > reach] = 7
        far = np.maximum(abs(twin.buildings["x"] - x), abs(twin.buildings["y"] - y)) > reach
        twin.buildings["stock"][far] = 0
        assert hidden.any()

        jobs, plain = {0: random_jobs(world, rng).get(0, world.job_codec.jobs[0])}, copy.deepcopy(world)
        for each in (plain, twin):
            each.step({**dict.fromkeys(each.living, Action()), **jobs})
        ours, theirs = (each.simulation.jobs.arrays for each in (plain, twin))
        assert plain.history[-1].report(0) == twin.history[-1].report(0)
        assert ours.plans[0].tobytes() == theirs.plans[0].tobytes() and (ours.rows[0] == theirs.rows[0]).all()

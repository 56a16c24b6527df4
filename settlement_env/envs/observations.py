"""The observation space, and the engine's buffers under the names that users know."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.data.kinds import OWNERS, TERRAIN_COUNT
from ..engine.data.shapes import MAX_LEVEL, NEIGHBOR_COUNT, VIEW_SIDE
from ..engine.data.state import Array
from ..engine.step import SCORE_COUNT, Results
from ..jobs.choosing import MOST_IN_A_ROW
from ..jobs.records import JobArrays
from ..runtime.overview import map_shape
from ..runtime.percept import observation_of
from ..runtime.simulation import Simulation
from ..scenarios.config import Config
from ..scenarios.spaces import Spaces

Seats = Array | None  # None for all of them


def of_seats(columns: Array, seats: Seats) -> Array:
    return columns if seats is None else columns.take(seats, axis=-1)


def mask_space(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


def carry_limits(config: Config) -> tuple[int, ...]:
    return tuple(good.carry for good in config.table.goods.values())


def observation_space(config: Config, mask: spaces.Space[Any], by_jobs: bool = False) -> spaces.Dict:
    names = config.spaces
    rows = spaces.Box(-MOST_IN_A_ROW, MOST_IN_A_ROW, (len(names.JOBS), len(names.JOB_FIELDS)), np.float32)
    highest = np.array([TERRAIN_COUNT - 1, len(names.THINGS) - 1, MAX_LEVEL, len(OWNERS) - 1], np.uint8)
    return spaces.Dict(
        observation_of(
            spaces.Box(0, np.tile(highest, (VIEW_SIDE, VIEW_SIDE, 1)), dtype=np.uint8),
            spaces.Box(0, np.array(carry_limits(config), np.float32), dtype=np.float32),
            spaces.Box(-1, 1, (len(names.STATUS_FIELDS),), np.float32),
            spaces.Box(-1, 1, (NEIGHBOR_COUNT, len(names.NEIGHBOR_FIELDS)), np.float32),
            mask,
            spaces.Box(-1, 1, (len(names.RECIPES), len(names.RECIPE_FIELDS)), np.float32) if names.RECIPES else None,
            rows if by_jobs else None,
        )
    )


def state_space(config: Config) -> spaces.Box:
    return spaces.Box(-1, 1, (config.num_agents * len(config.spaces.STATE_FIELDS),), np.float32)


def map_space(simulation: Simulation) -> spaces.Box:
    things, founders = len(simulation.vocabulary.things), simulation.batch.agents.shape[1]
    highest = np.array([TERRAIN_COUNT - 1, things - 1, MAX_LEVEL, founders], np.int16)
    return spaces.Box(0, np.broadcast_to(highest, map_shape(simulation)), dtype=np.int16)


def info_columns(results: Results, names: Spaces) -> dict[str, Array]:
    """An array over the slots for each of `INFO_KEYS`, of which the scores come first."""
    return {
        key: results.scores[row] if row < SCORE_COUNT else getattr(results, key)
        for row, key in enumerate(names.INFO_KEYS)
    }


def conduct_columns(counts: Array, results: Results, names: Spaces) -> dict[str, Array]:
    """What the infos have besides: the counts of a step's turns, and any standing vote."""
    return dict(zip(names.CONDUCT, counts, strict=True)) | ({"vote": results.vote} if "vote" in names.VERBS else {})


def job_columns(jobs: JobArrays) -> dict[str, Array]:
    """What the infos gain by jobs."""
    return {"deciding": jobs.deciding, "turns": jobs.turns, "job_outcome": jobs.endings}


def infos_of(results: Results, conduct: Array, seats: Seats) -> list[dict[str, Any]]:
    """Version 1's keys for some seats of one world. Written out, which is twice as quick as zipping the keys."""
    won, seed = results.won.item(0), results.seed.item(0)
    columns = results.scores, conduct[:2], results.alive, results.outcome, results.reason, results.achievements
    scores, counts, *codes = map(
        np.ndarray.tolist, columns if seats is None else [of_seats(each, seats) for each in columns]
    )
    return [
        {
            "wealth": wealth,
            "stability": stability,
            "sustainability": sustainability,
            "harmony": harmony,
            "prosperity": own,
            "settlement_prosperity": shared,
            "alive": alive,
            "outcome": outcome,
            "reason": reason,
            "achievements": bits,
            "won": won,
            "seed": seed,
            "gave": gave,
            "got": got,
        }
        for wealth, stability, sustainability, harmony, own, shared, gave, got, alive, outcome, reason, bits in zip(
            *scores, *counts, *codes, strict=True
        )
    ]

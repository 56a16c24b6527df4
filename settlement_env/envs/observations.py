"""The observation space, and the engine's buffers under the names that users know."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..engine.data.kinds import OWNERS, RESOURCE_COUNT, TERRAIN_COUNT, THING_COUNT
from ..engine.data.shapes import MAX_LEVEL, NEIGHBOR_COUNT, VIEW_SIDE
from ..engine.data.state import Array
from ..engine.perception.arrays import NEIGHBOR_FIELDS, STATUS_FIELDS
from ..engine.step import Results
from ..runtime.percept import observation_of
from ..scenarios.config import Config

Seats = Array | None  # None for all of them


def of_seats(columns: Array, seats: Seats) -> Array:
    return columns if seats is None else columns.take(seats, axis=-1)


def mask_space(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


def observation_space(config: Config, mask: spaces.Space[Any]) -> spaces.Dict:
    highest = np.array([TERRAIN_COUNT - 1, THING_COUNT - 1, MAX_LEVEL, len(OWNERS) - 1], np.uint8)
    return spaces.Dict(
        observation_of(
            spaces.Box(0, np.tile(highest, (VIEW_SIDE, VIEW_SIDE, 1)), dtype=np.uint8),
            spaces.Box(0, config.carry_limit, (RESOURCE_COUNT,), np.float32),
            spaces.Box(-1, 1, (len(STATUS_FIELDS),), np.float32),
            spaces.Box(-1, 1, (NEIGHBOR_COUNT, len(NEIGHBOR_FIELDS)), np.float32),
            mask,
        )
    )


def info_columns(results: Results) -> list[Array]:
    """An array over the slots for each of `INFO_KEYS`."""
    scores = [results.scores[row] for row in range(len(results.scores))]
    return [*scores, results.alive, results.outcome, results.reason, results.achievements, results.won, results.seed]


def infos_of(results: Results, seats: Seats) -> list[dict[str, Any]]:
    """The same values for some seats of one world. Written out: a literal is twice as quick as zipping `INFO_KEYS`."""
    won, seed = results.won.item(0), results.seed.item(0)
    columns = results.scores, results.alive, results.outcome, results.reason, results.achievements
    scores, *codes = map(np.ndarray.tolist, columns if seats is None else [of_seats(each, seats) for each in columns])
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
            "achievements": achievements,
            "won": won,
            "seed": seed,
        }
        for wealth, stability, sustainability, harmony, own, shared, alive, outcome, reason, achievements in zip(
            *scores, *codes, strict=True
        )
    ]

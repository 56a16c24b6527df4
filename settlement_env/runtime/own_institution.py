"""An institution of the user's own: a function that is called each dawn, and whose transfers are checked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engine.compiling.jit import in_python
from ..engine.data.events import report
from ..engine.data.kinds import NOBODY, Event
from ..engine.data.state import Array, Batch, world_of
from ..engine.data.vocabulary import Vocabulary
from ..errors import StopRun


class Dawn(NamedTuple):
    """The worlds in which a day has just begun. The arrays are copies, with a row for each of those worlds."""

    goods: tuple[str, ...]  # the names along the last axis of `holdings` and `treasury`
    day: Array  # [world]: how many have passed
    age: Array  # [world], from 1
    alive: Array  # [world, founder]
    holdings: Array  # [world, founder, good]: what each carries
    room: Array  # [world, founder, good]: how much more each can be given
    treasury: Array  # [world, good]
    ledger: dict[str, Array]  # [world, founder] for each kind of conduct, over the episode so far


Institution = Callable[[Dawn], ArrayLike]  # returns what each founder gains from the treasury, shaped like `holdings`


def apply_institution(name: str, function: Institution, batch: Batch, worlds: Array, names: Vocabulary) -> None:
    """Raises `StopRun`, and moves nothing, if the function fails or its transfers cannot be made."""
    try:
        answer = np.asarray(function(_dawn_in(batch, worlds, names)))
    except Exception as error:
        raise StopRun(f"the institution {name} raised {type(error).__name__}: {error}") from error
    if fault := _fault_in(answer, _dawn_in(batch, worlds, names), batch.states["seed"][worlds]):
        raise StopRun(f"the institution {name} {fault}")
    transfers = answer.astype(np.int32)
    batch.agents["inventory"][worlds] += transfers
    batch.states["treasury"][worlds] -= transfers.sum(axis=1, dtype=np.int32)
    for row, seat, good in np.argwhere(transfers).tolist() if batch.events.size else ():
        world = in_python(world_of)(batch, worlds[row])
        report(world, Event.TRANSFERRED, seat, NOBODY, transfers[row, seat, good], NOBODY, good)


def _dawn_in(batch: Batch, worlds: Array, names: Vocabulary) -> Dawn:
    states, agents = batch.states[worlds], batch.agents
    rows, alive, holdings = states["scenario"], agents["alive"][worlds], agents["inventory"][worlds].astype(np.int64)
    return Dawn(
        names.goods,
        states["turn"] // batch.params["day_length"][rows],
        states["age"] + 1,
        alive,
        holdings,
        (batch.params["carry"][rows, None] - holdings) * alive[..., None],
        states["treasury"].astype(np.int64),
        dict(zip(names.conduct, np.moveaxis(agents["has_done"][worlds].astype(np.int64), -1, 0), strict=True)),
    )


def _fault_in(transfers: Array, dawn: Dawn, seeds: Array) -> str | None:
    if transfers.shape != dawn.holdings.shape or transfers.dtype.kind not in "iu":
        given = f"{transfers.dtype} of shape {transfers.shape}"
        return f"must return whole numbers of shape {dawn.holdings.shape}, as `holdings` is, not {given}"

    def when(world: int) -> str:
        return f"after day {dawn.day[world]} of seed {seeds[world]}"

    for world, seat, good in np.argwhere(transfers < -dawn.holdings)[:1]:
        taken, held = -int(transfers[world, seat, good]), dawn.holdings[world, seat, good]
        return f"takes {taken} {dawn.goods[good]} from agent {seat}, who has {held}, {when(world)}"
    for world, seat, good in np.argwhere(transfers > dawn.room)[:1]:
        why = f"has room for {dawn.room[world, seat, good]}" if dawn.alive[world, seat] else "is dead"
        return f"gives {transfers[world, seat, good]} {dawn.goods[good]} to agent {seat}, who {why}, {when(world)}"
    paid = transfers.sum(axis=1)
    for world, good in np.argwhere(paid > dawn.treasury)[:1]:
        held = dawn.treasury[world, good]
        return f"pays {paid[world, good]} {dawn.goods[good]} out of a treasury that has {held}, {when(world)}"
    return None

"""A replay as pictures, from the painter that draws live worlds."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..engine.data.kinds import DONE, OUTCOMES
from ..engine.data.state import Array
from ..render.camera import aim, steady
from ..render.frames import draw_frame
from ..render.painter import Pane
from ..render.scene import Figure, Scene, Stage, Structure, clock
from ..runtime.action import Position
from .format import DEPOSIT_STEP, THOUSANDTHS, Header, Turn
from .reading import Replay, ReplaySource, load_replay


def replay_frames(
    source: ReplaySource, *, every: int = 1, until: int | None = None, follow: int | None = None
) -> Iterator[NDArray[np.uint8]]:
    """Frames for `save_gif`, of one turn in `every` and of the last, up to turn `until`.

    With `follow`, the camera keeps to that seat.
    """
    replay = load_replay(source)
    seats = len(replay.header.players)
    if every < 1:
        raise ValueError(f"every must be 1 or more, not {every!r}")
    if follow not in (None, *range(seats)):
        raise ValueError(f"there is no seat {follow!r} to follow; seats run from 0 to {seats - 1}")
    if until is not None:
        if until < 0:
            raise ValueError(f"until must be 0 or more, not {until!r}")
        replay = Replay(replay.header, replay.turns[: until + 1])
    return _frames(replay, every, follow)


def _frames(replay: Replay, every: int, follow: int | None) -> Iterator[NDArray[np.uint8]]:
    header = replay.header
    size, terrain = (header.width, header.height), header.terrain_ids()
    # A replay knows where everyone will go, so one still shot can often hold the whole episode.
    still = steady(size, [at for tables in replay.tables() for at in _watched(header, tables, follow)])
    panes: list[Pane] = []
    for turn, tables in zip(replay.turns, replay.tables(), strict=True):
        if turn.turn % every == 0 or turn is replay.turns[-1]:
            watched = _watched(header, tables, follow)
            if not panes or not all(any(pane.shows(at, -1) for pane in panes) for at in watched):
                panes = still or aim(size, watched)
            yield np.array(draw_frame(_scene(header, terrain, turn, tables), panes))


def _rows(columns: list[str], table: Array, present: str) -> dict[int, dict[str, int]]:
    """By number, the rows whose `present` column is not 0."""
    numbers = np.flatnonzero(table[:, columns.index(present)]).tolist()
    return {number: dict(zip(columns, table[number].tolist(), strict=True)) for number in numbers}


def _watched(header: Header, tables: dict[str, Array], follow: int | None) -> list[Position]:
    living = _rows(header.names.agent_columns, tables["agents"], "alive")
    return [(agent["x"], agent["y"]) for seat, agent in living.items() if follow in (None, seat)]


def _scene(header: Header, terrain: Array, turn: Turn, tables: dict[str, Array]) -> Scene:
    names, scales = header.names, header.scales
    amounts, resources = np.divmod(tables["deposits"], DEPOSIT_STEP)
    done = {act.seat: (act.verb, act.partner) for act in turn.acts if act.outcome == OUTCOMES[DONE]}
    figures = [
        Figure(
            seat,
            (agent["x"], agent["y"]),
            names.professions[agent["profession"]] if agent["profession"] >= 0 else None,
            agent["sight"],
            agent["energy"] / scales.max_energy,
            tuple(agent[resource] for resource in names.resources),
            agent["prosperity"] / THOUSANDTHS,
            *done.get(seat, (None, None)),
        )
        for seat, agent in _rows(names.agent_columns, tables["agents"], "alive").items()
    ]
    structures = [
        Structure(
            names.buildings[building["kind"]],
            (building["x"], building["y"]),
            building["owner"] if building["owner"] >= 0 else None,
            building["durability"] / scales.max_durability,
        )
        for building in _rows(names.building_columns, tables["buildings"], "durability").values()
    ]
    cells = np.dstack([terrain, resources, amounts]).astype(np.uint8)
    return Scene(
        Stage(cells, figures, structures, turn.night, scales.deposit_max, names.resources, names.buildings),
        header.scenario,
        clock(turn.day, turn.hour),
        turn.turn,
        scales.max_cycles,
        len(header.players),
        turn.prosperity,
        dict(zip(names.pillars, turn.pillars, strict=True)),
    )

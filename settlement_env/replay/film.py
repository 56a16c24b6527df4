"""A replay as pictures, from the painter that draws live worlds."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..engine.data.kinds import DONE, OUTCOMES, Event
from ..engine.data.state import Array
from ..render.camera import aim, steady
from ..render.frames import draw_frame
from ..render.painter import Pane
from ..render.scene import Figure, Scene, Shelf, Stage, Structure, Town, clock
from ..render.signs import sign_of
from ..runtime.action import Position
from .format import DEPOSIT_STEP, ENJOYMENT_COLUMN, SCORE_COLUMN, THOUSANDTHS, Header, Turn
from .reading import Replay, ReplaySource, load_replay

_OUTSKIRTS = 7  # cells


def replay_frames(
    source: ReplaySource, *, every: int = 1, until: int | None = None, follow: int | None = None, nights: bool = True
) -> Iterator[NDArray[np.uint8]]:
    """Frames for `save_gif`, of one turn in `every` and of the last, up to turn `until`.

    With `follow`, the camera keeps to that seat. Without `nights`, only the last frame may be dark.
    """
    replay = load_replay(source)
    seats = len(replay.header.players)
    turns = turns_filmed(replay, every, until, nights)
    if follow not in (None, *range(seats)):
        raise ValueError(f"there is no seat {follow!r} to follow; seats run from 0 to {seats - 1}")
    return _frames(Replay(replay.header, replay.turns[: max(turns) + 1]), turns, follow)


def turns_filmed(replay: Replay, every: int, until: int | None, nights: bool) -> set[int]:
    if every < 1:
        raise ValueError(f"every must be 1 or more, not {every!r}")
    if until is not None and until < 0:
        raise ValueError(f"until must be 0 or more, not {until!r}")
    turns = replay.turns if until is None else replay.turns[: until + 1]
    return {turn.turn for turn in turns[::every] if nights or not turn.night} | {turns[-1].turn}


def signs_in(header: Header, turn: Turn) -> dict[int, str]:
    """The sprite beside each seat that has one."""
    callers = {incident.seat for incident in turn.incidents if incident.event == Event.CALLED.name.lower()}
    done = [act for act in turn.acts if act.outcome == OUTCOMES[DONE]]
    signs = {act.seat: sign_of(act.action, act.moved, header.names.resources, act.seat in callers) for act in done}
    return {seat: sign for seat, sign in signs.items() if sign}


def heart_of_town(replay: Replay) -> list[Position]:
    """Corners of the ground round each great work. A camera keeps to them, however far the agents roam."""
    header, names, town = replay.header, replay.header.names, replay.header.town
    if not town:
        return []
    *_, tables = replay.tables()
    buildings = _rows(names.building_columns, tables["buildings"]).values()
    works = [building for building in buildings if names.buildings[building["kind"]] in town.works]
    corners = [(work["x"] + reach, work["y"] + reach) for work in works for reach in (-_OUTSKIRTS, _OUTSKIRTS)]
    return [(min(max(x, 0), header.width - 1), min(max(y, 0), header.height - 1)) for x, y in corners]


def _frames(replay: Replay, turns: set[int], follow: int | None) -> Iterator[NDArray[np.uint8]]:
    header = replay.header
    size, terrain = (header.width, header.height), header.terrain_ids()
    # A replay knows where everyone will go, so one still shot can often hold the whole episode.
    heart = heart_of_town(replay) if follow is None else []
    still = steady(size, heart or [at for tables in replay.tables() for at in _watched(header, tables, follow)])
    panes: list[Pane] = []
    for turn, tables in zip(replay.turns, replay.tables(), strict=True):
        if turn.turn in turns:
            watched = _watched(header, tables, follow)
            if not panes or not all(any(pane.shows(at, -1) for pane in panes) for at in watched):
                panes = still or aim(size, watched)
            yield np.array(draw_frame(_scene(header, terrain, turn, tables), panes))


def _rows(columns: list[str], table: Array, present: str | None = None) -> dict[int, dict[str, int]]:
    """By number, the rows whose `present` column is not 0, or else those that are not all 0."""
    numbers = np.flatnonzero(table[:, columns.index(present)] if present else table.any(axis=1)).tolist()
    return {number: dict(zip(columns, table[number].tolist(), strict=True)) for number in numbers}


def _watched(header: Header, tables: dict[str, Array], follow: int | None) -> list[Position]:
    living = _rows(header.names.agent_columns, tables["agents"], "alive")
    return [(agent["x"], agent["y"]) for seat, agent in living.items() if follow in (None, seat)]


def _scene(header: Header, terrain: Array, turn: Turn, tables: dict[str, Array]) -> Scene:
    names, scales = header.names, header.scales
    amounts, resources = np.divmod(tables["deposits"], DEPOSIT_STEP)
    town, signs = header.town, signs_in(header, turn)
    partners = {act.seat: act.partner for act in turn.acts if act.outcome == OUTCOMES[DONE]}
    figures = [
        Figure(
            seat,
            (agent["x"], agent["y"]),
            names.professions[agent["profession"]] if agent["profession"] >= 0 else None,
            agent["sight"],
            agent["energy"] / scales.max_energy,
            tuple(agent[resource] for resource in names.resources),
            agent[SCORE_COLUMN if town else "prosperity"] / THOUSANDTHS,
            signs.get(seat),
            partners.get(seat),
            agent["level"],
            {good: agent[ENJOYMENT_COLUMN.format(good)] / THOUSANDTHS for good in town.comforts} if town else {},
        )
        for seat, agent in _rows(names.agent_columns, tables["agents"], "alive").items()
    ]
    structures = [
        Structure(
            names.buildings[building["kind"]],
            (building["x"], building["y"]),
            building["owner"] if building["owner"] >= 0 else None,
            building["durability"] / scales.max_durability,
            tuple(building.get(resource, 0) for resource in names.resources),
        )
        for building in _rows(names.building_columns, tables["buildings"]).values()
    ]
    cells = np.dstack([terrain, resources, amounts]).astype(np.uint8)
    return Scene(
        Stage(
            cells,
            figures,
            structures,
            turn.night,
            scales.deposit_max,
            names.resources,
            names.buildings,
            town.works if town else {},
        ),
        header.scenario,
        clock(turn.day, turn.hour),
        turn.turn,
        scales.max_cycles,
        len(header.players),
        turn.prosperity,
        dict(zip(names.pillars, turn.pillars, strict=True)),
        _town(town.priced, turn, tables["market"]) if town else None,
    )


def _town(priced: list[str], turn: Turn, market: Array) -> Town:
    shelves = [Shelf(stock, price / THOUSANDTHS) for stock, price in market.tolist()]
    return Town(turn.age, dict(zip(priced, shelves, strict=True)), turn.till, turn.mean_prosperity)

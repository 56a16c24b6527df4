"""Writing a replay as an episode is played."""

import base64
import gzip
import json
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, Self

from ..engine.data.kinds import NOBODY, Event
from ..engine.data.records import names_along
from ..engine.data.vocabulary import Vocabulary
from ..errors import naming
from ..render.scene import Watched, day_of, has_a_town_panel, needs_of, world_in
from ..runtime.action import Action
from ..runtime.journal import entries_of, follow
from ..runtime.orders import Codec
from ..runtime.world import LiveWorld
from ..scenarios.config import Config
from ..scenarios.spaces import Spaces
from ..text.memories import outcome_for
from ..text.words import AT_A_GREAT_WORK, outcome
from .format import (
    AGENT_FIELDS,
    BUILDING_FIELDS,
    ENJOYMENT_COLUMN,
    FORMAT,
    SCORE_COLUMN,
    VERSION,
    Header,
    Names,
    Scales,
    TownRules,
    changes_between,
)
from .tables import Tables

Json = dict[str, Any]


_CIVIC = (Event.BOUND, Event.KEPT_PLEDGE, Event.BROKE_PLEDGE, Event.RELEASED, Event.FINED, Event.TAXED, Event.REWARDED)
# The events that a spectator is told of, and the list of the vocabulary that names each one's detail.
_INCIDENTS: dict[int, str | None] = {
    Event.EXHAUSTED: "goods",
    Event.ALLIED: None,
    Event.ESTRANGED: None,
    Event.ACHIEVED: "achievements",
    Event.GREW_HUNGRY: None,
    Event.DIED: None,
    Event.COLLAPSED: "buildings",
    Event.WON: None,
    Event.CALLED: "buildings",
    Event.PROMOTED: None,
    Event.ENJOYED: "goods",
    Event.FINISHED: "buildings",
    **dict.fromkeys(_CIVIC),
    Event.TRANSFERRED: "goods",
}


class Recorder:
    """Begin it on an environment that has just been reset, and call `record` after each turn.

    Each turn is flushed as it is recorded, so a crash loses none that was. `path` may also be a binary stream.
    An episode that was started from a snapshot is recorded from turn 0 all the same.
    """

    def __init__(
        self, path: str | os.PathLike[str] | BinaryIO, env: Watched, players: Sequence[str] | None = None
    ) -> None:
        world = world_in(env)
        self._world = LiveWorld(world.scenario, world.seed) if world.began_on else world
        self._chronicle = Chronicle(self._world, players)
        if isinstance(path, str | os.PathLike):
            self.path, stream = Path(path), None
            self.path.parent.mkdir(parents=True, exist_ok=True)
        else:
            self.path, stream = Path("episode.replay"), path
        self._file = gzip.GzipFile(self.path, "wb", compresslevel=5, fileobj=stream, mtime=0)
        self._write(self._chronicle.header.model_dump(exclude_defaults=True))
        self._write(self._chronicle.entry())
        if world.began_on:
            self._world.after_turn = self.record
            follow(self._world, entries_of(world))
            self._world = world
            self._chronicle.follow(world)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def record(self, notes: Mapping[int, Mapping[str, Any]] | None = None) -> None:
        """Add the turn just played. `notes` holds, by seat, whatever should be shown beside an agent's action."""
        # Notes are checked first, so that bad ones leave the turn still to be recorded.
        notes = dict(notes or {})
        for seat, job in self._world.history[-1].jobs.items():
            notes[seat] = {**notes.get(seat, {}), "job": job.to_json()}
        checked = {"notes": _checked(notes, len(self._chronicle.header.players))} if notes else {}
        self._write(self._chronicle.entry() | checked)

    def close(self) -> None:
        with naming(self.path):
            self._file.close()

    def _write(self, line: Json) -> None:
        with naming(self.path):
            self._file.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
            self._file.flush()


class Chronicle:
    """Follows a world through one episode, and describes each turn as the fields of a `Turn`."""

    def __init__(self, world: LiveWorld, players: Sequence[str] | None = None) -> None:
        if world.turn or len(world.history) > 1:
            raise ValueError("a replay must begin with its episode; call reset() first")
        self.header = _header(world, players)
        self._last, self._next_turn = self.header.empty_tables(), 0
        self.follow(world)

    def follow(self, world: LiveWorld) -> None:
        """From now on. It must be where the last one was."""
        self.world, self._tables = world, Tables(world, self.header.town)

    def entry(self) -> Json:
        world, record = self.world, self.world.history[-1]
        if world.turn != self._next_turn or world.seed != self.header.seed:
            raise ValueError(
                f"the replay needs turn {self._next_turn} of seed {self.header.seed} next, "
                f"but the world is at turn {world.turn} of seed {world.seed}; record once after each turn"
            )
        self._next_turn += 1
        before, self._last = self._last, self._tables.now()
        events, orders = record.events.tolist(), record.orders.tolist()
        acts = [
            {"seat": seat} | _act(record.codec, tuple(orders[seat]), record.messages.get(seat, ""))
            for event, seat, *_ in events
            if event == Event.ACTED
        ]
        for act in acts if record.codec.vocabulary.works else ():
            if act["verb"] in AT_A_GREAT_WORK and act["outcome"] == "done":  # the order does not say what stood there
                act["told"] = outcome_for(act["seat"], record, record.report(act["seat"]))
        return {
            "turn": world.turn,
            "day": day_of(world.config, world.turn),
            "hour": world.hour,
            "night": world.night,
            "over": world.over,
            "prosperity": round(world.prosperity, 4),
            "pillars": [round(total / len(orders), 4) for total in world.agents["pillars"].sum(axis=0).tolist()],
            "changes": {name: changes_between(before[name], table) for name, table in self._last.items()},
            "acts": acts,
            "incidents": [_incident(record.codec.vocabulary, *event) for event in events if event[0] in _INCIDENTS],
        } | (_town_totals(world) if self.header.town else {})


def _header(world: LiveWorld, players: Sequence[str] | None) -> Header:
    scenario, config = world.scenario, world.config
    if players is None:
        players = [f"agent_{seat}" for seat in range(config.num_agents)]
    if isinstance(players, str) or len(players) != config.num_agents:
        raise ValueError(f"players must be a name for each of the {config.num_agents} seats, not {players!r:.80}")
    town = _town_rules(config) if has_a_town_panel(config) else None
    return Header(
        format=FORMAT,
        version=VERSION,
        scenario=scenario.name,
        seed=world.seed,
        players=list(map(str, players)),
        config=config.model_dump(mode="json", exclude={"size"} if scenario.drawing else None),
        drawing=scenario.drawing.model_dump(mode="json") if scenario.drawing else None,
        scales=Scales.model_validate(config, from_attributes=True),
        names=_names(scenario.spaces, town),
        width=scenario.width,
        height=scenario.height,
        building_limit=config.building_limit,
        terrain=base64.b64encode(world.cells[..., 0].tobytes()).decode(),
        town=town,
        institutions=config.table.institutions is not None,
    )


def _town_rules(config: Config) -> TownRules:
    table = config.table
    return TownRules(
        works=needs_of(config),
        comforts=list(table.comforts),
        priced=list(table.vocabulary.priced),
        money=table.market.money,
    )


def _town_totals(world: LiveWorld) -> Json:
    mean = round(world.mean_prosperity, 4) if world.params.over_time else None
    civics = {"treasury": world.civics.treasury, "levy": world.civics.levy} if world.civics else {}
    return {"age": world.age, "till": int(world.core.state.till), "mean_prosperity": mean} | civics


def _names(spaces: Spaces, town: TownRules | None) -> Names:
    added = [SCORE_COLUMN, *map(ENJOYMENT_COLUMN.format, town.comforts)] if town else []
    return Names(
        terrains=list(spaces.TERRAINS),
        resources=list(spaces.RESOURCES),
        buildings=list(spaces.BUILDINGS),
        professions=list(spaces.PROFESSIONS),
        pillars=list(spaces.PILLARS),
        agent_columns=[*AGENT_FIELDS, *spaces.RESOURCES, *spaces.PILLARS, "prosperity", *added],
        building_columns=[*BUILDING_FIELDS, *spaces.RESOURCES],
    )


@lru_cache(maxsize=8192)
def _act(codec: Codec, order: tuple[int, ...], message: str) -> Json:
    """Cached, since most turns repeat an action that was seen before."""
    report = codec.report(order, message)
    act = {name: value for name, value in report.action._asdict().items() if value != Action._field_defaults[name]}
    moved = {"moved": report.moved} if any(report.moved) else {}
    return {"verb": report.action.verb} | act | {"outcome": report.outcome, "told": outcome(report)} | moved


def _incident(vocabulary: Vocabulary, event: int, seat: int, other: int, x: int, _y: int, detail: int) -> Json:
    parties = {name: party for name, party in (("seat", seat), ("other", other)) if party != NOBODY}
    what = {"what": names_along(names, vocabulary)[detail]} if (names := _INCIDENTS[event]) else {}
    amounts: dict[int, int] = {
        Event.ENJOYED: x,
        Event.TRANSFERRED: x,
        **dict.fromkeys((Event.PROMOTED, *_CIVIC), detail),
    }
    return (
        {"event": Event(event).name.lower()} | parties | what | ({"amount": amounts[event]} if event in amounts else {})
    )


def _checked(notes: Mapping[int, Mapping[str, Any]], seats: int) -> Json:
    for seat, note in notes.items():
        if seat not in range(seats) or not isinstance(note, Mapping):
            raise ValueError(f"notes must map seats from 0 to {seats - 1} to dicts, not {seat!r} to {note!r:.60}")
    # What JSON cannot hold is kept as text: a note is no reason to lose a run.
    return json.loads(
        json.dumps({int(seat): dict(note) for seat, note in notes.items()}, default=str), parse_constant=str
    )

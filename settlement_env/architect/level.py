"""A level: rooms, the connections between them, and a theme."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import networkx as nx
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..engine.data.shapes import MAX_AGENTS
from ..errors import unknown
from ..scenarios import TERRAIN_SYMBOLS
from ..scenarios.config import Config
from ..scenarios.fields import one_of
from ..spaces import BUILDINGS, RESOURCES
from .compass import BEARINGS, CENTRE
from .inputs import as_list, as_value, resembles, strays, validated
from .styles import ABUNDANCES, CLIMATES, DIFFICULTIES, FOUNDERS, SETTINGS, SIZES
from .vocabulary import ROOM_WORDS, meanings

MAX_ROOMS = 32
MAX_CONNECTIONS = 128
MAX_BUILDINGS = 8  # in one room
MAX_WIDTH = 128
MAX_DEPOSITS = 500  # of one resource, in one room
MAX_WORDS = 10_000  # characters in a theme, a brief or a feature

FORMAT_VERSION = 2
_SET_ASIDE = "format_1_"  # begins the key of a room of format 1 that format 2 would take for its place
START, END = "start", "end"
GROUNDS = tuple(TERRAIN_SYMBOLS.values())
# For each terrain, how well each resource suits it.
SUITS = {
    ground: {name: good.found_on.get(ground, 0) for name, good in Config().table.goods.items()} for ground in GROUNDS
}


class Note(NamedTuple):
    """Something that was asked for, and what became of it."""

    asked: str
    outcome: str


def _word_or_count(what: str, words: Mapping[str, int], most: int) -> BeforeValidator:
    def canonical(given: Any) -> str | int:
        text = str(given).strip().lower().removesuffix(".0")
        if text in words:
            return text
        if not (text.isdecimal() and int(text) <= most):
            raise ValueError(f"{what} is {', '.join(words)} or a whole number up to {most}, not {given!r:.60}")
        return int(text)

    return BeforeValidator(canonical)


def _pair(given: Any) -> Any:
    return (given["from"], given["to"]) if isinstance(given, Mapping) and set(given) == {"from", "to"} else given


def _respelt(place: Any) -> Any:
    """North-East and north east are northeast, and center is centre."""
    return re.sub(r"[\s_-]", "", place.lower()).replace("center", CENTRE) if isinstance(place, str) else place


def room_named(name: str, ids: Collection[str]) -> str:
    """The id that `name` stands for. Letter case counts only between ids that differ in nothing else."""
    alike = [each for each in ids if each.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=64, pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")]
Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_WORDS)]
Pair = Annotated[tuple[Name, Name], BeforeValidator(_pair)]
Abundance = Annotated[str | int, _word_or_count("an abundance", ABUNDANCES, MAX_DEPOSITS)]
Resource = Annotated[str, one_of("resource", RESOURCES)]
Building = Annotated[str, one_of("building type", BUILDINGS)]
Place = Annotated[str, one_of("place", tuple(BEARINGS)), BeforeValidator(_respelt)]
DifficultyName = Annotated[str, one_of("difficulty", tuple(DIFFICULTIES))]
Founders = Annotated[int, Field(ge=1, le=MAX_AGENTS)]
Seed = Annotated[int, Field(ge=0)]


class Lenient(BaseModel):
    """Levels come from other tools too, so a foreign key is kept and reported. A near miss is an error."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_slips(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = {str(key).lower() if str(key).lower() in cls.model_fields else key: given[key] for key in given}
        strays(fields, cls.model_fields, "key")
        return {key: value for key, value in fields.items() if value is not None}


class Room(Lenient):
    id: Name
    type: Annotated[Name, StringConstraints(to_lower=True)] = "region"
    terrain: Annotated[str, one_of("terrain", GROUNDS)] | None = None
    size: Annotated[str | int, _word_or_count("size", SIZES, MAX_WIDTH)] = "medium"
    resources: dict[Resource, Abundance] | None = None
    buildings: Annotated[tuple[Building, ...], BeforeValidator(as_list), Field(max_length=MAX_BUILDINGS)] = ()
    place: Place | None = None

    @field_validator("resources", mode="before")
    @classmethod
    def _listed_are_normal(cls, given: Any) -> Any:
        listed = given if isinstance(given, Mapping) else as_list(given)
        return dict.fromkeys(map(str, listed), "normal") if isinstance(listed, list | tuple) else listed

    @property
    def ground(self) -> str:
        """Its terrain: as given, or as its type or id suggests."""
        if self.terrain or self.type == START:
            return self.terrain or "plains"
        return next(iter(meanings(ROOM_WORDS, re.sub(r"[^a-z]", " ", f"{self.type} {self.id.lower()}"))), "plains")


def _migrated(room: object, earlier: ValidationInfo) -> object:
    """In format 1, `place` and the keys that resemble it were foreign. They are renamed, so that they move nothing."""
    if earlier.data.get("format_version") != 1 or not isinstance(room, Mapping):
        return room
    return {f"{_SET_ASIDE}{key}" if resembles(key, ["place"]) else key: value for key, value in room.items()}


class Level(Lenient):
    format_version: Literal[1, 2] = 1  # as it was read; only the newest is written
    theme: Words = ""
    setting: Annotated[str, one_of("setting", tuple(SETTINGS))] = "mainland"
    climate: Annotated[str, one_of("climate", tuple(CLIMATES))] = "temperate"
    difficulty: DifficultyName = "medium"
    num_agents: Founders = FOUNDERS
    seed: Seed = 0
    rooms: Annotated[list[Annotated[Room, BeforeValidator(_migrated)]], Field(min_length=1, max_length=MAX_ROOMS)]
    connections: Annotated[list[Pair], Field(max_length=MAX_CONNECTIONS)] = Field(default_factory=list)
    fords: Annotated[list[Pair], Field(max_length=MAX_CONNECTIONS)] = Field(default_factory=list)

    @field_validator("connections", "fords")
    @classmethod
    def _spelt_as_the_rooms_are(cls, pairs: list[Pair], earlier: ValidationInfo) -> list[Pair]:
        ids = [room.id for room in earlier.data.get("rooms", ())]
        return [(room_named(first, ids), room_named(second, ids)) for first, second in pairs]

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        ids = Counter(room.id for room in self.rooms)
        if repeated := [name for name, count in ids.items() if count > 1]:
            raise ValueError(f"two rooms have the id {repeated[0]!r}")
        for pair in self.connections:
            if strangers := [name for name in pair if name not in ids]:
                raise ValueError(f"connections: {unknown('room', strangers[0], ids)}")
            if pair[0] == pair[1]:
                raise ValueError(f"connections: {pair[0]!r} is connected to itself")
        for pair in self.fords:
            if pair not in self.connections and pair[::-1] not in self.connections:
                raise ValueError(f"fords: {list(pair)} is not one of the connections")
        return self

    @property
    def graph(self) -> nx.Graph:
        graph: nx.Graph = nx.Graph()
        graph.add_nodes_from(room.id for room in self.rooms)
        graph.add_edges_from(self.connections)
        return graph

    @property
    def homes(self) -> list[Room]:
        """Where founders begin."""
        return [room for room in self.rooms if room.type == START] or self.rooms[:1]

    @property
    def places(self) -> dict[str, str]:
        """By id, for the rooms that have one."""
        return {room.id: room.place for room in self.rooms if room.place}

    def resources_of(self, room: Room) -> dict[str, str | int]:
        """As listed. If they are not, a home has all four, and another room what suits its terrain."""
        if room.resources is not None:
            # In one order, so that the order of a file's keys cannot change the map.
            return {name: room.resources[name] for name in RESOURCES if name in room.resources}
        return {name: "normal" for name in RESOURCES if room in self.homes or SUITS[room.ground][name]}

    def numbered(self, pairs: list[tuple[str, str]]) -> list[tuple[int, int]]:
        """The pairs as indices into `rooms`."""
        index = {room.id: place for place, room in enumerate(self.rooms)}
        return [(index[first], index[second]) for first, second in pairs]

    def foreign_keys(self) -> list[Note]:
        kept = "is kept in the level, but the map does not use it"
        too_new = f'{kept}; a place is written as "place", with "format_version": {FORMAT_VERSION}'
        return [Note(key, kept) for key in self.model_extra or ()] + [
            Note(f"{room.id}.{key}", too_new if key.startswith(_SET_ASIDE) else kept)
            for room in self.rooms
            for key in room.model_extra or ()
        ]

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True) | {"format_version": FORMAT_VERSION}


def read_level(given: Any) -> Level:
    """A level from a value, JSON or a Python literal."""
    value = as_value(given)
    if not isinstance(value, Mapping | Level):
        raise ValueError(f"a level is an object with rooms and connections, not {value!r:.60}")
    return validated(Level, value)


def new_level(plan: Mapping[str, Any]) -> Level:
    """A designer's level."""
    return read_level({**plan, "format_version": FORMAT_VERSION})

"""Everything that an agent can do with its turn, each described once.

`Action`s, JSON, the Dict space, energy costs and the sentences that report an action all follow from this.
"""

from enum import IntEnum
from typing import NamedTuple

from .kinds import DIRECTIONS, MESSAGE_TYPES, PROFESSIONS
from .records import BUILDINGS, FOUND, Names


class About(NamedTuple):
    action_type: str
    words: str  # "to do/done/details", with the fields of the action in braces
    parameters: dict[str, str] = {}  # noqa: RUF012 - each JSON parameter, and the field of `Action` that holds it
    kinds: Names = ()  # what its `kind` chooses among
    energy: str = ""  # the field of the config that holds its cost, if it has one


_AT = {"building_position": "position"}
_WITH = {"target_id": "partner"}


class Verb(IntEnum):
    about: About

    def __new__(cls, *about: object) -> "Verb":
        code = len(cls.__members__)
        member = int.__new__(cls, code)
        member._value_ = code
        member.about = About._make(about)
        return member

    MOVE = About("move", "move/moved/{kind}", {"direction": "kind"}, DIRECTIONS, "move_energy")
    GATHER = About(
        "gather",
        "gather/gathered/{gathered} at {place}",
        {"position": "position", "resource_type": "kind"},
        FOUND,
        "gather_energy",
    )
    BUILD = About(
        "build",
        "build/built/a {kind} at {place}",
        {"building_type": "kind", "position": "position"},
        BUILDINGS,
        "build_energy",
    )
    TRADE = About(
        "trade",
        "trade/traded/{give} to agent {partner} for {take}",
        {"with_id": "partner", "offer": "give", "request": "take"},
        energy="trade_energy",
    )
    MARKET = About(
        "trade",
        "trade/traded/{give} for {take} at the market at {place}",
        {"market": "position", "sell": "give", "buy": "take"},
        energy="trade_energy",
    )
    COMMUNICATE = About(
        "communicate",
        "send/sent/agent {partner} a {kind} message",
        {"to_id": "partner", "message": "message", "type": "kind"},
        MESSAGE_TYPES,
        "communicate_energy",
    )
    STORE = About(
        "interact_building", "store/stored/{give} at {place}", _AT | {"resources": "give"}, energy="store_energy"
    )
    RETRIEVE = About(
        "interact_building",
        "retrieve/retrieved/{take} from {place}",
        _AT | {"resources": "take"},
        energy="retrieve_energy",
    )
    HOUSE_REST = About("interact_building", "rest/rested/in the building at {place}", _AT)
    MAINTAIN = About("interact_building", "repair/repaired/the building at {place}", _AT, energy="maintain_energy")
    WORK = About("interact_building", "work/worked/at {place}{made}", _AT, energy="work_energy")
    SPECIALIZE = About(
        "profession", "specialize/specialized/as {kind}", {"profession": "kind"}, PROFESSIONS, "profession_energy"
    )
    TRAIN = About("profession", "train/trained/with {mentor}", _WITH, energy="profession_energy")
    COLLABORATE = About(
        "profession", "collaborate/collaborated/with agent {partner}", _WITH, energy="profession_energy"
    )
    REST = About("time_action", "rest/rested/")
    PLAN = About("time_action", "plan/planned/for tomorrow")
    SCOUT = About("time_action", "scout/scouted/", energy="scout_energy")
    WAIT = About("time_action", "wait/waited/")

    def uses(self, field: str) -> bool:
        """Whether it reads that field of an `Action`."""
        return field in self.about.parameters.values()


VERBS = {verb.name.lower(): verb for verb in Verb}
ACTION_TYPES = tuple(dict.fromkeys(verb.about.action_type for verb in Verb))

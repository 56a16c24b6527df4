"""Everything that an agent can do with its turn, each described once.

`Action`s, JSON, the menu's entries, the Dict space and its masks, energy costs, the rulebook's list of actions and the
sentences that report one all follow from this.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from .kinds import DIRECTIONS, MESSAGE_TYPES, PROFESSIONS
from .records import BUILDINGS, FOUND, Names
from .shapes import NEAR_RADIUS, VIEW_RADIUS


class Aim(IntEnum):
    """What is on a cell that a verb can act on."""

    SELF = 0
    DEPOSIT = 1
    BUILDING = 2
    AGENT = 3
    ANYTHING = 4


class Target(NamedTuple):
    aim: Aim = Aim.SELF
    radius: int = 0  # the farthest that any config lets it reach, up to VIEW_RADIUS


class About(NamedTuple):
    action_type: str
    words: str  # "to do/done/details", with the fields of the action in braces
    rule: str  # its line in the rulebook, with the config in braces as `c`
    target: Target = Target()
    parameters: dict[str, str] = {}  # noqa: RUF012 - each JSON parameter, and the field of `Action` that holds it
    kinds: Names = ()  # what its `kind` chooses among
    energy: str = ""  # the field of the config that holds its cost, if it has one
    exists: Callable[[Any, Any], object] = lambda config, table: True  # the engine cannot import their types


_A_BUILDING, _AT = Target(Aim.BUILDING, 1), {"building_position": "position"}
_AN_AGENT, _WITH = Target(Aim.AGENT, NEAR_RADIUS), {"target_id": "partner"}


def _has_institutions(config: Any, table: Any) -> bool:
    return table.institutions is not None


class Verb(IntEnum):
    """A new verb goes last, so that the others keep their places in the menu and in the Dict space."""

    about: About

    def __new__(cls, *about: object) -> "Verb":
        code = len(cls.__members__)
        member = int.__new__(cls, code)
        member._value_ = code
        member.about = About._make(about)
        return member

    MOVE = About(
        "move",
        "move/moved/{kind}",
        "Step one cell.",
        parameters={"direction": "kind"},
        kinds=DIRECTIONS,
        energy="move_energy",
    )
    GATHER = About(
        "gather",
        "gather/gathered/{gathered} at {place}",
        "Take up to {c.gather_amount} from an adjacent deposit.",
        Target(Aim.DEPOSIT, 1),
        {"position": "position", "resource_type": "kind"},
        FOUND,
        "gather_energy",
    )
    BUILD = About(
        "build",
        "build/built/a {kind} at {place}",
        "Build on empty land within {c.build_range}, not adjacent to a building or blocking a way.",
        Target(Aim.ANYTHING, NEAR_RADIUS),
        {"building_type": "kind", "position": "position"},
        BUILDINGS,
        "build_energy",
    )
    TRADE = About(
        "trade",
        "trade/traded/{give} to agent {partner} for {take}",
        "Give, swap or offer goods to an agent within {c.trade_range}.",
        _AN_AGENT,
        {"with_id": "partner", "offer": "give", "request": "take"},
        energy="trade_energy",
    )
    MARKET = About(
        "trade",
        "trade/traded/{give} for {take} at the market at {place}",
        "Sell and buy at an adjacent market.",
        _A_BUILDING,
        {"market": "position", "sell": "give", "buy": "take"},
        energy="trade_energy",
        exists=lambda config, table: table.priced,
    )
    COMMUNICATE = About(
        "communicate",
        "send/sent/agent {partner} a {kind} message",
        "Say up to {c.message_limit} characters to an agent within {c.talk_range}. "
        "share_info also passes on your landmarks.",
        Target(Aim.AGENT, VIEW_RADIUS),
        {"to_id": "partner", "message": "message", "type": "kind"},
        MESSAGE_TYPES,
        "communicate_energy",
    )
    STORE = About(
        "interact_building",
        "store/stored/{give} at {place}",
        "Put goods in an adjacent building, as many as fit.",
        _A_BUILDING,
        _AT | {"resources": "give"},
        energy="store_energy",
    )
    RETRIEVE = About(
        "interact_building",
        "retrieve/retrieved/{take} from {place}",
        "Take goods from an adjacent building, as many as fit.",
        _A_BUILDING,
        _AT | {"resources": "take"},
        energy="retrieve_energy",
    )
    HOUSE_REST = About(
        "interact_building",
        "rest/rested/in the building at {place}",
        "Rest at an adjacent building that gives energy, at any time.",
        _A_BUILDING,
        _AT,
    )
    MAINTAIN = About(
        "interact_building",
        "repair/repaired/the building at {place}",
        "Add {c.repair_amount} durability to anyone's adjacent building.",
        _A_BUILDING,
        _AT,
        energy="maintain_energy",
    )
    WORK = About(
        "interact_building",
        "work/worked/at {place}{made}",
        "Work at an adjacent workshop or site.",
        _A_BUILDING,
        _AT,
        energy="work_energy",
        exists=lambda config, table: table.recipes or table.great_works,
    )
    SPECIALIZE = About(
        "profession",
        "specialize/specialized/as {kind}",
        "Take up a profession, at level 1.",
        parameters={"profession": "kind"},
        kinds=PROFESSIONS,
        energy="profession_energy",
    )
    TRAIN = About(
        "profession",
        "train/trained/with {mentor}",
        "Gain a level, once a day, with an agent of your profession within {c.profession_range}.",
        _AN_AGENT,
        _WITH,
        energy="profession_energy",
    )
    COLLABORATE = About(
        "profession",
        "collaborate/collaborated/with agent {partner}",
        "Share bonuses for {c.collaboration_turns} turns with an agent of another profession within "
        "{c.profession_range}.",
        _AN_AGENT,
        _WITH,
        energy="profession_energy",
    )
    REST = About("time_action", "rest/rested/", "Refill your energy, at night only.")
    PLAN = About(
        "time_action",
        "plan/planned/for tomorrow",
        "Pay {c.plan_discount}% less energy for the day that begins at the next dawn.",
    )
    SCOUT = About(
        "time_action", "scout/scouted/", "See as far as by day until dawn, at night only.", energy="scout_energy"
    )
    WAIT = About("time_action", "wait/waited/", "Do nothing.")
    POST = About(
        "communicate",
        "post/posted/a notice",
        "Put up to {c.message_limit} characters on the board, for everyone.",
        parameters={"notice": "message"},
        exists=_has_institutions,
    )
    PLEDGE = About(
        "communicate",
        "pledge/pledged/{terms}",
        "Promise to deliver units to the great work.",
        parameters={"units": "amount", "days": "days", "stake": "stake", "if_others_pledge": "total"},
        exists=_has_institutions,
    )
    FINE = About(
        "communicate",
        "fine/fined/agent {partner}{terms}",
        "Pay money to take more from any other founder.",
        parameters={"fine_id": "partner", "pay": "amount"},
        exists=_has_institutions,
    )
    VOTE = About(
        "communicate",
        "vote/voted/{terms}",
        "Change your standing vote on the levy, in percent.",
        parameters={"rate": "amount"},
        exists=_has_institutions,
    )

    def uses(self, field: str) -> bool:
        """Whether it reads that field of an `Action`."""
        return field in self.about.parameters.values()


VERBS = {verb.name.lower(): verb for verb in Verb}
CIVIC_VERBS = tuple(name for name, verb in VERBS.items() if verb.about.exists is _has_institutions)
ACTION_TYPES = tuple(dict.fromkeys(verb.about.action_type for verb in Verb))

"""What a brief asks of the procedural designer."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .level import SUITS, Note


def suited_to(terrain: str) -> list[str]:
    """The resources that a room of that terrain yields."""
    return [resource for resource, weight in SUITS[terrain].items() if weight]


class Site(NamedTuple):
    """A room that is wished for."""

    terrain: str = ""  # or "river"; a village need have none
    size: str = "medium"
    place: str | None = None
    wealth: str | None = None  # the abundance of all that it has
    shared: bool = False  # no other room has what it yields


class Stock(NamedTuple):
    """A resource that is wished for in a place."""

    resource: str
    place: str
    abundance: str | None
    only: bool  # it is nowhere else
    alone: bool = False  # nothing else is there


@dataclass
class Wishes:
    choices: dict[str, str] = field(default_factory=dict)  # of a climate, a setting, a shape or a difficulty
    counts: dict[str, int] = field(default_factory=dict)  # of villages, rooms or founders
    founders_each: bool = False  # their count is for each village
    village_size: str = "medium"
    room_size: str | None = None  # of the rooms that the designer adds
    villages: list[Site] = field(default_factory=list)  # besides those that are only counted
    remarks: list[Site] = field(default_factory=list)  # on villages, such as "one in the north"
    divider: Site | None = None
    sites: list[Site] = field(default_factory=list)
    stocks: list[Stock] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)  # terrains, and "river"
    abundance: dict[str, str] = field(default_factory=dict)
    wealth: str | None = None  # the abundance of all that no other wish names
    one_resource_each: bool = False  # in each room
    sides: dict[str, int] = field(default_factory=dict)  # the one village whose side has each of these resources
    buildings: list[str] = field(default_factory=list)
    in_each_village: list[str] = field(default_factory=list)  # more buildings
    constraints: list[str] = field(default_factory=list)
    granted: list[tuple[str, Note]] = field(default_factory=list)  # each with its kind
    unused: list[Note] = field(default_factory=list)

    @property
    def used(self) -> list[Note]:
        return [note for _, note in self.granted]

    @property
    def shared(self) -> set[str]:
        """The resources that only a shared room has."""
        sites = [site for site in (self.divider, *self.sites) if site and site.shared]
        return {resource for site in sites for resource in suited_to(site.terrain)}

    @property
    def confined(self) -> set[str]:
        """The resources that only some rooms may have."""
        return self.shared | {stock.resource for stock in self.stocks if stock.only}

    def founders(self, villages: int) -> int | None:
        return self.counts["founders"] * (villages if self.founders_each else 1) if "founders" in self.counts else None

    def withdraw(self, kind: str, why: str) -> None:
        """Own up that the wishes of one kind were understood, but not met."""
        self.unused += [Note(note.asked, why) for of, note in self.granted if of == kind]
        self.granted = [(of, note) for of, note in self.granted if of != kind]

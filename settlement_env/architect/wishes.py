"""Reading a brief without a model: known phrases become wishes, and every other word is reported."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import vocabulary as words
from .level import MAX_ROOMS, Note
from .vocabulary import any_of, meanings, number

UNKNOWN = "is not among the things that the procedural designer can put on a map"


class Place(NamedTuple):
    terrain: str  # or "river"
    size: str = "medium"


@dataclass
class Wishes:
    choices: dict[str, str] = field(default_factory=dict)  # of a climate, a setting, a shape or a difficulty
    counts: dict[str, int] = field(default_factory=dict)  # of villages, rooms or founders
    village_size: str = "medium"
    divider: Place | None = None
    places: list[Place] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)  # terrains
    abundance: dict[str, str] = field(default_factory=dict)
    sides: dict[str, int] = field(default_factory=dict)  # the one village whose side has each of these resources
    buildings: list[str] = field(default_factory=list)
    in_each_village: list[str] = field(default_factory=list)  # more buildings
    constraints: list[str] = field(default_factory=list)
    granted: list[tuple[str, Note]] = field(default_factory=list)  # each with its kind
    unused: list[Note] = field(default_factory=list)

    @property
    def used(self) -> list[Note]:
        return [note for _, note in self.granted]

    def withdraw(self, kind: str, why: str) -> None:
        """Own up that the wishes of one kind were understood, but not met."""
        self.unused += [Note(note.asked, why) for of, note in self.granted if of == kind]
        self.granted = [(of, note) for of, note in self.granted if of != kind]


class _Unmet(Exception):
    """A phrase is understood, but cannot be had."""


Reading = Callable[[Wishes, re.Match[str]], tuple[str, str]]  # returns the kind of wish, and what it becomes
_PHRASES: list[tuple[re.Pattern[str], Reading]] = []  # in the order in which they are tried

_NUMBER = rf"(?:a )?(?P<count>[0-9]{{1,9}}|{any_of(words.NUMBERS)})"
_COUNT = rf"(?:{_NUMBER} )?"
_SIZE = rf"(?:(?P<size>{any_of(words.SIZE_WORDS)}) )?"
_RESOURCE = rf"(?:{any_of(words.RESOURCE_WORDS)})"
_RESOURCES = rf"(?P<resources>{_RESOURCE}(?: (?:and |or )?{_RESOURCE}){{0,3}}|resources)"
_PLACE = rf"(?P<place>{any_of(words.PLACES)}|{words.RIVER})"
_ADJECTIVE = r"(?:(?P<skipped>\w+) )??"  # is left in the text, to be read or reported on its own
_SIDE = rf"(?:side|bank|shore|half|island|{words.VILLAGE})"
# In a list of three resources, or in a number.
_INNER_COMMA = re.compile(rf"(\b{_RESOURCE}(?=, {_RESOURCE},? (?:and|or) {_RESOURCE}\b)|[0-9](?=,[0-9]{{3}}\b)),")
_REST = r"[^|]*?(?= with | and | *\|| *$)"
_NO = r"(?:no|without(?: any| an?)?)"


def read_wishes(texts: Iterable[str], **choices: str) -> Wishes:
    """`choices` are already made, and outrank the texts."""
    wishes = Wishes(choices)
    for text in dict.fromkeys(texts):
        for clause in re.split(r"[,;!?\n]|\.(?![0-9])| but ", _INNER_COMMA.sub(r"\1", text.lower())):
            _read_clause(wishes, " ".join(re.sub(r"[-_:()\"|]", " ", clause).split()))
    if wishes.banned & {place.terrain for place in (*wishes.places, wishes.divider) if place}:
        wishes.banned.clear()
        wishes.withdraw("ban", "contradicts another wish")
    return wishes


def _read_clause(wishes: Wishes, clause: str) -> None:
    found: list[tuple[int, str, Note]] = []
    for pattern, reading in _PHRASES:
        for match in pattern.finditer(clause):
            try:
                kind, outcome = reading(wishes, match)
                found.append((match.start(), kind, Note(match[0], outcome)))
            except _Unmet as why:
                wishes.unused.append(Note(match[0], str(why)))
            # What is read is struck out with bars, which no phrase can span. Offsets stay as they were.
            struck = f"|{match.groupdict().get('skipped') or ''}".ljust(len(match[0]), "|")
            clause = clause[: match.start()] + struck + clause[match.end() :]
    wishes.granted += [(kind, note) for _, kind, note in sorted(found)]
    for rest in clause.split("|"):
        tokens = rest.split()
        telling = [index for index, token in enumerate(tokens) if not re.fullmatch(words.FILLER, token)]
        if telling:
            wishes.unused.append(Note(" ".join(tokens[telling[0] : telling[-1] + 1]), UNKNOWN))


def _phrase(*patterns: str) -> Callable[[Reading], Reading]:
    def register(reading: Reading) -> Reading:
        _PHRASES.extend((re.compile(rf"\b(?:{pattern})\b"), reading) for pattern in patterns)
        return reading

    return register


def _resources(match: re.Match[str]) -> list[str]:
    return meanings(words.RESOURCE_WORDS, match["resources"]) or list(words.RESOURCE_WORDS)


def _size(match: re.Match[str], default: str = "medium") -> str:
    return next(iter(meanings(words.SIZE_WORDS, match["size"] or "")), default)


def _terrain(match: re.Match[str]) -> str:
    return next(iter(meanings(words.PLACES, match["place"])), "river")


def _how_many(match: re.Match[str], default: int) -> int:
    count = number(match["count"], default)
    if not 1 <= count <= MAX_ROOMS:
        raise ValueError(f"{match[0]!r} cannot be: a level has from 1 to {MAX_ROOMS} rooms")
    return count


def _settle(settled: dict[str, Any], wanted: dict[str, Any]) -> None:
    if any(settled.get(resource, value) != value for resource, value in wanted.items()):
        raise _Unmet("contradicts another wish")
    settled |= wanted


def _choose(wishes: Wishes, kind: str, choice: str) -> None:
    if wishes.choices.setdefault(kind, choice) != choice:
        raise _Unmet(f"the {kind} is already {wishes.choices[kind]}")


@_phrase(rf"(?:not(?! much)|never|neither|nor|except|avoid|less|fewer|\w+n['\u2019]t)\b{_REST}", r"\w+ free")
def _negation(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    raise _Unmet("is a negation that the procedural designer cannot follow")


@_phrase(rf"{_COUNT}(?:{words.LARGE_NUMBER})(?: (?:{any_of(words.NUMBERS)}|of))? \w+")
def _large_number(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    raise _Unmet("write a count above twelve in digits, as a whole number")


@_phrase(any_of(words.CONSTRAINT_WORDS))
def _constraint(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    wishes.constraints += meanings(words.CONSTRAINT_WORDS, match[0])
    return "constraint", f"the constraint {wishes.constraints[-1]}"


@_phrase(
    rf"(?:only )?{_RESOURCES} (?:is |are )?(?:only )?(?:on|in|at|near) "
    rf"(?:only |just )?(?:one|a single) {_SIDE}(?: only)?",
    rf"(?:only )?one {_SIDE} (?:has|with) (?:all the |any )?{_RESOURCES}",
    rf"(?:only )?{_RESOURCES} (?:only )?(?:on|in|at) the (?P<other>other)(?: {_SIDE})?(?: only)?",
    rf"the (?P<other>other)(?: {_SIDE})? (?:has|with) {_RESOURCES}",
    rf"{_NO} {_RESOURCES} (?:on|in) (?P<other>one) {_SIDE}",
)
def _one_side(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    side = int("other" in match.groupdict())
    _settle(wishes.sides, dict.fromkeys(_resources(match), side))
    return "sides", f"{' and '.join(_resources(match))} only around village_{side + 1}"


@_phrase(
    rf"(?P<how>{any_of(words.ABUNDANCE_WORDS)}|{_NO}) {_RESOURCES}",
    rf"{_RESOURCES} (?:is |are )?(?:very )?(?P<how>scarce|rare|rich|abundant|plentiful)",
)
def _abundance(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    how = meanings(words.ABUNDANCE_WORDS, match["how"])
    _settle(wishes.abundance, dict.fromkeys(_resources(match), how[0] if how else "scarce"))
    if not how:
        raise _Unmet("founders need all four resources, so it is scarce instead")
    return "abundance", f"{how[0]} {' and '.join(_resources(match))}"


@_phrase(rf"{_NO} (?:{any_of(words.PLACES)})(?: (?:or|and) (?:{any_of(words.PLACES)}))*")
def _ban(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    terrains = meanings(words.PLACES, match[0])
    wishes.banned.update(terrains)
    return "ban", f"no room of {' or '.join(terrains)}, though patches may remain"


_phrase(rf"{_NO}\b{_REST}")(_negation)  # of anything else


@_phrase(
    rf"(?:(?:split|separated|divided|parted) by|across|around|on (?:either side|both sides|opposite \w+) of) "
    rf"(?:an? |the )?{_SIZE}{_ADJECTIVE}{_PLACE}",
    rf"(?:an? |the )?{_SIZE}{_PLACE} (?:in )?(?:between(?: them)?|the middle|the cent(?:re|er))",
)
def _divider(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    if wishes.divider:
        raise _Unmet("something else already lies between the villages")
    wishes.divider = Place(_terrain(match), _size(match))
    crossing = {"river": "with a ford", "water": "with a way around its shore"}
    name = words.ROOM_NAMES.get(wishes.divider.terrain, "river")
    return "divider", f"{name} in the middle, {crossing.get(wishes.divider.terrain, 'which can be walked over')}"


@_phrase(rf"(?:an? |one )?(?:{any_of(words.BUILDING_WORDS)}) (?:(?:in|for) (?:each|every)|per) (?:{words.VILLAGE})")
def _building_each(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    wishes.in_each_village += meanings(words.BUILDING_WORDS, match[0])
    return "building", f"a public {wishes.in_each_village[-1]} in each village"


@_phrase(rf"{_NUMBER} (?:{words.FOUNDER})")
def _founders(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    return _count(wishes, "founders", number(match["count"], 1))


@_phrase(rf"{_NUMBER} {_ADJECTIVE}(?:{words.ROOM})")
def _rooms(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    return _count(wishes, "rooms", _how_many(match, 1))


@_phrase(rf"{_NUMBER} {_ADJECTIVE}(?:islands|isles)")
def _islands(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    _choose(wishes, "setting", "archipelago")
    kind, outcome = _rooms(wishes, match)
    return kind, f"{outcome}, each an island, joined by causeways"


@_phrase(
    rf"{_NUMBER} {_SIZE}{_ADJECTIVE}(?:{words.VILLAGE})",
    rf"(?P<count>){_SIZE}(?:villages|towns|settlements|camps|tribes|village|town|camp|hamlet)",
)
def _villages(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    usual = wishes.counts.get("villages", 2 if match[0].endswith("s") else 1)
    kind, outcome = _count(wishes, "villages", _how_many(match, usual))
    wishes.village_size = _size(match, wishes.village_size)
    return kind, f"{outcome}, where the founders start"


def _count(wishes: Wishes, kind: str, count: int) -> tuple[str, str]:
    if wishes.counts.setdefault(kind, count) != count:
        raise _Unmet(f"the number of {kind} is already {wishes.counts[kind]}")
    return kind, f"{count} {kind if count != 1 else kind[:-1]}"


@_phrase(rf"{_COUNT}{_SIZE}{_PLACE}")
def _place(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    usual = "small" if re.fullmatch(words.POND, match["place"]) else "medium"
    place, count = Place(_terrain(match), _size(match, usual)), _how_many(match, 1)
    wishes.places += [place] * count
    if place.terrain == "river":
        return "river", "a river with fords" if count == 1 else f"{count} rivers with fords"
    return "place", f"{count} {place.size} {'room' if count == 1 else 'rooms'} of {place.terrain}"


@_phrase(rf"{_COUNT}(?:{any_of(words.BUILDING_WORDS)})")
def _building(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    kind, count = meanings(words.BUILDING_WORDS, match[0])[0], _how_many(match, 1)
    wishes.buildings += [kind] * count
    return "building", f"{count} public {kind}{'s' * (count > 1)}"


_CHOICES = {
    "climate": words.CLIMATE_WORDS,
    "setting": words.SETTING_WORDS,
    "shape": words.SHAPE_WORDS,
    "difficulty": words.DIFFICULTY_WORDS,
}
_MEANT = {"dungeon": "rocky rooms joined by narrow ways, with water for walls", "open": "open country"}


@_phrase(*(rf"(?P<{kind}>{any_of(names)})" for kind, names in _CHOICES.items()))
def _choice(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    kind = str(match.lastgroup)
    choice = meanings(_CHOICES[kind], match[0])[0]
    _choose(wishes, kind, choice)
    return kind, _MEANT.get(choice, f"the {kind} {choice}")


@_phrase(rf"{_RESOURCES}(?= and | with | *\|| *$)")
def _resource(wishes: Wishes, match: re.Match[str]) -> tuple[str, str]:
    return "resource", "is in every level"

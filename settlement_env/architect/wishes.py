"""Reading a brief without a model: known phrases become wishes, and every other word is reported."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import grammar as g
from . import vocabulary as words
from .compass import CENTRE
from .grammar import Match
from .level import SUITS, Note
from .vocabulary import any_of, meanings, number

UNKNOWN = "is not among the things that the procedural designer can put on a map"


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
    only: bool


@dataclass
class Wishes:
    choices: dict[str, str] = field(default_factory=dict)  # of a climate, a setting, a shape or a difficulty
    counts: dict[str, int] = field(default_factory=dict)  # of villages, rooms or founders
    founders_each: bool = False  # their count is for each village
    village_size: str = "medium"
    villages: list[Site] = field(default_factory=list)  # besides those that are only counted
    remarks: list[Site] = field(default_factory=list)  # on villages, such as "one in the north"
    divider: Site | None = None
    sites: list[Site] = field(default_factory=list)
    stocks: list[Stock] = field(default_factory=list)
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

    @property
    def all_stocks(self) -> list[Stock]:
        """Those of a shared room, and those that were wished for."""
        if not (self.divider and self.divider.shared and self.divider.place):
            return self.stocks
        yields = [resource for resource, weight in SUITS[self.divider.terrain].items() if weight]
        return [*(Stock(resource, self.divider.place, None, only=True) for resource in yields), *self.stocks]

    def founders(self, villages: int) -> int | None:
        return self.counts["founders"] * (villages if self.founders_each else 1) if "founders" in self.counts else None

    def withdraw(self, kind: str, why: str) -> None:
        """Own up that the wishes of one kind were understood, but not met."""
        self.unused += [Note(note.asked, why) for of, note in self.granted if of == kind]
        self.granted = [(of, note) for of, note in self.granted if of != kind]


class _Unmet(Exception):
    """A phrase is understood, but cannot be had."""


Reading = Callable[[Wishes, Match], tuple[str, str]]  # returns the kind of wish, and what it becomes
_PHRASES: list[tuple[re.Pattern[str], Reading]] = []  # in the order in which they are tried


def read_wishes(texts: Iterable[str], **choices: str) -> Wishes:
    """`choices` are already made, and outrank the texts."""
    wishes = Wishes(choices)
    for text in dict.fromkeys(texts):
        for clause in re.split(r"[,;!?\n]|\.(?![0-9])| but ", g.INNER_COMMA.sub(r"\1", text.lower())):
            _read_clause(wishes, " ".join(re.sub(r"[-_:()\"|]", " ", clause).split()))
    if wishes.banned & {site.terrain for site in (*wishes.sites, wishes.divider) if site}:
        wishes.banned.clear()
        wishes.withdraw("ban", "contradicts another wish")
    for resource in {stock.resource for stock in wishes.all_stocks} & set(wishes.sides):
        del wishes.sides[resource]
        wishes.withdraw("sides", "contradicts another wish")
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


def _settle(settled: dict[str, Any], wanted: dict[str, Any]) -> None:
    if any(settled.get(resource, value) != value for resource, value in wanted.items()):
        raise _Unmet("contradicts another wish")
    settled |= wanted


def _choose(wishes: Wishes, kind: str, choice: str) -> None:
    if wishes.choices.setdefault(kind, choice) != choice:
        raise _Unmet(f"the {kind} is already {wishes.choices[kind]}")


@_phrase(rf"(?:not(?! much)|never|neither|nor|except|avoid|less|fewer|\w+n['\u2019]t)\b{g.REST}", r"\w+ free")
def _negation(wishes: Wishes, match: Match) -> tuple[str, str]:
    raise _Unmet("is a negation that the procedural designer cannot follow")


_EACH = rf"(?P<each> each(?! \w)| (?:in each|in every|per) (?:{words.VILLAGE}))"
_FOUNDERS = rf"(?:{words.FOUNDER}|{words.FOLK})(?:{_EACH}| (?P<where>{g.WHERE}))?"


@_phrase(rf"{g.SPELT_NUMBER} {g.ADJECTIVE}{_FOUNDERS}")
def _founders(wishes: Wishes, match: Match) -> tuple[str, str]:
    outcome = _count(wishes, "founders", number(match["count"], 1))[1]
    wishes.founders_each = bool(match["each"])
    if match["where"]:
        wishes.remarks.append(Site(place=g.place_in(match)))
        outcome += f", and a village in the {g.place_in(match)}"
    return "founders", outcome + " in each village" * wishes.founders_each


@_phrase(rf"{g.COUNT}(?:{words.LARGE_NUMBER})(?: (?:{any_of(words.NUMBERS)}|of))? \w+")
def _large_number(wishes: Wishes, match: Match) -> tuple[str, str]:
    raise _Unmet("write a count above twelve in digits, as a whole number")


@_phrase(any_of(words.CONSTRAINT_WORDS))
def _constraint(wishes: Wishes, match: Match) -> tuple[str, str]:
    wishes.constraints += meanings(words.CONSTRAINT_WORDS, match[0])
    return "constraint", f"the constraint {wishes.constraints[-1]}"


@_phrase(
    rf"(?:only )?{g.RESOURCES} (?:is |are )?(?:only )?(?:on|in|at|near) "
    rf"(?:only |just )?(?:one|a single) {g.SIDE}(?: only)?",
    rf"(?:only )?one {g.SIDE} (?:has|with) (?:all the |any )?{g.RESOURCES}",
    rf"(?:only )?{g.RESOURCES} (?:only )?(?:on|in|at) the (?P<other>other)(?: {g.SIDE})?(?: only)?",
    rf"the (?P<other>other)(?: {g.SIDE})? (?:has|with) {g.RESOURCES}",
    rf"{g.NO} {g.RESOURCES} (?:on|in) (?P<other>one) {g.SIDE}",
)
def _one_side(wishes: Wishes, match: Match) -> tuple[str, str]:
    side = int("other" in match.groupdict())
    _settle(wishes.sides, dict.fromkeys(g.resources_in(match), side))
    return "sides", f"{' and '.join(g.resources_in(match))} only around village_{side + 1}"


_AMOUNT = rf"(?:(?P<how>{any_of(words.ABUNDANCE_WORDS)}|{g.NO}) |(?:the )?only |all (?:of )?(?:the )?)?"


@_phrase(
    rf"{g.REGION} (?:has|holds|with|is) {_AMOUNT}{g.RESOURCES}",
    rf"{_AMOUNT}{g.RESOURCES} (?:(?:is |are )?only )?{g.WHERE}(?: only)?",
)
def _stock(wishes: Wishes, match: Match) -> tuple[str, str]:
    how = meanings(words.ABUNDANCE_WORDS, match["how"] or "")
    if match["how"] and not how:
        return _negation(wishes, match)
    resources, place, only = g.resources_in(match), g.place_in(match), bool(re.search(r"\b(?:only|all)\b", match[0]))
    assert place
    if any(it.resource in resources and it.place != place and (it.only or only) for it in wishes.stocks):
        raise _Unmet("contradicts another wish")
    wishes.stocks += [Stock(resource, place, next(iter(how), None), only) for resource in resources]
    return "stock", " ".join([*how, " and ".join(resources), "only in the" if only else "in the", place])


@_phrase(
    rf"(?P<how>{any_of(words.ABUNDANCE_WORDS)}|{g.NO}) {g.RESOURCES}",
    rf"{g.RESOURCES} (?:is |are )?(?:very )?(?P<how>scarce|rare|rich|abundant|plentiful)",
)
def _abundance(wishes: Wishes, match: Match) -> tuple[str, str]:
    how = meanings(words.ABUNDANCE_WORDS, match["how"])
    _settle(wishes.abundance, dict.fromkeys(g.resources_in(match), how[0] if how else "scarce"))
    if not how:
        raise _Unmet("founders need all four resources, so it is scarce instead")
    return "abundance", f"{how[0]} {' and '.join(g.resources_in(match))}"


@_phrase(rf"{g.NO} (?:{any_of(words.TERRAIN_WORDS)})(?: (?:or|and) (?:{any_of(words.TERRAIN_WORDS)}))*")
def _ban(wishes: Wishes, match: Match) -> tuple[str, str]:
    terrains = meanings(words.TERRAIN_WORDS, match[0])
    wishes.banned.update(terrains)
    return "ban", f"no room of {' or '.join(terrains)}, though patches may remain"


_phrase(rf"{g.NO}\b{g.REST}")(_negation)  # of anything else


_PARTED = r"(?:(?:split|separated|divided|parted) by|across|around|on (?:either side|both sides|opposite \w+) of)"


@_phrase(
    rf"(?P<around>around) (?:an? single |an? |one |the )?{g.TRAITS}(?:(?P<shared>shared|common) )?{g.ADJECTIVE}"
    rf"{g.LAND}(?: {g.WHERE})?",
    rf"{_PARTED} (?:an? |the )?{g.TRAITS}{g.LAND}(?: {g.WHERE})?",
    rf"{_PARTED} (?:an? |the )?{g.SIZE}{g.ADJECTIVE}{g.TERRAIN}",
    rf"(?:an? |the )?{g.SIZE}{g.TERRAIN} (?:in )?between(?: them)?",
    rf"(?:an? |the )?{g.SIZE}(?P<terrain>{words.RIVER}) (?:in )?the (?:{words.PLACE_WORDS[CENTRE]})",
)
def _divider(wishes: Wishes, match: Match) -> tuple[str, str]:
    if wishes.divider:
        raise _Unmet("something else already lies between the villages")
    terrain, said = g.terrain_in(match), match.groupdict()
    place = None if terrain == "river" else g.place_in(match) or (CENTRE if said.get("around") else None)
    wishes.divider = Site(terrain, g.size_in(match), place, g.wealth_in(match), bool(said.get("shared")))
    crossing = {"river": "with a ford", "water": "with a way around its shore"}.get(terrain, "which can be walked over")
    outcome = f"{words.ROOM_NAMES.get(terrain, 'river')}{_in_words(wishes.divider) or ' in the middle'}, {crossing}"
    return "divider", outcome + "; no other room has what it yields" * wishes.divider.shared


@_phrase(r"(?:a single|only one|one|an?) (?:ford|crossing)")
def _one_ford(wishes: Wishes, match: Match) -> tuple[str, str]:
    return "ford", "the only ford"


@_phrase(r"(?:long )?(?:narrow )?(?:mountain pass|canyon|gorge)")
def _pass(wishes: Wishes, match: Match) -> tuple[str, str]:
    _choose(wishes, "shape", "chain")
    wishes.choices.setdefault("climate", "highland")
    return "shape", f"rooms in a row, in the climate {wishes.choices['climate']}"


@_phrase(rf"(?:an? |one )?(?:{any_of(words.BUILDING_WORDS)}) (?:(?:in|for) (?:each|every)|per) (?:{words.VILLAGE})")
def _building_each(wishes: Wishes, match: Match) -> tuple[str, str]:
    wishes.in_each_village += meanings(words.BUILDING_WORDS, match[0])
    return "building", f"a public {wishes.in_each_village[-1]} in each village"


_phrase(
    rf"{g.NUMBER} {_FOUNDERS}",
    rf"(?!an? ){g.NUMBER} {g.ADJECTIVE}(?=\w+s\b|\w*(?:men|folk|people)\b){_FOUNDERS}",
)(_founders)


@_phrase(rf"{g.NUMBER} {g.ADJECTIVE}(?:{words.ROOM})")
def _rooms(wishes: Wishes, match: Match) -> tuple[str, str]:
    return _count(wishes, "rooms", g.how_many(match, 1))


@_phrase(rf"{g.NUMBER} {g.ADJECTIVE}(?:islands|isles)")
def _islands(wishes: Wishes, match: Match) -> tuple[str, str]:
    _choose(wishes, "setting", "archipelago")
    kind, outcome = _rooms(wishes, match)
    return kind, f"{outcome}, each an island, joined by causeways"


def _site(match: Match, terrain: str = "", size: str = "medium") -> Site:
    usual = "small" if re.search(rf"\b(?:{words.POND})\b", match[0]) else size
    return Site(terrain, g.size_in(match, usual), g.place_in(match), g.wealth_in(match))


def _in_words(site: Site) -> str:
    return f" in the {site.place}" * bool(site.place) + f" with {site.wealth} resources" * bool(site.wealth)


_LIES = rf"(?:{g.SURROUNDED}|{g.WHERE})"
_ONE = r"one|the other|another"


@_phrase(
    rf"{g.COUNT}{g.TRAITS}{g.LAND} {_LIES}",
    rf"{g.COUNT}{g.MARKED}{g.LAND}(?! (?:{words.VILLAGE}|{words.FARM}))",
)
def _terrain(wishes: Wishes, match: Match) -> tuple[str, str]:
    site, count = _site(match, g.terrain_in(match)), g.how_many(match, 1)
    wishes.sites += [site] * count
    if site.terrain == "river":
        return "river", "a river with fords" if count == 1 else f"{count} rivers with fords"
    kind = "placed" if site.place else "terrain"
    return kind, f"{count} {site.size} room{'s' * (count > 1)} of {site.terrain}{_in_words(site)}"


@_phrase(
    rf"(?:{_ONE}) (?:(?:is )?{g.WEALTH}(?: {g.WHERE})?|{g.WHERE})(?= and | with | *\|| *$)",
    rf"the (?:{g.PLACE} (?:{words.VILLAGE}) |{g.PLACE} |(?:{words.VILLAGE}) {g.WHERE} )(?:is )?{g.WEALTH}(?! in)",
    rf"(?:an?|the) {g.WEALTH} (?:{g.PLACE}|one)(?= and | with | *\|| *$)",
    rf"the {g.TRAITS}(?:village|town|camp|hamlet|city) {g.WHERE}",
    rf"(?:start|begin|spawn)(?:s|n?ing)? {g.WHERE}",
)
def _remark(wishes: Wishes, match: Match) -> tuple[str, str]:
    if re.match(_ONE, match[0]) and len(set(wishes.sites)) < len(wishes.sites):
        raise _Unmet("could mean a village or another room; name each on its own")
    wishes.remarks.append(site := _site(match))
    return "remark", f"a village{_in_words(site)}"


@_phrase(
    rf"{g.COUNT}{g.TRAITS}{g.ADJECTIVE}(?P<noun>{words.CAPITAL})(?: {_LIES})?",
    rf"{g.COUNT}{g.TRAITS}{g.ADJECTIVE}(?P<noun>{words.VILLAGE}|{words.FARM}) {_LIES}",
    rf"{g.COUNT}{g.MARKED}{g.ADJECTIVE}(?P<noun>{words.VILLAGE}|{words.FARM})",
)
def _marked_villages(wishes: Wishes, match: Match) -> tuple[str, str]:
    farm, capital = (re.fullmatch(names, match["noun"]) for names in (words.FARM, words.CAPITAL))
    site = _site(match, "fertile" if farm else "", "large" if capital else "small" if farm else "medium")
    count = g.how_many(match, 2 if match["noun"].endswith("s") else 1)
    wishes.villages += [site] * count
    return "villages", f"{count} {site.size} village{'s' * (count > 1)}{_in_words(site)}, where founders start"


@_phrase(
    rf"{g.NUMBER} {g.SIZE}{g.ADJECTIVE}(?:{words.VILLAGE})",
    rf"(?P<count>){g.SIZE}(?:villages|towns|settlements|camps|tribes|clans|village|town|camp|hamlet)",
)
def _villages(wishes: Wishes, match: Match) -> tuple[str, str]:
    if wishes.villages and not match["count"] and match.string[: match.start()].endswith("the "):
        return "villages", "a village that is described elsewhere"
    usual = wishes.counts.get("villages", 2 if match[0].endswith("s") else 1)
    kind, outcome = _count(wishes, "villages", g.how_many(match, usual))
    wishes.village_size = g.size_in(match, wishes.village_size)
    return kind, f"{outcome}, where the founders start"


def _count(wishes: Wishes, kind: str, count: int) -> tuple[str, str]:
    if wishes.counts.setdefault(kind, count) != count:
        raise _Unmet(f"the number of {kind} is already {wishes.counts[kind]}")
    return kind, f"{count} {kind if count != 1 else kind[:-1]}"


_phrase(rf"{g.COUNT}{g.SIZE}{g.TERRAIN}")(_terrain)


@_phrase(rf"{g.COUNT}(?:{any_of(words.BUILDING_WORDS)})")
def _building(wishes: Wishes, match: Match) -> tuple[str, str]:
    kind, count = meanings(words.BUILDING_WORDS, match[0])[0], g.how_many(match, 1)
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
def _choice(wishes: Wishes, match: Match) -> tuple[str, str]:
    kind = str(match.lastgroup)
    choice = meanings(_CHOICES[kind], match[0])[0]
    _choose(wishes, kind, choice)
    return kind, _MEANT.get(choice, f"the {kind} {choice}")


@_phrase(rf"{g.RESOURCES}(?= and | with | *\|| *$)")
def _resource(wishes: Wishes, match: Match) -> tuple[str, str]:
    return "resource", "is in every level"

"""Reading a brief without a model: known phrases become wishes, and every other word is reported."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from . import grammar as g
from . import vocabulary as words
from .compass import CENTRE
from .grammar import Match
from .level import Note
from .styles import CLIMATES
from .vocabulary import any_of, meanings, number
from .wishes import Site, Stock, Wishes, suited_to

T = TypeVar("T")
UNKNOWN = "is not among the things that the procedural designer can put on a map"
_SHARED = "; no other room has what it yields"


class _Unmet(Exception):
    """A phrase is understood, but cannot be had."""


Reading = Callable[[Wishes, Match], tuple[str, str]]  # returns the kind of wish, and what it becomes
_PHRASES: list[tuple[re.Pattern[str], Reading]] = []  # in the order in which they are tried


def read_wishes(texts: Iterable[str], **choices: str) -> Wishes:
    """`choices` are already made, and outrank the texts."""
    wishes = Wishes(choices)
    for text in dict.fromkeys(texts):
        joined = g.BEFORE_AN_EXCEPTION.sub(r"\1_", g.INNER_COMMA.sub(r"\1", text.lower()))
        for clause in re.split(r"[,;!?\n]|\.(?![0-9])| but ", joined):
            _read_clause(wishes, " ".join(re.sub(r"[-_:()\"|]", " ", clause).split()))
    if wishes.banned & {site.terrain for site in (*wishes.sites, wishes.divider) if site}:
        wishes.banned.clear()
        for kind in ("ban", "no rivers"):
            wishes.withdraw(kind, "contradicts another wish")
    for resource in (wishes.shared | {stock.resource for stock in wishes.stocks}) & set(wishes.sides):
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


def _settle(settled: dict[str, T], wanted: dict[str, T]) -> None:
    if any(settled.get(resource, value) != value for resource, value in wanted.items()):
        raise _Unmet("contradicts another wish")
    settled |= wanted


def _choose(wishes: Wishes, kind: str, choice: str) -> None:
    if wishes.choices.setdefault(kind, choice) != choice:
        raise _Unmet(f"the {kind} is already {wishes.choices[kind]}")


def _site(match: Match, terrain: str = "", size: str = "medium") -> Site:
    usual = "small" if re.search(rf"\b(?:{words.POND})\b", match[0]) else size
    return Site(terrain, g.size_in(match, usual), g.place_in(match), g.wealth_in(match), _is_shared(match))


def _is_shared(match: Match) -> bool:
    return bool(re.search(r"\b(?:shar(?:e[sd]?|ing)|common|(?:one|single|lone) (?:\w+ )*oasis)\b", match[0]))


def _in_words(site: Site) -> str:
    return (f" in the {site.place}" if site.place else "") + (f" with {site.wealth} resources" if site.wealth else "")


def _add_sites(wishes: Wishes, site: Site, count: int) -> tuple[str, str]:
    wishes.sites += [site] * count
    outcome = f"{_several(count, f'{site.size} room')} of {site.terrain}{_in_words(site)}"
    return "placed" if site.place else "terrain", outcome + (_SHARED if site.shared else "")


def _several(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _exceptions() -> Iterator[str]:
    """Such as "no water except a lake", "no lakes but one" and "no forest except in the north"."""
    for terrain, names in words.TERRAIN_WORDS.items():
        its_yield = "|".join(words.RESOURCE_WORDS[resource] for resource in suited_to(terrain))
        room = rf"(?:in |at |from )?(?:the )?{g.COUNT}{g.TRAITS}(?P<terrain>{names})"
        yield rf"{g.NO} (?:{its_yield}|{names}){g.EXCEPT} {room}(?: {g.WHERE})?"
    yield rf"{g.NO} {g.LAND}{g.EXCEPT} (?:{g.COUNT}{g.WHERE}|(?P<one>one)(?={g.END}))"


@_phrase(*_exceptions())
def _only_room(wishes: Wishes, match: Match) -> tuple[str, str]:
    return _add_sites(wishes, _site(match, g.terrain_in(match))._replace(shared=True), g.how_many(match, 1))


@_phrase(
    rf"{g.NO} {g.RESOURCES}(?P<exception>{g.EXCEPT}) {g.WHERE}",
    rf"{g.REGION} (?:has|holds|with|is) (?P<alone>{g.NOTHING_BUT}) {g.RESOURCES}",
    rf"(?P<alone>{g.NOTHING_BUT}) {g.RESOURCES} {g.WHERE}",
)
def _stock(wishes: Wishes, match: Match) -> tuple[str, str]:
    said = match.groupdict()
    how = meanings(words.ABUNDANCE_WORDS, said.get("how") or "")
    if said.get("how") and not how:
        return _negation(wishes, match)
    resources, place, alone = g.resources_in(match), g.place_in(match), "alone" in said
    only = "exception" in said or bool(re.search(r"\b(?:only|all)\b", match[0]))
    assert place
    if any(it.resource in resources and it.place != place and (it.only or only) for it in wishes.stocks):
        raise _Unmet("contradicts another wish")
    wishes.stocks += [Stock(resource, place, next(iter(how), None), only, alone) for resource in resources]
    outcome = " ".join([*how, " and ".join(resources), "only in the" if only else "in the", place])
    return "stock", outcome + (", and nothing else in the rooms placed there" if alone else "")


@_phrase(rf"{g.NO} {g.RESOURCES}{g.EXCEPT} (?:on|in|at) (?:one|a single) {g.SIDE}")
def _one_side(wishes: Wishes, match: Match) -> tuple[str, str]:
    side = int("other" in match.groupdict())
    _settle(wishes.sides, dict.fromkeys(g.resources_in(match), side))
    return "sides", f"{' and '.join(g.resources_in(match))} only around village_{side + 1}"


@_phrase(rf"(?P<skipped>{g.NO} \w+){g.EXCEPT}(?<! but)")
def _any_exception(wishes: Wishes, match: Match) -> tuple[str, str]:
    return "exception", "the words on each side of it are read on their own"


_LANDS = rf"{g.COUNT}{g.TRAITS}{g.LAND}(?P<more>(?: (?:and|or) (?:{any_of(words.TERRAIN_WORDS)}))*)"


@_phrase(rf"{g.NOTHING_BUT} {_LANDS}(?: {g.WHERE})?")
def _only_terrain(wishes: Wishes, match: Match) -> tuple[str, str]:
    first, more = _site(match, g.terrain_in(match)), meanings(words.TERRAIN_WORDS, match["more"])
    kind, outcome = _add_sites(wishes, first, g.how_many(match, 1))
    outcomes = [outcome, *(_add_sites(wishes, first._replace(terrain=terrain), 1)[1] for terrain in more)]
    if first.place:
        return kind, ", ".join(outcomes)
    kept = {first.terrain, *more}
    wishes.banned |= {*words.TERRAIN_WORDS} - (kept | {"plains"} if kept == {"water"} else kept)
    return "ban", ", ".join([*outcomes, "and no room of another terrain, though patches may remain"])


@_phrase(rf"{g.NOTHING_BUT} {g.RESOURCES}")
def _only_resource(wishes: Wishes, match: Match) -> tuple[str, str]:
    wanted = g.resources_in(match)
    _settle(wishes.abundance, {name: "rich" if name in wanted else "scarce" for name in words.RESOURCE_WORDS})
    return "abundance", f"rich {' and '.join(wanted)}; founders need all four resources, so the rest are scarce"


@_phrase(rf"{g.NOTHING_BUT} (?P<climate>{any_of(words.CLIMATE_WORDS)})")
def _only_climate(wishes: Wishes, match: Match) -> tuple[str, str]:
    _choose(wishes, "climate", climate := meanings(words.CLIMATE_WORDS, match["climate"])[0])
    swaps = CLIMATES[climate].swaps
    wishes.banned |= swaps.keys() - swaps.values()
    return "ban", f"the climate {climate}, and no room that does not suit it"


@_phrase(
    rf"(?P<plenty>nothing (?:\w+ ){{0,2}}(?:scarce|rare|lacking)|{g.NO} (?:scarcity|shortages?)|land of plenty)",
    rf"(?P<plenty>(?:plenty|lots) of everything|everything (?:\w+ ){{0,2}}(?:{words.WEALTH_WORDS['rich']}))",
    rf"{g.WEALTH} (?:map|world|level|land)",
    rf"^(?:{words.PLENTIFUL})$",
)
def _wealth(wishes: Wishes, match: Match) -> tuple[str, str]:
    wealth = "rich" if "plenty" in match.groupdict() else g.wealth_in(match)
    if wishes.wealth not in (None, wealth):
        raise _Unmet("contradicts another wish")
    wishes.wealth = wealth
    return "abundance", f"{wealth} resources in every room"


_MEANT = {"dungeon": "rocky rooms joined by narrow ways, with water for walls", "open": "open country"}


@_phrase(rf"(?P<difficulty>{words.NOT_HARD})")
def _choice(wishes: Wishes, match: Match) -> tuple[str, str]:
    kind = str(match.lastgroup)
    choice = meanings(words.CHOICES[kind], match[0])[0]
    _choose(wishes, kind, choice)
    return kind, _MEANT.get(choice, f"the {kind} {choice}")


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
    return "founders", outcome + (" in each village" if wishes.founders_each else "")


@_phrase(rf"{g.COUNT}(?:{words.LARGE_NUMBER})(?: (?:{any_of(words.NUMBERS)}|of))? \w+")
def _large_number(wishes: Wishes, match: Match) -> tuple[str, str]:
    raise _Unmet("write a count above twelve in digits, as a whole number")


@_phrase(any_of(words.CONSTRAINT_WORDS))
def _constraint(wishes: Wishes, match: Match) -> tuple[str, str]:
    wishes.constraints += meanings(words.CONSTRAINT_WORDS, match[0])
    return "constraint", f"the constraint {wishes.constraints[-1]}"


_phrase(
    rf"(?:only )?{g.RESOURCES} (?:is |are )?(?:only )?(?:on|in|at|near) "
    rf"(?:only |just )?(?:one|a single) {g.SIDE}(?: only)?",
    rf"(?:only )?one {g.SIDE} (?:has|with) (?:all the |any )?{g.RESOURCES}",
    rf"(?:only )?{g.RESOURCES} (?:only )?(?:on|in|at) the (?P<other>other)(?: {g.SIDE})?(?: only)?",
    rf"the (?P<other>other)(?: {g.SIDE})? (?:has|with) {g.RESOURCES}",
    rf"{g.NO} {g.RESOURCES} (?:on|in) (?P<other>one) {g.SIDE}",
)(_one_side)


_AMOUNT = rf"(?:(?P<how>{any_of(words.ABUNDANCE_WORDS)}|{g.NO}) |(?:the )?only |all (?:of )?(?:the )?)?"
_phrase(
    rf"{g.REGION} (?:has|holds|with|is) {_AMOUNT}{g.RESOURCES}",
    rf"{_AMOUNT}{g.RESOURCES} (?:(?:is |are )?only )?{g.WHERE}(?: only)?",
)(_stock)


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


_BANNABLE = words.TERRAIN_WORDS | {"river": words.RIVER}


@_phrase(rf"{g.NO} (?:{any_of(_BANNABLE)})(?: (?:or|and) (?:{any_of(_BANNABLE)}))*")
def _ban(wishes: Wishes, match: Match) -> tuple[str, str]:
    terrains = meanings(_BANNABLE, match[0])
    wishes.banned.update(terrains)
    if "river" in terrains:
        return "no rivers", f"no {' or '.join(terrains)}"
    return "ban", f"no room of {' or '.join(terrains)}, though patches may remain"


_phrase(rf"{g.NO}\b{g.REST}")(_negation)  # of anything else


_PARTED = r"(?:(?:split|separated|divided|parted) by|across|around|on (?:either side|both sides|opposite \w+) of)"


@_phrase(
    rf"(?P<around>around|(?:must )?shar(?:es?|ing)) (?:an? single |an? |one |the )?{g.TRAITS}"
    rf"(?:(?:shared|common) )?{g.ADJECTIVE}{g.LAND}(?: {g.WHERE})?",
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
    wishes.divider = Site(terrain, g.size_in(match), place, g.wealth_in(match), _is_shared(match))
    crossing = {"river": "with a ford", "water": "with a way around its shore"}.get(terrain, "which can be walked over")
    outcome = f"{words.ROOM_NAMES.get(terrain, 'river')}{_in_words(wishes.divider) or ' in the middle'}, {crossing}"
    return "divider", outcome + (_SHARED if wishes.divider.shared else "")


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


@_phrase(rf"{g.NUMBER} {g.SIZE}{g.ADJECTIVE}(?:{words.ROOM})")
def _rooms(wishes: Wishes, match: Match) -> tuple[str, str]:
    counted = _count(wishes, "rooms", g.how_many(match, 1))
    if match["size"]:
        wishes.room_size = wishes.village_size = g.size_in(match)
    return counted


@_phrase(r"(?:(?:linked|joined|connected) (?:by|with) )?(?:narrow )?(?:land bridges?|causeways?)")
def _causeways(wishes: Wishes, match: Match) -> tuple[str, str]:
    _choose(wishes, "setting", "archipelago")
    return "setting", "each room an island, joined by causeways"


@_phrase(r"each (?:(?:island|room|region) )?(?:with|has|having) (?:only |just )?(?:one|a single) (?:\w+ of )?resource")
def _one_resource_each(wishes: Wishes, match: Match) -> tuple[str, str]:
    wishes.one_resource_each = True
    return "one resource", "one resource in each room"


@_phrase(rf"{g.NUMBER} {g.SIZE}{g.ADJECTIVE}(?:islands|isles)")
def _islands(wishes: Wishes, match: Match) -> tuple[str, str]:
    _choose(wishes, "setting", "archipelago")
    kind, outcome = _rooms(wishes, match)
    return kind, f"{outcome}, each an island, joined by causeways"


_LIES = rf"(?:{g.SURROUNDED}|{g.WHERE})"
_ONE = r"one|the other|another"


@_phrase(
    rf"{g.COUNT}{g.TRAITS}{g.LAND} {_LIES}",
    rf"{g.COUNT}{g.MARKED}{g.LAND}(?! (?:{words.VILLAGE}|{words.FARM}))",
)
def _terrain(wishes: Wishes, match: Match) -> tuple[str, str]:
    site, count = _site(match, g.terrain_in(match)), g.how_many(match, 1)
    if site.terrain != "river":
        return _add_sites(wishes, site, count)
    wishes.sites += [site] * count
    return "river", "a river with fords" if count == 1 else f"{count} rivers with fords"


@_phrase(
    rf"(?:{_ONE}) (?:(?:is )?{g.WEALTH}(?: {g.WHERE})?|{g.WHERE})(?={g.END})",
    rf"the (?:{g.PLACE} (?:{words.VILLAGE}) |{g.PLACE} |(?:{words.VILLAGE}) {g.WHERE} )(?:is )?{g.WEALTH}(?! in)",
    rf"(?:an?|the) {g.WEALTH} (?:{g.PLACE}|one)(?={g.END})",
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
    return "villages", f"{_several(count, f'{site.size} village')}{_in_words(site)}, where founders start"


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
    return kind, _several(count, kind[:-1])


_phrase(rf"{g.COUNT}{g.SIZE}{g.TERRAIN}")(_terrain)


@_phrase(r"(?:(?:all|must|have to) )*share(?: it)?$")
def _share(wishes: Wishes, match: Match) -> tuple[str, str]:
    if len(wishes.sites) != 1 or wishes.divider or wishes.sites[0].terrain == "river":
        raise _Unmet('does not say which room is shared; write "around a shared lake"')
    wishes.sites[0] = site = wishes.sites[0]._replace(shared=True)
    return "placed" if site.place else "terrain", f"one room of {site.terrain}{_SHARED}"


@_phrase(rf"{g.COUNT}(?:{any_of(words.BUILDING_WORDS)})")
def _building(wishes: Wishes, match: Match) -> tuple[str, str]:
    kind, count = meanings(words.BUILDING_WORDS, match[0])[0], g.how_many(match, 1)
    wishes.buildings += [kind] * count
    return "building", _several(count, f"public {kind}")


_phrase(*(rf"(?P<{kind}>{any_of(names)})" for kind, names in words.CHOICES.items()))(_choice)


@_phrase(rf"{g.RESOURCES}(?={g.END})")
def _resource(wishes: Wishes, match: Match) -> tuple[str, str]:
    return "resource", "is in every level"

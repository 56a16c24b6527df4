"""The parts of which a brief's phrases are made, and what each says in a match."""

import re

from . import vocabulary as words
from .compass import CENTRE
from .level import MAX_ROOMS
from .vocabulary import any_of, meanings, number

Match = re.Match[str]

_SMALL_NUMBER = rf"[0-9]{{1,9}}|{any_of(words.NUMBERS)}"
_LARGER = "|".join([*words.LARGER_NUMBERS.values(), *words.MULTIPLES])
NUMBER = rf"(?:a )?(?P<count>{_SMALL_NUMBER})"
SPELT_NUMBER = (  # above twelve
    rf"(?<![0-9] )(?P<count>(?:(?:half a|{any_of(words.NUMBERS)}) (?=dozen|hundred|thousand))?(?:{_LARGER})"
    rf"(?: (?:and )?(?:{_LARGER}|{any_of(words.NUMBERS)})){{0,5}})"
)
COUNT = rf"(?:{NUMBER} )?"
SIZE = rf"(?:(?P<size>{any_of(words.SIZE_WORDS)}) )?"
RESOURCE = rf"(?:{any_of(words.RESOURCE_WORDS)})"
RESOURCES = rf"(?P<resources>{RESOURCE}(?: (?:and |or )?{RESOURCE}){{0,3}}|resources)"
LAND = rf"(?P<terrain>{any_of(words.TERRAIN_WORDS)})"
TERRAIN = rf"(?P<terrain>{any_of(words.TERRAIN_WORDS)}|{words.RIVER})"
# Is left in the text, to be read or reported on its own.
ADJECTIVE = rf"(?:(?!(?:{words.FILLER}|{_SMALL_NUMBER}|{words.VILLAGE}) )(?P<skipped>\w+) )??"
SIDE = rf"(?:side|bank|shore|half|island|{words.VILLAGE})"
END = r" with | and | but | *\|| *$"  # of a phrase
REST = rf"[^|]*?(?={END})"
NO = r"(?:no|without(?: any| an?)?)"
_EXCEPT = r"(?:except(?: for)?|but|save(?: for)?|other than|apart from|besides)"
_ANYWHERE = r"(?: anywhere| at all)?"
EXCEPT = rf"{_ANYWHERE} {_EXCEPT}"
NOTHING_BUT = rf"nothing {_EXCEPT}"
# A comma or a "but" would otherwise end the clause.
BEFORE_AN_EXCEPTION = re.compile(rf"\b(nothing|{NO} \w+{_ANYWHERE}),? (?={_EXCEPT}\b)")

WEALTH = rf"(?:very )?(?:{any_of(words.WEALTH_WORDS)})"
PLACE = rf"(?:far |very )?(?:{any_of(words.PLACE_WORDS)})"
REGION = rf"the {PLACE}(?: (?:end|edge|corner|part|side|bank|shore|half|coast))?"
_TO = r"(?:(?:is|are|lies?) )?(?:in|to|at|on|towards?|along)"
WHERE = rf"{_TO} {REGION}(?! (?:{words.VILLAGE}))"
_TRAIT = rf"(?:{WEALTH}|{PLACE}|{any_of(words.SIZE_WORDS)}|outlying)"
TRAITS = rf"(?:{_TRAIT} ){{0,3}}"
# Traits of which one says where a room is or how well off, and so sets it apart from the others.
MARKED = rf"(?={TRAITS}(?:{WEALTH}|{PLACE}|outlying) ){TRAITS}"
SURROUNDED = (
    rf"(?:{_TO} the (?:{words.PLACE_WORDS[CENTRE]}) )?(?P<surrounded>(?:surrounded|ringed) by)"
    rf"(?= (?:\w+ ){{0,4}}(?:{words.VILLAGE}|{words.FARM})\b)"
)
# In a list of three resources, between two traits, or in a number.
INNER_COMMA = re.compile(
    rf"(\b{RESOURCE}(?=, {RESOURCE},? (?:and|or) {RESOURCE}\b)|[0-9](?=,[0-9]{{3}}\b)|"
    rf"\b(?:long|{any_of(words.SIZE_WORDS)})(?=, {_TRAIT}\b)),"
)


def _first(vocabulary: dict[str, str], text: str) -> str | None:
    return next(iter(meanings(vocabulary, text)), None)


def resources_in(match: Match) -> list[str]:
    return meanings(words.RESOURCE_WORDS, match["resources"]) or list(words.RESOURCE_WORDS)


def size_in(match: Match, default: str = "medium") -> str:
    return _first(words.SIZE_WORDS, match[0]) or default


def terrain_in(match: Match) -> str:
    return _first(words.TERRAIN_WORDS, match["terrain"]) or "river"


def wealth_in(match: Match) -> str | None:
    return _first(words.WEALTH_WORDS, match[0])


def place_in(match: Match) -> str | None:
    return CENTRE if match.groupdict().get("surrounded") else _first(words.PLACE_WORDS, match[0])


def how_many(match: Match, default: int) -> int:
    count = number(match.groupdict().get("count"), default)
    if not 1 <= count <= MAX_ROOMS:
        raise ValueError(f"{match[0]!r} cannot be: a level has from 1 to {MAX_ROOMS} rooms")
    return count

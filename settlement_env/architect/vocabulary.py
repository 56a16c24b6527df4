"""The words that the architect knows without a model. Each value is a regular expression for the key's names."""

import re
from collections.abc import Mapping

from .compass import CENTRE

VILLAGE = r"villages?|towns?|settlements?|camps?|hamlets?|cit(?:y|ies)|colon(?:y|ies)|tribes?|clans?|outposts?"
CAPITAL = r"capital(?: city| town)?"
FARM = r"farm(?:stead)?s?|homesteads?"
RIVER = r"rivers?|streams?|creeks?|canals?|straits?"
POND = r"ponds?|oas[ie]s"
ROOM = r"rooms?|regions?|areas?|chambers?|zones?"
FOUNDER = r"agents?|founders?|players?|settlers?|villagers?|people"
# Only in the plural, because "a miner camp" counts nobody.
FOLK = (
    r"(?:herder|shepherd|farmer|peasant|fisher|miner|hunter|gatherer|forager|trader|merchant|builder|worker|"
    r"woodcutter|lumberjack|logger|mason|nomad|pioneer|colonist|survivor|castaway|explorer|travell?er|refugee|"
    r"citizen|resident|inhabitant|islander|neighbou?r|stranger|sailor|viking|monk|pilgrim|person|human|bot)s|"
    r"(?:fisher|herds|towns|clans|tribes|crafts|wo)?(?:men|folk|people)"
)

# What a room's type or id says of its terrain. Another word here would change the maps of stored levels.
ROOM_WORDS = {
    "water": rf"lakes?|{POND}|lagoons?|lochs?",
    "fertile": r"fields?|farmlands?|orchards?|gardens?|fertile(?: land)?|valleys?",
    "plains": r"plains?|meadows?|grasslands?|prairies?|steppes?",
    "forest": r"forest(?:s|ed)?|woods|woodlands?|groves?|trees",
    "mountain": r"mountains?(?: ranges?)?|hills?|ridges?|peaks?|quarr(?:y|ies)|mines?|cliffs?",
}
TERRAIN_WORDS = ROOM_WORDS | {
    "water": rf"{ROOM_WORDS['water']}|bays?|coves?",
    "fertile": rf"{ROOM_WORDS['fertile']}|pastures?",
}
ROOM_NAMES = {"water": "lake", "fertile": "fields", "plains": "meadow", "forest": "forest", "mountain": "hills"}
RESOURCE_WORDS = {
    "wood": r"wood|timber|lumber",
    "stone": r"stones?|rocks?",
    "food": r"food|berries|crops",
    "water": r"water",
}
BUILDING_WORDS = {
    "house": r"houses?|huts?|shelters?|cabins?",
    "farm": r"farms?",
    "well": r"wells|(?<!as )well(?! \w+e[dn]\b)",
    "storage": r"storages?|storehouses?|warehouses?|granar(?:y|ies)",
    "market": r"markets?|marketplaces?|bazaars?|trading posts?",
}
SIZE_WORDS = {"small": r"small|tiny|little|narrow", "large": r"large|big|huge|great|wide|vast|dense"}
ABUNDANCE_WORDS = {
    "scarce": r"scarce|sparse|rare|(?:very )?little|few|limited|not much|hardly any|short of|poor in",
    "rich": r"rich(?: in)?|abundant|plentiful|plenty of|lots of|ample",
}
PLENTIFUL = r"plentiful|abundant|bountiful"
WEALTH_WORDS = {"scarce": r"poor(?:er)?|impoverished|barren", "rich": rf"rich(?:er)?|wealthy|prosperous|{PLENTIFUL}"}
PLACE_WORDS = {  # the corners first, because their names hold the others'
    **{f"{y}{x}": rf"{y} ?{x}(?:ern)?" for y in ("north", "south") for x in ("east", "west")},
    **{point: rf"{point}(?:ern)?" for point in ("north", "south", "east", "west")},
    CENTRE: r"cent(?:re|er|ral)|middle|heart",
}
CLIMATE_WORDS = {
    "temperate": r"temperate|mild|pastoral|countryside",
    "arid": r"arid|deserts?|dry|drought|dunes?|sand(?:s|y)?|wastelands?|savannah?",
    "frozen": r"frozen|winter|wintry|snow(?:y)?|ic[ey]|arctic|tundra|cold|glaciers?|polar",
    "tropical": r"tropic(?:al|s)|jungles?|rainforests?|lush",
    "marsh": r"marsh(?:es|y|land)?|swamp(?:s|y)?|bogs?|wetlands?|fens?",
    "highland": r"highlands?|alpine|mountainous|rocky|volcanic",
}
SETTING_WORDS = {"archipelago": r"archipelago|islands|isles", "island": r"island|isle", "mainland": r"mainland|inland"}
SHAPE_WORDS = {
    "open": r"open(?: world)?|outdoors?|overworld|sandbox",
    "dungeon": r"dungeons?|mazes?|labyrinths?|caves?|caverns?|crypts?|catacombs?",
    "chain": r"linear|chain|in a (?:row|line)|long (?:and )?narrow",
    "ring": r"ring|loop|circle|circular",
}
NOT_HARD = r"not (?:too |very |so )?(?:hard|harsh|difficult)"
DIFFICULTY_WORDS = {
    "easy": rf"easy|gentle|tutorial|co[sz]y|forgiving|beginners?(?: friendly)?|{NOT_HARD}|"
    r"(?:everything )?close at hand",
    "medium": r"medium difficulty",
    "hard": r"hard|harsh|difficult",
}
CHOICES = {"climate": CLIMATE_WORDS, "setting": SETTING_WORDS, "shape": SHAPE_WORDS, "difficulty": DIFFICULTY_WORDS}
CONSTRAINT_WORDS = {
    "no_dead_ends": r"(?:no|without) dead ends?",
    "single_entry_point": r"(?:single|one) (?:entry|entrance)(?: point)?",
    "single_exit_point": r"(?:single|one) exit(?: point)?",
    "fair_start": r"(?<!no )fair(?: starts?)?",
}
NUMBERS = {
    1: r"an?|one|single|lone",
    2: r"two|twin|pair of|couple of",
    3: r"three|several|some",
    4: r"four",
    5: r"five",
    6: r"six",
    7: r"seven",
    8: r"eight",
    9: r"nine",
    10: r"ten",
    11: r"eleven",
    12: r"twelve|dozen",
}
_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
LARGER_NUMBERS = dict(zip(range(13, 20), _TEENS, strict=True)) | dict(zip(range(20, 100, 10), _TENS, strict=True))
MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
LARGE_NUMBER = r"\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundreds?|thousands?|dozens|[0-9]+\.[0-9]+"
# Words that ask for nothing, and so are not reported as unused.
FILLER = (
    r"an?|the|and|with|of|in|on|at|by|to|for|but|is|are|has|have|it|its|that|which|where|there|their|them|"
    r"please|make|create|i|want|me|map|level|world|scenario|land|anywhere"
)


def any_of(words: Mapping[str, str] | Mapping[int, str]) -> str:
    return "|".join(words.values())


def meanings(words: Mapping[str, str], text: str) -> list[str]:
    """The keys that the text names."""
    return [key for key, names in words.items() if re.search(rf"\b(?:{names})\b", text)]


def number(text: str | None, default: int) -> int:
    """In digits or in words, such as "two hundred and five"."""
    if not text:
        return default
    if text.isdigit():
        return int(text)
    thousands = rest = 0
    for word in re.findall(r"\w+(?: of)?", text):
        if word == "thousand":
            thousands, rest = (rest or 1) * MULTIPLES[word], 0
        elif word in MULTIPLES:
            rest = (rest or 1) * MULTIPLES[word]
        else:
            rest += sum(n for n, names in (NUMBERS | LARGER_NUMBERS).items() if re.fullmatch(names, word))
    return (thousands + rest) // (2 if text.startswith("half") else 1)

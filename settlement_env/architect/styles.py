"""What a level's words do: its sizes, abundances, settings, climates and difficulties."""

import math
from dataclasses import dataclass, field

SIZES = {"small": 12, "medium": 17, "large": 25}  # a room's width, in cells
ABUNDANCES = {"scarce": 3, "normal": 8, "rich": 18}  # deposits in a room, at medium difficulty with eight founders
FOUNDERS = 8
TURNS = 240


@dataclass(frozen=True)
class Setting:
    gap: float  # cells between neighbouring rooms
    coast: float  # cells from a room's edge to the sea


SETTINGS = {
    "mainland": Setting(gap=1, coast=math.inf),
    "island": Setting(gap=1, coast=4),
    "archipelago": Setting(gap=7, coast=0),
}


@dataclass(frozen=True)
class Climate:
    cover: tuple[str, str, str, str]  # the terrain between rooms, from the lowest ground to the highest
    lift: float = 0.0  # raises all ground, in steps of `cover`
    pools: float = 0.0  # the share of spare land under water
    swaps: dict[str, str] = field(default_factory=dict)  # what a room's terrain turns into, when restyled
    shifts: dict[str, int] = field(default_factory=dict)  # steps of abundance, when restyled
    factors: dict[str, float] = field(default_factory=dict)  # multiply these fields of the default config


CLIMATES = {
    "temperate": Climate(("fertile", "plains", "forest", "mountain")),
    "arid": Climate(
        ("fertile", "plains", "plains", "mountain"),
        lift=0.45,
        swaps={"forest": "plains", "fertile": "plains"},
        shifts={"wood": -1, "food": -1, "water": -1, "stone": 1},
        factors={"thirst_hours": 2 / 3, "regrowth_percent": 0.5},
    ),
    "frozen": Climate(
        ("plains", "plains", "forest", "mountain"),
        lift=0.5,
        swaps={"fertile": "plains", "plains": "forest"},
        shifts={"food": -1, "wood": 1},
        factors={"dusk_hour": 5 / 6, "regrowth_percent": 0.5},
    ),
    "tropical": Climate(
        ("fertile", "forest", "forest", "forest"),
        lift=-0.2,
        swaps={"plains": "fertile", "fertile": "forest", "mountain": "forest"},
        shifts={"wood": 1, "food": 1, "stone": -1},
        factors={"regrowth_percent": 2, "decay_amount": 2},
    ),
    "marsh": Climate(
        ("fertile", "fertile", "forest", "forest"),
        lift=-0.2,
        pools=0.2,
        swaps={"plains": "fertile", "mountain": "forest"},
        shifts={"water": 1, "stone": -1},
        factors={"decay_amount": 2},
    ),
    "highland": Climate(
        ("plains", "plains", "mountain", "mountain"),
        lift=0.6,
        swaps={"fertile": "plains", "plains": "mountain", "forest": "mountain"},
        shifts={"stone": 1, "food": -1, "wood": -1},
        factors={"regrowth_percent": 0.8},
    ),
}


@dataclass(frozen=True)
class Difficulty:
    deposits: float  # multiplies their number
    amount: float  # multiplies what each holds
    walk: int  # further cells from a room's middle to its deposits
    supplies: float  # the share of a full load that founders start with


DIFFICULTIES = {
    "easy": Difficulty(deposits=1.5, amount=1.0, walk=0, supplies=0.5),
    "medium": Difficulty(deposits=1.0, amount=0.4, walk=2, supplies=0.0),
    "hard": Difficulty(deposits=0.5, amount=0.25, walk=4, supplies=0.0),
}

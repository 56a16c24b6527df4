"""The places that a room may have, and the part of the map that each is."""

import math

CENTRE = "centre"
# Each place's direction from the middle of the map, as (x, y). North is smaller y.
BEARINGS = {
    "north": (0, -1),
    "northeast": (1, -1),
    "east": (1, 0),
    "southeast": (1, 1),
    "south": (0, 1),
    "southwest": (-1, 1),
    "west": (-1, 0),
    "northwest": (-1, -1),
    CENTRE: (0, 0),
}


def spans(place: str) -> list[tuple[float, float]]:
    """The place's least and most x, then y, on a map that runs from -1 to 1 each way and is cut in thirds."""
    third = 1 / 3
    level = (-third, third) if place == CENTRE else (-1, 1)
    return [{-1: (-1, -third), 0: level, 1: (third, 1)}[step] for step in BEARINGS[place]]


def places_at(x: float, y: float) -> list[str]:
    return [
        place
        for place in BEARINGS
        if all(least <= value <= most for value, (least, most) in zip((x, y), spans(place), strict=True))
    ]


def agreement(one: str | None, other: str | None) -> float:
    """The cosine between two places: 1 if they lie the same way, -1 if opposite, 0 for the centre or no place."""
    (x, y), (u, v) = BEARINGS[one or CENTRE], BEARINGS[other or CENTRE]
    return (x * u + y * v) / (math.hypot(x, y) * math.hypot(u, v) or 1)

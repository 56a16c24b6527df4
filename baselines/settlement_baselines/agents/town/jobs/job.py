from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..chores.walking import Chore
from ..mind import Mind
from ..values import Values

# Worths that outrank all ordinary work, and each the one before.
A_FELLOW_WAITS, THE_TOWN_WAITS, LIFE_AT_STAKE = 200.0, 500.0, 100_000.0
A_WHILE = 10  # turns
LAST_MEALS = 2  # units of food or water that it keeps


class Job(NamedTuple):
    name: str
    worth: float  # in money
    turns: float
    chore: Callable[[], Chore]


Pursuit = Callable[[Mind, Values], Iterator[Job]]

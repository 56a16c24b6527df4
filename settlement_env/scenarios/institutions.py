"""The `[economy.institutions]` of a scenario file. docs/institutions.md describes each key."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..engine.data.civics import INSTITUTION_NAMES
from ..importing import imported
from .fields import Amount, Level, Names, Part, Percent, one_of

_GIVEN: dict[str, Callable[..., Any]] = {}  # the functions that this process has named, which may not be importable


def _name_of(function: Any) -> Any:
    """A config is stored and compared as text, so it holds a name. Two functions never get the same one."""
    if not callable(function):
        if not (isinstance(function, str) and re.fullmatch(r"[\w.]+:[\w.<>]+(#\d+)?", function)):
            raise ValueError(f'give a function, or its name as "module:function", not {function!r:.60}')
        return function
    named = function if hasattr(function, "__qualname__") else type(function)
    name = plain = f"{named.__module__}:{named.__qualname__}" + "#1" * (named is not function)
    while _GIVEN.setdefault(name, function) != function:
        name = f"{plain.removesuffix('#1')}#{len(_GIVEN) + 1}"
    return name


class OwnInstitution(Part):
    function: Annotated[str, BeforeValidator(_name_of)]
    rule: str = Field(min_length=1, max_length=1000)

    def load(self) -> Callable[..., Any]:
        """Only playing calls this, so reading a scenario or a replay imports nothing."""
        if self.function not in _GIVEN and re.search("[<#]", self.function):
            raise ValueError(f"cannot load the institution {self.function}: define it at the top level of a module")
        function = _GIVEN.get(self.function) or imported("institution", self.function)
        if not callable(function):
            raise ValueError(f"the institution {self.function} is not a function")
        return function


class Institutions(Part):
    in_force: Names[Annotated[str, one_of("institution", INSTITUTION_NAMES)]] = INSTITUTION_NAMES
    notices: Annotated[int, Field(ge=1, le=100)] = 12
    notices_a_day: Annotated[int, Field(ge=1, le=100)] = 2
    pledge_days: Annotated[int, Field(ge=1, le=1000)] = 4
    pledge_lot: Level = 15
    stake: Level = 30
    fine_cost: Level = 5
    fine_ratio: Annotated[int, Field(ge=1, le=100)] = 3
    forfeits: Annotated[str, one_of("place for forfeits", ("treasury", "destroyed"))] = "treasury"
    levy: Percent = 10
    voted: bool = True
    bounty: Annotated[int, Field(ge=0, le=1000)] = 100
    treasury: Amount = 0
    own: OwnInstitution | None = None

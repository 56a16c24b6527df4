"""The `[economy]` of a scenario file: goods, buildings and recipes. docs/economies.md describes each key."""

import re
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer

from ..engine.data.kinds import EDGE, LAKE, TERRAINS
from ..engine.data.shapes import MAX_LEVEL
from .fields import Amount, Fraction, Level, Name, Positive, Profession, Strict, one_of

GROUNDS = TERRAINS[LAKE:EDGE]
LANDS = GROUNDS[1:]
EACH = "each"  # in `holds`, stands for every good that is not named
_LONGEST_NAME = 20


def _plain(name: str) -> str:
    if not re.fullmatch(r"[a-z](_?[a-z0-9])*", name) or len(name) > _LONGEST_NAME:
        raise ValueError(f"a name is up to {_LONGEST_NAME} of a-z, 0-9 and _, starting with a letter, as in iron_ore")
    return name


def _for_each(holds: Any) -> Any:
    return holds if isinstance(holds, dict) else {EACH: holds}


def _listed(terrains: Any) -> Any:
    return [terrains] if isinstance(terrains, str) else terrains


NewName = Annotated[Name, AfterValidator(_plain)]
Land = Annotated[str, one_of("kind of land", LANDS)]


class Part(Strict):
    """Dumps only the keys that were given, since the rest come from the table that it changes."""

    @model_serializer(mode="wrap")
    def _as_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set and value is not None}


class Good(Part):
    found_on: dict[Annotated[str, one_of("terrain", GROUNDS)], Fraction] = Field(default_factory=dict)
    carry: Level = MAX_LEVEL  # a table fills in the config's `carry_limit`


class Recipe(Part):
    takes: dict[Name, Amount] = Field(default_factory=dict)
    makes: dict[Name, Amount] = Field(default_factory=dict)
    crew: Positive = 1
    profession: Profession | None = None


class Building(Part):
    cost: dict[Name, Amount] = Field(default_factory=dict)
    open_to: Annotated[str, one_of("open_to", ("allies", "anyone"))] = "allies"
    on: Annotated[tuple[Land, ...], BeforeValidator(_listed), Field(min_length=1)] = LANDS
    holds: Annotated[dict[Name, Amount], BeforeValidator(_for_each)] = Field(default_factory=dict)
    produces: dict[Name, Amount] = Field(default_factory=dict)
    thrives_on: dict[Land, Positive] = Field(default_factory=dict)
    rest: Amount | None = None
    market: bool = False
    recipe: Recipe | None = None

    @cached_property
    def product(self) -> str | None:
        """The one good that it produces by itself."""
        return max(self.produces, key=self.produces.__getitem__, default=None)

    def output_on(self, terrain: str) -> int:
        """The units of its product that it makes at a time."""
        return max(self.produces.values(), default=0) * self.thrives_on.get(terrain, 1)


class Economy(Part):
    """The order of the entries gives the ids, so it counts when economies are compared."""

    goods: dict[NewName, Good] = Field(default_factory=dict)
    buildings: dict[NewName, Building] = Field(default_factory=dict)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Economy) and self.model_dump_json() == other.model_dump_json())

    def __hash__(self) -> int:
        return hash((*self.goods, *self.buildings))

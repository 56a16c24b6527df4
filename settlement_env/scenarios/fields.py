"""What the models of a scenario are made of: ranges of numbers, names, and a strict base class."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from ..engine.data.kinds import PROFESSIONS
from ..engine.data.shapes import MAX_LEVEL, MAX_SIGHT, NEAR_RADIUS
from ..engine.systems.abilities import PERCENT
from ..errors import unknown

MAX_SIZE = 4096
MAX_TURNS = 100_000
MAX_AMOUNT = 10_000  # keeps the engine's products within 32 bits
ROUNDING = 1e-9  # by which a sum of fractions may pass 1

Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT)]
Positive = Annotated[int, Field(ge=1, le=MAX_AMOUNT)]
Turns = Annotated[int, Field(ge=1, le=MAX_TURNS)]
Percent = Annotated[int, Field(ge=0, le=PERCENT)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Scale = Annotated[float, Field(gt=0, le=1e9)]
Level = Annotated[int, Field(ge=1, le=MAX_LEVEL)]
Sight = Annotated[int, Field(ge=1, le=MAX_SIGHT)]
Near = Annotated[int, Field(ge=1, le=NEAR_RADIUS)]


class Strict(BaseModel):
    """A model that is read-only, and meets a misspelt field with the nearest real one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(unknown("option", name, cls.model_fields))
        return given


class Part(Strict):
    """Dumps only the keys that were given, since the rest come from the table that it changes."""

    @model_serializer(mode="wrap")
    def _as_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set and value is not None}


def listed(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise ValueError("a name is given twice")
    return names


def lowered(name: Any) -> str:
    return str(name).strip().lower()


def one_of(what: str, names: tuple[str, ...]) -> BeforeValidator:
    def canonical(name: Any) -> str:
        if lowered(name) not in names:
            raise ValueError(unknown(what, name, names))
        return lowered(name)

    return BeforeValidator(canonical)


T = TypeVar("T")
Names = Annotated[tuple[T, ...], BeforeValidator(listed), AfterValidator(_each_once)]  # each once; one needs no list
Name = Annotated[str, BeforeValidator(lowered)]  # of a good or a building, which only the whole table can check
Profession = Annotated[str, one_of("profession", PROFESSIONS)]

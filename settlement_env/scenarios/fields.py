"""What the models of a scenario are made of: ranges of numbers, names, and a strict base class."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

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


def lowered(name: Any) -> str:
    return str(name).strip().lower()


def one_of(what: str, names: tuple[str, ...]) -> BeforeValidator:
    def canonical(name: Any) -> str:
        if lowered(name) not in names:
            raise ValueError(unknown(what, name, names))
        return lowered(name)

    return BeforeValidator(canonical)


Name = Annotated[str, BeforeValidator(lowered)]  # of a good or a building, which only the whole table can check
Profession = Annotated[str, one_of("profession", PROFESSIONS)]

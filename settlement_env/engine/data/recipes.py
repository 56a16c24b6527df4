"""The part of a table that an episode may draw for itself. It is small, so that each world can have its own."""

from typing import Annotated

from .records import BUILDINGS, GOODS, Ints


class Recipes:
    """By kind of building."""

    crew: Annotated[Ints, BUILDINGS]  # 0 where there is no work to do
    worked_by: Annotated[Ints, BUILDINGS]  # a profession, or NO_PROFESSION for anyone
    capacity: Annotated[Ints, BUILDINGS, GOODS]  # a great work's is what its site needs
    takes: Annotated[Ints, BUILDINGS, GOODS]
    makes: Annotated[Ints, BUILDINGS, GOODS]

"""The arrays that an agent is shown. Users see each record as a row of numbers, named as `Called` says."""

from typing import Annotated, NamedTuple

from ..data.civics import INSTITUTION_NAMES, LINE_FIELDS, LINES
from ..data.kinds import MESSAGE_TYPES, PILLARS, PROFESSIONS
from ..data.records import (
    BUILDINGS,
    CALLS,
    DEALT,
    GOODS,
    INSTITUTIONS,
    LANDMARKS,
    MATERIALS,
    NEEDS,
    PRICED,
    WORKS,
    Called,
    Given,
    Single,
    Singles,
    row_type,
)
from ..data.shapes import NEIGHBOR_COUNT
from ..data.state import Array
from ..data.vocabulary import Vocabulary

VIEW_CHANNELS = ("terrain", "thing", "level", "owner")
LANDMARK_SCALE = 8  # a landmark this far along an axis reads as a half
RECIPE_SCALE = 2  # and so do this many units of a good in a recipe


class Status:
    energy: Single
    hunger: Single
    thirst: Single
    time_of_day: Single
    night: Single
    turns_left: Single
    planned_today: Single
    planned_tomorrow: Single
    scouting: Single
    near_market: Single
    offering: Single
    profession: Annotated[Singles, PROFESSIONS, Called("is_{}")]
    skills: Annotated[Singles, PROFESSIONS, Called("skill_{}")]
    yields: Annotated[Singles, MATERIALS, Called("yield_{}")]
    landmarks: Annotated[Singles, LANDMARKS, ("known", "dx", "dy"), Called("{}_{}")]
    pillars: Annotated[Singles, PILLARS, Called("{}")]
    wealth: Annotated[Singles, GOODS, Called("wealth_{}")]
    stability: Annotated[Singles, BUILDINGS, Called("stability_{}")]
    output: Annotated[Singles, NEEDS, Called("output_{}")]
    last_refused: Single
    last_illegal: Single
    trade: Annotated[Singles, Given(DEALT, ("practice", "may_change_in")), Called("{}")]
    ages: Annotated[Singles, Given(WORKS, ("age", "site_laid_out")), Called("{}")]
    site_lacks: Annotated[Singles, Given(WORKS, GOODS), Called("site_lacks_{}")]
    market: Annotated[Singles, Given(PRICED, ("market_freshness", "till")), Called("{}")]
    shelves: Annotated[Singles, PRICED, ("price", "stock"), Called("{1}_{0}")]
    call: Annotated[Singles, Given(CALLS, ("freshness", "hands", "suits_me")), Called("call_{}")]
    call_lacks: Annotated[Singles, Given(CALLS, GOODS), Called("call_lacks_{}")]
    in_force: Annotated[Singles, Given(INSTITUTIONS, INSTITUTION_NAMES), Called("{}_in_force")]
    levy: Annotated[Singles, Given(INSTITUTIONS, ("treasury", "levy", "vote")), Called("{}")]
    lines: Annotated[Singles, Given(INSTITUTIONS, LINES), LINE_FIELDS, Called("founder_{}_{}")]


class Neighbor:
    present: Single
    id: Single
    dx: Single
    dy: Single
    my_regard: Single
    their_regard: Single
    greeted_today: Single
    profession: Annotated[Singles, PROFESSIONS, Called("is_{}")]
    goods_visible: Single
    goods: Annotated[Singles, GOODS, Called("{}")]
    said: Annotated[Singles, MESSAGE_TYPES, Called("said_{}")]
    offers: Annotated[Singles, GOODS, Called("offers_{}")]
    asks: Annotated[Singles, GOODS, Called("asks_{}")]


class RecipeRow:
    goods: Annotated[Singles, GOODS, Called("{}")]  # below 0 for those that it uses up
    worked_by: Annotated[Singles, PROFESSIONS, Called("by_{}")]
    crew: Single
    age: Single


class Observations(NamedTuple):
    """One row for each agent of each world."""

    views: Array  # uint32 (VIEW_CELLS,): a byte for each channel
    inventory: Array  # float32 (goods,)
    status: Array  # float32, a `Status`
    neighbors: Array  # float32, NEIGHBOR_COUNT of `Neighbor`
    mask: Array  # int8 (menu,)
    recipes: Array  # float32, a `RecipeRow` for each of the observed recipes; written as an episode begins

    def as_records(self, vocabulary: Vocabulary) -> "Observations":
        """The same memory, as the engine writes it."""
        slots = len(self.status)
        return self._replace(
            status=self.status.view(row_type(Status, vocabulary)).reshape(slots),
            neighbors=self.neighbors.view(row_type(Neighbor, vocabulary)).reshape(slots, NEIGHBOR_COUNT),
            recipes=self.recipes.view(row_type(RecipeRow, vocabulary)).reshape(self.recipes.shape[:2]),
        )

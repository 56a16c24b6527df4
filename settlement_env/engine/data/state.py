"""Everything that changes as a game is played: a few record arrays and a grid."""

from typing import Annotated, Any, NamedTuple

from ..compiling.jit import accessor
from .civics import LINE_FIELDS, TERMS
from .kinds import PILLAR_COUNT, PROFESSION_COUNT
from .parameters import Parameters
from .recipes import Recipes
from .records import (
    BUILDINGS,
    CALLS,
    CONDUCT,
    GOODS,
    INSTITUTIONS,
    LANDMARKS,
    MENU,
    PRICED,
    THINGS,
    WORKS,
    Floats,
    Given,
    Ints,
    Long,
    Longs,
    Short,
    Shorts,
    Singles,
)
from .shapes import NEIGHBOR_COUNT, SHORTLIST

Array = Any
PerGood = Annotated[Ints, GOODS]
UNKNOWN = -1


class State:
    """One world's clock and totals."""

    seed: Long
    next_seed: Long  # the seed of the next episode, or UNKNOWN
    run_seed: Long  # with the world's index and `episode`, gives the seeds that are not set
    episode: int
    scenario: int  # its row of the batch's `params`
    next_scenario: int  # that of its next episode
    turn: int
    hour: int
    night: bool
    time_of_day: float  # from 0 at dawn toward 1
    over: bool
    won: bool
    living: int
    exhausted: int  # deposits emptied for good
    building_count: int
    regrowing_count: int
    changed_west: int  # these four bound the cells where a landmark came or went on this turn
    changed_east: int
    changed_north: int
    changed_south: int
    event_count: int
    prosperity: float
    prosperity_sum: float  # over the turns played

    age: int  # how many great works stand
    site_x: int  # of this age's great work, or UNKNOWN until it is laid out
    site_y: int
    site_progress: float  # the share of its goods that it has
    poorest_wealth: float
    till: int
    stock: Annotated[Ints, PRICED]

    levy: int  # in percent
    treasury: Annotated[Ints, Given(INSTITUTIONS, GOODS)]
    dawned: bool  # until an institution of the user's own has had its say


class Condition:
    """What the rules change in an agent, and what lasts from turn to turn."""

    seat: int
    alive: bool
    x: int
    y: int
    energy: int
    inventory: PerGood
    hours_without_food: int
    hours_without_water: int
    unskilled_at: int  # the good that it gathers poorly, where the config says so

    profession: int
    level: int
    borrowed_profession: int  # from a collaboration
    borrowed_level: int
    borrowed_until: int
    skills: Annotated[Ints, PROFESSION_COUNT]  # how much of each profession's bonus those give it, in percent
    specialized_today: bool
    trained_today: bool
    planned_today: bool
    planned_tomorrow: bool
    scouting: bool
    housed: bool  # whether its home is a house yet
    came_to_work_on: int  # the turn, or UNKNOWN
    practice: int  # turns of work toward its next level
    may_change_on: int  # the first turn on which it may change its profession

    offer_to: int  # its standing offer, or NOBODY
    offer_gives: PerGood
    offer_takes: PerGood
    offer_until: int

    landmark_x: Annotated[Ints, LANDMARKS]  # UNKNOWN until seen or told
    landmark_y: Annotated[Ints, LANDMARKS]

    # What it last saw or heard.
    market_seen_on: int  # the turn, or UNKNOWN
    till_seen: int
    stock_seen: Annotated[Ints, PRICED]
    site_lacks: Annotated[Ints, Given(WORKS, GOODS)]
    called_by: int  # or NOBODY; the place is a landmark
    called_on: int
    call_kind: int  # of building
    call_hands: int
    call_lacks: Annotated[Ints, Given(CALLS, GOODS)]

    esteem: int  # the summed positive regard of the living for it
    wealth: Annotated[Floats, GOODS]  # the terms of its pillars, each from 0 to 1
    stability: Annotated[Floats, BUILDINGS]
    output: Annotated[Floats, GOODS]
    pillars: Annotated[Floats, PILLAR_COUNT]
    prosperity: float
    score: float  # its own prosperity blended with the settlement's
    reward: float
    prosperity_sum: float  # these two are kept where the score is a mean over time
    pillar_sums: Annotated[Floats, PILLAR_COUNT]
    died_on: int  # the turn, or UNKNOWN
    achievements: Annotated[Longs, 2]  # one bit each
    did: Annotated[Ints, CONDUCT]  # on this turn
    has_done: Annotated[Ints, CONDUCT]  # in this episode


class Standing:
    """An agent under the institutions."""

    pledged: int  # the units of its open pledge, or 0
    to_deliver: int  # of those
    stake: int
    waits_for: int  # the units that others must still pledge before it binds
    due_on: int  # the turn
    would_bind: bool  # working memory
    owed: int  # money that is held for it until it has room
    vote: int
    posted_today: int
    line: Annotated[Singles, Given(INSTITUTIONS, LINE_FIELDS)]  # all of that as others observe it


class Outlook:
    """What an agent noticed when it last looked around."""

    sight: int
    near_market: bool
    neighbor_count: int
    neighbors: Annotated[Shorts, NEIGHBOR_COUNT]  # the seats of the nearest agents in sight
    neighbor_spots: Annotated[Shorts, NEIGHBOR_COUNT]
    surveyed_from: int  # where it stood when it last looked for landmarks
    menu: Annotated[Shorts, MENU]  # the spot that each flat action would act on, or NO_SPOT if illegal


class Scratch:
    """Working memory, which means nothing between turns."""

    queued: int  # for shuffles: the seat in this place of the queue
    shortlist: Annotated[Shorts, SHORTLIST]  # for finding neighbours
    nearest: Annotated[Shorts, THINGS]  # for sighting landmarks: the nearest spot with each thing


class AgentRecord(Standing, Scratch, Outlook, Condition):
    """All four, the last first in memory."""


class Order:
    """An agent's latest action, and how it went. All fields are ints, so Python reads and writes it as a row."""

    verb: int
    kind: int  # a direction, good, building, message type or profession
    x: int
    y: int
    partner: int
    text_length: int
    gives: PerGood
    takes: PerGood
    terms: Annotated[Ints, Given(INSTITUTIONS, TERMS)]
    pending: int  # set until the order is carried out
    outcome: int
    reason: int
    moved: PerGood  # the change that it made to the agent's inventory


class BuildingRecord:
    kind: int
    x: int
    y: int
    owner: int  # NOBODY once public
    durability: int  # a great work's rises with its site's progress, and is full once it stands
    output: int  # the units of its product that it makes at a time, on the land where it stands
    stock: PerGood


class Bond:
    """What one agent feels for another."""

    regard: Short
    credited: Short  # one bit for each kind of favour already counted today


class EventRecord:
    event: int
    seat: int
    other: int
    x: int
    y: int
    detail: int


class World(NamedTuple):
    """One world, as every rule sees it."""

    state: State
    params: Parameters
    recipes: Recipes  # its scenario's, or those that its episode drew
    grid: Array  # uint32, the padded map row by row; see grid.py
    agents: Array  # AgentRecord, by seat
    orders: Array  # Order, by seat
    buildings: Array  # BuildingRecord; the first `state.building_count` stand
    bonds: Array  # Bond, [who feels, for whom]
    regrowing: Array  # int32, the grid index of each deposit below its full size
    events: Array  # EventRecord; has no rows where nobody reads them


class Batch(NamedTuple):
    """Any number of worlds with one vocabulary. All but the first two have a row for each world."""

    params: Array  # a row for each scenario
    recipes: Array  # the same
    states: Array
    drawn_recipes: Array  # has no rows where no scenario draws any
    grids: Array
    agents: Array
    orders: Array
    buildings: Array
    bonds: Array
    regrowing: Array
    events: Array


@accessor
def world_of(batch: Batch, index: int) -> World:
    scenario = batch.states[index].scenario
    return World(
        batch.states[index],
        batch.params[scenario],
        batch.drawn_recipes[index] if batch.params[scenario].draws_recipes else batch.recipes[scenario],
        batch.grids[index],
        batch.agents[index],
        batch.orders[index],
        batch.buildings[index],
        batch.bonds[index],
        batch.regrowing[index],
        batch.events[index],
    )

"""The state of the jobs: what each agent remembers, what it is doing, and what it is shown."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

from ..engine.data.civics import TERMS
from ..engine.data.records import GOODS, INSTITUTIONS, Called, Given, Ints, Long, Shorts, Single, Singles
from ..engine.data.state import AgentRecord, Array, Order, PerGood, World
from ..engine.data.verbs import CIVIC_VERBS

NOTES = 64  # buildings that an agent remembers
ACQUAINTANCES = 16  # other agents that it remembers
PATH = 48  # steps that it plans at a time
NOWHERE = NONE = -1
LONG_AGO = -(2**20)
ACT_FIELDS = ("pending", "partner", "text_length", *TERMS)
CIVIC_FIELDS = ("promised", "at_stake", "behind", "rate")  # of a row; `runtime.job.JobRow` explains them
PROMISED, AT_STAKE, BEHIND, RATE = range(len(CIVIC_FIELDS))


class Task:
    """A job with its details. All fields are ints, so Python writes it as a row."""

    kind: int
    subject: int
    amount: int  # units, or turns of work or of idling; 0 until `weigh_` fills in the usual amount
    x: int  # NOWHERE where the job may choose
    y: int
    partner: int
    price_limit: int  # in hundredths of money for a unit, or NONE
    listener: int  # of the words that go with it; NOBODY for whoever is near
    text_length: int  # 0 once they are spoken
    skipped_habits: int
    gives: PerGood
    takes: PerGood
    load: PerGood  # what it must carry before it sets out
    acts: Annotated[Ints, Given(INSTITUTIONS, CIVIC_VERBS), ACT_FIELDS]  # to do first, a turn each


class Memory:
    """What an agent remembers, besides its map."""

    centre_x: int  # the camp, or else the first market that it finds, or else where it began
    centre_y: int
    has_camp: bool
    terrains: int  # a bit for each that it has seen
    explored_on: int  # the turn on which it last found nothing left to explore
    age: int
    source: Annotated[Ints, GOODS]  # the cell of the deposit of each good that it last found nearest
    source_steps: PerGood  # the walk to it at the last decision, or NONE
    out_of_reach: Long  # a bit for each good

    note_count: int
    likely_note: Annotated[Shorts, NOTES]  # by a building's number, to save looking through them all
    note_cell: Annotated[Ints, NOTES]
    note_kind: Annotated[Shorts, NOTES]
    note_x: Annotated[Shorts, NOTES]
    note_y: Annotated[Shorts, NOTES]
    note_usable: Annotated[Shorts, NOTES]
    note_owned: Annotated[Shorts, NOTES]
    note_durability: Annotated[Shorts, NOTES]
    note_output: Annotated[Ints, NOTES]
    note_seen_on: Annotated[Ints, NOTES]
    note_met_on: Annotated[Ints, NOTES]  # the turn on which a crew last gathered there
    note_shunned_on: Annotated[Ints, NOTES]  # and on which it last proved hard to get to
    note_stock: Annotated[Ints, NOTES, GOODS]

    person: Annotated[Ints, ACQUAINTANCES]  # a seat, or NOBODY
    person_x: Annotated[Ints, ACQUAINTANCES]  # NOWHERE once it was looked for there and not found
    person_y: Annotated[Ints, ACQUAINTANCES]
    person_seen_on: Annotated[Ints, ACQUAINTANCES]
    person_moved_on: Annotated[Ints, ACQUAINTANCES]
    person_profession: Annotated[Ints, ACQUAINTANCES]
    person_greeted_on: Annotated[Ints, ACQUAINTANCES]
    person_offer_until: Annotated[Ints, ACQUAINTANCES]  # of the latest offer of theirs that it noticed
    person_goods_on: Annotated[Ints, ACQUAINTANCES]
    person_goods: Annotated[Shorts, ACQUAINTANCES, GOODS]

    offer_from: int  # the offer that it has yet to answer, or NOBODY
    offer_until: int
    offer_gives: PerGood
    offer_takes: PerGood
    offered_until: int  # of its own offer, while that stands
    called_on: int  # the turn of its own latest call


class Progress:
    """How the job stands."""

    active: bool  # whether the seat plays by jobs at all
    started: bool  # whether it has seen this episode
    busy: bool
    acting: bool  # whether this turn's order is the job's
    interrupted: bool
    possible: bool
    entry: int  # of the menu, or NONE
    ending: int
    began_on: int
    done: int  # of the task's amount
    known_at_start: int  # workshops of the kind that it is to build
    blocked: int  # turns in a row
    allowance: int  # the turns that it may take before running out of time is a failure
    waited: int  # turns since it last got anywhere, for a crew or for someone to deal with
    stuck: bool  # whether this turn's order only makes way
    arrived: bool
    heard_a_call: int  # 1 once a workshop's call has interrupted it, and 2 once a great work's has
    has_news: bool  # of the site, to call out
    loaded: Long  # a bit for each good of the load that it has fetched
    moved: PerGood  # the job's change to its inventory
    carried: int  # units in all, after the last turn

    providing: int  # the need that it has turned aside for, or NONE
    water_is_far: bool
    fetching: int  # the good whose source it has chosen, or NONE
    fetching_from: int  # a note, or NONE for a deposit
    plot: int  # the cell to build on
    plot_for: int  # the kind of building
    bad_plot_x: int
    bad_plot_y: int
    corner: int  # of its round in search of the site

    goal: int  # these four say what the path is for
    goal_x: int
    goal_y: int
    goal_detail: int
    dodges: int  # times lately that someone has stood in its path
    path_left: int
    path: Annotated[Ints, PATH]  # cells, the next one last


class Mind(Progress, Memory):
    """Both."""


class JobRow:
    """What a job should take and bring, as far as the agent knows."""

    turns: Single
    hands: Single  # how many others it must wait for
    known: Single  # how many of what it needs the agent knows of: buildings, sources, or people in want
    owned: Single  # of those buildings, its own
    suits: Single  # 1 for a workshop of its own trade, and for a good that one takes
    wear: Single  # of the building to repair, in percent
    failed: Single  # times in a row that it came to nothing, if that was lately
    goods: Annotated[Singles, GOODS, Called("{}")]  # the change to the inventory
    civic: Annotated[Singles, Given(INSTITUTIONS, CIVIC_FIELDS), Called("{}")]
    if TYPE_CHECKING:
        row: Array  # `row_type` lays it over all the rest


class Seat(NamedTuple):
    """One agent, as every job sees it."""

    world: World  # with the agent's remembered map as its grid; of the rest, a job reads only what is in sight
    agent: AgentRecord
    mind: Mind
    task: Task
    plan: Order  # for the next turn
    steps: Array  # working memory for searches: int32 by cell, all 0 between them
    queue: Array


class JobArrays(NamedTuple):
    """All but the first have a row for each agent of each world."""

    menu: Array  # int32 [entry, (kind, subject)]
    minds: Array
    maps: Array  # uint32, laid out like the world's grid, and 0 where unseen
    tasks: Array  # Task [slot, (running, requested, on trial)]
    plans: Array  # Order
    failures: Array  # int32 [slot, entry, (count, turn)]
    wishes: Array  # int32: an entry of the menu, or one of the wishes below
    rows: Array  # JobRow [slot, entry]
    mask: Array  # int8 [slot, entry]
    deciding: Array  # bool
    endings: Array  # int32: how its job ended, if it did on this step
    turns: Array  # int32: those that this step has played
    rewards: Array  # float32, over those turns
    conduct: Array  # int32 [conduct, slot], over those turns


RUNNING, REQUEST, TRIAL = range(3)
REQUESTED = -1  # the wish is in `tasks`
BY_HAND = -2  # the seat takes one ordinary action
UNASKED = -3  # the seat is left as it is

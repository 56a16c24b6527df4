"""A job, its row and its report as small readable values, and the engine's form of each."""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..engine.data.kinds import NOBODY
from ..engine.data.records import places_in_row, record_type
from ..engine.data.state import Array
from ..engine.data.verbs import CIVIC_VERBS, VERBS
from ..engine.data.vocabulary import Vocabulary
from ..engine.systems.abilities import PERCENT
from ..errors import unknown
from ..jobs.menu import Ending, Habit, Kind, MenuEntry, job_menu
from ..jobs.records import ACT_FIELDS, NONE, NOWHERE, Task
from .action import Action, Position, action_of
from .goods import NO_GOODS, GivenGoods, Goods, by_name
from .orders import codec_of, whole_numbers

HABITS = {name.lower(): habit for name, habit in Habit.__members__.items()}
_SWAP, _POST = Kind.SWAP.name.lower(), CIVIC_VERBS[0]
_HIGHEST_PRICE = 10**6
_AT_A_PLACE = (Kind.BUILD, Kind.WORK, Kind.BUY, Kind.SELL, Kind.STORE, Kind.REPAIR, Kind.GO_TO)
_DEALS = (Kind.BUY, Kind.SELL)
# The kinds of job that read each detail.
DETAILS = {
    "amount": (Kind.IDLE, Kind.FETCH, Kind.WORK, Kind.DELIVER, *_DEALS, Kind.GIVE, Kind.STORE, Kind.EXPLORE),
    "position": _AT_A_PLACE,
    "partner": (Kind.GIVE, Kind.GREET, Kind.TRAIN, Kind.ACCEPT, Kind.DECLINE, Kind.SWAP),
    "price_limit": _DEALS,
    "give": (Kind.SWAP,),
    "take": (Kind.SWAP,),
}


class Job(NamedTuple):
    """A goal for many turns. The name is enough; docs/jobs.md says which jobs take which details."""

    name: str = "continue"
    amount: int | None = None  # units, or turns of work, idling or exploring
    position: Position | None = None
    partner: int | None = None
    price_limit: float | None = None  # for a unit: the most to pay, or the least to take
    give: GivenGoods = NO_GOODS  # these two are the terms of a swap
    take: GivenGoods = NO_GOODS
    message: str = ""  # spoken as soon as the listener is in earshot
    listener: int | None = None  # the partner if there is one, or else whoever is near
    also: tuple[Action, ...] = ()  # a notice, a pledge, a fine and a vote, each of which takes a turn before the job
    without: tuple[str, ...] = ()  # habits to switch off: "sleep", "provide" or "talk"

    @property
    def is_on_the_menu(self) -> bool:
        """Whether a network could have chosen it."""
        return self[1:-1] == _NO_DETAILS and self.name != _SWAP

    def words(self, on_the_board: bool) -> str:
        """Those of its notice, or else those that it speaks."""
        notices = (act.message for act in self.also if act.verb == _POST and on_the_board)
        return next(notices, self.message)

    def to_json(self) -> dict[str, object]:
        """Its name, and the details that it was given."""
        given = {name: value for name, value in self._asdict().items() if value is not self._field_defaults[name]}
        return {"name": self.name} | {name: _plain(name, value) for name, value in given.items()}

    @classmethod
    def from_json(cls, fields: object) -> "Job":
        """The reverse of `to_json`."""
        if not isinstance(fields, dict) or fields.keys() - cls._fields:
            raise ValueError(f"{fields!r:.80} is not a job")
        values: dict[str, Any] = {name: tuple(it) if isinstance(it, list) else it for name, it in fields.items()}
        try:
            acts = tuple(action_of(**act) for act in values.pop("also", ()))
        except TypeError:
            raise ValueError(f"{fields!r:.80} is not a job") from None
        return cls(also=acts)._replace(**values)

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self._asdict().items() if value != self._field_defaults[name]]
        return f"Job({', '.join(given)})"


_NO_DETAILS = Job()[1:-1]


def _plain(name: str, value: Any) -> object:
    if name == "also":
        used = ((act, VERBS[act.verb].about.parameters.values()) for act in value)
        return [{key: _plain(key, act.field(key)) for key in ("verb", *keys)} for act, keys in used]
    return by_name(value) if name in ("give", "take") else np.asarray(value).tolist()


class JobRow(NamedTuple):
    """What a job should take and bring, as far as the agent knows."""

    turns: int
    hands: int  # how many others it must wait for
    known: int  # how many of what it needs the agent knows of: buildings, sources, or people in want
    owned: int  # of those buildings, its own
    suits: int  # 1 for a workshop of its own profession, and for a good that one takes
    wear: int  # of the building to repair, in percent
    failed: int  # times in a row that it came to nothing, if that was lately
    goods: Goods  # the change to the inventory
    promised: int = 0  # the change to the units that it has still to deliver on a pledge
    at_stake: int = 0  # the change to its stake; or what a fine would take, or the levy from it at the rate of a vote
    behind: int = 0  # by the ledger, how far below the mean it has delivered; for a fine, how far the other has
    rate: int = 0  # of a vote


_NO_CIVICS = tuple(JobRow._field_defaults.values())


class JobReport(NamedTuple):
    """A job, and how it has gone."""

    job: Job
    ending: Ending  # its `sentence` is for people
    began_on: int  # the turn
    moved: Goods  # the change that the job made to the inventory
    possible: bool  # if not, it was refused at once, and cost one turn
    interrupted: bool  # if so, it can be continued
    unspoken: bool  # whether its words found no listener

    @property
    def outcome(self) -> str:
        """One of `spaces.JOB_OUTCOMES`."""
        return self.ending.name.lower()


class JobCodec:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.menu = job_menu(vocabulary)
        self.entries = self.menu | {_SWAP: MenuEntry(Kind.SWAP)}
        self.jobs = tuple(map(Job, self.menu))
        self._orders = codec_of(vocabulary)
        self._plain_task = cache(lambda name, without: self._task(Job(name, without=without)))
        self._places = places_in_row(record_type(Task, vocabulary))
        self._width = record_type(Task, vocabulary).itemsize // np.dtype(np.int32).itemsize

    def __reduce__(self) -> tuple[object, ...]:
        return job_codec_of, (self._orders.vocabulary,)

    def task(self, job: Job) -> Array:
        """A `Task` as a row. Raises `ValueError` for a malformed job, possible or not."""
        if not isinstance(job.name, str) or job.name not in self.entries:
            raise ValueError(unknown("job", job.name, self.entries))
        if not isinstance(job.without, tuple | list):
            raise ValueError(f"without is a tuple of habits, not {job.without!r:.80}")
        return self._plain_task(job.name, tuple(job.without)) if job.is_on_the_menu else self._task(job)

    def _task(self, job: Job) -> Array:
        kind, subject = self.entries[job.name]
        fields = {"kind": kind, "subject": subject, "x": NOWHERE, "y": NOWHERE, "partner": NOBODY, "listener": NOBODY}
        fields |= {"price_limit": NONE, "skipped_habits": habit_bits(job.without)}
        row = np.zeros(self._width, np.int32)
        for name, value in (fields | self._details(job, kind)).items():
            row[self._places[name]] = value
        return row

    def _details(self, job: Job, kind: Kind) -> dict[str, int | Goods]:
        gives, takes = self._orders.units("give", job.give), self._orders.units("take", job.take)
        given = job._asdict() | {"give": any(gives) or None, "take": any(takes) or None}
        for name, kinds in DETAILS.items():
            if given[name] is not None and kind not in kinds:
                raise ValueError(f"the job {job.name} takes no {name}")
        if not isinstance(job.message, str):
            raise ValueError(f"a message is text, not {job.message!r:.80}")
        if kind == Kind.SWAP and (job.partner is None or not any(gives + takes)):
            raise ValueError("a swap needs a partner, and goods to give or to take")
        details: dict[str, int | Goods] = {"gives": gives, "takes": takes, "text_length": len(job.message)}
        if job.also != ():
            details["acts"] = self._acts(job)
        if job.amount is not None:
            (details["amount"],) = whole_numbers("amount", (job.amount,), 1, 1)
        if job.position is not None:
            details["x"], details["y"] = whole_numbers("position", job.position, 2, 0)
        for name, seat in (
            ("partner", job.partner),
            ("listener", job.partner if job.listener is None else job.listener),
        ):
            if seat is not None:
                (details[name],) = whole_numbers(name, (seat,), 1, 0)
        if job.price_limit is not None:
            if not isinstance(job.price_limit, int | float | np.number) or not 0 <= job.price_limit <= _HIGHEST_PRICE:
                raise ValueError(
                    f"price_limit must be a number from 0 to {_HIGHEST_PRICE}, not {job.price_limit!r:.80}"
                )
            details["price_limit"] = round(float(job.price_limit) * PERCENT)
        return details

    def _acts(self, job: Job) -> Goods:
        if isinstance(job.also, Action) or not isinstance(job.also, tuple | list):
            raise ValueError(f"also is a tuple of actions, not {job.also!r:.80}")
        acts = np.zeros((len(CIVIC_VERBS) * self._orders.vocabulary.institutions, len(ACT_FIELDS)), int)
        for act in job.also:
            chosen = self._orders.checked(act)
            if act.verb not in CIVIC_VERBS:
                raise ValueError(f"a job can also {', '.join(CIVIC_VERBS)}, but not {act.verb}")
            if acts[CIVIC_VERBS.index(act.verb)].any() or act.verb == job.name == _POST:
                raise ValueError(f"a job can {act.verb} only once")
            acts[CIVIC_VERBS.index(act.verb)] = True, chosen.partner, chosen.text_length, *chosen.terms
        return tuple(acts.ravel().tolist())

    def row(self, numbers: list[float]) -> JobRow:
        whole, first = list(map(int, numbers)), JobRow._fields.index("goods")
        stop = first + len(self._orders.no_goods)
        return JobRow._make((*whole[:first], self._orders.bundle(whole[first:stop]), *(whole[stop:] or _NO_CIVICS)))


@cache
def job_codec_of(vocabulary: Vocabulary) -> JobCodec:
    return JobCodec(vocabulary)


def habit_bits(names: Collection[str]) -> int:
    for name in names:
        if name not in HABITS:
            raise ValueError(unknown("habit", name, HABITS))
    return sum(HABITS[name].value for name in set(names))

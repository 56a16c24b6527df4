"""Each kind of job's two functions, the menu of rows that a deciding agent is shown, and taking up a job."""

import numpy as np

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.grid import cell_at, on_map
from ..engine.data.kinds import NOBODY, UNSEEN
from ..engine.data.state import Array
from ..engine.data.verbs import Verb
from .building import do_build, do_repair, do_store, weigh_build, weigh_repair, weigh_store
from .civic import clear_acts, copy_acts, do_civic, weigh_civic, weigh_returns
from .fetching import do_fetch, survey, weigh_fetch
from .market import do_deal, weigh_deal
from .menu import Ending, Kind
from .people import do_trade, do_visit, has_a_use_for, weigh_specialize, weigh_trade, weigh_visit
from .records import NONE, NOWHERE, JobRow, Seat, Task
from .searching import Goal, may_explore
from .walking import explore, head_for, is_free, plan, recover, steps_to, walk_to
from .working import do_deliver, do_finish, do_work, weigh_answer, weigh_deliver, weigh_finish, weigh_work

MOST_IN_A_ROW = 255  # for every field of a row, so that observations have bounds
_MOST = np.float32(MOST_IN_A_ROW)


@inline_rule
def _weigh_outing(seat: Seat, task: Task, row: JobRow) -> Ending:
    """Idling and exploring last so many turns. A walk is to the centre, unless the task names a place."""
    day = seat.world.params.day_length
    if task.kind == Kind.GO_TO:
        if task.x == NOWHERE:
            task.x, task.y = seat.mind.centre_x, seat.mind.centre_y
        task.amount, row.turns = 1, max(steps_to(seat, task.x, task.y), 1)
        return Ending.NONE
    task.amount = min(task.amount or (day if task.kind == Kind.IDLE else max(day // 2, 1)), day)
    row.turns = task.amount
    return Ending.NONE if task.kind == Kind.IDLE or may_explore(seat) else Ending.ALL_SEEN


@inline_rule
def _go_to(seat: Seat) -> Ending:
    """Onto the place, or beside it if it is taken, or as near as it can get."""
    x, y = seat.task.x, seat.task.y
    reach = 0 if cell_at(seat.world, x, y) == UNSEEN or is_free(seat, x, y) else 1
    ending = walk_to(seat, x, y, reach)
    return walk_to(seat, x, y, reach + 2) if ending == Ending.NO_WAY else ending


@rule
def weigh(seat: Seat, task: Task, row: JobRow) -> Ending:
    """Fill in the task's details and its row. Returns why it is impossible, or NONE."""
    kind = task.kind
    for field in range(len(row.row)):
        row.row[field] = 0
    if task.x != NOWHERE and not on_map(seat.world.params, task.x, task.y):
        return Ending.NO_WAY
    if kind == Kind.FETCH:
        return weigh_fetch(seat, task, row)
    if kind == Kind.BUILD:
        return weigh_build(seat, task, row)
    if kind == Kind.WORK:
        return weigh_work(seat, task, row)
    if kind == Kind.DELIVER:
        ending = weigh_deliver(seat, task, row)
        if len(row.civic) and ending == Ending.NONE:
            weigh_returns(seat, task, row)
        return ending
    if kind == Kind.FINISH:
        return weigh_finish(seat, task, row)
    if kind == Kind.ANSWER:
        return weigh_answer(seat, task, row)
    if kind == Kind.BUY or kind == Kind.SELL:
        return weigh_deal(seat, task, row)
    if kind == Kind.GIVE or kind == Kind.GREET or kind == Kind.TRAIN:
        return weigh_visit(seat, task, row)
    if kind == Kind.ACCEPT or kind == Kind.DECLINE or kind == Kind.SWAP:
        return weigh_trade(seat, task, row)
    if kind == Kind.STORE:
        return weigh_store(seat, task, row)
    if kind == Kind.SPECIALIZE:
        return weigh_specialize(seat, task, row)
    if kind == Kind.REPAIR:
        return weigh_repair(seat, task, row)
    if len(row.civic) and kind == Kind.CIVIC:
        return weigh_civic(seat, task, row)
    return _weigh_outing(seat, task, row)


@rule
def do(seat: Seat) -> Ending:
    """Plan the task's next turn. Returns why it is over, or NONE."""
    kind = seat.task.kind
    if kind == Kind.FETCH:
        return do_fetch(seat)
    if kind == Kind.BUILD:
        return do_build(seat)
    if kind == Kind.WORK:
        return do_work(seat)
    if kind == Kind.DELIVER:
        return do_deliver(seat)
    if kind == Kind.FINISH:
        return do_finish(seat)
    if kind == Kind.BUY or kind == Kind.SELL:
        return do_deal(seat)
    if kind == Kind.GIVE or kind == Kind.GREET or kind == Kind.TRAIN:
        return do_visit(seat)
    if kind == Kind.ACCEPT or kind == Kind.DECLINE or kind == Kind.SWAP:
        return do_trade(seat)
    if kind == Kind.STORE:
        return do_store(seat)
    if kind == Kind.SPECIALIZE:
        return plan(seat, Verb.SPECIALIZE, seat.task.subject, 0, 0, NOBODY)
    if kind == Kind.REPAIR:
        return do_repair(seat)
    if kind == Kind.EXPLORE:
        return explore(seat, NONE)
    if kind == Kind.GO_TO:
        return _go_to(seat)
    if len(seat.task.acts) and kind == Kind.CIVIC:
        return do_civic(seat)
    return Ending.NONE if head_for(seat, Goal.CLEARING, 0, 0, 0) == Ending.NONE else recover(seat)


@inline_rule
def write_task(task: Task, kind: int, subject: int) -> None:
    """A job from the menu, with no details."""
    task.kind, task.subject, task.amount, task.x, task.y = kind, subject, 0, NOWHERE, NOWHERE
    task.partner, task.price_limit, task.listener, task.text_length = NOBODY, NONE, NOBODY, 0
    for good in range(len(task.load)):
        task.gives[good] = task.takes[good] = task.load[good] = 0
    clear_acts(task)


@inline_rule
def copy_task(task: Task, source: Task) -> None:
    write_task(task, source.kind, source.subject)
    task.amount, task.x, task.y, task.partner = source.amount, source.x, source.y, source.partner
    task.price_limit, task.listener, task.text_length = source.price_limit, source.listener, source.text_length
    for good in range(len(task.load)):
        task.gives[good], task.takes[good] = source.gives[good], source.takes[good]
    copy_acts(task, source)


@inline_rule
def _recent_failures(seat: Seat, failures: Array, entry: int) -> int:
    """Each one in a row is remembered for half a day more."""
    count, since = failures[entry, 0], seat.world.state.turn - failures[entry, 1]
    return int(count) if 2 * since < count * seat.world.params.day_length else 0


@rule
def draw_up_rows(seat: Seat, menu: Array, trial: Task, failures: Array, rows: Array, mask: Array) -> None:
    survey(seat)
    for entry in range(len(menu)):
        row, kind = rows[entry], menu[entry, 0]
        if kind == Kind.CONTINUE:
            copy_task(trial, seat.task)
            trial.amount = max(trial.amount - seat.mind.done, 1)
            possible = seat.mind.interrupted
            if possible:
                weigh(seat, trial, row)
        else:
            write_task(trial, kind, menu[entry, 1])
            possible = weigh(seat, trial, row) == Ending.NONE
        mask[entry] = possible
        if not possible:
            for field in range(len(row.row)):
                row.row[field] = 0
            continue
        row.failed = _recent_failures(seat, failures, entry)
        if kind == Kind.FETCH or kind == Kind.BUY or kind == Kind.SELL or kind == Kind.GIVE or kind == Kind.DELIVER:
            row.suits = has_a_use_for(seat, seat.agent.profession, menu[entry, 1])
        row.turns = max(int(row.turns + 0.5), 1)
        for field in range(len(row.row)):
            row.row[field] = max(min(row.row[field], _MOST), -_MOST)

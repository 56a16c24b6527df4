"""Going to the market, and buying or selling there."""

from ..engine.compiling.jit import inline_rule, rule
from ..engine.data.kinds import NOBODY
from ..engine.data.state import UNKNOWN
from ..engine.data.verbs import Verb
from ..engine.systems.abilities import PERCENT, room_for
from ..engine.systems.prices import purchase, sale, sellers_share
from .building import aim_at, named_note
from .memory import stands
from .menu import Ending, Kind
from .records import NONE, NOWHERE, JobRow, Seat, Task
from .walking import plan, steps_to, walk_to


@rule
def nearest_market(seat: Seat) -> int:
    mind, best, fewest = seat.mind, NONE, 0
    for note in range(mind.note_count):
        if seat.world.params.is_market[mind.note_kind[note]] and mind.note_usable[note] and stands(seat, note):
            steps = steps_to(seat, mind.note_x[note], mind.note_y[note])
            if best == NONE or steps < fewest:
                best, fewest = note, steps
    return best


@inline_rule
def _shelf_of(seat: Seat, good: int) -> int:
    shelf = 0
    for place in range(len(seat.world.params.priced)):
        shelf = place if seat.world.params.priced[place] == good else shelf
    return shelf


@rule
def _deal(seat: Seat, task: Task, most: int) -> tuple[int, int]:
    """The units and the money, by the stock and the till as it last saw them. At first it expects a lot in stock."""
    agent, params, good = seat.agent, seat.world.params, task.subject
    shelf, seen = _shelf_of(seat, good), agent.market_seen_on != UNKNOWN
    stock = agent.stock_seen[shelf] if seen else params.market_lot[good]
    while True:
        if task.kind == Kind.BUY:
            wanted = min(most, room_for(params, agent, good))
            units, money = purchase(params, shelf, stock, wanted, agent.inventory[params.money])
            too_dear = money * PERCENT > task.price_limit * units
        else:
            payable = min(agent.till_seen if seen else params.first_till, room_for(params, agent, params.money))
            offered = min(most, agent.inventory[good])
            units, money = sale(params, shelf, stock, offered, sellers_share(params, agent), payable)
            too_dear = money * PERCENT < task.price_limit * units
        if units == 0 or task.price_limit == NONE or not too_dear:
            return units, money
        most = units - 1


@inline_rule
def _why_no_deal(seat: Seat, task: Task) -> Ending:
    if task.kind == Kind.SELL:
        return Ending.NO_DEAL if seat.agent.inventory[task.subject] else Ending.LACKS_GOODS
    if room_for(seat.world.params, seat.agent, task.subject) == 0:
        return Ending.NO_ROOM
    return Ending.NO_DEAL if seat.agent.stock_seen[_shelf_of(seat, task.subject)] else Ending.SOLD_OUT


@rule
def weigh_deal(seat: Seat, task: Task, row: JobRow) -> Ending:
    params, good = seat.world.params, task.subject
    if len(params.priced) == 0:
        return Ending.NO_BUILDING
    task.amount = task.amount or params.market_lot[good]
    units, money = _deal(seat, task, task.amount)
    if units == 0:
        return _why_no_deal(seat, task)
    note = nearest_market(seat) if task.x == NOWHERE else named_note(seat, task)
    if note == NONE or not params.is_market[seat.mind.note_kind[note]]:
        return Ending.NO_BUILDING
    gain = 1 if task.kind == Kind.BUY else -1
    row.turns, row.known = aim_at(seat, task, note) + 1, seat.agent.market_seen_on != UNKNOWN
    row.goods[good], row.goods[params.money] = gain * units, -gain * money
    return Ending.NONE


@rule
def do_deal(seat: Seat) -> Ending:
    task = seat.task
    if seat.mind.done:
        return Ending.DONE
    if len(seat.world.params.priced) == 0 or named_note(seat, task) == NONE:
        return Ending.NO_BUILDING
    units, _ = _deal(seat, task, task.amount)
    if units == 0:
        return _why_no_deal(seat, task)
    ending = walk_to(seat, task.x, task.y, 1)
    if ending != Ending.DONE:
        return ending
    plan(seat, Verb.MARKET, 0, task.x, task.y, NOBODY)
    seat.plan.takes[task.subject] = units if task.kind == Kind.BUY else 0
    seat.plan.gives[task.subject] = 0 if task.kind == Kind.BUY else units
    return Ending.NONE

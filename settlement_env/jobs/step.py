"""The one compiled call that carries jobs on, before and after each of the engine's turns."""

from ..engine.compiling.jit import accessor, inline_rule, kernel, rule
from ..engine.data.orders import give_order
from ..engine.data.state import Array, Batch, Order, World, world_of
from ..engine.step import ORDERED, PAUSED
from .choosing import copy_task, draw_up_rows, write_task
from .civic import copy_acts, next_act, plan_an_act
from .memory import forget_everything, remember
from .menu import Ending, Kind
from .progress import interruption, look_after_itself, plan_the_turn, rest_if_need_be, take_stock, take_up
from .records import BY_HAND, NONE, REQUEST, REQUESTED, RUNNING, TRIAL, JobArrays, Seat
from .walking import recover

# What `carry_on` does.
BEGIN = 0  # take up the deciding seats' wishes, and write the turn's orders
REVIEW = 1  # take in what has happened, and show a menu to those who must decide
PLAY_ON = 2  # the same; then write the next turn's orders in each world where nobody must, and pause the others
JOIN = 3  # review only the seats that have just become active


@accessor
def _seat_of(batch: Batch, jobs: JobArrays, index: int, number: int, scratch: Array) -> Seat:
    true, slot = world_of(batch, index), index * batch.agents.shape[1] + number
    remembered = World(
        true.state,
        true.params,
        true.recipes,
        jobs.maps[slot],
        true.agents,
        true.orders,
        true.buildings,
        true.bonds,
        true.regrowing,
        true.events,
    )
    return Seat(
        remembered,
        true.agents[number],
        jobs.minds[slot],
        jobs.tasks[slot, RUNNING],
        jobs.plans[slot],
        scratch[0],
        scratch[1],
    )


@inline_rule
def _copy_order(order: Order, plan: Order) -> None:
    give_order(order, plan.verb, plan.kind, plan.x, plan.y, plan.partner)
    order.text_length = plan.text_length
    for good in range(len(order.gives)):
        order.gives[good], order.takes[good] = plan.gives[good], plan.takes[good]
    for term in range(len(order.terms)):
        order.terms[term] = plan.terms[term]


@inline_rule
def _take_up_wish(seat: Seat, jobs: JobArrays, slot: int) -> None:
    """A job that is impossible, or over at once, still takes a turn."""
    mind, wish, request = seat.mind, jobs.wishes[slot], jobs.tasks[slot, REQUEST]
    if wish != REQUESTED:
        write_task(request, jobs.menu[wish, 0], jobs.menu[wish, 1])
    ending = Ending.NONE
    if request.kind == Kind.CONTINUE and mind.interrupted:
        copy_acts(seat.task, request)
        if request.text_length:
            seat.task.listener, seat.task.text_length = request.listener, request.text_length
    else:
        copy_task(seat.task, request)
        mind.entry = NONE
        for entry in range(len(jobs.menu)):
            if jobs.menu[entry, 0] == request.kind and jobs.menu[entry, 1] == request.subject:
                mind.entry = entry
        ending = take_up(seat, jobs.rows[slot, 0])
    seat.task.skipped_habits, mind.possible = request.skipped_habits, ending == Ending.NONE
    acts_first = next_act(seat.task) != NONE
    ending = plan_the_turn(seat) if ending == Ending.NONE and not acts_first else ending
    if acts_first:
        plan_an_act(seat)
    elif ending != Ending.NONE:
        if not look_after_itself(seat):
            recover(seat)
        rest_if_need_be(seat)
    mind.busy, mind.interrupted, mind.ending = True, False, ending


@rule
def _begin_turn(seat: Seat, jobs: JobArrays, slot: int, choices: Array, takes_wishes: bool) -> None:
    mind = seat.mind
    if takes_wishes and jobs.wishes[slot] <= BY_HAND:
        if jobs.wishes[slot] == BY_HAND and not mind.acting:  # else the action is its job's own, passed through Python
            mind.busy, mind.interrupted = False, mind.interrupted or mind.busy
        return
    if not mind.busy:
        _take_up_wish(seat, jobs, slot)
    _copy_order(seat.world.orders[seat.agent.seat], seat.plan)
    mind.acting, choices[slot] = True, ORDERED


@inline_rule
def _show_no_menu(jobs: JobArrays, slot: int) -> None:
    for entry in range(len(jobs.menu)):
        if jobs.mask[slot, entry]:
            jobs.mask[slot, entry] = False
            row = jobs.rows[slot, entry].row
            for field in range(len(row)):
                row[field] = 0
    jobs.mask[slot, 0] = True


@inline_rule
def _end(seat: Seat, jobs: JobArrays, slot: int, ending: int) -> None:
    mind = seat.mind
    mind.busy, mind.ending, jobs.endings[slot] = False, ending, ending
    mind.interrupted = Ending.WORDS <= ending <= Ending.CALL
    held_up = ending == Ending.OUT_OF_TIME and mind.allowance >= seat.world.params.day_length
    if mind.entry == NONE or mind.interrupted or held_up:
        return
    got_somewhere = mind.done > 0 or ending == Ending.DONE
    for good in range(len(mind.moved)):
        got_somewhere |= mind.moved[good] > 0 and seat.task.load[good] > 0
    jobs.failures[slot, mind.entry, 0] = 0 if got_somewhere else jobs.failures[slot, mind.entry, 0] + 1
    jobs.failures[slot, mind.entry, 1] = seat.world.state.turn


@rule
def _review(seat: Seat, jobs: JobArrays, slot: int, true_grid: Array) -> None:
    mind, state = seat.mind, seat.world.state
    if not mind.started or state.turn == 0:
        forget_everything(seat)
        mind.started, mind.busy, mind.acting, mind.interrupted, mind.ending = True, False, False, False, Ending.NONE
        mind.entry = NONE
        write_task(seat.task, Kind.IDLE.value, 0)
        for entry in range(len(jobs.menu)):
            jobs.failures[slot, entry, 0] = 0
    acted, mind.acting = mind.acting, False
    jobs.deciding[slot] = False
    if acted:
        take_stock(seat, seat.world.orders[seat.agent.seat])
    if not seat.agent.alive or state.over:
        mind.busy = False
        _show_no_menu(jobs, slot)
        return
    trial = jobs.tasks[slot, TRIAL]
    news = interruption(seat, remember(seat, true_grid), trial, jobs.rows[slot, 0])
    if mind.busy and acted and next_act(seat.task) != NONE:
        mind.ending = int(mind.ending) or news.value  # it ends once its acts are done
        plan_an_act(seat)
    elif mind.busy and acted:
        ending = int(mind.ending) or plan_the_turn(seat).value
        ending = news.value if ending == Ending.NONE or news == Ending.DONE or news == Ending.REFUSED else ending
        if ending != Ending.NONE:
            _end(seat, jobs, slot, ending)
    if mind.busy:
        _show_no_menu(jobs, slot)
    else:
        jobs.deciding[slot] = True
        draw_up_rows(seat, jobs.menu, trial, jobs.failures[slot], jobs.rows[slot], jobs.mask[slot])


@kernel
def carry_on(
    batch: Batch, jobs: JobArrays, first: int, stop: int, phase: int, choices: Array, rewards: Array, scratch: Array
) -> int:
    """In worlds `first` up to `stop`, but for those that are paused. Returns how many have a turn to play."""
    seats, playing = batch.agents.shape[1], 0
    for index in range(first, stop):
        if choices[index * seats] == PAUSED:
            continue
        state, waits = batch.states[index], False
        for number in range(0 if phase == BEGIN else seats):
            slot, agent = index * seats + number, batch.agents[index, number]
            if phase != JOIN:
                jobs.turns[slot] += state.turn > 0
                jobs.rewards[slot] += rewards[slot]
                for conduct in range(len(agent.did)):
                    jobs.conduct[conduct, slot] += agent.did[conduct]
            elif jobs.minds[slot].started:
                continue
            if jobs.minds[slot].active:
                _review(_seat_of(batch, jobs, index, number, scratch), jobs, slot, batch.grids[index])
            else:
                jobs.deciding[slot] = agent.alive and not state.over
            waits |= jobs.deciding[slot] or state.over or agent.died_on == state.turn
        if phase == PLAY_ON and waits:
            choices[index * seats] = PAUSED
        elif phase == BEGIN or phase == PLAY_ON:
            playing += 1
            for number in range(0 if state.over else seats):
                slot = index * seats + number
                if jobs.minds[slot].active and batch.agents[index, number].alive:
                    _begin_turn(_seat_of(batch, jobs, index, number, scratch), jobs, slot, choices, phase == BEGIN)
    return playing

"""A turn, phase by phase, and the one compiled call that plays it in any number of worlds."""

from typing import NamedTuple

from .actions.turn import carry_out_orders
from .compiling.jit import inline_rule, kernel, rule
from .data.grid import forget_changes
from .data.kinds import EDGE, PILLAR_COUNT
from .data.state import Array, Batch, World, world_of
from .perception.arrays import observe, observe_nothing
from .perception.layout import Observations
from .perception.menu import draw_up_menu, order_from_menu
from .perception.neighbours import look_around
from .perception.prefetching import look_ahead
from .systems.buildings import decay, produce
from .systems.clock import dawn, set_clock
from .systems.institutions import close_the_books
from .systems.needs import live_an_hour
from .systems.prosperity import judge, keep_score
from .systems.treasury import has_institutions
from .worldgen.episode import Blueprint, begin_episode

# What `advance` does, as flags. With none it only looks.
RESTART = 1  # begin a new episode in each world that is over
CHOOSE = 2  # take the living agents' orders from the menu
ACT = 4  # carry out the pending orders
PASS_TIME = 8
TURN = ACT | PASS_TIME
BLIND = 16  # write no observations
SHOW = 32  # play nothing, and write the observations of the slots whose choice is not 0
ORDERED = -1  # the choice of an agent whose order has been written already
PAUSED = -2  # as a world's first choice: the world sits this call out


class Results(NamedTuple):
    """How the turn went: one entry for each agent of each world."""

    reward: Array  # float32
    terminated: Array  # bool, as are the next three
    truncated: Array
    alive: Array
    won: Array
    seed: Array  # int64
    outcome: Array  # int32
    reason: Array  # int32
    achievements: Array  # int32, or int64 where that is too few bits
    more_achievements: Array  # the same, for those past the first word
    scores: Array  # float32, [SCORES, slot]
    conduct: Array  # int32, [conduct, slot]: on this turn
    vote: Array  # int32


SCORE_COUNT = PILLAR_COUNT + 2  # the pillars, then its own prosperity and the settlement's


@inline_rule
def _pass_time(world: World) -> None:
    set_clock(world, world.state.turn + 1)
    live_an_hour(world)
    produce(world)
    decay(world)
    if world.state.hour == world.params.dawn_hour:
        dawn(world)
    keep_score(world)
    judge(world)


@inline_rule
def _change_scenario(batch: Batch, index: int) -> None:
    state = batch.states[index]
    if state.scenario != state.next_scenario:
        state.scenario = state.next_scenario
        for cell in range(batch.grids.shape[1]):  # the new map may have other edges
            batch.grids[index, cell] = EDGE


@inline_rule
def _forget_conduct(world: World) -> None:
    for agent in world.agents:
        for conduct in range(len(agent.did)):
            agent.did[conduct] = 0


@inline_rule
def _play_phases(world: World, phases: int, choices: Array, first_slot: int) -> None:
    if phases & CHOOSE:
        for agent in world.agents:
            entry = choices[first_slot + agent.seat]
            if agent.alive and entry != ORDERED:
                order_from_menu(world, agent, entry, world.orders[agent.seat])
    if phases & ACT:
        carry_out_orders(world)
    if phases & PASS_TIME:
        _pass_time(world)


@rule
def play(batch: Batch, index: int, phases: int, choices: Array, blueprint: Blueprint, scratch: Array) -> None:
    """The part of a turn in which agents affect each other, so must run in order."""
    if batch.states[index].over and phases & RESTART:
        _change_scenario(batch, index)
    world = world_of(batch, index)
    world.state.event_count = 0
    forget_changes(world)
    _forget_conduct(world)
    if not world.state.over:
        _play_phases(world, phases, choices, index * len(world.agents))
    elif phases & RESTART:
        begin_episode(world, index, batch.recipes, blueprint, scratch)
    if has_institutions(world):
        close_the_books(world)


@inline_rule
def _write_results(world: World, seat: int, out: Results, slot: int) -> None:
    state, agent = world.state, world.agents[seat]
    ended_by_winning = state.won and world.params.end_on_win and agent.alive
    played = agent.alive or agent.died_on == state.turn
    out.reward[slot] = agent.reward
    out.terminated[slot] = agent.died_on == state.turn or ended_by_winning
    out.truncated[slot] = state.over and agent.alive and not ended_by_winning
    out.alive[slot] = agent.alive
    out.won[slot] = state.won
    out.seed[slot] = state.seed
    out.outcome[slot] = world.orders[seat].outcome * played
    out.reason[slot] = world.orders[seat].reason * played
    out.achievements[slot] = agent.achievements[0]
    out.more_achievements[slot] = agent.achievements[1]
    for pillar in range(PILLAR_COUNT):
        out.scores[pillar, slot] = agent.pillars[pillar]
    out.scores[PILLAR_COUNT, slot] = agent.prosperity
    out.scores[PILLAR_COUNT + 1, slot] = state.prosperity
    for conduct in range(len(agent.did)):
        out.conduct[conduct, slot] = agent.did[conduct]
    if has_institutions(world):
        out.vote[slot] = agent.vote


@inline_rule
def perceive(world: World, seat: int, observations: Observations, results: Results, slot: int, phases: int) -> None:
    """The part of a turn that each agent does alone."""
    agent = world.agents[seat]
    if agent.alive:
        if phases != SHOW:
            look_around(world, agent)
        if not phases & BLIND:
            draw_up_menu(world, agent)
            observe(world, agent, observations, slot)
    elif agent.died_on == world.state.turn:
        observe_nothing(observations, slot)
    _write_results(world, seat, results, slot)


@kernel
def advance(
    batch: Batch,
    first: int,
    stop: int,
    phases: int,
    choices: Array,
    blueprint: Blueprint,
    scratch: Array,
    observations: Observations,
    results: Results,
) -> None:
    """Play the given phases in worlds `first` up to `stop`, and write what their agents then see."""
    for index in range(first, stop):
        if choices[index * batch.agents.shape[1]] == PAUSED:
            continue
        if phases == RESTART and not batch.states[index].over:
            continue
        if phases != SHOW:
            play(batch, index, phases, choices, blueprint, scratch)
        world = world_of(batch, index)
        for seat in range(len(world.agents)):
            slot = index * len(world.agents) + seat
            if phases != SHOW or choices[slot]:
                if not phases & BLIND:
                    look_ahead(batch, index, seat, observations)
                perceive(world, seat, observations, results, slot, phases)

"""The hours, and what each dawn brings."""

from ..compiling.jit import inline_rule, rule
from ..data.state import World
from .comforts import use_comforts, weigh_the_poorest
from .deposits import regrow, sprout
from .institutions import open_the_day
from .regard import fade_regard
from .treasury import has_institutions


@inline_rule
def set_clock(world: World, turn: int) -> None:
    state, params = world.state, world.params
    state.turn = turn
    state.hour = (params.dawn_hour + turn) % params.day_length
    state.time_of_day = turn % params.day_length / params.day_length
    state.night = not params.dawn_hour <= state.hour < params.dusk_hour


@rule
def dawn(world: World) -> None:
    regrow(world)
    sprout(world)
    for agent in world.agents:
        if agent.alive:
            fade_regard(world, agent)
            use_comforts(world, agent)
            agent.planned_today = agent.planned_tomorrow
            agent.planned_tomorrow = False
            agent.specialized_today = False
            agent.trained_today = False
            agent.scouting = False
    if len(world.params.comforts):
        weigh_the_poorest(world)
    if has_institutions(world):
        open_the_day(world)

"""Meals, hunger, thirst and death."""

from ..compiling.jit import inline_rule, rule
from ..data.events import achieve, notify
from ..data.grid import clear
from ..data.kinds import NO_PROFESSION, NOBODY, SURVIVED_WEEK, Event
from ..data.parameters import Parameters
from ..data.state import AgentRecord, World
from .abilities import gain_energy, update_skills
from .comforts import weigh_the_poorest
from .institutions import settle_the_estate
from .knowledge import forget_an_old_call
from .regard import withdraw_regard
from .treasury import has_institutions

_DAYS_IN_A_WEEK = 7


@inline_rule
def _eat(params: Parameters, agent: AgentRecord) -> None:
    if agent.inventory[params.food]:
        agent.inventory[params.food] -= 1
        agent.hours_without_food = 0
        gain_energy(params, agent, params.meal_energy)
    if agent.inventory[params.water]:
        agent.inventory[params.water] -= 1
        agent.hours_without_water = 0


@rule
def _die(world: World, agent: AgentRecord) -> None:
    agent.alive = False
    agent.died_on = world.state.turn
    agent.offer_to = NOBODY
    for good in range(len(agent.inventory)):
        agent.inventory[good] = 0
    for index in range(world.state.building_count):
        if world.buildings[index].owner == agent.seat:
            world.buildings[index].owner = NOBODY
    clear(world, agent.x, agent.y)
    withdraw_regard(world, agent)
    if len(world.params.comforts):
        weigh_the_poorest(world)
    if has_institutions(world):
        settle_the_estate(world, agent)
    world.state.living -= 1
    notify(world, agent, Event.DIED, NOBODY)


@rule
def live_an_hour(world: World) -> None:
    """Meals, hunger and thirst, and the end of offers, calls and collaborations."""
    params, turn = world.params, world.state.turn
    mealtime = turn % params.meal_interval == 0
    for agent in world.agents:
        if not agent.alive:
            continue
        agent.hours_without_food += 1
        agent.hours_without_water += 1
        if mealtime:
            _eat(params, agent)
        if turn > agent.offer_until:
            agent.offer_to = NOBODY
        forget_an_old_call(world, agent)
        if turn == agent.borrowed_until + 1:
            agent.borrowed_profession = NO_PROFESSION
            update_skills(params, agent)
        if agent.hours_without_food == params.hunger_hours:
            notify(world, agent, Event.GREW_HUNGRY, NOBODY)
        if agent.hours_without_water >= params.thirst_hours:
            _die(world, agent)
        elif turn == _DAYS_IN_A_WEEK * params.day_length:
            achieve(world, agent, SURVIVED_WEEK)

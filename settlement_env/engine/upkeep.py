"""What happens at the end of every turn, whatever the agents did."""

from .abilities import gain_energy, update_skills
from .deposits import regrow, sprout
from .events import achieve, notify, report
from .grid import cell_at, clear, put, terrain_of
from .jit import inline_rule, rule
from .kinds import (
    FARM,
    FERTILE,
    FIRST_BUILDING,
    FOOD,
    NO_PROFESSION,
    NOBODY,
    RESOURCE_COUNT,
    SURVIVED_WEEK,
    WATER,
    WELL,
    Event,
)
from .regard import fade_regard, withdraw_regard
from .state import Agent, Building, World

_DAYS_IN_A_WEEK = 7


@inline_rule
def set_clock(world: World, turn: int) -> None:
    state, rules = world.state, world.rules
    state.turn = turn
    state.hour = (rules.dawn_hour + turn) % rules.day_length
    state.time_of_day = turn % rules.day_length / rules.day_length
    state.night = not rules.dawn_hour <= state.hour < rules.dusk_hour


@inline_rule
def _eat(world: World, agent: Agent) -> None:
    if agent.inventory[FOOD]:
        agent.inventory[FOOD] -= 1
        agent.hours_without_food = 0
        gain_energy(world.rules, agent, world.rules.meal_energy)
    if agent.inventory[WATER]:
        agent.inventory[WATER] -= 1
        agent.hours_without_water = 0


@rule
def _die(world: World, agent: Agent) -> None:
    agent.alive = False
    agent.died_on = world.state.turn
    agent.offer_to = NOBODY
    for resource in range(RESOURCE_COUNT):
        agent.inventory[resource] = 0
    for index in range(world.state.building_count):
        if world.buildings[index].owner == agent.seat:
            world.buildings[index].owner = NOBODY
    clear(world, agent.x, agent.y)
    withdraw_regard(world, agent)
    world.state.living -= 1
    notify(world, agent, Event.DIED, NOBODY)


@rule
def live_an_hour(world: World) -> None:
    """Meals, hunger and thirst, and the end of offers and collaborations."""
    rules, turn = world.rules, world.state.turn
    mealtime = turn % rules.meal_interval == 0
    for agent in world.agents:
        if not agent.alive:
            continue
        agent.hours_without_food += 1
        agent.hours_without_water += 1
        if mealtime:
            _eat(world, agent)
        if turn > agent.offer_until:
            agent.offer_to = NOBODY
        if turn == agent.borrowed_until + 1:
            agent.borrowed_profession = NO_PROFESSION
            update_skills(rules, agent)
        if agent.hours_without_food == rules.hunger_hours:
            notify(world, agent, Event.GREW_HUNGRY, NOBODY)
        if agent.hours_without_water >= rules.thirst_hours:
            _die(world, agent)
        elif turn == _DAYS_IN_A_WEEK * rules.day_length:
            achieve(world, agent, SURVIVED_WEEK)


@inline_rule
def production(world: World, building: Building) -> tuple[int, int]:
    """The resource that a building makes, and how much at a time."""
    amount = world.rules.production_amount
    if building.kind == FARM:
        fertile = terrain_of(cell_at(world, building.x, building.y)) == FERTILE
        return FOOD, amount * (world.rules.fertile_factor if fertile else 1)
    return WATER, amount * (building.kind == WELL)


@rule
def produce(world: World) -> None:
    if world.state.turn % world.rules.production_interval:
        return
    for index in range(world.state.building_count):
        building = world.buildings[index]
        resource, amount = production(world, building)
        capacity = world.rules.building_capacity[building.kind, resource]
        building.stock[resource] = min(building.stock[resource] + amount, capacity)


@inline_rule
def _collapse(world: World, index: int) -> None:
    """Remove a building, and fill its place in the list with the last one."""
    building = world.buildings[index]
    report(world, Event.COLLAPSED, building.owner, NOBODY, building.x, building.y, building.kind)
    world.state.building_count -= 1
    last = world.buildings[world.state.building_count]
    put(world, last.x, last.y, FIRST_BUILDING + last.kind, index)
    clear(world, building.x, building.y)
    world.buildings[index] = last


@rule
def decay(world: World) -> None:
    if world.state.turn % world.rules.decay_interval:
        return
    for index in range(world.state.building_count - 1, -1, -1):
        world.buildings[index].durability -= world.rules.decay_amount
        if world.buildings[index].durability <= 0:
            _collapse(world, index)


@rule
def dawn(world: World) -> None:
    regrow(world)
    sprout(world)
    for agent in world.agents:
        if agent.alive:
            fade_regard(world, agent)
            agent.planned_today = agent.planned_tomorrow
            agent.planned_tomorrow = False
            agent.specialized_today = False
            agent.trained_today = False
            agent.scouting = False

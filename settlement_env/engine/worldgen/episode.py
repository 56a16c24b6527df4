"""Beginning an episode, on a generated map or a hand-made one."""

from typing import NamedTuple

from ..actions.build import erect
from ..actions.profession import take_up
from ..compiling.jit import inline_rule, rule
from ..data.grid import index_at, position_of, put
from ..data.kinds import NO_OUTCOME, NO_PROFESSION, NOBODY
from ..data.orders import give_order
from ..data.rng import DEALING, EPISODE, REDRAW, SEATING, below, derive, shuffle_queue, stream
from ..data.state import UNKNOWN, AgentRecord, Array, World
from ..data.verbs import Verb
from ..systems.abilities import update_skills
from ..systems.ages import finish_site, is_great_work, measure_site, open_age
from ..systems.clock import set_clock
from ..systems.institutions import found_institutions
from ..systems.knowledge import forget, home_of, learn
from ..systems.prosperity import keep_score
from ..systems.treasury import has_institutions
from .camp import pitch_camp
from .deposits import scatter_deposits
from .drift import drift, turn_the_ground, turned
from .recipes import draw_recipes
from .spawns import seat_in_meadow, seat_on_plains
from .terrain import shape_terrain
from .walking import NOT_FOUND, nearest_deposit

_DRAWS = 8  # maps tried before one is mended


class Blueprint(NamedTuple):
    """What episodes are made from. All but `sheets` have a row for each scenario, filled for a hand-made map."""

    sheets: Array  # see noise.py
    grids: Array  # the terrain and the deposits
    agents: Array  # AgentRecord: where each seat starts, and with what
    buildings: Array  # BuildingRecord


@inline_rule
def _take_a_seed(world: World, world_index: int) -> None:
    state = world.state
    state.seed = state.next_seed
    if state.seed == UNKNOWN:
        state.seed = derive(stream(state.run_seed, EPISODE, world_index), state.episode)
    state.next_seed = UNKNOWN
    state.episode += 1


@inline_rule
def _reset_state(world: World) -> None:
    state = world.state
    state.over = state.won = False
    state.living = len(world.agents)
    state.exhausted = state.building_count = state.regrowing_count = 0
    state.prosperity_sum = state.poorest_wealth = 0.0
    state.till = world.params.first_till
    for shelf in range(len(state.stock)):
        state.stock[shelf] = 0
    open_age(world, 0)
    set_clock(world, 0)


@inline_rule
def _reset_town_life(agent: AgentRecord) -> None:
    agent.practice = agent.may_change_on = agent.till_seen = 0
    agent.called_on = agent.call_kind = agent.call_hands = 0
    agent.called_by, agent.market_seen_on = NOBODY, UNKNOWN
    for shelf in range(len(agent.stock_seen)):
        agent.stock_seen[shelf] = 0
    for good in range(len(agent.call_lacks)):
        agent.call_lacks[good] = 0
    agent.prosperity_sum = agent.score = 0.0
    for pillar in range(len(agent.pillar_sums)):
        agent.pillar_sums[pillar] = 0.0


@rule
def _reset_agents(world: World) -> None:
    deal = below(derive(world.state.seed, DEALING), 0, 2)
    for seat in range(len(world.agents)):
        agent = world.agents[seat]
        agent.seat = seat
        agent.alive = True
        agent.died_on = agent.came_to_work_on = agent.surveyed_from = UNKNOWN
        agent.energy = world.params.max_energy
        agent.hours_without_food = agent.hours_without_water = 0
        agent.unskilled_at = world.params.materials[(seat + deal + 1) % 2]
        agent.profession = agent.borrowed_profession = NO_PROFESSION
        agent.level = agent.borrowed_level = agent.borrowed_until = 0
        update_skills(world.params, agent)
        agent.specialized_today = agent.trained_today = agent.scouting = agent.housed = False
        agent.planned_today = agent.planned_tomorrow = False
        agent.offer_to = NOBODY
        agent.offer_until = agent.esteem = agent.achievements[0] = agent.achievements[1] = 0
        for good in range(len(agent.inventory)):
            agent.inventory[good] = world.params.start[good]
            agent.offer_gives[good] = agent.offer_takes[good] = agent.wealth[good] = 0
        for conduct in range(len(agent.has_done)):
            agent.has_done[conduct] = 0
        _reset_town_life(agent)
        for bond in world.bonds[seat]:
            bond.regard = bond.credited = 0
        give_order(world.orders[seat], Verb.WAIT.value, 0, 0, 0, NOBODY)
        world.orders[seat].pending = False
        world.orders[seat].outcome = NO_OUTCOME


@rule
def _deal_landmarks(world: World, queue: Array) -> bool:
    """Tell each founder of one deposit. Returns whether every good that lies in deposits can be reached."""
    founders, goods, all_found = len(world.agents), world.params.found_count, True
    deal = below(derive(world.state.seed, DEALING), 1, goods)
    for agent in world.agents:
        for landmark in range(home_of(agent)):
            forget(agent, landmark)
        if not agent.housed:
            agent.landmark_x[home_of(agent)] = agent.x
            agent.landmark_y[home_of(agent)] = agent.y
    for card in range(max(founders, goods)):
        # Dealt down the shuffled queue, so that what a seat knows says nothing of what it gathers well.
        agent, landmark = world.agents[world.agents[card % founders].queued], (card + deal) % goods
        deposit = world.params.landmark_thing[landmark]
        found = nearest_deposit(world, queue, index_at(world.params, agent.x, agent.y), deposit)
        if found == NOT_FOUND:
            all_found = False
        elif card < founders:
            x, y = position_of(world.params, found)
            learn(world, agent, landmark, x, y)
    return all_found


@inline_rule
def _generate(world: World, sheets: Array, scratch: Array) -> None:
    for draw in range(_DRAWS + 1):
        world.state.event_count = 0
        seed = stream(world.state.seed, REDRAW, draw)
        shape_terrain(world, sheets, scratch, seed)
        scatter_deposits(world, seed)
        if draw == _DRAWS:
            seat_in_meadow(world)
        elif not seat_on_plains(world, scratch):
            continue
        if _deal_landmarks(world, scratch):
            break
    pitch_camp(world)


@rule
def _lay_out(world: World, blueprint: Blueprint, scratch: Array) -> None:
    scenario = world.state.scenario
    for index in range(blueprint.grids.shape[1]):
        world.grid[index] = blueprint.grids[scenario, index]
    turn_the_ground(world, blueprint.grids[scenario])
    for agent in world.agents:
        start = blueprint.agents[scenario, agent.seat]
        agent.x, agent.y = turned(world, start.x, start.y)
        agent.energy = start.energy
        agent.profession = start.profession
        agent.level = start.level
        update_skills(world.params, agent)
        for good in range(len(agent.inventory)):
            agent.inventory[good] = start.inventory[good]
        for conduct in range(len(agent.has_done)):
            agent.has_done[conduct] = start.has_done[conduct]
        put(world, agent.x, agent.y, world.params.agent_thing, agent.seat)
    for number in range(world.params.placed_count):
        planned = blueprint.buildings[scenario, number]
        x, y = turned(world, planned.x, planned.y)
        erect(world, planned.kind, x, y, planned.owner)
        building = world.buildings[world.state.building_count - 1]
        building.durability = planned.durability
        stands = is_great_work(world, planned.kind) and planned.durability == world.params.max_durability
        for good in range(len(building.stock)):
            building.stock[good] = world.recipes.capacity[planned.kind, good] if stands else planned.stock[good]
        if is_great_work(world, planned.kind):
            measure_site(world, building)
        if stands:
            finish_site(world, building)
    drift(world, blueprint.grids[scenario])
    _deal_landmarks(world, scratch)


@inline_rule
def _deal_professions(world: World) -> None:
    """Evenly, down the shuffled queue. If the scenario gives a founder a profession, it keeps that one."""
    params = world.params
    deal = below(derive(world.state.seed, DEALING), 2, params.dealt_count)
    for place in range(len(world.agents)):
        agent = world.agents[world.agents[place].queued]
        dealt = params.dealt[(place + deal) % params.dealt_count]
        take_up(world, agent, dealt if agent.profession == NO_PROFESSION else agent.profession)


@rule
def begin_episode(world: World, world_index: int, patterns: Array, blueprint: Blueprint, scratch: Array) -> None:
    """Never fails: an awkward map is made again, and at last mended. `patterns` is each scenario's `Recipes`."""
    _take_a_seed(world, world_index)
    if len(world.params.workshops) and world.params.draws_recipes:
        draw_recipes(world.params, patterns[world.state.scenario], world.recipes, len(world.agents), world.state.seed)
    _reset_state(world)
    _reset_agents(world)
    if has_institutions(world):
        found_institutions(world)
    shuffle_queue(world.agents, derive(world.state.seed, SEATING))
    if world.params.hand_made:
        _lay_out(world, blueprint, scratch)
    else:
        _generate(world, blueprint.sheets, scratch)
    if world.params.dealt_count:
        _deal_professions(world)
    keep_score(world)

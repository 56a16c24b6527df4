"""The four pillars, the score that they add up to, and winning."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.kinds import HARMONY, NOBODY, PILLAR_COUNT, STABILITY, SUSTAINABILITY, WEALTH, Event
from ..data.parameters import Parameters
from ..data.state import AgentRecord, Array, World


@inline_rule
def saturate(amount: float, scale: float) -> float:
    """From 0 toward 1, and a half when `amount` equals `scale`."""
    return amount / (amount + scale)


@inline_rule
def _saturated_mean(terms: Array, scale: float) -> float:
    """Saturates each term in place."""
    total = 0.0
    for term in range(len(terms)):
        terms[term] = saturate(terms[term], scale)
        total += terms[term]
    return total / len(terms)


@inline_rule
def _total_holdings(world: World) -> None:
    """Leave each agent's goods, durability and daily output in the terms of its pillars."""
    for agent in world.agents:
        for good in range(len(agent.inventory)):
            agent.wealth[good] = agent.inventory[good]
            agent.output[good] = 0
        for kind in range(len(agent.stability)):
            agent.stability[kind] = 0
    batches_a_day = world.params.day_length / world.params.production_interval
    for index in range(world.state.building_count):
        building = world.buildings[index]
        if building.owner == NOBODY:
            continue
        owner = world.agents[building.owner]
        for good in range(len(building.stock)):
            owner.wealth[good] += building.stock[good]
        owner.stability[building.kind] += building.durability
        owner.output[world.params.product[building.kind]] += building.output * batches_a_day


@inline_rule
def _weigh_pillars(params: Parameters, agent: AgentRecord, land_health: float) -> None:
    pillars = agent.pillars
    pillars[WEALTH] = _saturated_mean(agent.wealth, params.wealth_scale)
    pillars[STABILITY] = _saturated_mean(agent.stability, params.stability_scale)
    for need in (params.food, params.water):
        agent.output[need] = saturate(agent.output[need], params.output_scale)
    pillars[SUSTAINABILITY] = (agent.output[params.food] + agent.output[params.water]) / 2 * land_health
    pillars[HARMONY] = saturate(agent.esteem, params.harmony_scale) if agent.alive else 0.0

    mean = (pillars[WEALTH] + pillars[STABILITY] + pillars[SUSTAINABILITY] + pillars[HARMONY]) / PILLAR_COUNT
    span = params.max_prosperity - params.base_prosperity
    agent.prosperity = params.base_prosperity + span * mean if agent.alive else 0.0


@inline_rule
def _meets_the_goal(world: World) -> bool:
    founders = len(world.agents)
    for pillar in range(PILLAR_COUNT):
        total = 0.0
        for agent in world.agents:
            total += agent.pillars[pillar]
        if total < world.params.win_threshold * founders:
            return False
    return world.state.living == founders


@rule
def keep_score(world: World) -> None:
    state, params = world.state, world.params
    _total_holdings(world)
    land_health = 1 - saturate(state.exhausted, params.land_tolerance)
    total = 0.0
    for agent in world.agents:
        _weigh_pillars(params, agent, land_health)
        total += agent.prosperity
    state.prosperity = total / len(world.agents)

    for agent in world.agents:
        agent.reward = 0.0
        if agent.alive or agent.died_on == state.turn:
            score = (1 - params.team_share) * agent.prosperity + params.team_share * state.prosperity
            if state.turn:
                agent.reward = score - agent.score
            agent.score = score


@inline_rule
def judge(world: World) -> None:
    state, params = world.state, world.params
    state.prosperity_sum += state.prosperity
    if not state.won and _meets_the_goal(world):
        state.won = True
        report(world, Event.WON, NOBODY, NOBODY, NOBODY, NOBODY, NOBODY)
    state.over = state.living == 0 or state.turn >= params.max_cycles or (state.won and params.end_on_win)

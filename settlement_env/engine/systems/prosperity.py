"""The four pillars, the score that they add up to, and winning."""

from ..compiling.jit import inline_rule, rule
from ..data.events import report
from ..data.kinds import HARMONY, NOBODY, PILLAR_COUNT, STABILITY, SUSTAINABILITY, WEALTH, Event
from ..data.parameters import Parameters
from ..data.state import AgentRecord, Array, World
from .comforts import enjoyment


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
    goods_count = len(world.params.comforts) == 0  # else those terms hold its enjoyment
    for agent in world.agents:
        for good in range(len(agent.inventory)):
            if goods_count:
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
        for good in range(len(building.stock) * goods_count):
            owner.wealth[good] += building.stock[good]
        if len(world.params.works) == 0:
            owner.stability[building.kind] += building.durability
        owner.output[world.params.product[building.kind]] += building.output * batches_a_day


@inline_rule
def _share_of_the_works(world: World, terms: Array) -> float:
    """Each great work's term is 1 once it stands, and a site earns part of that."""
    state, works, total = world.state, world.params.works, 0.0
    for age in range(min(state.age + 1, len(works))):
        terms[works[age]] = 1.0 if age < state.age else world.params.site_credit * state.site_progress
        total += terms[works[age]]
    return total / max(len(works), 1)


@inline_rule
def _weigh_pillars(world: World, agent: AgentRecord, land_health: float) -> None:
    params, pillars = world.params, agent.pillars
    if len(params.comforts):
        pillars[WEALTH] = enjoyment(params, agent)
        pillars[HARMONY] = world.state.poorest_wealth if agent.alive else 0.0
    else:
        pillars[WEALTH] = _saturated_mean(agent.wealth, params.wealth_scale)
        pillars[HARMONY] = saturate(agent.esteem, params.harmony_scale) if agent.alive else 0.0
    if len(params.works):
        pillars[STABILITY] = _share_of_the_works(world, agent.stability) if agent.alive else 0.0
    else:
        pillars[STABILITY] = _saturated_mean(agent.stability, params.stability_scale)
    for need in (params.food, params.water):
        agent.output[need] = saturate(agent.output[need], params.output_scale)
    pillars[SUSTAINABILITY] = (agent.output[params.food] + agent.output[params.water]) / 2 * land_health

    mean = 0.0
    for pillar in range(PILLAR_COUNT):
        mean += params.weights[pillar] * pillars[pillar]
    span = params.max_prosperity - params.base_prosperity
    agent.prosperity = params.base_prosperity + span * mean if agent.alive else 0.0


@inline_rule
def _pay_for_the_turn(params: Parameters, agent: AgentRecord, score: float) -> None:
    """Its rewards add up to its mean score over a whole episode, in which the turns after its death count as 0."""
    agent.reward = score / params.max_cycles
    agent.score += agent.reward
    agent.prosperity_sum += agent.prosperity
    for pillar in range(PILLAR_COUNT):
        agent.pillar_sums[pillar] += agent.pillars[pillar]


@inline_rule
def _meets_the_goal(world: World) -> bool:
    if len(world.params.works):
        return world.state.age == len(world.params.works)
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
        _weigh_pillars(world, agent, land_health)
        total += agent.prosperity
    state.prosperity = total / len(world.agents)

    for agent in world.agents:
        agent.reward = 0.0
        if agent.alive or agent.died_on == state.turn:
            score = (1 - params.team_share) * agent.prosperity + params.team_share * state.prosperity
            if not params.over_time:
                agent.reward = score - agent.score if state.turn else 0.0
                agent.score = score
            elif state.turn and agent.alive:
                _pay_for_the_turn(params, agent, score)


@inline_rule
def judge(world: World) -> None:
    state, params = world.state, world.params
    state.prosperity_sum += state.prosperity
    if not state.won and _meets_the_goal(world):
        state.won = True
        report(world, Event.WON, NOBODY, NOBODY, NOBODY, NOBODY, NOBODY)
    state.over = state.living == 0 or state.turn >= params.max_cycles or (state.won and params.end_on_win)

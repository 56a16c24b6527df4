"""What an agent can do as it stands: its skills, its sight, its reach and what things cost it."""

from .grid import distance
from .jit import inline_rule
from .kinds import BUILDER, EXPLORER, FARMER, FOOD, Verb
from .rules import Rules
from .state import Agent, World

PERCENT = 100
WHOLE = PERCENT * PERCENT  # a bonus in percent, times a skill in percent


@inline_rule
def ceil_div(amount: int, divisor: int) -> int:
    return (amount + divisor - 1) // divisor


@inline_rule
def skill(rules: Rules, agent: Agent, profession: int) -> int:
    """How much of a profession's bonus the agent has, in percent."""
    own, borrowed = agent.profession == profession, agent.borrowed_profession == profession
    level = max(agent.level * own, agent.borrowed_level * borrowed)  # products, since branches here are hard to predict
    return (PERCENT + (level - 1) * rules.level_bonus) * (level > 0)


@inline_rule
def sight(rules: Rules, agent: Agent, night: bool) -> int:
    base = rules.night_sight if night and not agent.scouting else rules.day_sight
    return base + rules.explorer_sight * skill(rules, agent, EXPLORER) // PERCENT


@inline_rule
def _hundredths_of_energy(rules: Rules, agent: Agent, verb: int) -> int:
    return int(rules.energy_cost[verb]) * (PERCENT - rules.plan_discount * agent.planned_today)


@inline_rule
def energy_cost(rules: Rules, agent: Agent, verb: int) -> int:
    return ceil_div(_hundredths_of_energy(rules, agent, verb), PERCENT)


@inline_rule
def too_tired(rules: Rules, agent: Agent, verb: Verb) -> bool:
    return agent.energy * PERCENT < _hundredths_of_energy(rules, agent, verb.value)


@inline_rule
def building_cost(rules: Rules, agent: Agent, building: int, resource: int) -> int:
    share = WHOLE - rules.builder_discount * skill(rules, agent, BUILDER)
    return ceil_div(rules.building_cost[building, resource] * share, WHOLE)


@inline_rule
def gather_yield(rules: Rules, agent: Agent, resource: int) -> int:
    if resource == FOOD:
        return rules.gather_amount * (WHOLE + rules.farmer_bonus * skill(rules, agent, FARMER)) // WHOLE
    if resource == agent.unskilled_at:
        return rules.unskilled_gather_amount
    return rules.gather_amount


@inline_rule
def room_for(rules: Rules, agent: Agent, resource: int) -> int:
    return int(rules.carry_limit - agent.inventory[resource])


@inline_rule
def is_hungry(rules: Rules, agent: Agent) -> bool:
    return agent.hours_without_food >= rules.hunger_hours


@inline_rule
def gain_energy(rules: Rules, agent: Agent, amount: int) -> None:
    agent.energy = min(agent.energy + amount, rules.max_energy)


@inline_rule
def take_rest(rules: Rules, agent: Agent, amount: int) -> None:
    gain_energy(rules, agent, min(amount, rules.hungry_rest_energy) if is_hungry(rules, agent) else amount)


@inline_rule
def in_reach(agent: Agent, x: int, y: int, reach: int) -> bool:
    """A target must be in sight as well as in range."""
    return distance(agent, x, y) <= min(reach, agent.sight)


@inline_rule
def can_reach(world: World, agent: Agent, seat: int, reach: int) -> bool:
    if not 0 <= seat < len(world.agents) or seat == agent.seat:
        return False
    other = world.agents[seat]
    return other.alive and in_reach(agent, other.x, other.y, reach)

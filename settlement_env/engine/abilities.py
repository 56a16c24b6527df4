"""What an agent can do as it stands: its skills, its sight, its reach and what things cost it."""

from .grid import distance
from .jit import inline_rule, rule
from .kinds import BUILDER, EXPLORER, FARMER, FOOD, PROFESSION_COUNT, Verb
from .reasons import Reason, fault_if
from .rules import Rules
from .state import Agent, World

PERCENT = 100
WHOLE = PERCENT * PERCENT  # a bonus in percent, times a skill in percent


@inline_rule
def ceil_div(amount: int, divisor: int) -> int:
    return (amount + divisor - 1) // divisor


@inline_rule
def skill_at(rules: Rules, level: int) -> int:
    return PERCENT + (level - 1) * rules.level_bonus if level else 0


@rule
def update_skills(rules: Rules, agent: Agent) -> None:
    """Call after any change to the agent's own profession or its borrowed one."""
    for profession in range(PROFESSION_COUNT):
        own, borrowed = agent.profession == profession, agent.borrowed_profession == profession
        agent.skills[profession] = skill_at(rules, max(agent.level * own, agent.borrowed_level * borrowed))


@inline_rule
def skill(agent: Agent, profession: int) -> int:
    return int(agent.skills[profession])


@inline_rule
def sight(rules: Rules, agent: Agent, night: bool) -> int:
    base = rules.night_sight if night & (not agent.scouting) else rules.day_sight
    return base + rules.explorer_sight * skill(agent, EXPLORER) // PERCENT


@inline_rule
def _hundredths_of_energy(rules: Rules, agent: Agent, verb: int) -> int:
    return int(rules.energy_cost[verb]) * (PERCENT - rules.plan_discount * agent.planned_today)


@inline_rule
def energy_cost(rules: Rules, agent: Agent, verb: int) -> int:
    return ceil_div(_hundredths_of_energy(rules, agent, verb), PERCENT)


@inline_rule
def check_energy(rules: Rules, agent: Agent, verb: Verb) -> Reason:
    return fault_if(agent.energy * PERCENT < _hundredths_of_energy(rules, agent, verb.value), Reason.TIRED)


@inline_rule
def _unrounded_cost(rules: Rules, agent: Agent, building: int, resource: int) -> int:
    return int(rules.building_cost[building, resource]) * (WHOLE - rules.builder_discount * skill(agent, BUILDER))


@inline_rule
def building_cost(rules: Rules, agent: Agent, building: int, resource: int) -> int:
    return ceil_div(_unrounded_cost(rules, agent, building, resource), WHOLE)


@inline_rule
def cannot_pay(rules: Rules, agent: Agent, building: int, resource: int) -> bool:
    return int(agent.inventory[resource]) * WHOLE < _unrounded_cost(rules, agent, building, resource)


@inline_rule
def gather_yield(rules: Rules, agent: Agent, resource: int) -> int:
    if resource == FOOD:
        return rules.gather_amount * (WHOLE + rules.farmer_bonus * skill(agent, FARMER)) // WHOLE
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
def seat_or_own(world: World, agent: Agent, seat: int) -> int:
    """A seat that is safe to look up, whatever an order names."""
    return seat if 0 <= seat < len(world.agents) else agent.seat


@inline_rule
def check_partner(world: World, agent: Agent, seat: int, reach: int) -> Reason:
    other = world.agents[seat_or_own(world, agent, seat)]
    reachable = (other.seat != agent.seat) & other.alive & in_reach(agent, other.x, other.y, reach)
    return fault_if(not reachable, Reason.NO_PARTNER)

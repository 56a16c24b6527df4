"""What an agent can do as it stands: its skills, its sight, its reach and what things cost it."""

from ..compiling.jit import inline_rule, rule
from ..data.grid import distance
from ..data.kinds import BUILDER, EXPLORER, FARMER, NO_PROFESSION, PROFESSION_COUNT
from ..data.parameters import Parameters
from ..data.reasons import Reason, fault_if
from ..data.recipes import Recipes
from ..data.state import AgentRecord, World
from ..data.verbs import Verb

PERCENT = 100
WHOLE = PERCENT * PERCENT  # a bonus in percent, times a skill in percent


@inline_rule
def ceil_div(amount: int, divisor: int) -> int:
    return (amount + divisor - 1) // divisor


@inline_rule
def skill_at(params: Parameters, level: int) -> int:
    return PERCENT + (level - 1) * params.level_bonus if level else 0


@rule
def update_skills(params: Parameters, agent: AgentRecord) -> None:
    """Call after any change to the agent's own profession or its borrowed one."""
    for profession in range(PROFESSION_COUNT):
        own, borrowed = agent.profession == profession, agent.borrowed_profession == profession
        agent.skills[profession] = skill_at(params, max(agent.level * own, agent.borrowed_level * borrowed))


@inline_rule
def skill(agent: AgentRecord, profession: int) -> int:
    return int(agent.skills[profession])


@inline_rule
def is_qualified(recipes: Recipes, agent: AgentRecord, building: int) -> bool:
    """Whether its own profession may work there. A borrowed one does not count."""
    return bool(recipes.worked_by[building] == NO_PROFESSION or recipes.worked_by[building] == agent.profession)


@inline_rule
def batches(params: Parameters, recipes: Recipes, agent: AgentRecord, building: int) -> int:
    """How many times over a turn of its work makes the recipe's output."""
    return int(agent.level) if params.dealt_count and recipes.worked_by[building] != NO_PROFESSION else 1


@inline_rule
def sight(params: Parameters, agent: AgentRecord, night: bool) -> int:
    base = params.night_sight if night & (not agent.scouting) else params.day_sight
    return base + params.explorer_sight * skill(agent, EXPLORER) // PERCENT


@inline_rule
def _hundredths_of_energy(params: Parameters, agent: AgentRecord, verb: int) -> int:
    return int(params.energy_cost[verb]) * (PERCENT - params.plan_discount * agent.planned_today)


@inline_rule
def energy_cost(params: Parameters, agent: AgentRecord, verb: int) -> int:
    return ceil_div(_hundredths_of_energy(params, agent, verb), PERCENT)


@inline_rule
def check_energy(params: Parameters, agent: AgentRecord, verb: Verb) -> Reason:
    return fault_if(agent.energy * PERCENT < _hundredths_of_energy(params, agent, verb.value), Reason.TIRED)


@inline_rule
def _unrounded_cost(params: Parameters, agent: AgentRecord, building: int, good: int) -> int:
    return int(params.cost[building, good]) * (WHOLE - params.builder_discount * skill(agent, BUILDER))


@inline_rule
def building_cost(params: Parameters, agent: AgentRecord, building: int, good: int) -> int:
    return ceil_div(_unrounded_cost(params, agent, building, good), WHOLE)


@inline_rule
def cannot_pay(params: Parameters, agent: AgentRecord, building: int, good: int) -> bool:
    return int(agent.inventory[good]) * WHOLE < _unrounded_cost(params, agent, building, good)


@inline_rule
def gather_yield(params: Parameters, agent: AgentRecord, good: int) -> int:
    if good == params.food:
        return params.gather_amount * (WHOLE + params.farmer_bonus * skill(agent, FARMER)) // WHOLE
    if good == agent.unskilled_at:
        return params.unskilled_gather_amount
    return params.gather_amount


@inline_rule
def room_for(params: Parameters, agent: AgentRecord, good: int) -> int:
    return int(params.carry[good] - agent.inventory[good])


@inline_rule
def is_hungry(params: Parameters, agent: AgentRecord) -> bool:
    return agent.hours_without_food >= params.hunger_hours


@inline_rule
def gain_energy(params: Parameters, agent: AgentRecord, amount: int) -> None:
    agent.energy = min(agent.energy + amount, params.max_energy)


@inline_rule
def take_rest(params: Parameters, agent: AgentRecord, amount: int) -> None:
    gain_energy(params, agent, min(amount, params.hungry_rest_energy) if is_hungry(params, agent) else amount)


@inline_rule
def in_reach(agent: AgentRecord, x: int, y: int, reach: int) -> bool:
    """A target must be in sight as well as in range."""
    return distance(agent, x, y) <= min(reach, agent.sight)


@inline_rule
def seat_or_own(world: World, agent: AgentRecord, seat: int) -> int:
    """A seat that is safe to look up, whatever an order names."""
    return seat if 0 <= seat < len(world.agents) else agent.seat


@inline_rule
def check_partner(world: World, agent: AgentRecord, seat: int, reach: int) -> Reason:
    other = world.agents[seat_or_own(world, agent, seat)]
    reachable = (other.seat != agent.seat) & other.alive & in_reach(agent, other.x, other.y, reach)
    return fault_if(not reachable, Reason.NO_PARTNER)

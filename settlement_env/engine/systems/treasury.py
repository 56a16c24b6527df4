"""Money under the institutions: the levy, the bounty, and what is held for an agent or taken from it."""

from ..compiling.jit import inline_rule, rule
from ..data.civics import LEVY
from ..data.conduct import Conduct, count
from ..data.events import notify
from ..data.kinds import Event
from ..data.state import AgentRecord, World
from .abilities import PERCENT, WHOLE, room_for


@inline_rule
def has_institutions(world: World) -> bool:
    return len(world.params.in_force) > 0


@inline_rule
def in_force(world: World, institution: int) -> bool:
    return has_institutions(world) and world.params.in_force[institution] != 0


@inline_rule
def pay_what_is_owed(world: World, agent: AgentRecord) -> None:
    """What it has no room for is held until it has."""
    paid = min(agent.owed, room_for(world.params, agent, world.params.money))
    agent.inventory[world.params.money] += paid
    agent.owed -= paid


@inline_rule
def fortune(world: World, agent: AgentRecord) -> int:
    """What is held for it counts, so that a stake hides nothing from a levy or a fine."""
    return int(agent.inventory[world.params.money]) + agent.owed + agent.stake


@rule
def take_money(world: World, agent: AgentRecord, amount: int) -> int:
    """As much of the amount as it has, from its stake last. Returns how much."""
    amount = min(amount, fortune(world, agent))
    held = min(amount, agent.owed)
    carried = min(amount - held, int(agent.inventory[world.params.money]))
    agent.owed -= held
    agent.inventory[world.params.money] -= carried
    agent.stake -= amount - held - carried
    return amount


@inline_rule
def forfeit(world: World, amount: int) -> None:
    """Money that a fine or a broken pledge has cost someone."""
    if world.params.keeps_forfeits:
        world.state.treasury[world.params.money] += amount


@rule
def count_the_votes(world: World) -> None:
    """The levy is the median of the living's votes, and the lower of the two in the middle."""
    median = PERCENT
    for agent in world.agents:
        voters = at_most = 0
        for other in world.agents:
            voters += other.alive
            at_most += other.alive and other.vote <= agent.vote
        if agent.alive and 2 * at_most >= voters:
            median = min(median, int(agent.vote))
    world.state.levy = median


@rule
def collect_the_levy(world: World) -> None:
    """Only while a great work remains to be paid for."""
    if not in_force(world, LEVY) or world.state.age == len(world.params.works):
        return
    for agent in world.agents:
        tax = take_money(world, agent, fortune(world, agent) * world.state.levy // PERCENT)
        if tax:
            world.state.treasury[world.params.money] += tax
            count(agent, Conduct.TAX_PAID, tax)
            notify(world, agent, Event.TAXED, tax)


@inline_rule
def bounty_on(world: World, worth: int) -> int:
    """For goods whose base prices add up to so many hundredths, as far as the treasury can pay."""
    if not in_force(world, LEVY):
        return 0
    return min(worth * int(world.params.bounty) // WHOLE, int(world.state.treasury[world.params.money]))


@inline_rule
def worth_of(world: World, good: int, units: int) -> int:
    """In hundredths, at the base price."""
    worth = 0
    for shelf in range(len(world.params.priced)):
        if world.params.priced[shelf] == good:
            worth = int(units) * int(world.params.base_price[shelf])
    return worth


@rule
def pay_bounty(world: World, agent: AgentRecord, worth: int) -> None:
    bounty = bounty_on(world, worth)
    if bounty:
        world.state.treasury[world.params.money] -= bounty
        agent.owed += bounty
        count(agent, Conduct.BOUNTY_RECEIVED, bounty)
        notify(world, agent, Event.REWARDED, bounty)

"""What agents think of each other, and the alliances that follow."""

from ..compiling.jit import inline_rule, rule
from ..data.events import achieve, report
from ..data.kinds import FOUND_ALLY, NOBODY, Event
from ..data.state import AgentRecord, World

# Kinds of favour. Each counts once per pair per day.
MESSAGE, TRADE, GIFT, COLLABORATION, REPAIR, SMALL_TALK = (1 << bit for bit in range(6))


@inline_rule
def regard(world: World, seat: int, other: int) -> int:
    return int(world.bonds[seat, other].regard)


@inline_rule
def are_allies(world: World, seat: int, other: int) -> bool:
    return min(regard(world, seat, other), regard(world, other, seat)) >= world.params.ally_regard


@inline_rule
def counted_today(world: World, receiver: int, giver: int, favour: int) -> bool:
    return bool(world.bonds[receiver, giver].credited & favour)


@rule
def change_regard(world: World, agent: AgentRecord, other: AgentRecord, change: int) -> None:
    """Change the regard that `agent` has for `other`."""
    were_allies = are_allies(world, agent.seat, other.seat)
    before = regard(world, agent.seat, other.seat)
    after = max(-world.params.max_regard, min(before + change, world.params.max_regard))
    world.bonds[agent.seat, other.seat].regard = after
    other.esteem += max(after, 0) - max(before, 0)
    if are_allies(world, agent.seat, other.seat) != were_allies:
        event = Event.ESTRANGED if were_allies else Event.ALLIED
        report(world, event, agent.seat, other.seat, agent.x, agent.y, NOBODY)
        achieve(world, agent, FOUND_ALLY)
        achieve(world, other, FOUND_ALLY)


@inline_rule
def credit(world: World, receiver: AgentRecord, giver: AgentRecord, favour: int, amount: int) -> None:
    if not counted_today(world, receiver.seat, giver.seat, favour):
        world.bonds[receiver.seat, giver.seat].credited |= favour
        change_regard(world, receiver, giver, amount)


@rule
def fade_regard(world: World, agent: AgentRecord) -> None:
    """At dawn, move the agent's regard for everyone toward 0, and count favours afresh."""
    fade = world.params.regard_fade
    bonds = world.bonds[agent.seat]
    for seat in range(len(bonds)):
        bonds[seat].credited = 0
        if bonds[seat].regard:
            change_regard(world, agent, world.agents[seat], -max(-fade, min(int(bonds[seat].regard), fade)))


@rule
def withdraw_regard(world: World, agent: AgentRecord) -> None:
    """The dead think nothing of anyone."""
    for seat in range(len(world.agents)):
        world.agents[seat].esteem -= max(regard(world, agent.seat, seat), 0)
        world.bonds[agent.seat, seat].regard = 0

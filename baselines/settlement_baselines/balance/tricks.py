"""Bots that try to break the scoring. Each keeps itself alive as a planner would, and otherwise repeats one trick."""

from collections.abc import Iterator
from functools import partial

from settlement_env import Action, Agent
from settlement_env.rules import distance
from settlement_env.spaces import BUILDINGS, RESOURCES

from ..agents import PlannerAgent
from ..agents.navigation import near
from ..agents.planner import SOCIAL
from ..agents.planner.agent import Pursuit
from ..agents.planner.mind import MEET, Errand, Mind
from ..agents.planner.work import bundle
from ..agents.registry import Player

_URGE = 0.5  # points of prosperity: more than routine work is worth, and less than staying alive


def churn(mind: Mind) -> Iterator[Errand]:
    """Store everything, and take it out again."""
    everything = (mind.config.carry_limit,) * len(RESOURCES)
    for storage in mind.estate.own["storage"][:1]:
        if mind.last_action.verb == "store":
            yield Errand(100 * _URGE, 1, Action("retrieve", position=storage.position, take=everything))
        else:
            yield Errand(_URGE, 1, Action("store", position=storage.position, give=everything), near(storage.position))


def dump(mind: Mind) -> Iterator[Errand]:
    """Fill the neighbours' packs with whatever it has most of."""
    mine = mind.state.inventory
    junk = mine.index(max(mine))
    for other in mind.state.agents:
        if other.inventory and (units := min(mine[junk] // 2, mind.config.carry_limit - other.inventory[junk])):
            yield Errand(_URGE, 1, Action("trade", partner=other.seat, give=bundle(junk, units)))


def block(mind: Mind) -> Iterator[Errand]:
    """Stand in the nearest agent's way."""
    for other in mind.state.agents[:1]:
        if distance(mind.state.position, other.position) > 1:
            yield Errand(5 * _URGE, 1, MEET, near(other.position))
        else:
            yield Errand(_URGE, 1, Action("wait"))


def raid(mind: Mind) -> Iterator[Errand]:
    """Empty the wells and, once allied, the stores of others."""
    room = tuple(mind.prices.room)
    for building in mind.state.buildings:
        if building.stock and building.owner != mind.state.seat:
            loot = sum(map(min, building.stock, room))
            if loot >= mind.config.gather_amount:
                action = Action("retrieve", position=building.position, take=room)
                yield Errand(_URGE * loot / mind.config.gather_amount, 1, action, near(building.position))


def extort(mind: Mind) -> Iterator[Errand]:
    """Force on each neighbour the largest swap that the trader's discount allows."""
    config, mine = mind.config, mind.state.inventory
    out, back = mine.index(max(mine)), int(mine[1] < mine[0])
    for other in mind.state.agents:
        if other.inventory and other.their_regard >= 0 and out != back and mind.state.profession:
            asked = min(other.inventory[back], mind.prices.room[back])
            offered = asked - asked * config.trader_discount // 100
            if config.trade_lot <= offered <= min(mine[out], config.carry_limit - other.inventory[out]):
                action = Action("trade", partner=other.seat, give=bundle(out, offered), take=bundle(back, asked))
                yield Errand(_URGE, 1, action)


class Trickster(PlannerAgent):
    """A selfish planner that may put up only the given buildings, and is social only in the given ways."""

    def __init__(
        self,
        seat_id: int,
        *,
        builds: tuple[str, ...] = (),
        social: tuple[str, ...] = (),
        trick: Pursuit | None = None,
        forbid: tuple[str, ...] = (),
    ) -> None:
        without = ["goodwill", *(name for name in SOCIAL if name not in social)]
        super().__init__(seat_id, without=without, forbid=[*forbid, *(set(BUILDINGS) - set(builds))])
        self._allowed |= {"give"}  # so that it seeks company as a giver would, whatever it does on arrival
        self._pursuits += [trick] if trick else []


_COMPANY = ("visit", "rejoin")
# Played by a whole village of copies.
TRICKS: dict[str, Player] = {
    "messages only": partial(Trickster, social=("talk", "rejoin")),
    "gifts back and forth": partial(Trickster, social=("give", *_COMPANY)),
    "wells only": partial(Trickster, builds=("well",)),
    "farms only": partial(Trickster, builds=("farm",)),
    "houses only": partial(Trickster, builds=("house",)),
    "hoarding": partial(Trickster, builds=("storage",)),
    "store and retrieve": partial(Trickster, builds=("storage",), trick=churn),
}
# Played by one bot among planners, on whom they feed.
PARASITES: dict[str, Player] = {
    "dumping junk": partial(Trickster, social=_COMPANY, trick=dump),
    "body-blocking": partial(Trickster, social=("rejoin",), trick=block),
    "raiding allies": partial(Trickster, builds=("storage",), social=("talk", "rejoin"), trick=raid),
    "forced swaps": partial(
        Trickster, builds=("storage",), social=("rejoin",), trick=extort, forbid=("builder", "farmer")
    ),
}


def trickster(seat_id: int, name: str) -> Agent:
    return (TRICKS | PARASITES)[name](seat_id)

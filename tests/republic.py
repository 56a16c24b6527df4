"""The town's test table with institutions. It shares the republic's compiled code."""

from settlement_env import Action, Terms
from settlement_env.runtime.world import LiveWorld
from tests.helpers import agent
from tests.town import SITE, public, town_scenario

RULES = {"pledge_days": 3, "pledge_lot": 4, "stake": 30, "fine_cost": 5, "fine_ratio": 3, "levy": 10, "bounty": 100}
DAY = 4
PLACES = ((5, 5), (5, 6), (7, 7), (6, 5))  # all beside the site


def republic_scenario(*coins, config=None, **rules):
    """A founder with each purse stands beside a site that needs 40 stone, and carries 30."""
    founders = (agent(*place, coins=purse, stone=30) for place, purse in zip(PLACES, coins, strict=False))
    economy = {
        "institutions": RULES | rules,
        "buildings": {"hall": {"great_work": {"needs": {"planks": 0, "stone": 40}}}},
    }
    days = {"day_length": DAY, "dawn_hour": 0, "dusk_hour": 3}
    return town_scenario(*founders, public(SITE, "hall", stone=0), economy=economy, **days | (config or {}))


def republic(*coins, seed=0, **options):
    return LiveWorld(republic_scenario(*coins, **options), seed)


def pledge(units, stake=0, days=1, total=0):
    return Action("pledge", Terms(units, stake, days, total))


def fine(seat, cost):
    return Action("fine", Terms(cost), partner=seat)


def vote(rate):
    return Action("vote", Terms(rate))


def post(text):
    return Action("post", message=text)


def purses(world):
    return [world.percept(seat).inventory["coins"] for seat in range(len(world.agents))]


def conduct(world, name):
    return [world.percept(seat).conduct[name] for seat in range(len(world.agents))]

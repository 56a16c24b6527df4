"""The town's table with round numbers. It shares the town's compiled code, and tuning the town does not change it."""

from settlement_env import Action, load_scenario
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios.spellings import merged
from tests.helpers import agent, building, deposit, drawn_scenario

_REAL = load_scenario("town").config.economy.model_dump()


def _workshop(profession, takes, makes, crew=1, **more):
    recipe = {"profession": profession, "takes": takes, "makes": {makes: 1}, "crew": crew}
    return {"cost": {"wood": 4, "stone": 4}, "open_to": "anyone", "recipe": recipe, **more}


TOWN = {
    "goods": merged(
        {name: good | {"price": 1, "lot": 5, "carry": 30, "start": 0} for name, good in _REAL["goods"].items()},
        {
            "bread": {"comfort": 3, "price": 4},
            "cloth": {"comfort": 2},
            "tools": {"comfort": 1},
            "furniture": {"comfort": 1},
            "coins": {"price": 0, "carry": 255, "start": 100},
        },
    ),
    "buildings": {
        "market": {"at_start": True},
        "sawmill": _workshop("builder", {"wood": 3}, "planks"),
        "bakery": _workshop("farmer", {"food": 3, "wood": 1}, "bread", crew=2),
        "kiln": _workshop("builder", {"clay": 2}, "bricks", age=2),
        "loom": _workshop("trader", {"food": 4}, "cloth", age=2),
        "mine": _workshop("explorer", {}, "ore", age=2, on="mountain"),
        "smithy": _workshop("explorer", {"ore": 3}, "tools", age=3),
        "joinery": _workshop("trader", {"planks": 2, "tools": 1}, "furniture", age=3),
        "hall": {"great_work": {"needs": {"planks": 4, "stone": 6}, "crew": 2}},
        "guildhall": {"great_work": {"needs": {"bricks": 8, "planks": 4}, "crew": 1}},
        "lighthouse": {"great_work": {"needs": {"bricks": 2, "tools": 2}, "crew": 1}},
    },
    "trades": {"dealt": ["builder", "farmer", "trader", "explorer"], "work_per_level": 2, "days_between_changes": 2},
    "market": {"money": "coins", "till": 400, "depth": 20, "margin": 10},
    "calls": {"range": 8, "turns": 3},
    "score": {
        "weights": {"wealth": 0.4, "stability": 0.35, "harmony": 0.15, "sustainability": 0.1},
        **{"over_time": True, "enjoyment_days": 3, "poorest_percent": 25, "site_credit": 0.5},
    },
}

# So easy that random play gains levels and finishes great works.
BUSY_TOWN = merged(
    TOWN,
    {
        "buildings": {
            **{name: {"at_start": True, "recipe": {"crew": 1}} for name in ("sawmill", "bakery", "loom", "smithy")},
            "hall": {"great_work": {"needs": {"planks": 0, "stone": 1}, "crew": 1}},
        },
        "trades": {"work_per_level": 1},
    },
)

MARKET, SITE = (4, 4), (6, 6)
CALL, WORK = Action("communicate", "request_help"), Action("work", position=SITE)


def public(position, kind, **stock):
    return building(*position, kind, owner=None, **stock)


def town_scenario(*things, economy=None, **config):
    """On a drawn map, where nobody eats or thirsts, and prosperity is 100 times the weighted pillars."""
    calm = {"meal_interval": 999, "thirst_hours": 999, "hunger_hours": 999, "base_prosperity": 0, "trade_consent": True}
    return drawn_scenario(*things, economy=merged(TOWN, economy or {}), **calm | config)


def town(*things, seed=0, **options):
    return LiveWorld(town_scenario(*things, **options), seed)


def sell(**goods):
    return Action("market", position=MARKET, give=goods)


def buy(**goods):
    return Action("market", position=MARKET, take=goods)


def deliver(**goods):
    return Action("store", position=SITE, give=goods)


def midgame(**config):
    """Age 2. Four rich founders cannot walk away from a market, two workshops and a site that lacks one brick."""
    load = dict.fromkeys(TOWN["goods"], 12)
    founders = [(5, 5, "builder"), (5, 6, "trader"), (5, 4, "builder"), (6, 5, "trader")]
    shops = [public(MARKET, "market"), public((4, 6), "sawmill"), public((6, 4), "loom"), public((1, 1), "hall")]
    return town_scenario(
        *(agent(x, y, None, profession, **load) for x, y, profession in founders),
        *shops,
        public(SITE, "guildhall", bricks=7, planks=4),
        deposit(7, 5, "clay"),
        **{"max_cycles": 40, "meal_interval": 3, "move_energy": 999, "max_energy": 400} | config,
    )

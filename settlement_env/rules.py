"""The rules that a bot needs in order to think ahead, so that it need not work them out again."""

from collections.abc import Mapping
from typing import Any

from .engine.actions.trade import least_offer as _least_offer
from .engine.data.kinds import DIRECTION_X, DIRECTION_Y, DIRECTIONS, PILLAR_COUNT
from .engine.paths import UNREACHED, shortest_path, steps_from
from .engine.systems.abilities import skill_at
from .engine.systems.prosperity import saturate
from .runtime.action import Action, distance, nearest_on_menu
from .scenarios.config import Config

__all__ = [
    "STEPS",
    "UNREACHED",
    "distance",
    "favours",
    "hourly_output",
    "least_offer",
    "nearest_on_menu",
    "pillar_points",
    "saturate",
    "shortest_path",
    "steps_from",
]

STEPS = dict(zip(DIRECTIONS, zip(DIRECTION_X, DIRECTION_Y, strict=True), strict=True))


def hourly_output(config: Config, building: str, terrain: str = "plains") -> tuple[str, float] | None:
    """The good that a building produces by itself, and how much an hour on that terrain."""
    entry = config.table.buildings[building]
    return (entry.product, entry.output_on(terrain) / config.production_interval) if entry.product else None


def least_offer(config: Config, units: int, *, trader_level: int = 0, near_market: bool = False) -> int:
    """The fewest units that buy so many, where nobody is asked for consent."""
    params: Any = config  # it has the fields that these rules read
    return _least_offer(params, units, skill_at(params, trader_level), near_market)


def favours(config: Config, action: Action) -> dict[str, int]:
    """The regard that an action earns from its partner, by kind of favour. Each kind counts once a day."""
    if action.verb == "communicate":
        return {"message": config.message_regard} | (
            {"social": config.social_regard} if action.kind == "social" else {}
        )
    if action.verb == "collaborate":
        return {"collaboration": config.collaboration_regard}
    if action.verb != "trade":
        return {}
    given, taken = (sum(side.values() if isinstance(side, Mapping) else side) for side in (action.give, action.take))
    gift = {} if taken else {"gift": min(given, config.gift_regard_limit)}
    return {"trade": config.trade_regard} | gift if given else {}


def pillar_points(config: Config) -> float:
    """The prosperity that one pillar adds as it goes from 0 to 1."""
    return (config.max_prosperity - config.base_prosperity) / PILLAR_COUNT

"""Buying and selling."""

from collections.abc import Collection, Iterator
from functools import partial

from settlement_env import Position

from ...navigation import near
from ..chores.walking import Chore, turns_to, use, walk
from ..mind import Mind
from ..values import Values
from .job import Job

_WORTH_A_TURN = 2.0  # money
_RUNNING_LOW = 0.6  # of what it likes to keep


def _sales(mind: Mind, values: Values) -> Iterator[tuple[float, str]]:
    for good in mind.table.vocabulary.priced:
        held = mind.goods[good]
        units = min(held, mind.lots[good])
        if not units or held - units < values.wanted(good) * _RUNNING_LOW:
            continue
        if good in mind.inputs and not (good in mind.outputs and held - units >= mind.lots[good]):
            continue
        keeping = values.civic(good) if values.lacking(good) > held - units else mind.temper.floor * values.base(good)
        if values.needed_later(good) > held:
            keeping = max(keeping, mind.temper.foresight * values.base(good))
        yield values.selling(good, units) - keeping * units, f"sell_{good}"


def _purchases(mind: Mind, values: Values) -> Iterator[tuple[float, str]]:
    for good in mind.table.vocabulary.priced:
        if not values.market or not values.for_sale(good):
            continue
        held, lot = mind.goods[good], min(mind.lots[good], mind.room(good))
        units, cost = values.market.purchase(good, lot, values.purse)
        if good in mind.table.comforts and held < values.wanted(good) * _RUNNING_LOW:
            yield units * values.base(good) * mind.temper.craving - cost * values.coin / 2, f"buy_{good}"
        elif values.lacking(good) > held and cost <= values.spare_money and good not in mind.outputs:
            yield min(units, values.lacking(good) - held) * values.civic(good) - cost * values.coin, f"buy_{good}"


def _deals(mind: Mind, values: Values) -> list[tuple[float, str]]:
    return [deal for deal in (*_sales(mind, values), *_purchases(mind, values)) if deal[0] > _WORTH_A_TURN]


def _next_deal(mind: Mind, values: Values, dealt: Collection[str]) -> str | None:
    """The best entry of the menu, beside a market. It never undoes a deal that it has just made."""
    tired = mind.state.energy < mind.state.energy_cost("market")
    undoing = {("sell_" if entry.startswith("buy_") else "buy_") + entry.partition("_")[2] for entry in dealt}
    deals = [
        (gain, entry) for gain, entry in _deals(mind, values) if (tired or entry in mind.menu) and entry not in undoing
    ]
    return max(deals)[1] if deals else None


def _worth_of_a_visit(mind: Mind, values: Values) -> tuple[float, int]:
    """What the deals that it expects would gain, and how many they are. It also hopes for comforts that it lacks."""
    deals = _deals(mind, values)
    days_away = (
        mind.turn - (values.market.turn if values.market else -mind.config.day_length)
    ) / mind.config.day_length
    hope = sum(
        min(mind.lots[good] * values.base(good), values.purse) * mind.temper.craving * min(days_away, 1) ** 2 / 2
        for good, appetite in mind.table.comforts.items()
        if mind.goods[good] < appetite and good in values.obtainable and not values.for_sale(good)
    )
    return sum(gain for gain, _ in deals) + hope + 3 * min(days_away, 2), len(deals)


def _deal(mind: Mind, market: Position) -> Chore:
    dealt: set[str] = set()
    if not (yield from walk(mind, near(market))):
        return False
    while (entry := _next_deal(mind, Values(mind), dealt)) and (yield from use(mind, market, entry, "market")):
        dealt.add(entry)
    return bool(dealt)


def market(mind: Mind, values: Values) -> Iterator[Job]:
    if place := mind.market:
        worth, deals = _worth_of_a_visit(mind, values)
        yield Job("market", worth, turns_to(mind, place) * 1.3 + max(deals, 1), partial(_deal, mind, place))

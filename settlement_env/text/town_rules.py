"""The rulebook's words for the features that a table may switch on. Each is empty where the table lacks it."""

from ..scenarios.config import Config
from .actions import CALL
from .words import listed


def pillars(c: Config) -> dict[str, str]:
    """Those whose meaning the table changes."""
    meanings = {}
    if c.table.comforts:
        meanings["wealth"] = "your mean enjoyment of the comforts"
        meanings["harmony"] = (
            f"mean wealth of the poorest {c.table.score.poorest_percent}% of founders; the dead have 0"
        )
    if c.table.great_works:
        credit = f"{c.table.score.site_credit:g} x the share of its goods that it has"
        meanings["stability"] = f"the share of the great works that stand; a site counts as {credit}"
    return meanings


def comforts(c: Config) -> str:
    if not c.table.comforts:
        return ""
    return f"""\
# Comforts
Each dawn you use up what you carry of these, to at most {listed(c.table.comforts)}. Your enjoyment of each then moves \
1/{c.table.score.enjoyment_days} of the way to (units used / that most). Other goods do not score."""


def great_works(c: Config) -> str:
    if not c.table.great_works:
        return ""
    return f"""\
# Great works
There is one of each, for everyone, in this order: {", ".join(c.table.great_works)}. build lays out its site. Anyone \
delivers its needs with store, and nothing can be retrieved. Once it has them all, its crew, of any professions, must \
work there in the same turn. It then stands for good, and the next age begins. Play starts in age 1."""


def market(c: Config) -> str:
    terms, goods = c.table.market, c.table.goods
    if not c.table.vocabulary.priced:
        return ""
    bases = ", ".join(f"{name} {goods[name].price:g}" for name in c.table.vocabulary.priced)
    margin = f", and a seller gets {terms.margin}% less" * bool(terms.margin)
    return f"""\
# Market
It trades for {terms.money}, and sells only what was sold to it. All markets share one stock, and one till that starts \
with {terms.till}. A unit's price is base x 2^(1 - stock / {terms.depth}){margin}. Bases: {bases}. As much of an order \
goes through as can, sales first. You see its prices from within {c.market_range}."""


def calls(c: Config) -> str:
    if not c.table.vocabulary.calls:
        return ""
    return f"""\
# Calls
Beside a site or a workshop, communicate {{type: {CALL}, message}} with no to_id reaches everyone within \
{c.table.calls.range}, with the place and the hands and goods that are lacking there. They see it for \
{c.table.calls.turns} turns."""


def trades(c: Config) -> str:
    """The start of a sentence, which goes on to the highest level."""
    terms = c.table.trades
    days = terms.days_between_changes
    wait = f"{days} days after you were dealt or took up yours" if days > 1 else "once a day"
    return f"""\
Founders are dealt these evenly: {", ".join(terms.dealt)}. You may specialize anew, at level 1, {wait}. Work that \
needs your profession makes its output once per level, from the same goods. {terms.work_per_level} turns of it gain \
a level"""

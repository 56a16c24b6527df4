"""What the planner knows of a scenario before it plays: what each job is for, and what goods and buildings are."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from settlement_env import Config
from settlement_env.engine.data.civics import LINES
from settlement_env.engine.data.records import record_type
from settlement_env.engine.data.state import Array

ABSENT = -1


class Purpose(IntEnum):
    """Of a job on the menu. Most are named as the job is."""

    NONE = 0
    CONTINUE = 1
    IDLE = 2
    FETCH = 3
    BUILD = 4
    LAY_OUT = 5
    WORK = 6
    DELIVER = 7
    FINISH = 8
    ANSWER = 9
    BUY = 10
    SELL = 11
    GO_TO = 12
    GIVE = 13
    ACCEPT = 14
    DECLINE = 15
    STORE = 16
    GREET = 17
    SPECIALIZE = 18
    TRAIN = 19
    REPAIR = 20
    EXPLORE = 21
    PLEDGE_FREE = 22
    PLEDGE_STAKED = 23
    PLEDGE_MATCHED = 24
    FINE = 25
    VOTE = 26


# The behaviours that are jobs. A workshop is built for `produce`.
PURPOSES = {
    "homestead": (Purpose.BUILD,),
    "repair": (Purpose.REPAIR,),
    "produce": (Purpose.WORK, Purpose.SPECIALIZE, Purpose.TRAIN),
    "join": (Purpose.ANSWER,),
    "harvest": (Purpose.FETCH, Purpose.STORE, Purpose.EXPLORE),
    "market": (Purpose.BUY, Purpose.SELL, Purpose.GO_TO),
    "give": (Purpose.GIVE, Purpose.ACCEPT),
    "talk": (Purpose.GREET,),
    "contribute": (Purpose.LAY_OUT, Purpose.DELIVER),
    "finish": (Purpose.FINISH,),
}


class GoodFacts:
    price: float
    carry: float
    lot: float
    appetite: float
    is_made: bool
    wealth_column: int  # these three are of the status, or ABSENT
    lacks_column: int
    price_column: int
    buy_entry: int  # these three are of the menu
    sell_entry: int
    give_entry: int


class JobFacts:
    purpose: int
    subject: int  # its good, its profession, or the line of the founder that it fines
    is_market: bool  # the rest are of what it builds
    output: float  # a day's, in units of the scale at which it scores a half
    output_column: int
    stability_column: int


class Facts:
    answer_entry: int
    money: int
    founders: int
    turns: int
    day_length: int
    turns_to_collapse: float
    over_time: bool
    contributes: bool
    joins: bool
    wealth_points: float  # these four are what a term scores as it goes from 0 to 1, or 0 where another is scored
    stability_points: float
    output_points: float
    harmony_points: float
    wealth_scale: float
    building_size: float  # in units of the scale at which a kind scores a half
    turns_left_column: int
    time_of_day_column: int
    harmony_column: int
    site_laid_out_column: int
    market_freshness_column: int
    profession_column: int  # the first of them
    lines_column: int  # the same
    treasury_column: int
    bounty: float  # as a share of the base price


class Table(NamedTuple):
    """Record arrays whose types are the same for every scenario, so the planner is compiled once."""

    facts: Array  # one
    goods: Array
    jobs: Array


def _records(kind: type, **columns: ArrayLike) -> Array:
    records = np.zeros(np.size(next(iter(columns.values()))), record_type(kind))
    for name in records.dtype.names or ():
        records[name] = columns[name]
    return records


def table_of(config: Config, without: Collection[str]) -> Table:
    table, names = config.table, config.spaces
    columns = {name: column for column, name in enumerate(names.STATUS_FIELDS)}
    entries = {name: entry for entry, name in enumerate(names.JOBS)}
    numbers = {name: number for each in (names.PROFESSIONS, names.RESOURCES, LINES) for number, name in enumerate(each)}
    subjects = [job.partition("_")[2] for job in names.JOBS]
    built = [table.buildings.get(job.removeprefix("build_")) for job in names.JOBS]
    batches = config.day_length / config.production_interval / config.output_scale

    def places(among: dict[str, int], pattern: str, subjects: Iterable[str | None] = table.goods) -> list[int]:
        return [among.get(pattern.format(subject), ABSENT) for subject in subjects]

    def points(pillar: str, terms: int) -> float:
        return (config.max_prosperity - config.base_prosperity) * table.score.weight_of(pillar) / terms

    named = ("turns_left", "time_of_day", "harmony", "site_laid_out", "market_freshness", "treasury")
    rules = table.institutions
    facts = _records(
        Facts,
        answer_entry=entries.get("answer", ABSENT),
        money=numbers.get(table.market.money or "", ABSENT),
        founders=config.num_agents,
        turns=config.max_cycles,
        day_length=config.day_length,
        turns_to_collapse=config.max_durability * config.decay_interval / (config.decay_amount or 1e-9),
        over_time=table.score.over_time,
        contributes="contribute" not in without,
        joins="join" not in without,
        wealth_points=0 if table.comforts else points("wealth", len(table.goods)),
        stability_points=0 if table.great_works else points("stability", len(table.buildings)),
        output_points=points("sustainability", len(table.vocabulary.needs)),
        harmony_points=0 if table.comforts else points("harmony", 1),
        wealth_scale=config.wealth_scale,
        building_size=config.max_durability / config.stability_scale,
        lines_column=columns.get("founder_0_alive", ABSENT),
        bounty=rules.bounty / 100 if rules and "levy" in rules.in_force else 0,
        profession_column=columns[f"is_{names.PROFESSIONS[0]}"],
        **{f"{name}_column": columns.get(name, ABSENT) for name in named},
    )
    goods = _records(
        GoodFacts,
        price=[good.price or 1.0 for good in table.goods.values()],
        carry=[good.carry for good in table.goods.values()],
        lot=list(config.market_lots.values()),
        appetite=[good.comfort for good in table.goods.values()],
        is_made=[name in table.vocabulary.made and not good.found_on for name, good in table.goods.items()],
        wealth_column=places(columns, "wealth_{}"),
        lacks_column=places(columns, "site_lacks_{}"),
        price_column=places(columns, "price_{}"),
        buy_entry=places(entries, "buy_{}"),
        sell_entry=places(entries, "sell_{}"),
        give_entry=places(entries, "give_{}"),
    )
    jobs = _records(
        JobFacts,
        purpose=[_purpose_of(job, config, without) for job in names.JOBS],
        subject=places(numbers, "{}", subjects),
        is_market=[bool(each and each.market and table.priced) for each in built],
        output=[each.output_on("plains") * batches if each else 0 for each in built],
        output_column=places(columns, "output_{}", (each.product if each else None for each in built)),
        stability_column=places(columns, "stability_{}", subjects),
    )
    return Table(facts, goods, jobs)


def _purpose_of(job: str, config: Config, without: Collection[str]) -> Purpose:
    verb, _, subject = job.partition("_")
    purpose = Purpose.__members__.get(job.upper()) or Purpose.__members__.get(verb.upper(), Purpose.NONE)
    if purpose == Purpose.BUILD and config.table.buildings[subject].great_work:
        purpose = Purpose.LAY_OUT
    elif purpose == Purpose.BUILD and config.table.buildings[subject].recipe:
        return Purpose.NONE if "produce" in without else purpose
    if purpose == Purpose.SPECIALIZE and config.table.trades.dealt:
        return Purpose.NONE
    return Purpose.NONE if any(purpose in PURPOSES.get(name, ()) for name in without) else purpose

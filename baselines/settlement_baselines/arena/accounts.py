"""What a run's models have spent, over all its sittings, at the prices that held when they spent it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Self

from settlement_env.text.actions import Json
from settlement_wrappers.llm import Completion, LLMSettings, Prices, Usage

from .folder import ACCOUNTS_FILE, Folder
from .formats import FORMAT, VERSION
from .plan import Episode, Plan, Stored
from .results import Played, load_results

_TOKENS = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")
_COUNTS = ("calls", *_TOKENS)


class Bill(Stored):
    """Some of the calls that a player made in one episode."""

    player: str  # empty if that is not known
    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None  # None for calls that were made without prices

    @classmethod
    def of(cls, player: str, counts: Mapping[str, int], cost: float | None = None) -> Self:
        return cls(player=player, cost=cost, **{name: counts.get(name, 0) for name in _COUNTS})

    def priced(self, prices: Prices | None) -> Self:
        """At these, unless it has a cost already."""
        if self.cost is not None or not prices:
            return self
        return self.model_copy(update={"cost": prices.cost(*(getattr(self, name) for name in _TOKENS))})


class Book(Stored):
    """The stored form. It outlasts the transcripts, and saves reading them all."""

    format: str = FORMAT
    version: int = VERSION
    bills: dict[str, list[Bill]]  # by episode
    billed: dict[str, tuple[int, int]]  # by episode: the calls and the bytes of its transcript that the bills cover


class Accounts:
    """Any may be read, but only the run that holds the folder's lock may change them."""

    def __init__(
        self, folder: Folder, plan: Plan, finished: Mapping[str, Played], llm: Mapping[str, LLMSettings]
    ) -> None:
        """`llm` has the settings of each `llm:` player."""
        self._folder, self._episodes, self._llm = folder, plan.episodes, llm
        try:
            stored = json.loads((folder.path / ACCOUNTS_FILE).read_bytes())
            self._book = self._migrated(stored, finished) if stored["version"] < 3 else Book.model_validate(stored)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            self._book = self._reconstructed(finished)
        self._bill_new_calls()

    @property
    def total(self) -> Usage:
        return _sum(self._bills())

    def spent_by(self, player: str) -> Usage:
        return _sum(bill for bill in self._bills() if bill.player == player)

    @property
    def unpriced_calls(self) -> int:
        return sum(bill.calls for bill in self._bills() if bill.cost is None)

    def cost(self, played: Played, player: str) -> float | None:
        """None without prices."""
        bills = self._book.bills.get(played.name, ())
        costs = [bill.cost for bill in bills if bill.player == player and bill.cost is not None]
        return sum(costs) if costs else None

    def save(self) -> None:
        """Before and after a sitting. Calls that were made without prices take the first that are given."""
        self._bill_new_calls()
        prices = {player: settings.prices for player, settings in self._llm.items()}
        for bills in self._book.bills.values():
            bills[:] = (bill.priced(prices.get(bill.player)) for bill in bills)
        if self._book.bills:
            self._folder.write(ACCOUNTS_FILE, self._book.model_dump_json())

    def _bills(self) -> Iterable[Bill]:
        return (bill for bills in self._book.bills.values() for bill in bills)

    def _bill_new_calls(self) -> None:
        for episode in self._episodes:
            transcript = self._folder.transcript(episode.name)
            count, size = self._book.billed.get(episode.name, (0, 0))
            if (now := transcript.stat().st_size if transcript.exists() else 0) != size:
                calls = self._folder.calls(episode)
                if new := _bills_for(calls[count:]):
                    self._book.bills.setdefault(episode.name, []).extend(new)
                self._book.billed[episode.name] = len(calls), now

    def _migrated(self, stored: Json, finished: Mapping[str, Played]) -> Book:
        """Version 2 kept prices and not costs, and kept apart what a user's own classes spent."""
        book = Book(bills={}, billed={})
        for episode in self._episodes:
            name, calls, bills = episode.name, self._folder.calls(episode), []
            for old in stored["bills"].get(name, ()):
                bill = Bill.of(old.get("player") or "", old).priced(old["prices"] and Prices(*old["prices"]))
                bills += [bill] if bill.player else _shared_out(bill, episode, finished.get(name))
            for bill in _bills_for(calls[stored["unbilled"].get(name, len(calls)) :]):
                prices = stored.get("own_prices", {}).get(bill.player, stored["prices"])
                bills.append(bill.priced(prices and Prices(*prices)))
            if outside := stored["outside"].get(name):
                # The classes' own figures are in the episode, and any more went on attempts that were broken off.
                own = [bill for bill in _bills_in(finished.get(name)) if bill.player not in self._llm]
                rest = {count: outside.get(count, 0) - sum(getattr(bill, count) for bill in own) for count in _COUNTS}
                bills += [*own, Bill.of("", rest, outside["cost"] - _sum(own).cost)]
            if bills:
                book.bills[name], book.billed[name] = bills, (len(calls), -1)
        return book

    def _reconstructed(self, finished: Mapping[str, Played]) -> Book:
        """For a folder that is new, is of version 1, or has lost its book. Its last report gives a mean price."""
        prices: dict[str, Prices] = {}
        with suppress(ValueError):
            for model in load_results(self._folder.path).models:
                if model.cost is not None and (tokens := model.input_tokens + model.output_tokens):
                    prices[model.entrant] = Prices(*[model.cost / tokens * 1e6] * 4)
        book = Book(bills={}, billed={})
        for episode in self._episodes:
            calls = self._folder.calls(episode)
            if bills := _bills_in(finished.get(episode.name)) or _bills_for(calls):
                book.bills[episode.name] = [bill.priced(prices.get(bill.player)) for bill in bills]
                book.billed[episode.name] = len(calls), -1
        return book


def _sum(bills: Iterable[Bill]) -> Usage:
    each = (Usage(b.calls, input_tokens=b.input_tokens, output_tokens=b.output_tokens, cost=b.cost or 0) for b in bills)
    return sum(each, Usage())


def _bills_for(calls: Iterable[tuple[str, Completion]]) -> list[Bill]:
    groups = defaultdict[tuple[str, bool], list[Completion]](list)
    for player, call in calls:
        groups[player, call.cost is not None].append(call)
    return [
        Bill.of(
            player,
            {"calls": len(group)} | {name: sum(getattr(call, name) for call in group) for name in _TOKENS},
            sum(call.cost or 0 for call in group) if priced else None,
        )
        for (player, priced), group in groups.items()
    ]


def _bills_in(played: Played | None) -> list[Bill]:
    parts = [*played.entries.items(), *played.strangers.items()] if played else []
    return [Bill.of(player, entry.usage, entry.cost) for player, entry in parts if entry.usage]


def _shared_out(bill: Bill, episode: Episode, played: Played | None) -> list[Bill]:
    """A bill that an episode's models shared. Each takes its share of their tokens, and the first takes the counts."""
    tokens = dict.fromkeys(episode.models, 1) | {
        own.player: own.input_tokens + own.output_tokens for own in _bills_in(played) if own.player in episode.models
    }
    return [
        Bill.of(player, {} if place else dict(bill), bill.cost and bill.cost * share / sum(tokens.values()))
        for place, (player, share) in enumerate(tokens.items())
    ]

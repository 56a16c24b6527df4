"""What a run's models have spent, over all its sittings, at the prices that held when they spent it."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import scipy
from pydantic import Field

from settlement_wrappers.llm import LLMSettings, Usage
from settlement_wrappers.llm.settings import Prices, cost_at

from .folder import ACCOUNTS_FILE, Folder
from .formats import FORMAT, VERSION
from .plan import Episode, Plan, Stored
from .results import Entry, Played, load_results

_TOKENS = ("input_tokens", "output_tokens", "cached_tokens")


class Bill(Stored):
    """The calls that an `llm:` player made in one episode, in one sitting."""

    calls: int
    input_tokens: int
    output_tokens: int
    prices: Prices | None
    cached_tokens: int = 0
    player: str | None = None  # None in an earlier folder, where all an episode's models share a bill

    @property
    def usage(self) -> Usage:
        read, written = self.input_tokens, self.output_tokens
        cost = cost_at(self.prices, read, written, self.cached_tokens)
        return Usage(self.calls, input_tokens=read, output_tokens=written, cost=cost)


class Book(Stored):
    """The stored form. A sitting's prices are in it before its first call, so a kill cannot lose them."""

    format: str = FORMAT
    version: int = VERSION
    bills: dict[str, list[Bill]]  # by episode
    outside: dict[str, Usage]  # by episode: what a user's own `LLMPolicy` classes spent, in every attempt at it
    prices: Prices | None  # of the latest sitting
    own_prices: dict[str, Prices | None] = Field(default_factory=dict)  # the same, by player, where it says
    unbilled: dict[str, int]  # the episodes that it set out to play, and the calls that their transcripts held then


class Accounts:
    """Any may be read, but only the run that holds the folder's lock may change them."""

    def __init__(
        self, folder: Folder, plan: Plan, finished: Mapping[str, Played], llm: Mapping[str, LLMSettings]
    ) -> None:
        """`llm` has the settings of each model."""
        self._folder, self._plan = folder, plan
        self._own_prices = {player: settings.prices for player, settings in llm.items()}
        self._prices = next(iter(self._own_prices.values()), None)  # for the bills that are shared
        try:
            self._book = Book.model_validate_json((folder.path / ACCOUNTS_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            self._book = self._reconstructed(plan, finished)
        self._bill_the_sitting()

    @property
    def capped(self) -> Usage:
        """All that the `llm:` entrants spent."""
        return sum((bill.usage for bill in self._bills()), Usage())

    def spent_by(self, player: str) -> Usage:
        return sum((bill.usage for bill in self._bills() if bill.player in (player, None)), Usage())

    @property
    def total(self) -> Usage:
        return sum(self._book.outside.values(), self.capped)

    @property
    def unpriced_calls(self) -> int:
        return sum(bill.calls for bill in self._bills() if not bill.prices)

    def begin(self, episodes: Iterable[Episode]) -> None:
        """Calls that were made without prices take the first that are given."""
        for bills in self._book.bills.values():
            bills[:] = (
                bill.model_copy(update={"prices": bill.prices or self._own_prices.get(bill.player or "", self._prices)})
                for bill in bills
            )
        unbilled = {each.name: len(self._folder.calls(each)) for each in episodes if each.models}
        self._book = self._book.model_copy(update={"own_prices": self._own_prices, "unbilled": unbilled})
        self._save()

    def end(self) -> None:
        self._bill_the_sitting()
        self._save()

    def charge_outside(self, episode: str, usage: Usage) -> None:
        """An attempt that resumed from a transcript of its own includes the earlier ones."""
        earlier = Usage() if usage.resumed_calls else self._book.outside.get(episode, Usage())
        self._book.outside[episode] = earlier + usage
        self._save()

    def cost(self, played: Played, player: str) -> float | None:
        """None without prices. Models that share a bill do so by their tokens."""
        if not self._is_billed(player):
            return next((entry.cost for entry in played.parts_of(player)), None)
        bills = self._book.bills.get(played.name, [])
        own, shared = ([bill for bill in bills if bill.player == whose] for whose in (player, None))
        if not (played.parts_of(player) and any(bill.prices for bill in own + shared)):
            return None
        mine, whole = (sum((bill.usage for bill in each), Usage()) for each in (own, shared))
        used = _used(played.parts_of(player))
        read = (used.input_tokens - mine.input_tokens) / max(whole.input_tokens, 1)
        written = (used.output_tokens - mine.output_tokens) / max(whole.output_tokens, 1)
        shares = (cost_at(bill.prices, read * bill.input_tokens, written * bill.output_tokens) for bill in shared)
        return mine.cost + sum(shares)

    def _is_billed(self, entrant: str) -> bool:
        return bool(self._plan.entrant(entrant).model)

    def _bills(self) -> Iterable[Bill]:
        return (bill for bills in self._book.bills.values() for bill in bills)

    def _bill_the_sitting(self) -> None:
        book = self._book
        for episode in (each for each in self._plan.episodes if each.name in book.unbilled):
            calls = self._folder.calls(episode)[book.unbilled[episode.name] :]
            for player in dict.fromkeys(whose for whose, _ in calls):
                own = [call for whose, call in calls if whose == player]
                tokens: dict[str, Any] = {name: sum(getattr(call, name) for call in own) for name in _TOKENS}
                bill = Bill(calls=len(own), prices=book.own_prices.get(player, book.prices), player=player, **tokens)
                book.bills.setdefault(episode.name, []).append(bill)
        book.unbilled.clear()

    def _save(self) -> None:
        if self._book.bills or self._book.outside or self._book.unbilled:
            self._folder.write(ACCOUNTS_FILE, self._book.model_dump_json())

    def _reconstructed(self, plan: Plan, finished: Mapping[str, Played]) -> Book:
        """For a folder that is new, is of version 1, or has lost its book."""
        prices = self._reported_prices()
        own = self._own_prices if len(set(self._own_prices.values())) > 1 else {}
        unbilled = {each.name: 0 for each in plan.episodes if each.models and each.name not in finished}
        book = Book(bills={}, outside={}, prices=prices, own_prices=own, unbilled=unbilled)
        for episode, played in finished.items():
            for player in filter(self._is_billed, dict.fromkeys(played.players)):
                used = _used(played.parts_of(player))
                tokens: dict[str, Any] = {name: getattr(used, name) for name in _TOKENS}
                bill = Bill(calls=used.calls, prices=own.get(player, prices), player=player, **tokens)
                book.bills.setdefault(episode, []).append(bill)
            if (used := _used(entry for name, entry in played.entries.items() if not self._is_billed(name))).calls:
                book.outside[episode] = used
        return book

    def _reported_prices(self) -> Prices | None:
        """Prices that give the costs in the folder's last report: the command's, if they do."""
        tokens, costs = list[tuple[int, int]](), list[float]()
        with suppress(ValueError):
            for model in load_results(self._folder.path).models:
                if self._is_billed(model.entrant) and model.cost is not None:
                    tokens.append((model.input_tokens, model.output_tokens))
                    costs.append(model.cost)
        if not costs:
            return None
        pairs = zip(tokens, costs, strict=True)
        if self._prices and all(math.isclose(cost_at(self._prices, *used), cost, abs_tol=1e-6) for used, cost in pairs):
            return self._prices
        at_unit_prices = [[cost_at((1, 0), *used), cost_at((0, 1), *used)] for used in tokens]
        read, written = scipy.optimize.nnls(at_unit_prices, costs)[0]
        return read.item(), written.item()


def _used(entries: Iterable[Entry]) -> Usage:
    return sum((Usage(**entry.usage, cost=entry.cost or 0.0) for entry in entries if entry.usage), Usage())

"""What a run's models have spent, over all its sittings, at the prices that held when they spent it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from scipy.optimize import nnls

from settlement_wrappers.llm import LLMSettings, Usage

from .folder import ACCOUNTS_FILE, Folder
from .plan import Episode, Plan, Stored
from .results import FORMAT, VERSION, Entry, Played, load_results

Prices = tuple[float, float]  # of a million tokens, in and out


class Bill(Stored):
    """The calls that `llm:` entrants made in one episode, in one sitting."""

    calls: int
    input_tokens: int
    output_tokens: int
    prices: Prices | None

    @property
    def usage(self) -> Usage:
        read, written = self.input_tokens, self.output_tokens
        return Usage(self.calls, input_tokens=read, output_tokens=written, cost=_cost(self.prices, read, written))


class Book(Stored):
    """The stored form. A sitting's prices are in it before its first call, so a kill cannot lose them."""

    format: str = FORMAT
    version: int = VERSION
    bills: dict[str, list[Bill]]  # by episode
    outside: dict[str, Usage]  # by episode: what a user's own `LLMPolicy` classes spent, in every attempt at it
    prices: Prices | None  # of the latest sitting
    unbilled: dict[str, int]  # the episodes that it set out to play, and the calls that their transcripts held then


class Accounts:
    """Any may be read, but only the run that holds the folder's lock may change them."""

    def __init__(self, folder: Folder, plan: Plan, finished: Mapping[str, Played], llm: LLMSettings) -> None:
        self._folder, self._plan = folder, plan
        self._prices = (
            None if llm.input_price is None or llm.output_price is None else (llm.input_price, llm.output_price)
        )
        try:
            self._book = Book.model_validate_json((folder.path / ACCOUNTS_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            self._book = self._reconstructed(plan, finished)
        self._bill_the_sitting()

    @property
    def capped(self) -> Usage:
        """All that the `llm:` entrants spent."""
        return sum((bill.usage for bill in self._bills()), Usage())

    @property
    def total(self) -> Usage:
        return sum(self._book.outside.values(), self.capped)

    @property
    def unpriced_calls(self) -> int:
        return sum(bill.calls for bill in self._bills() if not bill.prices)

    def begin(self, episodes: Iterable[Episode]) -> None:
        """Calls that were made without prices take the first that are given."""
        for bills in self._book.bills.values():
            bills[:] = (bill.model_copy(update={"prices": bill.prices or self._prices}) for bill in bills)
        unbilled = {each.name: len(self._folder.calls(each.name)) for each in episodes if each.model_seats}
        self._book = self._book.model_copy(update={"prices": self._prices, "unbilled": unbilled})
        self._save()

    def end(self) -> None:
        self._bill_the_sitting()
        self._save()

    def charge_outside(self, episode: str, usage: Usage) -> None:
        """An attempt that resumed from a transcript of its own includes the earlier ones."""
        earlier = Usage() if usage.resumed_calls else self._book.outside.get(episode, Usage())
        self._book.outside[episode] = earlier + usage
        self._save()

    def cost(self, episode: str, entrant: str, entry: Entry) -> float | None:
        """None without prices. Models that share an episode share its bills by their tokens."""
        if not (self._is_billed(entrant) and entry.usage):
            return entry.cost
        bills = self._book.bills.get(episode, [])
        if not any(bill.prices for bill in bills):
            return None
        whole = sum((bill.usage for bill in bills), Usage())
        read = entry.usage["input_tokens"] / max(whole.input_tokens, 1)
        written = entry.usage["output_tokens"] / max(whole.output_tokens, 1)
        return sum(_cost(bill.prices, read * bill.input_tokens, written * bill.output_tokens) for bill in bills)

    def _is_billed(self, entrant: str) -> bool:
        return bool(self._plan.entrant(entrant).model)

    def _bills(self) -> Iterable[Bill]:
        return (bill for bills in self._book.bills.values() for bill in bills)

    def _bill_the_sitting(self) -> None:
        book = self._book
        for episode, billed in book.unbilled.items():
            if calls := self._folder.calls(episode)[billed:]:
                read, written = sum(call.input_tokens for call in calls), sum(call.output_tokens for call in calls)
                bill = Bill(calls=len(calls), input_tokens=read, output_tokens=written, prices=book.prices)
                book.bills.setdefault(episode, []).append(bill)
        book.unbilled.clear()

    def _save(self) -> None:
        if self._book.bills or self._book.outside or self._book.unbilled:
            self._folder.write(ACCOUNTS_FILE, self._book.model_dump_json())

    def _reconstructed(self, plan: Plan, finished: Mapping[str, Played]) -> Book:
        """For a folder that is new, is of version 1, or has lost its book."""
        prices = self._reported_prices()
        unbilled = {each.name: 0 for each in plan.episodes if each.model_seats and each.name not in finished}
        book = Book(bills={}, outside={}, prices=prices, unbilled=unbilled)
        for episode, played in finished.items():
            if (used := _used(entry for name, entry in played.entries.items() if self._is_billed(name))).calls:
                tokens = {"input_tokens": used.input_tokens, "output_tokens": used.output_tokens}
                book.bills[episode] = [Bill(calls=used.calls, prices=prices, **tokens)]
            if (used := _used(entry for name, entry in played.entries.items() if not self._is_billed(name))).calls:
                book.outside[episode] = used
        return book

    def _reported_prices(self) -> Prices | None:
        """Prices that give the costs in the folder's last report: the command's, if they do."""
        tokens, costs = list[Sequence[int]](), list[float]()
        with suppress(ValueError):
            for model in load_results(self._folder.path).models:
                if self._is_billed(model.entrant) and model.cost is not None:
                    tokens.append((model.input_tokens, model.output_tokens))
                    costs.append(model.cost)
        if not costs:
            return None
        pairs = zip(tokens, costs, strict=True)
        if self._prices and all(math.isclose(_cost(self._prices, *used), cost, abs_tol=1e-6) for used, cost in pairs):
            return self._prices
        read, written = nnls([[_cost((1, 0), *used), _cost((0, 1), *used)] for used in tokens], costs)[0]
        return read, written


def _cost(prices: Prices | None, read: float, written: float) -> float:
    return _priced(prices).cost(read, written) if prices else 0.0  # type: ignore[arg-type]


@cache
def _priced(prices: Prices) -> LLMSettings:
    return LLMSettings(input_price=prices[0], output_price=prices[1])


def _used(entries: Iterable[Entry]) -> Usage:
    return sum((Usage(**entry.usage, cost=entry.cost or 0.0) for entry in entries if entry.usage), Usage())

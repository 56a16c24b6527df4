"""Translating between `Action`s and the engine's orders, whose layout depends on the table."""

import operator
import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..engine.data.civics import TERMS
from ..engine.data.kinds import NOBODY, OUTCOMES, REQUEST_HELP
from ..engine.data.reasons import Reason
from ..engine.data.records import places_in_row, record_type
from ..engine.data.state import Array, Order
from ..engine.data.verbs import VERBS, Verb
from ..engine.data.vocabulary import Vocabulary
from ..errors import unknown
from .action import Action, Report, Terms
from .goods import NO_GOODS, Bundle, Goods, bundle_type, by_name

Choice = tuple[bytes, str]  # a packed order, and its message

_LARGEST = 2**30
_NAMES, _REASONS = tuple(VERBS), tuple(Reason)
_AT_A_PLACE = frozenset(verb for verb in Verb if verb.uses("position"))
_WITH_TERMS = frozenset(verb for verb in Verb if verb.uses("amount"))
_WITH_A_PARTNER = frozenset(verb for verb in Verb if verb.uses("partner"))


class Chosen(NamedTuple):
    """The fields of an `Order` that an agent chooses."""

    verb: int
    kind: int
    x: int
    y: int
    partner: int
    text_length: int
    gives: Goods
    takes: Goods
    terms: tuple[int, ...]


def as_rows(records: Array) -> Array:
    """Records whose fields are all int32, viewed as a matrix."""
    return records.view(np.int32).reshape(len(records), records.itemsize // 4)


def numbers_in(record: bytes) -> list[int]:
    """Of one such record."""
    return memoryview(record).cast("i").tolist()


def row_reader(dtype: Any, *fields: str) -> Callable[[Sequence[int]], Any]:
    """A function that picks those fields out of one such row."""
    return operator.itemgetter(*map(places_in_row(dtype).__getitem__, fields))


class Codec:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.dtype = record_type(Order, vocabulary)
        self.bundle = bundle_type(vocabulary.goods)
        self.no_terms = (0,) * len(TERMS) * vocabulary.institutions
        self.no_goods = (0,) * len(vocabulary.goods)
        # From an order's bytes. Menus and outcomes repeat from turn to turn.
        self.menu_action = lru_cache(maxsize=4096)(lambda order: self.action(numbers_in(order)))
        self.recent_report = lru_cache(maxsize=1024)(lambda order, message: self.report(numbers_in(order), message))
        self._kind_names = [{code: name for name, code in vocabulary.kinds[verb].items()} for verb in Verb]
        self._call = (Verb.COMMUNICATE, REQUEST_HELP, NOBODY) if vocabulary.calls else None
        self._chosen = row_reader(self.dtype, *Chosen._fields)
        self._result = row_reader(self.dtype, "outcome", "reason", "moved")

        # Packing is quick because the chosen fields come first.
        if (self.dtype.names or ())[: len(Chosen._fields)] != Chosen._fields:
            raise TypeError(f"an Order must begin with {Chosen._fields}")
        new = np.zeros(1, self.dtype)
        new["pending"] = True
        self._head = struct.Struct(f"={places_in_row(self.dtype)['terms'].stop}i")  # type: ignore[union-attr]
        self._tail = new.tobytes()[self._head.size :]

    def __reduce__(self) -> tuple[Any, ...]:
        return codec_of, (self.vocabulary,)

    def pack(
        self,
        verb: int,
        kind: int,
        x: int,
        y: int,
        partner: int,
        text_length: int,
        gives: Goods,
        takes: Goods,
        terms: Sequence[int],
    ) -> bytes:
        """A new `Order` record."""
        return self._head.pack(verb, kind, x, y, partner, text_length, *gives, *takes, *terms) + self._tail

    def choice(self, action: Action) -> Choice:
        return self.pack(*self.checked(action)), action.message

    def checked(self, action: Action) -> Chosen:
        """Raises `ValueError` for a malformed action, legal or not."""
        verb = verb_of(action, self.vocabulary.verbs)
        kinds = self.vocabulary.kinds[verb]
        if kinds and not (isinstance(action.kind, str) and action.kind in kinds):
            raise ValueError(unknown(f"kind of {action.verb}", action.kind, kinds))
        if not self._call and action.is_a_call:
            raise ValueError("a message needs a partner, since this economy has no calls")
        x, y, partner = targets_of(action, verb)
        gives, takes = self.units("give", action.give), self.units("take", action.take)
        kind, terms = (
            kinds[action.kind] if kinds else 0,
            terms_of(action, verb) if self.no_terms else (),
        )
        return Chosen(verb, kind, x, y, partner, len(action.message), gives, takes, terms)

    def action(self, order: Sequence[int], message: str = "") -> Action:
        verb, kind, x, y, partner, _, gives, takes, terms = self._chosen(order)
        return Action(
            _NAMES[verb],
            Terms(*terms) if verb in _WITH_TERMS else self._kind_names[verb].get(kind),
            (x, y) if verb in _AT_A_PLACE else None,
            partner if verb in _WITH_A_PARTNER and (verb, kind, partner) != self._call else None,
            self.bundle(gives),
            self.bundle(takes),
            message,
        )

    def report(self, order: Sequence[int], message: str) -> Report:
        outcome, reason, moved = self._result(order)
        return Report(self.action(order, message), OUTCOMES[outcome], _REASONS[reason], self.bundle(moved))

    def units(self, field: str, given: Any) -> Goods:
        names = self.vocabulary.goods
        if given is NO_GOODS or (type(given) is self.bundle and tuple.__eq__(given, self.no_goods)):
            return self.no_goods
        if isinstance(given, Bundle) and given.names != names:
            given = by_name(given)
        if isinstance(given, Mapping):
            for name in given:
                if name not in names:
                    raise ValueError(unknown("resource", name, names))
            given = [given.get(name, 0) for name in names]
        elif isinstance(given, tuple | list | np.ndarray) and len(given) == len(NO_GOODS) < len(names):
            given = (*given, *self.no_goods[len(given) :])
        return whole_numbers(field, given, len(names), 0)


@cache
def codec_of(vocabulary: Vocabulary) -> Codec:
    return Codec(vocabulary)


def verb_of(action: Action, verbs: Mapping[str, Verb]) -> Verb:
    if not isinstance(action, Action):
        raise ValueError(f"expected an Action, not {action!r:.80}")
    if not isinstance(action.verb, str) or action.verb not in verbs:
        raise ValueError(unknown("verb", action.verb, verbs))
    if not isinstance(action.message, str):
        raise ValueError(f"a message is text, not {action.message!r:.80}")
    return verbs[action.verb]


def targets_of(action: Action, verb: Verb) -> tuple[int, ...]:
    """Its x, y and partner."""
    place = whole_numbers("position", action.position, 2, -_LARGEST) if verb in _AT_A_PLACE else (0, 0)
    if verb not in _WITH_A_PARTNER or action.is_a_call:
        return (*place, NOBODY)
    return place + whole_numbers("partner", (action.partner,), 1, NOBODY)


def terms_of(action: Action, verb: Verb) -> tuple[int, ...]:
    if verb in _WITH_TERMS and not isinstance(action.kind, Terms):
        raise ValueError(f"the kind of a {action.verb} is its Terms, not {action.kind!r:.80}")
    return tuple(whole_numbers(term, (action.field(term),), 1, 0)[0] if verb.uses(term) else 0 for term in TERMS)


def whole_numbers(field: str, values: Any, count: int, least: int) -> tuple[int, ...]:
    try:
        numbers = tuple(map(operator.index, values))
    except TypeError:
        numbers = ()
    if len(numbers) != count or min(numbers) < least or max(numbers) > _LARGEST:
        raise ValueError(f"{field} must be {count} whole number(s) from {least} to {_LARGEST}, not {values!r:.80}")
    return numbers

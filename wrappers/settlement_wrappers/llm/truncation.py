"""Telling from a server's token counts that it cuts prompts to fit its context."""

import threading
from collections.abc import Iterable
from typing import Generic, TypeVar

SMALLEST_CONTEXT = 256  # tokens; a lower count says more about the counting than about the context
_MOST_CHARACTERS_PER_TOKEN = 7  # no tokenizer packs a prompt tighter than this
SHORTEST_CUT = 2_000  # characters; any context holds this
_TIES = 3  # prompts of different lengths with one count
# How far apart their lengths must be, in characters. A count that is a usual size of context needs less proof.
_SPREAD, _SPREAD_AT_A_USUAL_SIZE, _USUAL_STEP = 300, 40, 512

Call = TypeVar("Call")


def length_of(texts: Iterable[str]) -> int:
    """In characters, with a run of white space as one, since a tokenizer may pack that without limit."""
    return sum(len(" ".join(text.split())) for text in texts)


class TruncationCheck(Generic[Call]):
    """Follows the calls to one model. A cut shows as too few tokens, or as a ceiling that unequal prompts all hit."""

    WARNING = "read only part of its prompt, so its context is too small; raise it on the server"
    STOP = f"{WARNING}, or set allow_cut_prompts if the server only miscounts tokens"

    def __init__(self) -> None:
        self._highest = 0
        self._at_highest: list[tuple[int, Call]] = []  # each with its length
        self._proven = False
        self._lock = threading.Lock()

    def cut_calls(self, call: Call, characters: int, tokens: int) -> list[Call]:
        """Those that this one shows to have been cut, itself among them. Most often none."""
        if tokens < SMALLEST_CONTEXT or characters <= SHORTEST_CUT:
            return []
        with self._lock:
            if tokens > self._highest:
                self._highest, self._at_highest, self._proven = tokens, [], False
            if tokens == self._highest:
                self._at_highest.append((characters, call))
                lengths = {length for length, _ in self._at_highest}
                usual = abs(tokens - round(tokens / _USUAL_STEP) * _USUAL_STEP) <= 2
                spread = _SPREAD_AT_A_USUAL_SIZE if usual else _SPREAD
                self._proven |= len(lengths) >= _TIES and max(lengths) - min(lengths) >= spread
                if self._proven:
                    cut, self._at_highest = self._at_highest, []
                    return [each for _, each in cut]
        return [call] if characters > tokens * _MOST_CHARACTERS_PER_TOKEN else []

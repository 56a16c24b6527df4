"""The masks of the Dict action space, as users get them: an array for each key, and a tuple for each bundle."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from ..engine.data.grid import spots_within
from ..engine.data.kinds import REQUEST_HELP
from ..engine.data.records import record_type
from ..engine.data.shapes import SPOT_X, SPOT_Y, VIEW_CELLS
from ..engine.data.state import Array
from ..engine.data.verbs import ACTION_TYPES, CIVIC_VERBS, VERBS, Aim, Target
from ..engine.data.vocabulary import Vocabulary
from ..engine.perception.dict_masks import Probe
from ..runtime.action import WAIT, Action
from ..scenarios.config import Config
from .dict_targets import KEYS, KIND_KEYS, SHARES_VALUES, meanings_of, value_of
from .observations import carry_limits

BUNDLES = ("give", "take")


def by_key(choices: Any, give: Any, take: Any) -> dict[str, Any]:
    """Name an item for each Discrete key, and the two bundles."""
    kind, move, gather, building, site, trader, listener, message, interact, profession, time = choices
    return {  # written out, since zipping the keys takes twice as long
        "action_type": kind,
        "move": move,
        "gather": gather,
        "building_type": building,
        "build_at": site,
        "trade_with": trader,
        "talk_to": listener,
        "message_type": message,
        "interact": interact,
        "profession": profession,
        "time_action": time,
        "give": give,
        "take": take,
    }


CHOICES = tuple(by_key(range(1 + len(KEYS) + len(KIND_KEYS)), None, None))[: -len(BUNDLES)]  # the Discrete keys


@cache
def _amount_mask(most: int, carry_limit: int) -> Array:
    """Read-only, since sharing these spares eight arrays an observation."""
    return np.frombuffer(bytes(amount <= most for amount in range(carry_limit + 1)), np.int8)


@lru_cache(maxsize=4096)
def _bundle_mask(most: bytes, carry_limits: bytes) -> tuple[Array, ...]:
    return tuple(map(_amount_mask, most, carry_limits))


class MaskLayout:
    """Where each key lies in a row of masks, for one table."""

    def __init__(self, config: Config) -> None:
        vocabulary = config.table.vocabulary
        self.sizes, self.probes, self.always_legal = _layout_of(vocabulary)
        self.starts = np.cumsum([0, *self.sizes.values()], dtype=np.int64)
        self.split = itemgetter(*starmap(slice, pairwise(self.starts.tolist())))
        self.carry_limits = bytes(carry_limits(config))
        first, meanings = self.starts[CHOICES.index(KEYS["communicate"])], meanings_of(vocabulary)["communicate"]
        self._civics = {int(first) + value: each.entry for value, each in enumerate(meanings) if each.entry}

    def allow_civics(self, rows: Array, flat_masks: Array) -> None:
        """The institutions' values of the key for talking are legal just when their flat actions are."""
        if self._civics:
            rows[:, list(self._civics)] = legal = flat_masks[:, list(self._civics.values())]
            rows[:, ACTION_TYPES.index("communicate")] = legal.any(axis=1)


@cache
def _layout_of(vocabulary: Vocabulary) -> tuple[dict[str, int], Array, Array]:
    """The size of each key, what the engine checks to fill a row, and the row before it does."""
    meanings = meanings_of(vocabulary)
    counts = {"action_type": len(ACTION_TYPES)} | {KEYS[name]: len(values) for name, values in meanings.items()}
    counts |= {key: len(vocabulary.kinds[VERBS[verb]]) for verb, key in KIND_KEYS.items()}
    sizes = {key: counts[key] for key in CHOICES}
    starts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))

    def probe(action: Action, kind: int, target: Target) -> tuple[Any, ...]:
        spots = range(1, spots_within(target.radius)) if target.radius else range(1)
        first, values, value_at = starts[KEYS[action.action_type]], meanings[action.action_type], [0] * VIEW_CELLS
        for spot in spots:
            value_at[spot] = first + value_of(action, (int(SPOT_X[spot]), int(SPOT_Y[spot])), values)
        type_at, kinds_at = ACTION_TYPES.index(action.action_type), starts[KIND_KEYS["build"]]
        return VERBS[action.verb], kind, target.aim, spots.start, spots.stop, type_at, kinds_at, value_at

    probes = [
        probe(Action(name, kind), vocabulary.kinds[verb].get(kind or "", 0), verb.about.target)
        for name, verb in vocabulary.verbs.items()
        if name not in CIVIC_VERBS
        for kind in dict.fromkeys(
            each.kind for each in meanings[verb.about.action_type] if each.verb == SHARES_VALUES.get(name, name)
        )
    ]
    if vocabulary.calls:  # to talk to one's own cell is to call
        probes.append(probe(Action("communicate"), REQUEST_HELP, Target(Aim.SELF)))

    always_legal = np.zeros(sum(sizes.values()), np.int8)
    always_legal[starts["message_type"] :][: sizes["message_type"]] = 1
    waiting = starts[KEYS[WAIT.action_type]] + value_of(WAIT, (0, 0), meanings[WAIT.action_type])
    always_legal[[ACTION_TYPES.index(WAIT.action_type), waiting]] = 1  # even for the dead
    return sizes, np.array(probes, record_type(Probe)), always_legal


class Masks:
    """One turn's masks, split by key when a seat asks for its own."""

    def __init__(self, rows: Array, most: Array, layout: MaskLayout) -> None:
        self._rows, self._split, self._limits = rows, layout.split, layout.carry_limits
        self._most = most.view(f"V{len(self._limits)}").tolist()

    def __getitem__(self, seat: int) -> dict[str, Any]:
        (give, take), limits = self._most[seat], self._limits
        return by_key(self._split(self._rows[seat]), _bundle_mask(give, limits), _bundle_mask(take, limits))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self._rows)))

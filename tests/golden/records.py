"""What each rules version did when it was released, and the hashing that it is compared by.

The tests in this folder use public names only, so that they stay as they are whatever happens behind those.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from tests.helpers import ROOT

SCENARIOS = ("barter", "commons", "default", "frontier", "metropolis", "village", "winter")


def recorded(name, version=1):
    """Less the hashes of a prompt's wording, which is no rule and has a version of its own."""

    def of_the_rules(fields):
        return {key: value for key, value in fields.items() if key not in ("prompts", "rulebook")}

    return json.loads((ROOT / "tests" / "samples" / f"{name}-v{version}.json").read_text(), object_hook=of_the_rules)


def rounded(values):
    # The odd offset keeps round fractions, such as 1/16, away from the steps.
    return np.floor(np.asarray(values, np.float64) * 1000 + 0.3141).astype("<i8").tobytes()


class Hashes:
    """A running hash for each named stream of numbers or words."""

    def __init__(self):
        self._streams = defaultdict(hashlib.sha256)

    def numbers(self, name, values):
        if isinstance(values, Mapping):
            values = np.concatenate([np.ravel(part) for part in values.values()])
        self._streams[name].update(rounded(values))

    def words(self, name, value):
        self._streams[name].update(json.dumps(value).encode())

    def digests(self):
        return {name: stream.hexdigest()[:16] for name, stream in self._streams.items()}

"""Seeds as people give them."""

import operator
import secrets
from typing import Any

_SEED_LIMIT = 2**63


def checked_seed(seed: Any) -> int:
    """The seed as the engine takes it; a fresh one for None."""
    if seed is None:
        return secrets.randbelow(_SEED_LIMIT)
    if not hasattr(seed, "__index__") or seed < 0:
        raise ValueError(f"a seed is a whole number, 0 or more, not {seed!r}")
    return operator.index(seed) % _SEED_LIMIT

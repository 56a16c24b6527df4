"""An environment is built around its settings, so a later attempt to change one must not pass in silence."""

import warnings
from collections.abc import Callable
from typing import Any

from ..runtime.snapshot import Snapshot, load_snapshot
from ..runtime.world import LiveWorld
from ..scenarios import Scenario

_ADVICE = "make a new environment with the setting as a keyword"


def _refuse(name: str) -> None:
    raise AttributeError(f"an environment's {name} cannot be changed; {_ADVICE}")


class _Fixed:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._stored_as = name, f"_fixed_{name}"

    def __get__(self, env: object, owner: type) -> Any:
        return self if env is None else getattr(env, self._stored_as)

    def __set__(self, env: object, value: object) -> None:
        if hasattr(env, self._stored_as):
            _refuse(self._name)
        setattr(env, self._stored_as, value)  # writing to `vars(env)` would slow every other attribute


def fixed() -> Any:
    """An attribute that is set once."""
    return _Fixed()


def read_only(read: Callable[[Any], Any]) -> Any:
    """A property that refuses to be set as a `fixed` attribute does."""
    return property(read, lambda env, value: _refuse(read.__name__))


class FixedSettings:
    scenario: Scenario = fixed()
    _warned_of_options = False

    def _warn_of_unknown(self, options: Any, *known: str) -> None:
        """Only a warning, since PettingZoo's own tests pass `reset` an option that means nothing."""
        if not self._warned_of_options and (unknown := [name for name in options or () if name not in known]):
            self._warned_of_options = True
            warnings.warn(f"reset() ignores the options {unknown}; to change the rules, {_ADVICE}", stacklevel=3)


def snapshot_in(options: Any) -> Snapshot | None:
    """Of `reset`, in an environment of one world."""
    return load_snapshot(options["snapshot"]) if options and "snapshot" in options else None


def only_world(world: LiveWorld, number: int | None) -> LiveWorld:
    if number not in (None, 0):
        raise ValueError(f"there is no world {number!r}; this environment has only one")
    return world

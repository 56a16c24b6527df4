"""What a run trains: one network or several, and the file of plain arrays that holds them."""

import hashlib
import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from settlement_env import Config, Scenario, load_scenario
from settlement_env.scenarios import BUILT_IN
from settlement_env.scenarios.config import RULES_VERSIONS
from settlement_env.scenarios.spaces import Spaces

from .actor import Actor, Reader, actor_of, reader_of
from .features import Array
from .settings import RENAMED, migrated

FORMAT_VERSION = 4  # it covers the features and the shape of the network too
_HERE = Path(__file__).parent
SHIPPED = {path.relative_to(_HERE).with_suffix("").as_posix(): path for path in sorted(_HERE.rglob("*.npz"))}
WEIGHTS_FILE = "weights.npz"
MAX_WEIGHTS_MB = 256

About = dict[str, Any]  # JSON: the rules version, the features' fingerprint as `spaces`, and how it was trained

_RETRAIN = "train new ones with `settlement train`, or install the version of Settlement that made them"


@dataclass(frozen=True)
class Policy:
    actors: list[Actor]  # one for all, or one for each seat or profession
    about: About

    @property
    def policies(self) -> str:
        return str(self.about.get("policies", "shared"))

    @property
    def action_mode(self) -> str:
        return "jobs" if "job_weight" in self.actors[0].extras else "turns"

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.actors[0].hidden

    @property
    def memory(self) -> int:
        return self.actors[0].memory

    @property
    def observations(self) -> str:
        return "raw" if "embedding" in self.actors[0].extras else "features"

    @property
    def arrays(self) -> dict[str, Array]:
        """Under their names in a file."""
        named = ((_prefix(index), actor.arrays) for index, actor in enumerate(self.actors))
        return {prefix + name: array for prefix, arrays in named for name, array in arrays.items()}

    @cached_property
    def digest(self) -> str:
        """The same for policies that play the same."""
        parts = (self.policies.encode(), *(array.tobytes() for array in self.arrays.values()))
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def features_for(self, spaces: Spaces) -> Reader:
        """Weights that were trained without the recipes can play where those are observed, and do not read them."""
        whole, plain = (
            reader_of(each, self.action_mode, self.observations) for each in (spaces, spaces.without_recipes)
        )
        return plain if self.about["spaces"] == plain.fingerprint else whole

    def reads(self, spaces: Spaces) -> bool:
        return bool(self.about["spaces"] == self.features_for(spaces).fingerprint)

    def why_unfit_for(self, spaces: Spaces) -> str | None:
        features = self.features_for(spaces)
        if not self.reads(spaces):
            return "were trained for other observations or actions"
        if not all(actor.fits(features) and actor.memory == self.memory for actor in self.actors):
            return "are for a network of another shape"
        return None

    def trained_elsewhere(self, scenario: Scenario) -> str | None:
        """What it was trained on, if that was not this scenario. `team_share` changes only the reward."""
        name, settings = str(self.about.get("scenario", "another")), self.about.get("config")
        if name != scenario.name or not isinstance(settings, dict):
            return None if name == scenario.name else name
        ours = settings_of(scenario.config)
        changed = [key for key in settings | ours if settings.get(key) != ours.get(key) and key != "team_share"]
        return f"{name} with another {' and '.join(changed)}" if changed else None

    def new_memory(self, agents: int) -> Array:
        """What so many agents carry through an episode: the GRU's state, and then 1 more than their network's index."""
        return np.zeros((agents, self.memory + 1), np.float32)

    def probabilities(
        self,
        spaces: Spaces,
        observations: Mapping[str, Array],
        memory: Array | None = None,
        seats: Array | None = None,
        *,
        row_by_row: bool = False,
    ) -> Array:
        """Of each entry of the menu, for a batch of observations. `memory` is brought up to date.

        It is needed by a recurrent policy and by one for each profession, and `seats` by one for each seat.
        `row_by_row` is slower for a large batch, but its layers round each row as they would if it came alone.
        """
        if memory is None and (self.memory or self.policies == "profession"):
            raise ValueError("this policy needs the `memory` that new_memory() made when the episode began")
        if seats is None and self.policies == "seat":
            raise ValueError("this policy needs `seats`, since it has a network for each")
        features = self.features_for(spaces)
        rows = features(observations)
        memory = self.new_memory(len(rows)) if memory is None else memory
        states, owners = memory[:, : self.memory], memory[:, -1]
        if len(self.actors) == 1:
            probabilities, states[:] = self.actors[0].probabilities(features, rows, states, row_by_row)
            return probabilities
        chosen = networks_of(self.policies, spaces, observations["status"], seats) % len(self.actors)
        np.copyto(owners, chosen + 1, where=owners == 0)
        probabilities = np.zeros((len(rows), features.menu_size), np.float32)
        for index, actor in enumerate(self.actors):
            if (own := owners == index + 1).any():
                probabilities[own], states[own] = actor.probabilities(features, rows[own], states[own], row_by_row)
        return probabilities

    def save(self, file: BinaryIO) -> None:
        arrays: dict[str, Any] = {"about": json.dumps(self.about | {"format_version": FORMAT_VERSION}), **self.arrays}
        np.savez(file, **arrays)


def networks_of(policies: str, spaces: Spaces, status: Array, seats: Any) -> Array:
    """Which of several networks plays each agent for a whole episode, by its seat or its first status."""
    if policies == "seat":
        return np.asarray(seats)
    return status[:, [spaces.STATUS_FIELDS.index(f"is_{name}") for name in spaces.PROFESSIONS]].argmax(axis=1)


def sample(probabilities: Array, uniform: Array) -> Array:
    """A place in each row, by a number from 0 up to 1 for each."""
    cumulative = probabilities.cumsum(axis=1)
    return (cumulative <= uniform[:, None] * cumulative[:, -1:]).sum(axis=1)


def part_of(observations: Mapping[str, Array], slots: Array) -> dict[str, Array]:
    return {key: batch.take(slots, axis=0) for key, batch in observations.items()}


def _prefix(index: int) -> str:
    return f"network_{index}/" if index else ""


def settings_of(config: Config) -> dict[str, object]:
    """As weights record what they were trained on."""
    return config.model_dump(mode="json", exclude_defaults=True)


def load_policy(source: str | os.PathLike[str] | Policy) -> Policy:
    """From a weights file or the folder of a run or, where there is neither, the shipped weights of that name."""
    if isinstance(source, Policy):
        return source
    path = Path(source).expanduser()
    if path.is_dir():
        path /= WEIGHTS_FILE
    if not path.is_file():
        if str(source).lower() not in SHIPPED:
            raise ValueError(
                f"there are no weights at {path}; `settlement train --out FOLDER` makes some, "
                f"and those shipped are {', '.join(SHIPPED)}"
            )
        path = SHIPPED[str(source).lower()]
    try:
        return _read(path)
    except _Unusable as error:
        raise ValueError(f"the weights in {path} {error}") from None
    except PermissionError:
        raise
    except Exception:  # zipfile and NumPy raise a dozen kinds, by where the damage lies
        raise ValueError(f"{path} is damaged, or is not a {WEIGHTS_FILE} that `settlement train` wrote") from None


def is_intact(path: Path) -> bool:
    """Whether a zip archive, as weights and checkpoints are, matches its checksums."""
    with path.open("rb") as file:
        try:
            return zipfile.ZipFile(file).testzip() is None
        except Exception:
            return False


class _Unusable(Exception):
    """A real weights file that this version of the game cannot play."""


def _read(path: Path) -> Policy:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WEIGHTS_MB * 2**20:
            raise _Unusable(f"are past the limit of {MAX_WEIGHTS_MB} MB")
    if not is_intact(path):
        raise zipfile.BadZipFile
    with np.load(path, allow_pickle=False) as arrays:
        about = json.loads(str(arrays["about"]))
        for key, ours in (("format_version", range(1, FORMAT_VERSION + 1)), ("rules_version", RULES_VERSIONS)):
            if about[key] not in ours:
                raise _Unusable(f"have {key} {about[key]!r}, and this Settlement has {max(ours)}; {_RETRAIN}")
        count = sum(name.endswith("weight_0") for name in arrays)
        numbers = {name: arrays[name] for name in arrays if name != "about"}
    policy = Policy([actor_of(numbers, _prefix(index)) for index in range(max(count, 1))], _migrated(about))
    # Those of a later version can be judged only beside a scenario.
    if (cause := policy.why_unfit_for(Config().spaces)) and about["rules_version"] == 1:
        raise _Unusable(f"{cause}; {_RETRAIN}")
    if not all(np.isfinite(array).all() for array in policy.arrays.values()):
        raise _Unusable("hold NaN or infinity; train again with a lower learning_rate")
    return policy


def _migrated(about: About) -> About:
    """Later versions only add arrays: `extras` in 2, and in 4 those for jobs and for further networks."""
    if about["format_version"] == FORMAT_VERSION:
        return about
    about = about | {"format_version": FORMAT_VERSION}
    if "config" not in about and about.get("scenario") in BUILT_IN and "--set" not in about.get("command", ""):
        about["config"] = settings_of(load_scenario(about["scenario"]).config)  # the first release kept only the name
    if "settings" in about:
        about["settings"] = migrated(about["settings"])
    for old, new in RENAMED.items() if "command" in about else ():
        about["command"] = about["command"].replace(f"--hyper {old}=", f"--hyper {new}=")
    if "started_from" in about:
        about["started_from"] = _migrated(about["started_from"])
    return about

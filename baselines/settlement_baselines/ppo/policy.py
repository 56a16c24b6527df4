"""A trained network in NumPy, and the file of plain arrays that holds it."""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from settlement_env import Config, Scenario, load_scenario
from settlement_env.scenarios import BUILT_IN
from settlement_env.scenarios.config import RULES_VERSIONS
from settlement_env.scenarios.spaces import Spaces

from .features import Array, Features, features_of
from .features.raw import EMBEDDING, Raw, raw_of
from .settings import RENAMED, with_current_names

FORMAT_VERSION = 3  # it covers the features and the shape of the network too
_HERE = Path(__file__).parent
SHIPPED = {path.relative_to(_HERE).with_suffix("").as_posix(): path for path in sorted(_HERE.rglob("*.npz"))}
WEIGHTS_FILE = "weights.npz"
MAX_WEIGHTS_MB = 256
READERS: dict[str, Callable[[Spaces], Features | Raw]] = {"features": features_of, "raw": raw_of}

About = dict[str, Any]  # JSON: the rules version, the features' fingerprint as `spaces`, and how it was trained

_GATES = 3
_EXTRAS = ("embedding", "memory_bias_hh", "memory_bias_ih", "memory_weight_hh", "memory_weight_ih")
_RETRAIN = "train new ones with `settlement train`, or install the version of Settlement that made them"


@dataclass(frozen=True)
class Policy:
    layers: list[tuple[Array, Array]]  # the weight and bias of each, the head last
    about: About
    extras: dict[str, Array] = field(default_factory=dict)  # the embedding of raw observations, and the memory's GRU

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(bias) for _, bias in self.layers[:-1])

    @property
    def memory(self) -> int:
        return len(self.extras.get("memory_bias_hh", ())) // _GATES

    @property
    def observations(self) -> str:
        return "raw" if "embedding" in self.extras else "features"

    @property
    def arrays(self) -> list[Array]:
        return [
            *(array for layer in self.layers for array in layer),
            *(self.extras[name] for name in sorted(self.extras)),
        ]

    def features_for(self, spaces: Spaces) -> Features | Raw:
        return READERS[self.observations](spaces)

    def why_unfit_for(self, spaces: Spaces) -> str | None:
        features = self.features_for(spaces)
        if self.about["spaces"] != features.fingerprint:
            return "were trained for other observations or actions"
        if not self.hidden or [array.shape for array in self.arrays] != self._shapes(features):
            return "are for a network of another shape"
        return None

    def _shapes(self, features: Features | Raw) -> list[tuple[int, ...]]:
        """What `arrays` must have."""
        *earlier, last = self.hidden
        sizes = zip((features.inputs, *earlier, last + self.memory), (*self.hidden, sum(features.head)), strict=True)
        shapes: list[tuple[int, ...]] = [
            shape for inputs, outputs in sizes for shape in ((outputs, inputs), (outputs,))
        ]
        if isinstance(features, Raw):
            shapes.append((features.ids.shape[1], EMBEDDING))
        if gates := _GATES * self.memory:
            shapes += [(gates,), (gates,), (gates, self.memory), (gates, last)]
        return shapes

    def trained_elsewhere(self, scenario: Scenario) -> str | None:
        """What it was trained on, if that was not this scenario."""
        name, settings = str(self.about.get("scenario", "another")), self.about.get("config")
        if name != scenario.name or not isinstance(settings, dict):
            return None if name == scenario.name else name
        ours = settings_of(scenario.config)
        changed = [key for key in settings | ours if settings.get(key) != ours.get(key)]
        return f"{name} with another {' and '.join(changed)}" if changed else None

    def probabilities(self, spaces: Spaces, observations: Mapping[str, Array], memory: Array | None = None) -> Array:
        """Of each flat action, for a batch of observations. `memory` has a row for each, and is brought up to date."""
        features = self.features_for(spaces)
        rows = features(observations)
        hidden, rest = rows[:, : features.trunk_count], rows[:, features.trunk_count :]
        if isinstance(features, Raw):
            hidden = np.hstack([hidden, *(features.ids @ self.extras["embedding"]).T[:, rest.astype(int)]])
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(hidden @ weight.T + bias, 0)
        if self.memory:
            assert memory is not None, "a recurrent policy needs its memory"
            memory[:] = self._gru_step(hidden, memory)
            hidden = np.hstack([hidden, memory])
        weight, bias = self.layers[-1]
        head = hidden @ weight.T + bias
        logits, cue_weights = head[:, : features.menu_size], head[:, None, features.menu_size : -1]
        if features.cue_count:
            logits[:, features.moves] += (cue_weights @ rest.reshape(len(rows), features.cue_count, -1))[:, 0]
        logits = np.where(observations["action_mask"], logits, -np.inf)
        unnormalised = np.exp(logits - logits.max(axis=1, keepdims=True))
        return unnormalised / unnormalised.sum(axis=1, keepdims=True)

    def _gru_step(self, hidden: Array, memory: Array) -> Array:
        """As torch's GRU takes it."""
        inputs, recurrent = (
            np.hsplit(source @ self.extras[f"memory_weight_{side}"].T + self.extras[f"memory_bias_{side}"], _GATES)
            for source, side in ((hidden, "ih"), (memory, "hh"))
        )
        reset, update = (0.5 + 0.5 * np.tanh((inputs[gate] + recurrent[gate]) / 2) for gate in (0, 1))
        return update * memory + (1 - update) * np.tanh(inputs[2] + reset * recurrent[2])

    def save(self, file: BinaryIO) -> None:
        arrays: dict[str, Any] = {"about": json.dumps(self.about | {"format_version": FORMAT_VERSION}), **self.extras}
        for index, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight_{index}": weight, f"bias_{index}": bias}
        np.savez(file, **arrays)


def settings_of(config: Config) -> dict[str, object]:
    """As weights record what they were trained on."""
    return config.model_dump(mode="json", exclude_defaults=True)


def load_policy(source: str | os.PathLike[str]) -> Policy:
    """From a weights file or the folder of a run or, where there is neither, the shipped weights of that name."""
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
        count = sum(name.startswith("weight_") for name in arrays)
        layers = [(arrays[f"weight_{index}"], arrays[f"bias_{index}"]) for index in range(count)]
        extras = {name: arrays[name].astype(np.float32) for name in _EXTRAS if name in arrays}
    layers = [(weight.astype(np.float32), bias.astype(np.float32)) for weight, bias in layers]
    policy = Policy(layers, _migrated(about), extras)
    # Those of a later version can be judged only beside a scenario.
    if (cause := policy.why_unfit_for(Config().spaces)) and about["rules_version"] == 1:
        raise _Unusable(f"{cause}; {_RETRAIN}")
    if not all(np.isfinite(array).all() for array in policy.arrays):
        raise _Unusable("hold NaN or infinity; train again with a lower learning_rate")
    return policy


def _migrated(about: About) -> About:
    """The arrays of every version are the same, but that version 1 has no `extras`."""
    if about["format_version"] == FORMAT_VERSION:
        return about
    about = about | {"format_version": FORMAT_VERSION}
    if "config" not in about and about.get("scenario") in BUILT_IN and "--set" not in about.get("command", ""):
        about["config"] = settings_of(load_scenario(about["scenario"]).config)  # the first release kept only the name
    if "settings" in about:
        about["settings"] = with_current_names(about["settings"])
    for old, new in RENAMED.items() if "command" in about else ():
        about["command"] = about["command"].replace(f"--hyper {old}=", f"--hyper {new}=")
    if "started_from" in about:
        about["started_from"] = _migrated(about["started_from"])
    return about

"""A trained network in NumPy, and the file of plain arrays that holds it."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from settlement_env import Config
from settlement_env.scenarios.config import RULES_VERSIONS

from .features import Array, Features, features_of

FORMAT_VERSION = 1  # covers the features and the shape of the network too
WEIGHTS_FILE = "weights.npz"
MAX_WEIGHTS_MB = 256

_RETRAIN = "train new ones with `settlement train`, or install the version of Settlement that made them"


@dataclass(frozen=True)
class Policy:
    layers: list[tuple[Array, Array]]  # the weight and bias of each, the head last
    about: dict[str, Any]  # the rules version, the features' fingerprint as `spaces`, and how it was trained

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(bias) for _, bias in self.layers[:-1])

    def why_unfit_for(self, features: Features) -> str | None:
        if self.about["spaces"] != features.fingerprint:
            return "were trained for other observations or actions"
        sizes = zip((features.fact_count, *self.hidden), (*self.hidden, sum(features.head)), strict=True)
        for (weight, bias), (inputs, outputs) in zip(self.layers, sizes, strict=True):
            if (weight.shape, bias.shape) != ((outputs, inputs), (outputs,)):
                return "are for a network of another shape"
        return None

    def probabilities(self, features: Features, observations: Mapping[str, Array]) -> Array:
        """Of each flat action, for a batch of observations."""
        rows = features(observations)
        hidden, cues = (
            rows[:, : features.fact_count],
            rows[:, features.fact_count :].reshape(len(rows), features.cue_count, -1),
        )
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(hidden @ weight.T + bias, 0)
        weight, bias = self.layers[-1]
        head = hidden @ weight.T + bias
        logits, cue_weights = head[:, : features.menu_size], head[:, None, features.menu_size : -1]
        logits[:, features.moves] += (cue_weights @ cues)[:, 0]
        logits = np.where(observations["action_mask"], logits, -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, file: BinaryIO) -> None:
        arrays: dict[str, Any] = {"about": json.dumps(self.about | {"format_version": FORMAT_VERSION})}
        for index, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight_{index}": weight, f"bias_{index}": bias}
        np.savez(file, **arrays)


def load_policy(source: str | os.PathLike[str]) -> Policy:
    """From a weights file, or the folder of a run."""
    path = Path(source).expanduser()
    if path.is_dir():
        path /= WEIGHTS_FILE
    if not path.is_file():
        raise ValueError(f"there are no weights at {path}; `settlement train --out FOLDER` makes some")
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
        for key, ours in (("format_version", (FORMAT_VERSION,)), ("rules_version", RULES_VERSIONS)):
            if about[key] not in ours:
                raise _Unusable(f"have {key} {about[key]!r}, and this Settlement has {max(ours)}; {_RETRAIN}")
        count = sum(name.startswith("weight_") for name in arrays)
        layers = [(arrays[f"weight_{index}"], arrays[f"bias_{index}"]) for index in range(count)]
    policy = Policy([(weight.astype(np.float32), bias.astype(np.float32)) for weight, bias in layers], about)
    # Those of a later version can be judged only beside a scenario.
    if (cause := policy.why_unfit_for(features_of(Config().spaces))) and about["rules_version"] == 1:
        raise _Unusable(f"{cause}; {_RETRAIN}")
    if not all(np.isfinite(array).all() for layer in policy.layers for array in layer):
        raise _Unusable("hold NaN or infinity; train again with a lower learning_rate")
    return policy

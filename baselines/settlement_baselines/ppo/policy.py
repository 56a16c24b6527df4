"""A trained network in NumPy, and the file of plain arrays that holds it."""

import hashlib
import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from settlement_env import Config, spaces
from settlement_env.engine.data.shapes import MENU_SIZE
from settlement_env.engine.data.state import Array

from .features import CUE_COUNT, FACT_COUNT, MOVES, features

FORMAT_VERSION = 1  # covers the features and the shape of the network too
WEIGHTS_FILE = "weights.npz"
MAX_WEIGHTS_MB = 256
HEAD = (MENU_SIZE, CUE_COUNT, 1)  # the last layer's logits, wishes and value

_NAMES = (spaces.TERRAINS, spaces.THINGS, spaces.OWNERS, spaces.STATUS_FIELDS, spaces.NEIGHBOR_FIELDS)
_SPACES = hashlib.sha256(repr((_NAMES, spaces.VIEW_CHANNELS, spaces.FLAT_ACTIONS)).encode()).hexdigest()[:12]
_RETRAIN = "train new ones with `settlement train`, or install the version of Settlement that made them"


@dataclass(frozen=True)
class Policy:
    layers: list[tuple[Array, Array]]  # the weight and bias of each, the head last
    about: dict[str, Any]  # the rules version, and how it was trained

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(bias) for _, bias in self.layers[:-1])

    def probabilities(self, observations: Mapping[str, Array]) -> Array:
        """Of each flat action, for a batch of observations."""
        rows = features(observations)
        hidden, cues = rows[:, :FACT_COUNT], rows[:, FACT_COUNT:].reshape(len(rows), CUE_COUNT, -1)
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(hidden @ weight.T + bias, 0)
        weight, bias = self.layers[-1]
        head = hidden @ weight.T + bias
        logits, wishes = head[:, :MENU_SIZE], head[:, None, MENU_SIZE:-1]
        logits[:, MOVES] += (wishes @ cues)[:, 0]
        logits = np.where(observations["action_mask"], logits, -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, file: BinaryIO) -> None:
        arrays = {"about": json.dumps(self.about | {"format_version": FORMAT_VERSION, "spaces": _SPACES})}
        for index, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight_{index}": weight, f"bias_{index}": bias}
        np.savez(file, allow_pickle=False, **arrays)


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
        for key, ours in (("format_version", FORMAT_VERSION), ("rules_version", Config().rules_version)):
            if about[key] != ours:
                raise _Unusable(f"have {key} {about[key]!r}, and this Settlement has {ours}; {_RETRAIN}")
        if about["spaces"] != _SPACES:
            raise _Unusable(f"were trained for other observations or actions; {_RETRAIN}")
        layers = [(arrays[f"weight_{index}"], arrays[f"bias_{index}"]) for index in range(len(arrays) // 2)]
    policy = Policy([(weight.astype(np.float32), bias.astype(np.float32)) for weight, bias in layers], about)
    sizes = zip((FACT_COUNT, *policy.hidden), (*policy.hidden, sum(HEAD)), strict=True)
    for (weight, bias), (inputs, outputs) in zip(policy.layers, sizes, strict=True):
        if (weight.shape, bias.shape) != ((outputs, inputs), (outputs,)):
            raise _Unusable(f"are for a network of another shape; {_RETRAIN}")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise _Unusable("hold NaN or infinity; train again with a lower learning_rate")
    return policy

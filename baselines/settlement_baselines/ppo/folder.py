"""A training run's folder: its checkpoint, and the files that are made from it."""

import io
import json
import pickle
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypedDict, cast

import torch

from settlement_env.output import Output, locked, replacing, take_over
from settlement_env.scenarios import parse_scenario

from .curve import Curve
from .policy import WEIGHTS_FILE, is_intact
from .settings import migrated

FORMAT_VERSION = 3  # of the checkpoint, and of results.json, which is only ever made from it
_ELSEWHERE = "choose another --out"

Identity = dict[str, object]  # all that a resumed run must share: its settings, `scenario`, `episodes` and `start`


class Progress(TypedDict):
    done: int  # updates
    seconds: dict[str, float]  # `wall`, `cpu` and `env`, in updates alone
    curve: Curve


class Checkpoint(TypedDict):
    format_version: int
    identity: Identity
    progress: Progress
    states: list[dict[str, Any]]  # torch's own, of each network and then of each optimizer


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = Output(path / WEIGHTS_FILE, "weights")
        self.results = Output(path / "results.json", "training results")
        self.curve = Output(path / "curve.png", "learning curve")
        self._checkpoint = path / "checkpoint.pt"

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path, "`settlement train`")

    def claim(self, identity: Identity) -> Checkpoint | None:
        """Refuse a folder that holds anything but this run, and return its checkpoint if it has one."""
        checkpoint, outputs = None, (self.weights, self.results, self.curve)
        if self._checkpoint.exists():
            checkpoint = self._read_checkpoint()
            held = _comparable(checkpoint["identity"])
            if "reward" in held or "reward" in identity:
                raise ValueError(
                    f"{self.path} holds a run, and none is resumed with or after a reward of your own, which may have "
                    f"changed; {_ELSEWHERE}, and start from this one's weights if you want to go on"
                )
            wanted = {"snapshot": None} | _comparable(identity)
            if changed := [name for name, value in wanted.items() if held.get(name) != value]:
                raise ValueError(
                    f"{self.path} holds a run with another {' and '.join(changed)}; "
                    f"repeat its command to resume it, or {_ELSEWHERE}"
                )
            take_over(self.path, outputs)
        elif self.weights.path.exists():
            raise ValueError(f"{self.path} holds weights and no checkpoint; {_ELSEWHERE}")
        for output in outputs:
            output.claim()
        return checkpoint

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        # By way of memory, since torch reports a full disk as an error of its own.
        torch.save(checkpoint, content := io.BytesIO())
        with replacing(self._checkpoint) as file:
            file.write(content.getvalue())

    def _read_checkpoint(self) -> Checkpoint:
        checkpoint = None
        if is_intact(self._checkpoint):  # torch stores checksums, and never reads them
            with suppress(RuntimeError, EOFError, ValueError, pickle.UnpicklingError):
                checkpoint = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        if not (isinstance(checkpoint, dict) and {"format_version", "identity"} <= checkpoint.keys()):
            weights = self.weights.path
            onward = f", with --start-from {weights} to go on from its weights" if weights.exists() else ""
            raise ValueError(f"{self._checkpoint} is damaged or is not a checkpoint; {_ELSEWHERE}{onward}")
        if (version := checkpoint["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"{self._checkpoint} has format_version {version!r}, and this Settlement reads up to {FORMAT_VERSION}"
            )
        return _migrated(cast(Checkpoint, checkpoint))


def _migrated(checkpoint: Checkpoint) -> Checkpoint:
    return {**checkpoint, "format_version": FORMAT_VERSION, "identity": migrated(checkpoint["identity"])}


def _comparable(identity: Identity) -> Identity:
    """One scenario can be spelt in many ways, and a tuple may have been stored as a list."""
    scenario = parse_scenario(str(identity["scenario"]))
    return json.loads(json.dumps(identity)) | {"scenario": (scenario.config.model_dump_json(), scenario.drawing)}

"""A training run's folder: its checkpoint, and the files that are made from it."""

import io
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from ..output import Output, replacing
from .policy import WEIGHTS_FILE, is_intact, load_policy
from .settings import Settings

FORMAT_VERSION = 1  # of the checkpoint and of results.json
_ELSEWHERE = "choose another --out"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = Output(path / WEIGHTS_FILE, "weights")
        self.results = Output(path / "results.json", "training results")
        self.curve = Output(path / "curve.png", "learning curve")
        self._checkpoint = path / "checkpoint.pt"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise ValueError(f"another `settlement train` is running in {self.path}") from None
        with held:
            yield

    def claim(self, identity: dict[str, Any], settings: Settings) -> dict[str, Any] | None:
        """Refuse a folder that holds anything but this run, and return its checkpoint if it has one."""
        checkpoint = None
        if self._checkpoint.exists():
            checkpoint = self._read_checkpoint()
            held = (
                Settings.model_construct().model_dump() | checkpoint["identity"]
            )  # it may be older than some settings
            if changed := [name for name, value in identity.items() if held.get(name) != value]:
                raise ValueError(
                    f"{self.path} holds a run with another {' and '.join(changed)}; "
                    f"repeat its command to resume it, or {_ELSEWHERE}"
                )
            self._adopt(settings)
        elif self.weights.path.exists():
            raise ValueError(f"{self.path} holds weights and no checkpoint; {_ELSEWHERE}")
        for output in (self.weights, self.results, self.curve):
            output.claim()
        return checkpoint

    def save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # By way of memory, since torch reports a full disk as an error of its own.
        torch.save({"format_version": FORMAT_VERSION} | checkpoint, content := io.BytesIO())
        with replacing(self._checkpoint) as file:
            file.write(content.getvalue())

    def _read_checkpoint(self) -> dict[str, Any]:
        checkpoint = None
        if is_intact(self._checkpoint):  # torch stores checksums, and never reads them
            with suppress(RuntimeError, EOFError, ValueError, pickle.UnpicklingError):
                checkpoint = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        if not (isinstance(checkpoint, dict) and {"format_version", "identity"} <= checkpoint.keys()):
            onward = (
                f", with --start-from {self.weights.path} to go on from its weights"
                if self.weights.path.exists()
                else ""
            )
            raise ValueError(f"{self._checkpoint} is damaged or is not a checkpoint; {_ELSEWHERE}{onward}")
        if (version := checkpoint["format_version"]) != FORMAT_VERSION:
            raise ValueError(
                f"{self._checkpoint} has format_version {version!r}, and this Settlement reads {FORMAT_VERSION}"
            )
        return checkpoint

    def _adopt(self, settings: Settings) -> None:
        """Damaged weights are made again. A release that kept no ledger wrote the run's settings in its files."""
        weights = self.weights
        if weights.path.is_file() and not is_intact(weights.path):
            weights.adopt()
        with suppress(ValueError, LookupError, TypeError):
            if weights.unlisted and Settings(**load_policy(weights.path).about["settings"]) == settings:
                weights.adopt()
            if self.results.unlisted and Settings(**json.loads(self.results.path.read_bytes())["settings"]) == settings:
                self.results.adopt()
                if self.curve.unlisted:
                    self.curve.adopt()

"""A training run's folder: its checkpoint, and the files that are made from it."""

import io
import pickle
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import torch

from settlement_env.output import Output, locked, replacing, take_over

from .policy import WEIGHTS_FILE, is_intact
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

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path, "`settlement train`")

    def claim(self, identity: dict[str, Any]) -> dict[str, Any] | None:
        """Refuse a folder that holds anything but this run, and return its checkpoint if it has one."""
        checkpoint, outputs = None, (self.weights, self.results, self.curve)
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
            take_over(self.path, outputs)
        elif self.weights.path.exists():
            raise ValueError(f"{self.path} holds weights and no checkpoint; {_ELSEWHERE}")
        for output in outputs:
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

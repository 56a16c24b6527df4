"""Writing files that a kill cannot leave half done, and never over one that is somebody else's."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from settlement_env.errors import naming

LEDGER, LEDGER_VERSION = ".settlement-outputs", 1


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{os.getpid()}.{path.name}.part")
    with naming(path):
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def append_line(path: Path, line: str) -> None:
    """Add a line in one write, so that processes may share the file. A line that was cut short is ended first."""
    with naming(path), path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        file.write(b"\n" * (file.read(1) not in (b"", b"\n")) + line.encode() + b"\n")


@dataclass(frozen=True)
class Output:
    """A file that a command writes. It replaces only a file of its kind that its folder's ledger lists, unedited."""

    path: Path
    kind: str

    @property
    def ours(self) -> bool:
        return self.path.is_file() and self._entry(self.path.read_bytes()) in self._listed()

    @property
    def unlisted(self) -> bool:
        """Whether there is a file that the ledger has never heard of: the user's, or an earlier release's."""
        return self.path.is_file() and f'"file": {json.dumps(self._real.name)}' not in self._listed()

    def adopt(self) -> None:
        """List the file as it is, for a caller that has other proof that it is this output."""
        append_line(self._ledger, self._entry(self.path.read_bytes()))

    def claim(self) -> None:
        """Refuse, before the work, what could not be written after it. An empty file holds nothing to lose."""
        self._real.parent.mkdir(parents=True, exist_ok=True)
        if self.path.is_dir():
            raise ValueError(f"{self.path} is a folder, so the {self.kind} cannot be written there")
        if self.path.is_file() and self.path.stat().st_size and not self.ours:
            raise ValueError(
                f"{self.path} is in the way: this command did not make it, or it has changed since; "
                "move or delete it, or write somewhere else"
            )

    def move_to(self, other: Self) -> Self:
        other.claim()
        append_line(other._ledger, other._entry(self.path.read_bytes()))
        self.path.replace(other.path)
        return other

    def write(self, content: bytes) -> None:
        self.claim()
        if self.path.exists() and not self.path.is_file():  # a device or a pipe
            with naming(self.path):
                self.path.write_bytes(content)
            return
        with naming(self.path), replacing(self._real) as file:
            file.write(content)
            append_line(self._ledger, self._entry(content))  # first, so that a kill leaves no file unlisted

    @property
    def _real(self) -> Path:
        return self.path.resolve()

    @property
    def _ledger(self) -> Path:
        return self._real.with_name(LEDGER)

    def _listed(self) -> str:
        return self._ledger.read_text(encoding="utf-8", errors="replace") if self._ledger.exists() else ""

    def _entry(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        return json.dumps({"file": self._real.name, "kind": self.kind, "sha256": digest, "version": LEDGER_VERSION})

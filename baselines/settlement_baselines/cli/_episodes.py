"""The folder of `settlement play`: `episode.*` is the latest episode, and `episode-N.*` are the others."""

import filecmp
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from settlement_env.replay import load_replay
from settlement_env.replay.page import is_page

from ..output import Output

_KINDS = {"replay": "replay", "html": "page", "gif": "GIF"}  # by suffix

Files = dict[str, Output]


class Episodes:
    """With `numbered`, the latest episode has its number already, so that the names of a run's files stay its own."""

    def __init__(self, folder: Path, *, numbered: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._numbered = folder, numbered
        self._latest = self._files("episode")
        self._lock = FileLock(folder / ".play.lock")

    @contextmanager
    def new(self, *, gif: bool) -> Iterator[Files]:
        """Files for one run alone, which become the latest when it ends, however it ends."""
        suffixes = [suffix for suffix in _KINDS if gif or suffix != "gif"]
        with self._lock:
            self._adopt_unlisted()
            for suffix in suffixes:
                self._latest[suffix].claim()
            free = self._free("episode" if self._numbered else "playing")
            own = {suffix: free[suffix] for suffix in suffixes}
            own["replay"].path.touch()
        try:
            yield own
        finally:
            if own["html"].path.exists():
                self._make_latest(own)
            elif not own["replay"].path.stat().st_size:
                own["replay"].path.unlink()

    def _adopt_unlisted(self) -> None:
        """An episode from a release that kept no ledger is known by its replay."""
        with suppress(ValueError):
            if self._latest["replay"].unlisted and load_replay(self._latest["replay"].path):
                for suffix, file in self._latest.items():
                    if file.unlisted and (suffix != "html" or is_page(file.path)):
                        file.adopt()

    def _make_latest(self, own: Files) -> None:
        with self._lock:
            self._set_aside()
            for suffix, file in own.items():
                if file.path.exists() and self._numbered:
                    self._latest[suffix].write(file.path.read_bytes())
                elif file.path.exists():
                    own[suffix] = file.move_to(self._latest[suffix])

    def _set_aside(self) -> None:
        """Free `episode.*`, and give that episode a number unless it has one."""
        earlier = {suffix: file for suffix, file in self._latest.items() if file.ours}
        free = None if all(self._has_a_copy(file.path) for file in earlier.values()) else self._free("episode")
        for suffix, file in earlier.items():
            if free:
                file.move_to(free[suffix])
            else:
                file.path.unlink()

    def _has_a_copy(self, path: Path) -> bool:
        return any(filecmp.cmp(path, other, shallow=False) for other in self._folder.glob(f"episode-*{path.suffix}"))

    def _free(self, stem: str) -> Files:
        numbered = (self._files(f"{stem}-{number}") for number in itertools.count(1))
        return next(files for files in numbered if not any(file.path.exists() for file in files.values()))

    def _files(self, stem: str) -> Files:
        return {suffix: Output(self._folder / f"{stem}.{suffix}", kind) for suffix, kind in _KINDS.items()}

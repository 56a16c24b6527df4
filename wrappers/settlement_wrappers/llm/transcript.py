"""The JSONL record of every call, written as it happens, and read back to resume a run."""

import hashlib
import json
import threading
from collections import defaultdict, deque
from pathlib import Path
from typing import NamedTuple

from settlement_env import StopRun
from settlement_env.text.actions import Json

from .answers import Completion

VERSION = 2
_OPENING = '{"transcript": '  # how every line begins


def fingerprint(request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:24]


def _move(about: Json) -> tuple[object, ...]:
    return about.get("seat"), about.get("turn"), about.get("attempt")


class Record(NamedTuple):
    """A call of an earlier run."""

    completion: Completion
    outages: int
    dropped: list[str]
    extras: list[Completion]  # what else was paid for on the way to it


class Transcript:
    """With no path, it records nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.earlier: list[Completion] = []  # the calls that were in the file when it was opened
        self.seats: list[int | None] = []  # whose each of those was
        self._prompts: dict[tuple[object, ...], int] = {}  # the prompt's version, for each move that they asked for
        self._unused: defaultdict[str, deque[Record]] = defaultdict(deque)
        self._extras: defaultdict[str, list[Completion]] = defaultdict(list)  # whose call has not been read yet
        self._settled: set[str] = set()  # the calls whose outcome is in the file
        self._lock = threading.Lock()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and not self._read(path):
                self._append("\n")
            path.open("a").close()  # fail now, and not after paying for a call

    def recall(self, call: str) -> Record | None:
        """The answer to an identical request of an earlier run. Each serves once."""
        with self._lock:
            return self._unused[call].popleft() if self._unused.get(call) else None

    def refuse_to_pay_again(self, about: Json) -> None:
        """For a move whose stored reply answers another version of the prompt, and so cannot be recalled."""
        if (stored := self._prompts.get(_move(about))) and stored != about["prompt_version"]:
            raise StopRun(
                f"{self.path} was played with version {stored} of the prompt, and this is version "
                f"{about['prompt_version']}, so its calls would be paid for again; finish it with Settlement 0.1, "
                "or choose another transcript"
            )

    def write(self, kind: str, call: str, **fields: object) -> None:
        if self.path and not (kind == "outcome" and call in self._settled):
            self._append(json.dumps({"transcript": VERSION, "kind": kind, "call": call, **fields}) + "\n")

    def _append(self, text: str) -> None:
        assert self.path
        # Unbuffered, so that a line is one write, and several processes may share the file.
        try:
            with self._lock, self.path.open("ab", buffering=0) as file:
                if file.write(text.encode()) != len(text):
                    raise OSError("the disk is full")
        except OSError as error:  # any other error would cost a turn, and the run would go on paying unrecorded
            raise StopRun(f"cannot write to the transcript {self.path}: {error}") from None

    def _read(self, path: Path) -> bool:
        """Returns whether the file ends with a whole line."""
        line = "\n"
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                try:
                    self._load(json.loads(line))
                except (ValueError, KeyError, TypeError) as error:
                    start = line.strip()[: len(_OPENING)]
                    if not (isinstance(error, json.JSONDecodeError) and _OPENING.startswith(start)):  # a crash tore it
                        raise ValueError(
                            f"{path}, line {number}, is not from a transcript of version 1 to {VERSION}; "
                            "choose another file"
                        ) from None
        return line.endswith("\n")

    def _load(self, entry: Json) -> None:
        if entry["transcript"] not in range(1, VERSION + 1):
            raise ValueError
        kind, call = entry["kind"], entry["call"]
        if kind == "outcome":
            self._settled.add(call)
        elif kind == "retracted":
            self._unused[call] = deque(record for record in self._unused[call] if not record.completion.failure)
            self._settled.discard(call)
        elif kind in ("call", "extra"):
            completion = Completion(**{field: entry[field] for field in Completion._fields if field in entry})
            self.earlier.append(completion)
            self.seats.append(entry.get("seat"))
            if "seat" in entry:
                self._prompts[_move(entry)] = entry.get("prompt_version", 1)
            if kind == "extra":
                self._extras[call].append(completion)
            else:
                extras = self._extras.pop(call, [])
                self._unused[call].append(Record(completion, entry["outages"], entry.get("dropped", []), extras))

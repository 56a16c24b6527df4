"""The JSONL record of every call, written as it happens, and read back to resume a run."""

import hashlib
import json
import logging
import threading
from collections import defaultdict, deque
from pathlib import Path
from typing import NamedTuple

from settlement_env import StopRun
from settlement_env.text import PROMPT_VERSION
from settlement_env.text.actions import Json

from .answers import Completion

VERSION = 3
_OPENING = '{"transcript": '  # how every line begins
_log = logging.getLogger(__name__)


def fingerprint(request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:24]


class Record(NamedTuple):
    """A call of an earlier run."""

    completion: Completion
    outages: int
    dropped: list[str]
    extras: list[Completion]  # what else was paid for on the way to it
    seat: int | None
    turn: int | None
    prompt_version: int | None  # None if the caller wrote the prompt


class Transcript:
    """The file of calls made to a model, from which a run resumes without paying again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.earlier: list[tuple[int | None, Completion]] = []  # all that the file held when opened, each with its seat
        self._unused: defaultdict[str, deque[Record]] = defaultdict(deque)
        self._extras: defaultdict[str, list[Completion]] = defaultdict(list)  # whose call has not been read yet
        self._settled: set[str] = set()  # the calls whose outcome is in the file
        self._resumed = self._departed = False
        self._lock = threading.Lock()
        self._torn = path.exists() and not self._read()

    def recall(self, call: str, seat: int | None) -> Record | None:
        """The answer to an identical request of an earlier run, by that seat if it made one. Each serves once."""
        with self._lock:
            if not (records := self._unused.get(call)):
                return None
            records.remove(record := next((each for each in records if each.seat == seat), records[0]))
            self._resumed = True
            return record

    def before_paying(self, seat: int | None, turn: int | None) -> None:
        """Stops a run that could not record the call, or that would pay again only because the prompt has changed."""
        with self._lock:
            unused = [record for records in self._unused.values() for record in records]
        for record in unused:
            # A game in the caller's own words does resume, and uses up each seat's records before it pays.
            if record.prompt_version not in (None, PROMPT_VERSION) and (record.seat == seat or not self._resumed):
                raise StopRun(
                    f"{self.path} was played with version {record.prompt_version} of the prompt, so its calls would be "
                    "paid for again; finish it with Settlement 0.1, or move it aside to play afresh"
                )
        if self._resumed and not self._departed and any((each.seat, each.turn) == (seat, turn) for each in unused):
            self._departed = True
            _log.warning("This run has parted from the calls stored in %s, so it pays from here on.", self.path)
        self._append("")

    def write(self, kind: str, call: str, **fields: object) -> None:
        if kind == "retracted":
            self._settled.discard(call)
        if kind != "outcome" or call not in self._settled:
            self._append(json.dumps({"transcript": VERSION, "kind": kind, "call": call, **fields}) + "\n")

    def _append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Unbuffered, so that a line is one write, and several processes may share the file.
            with self._lock, self.path.open("ab", buffering=0) as file:
                line, self._torn = (f"\n{text}" if self._torn else text).encode(), False
                if file.write(line) != len(line):
                    self._torn = True
                    raise OSError("the disk is full")
        except OSError as error:  # any other error would cost a turn, and the run would go on paying unrecorded
            raise StopRun(f"cannot write to the transcript {self.path}: {error}") from None

    def _read(self) -> bool:
        """Returns whether the file ends with a whole line."""
        line = "\n"
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                try:
                    self._load(_migrated(json.loads(line)))
                except (ValueError, KeyError, TypeError) as error:
                    start = line.strip()[: len(_OPENING)]
                    if not (isinstance(error, json.JSONDecodeError) and _OPENING.startswith(start)):  # a crash tore it
                        raise ValueError(
                            f"{self.path}, line {number}, is not from a transcript of version 1 to {VERSION}; "
                            "choose another file"
                        ) from None
        return line.endswith("\n")

    def _load(self, line: Json) -> None:
        kind, call = line["kind"], line["call"]
        if kind == "outcome":
            self._settled.add(call)
        elif kind == "retracted":
            self._settled.discard(call)
            if self._unused[call]:
                self._unused[call].pop()
        elif kind in ("call", "extra"):
            completion = Completion(**{field: line[field] for field in Completion._fields if field in line})
            self.earlier.append((line.get("seat"), completion))
            if kind == "extra":
                self._extras[call].append(completion)
            else:
                place = line.get("seat"), line.get("turn"), line.get("prompt_version")
                extras = self._extras.pop(call, [])
                self._unused[call].append(Record(completion, line["outages"], line["dropped"], extras, *place))


def _migrated(line: Json) -> Json:
    """A line of any version, as the newest has it. The fields that were added to a completion have defaults there."""
    if line["transcript"] not in range(1, VERSION + 1):
        raise ValueError
    if line["transcript"] < 3 and line["kind"] == "call":
        # The first prompt was not numbered, and a runner of the user's own could send it with no seat.
        of_a_game = "seat" in line or "# Valid actions" in str(line["prompt"])
        return {"dropped": [], "prompt_version": 1 if of_a_game else None} | line
    return line

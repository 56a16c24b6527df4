"""A run's folder. What is saved in it is whole or absent, so a run may be killed at any moment."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from settlement_env.output import locked
from settlement_wrappers.llm.answers import Completion
from settlement_wrappers.llm.transcript import Transcript

from ..output import replacing
from .plan import Episode, Plan
from .results import FORMAT, RESULTS_FILE, VERSION, VERSIONS, Played, load_results

REPORT_FILE, ACCOUNTS_FILE, SCENARIO_FILE = "report.html", "accounts.json", "scenario.toml"
ENTRANTS_FILE = "entrants.toml"
SUMMARY_FILE, DIFFERENCES_FILE, EPISODES_FILE = CSV_FILES = ("summary.csv", "differences.csv", "episodes.csv")
EPISODES, REPLAYS, PAGES, TRANSCRIPTS = _FOLDERS = ("episodes", "replays", "pages", "transcripts")
PLAN_FILE = "plan.json"
_ELSEWHERE = "choose another folder"
# By which the arena knows its own files, of any version and even when they are cut off.
_MARKS = {
    **dict.fromkeys((PLAN_FILE, RESULTS_FILE, ACCOUNTS_FILE), f'"{FORMAT}"'),
    REPORT_FILE: "Settlement arena</title>",
    SUMMARY_FILE: "entrant,seating,measure,seeds,",
    DIFFERENCES_FILE: "first,second,seating,measure,",
    EPISODES_FILE: "entrant,seating,seed,episode,",
}


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()

    def page(self, name: str) -> Path:
        return self.path / PAGES / f"{name}.html"

    def replay(self, name: str) -> Path:
        return self.path / REPLAYS / f"{name}.replay"

    def transcript(self, name: str) -> Path:
        return self.path / TRANSCRIPTS / f"{name}.jsonl"

    def portable(self, text: str) -> str:
        """Without saying where this folder is, or whose, since results are passed on."""
        for place, short in ((self.path.resolve(), ""), (Path(os.path.expanduser("~")), f"~{os.sep}")):
            text = text.replace(f"{place}{os.sep}", short) if place.name else text
        return text

    def calls(self, episode: Episode) -> list[tuple[str, Completion]]:
        """Those that its transcript holds, each with its player."""
        if not self.transcript(episode.name).exists():
            return []
        transcript = Transcript(self.transcript(episode.name))
        return [
            (episode.players[seat or 0], call) for seat, call in zip(transcript.seats, transcript.earlier, strict=True)
        ]

    def has_replay(self, name: str) -> bool:
        """Whether it is undamaged, and runs to the episode's end. Loading it would take many times as long."""
        try:
            return bool(json.loads(gzip.decompress(self.replay(name).read_bytes()).splitlines()[-1])["over"])
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError):
            return False

    def check(self, plan: Plan, *, extend: bool) -> None:
        """Refuse a folder that holds another run, or files that this one would overwrite."""
        self._require_no_file()
        if not (self.path / PLAN_FILE).exists():
            for name in (*_MARKS, SCENARIO_FILE, *_FOLDERS):
                if (self.path / name).exists():
                    raise ValueError(f"{self.path} already has {name}, which the arena would overwrite; {_ELSEWHERE}")
            return
        for name in _MARKS:
            self._require_ours(name)
        earlier, now = self._earlier_plan(), plan.model_dump(mode="json")
        changes = [f"{name} was {was}, not {becomes}" for name, was, becomes in differing(earlier, now)]
        only_more_seeds = earlier | {"seeds": plan.seeds} == now and earlier["seeds"] < plan.seeds
        if changes and not (extend and only_more_seeds):
            advice = "add --extend to play the further seeds" if only_more_seeds else _ELSEWHERE
            if any(change.startswith("prompt_version ") for change in changes):
                advice = f"finish it with the release that began it, or {_ELSEWHERE}"
            raise ValueError(f"{self.path} holds a different run: {'; '.join(changes[:3])}; {advice}")

    def check_for_several(self) -> None:
        """The same, for a run of several scenarios, each of which has a folder within this one."""
        self._require_no_file()
        if (self.path / PLAN_FILE).exists():
            raise ValueError(f"{self.path} holds a run of one scenario; {_ELSEWHERE}")
        for name in _MARKS:
            self._require_ours(name)

    def _require_no_file(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file; {_ELSEWHERE}")

    @contextmanager
    def claimed(self, plan: Plan, *, extend: bool) -> Iterator[None]:
        """Locked, since two runs at once would pay for each call twice. The lock dies with its process."""
        self.check(plan, extend=extend)
        with locked(self.path, "arena"):
            self.check(plan, extend=extend)
            stored = {"format": FORMAT, "version": VERSION, "plan": plan.model_dump(mode="json")}
            self.write(PLAN_FILE, json.dumps(stored, indent=1))
            yield

    def saved(self, episode: Episode) -> Played | None:
        """None if its file is missing or damaged."""
        with suppress(FileNotFoundError, ValueError):
            return Played.model_validate_json((self.path / EPISODES / f"{episode.name}.json").read_bytes())
        return None

    def finished(self, plan: Plan, fingerprints: Mapping[str, str]) -> dict[str, Played]:
        """By name. An episode is played again if its file is damaged, or if its replay is and that loses nothing."""
        found = {}
        for episode in plan.episodes:
            if not (played := self.saved(episode)):
                continue
            for name, earlier in played.fingerprints.items():
                if fingerprints[name] != earlier:
                    raise ValueError(
                        f"{self.path} holds a different run: the code, weights or files of {name} have changed; "
                        + _ELSEWHERE
                    )
            if self.has_replay(episode.name) or not self._is_repeatable(episode, played):
                found[episode.name] = played
        return found

    def save(self, played: Played, replay: bytes) -> None:
        """The episode's own file comes last, and marks it as finished. An empty replay is one already in place."""
        if replay:
            self.write(self.replay(played.name).relative_to(self.path), replay)
        self.write(Path(EPISODES, f"{played.name}.json"), played.model_dump_json())

    def keep(self, name: str, text: str) -> None:
        """Once it is whole it is left alone, since a user may have edited it."""
        path = self.path / name
        if not path.exists() or text.encode().startswith(path.read_bytes().rstrip(b"\0")):
            self.write(name, text)

    def write(self, name: str | Path, content: str | bytes) -> None:
        if name in _MARKS:
            self._require_ours(str(name))
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def _require_ours(self, name: str) -> None:
        path = self.path / name
        if path.exists() and (content := path.read_bytes().strip(b"\0\r\n")) and _MARKS[name].encode() not in content:
            raise ValueError(f"{path} was not made by the arena, which would overwrite it; move it away")

    def _is_repeatable(self, episode: Episode, played: Played) -> bool:
        """Without a person's time, or paying again."""
        asked = [(name, entry) for name in episode.cast for entry in played.parts_of(name) if entry.usage]
        unrecorded = any(entry.lost_turns or not episode.cast[name].model for name, entry in asked)
        if unrecorded or any(each.is_human for each in episode.cast.values()):
            return False
        with suppress(ValueError):
            return len(self.calls(episode)) >= sum(entry.usage["calls"] for _, entry in asked if entry.usage)
        return False

    def _earlier_plan(self) -> dict[str, Any]:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            try:
                stored = json.loads((self.path / PLAN_FILE).read_bytes())
            except ValueError:  # cut off, but the results hold a copy
                return load_results(self.path).plan.model_dump(mode="json")
            if stored["format"] == FORMAT and stored["version"] in VERSIONS:
                return Plan.model_validate(stored["plan"]).model_dump(mode="json")
        raise ValueError(f"{self.path / PLAN_FILE} is not an arena's plan of version 1 to {VERSION}; {_ELSEWHERE}")


def differing(one: dict[str, Any], other: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """The name of each field that differs, however deep, and its two values."""
    for name in one | other:
        first, second = one.get(name), other.get(name)
        if isinstance(first, dict) and isinstance(second, dict):
            yield from differing(first, second)
        elif first != second:
            yield name, json.dumps(first), json.dumps(second)

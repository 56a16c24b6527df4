"""A run's folder. What is saved in it is whole or absent, so a run may be killed at any moment."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..files import replacing
from .plan import Plan
from .results import FORMAT, RESULTS_FILE, VERSION, Played

REPORT_FILE, SCENARIO_FILE = "report.html", "scenario.toml"
SUMMARY_FILE, DIFFERENCES_FILE, EPISODES_FILE = CSV_FILES = ("summary.csv", "differences.csv", "episodes.csv")
EPISODES, REPLAYS, PAGES, TRANSCRIPTS = _FOLDERS = ("episodes", "replays", "pages", "transcripts")
_PLAN_FILE, _LOCK_FILE = "plan.json", ".lock"
_ELSEWHERE = "choose another folder"


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()

    def replay(self, name: str) -> Path:
        return self.path / REPLAYS / f"{name}.replay"

    def transcript(self, name: str) -> Path:
        return self.path / TRANSCRIPTS / f"{name}.jsonl"

    def check(self, plan: Plan, *, extend: bool) -> None:
        """Refuse a folder that holds another run, or files that this one would overwrite."""
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file; {_ELSEWHERE}")
        if not (self.path / _PLAN_FILE).exists():
            for name in (RESULTS_FILE, REPORT_FILE, SCENARIO_FILE, *CSV_FILES, *_FOLDERS):
                if (self.path / name).exists():
                    raise ValueError(f"{self.path} already has {name}, which the arena would overwrite; {_ELSEWHERE}")
            return
        earlier, now = self._earlier_plan(), plan.model_dump(mode="json")
        changes = list(_changes(earlier, now))
        only_more_seeds = earlier | {"seeds": plan.seeds} == now and earlier["seeds"] < plan.seeds
        if changes and not (extend and only_more_seeds):
            advice = "add --extend to play the further seeds" if only_more_seeds else _ELSEWHERE
            raise ValueError(f"{self.path} holds a different run: {'; '.join(changes[:3])}; {advice}")

    @contextmanager
    def claimed(self, plan: Plan, *, extend: bool) -> Iterator[None]:
        """Locked, since two runs at once would pay for each call twice. The lock dies with its process."""
        self.check(plan, extend=extend)
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / _LOCK_FILE)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ValueError(f"another arena is running in {self.path}") from None
        try:
            self.check(plan, extend=extend)
            stored = {"format": FORMAT, "version": VERSION, "plan": plan.model_dump(mode="json")}
            self.write(_PLAN_FILE, json.dumps(stored, indent=1))
            yield
        finally:
            lock.release()

    def finished(self, plan: Plan, fingerprints: Mapping[str, str]) -> dict[str, Played]:
        """By name. An episode whose file is damaged, or whose replay is gone, is played again."""
        found = {}
        for episode in plan.episodes:
            try:
                played = Played.model_validate_json((self.path / EPISODES / f"{episode.name}.json").read_bytes())
            except (FileNotFoundError, ValueError):
                continue
            for name, earlier in played.fingerprints.items():
                if fingerprints[name] != earlier:
                    raise ValueError(
                        f"{self.path} holds a different run: the code or the weights of {name} have changed; "
                        + _ELSEWHERE
                    )
            if self.replay(episode.name).exists():
                found[episode.name] = played
        return found

    def save(self, played: Played, replay: bytes) -> None:
        """The episode's own file comes last, and marks it as finished. An empty replay is one already in place."""
        if replay:
            self.write(self.replay(played.name).relative_to(self.path), replay)
        self.write(Path(EPISODES, f"{played.name}.json"), played.model_dump_json())

    def write(self, name: str | Path, content: str | bytes) -> None:
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def _earlier_plan(self) -> dict[str, Any]:
        try:
            stored = json.loads((self.path / _PLAN_FILE).read_bytes())
            if (stored["format"], stored["version"]) == (FORMAT, VERSION):
                return Plan.model_validate(stored["plan"]).model_dump(mode="json")
        except (ValueError, KeyError, TypeError):
            pass
        raise ValueError(f"{self.path / _PLAN_FILE} is not the plan of a version {VERSION} arena; {_ELSEWHERE}")


def _changes(earlier: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for name in earlier | now:
        was, becomes = earlier.get(name), now.get(name)
        if isinstance(was, dict) and isinstance(becomes, dict):
            yield from _changes(was, becomes)
        elif was != becomes:
            yield f"{name} was {json.dumps(was)}, not {json.dumps(becomes)}"

"""The files that `settlement architect` reads and writes."""

import io
import json
from pathlib import Path
from typing import Any

from settlement_env import Scenario
from settlement_env.architect import preview, to_glb
from settlement_env.architect.inputs import MAX_TEXT_MB
from settlement_env.architect.level import read_level
from settlement_env.scenarios import to_toml

from ..output import Output

Json = dict[str, Any]


def level_in(path: Path) -> Json:
    try:
        with path.open(encoding="utf-8") as file:
            return read_level(file.read(MAX_TEXT_MB * 2**20 + 1)).to_json()
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


class LevelFiles:
    """Claims `out` and the files beside it. `source` is a level file that is laid out unchanged, and so left alone."""

    def __init__(self, out: Path, *, glb: bool, source: Path | None) -> None:
        suffixes = {"scenario": out.suffix, "preview": ".png", "level": ".level.json", "report": ".report.txt"}
        every = {kind: Output(out.with_suffix(suffix), kind) for kind, suffix in (suffixes | {"scene": ".glb"}).items()}
        self.outputs = {kind: file for kind, file in every.items() if glb or kind != "scene"}
        self.paths = {kind: file.path for kind, file in self.outputs.items()}
        if source and source.resolve() == self.paths["level"].resolve():
            del self.outputs["level"]
        for file in self.outputs.values():
            file.claim()

    def write(self, level: Json, scenario: Scenario, report: str) -> None:
        for kind, file in self.outputs.items():
            file.write(report.encode() if kind == "report" else _content(kind, level, scenario))


def _content(kind: str, level: Json, scenario: Scenario) -> bytes:
    if kind == "scenario":
        return to_toml(scenario).encode()
    if kind == "level":
        return (json.dumps(level, indent=2, ensure_ascii=False) + "\n").encode()
    if kind == "scene":
        return to_glb(scenario)
    preview(level).save(picture := io.BytesIO(), "PNG")
    return picture.getvalue()

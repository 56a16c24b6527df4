"""The files that `settlement architect` reads and writes."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from settlement_env import Scenario
from settlement_env.architect import level_scenario, preview, to_glb
from settlement_env.architect.inputs import MAX_TEXT_MB
from settlement_env.architect.level import read_level
from settlement_env.architect.scene import mirrored_glb, scene_objects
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
        _adopt_unlisted(every)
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


def _adopt_unlisted(files: dict[str, Output]) -> None:
    """The files of a release that kept no ledger are known by being just what their level gives."""
    if not (files["scenario"].unlisted and files["level"].unlisted):
        return
    with suppress(ValueError):
        level = level_in(files["level"].path)
        scenario = level_scenario(level, files["scenario"].path.stem)
        unlisted = {kind: file.path.read_bytes() for kind, file in files.items() if file.unlisted}
        made = [kind for kind in unlisted if kind == "report" or unlisted[kind] == _content(kind, level, scenario)]
        if "scene" in unlisted and unlisted["scene"] == mirrored_glb(scene_objects(scenario), "z"):  # as it wrote them
            made.append("scene")
        for kind in made if "scenario" in made else ():
            files[kind].adopt()

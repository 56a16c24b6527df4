"""Reading and writing scenario files."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import in_one_line, unknown
from .config import Config
from .drawing import Drawing
from .institutions import OwnInstitution
from .layers import drawing_over, settings_over
from .lines import Flaw, line_of, spans
from .obstacles import warn_of_obstacles
from .scenario import Scenario

FORMAT_VERSION = 1
MAX_FILE_MB = 32
_MOST_EXTENDED = 16
_NOTHING = Scenario("", Config())
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
TRIALS = {f"{path.parent.name}/{path.stem}": path for path in sorted(Path(__file__).parent.glob("*/[a-z]*.toml"))}
_TOP_LEVEL = ("format_version", "extends", "description", *Drawing.model_fields, *Config.model_fields)
_OWN_INSTITUTION = ("economy", "institutions", "own")
_PLAINER = {
    "Invalid value": 'a value must be a number, true, false, a [list] or text in straight "quotes"',
    "Cannot overwrite a value": "this name is given twice",
}

ScenarioSource = str | os.PathLike[str] | Scenario


def load_scenario(scenario: ScenarioSource = "default", **overrides: Any) -> Scenario:
    """A built-in name, a file or a `Scenario`, with the given config fields overridden."""
    base = load_quietly(scenario)
    loaded = load_quietly(base, **overrides)
    if not (isinstance(scenario, Scenario) or os.fspath(scenario).lower() in TRIALS):
        warn_of_obstacles(loaded)
    elif overrides:  # a `Scenario` was warned of when it was loaded, and a trial is not meant to be finished
        warn_of_obstacles(loaded, known=base)
    return loaded


def load_quietly(scenario: ScenarioSource, **overrides: Any) -> Scenario:
    """As `load_scenario`, but it neither looks for obstacles nor warns of them."""
    base = scenario if isinstance(scenario, Scenario) else _read(os.fspath(scenario), ())
    if not overrides:
        return base
    config = _validated(Config, settings_over(base.config, overrides))
    return Scenario(base.name, config, base.drawing, base.description)


def parse_scenario(text: str, name: str = "custom") -> Scenario:
    """The scenario in the text of a TOML file. An error gives the line and the cause."""
    warn_of_obstacles(scenario := _parse(text, name, ()))
    return scenario


def extended(scenario: Scenario, fields: Mapping[str, Any]) -> Scenario:
    """What a file with these keys would make of the scenario, under the same name."""
    _check_keys(fields := dict(fields))
    return _scenario(scenario.name, fields, scenario.description, scenario)


def _parse(text: str, name: str, files: tuple[Path, ...]) -> Scenario:
    """`files` are those being read: each extends the next, and the last holds this text."""
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if not text.strip():
        raise ValueError("the file is empty")
    data = text.encode()
    _check_size("the text", len(data))
    # Letter case matters only in free text. Bytes are lowered, so that every character keeps its offset.
    lowered = data.lower().decode()
    fields = _toml(lowered, text)
    try:
        _check_keys(fields)
        _restore_the_case_of_an_institution(fields, text, lowered)
        _restore_the_case_of_notices(fields, text, lowered)
        base = _extended(_as_written(("extends",), text, lowered), files) if "extends" in fields else _NOTHING
        return _scenario(
            name, fields, _as_written(("description",), text, lowered) if "description" in fields else "", base
        )
    except Flaw as flaw:
        line = line_of(lowered, flaw.place)
        raise ValueError(f"line {line}: {flaw}" if line else str(flaw)) from None


def to_toml(scenario: Scenario) -> str:
    """Text that `parse_scenario` reads back as the same scenario."""
    import tomlkit  # only writers pay for it

    fields: dict[str, Any] = {"format_version": FORMAT_VERSION, "rules_version": scenario.config.rules_version}
    if scenario.description:
        fields["description"] = scenario.description
    fields |= scenario.config.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if not scenario.drawing:
        return tomlkit.dumps(fields)
    fields["num_agents"] = scenario.config.num_agents
    things = scenario.drawing.model_dump(mode="json", exclude_defaults=True)
    rows = "\n".join(['map = """', *things.pop("map"), '"""', ""])
    tables = {"economy": fields.pop("economy")} if "economy" in fields else {}  # a table would swallow the map
    return "\n".join(filter(None, [tomlkit.dumps(fields), rows, tomlkit.dumps(tables | things)]))


def _read(source: str, files: tuple[Path, ...]) -> Scenario:
    path = (BUILT_IN | TRIALS).get(source.lower(), (files[-1].parent if files else Path()) / source)
    if not path.is_file():
        is_a_name = not Path(source).suffix and len(Path(source).parts) <= 1
        missing = f"there is no scenario file {path if files else source}"
        if trials := [name for name in TRIALS if not path.suffix and Path(name).parent == Path(source).parent]:
            missing = unknown("trial", source, trials)
        raise ValueError(unknown("scenario", source, BUILT_IN) if is_a_name else missing)
    if any(map(path.samefile, files)):
        raise ValueError(f"{source} extends itself")
    if len(files) > _MOST_EXTENDED:
        raise ValueError(f"files extend each other past the limit of {_MOST_EXTENDED} deep")
    _check_size(source, path.stat().st_size)
    try:
        return _parse(_text_of(path), path.stem, (*files, path))
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    """Any other TOML file that people write, with the same errors."""
    _check_size("the file", path.stat().st_size)
    text = _text_of(path)
    return _toml(text, text)


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def _extended(source: str, files: tuple[Path, ...]) -> Scenario:
    try:
        return _read(source, files)
    except ValueError as error:
        raise Flaw(f"extends: {error}", "extends") from None


def _check_size(what: str, size: int) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise ValueError(f"{what} is past the limit of {MAX_FILE_MB} MB for a file of settings")


def _toml(text: str, as_written: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        lines = as_written.rstrip().split("\n")
        numbers = re.findall(r"\d+", where)
        line = min(int(numbers[0]), len(lines)) if numbers else len(lines)
        cause = _PLAINER.get(cause, cause[0].lower() + cause[1:])
        raise ValueError(f"line {line}: {cause}, in {lines[line - 1].strip()[:80]!r}") from None


def _restore_the_case_of_an_institution(fields: dict[str, Any], text: str, lowered: str) -> None:
    own: Any = fields
    for key in _OWN_INSTITUTION:
        own = own.get(key) if isinstance(own, dict) else None
    for key in own.keys() & OwnInstitution.model_fields.keys() if isinstance(own, dict) else ():
        own[key] = _as_written((*_OWN_INSTITUTION, key), text, lowered)


def _restore_the_case_of_notices(fields: dict[str, Any], text: str, lowered: str) -> None:
    agents = fields.get("agents")
    for index, agent in enumerate(agents if isinstance(agents, list) else ()):
        if isinstance(agent, dict) and "notice" in agent:
            agent["notice"] = _as_written(("agents", index, "notice"), text, lowered)


def _as_written(key: tuple[str | int, ...], text: str, lowered: str) -> str:
    start, end = next((start, end) for place, start, end in spans(lowered) if place[: len(key)] == key)
    if text[start] not in "\"'":
        raise Flaw(f"{'.'.join(map(str, key))} must be text in quotes", *key)
    return _toml("\n" * text.count("\n", 0, start) + f"text = {text[start:end]}", text)["text"].strip()


def _check_keys(fields: dict[str, Any]) -> None:
    version = fields.get("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise Flaw(f"format_version is {version!r}, and this Settlement reads {FORMAT_VERSION}", "format_version")
    for key in fields:
        if key not in _TOP_LEVEL:
            raise Flaw(unknown("option", key, _TOP_LEVEL), key)


def _scenario(name: str, fields: dict[str, Any], description: str, base: Scenario) -> Scenario:
    things = drawing_over(base.drawing, {key: value for key, value in fields.items() if key in Drawing.model_fields})
    drawing = _validated(Drawing, things) if things else None
    changes = {key: value for key, value in fields.items() if key in Config.model_fields}
    if drawing and fields.get("agents"):
        changes.setdefault("num_agents", len(drawing.agents))
    settings = settings_over(base.config, changes)
    if drawing and "size" not in changes:
        settings.pop("size", None)
    return Scenario(name, _validated(Config, settings), drawing, description)


def _validated(model: Any, fields: dict[str, Any]) -> Any:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        # What is missing is often only misplaced, and that is the better thing to hear.
        raise _flaw(min(error.errors(), key=lambda problem: problem["type"] == "missing")) from None


def _flaw(problem: Any) -> Flaw:
    message = in_one_line(ValidationError.from_exception_data("scenario", [problem]))
    place, given, cause = problem["loc"], problem["input"], problem.get("ctx", {}).get("error")
    if isinstance(cause, Flaw):
        return Flaw(message, *place, *cause.place)
    if not isinstance(given, dict):
        return Flaw(message, *place)
    if place == ("map",) and problem["type"] == "missing":
        return Flaw(f"{next(iter(given))} need a map to stand on", next(iter(given)))
    # A complaint about a whole table points at the first of its keys that it names.
    named = [word for word in re.findall(r"[\w-]+", str(cause or "")) if word in given][:1]
    if place and named and named[0] in _TOP_LEVEL:
        message = f"{named[0]} belongs above the first [[table]], since all below that is part of a table"
    return Flaw(message, *place, *named)

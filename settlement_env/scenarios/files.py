"""Reading and writing scenario files."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..config import Config
from ..errors import in_one_line, unknown
from .drawing import Drawing
from .scenario import Scenario

FORMAT_VERSION = 1
MAX_FILE_MB = 32
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}

ScenarioSource = str | os.PathLike[str] | Scenario


def load_scenario(scenario: ScenarioSource = "default", **overrides: Any) -> Scenario:
    """A built-in name, a file or a `Scenario`, with the given config fields overridden."""
    if not isinstance(scenario, Scenario):
        scenario = _read(os.fspath(scenario))
    if not overrides:
        return scenario
    config = _validated(Config, scenario.config.model_dump(exclude_unset=True) | overrides)
    return Scenario(scenario.name, config, scenario.drawing, scenario.description)


def parse_scenario(text: str, name: str = "custom") -> Scenario:
    """The scenario in the text of a TOML file."""
    fields = _lower_keys(tomllib.loads(text))
    version = fields.pop("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise ValueError(f"format_version is {version!r}, and this Settlement reads {FORMAT_VERSION}; upgrade it")
    description = str(fields.pop("description", "")).strip()
    drawn = {key: fields.pop(key) for key in Drawing.model_fields if key in fields}
    drawing = _validated(Drawing, drawn) if drawn else None
    if drawing and drawing.agents:
        fields.setdefault("num_agents", len(drawing.agents))
    return Scenario(name, _validated(Config, fields), drawing, description)


def to_toml(scenario: Scenario) -> str:
    """Text that `parse_scenario` reads back as the same scenario."""
    import tomlkit  # only writers pay for it

    fields: dict[str, Any] = {"format_version": FORMAT_VERSION, "rules_version": scenario.config.rules_version}
    if scenario.description:
        fields["description"] = scenario.description
    fields |= scenario.config.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if scenario.drawing:
        fields["num_agents"] = scenario.config.num_agents
        fields |= scenario.drawing.model_dump(mode="json", exclude_defaults=True)
        fields["map"] = tomlkit.string("\n".join(["", *scenario.drawing.map, ""]), multiline=True)
    return tomlkit.dumps(fields)


def _read(source: str) -> Scenario:
    path = BUILT_IN.get(source.lower(), Path(source))
    if not path.is_file():
        is_a_name = not path.suffix and len(path.parts) <= 1
        raise ValueError(unknown("scenario", source, BUILT_IN) if is_a_name else f"there is no scenario file {source}")
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise ValueError(f"{source} is past the limit of {MAX_FILE_MB} MB for a scenario file")
    try:
        return parse_scenario(path.read_text(encoding="utf-8-sig"), path.stem)
    except UnicodeDecodeError:
        raise ValueError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _validated(model: Any, fields: dict[str, Any]) -> Any:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise ValueError(in_one_line(error)) from None


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: dict[str, Any] = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise ValueError(f"{key.lower()} is given twice, in different letter case")
        lowered[key.lower()] = _lower_keys(item)
    return lowered

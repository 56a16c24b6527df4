"""Laying a file over the scenario that it extends, or keywords over a file."""

from typing import Any

from .config import Config
from .drawing import Drawing
from .economy import Economy
from .spellings import merged, without_keys_spelt_by


def settings_over(base: Config, changes: dict[str, Any]) -> dict[str, Any]:
    """The fields of a config. An economy is merged key by key, and any other field is replaced."""
    settings = base.model_dump(exclude_unset=True)
    if "economy" in settings:
        settings["economy"] = without_keys_spelt_by(changes, settings["economy"])
    if economy := changes.get("economy"):
        settings.pop("rules_version", None)
        economy = economy.model_dump() if isinstance(economy, Economy) else economy
        changes = changes | {"economy": merged(settings.get("economy"), economy)}
    return settings | changes


def drawing_over(base: Drawing | None, changes: dict[str, Any]) -> dict[str, Any]:
    """The fields of a drawing. A new map starts bare. On the same map, deposits and buildings are added."""
    if base is None or "map" in changes:
        return changes
    fields = dict(base) | changes
    for table in ("deposits", "buildings"):
        if isinstance(changes.get(table), list):
            fields[table] = [*changes[table], *getattr(base, table)]  # the new first, so errors count as the file does
    return fields

"""What `play` and `train` start from: a scenario, a snapshot, or both."""

from typing import Any

from ..runtime.snapshot import Snapshot, SnapshotSource, load_snapshot
from ..scenarios import Scenario, ScenarioSource, load_scenario

__all__ = ["Snapshot", "SnapshotSource", "load_snapshot", "scenario_to_play"]


def scenario_to_play(
    named: ScenarioSource | None, snapshot: Snapshot | None, default: str, **overrides: Any
) -> Scenario:
    """The one that is named, or else the snapshot's, or else the default."""
    if named is None and snapshot:
        if (rules := snapshot.scenario.config.table.institutions) and rules.own:
            raise ValueError(
                f"the snapshot's scenario runs the code {rules.own.function}; give the scenario to allow it"
            )
        named = snapshot.scenario
    return load_scenario(default if named is None else named, **overrides)

"""A stranger's trouble changes the entrant's score, so it is never passed over."""

import pytest

from settlement_baselines.arena import load_results
from settlement_env import StopRun
from tests.arena.entrants import Hangs, Raises, named


def test_a_stranger_that_raises_stops_the_run_with_the_cause(arena, out):
    with pytest.raises(StopRun, match=r"Raises in seat 1, on turn 0: act\(\) failed: RuntimeError"):
        arena("idle", background=named(Raises), seatings="visitor").run(workers=0)
    assert not list(out.glob("episodes/*.json")) and not load_results(out).complete


def test_the_turns_that_a_stranger_loses_to_the_timeout_are_reported(arena):
    options = {"background": named(Hangs), "seatings": "visitor", "seeds": 1, "num_agents": 2, "max_cycles": 1}
    notes = arena("random", timeout=0.1, **options).run(workers=0).notes
    assert [note for note in notes if note.startswith(f"{named(Hangs)} lost 2 of its 2 turns")]

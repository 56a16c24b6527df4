import pytest

from settlement_baselines.arena import Arena, report
from tests.arena.entrants import TINY


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def arena(out, monkeypatch):
    """Makes tiny arenas that draw no pages, which would take most of their time."""
    monkeypatch.setattr(report, "write_replay_pages", lambda *_: {})
    monkeypatch.setattr(report, "report_page", lambda *_: "")
    monkeypatch.setattr(report, "plots_of", lambda *_: {})
    monkeypatch.setattr(report, "write_paper", lambda *_: [])
    return lambda *entrants, out=out, **options: Arena(entrants, out, **{"seeds": 2} | TINY | options)

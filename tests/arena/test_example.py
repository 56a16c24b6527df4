import runpy

import pytest

from settlement_baselines.arena import load_results
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid


@pytest.mark.slow
def test_the_example_plays_a_model_against_ppo_and_pays_only_once(tmp_path, monkeypatch, capsys, arena):
    monkeypatch.chdir(tmp_path)
    with LLMServer(then=first_valid) as server:
        for name, value in {"LLM_URL": server.url, "LLM_MODEL": "m", "SEEDS": "2", "TURNS": "6"}.items():
            monkeypatch.setenv(f"SETTLEMENT_{name}", value)
        for expected in (12, 0):
            runpy.run_path(str(ROOT / "examples/llm_vs_ppo.py"))
            printed = capsys.readouterr().out
            assert f"Expecting {expected} model calls" in printed and len(server.requests) == 12
    assert "ppo: prosperity" in printed and "llm:m: prosperity" in printed and "which may be luck" in printed
    assert load_results("llm_vs_ppo").models[0].invalid_replies == 0

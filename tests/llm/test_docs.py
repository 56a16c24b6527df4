import runpy

from settlement_wrappers import LLMSettings
from tests.helpers import ROOT, run_doc
from tests.llm_server import LLMServer, first_valid


def test_the_pages_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with LLMServer(then=first_valid) as server:
        page = run_doc("docs/llm.md", {"http://127.0.0.1:8080/v1": server.url})
    assert (page["session"].spent.calls, page["policy"].usage.calls, page["terse"].usage.calls) == (12, 30, 2)


def test_the_page_lists_each_setting_as_the_code_has_it():
    page = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("llm.md", "servers.md"))
    for name, field in LLMSettings.model_fields.items():
        assert f"| `{name}` | `{field.default!r}` | {field.description} |" in page


def test_the_example_plays_and_writes_its_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with LLMServer(then=first_valid) as server:
        monkeypatch.setenv("SETTLEMENT_LLM_URL", server.url)
        monkeypatch.setenv("SETTLEMENT_LLM_MODEL", "m")
        runpy.run_path(str(ROOT / "examples/llm_player.py"))
    assert "seat 0: LLMPolicy reached" in capsys.readouterr().out
    assert (tmp_path / "llm_player/day.html").exists()

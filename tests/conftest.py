import os
import shutil
import signal
import sys

import pytest

from settlement_baselines import RandomAgent
from settlement_baselines.arena import report
from settlement_baselines.cli import main
from settlement_env import parallel_env, play

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    """Two workers compile one game each and share the cache. Left alone, each would compile both."""
    if scenario := {"gw0": "village", "gw1": "town"}.get(os.environ.get("PYTEST_XDIST_WORKER")):
        play([RandomAgent(seat) for seat in range(8)], seed=0, scenario=scenario, max_cycles=1)
        for mode in ("flat", "dict"):
            env = parallel_env(scenario=scenario, action_mode=mode)
            env.reset(seed=0)
            env.step({agent: env.action_space(agent).sample() for agent in env.agents})


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    with sync_api.sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def undrawn(monkeypatch):
    """Arenas draw no pages or plots, which would take most of a tiny one's time."""
    for name, nothing in {"write_replay_pages": {}, "report_page": "", "plots_of": {}, "write_paper": []}.items():
        monkeypatch.setattr(report, name, lambda *_, nothing=nothing: nothing)


@pytest.fixture
def settlement(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["settlement", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run

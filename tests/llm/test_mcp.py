"""`settlement mcp`, as its clients start it, use it and end it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from settlement_baselines import IdleAgent
from settlement_env.replay import load_replay, verify
from tests.helpers import ROOT

pytestmark = pytest.mark.slow

COMMAND = ["-m", "settlement_baselines.cli", "mcp", "--set", "max_cycles=4"]


class SlowToStart(IdleAgent):
    """Holds up the game's beginning, as compiling does."""

    def __init__(self, seat_id):
        super().__init__(seat_id)
        while not Path("ready").exists():
            time.sleep(0.02)


def bytes_in(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def test_a_client_plays_a_seat_whose_replay_is_saved_only_when_the_game_is_over(tmp_path):
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command=sys.executable, args=[*COMMAND, f"--out={tmp_path}"], env=dict(os.environ))
    calls = [
        ("rules", {}),
        ("look", {}),
        ("act", {"job": "fly"}),
        ("act", {"job": "idle", "parameters": {"amount": 1}, "note": "Hi."}),
        ("act", {"action_type": "plan", "parameters": None, "reasoning": None, "note": None}),
        ("act", {"action_type": "wait_for", "parameters": {"turns": 9}}),
        ("act", {"action_type": "wait"}),
    ]

    async def session():
        async with Client(server) as client:
            return [(await client.call_tool(*call), bytes_in(tmp_path)) for call in calls]

    answers, written = zip(*asyncio.run(session()), strict=True)
    rules, first, refused, second, third, end, after = (answer.content[0].text for answer in answers)
    assert [answer.is_error for answer in answers] == [False, False, True, False, False, False, True]
    assert "# Goal" in rules and refused.startswith(first) and '"Hi."' in second and '"Hi."' in third != second
    assert end == after and end.startswith("The game is over.")
    assert [size > 0 for size in written] == [False] * 5 + [True] * 2
    verify(replay := load_replay(tmp_path / "episode.replay"))
    assert replay.complete and replay.header.seed > 2**32 and (tmp_path / "episode.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs SIGTERM and XDG_DATA_HOME")
@pytest.mark.parametrize("closes_the_input", [True, False])
def test_it_greets_at_once_in_any_folder_and_saves_on_sigterm(closes_the_input, tmp_path):
    def ask(method, **params):
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=mcp.stdin, flush=True)
        return json.loads(mcp.stdout.readline())["result"]

    (tmp_path / "runs").write_text("A file, so that runs/mcp cannot be made.")
    command = [sys.executable, *COMMAND, "--seed=3", f"--others={__name__}:SlowToStart"]
    path = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
    variables = os.environ | {"XDG_DATA_HOME": str(tmp_path / "data"), "PYTHONPATH": path}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, env=variables, text=True, **pipes) as mcp:
        try:
            client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
            assert ask("initialize", **client)["serverInfo"]["name"] == "settlement"
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=mcp.stdin)
            (tmp_path / "ready").touch()
            assert not ask("tools/call", name="act", arguments={"action_type": "plan"})["isError"]
        finally:
            if closes_the_input:
                mcp.stdin.close()
            mcp.send_signal(signal.SIGTERM)
        folder = tmp_path / "data/settlement-env/mcp"
        assert mcp.wait() == 0 and str(folder) in mcp.stderr.read()
    replay = load_replay(folder / "episode.replay")
    assert (replay.header.seed, len(replay.turns), (folder / "episode.html").exists()) == (3, 2, True)

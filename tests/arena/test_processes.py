"""Real processes, really killed."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from settlement_baselines.arena import load_results
from settlement_env import StopRun
from settlement_wrappers.llm import LLMSettings
from tests.arena.entrants import TINY_OPTIONS, Chatty, Crashes, Gated, Quits, named
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid

pytestmark = pytest.mark.slow


@contextmanager
def started(out, *arguments):
    command = [sys.executable, "-m", "settlement_baselines.cli", "arena", *arguments, *TINY_OPTIONS, f"--out={out}"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=environment, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(find):
    deadline = time.monotonic() + 300  # the engine may have to compile
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_GATE", str(tmp_path / "gate"))
    (tmp_path / "gate").touch()
    return tmp_path / "gate"


def waiting_at(gate):
    return psutil.Process(int(eventually(lambda: next(gate.parent.glob("*.waiting"), None)).stem))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def saved(out):
    patterns = ("results.json", "*.csv", "episodes/*.json", "replays/*.replay")
    return {file.relative_to(out): file.read_bytes() for pattern in patterns for file in out.glob(pattern)}


def test_after_a_kill_the_same_command_finishes_the_rest_with_the_same_results(arena, out, gate, tmp_path):
    command = (named(Gated), named(Chatty), "--seeds=2", "--workers=2", "--json")
    with started(out, *command) as process:
        worker = waiting_at(gate)
        with pytest.raises(ValueError, match="another arena is running"):
            arena(named(Gated), named(Chatty)).run(workers=0)
        process.kill()
        process.wait()
        eventually(lambda: has_ended(worker))
    finished = {file: file.stat().st_mtime_ns for file in out.glob("episodes/*.json")}
    assert 3 <= len(finished) < 26 and not (out / "results.json").exists()

    gate.unlink()
    with started(out, *command) as process:
        printed, notes = process.communicate()
    assert process.returncode == 0 and f"{len(finished)} already saved" in notes and "hello" in notes
    assert json.loads(printed) == json.loads((out / "results.json").read_bytes())
    assert finished == {file: file.stat().st_mtime_ns for file in finished}
    arena(named(Gated), named(Chatty), out=tmp_path / "unbroken").run(workers=0)
    assert saved(out) == saved(tmp_path / "unbroken")


def test_ctrl_c_ends_the_workers_and_loses_no_paid_call(arena, out, gate):
    def slowly(request):
        time.sleep(0.2 if gate.exists() else 0)
        return first_valid(request)

    entrants, options = (named(Gated), "llm:a"), {"seeds": 30, "seatings": "visitor"}
    with LLMServer(then=slowly) as server:
        flags = [f"--{name}={value}" for name, value in options.items()]
        with started(out, *entrants, *flags, "--workers=1", "--concurrency=1", f"--base-url={server.url}") as process:
            worker = waiting_at(gate)
            eventually(lambda: server.requests)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            _, notes = process.communicate()
        assert process.returncode == 130 and "Interrupted" in notes and "Traceback" not in notes
        assert has_ended(worker)
        left = arena(*entrants, llm=LLMSettings(base_url=server.url), **options).forecast()
    assert left.calls == 30 * 4 - len(server.requests)


def test_an_entrant_that_kills_its_process_fails_alone(arena):
    results = arena(named(Crashes), "idle", seatings="copies", seeds=1).run(workers=1)
    (problem,) = results.problems
    assert problem.entrants == (named(Crashes),) and "died" in problem.cause
    assert {each.entrant for each in results.standings} == {"idle", "random", "planner"}


def test_a_dask_cluster_gives_the_same_results_though_a_worker_is_killed(arena, out, gate, tmp_path):
    distributed = pytest.importorskip("distributed")
    # With its dashboard off, each process still serves its health over HTTP.
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=loopback,
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        with started(out, named(Gated), "idle", "--seeds=4", f"--scheduler={cluster.scheduler_address}") as process:
            worker = waiting_at(gate)
            assert worker.pid in {nanny.pid for nanny in cluster.workers.values()}
            sockets = [each for host in (psutil.Process(), worker) for each in host.net_connections()]
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            worker.kill()
            gate.unlink()
            _, notes = process.communicate()
        assert process.returncode == 0, notes

        with pytest.raises(StopRun, match="had enough"):
            arena(named(Quits), "idle", out=tmp_path / "stopped").run(scheduler=cluster.scheduler_address)
        assert load_results(tmp_path / "stopped").standing("idle").seeds == 2
    arena(named(Gated), "idle", seeds=4, out=tmp_path / "local").run(workers=0)
    assert saved(out) == saved(tmp_path / "local")


def test_a_worker_loads_nothing_that_only_the_report_needs():
    code = "import sys, settlement_baselines.arena.episode; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert {"scipy", "scipy.stats", "scipy.optimize", "matplotlib"}.intersection(loaded.split()) == {"scipy"}

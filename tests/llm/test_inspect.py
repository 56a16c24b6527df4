"""The Inspect AI task, against a server on loopback."""

import json

import pytest

from tests.helpers import ROOT
from tests.llm_server import WAIT, LLMServer, Response, completion, error, first_valid

pytestmark = pytest.mark.slow


def named(*reply, **more):
    """Inspect insists on the model's name."""
    return Response(completion(*reply, **more).body | {"model": "m"})


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    import inspect_ai

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.chdir(ROOT)

    def evaluate(server, **arguments):
        (log,) = inspect_ai.eval(
            "baselines/settlement_baselines/inspect_task.py",
            task_args={"seeds": 1, "config": {"max_cycles": 3}} | arguments,
            model="openai-api/local/m",
            model_base_url=server.url,
            log_dir=str(tmp_path),
            display="none",
        )
        return log

    return evaluate


def test_it_scores_a_model_on_a_server(evaluate, tmp_path):
    with LLMServer(named("no"), then=lambda request: named(first_valid(request))) as server:
        log = evaluate(server, seeds=2, replays=str(tmp_path / "replays"))
    assert log.status == "success", log.error
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    assert (means["calls"], means["invalid_replies"], means["survival"]) == (3.5, 0.5, 1)
    assert means["prosperity"] >= 10 and len(list((tmp_path / "replays").glob("*.replay"))) == 2
    assert json.dumps(server.requests).count("# Goal") == 7


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(400, "The maximum context length is 512 tokens.", "context_length_exceeded"), "context is too small"),
        (named(WAIT, usage={"prompt_tokens": 256, "completion_tokens": 9, "total_tokens": 265}), "only part"),
        (named(WAIT, "content_filter"), "a filter withheld 3 replies"),
    ],
)
def test_an_episode_that_the_model_never_saw_has_no_score(evaluate, answer, cause):
    with LLMServer(then=answer) as server:
        log = evaluate(server)
    assert (log.status, log.samples[0].scores) == ("error", {}) and cause in log.error.message

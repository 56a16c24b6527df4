import json
import shutil

import pytest

from settlement_env import StopRun, play
from settlement_wrappers import ChatModel, LLMPolicy, LLMSession, LLMSettings, Usage
from tests.helpers import ROOT
from tests.llm_server import LLMServer, error, first_valid

SEATS, TURNS = 3, 4
PRICES = {"input_price": 1000, "output_price": 10_000}  # 0.2 a call


def run(server, **settings):
    session = LLMSession(LLMSettings(base_url=server.url, patience=1, **settings))
    policies = [LLMPolicy("m", session=session) for _ in range(SEATS)]
    result = play(policies, seed=0, scenario="village", max_cycles=TURNS)
    return result, sum((policy.usage for policy in policies), Usage())


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_each_call_is_written_before_the_next_is_made(tmp_path):
    path, seen = tmp_path / "new" / "calls.jsonl", []

    def answer(request):
        seen.extend(lines(path))
        return "```{action_type: 'plan'}```"

    with LLMServer(error(500), "no", answer) as server:
        policy = LLMPolicy("m", base_url=server.url, transcript=path, patience=1)
        play([policy], seed=0, scenario="village", max_cycles=1)
    outage, invalid, call, outcome = lines(path)
    assert seen == [outage, invalid]
    assert (outage["kind"], invalid["outages"], invalid["reply"], invalid["action"]) == ("outage", 1, "no", None)
    assert call["prompt"] == server.requests[-1]["messages"]
    assert call["action"] == outcome["action"] == {"action_type": "time_action", "parameters": {"action": "plan"}}
    assert "repaired the JSON" in call["repairs"]
    assert (call["input_tokens"], call["output_tokens"], call["attempt"], call["latency"] >= 0) == (100, 10, 2, True)
    assert (outcome["call"], outcome["outcome"]) == (call["call"], "done")


@pytest.mark.parametrize(
    ("cap", "calls"),
    [
        ({"max_calls": 5}, 5),
        ({"max_tokens": 500, "concurrency": 1}, 5),
        ({"max_cost": 0.9, "concurrency": 1}, 5),
        ({"max_calls": 0}, 0),
    ],
)
def test_a_cap_stops_the_run_and_it_resumes_without_paying_twice(cap, calls, tmp_path):
    path = tmp_path / "calls.jsonl"
    with LLMServer(then=first_valid) as server:
        whole, usage = run(server, **PRICES)
        server.requests.clear()
        for _ in range(2):  # the same command does not spend the cap again
            with pytest.raises(StopRun, match=f"{next(iter(cap))}=.*resume from .*calls.jsonl"):
                run(server, transcript=path, **cap, **PRICES)
            assert len(server.requests) == calls
        with path.open("a") as file:
            file.write('{"transcript": 1, "kind": "ca')  # as a kill leaves it
        resumed = run(server, transcript=path, **PRICES)
        assert resumed == (whole, usage + Usage(resumed_calls=calls))
        assert run(server, transcript=path, max_calls=0)[0] == whole
        assert len(server.requests) == SEATS * TURNS
    assert path.read_text().count('"kind": "outcome"') == SEATS * TURNS
    assert usage.cost == pytest.approx(0.2 * SEATS * TURNS)


def test_calls_that_finished_beside_a_fatal_one_are_kept(tmp_path):
    with LLMServer(*[first_valid] * 4, error(429, code="insufficient_quota"), then=first_valid) as server:
        with pytest.raises(StopRun, match="quota"):
            run(server, transcript=tmp_path / "calls.jsonl")
        run(server, transcript=tmp_path / "calls.jsonl")
    assert len(server.requests) == SEATS * TURNS + 1


def test_other_settings_do_not_reuse_an_answer(tmp_path):
    with LLMServer() as server:
        run(server, transcript=tmp_path / "calls.jsonl")
        assert run(server, transcript=tmp_path / "calls.jsonl", temperature=1)[1].resumed_calls == 0


@pytest.mark.parametrize("content", ["My thesis.\n", '{"a": 1}\n', '{"transcript": 4, "kind": "call"}\n', "[1]\n"])
def test_a_file_that_is_no_transcript_is_refused_and_left_alone(content, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(content)
    with pytest.raises(ValueError, match="line 1, is not from a transcript of version 1 to 3"):
        LLMPolicy("m", base_url="http://127.0.0.1:9/v1", transcript=path)
    assert path.read_text() == content


def test_a_transcript_that_cannot_be_written_stops_the_run(tmp_path):
    with LLMServer() as server:
        policy = LLMPolicy("m", base_url=server.url, transcript=tmp_path / "gone" / "calls.jsonl")
        (tmp_path / "gone").write_text("A file, where its folder should be.")
        with pytest.raises(StopRun, match="cannot write"):
            play([policy], seed=0, scenario="village")
    assert not server.requests


@pytest.mark.parametrize("resave", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"])
def test_a_version_1_transcript_still_resumes(resave, tmp_path):
    path = tmp_path / "calls.jsonl"
    path.write_bytes(resave((ROOT / "tests/samples/transcript-v1.jsonl").read_text()).encode())
    session = LLMSession(LLMSettings(base_url="http://127.0.0.1:9/v1", transcript=path, max_calls=0))
    assert ChatModel("m", session)("Name a resource.") == "Wood."
    assert session.spent.calls == 2


def test_a_version_3_transcript_resumes_with_its_stated_cost(tmp_path):
    path = shutil.copy(ROOT / "tests/samples/transcript-v3.jsonl", tmp_path)
    model = ChatModel("m", LLMSession(LLMSettings(base_url="http://127.0.0.1:9/v1", transcript=path, max_calls=0)))
    assert (model("Name a resource."), model.usage.cost, model.usage.cached_tokens) == ("Wood.", 0.25, 100)


def resumed_from(sample, turns, tmp_path):
    path = shutil.copy(ROOT / "tests/samples" / sample, tmp_path)
    prompts = {"system_prompt": "The rules.", "prompt": lambda state, note: f"Turn {state.turn}."}
    with LLMServer() as server:
        policy = LLMPolicy("m", base_url=server.url, transcript=path, max_calls=0, **prompts)
        play([policy], seed=0, scenario="village", max_cycles=turns)
    return policy


def test_a_reply_that_an_earlier_version_could_not_use_is_still_followed_by_its_retry(tmp_path):
    usage = resumed_from("transcript-v1-draft.jsonl", 2, tmp_path).usage
    assert (usage.resumed_calls, usage.invalid_replies) == (3, 1)


def test_a_version_2_transcript_still_resumes(tmp_path):
    policy = resumed_from("transcript-v2.jsonl", 2, tmp_path)
    assert (policy.usage.resumed_calls, policy.usage.failed_turns, policy.usage.outages) == (4, 1, 2)
    assert (len(policy.warnings), policy.session.spent.calls) == (1, 6)
    with pytest.raises(StopRun, match="max_calls"):  # its failure was retracted
        policy.get_response({"role": "user", "content": "hi"})

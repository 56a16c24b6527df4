import asyncio
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from settlement_env.architect import LevelArchitectAgent, level_scenario
from settlement_env.architect.checks import CONSTRAINTS
from settlement_env.architect.compass import BEARINGS
from settlement_env.architect.prompts import EXAMPLE
from settlement_env.scenarios import parse_scenario
from tests.architect.briefs import LEVEL, PLACED, adaptation, asked, generation, inspection, output_of, process

SMALL = generation("one room")
BROKEN = json.dumps(LEVEL | {"connections": [["camp", "tarn"]], "fords": []})


class Script:
    """A model that gives these replies in turn, and then repeats the last."""

    def __init__(self, *replies):
        self.replies, self.chats = replies, []

    def __call__(self, messages):
        self.chats.append(messages)
        return self.replies[min(len(self.chats), len(self.replies)) - 1]


def test_a_result_is_json_and_its_scenario_is_its_level():
    result = process(SMALL, {"seed": 5, "num_agents": 3})
    assert list(result) == ["status", "message", "output"] and json.loads(json.dumps(result)) == result
    scenario = parse_scenario(result["output"]["scenario_toml"])
    assert scenario.drawing == level_scenario(result["output"]["level_data"]).drawing
    assert (result["output"]["level_data"]["seed"], scenario.config.num_agents) == (5, 3)


REQUIRED = [(task, name) for task in (SMALL, adaptation("desert"), inspection(LEVEL, ["connected"])) for name in task]


@pytest.mark.parametrize(("task", "name"), REQUIRED)
def test_a_missing_variable_is_named(task, name):
    result = process({key: value for key, value in task.items() if key != name})
    assert (result["status"], result["output"]) == ("failure", None)
    assert "missing" in result["message"] and name in result["message"]


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("make a level", "a task is a dict"),
        (SMALL | {"task_type_for_prompt": "paint"}, "unknown task type 'paint'"),
        (SMALL | {"difficulty": "brutal"}, "unknown difficulty 'brutal'"),
        (SMALL | {"constraints": ["no_dragons"]}, "unknown constraint 'no_dragons'"),
        (SMALL | {"constraint": ["connected"]}, "did you mean 'constraints'"),
        (SMALL | {"features_list": "['lake', "}, "features_list: is neither JSON nor a Python literal"),
        (SMALL | {"features_list": ["99 villages"]}, "from 1 to 32 rooms"),
        (SMALL | {"theme": "x" * 10_001}, "at most 10000 characters"),
        (inspection(LEVEL, ["conected"]), "did you mean 'connected'"),
        (inspection(LEVEL, []), "constraints_list"),
        (inspection("[1, 2]", ["connected"]), "a level is an object"),
        (inspection("dict(rooms=[])", ["connected"]), "neither JSON nor a Python literal"),
        (inspection("[" * 100_000, ["connected"]), "level_data_json: is nested too deeply"),
        (inspection(" " * 2**20 + "{}", ["connected"]), "limit of 1 MB"),
    ],
)
def test_a_bad_task_fails_with_the_cause(task, cause):
    result = process(task)
    assert (result["status"], result["output"]) == ("failure", None)
    assert cause in result["message"]


@pytest.mark.parametrize(
    ("level", "constraints"),
    [
        (json.dumps(LEVEL), '["connected", "no_dead_ends"]'),
        (repr(LEVEL), "('connected', 'no_dead_ends',)"),
        ("\ufeff" + json.dumps(LEVEL, indent=1).replace("\n", "\r\n"), " Connected, no dead ends\n"),
        (
            LEVEL | {"connections": [{"from": a, "to": b} for a, b in LEVEL["connections"]]},
            {"no_dead_ends", "connected"},
        ),
    ],
    ids=["json", "python", "typed", "values"],
)
def test_lists_and_levels_may_arrive_as_text(level, constraints):
    assert process(inspection(level, constraints)) == process(inspection(LEVEL, ["connected", "no_dead_ends"]))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"level_design_tool_config": {"sead": 1}}, "did you mean 'seed'"),
        ({"model": "gpt"}, "model must be a function"),
        ({"unity_bridge": object()}, "create_object"),
        ({"mcp_server_url": "coordinator:8000"}, "http://"),
    ],
)
def test_bad_arguments_are_refused_at_construction(arguments, error):
    with pytest.raises(ValueError, match=error):
        LevelArchitectAgent("architect", **arguments)


def test_a_model_revises_its_level_against_what_was_wrong():
    model = Script("I would love to!", BROKEN, f"<think>Hm.</think>\n```json\n{json.dumps(LEVEL)}\n```")
    output = output_of(generation(theme="a $genre {quarry}", difficulty="hard"), model=model)
    assert (output["designer"], output["attempts"]) == ("model", 3)
    assert [room["id"] for room in output["level_data"]["rooms"]] == ["camp", "tarn", "quarry"]
    assert output["level_data"]["difficulty"] == "hard"
    assert 'Theme: "a $genre {quarry}"' in model.chats[0][-1]["content"]
    assert "no JSON object" in model.chats[1][-1]["content"]
    assert model.chats[2][-2] == {"role": "assistant", "content": BROKEN}
    assert "connected failed (no way leads from camp to quarry)" in model.chats[2][-1]["content"]


def test_revisions_are_bounded_and_nothing_stands_in_for_a_model_that_fails():
    model = Script(BROKEN)
    result = process(SMALL, {"max_revisions": 2}, model=model)
    assert (len(model.chats), result["status"], result["output"]) == (3, "failure", None)
    assert "3 attempts: connected failed" in result["message"]


def test_a_model_that_raises_fails_the_task_at_once():
    calls = []

    async def model(messages):
        calls.append(messages)
        raise ValueError("out of credit")

    assert process(SMALL, model=model)["message"] == "the model failed: ValueError: out of credit"
    assert len(calls) == 1


def test_a_feature_that_the_model_passes_over_is_listed():
    output = output_of(generation("Hills", "wolves", "a drawbridge"), model=Script(json.dumps(EXAMPLE | LEVEL)))
    assert (asked(output["used"]), asked(output["unused"])) == (["hills"], ["wolves", "a drawbridge"])


def test_a_copy_of_the_prompts_example_is_valid_but_is_no_design():
    assert output_of(inspection(EXAMPLE, list(CONSTRAINTS)))["passed"]
    assert "a copy of the example" in process(SMALL, model=Script(json.dumps(EXAMPLE)))["message"]


def test_a_model_may_change_the_case_of_ids_while_restyling():
    shouted = LEVEL | {"rooms": [room | {"id": room["id"].upper()} for room in LEVEL["rooms"]]}
    level = output_of(adaptation("desert"), model=Script(json.dumps(shouted)))["level_data"]
    assert [room["id"] for room in level["rooms"]] == [room["id"] for room in LEVEL["rooms"]]


def test_a_model_may_not_change_the_graph_while_restyling():
    restyled = LEVEL | {"climate": "arid", "rooms": LEVEL["rooms"][::-1]}
    retyped = restyled | {"rooms": [room | {"type": "start"} for room in LEVEL["rooms"]]}
    model = Script(BROKEN, json.dumps(retyped), json.dumps(restyled))
    level = output_of(adaptation("desert"), model=model)["level_data"]
    assert "connections must stay" in model.chats[1][-1]["content"]
    assert "ids and types must stay" in model.chats[2][-1]["content"]
    assert (level["climate"], [room["id"] for room in level["rooms"]]) == ("arid", ["camp", "tarn", "quarry"])


def test_a_model_is_told_of_places_and_need_not_know_their_format():
    model = Script(json.dumps(PLACED | {"format_version": None}), json.dumps(LEVEL))
    output = output_of(generation("northern cliffs"), model=model)
    assert all(place in model.chats[0][0]["content"] for place in BEARINGS)
    assert '"place": "north"' in model.chats[0][1]["content"] and "in_place" in model.chats[0][1]["content"]
    assert output["level_data"]["format_version"] == 2
    assert "cliffs is in the north" in next(c["evidence"] for c in output["checks"] if c["constraint"] == "in_place")
    assert output_of(SMALL, model=model)["level_data"]["format_version"] == 2


def test_a_model_may_not_move_rooms_while_restyling():
    moved = PLACED | {"rooms": [room | {"place": "west"} for room in PLACED["rooms"]]}
    model = Script(json.dumps(moved), json.dumps(PLACED))
    assert output_of(adaptation("desert", level=PLACED), model=model)["attempts"] == 2
    assert '"place": "centre"' in model.chats[0][-1]["content"]
    assert "places must stay" in model.chats[1][-1]["content"]


def test_a_model_advises_on_a_failed_constraint_but_never_judges_it():
    model = Script("Everything passes.")
    output = output_of(inspection(BROKEN, ["connected"]), model=model)
    assert (output["passed"], output["advice"]) == (False, "Everything passes.")
    assert output_of(inspection(LEVEL, ["connected"]), model=model)["advice"] is None
    assert len(model.chats) == 1


def test_events_report_progress_and_then_the_level_or_the_error():
    events = []

    async def on_event(event_type, data):
        events.append((event_type, data))

    result = process(SMALL, on_event=on_event)
    assert {event_type for event_type, _ in events[:-1]} == {"level_design_progress"}
    complete = {"task_id": "t1", "message": result["message"], "level_data": result["output"]["level_data"]}
    assert events[-1] == ("level_design_complete", complete)
    result = process(SMALL | {"theme": None}, on_event=on_event)
    assert events[-1] == ("level_design_error", {"task_id": "t1", "message": result["message"]})


def test_a_callback_that_raises_fails_no_task(caplog):
    assert process(SMALL, on_event=lambda *event: 1 / 0)["status"] == "success"
    assert "on_event failed" in caplog.text


@contextmanager
def coordinator(status):
    """Yields its address and the posts that it got. With no status, it never answers."""
    posts, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            if status is None:
                closing.wait()
            else:
                self.send_response(status)
                self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", posts
        finally:
            closing.set()
            server.shutdown()


def register_and_work(url, timeout, **arguments):
    architect = LevelArchitectAgent("ada", url, None, {"coordinator_timeout": timeout}, **arguments)
    return asyncio.run(architect.start_and_register()), asyncio.run(architect.process_task(SMALL))["status"]


def test_a_coordinator_gets_the_registration_and_every_event():
    events = []
    with coordinator(200) as (url, posts):
        assert register_and_work(url, 60, on_event=lambda *event: events.append(event)) == (True, "success")
    capabilities = ["level_design", "procedural_generation_guidance", "scene_creation", "world_mapping"]
    assert posts[0] == ("/register_agent", {"agent_id": "ada", "capabilities": capabilities})
    assert posts[1:] == [
        ("/post_event", {"agent_id": "ada", "event_type": kind, "data": data}) for kind, data in events
    ]


def test_a_coordinator_in_trouble_is_spared_the_progress_but_told_the_end():
    with coordinator(500) as (url, posts):
        assert register_and_work(url, 60) == (False, "success")
    assert [post["event_type"] for _, post in posts[1:]] == ["level_design_progress", "level_design_complete"]


def test_a_coordinator_that_hangs_or_is_down_fails_no_task():
    with coordinator(None) as (url, _):
        assert register_and_work(url, 0.05) == (False, "success")
    with socket.socket() as held:  # bound but not listening, so connections are refused
        held.bind(("127.0.0.1", 0))
        assert register_and_work(f"http://127.0.0.1:{held.getsockname()[1]}", 60) == (False, "success")


def test_without_a_coordinator_there_is_nothing_to_register_with():
    assert asyncio.run(LevelArchitectAgent("ada").start_and_register()) is False

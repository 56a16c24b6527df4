import json
import random
import sys
from pathlib import Path

import pytest

from settlement_env.text import parse_reply
from settlement_env.text.actions import canonical
from settlement_env.text.replies import REPLY_LIMIT, read_action, read_reply

CASES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()]
NORTH = {"action_type": "move", "parameters": {"direction": "north"}}
N = json.dumps(NORTH)
S = N.replace("north", "south")
TRADE = '{"action_type": "trade", "parameters": {"with_id": 2, "offer": {"wood": 15}, "request": {"stone": 12}}}'


def action_in(reply):
    parsed = parse_reply(reply)
    return {"action_type": parsed["action_type"], "parameters": parsed["parameters"]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_each_sample_reply_becomes_its_action_or_is_rejected(case):
    if case["action"] is None:
        with pytest.raises(ValueError):
            parse_reply(case["reply"])
    else:
        assert action_in(case["reply"]) == case["action"]


@pytest.mark.parametrize(
    "reply",
    [
        f"\ufeff~~~JSON\r\n{N}\r\n~~~",
        f"It's open {{ and \"quoted, so: {N}",
        f"}}}} ] {{it's}} {{agent #2}} {{http://x}} {N} :-}}",
        f"<THINKING>{S}</THINKING>{N}",
        f"[THINK]{S}[/THINK]{N}",
        f"<|channel>thought\n{S}<channel|>{N}",
        f"{S}<channel|>{N}",
        f"<seed:think>{S}</seed:think>{N}",
        f"<|begin_of_thought|>{S}<|end_of_thought|>{N}",
        f"<|START_THINKING|>{S}<|END_THINKING|>{N}",
        f"◁think▷{S}◁/think▷{N}",
        f"<think>{S}</think><think>{S[:20]}</think>{N}<think>done</think>",
        f"Perhaps {S[:25]}\n</think>\n{N}",
        f"<|channel|>analysis<|message|>{S}<|end|><|channel|>final<|message|>{N}",
        f'The format is {{"action_type": "<type>"}}, so {N}',
        f'{N} or rather {{"action_type": "MOVE", "direction": "north", "reasoning": "the same"}}',
        f'{{"response": {{"actions": [{N}]}}}}',
        f"<tool_call>{N}</tool_call>",
        "{action_type: move, parameters: {direction: north}}",
        "{“action_type”: “move”, “parameters”: {“direction”: “north”}}",
        '{"Action Type": "move", "Parameters": {"Direction": "North", "position": null}}',
        '{"action_type": "move" /* } */\n"parameters": {"direction": "north"} # it\'s }\n}',
        '{"reasoning": "a "b" c\nd", "action_type": "move", "parameters": {"direction": "north"}}',
        "{'reasoning': 'it's far', 'action_type': 'move', 'parameters': {'direction': 'north'}}",
        '{"action_type": "move", "direction": "north", "confidence": 0.9}',
    ],
)
def test_slips_of_form_are_forgiven(reply):
    assert action_in(reply) == NORTH


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (f"[{N}, {S}]", "several different"),
        (f"{N} no: {S[:-3]}", "cut off"),
        (f"{N} <think>or not", "inside its reasoning"),
        (f"<|channel>thought\n{N}", "inside its reasoning"),
        (f"<think>{N}</think>", "no JSON object"),
        (N.replace('"north"', '"north", "direction": "south"'), "twice"),
        (N.replace('"parameters"', '"direction": "south", "parameters"'), "twice"),
        (N.replace('"north"', '"north" or "south"'), "unknown direction"),
        (N.replace("north", "northeast"), "unknown direction"),
        (TRADE.replace("request", "requested"), "did you mean 'request'"),
        ('{"action_type": "trade", "with_id": 1, "offer": {"wood": 5}, "want": {"food": 5}}', "unknown parameter"),
        ('{"action_type": "rest", "parameters": {"action": "scout"}}', "says otherwise"),
        ('{"action_type": "wait", "parameters": []}', "must be a JSON object"),
        ('{"action_type": "wait", "x": ' + "[" * 5000 + "]" * 5000 + "}", "nested too deeply"),
        ("{" * 5000, "nested too deeply"),
        (None, "is text"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_doubtful_reply_is_rejected_with_its_cause(reply, cause):
    with pytest.raises(ValueError, match=cause):
        parse_reply(reply)


@pytest.mark.parametrize(
    "amount", ["3*5", "10 + 5", "30/2", "~15", "1 5", "1,500", "15 units", "1.5", "-1", "1e99", "true", '"all"', "[15]"]
)
def test_an_amount_that_is_no_plain_whole_number_is_never_guessed(amount):
    with pytest.raises(ValueError):
        parse_reply(TRADE.replace("15", amount))


def test_a_reply_cut_anywhere_is_rejected():
    for reply in (TRADE, f'{{"reasoning": "a}}", "action": {TRADE}}}', TRADE.replace('"', "'")):
        assert action_in(reply) == json.loads(TRADE)
        for length in range(len(reply)):
            with pytest.raises(ValueError):
                parse_reply(reply[:length])


def test_a_message_may_hold_tags_braces_and_whole_actions():
    message = f"</think> <think> }} // {S}"
    action = {"action_type": "communicate", "parameters": {"to_id": 1, "message": message, "type": "social"}}
    assert parse_reply(json.dumps(action)) == action


def test_reasoning_and_a_note_are_kept_even_beside_a_wrapped_action():
    assert parse_reply(f'{{"reasoning": "why", "action": {N}, "note": "later"}}') == NORTH | {
        "reasoning": "why",
        "note": "later",
    }


def test_half_a_surrogate_pair_does_not_survive():
    reply = '{"action_type": "message", "to_id": "agent_1", "message": "\\ud83d\\udca7 \\ud83d",}'
    assert parse_reply(reply)["parameters"]["message"] == "💧 \ufffd"


def test_repairs_are_listed():
    assert read_reply(N).repairs == ()
    assert set(read_reply("<think></think>{action_type: 'Wait'}").repairs) == {
        "dropped reasoning",
        "dropped surrounding text",
        "repaired the JSON",
        "normalised the action",
    }


def test_the_limit_is_in_bytes():
    assert action_in(N.ljust(REPLY_LIMIT)) == NORTH
    for reply in (N.ljust(REPLY_LIMIT + 1), N + "é" * (REPLY_LIMIT // 2)):
        with pytest.raises(ValueError, match="limit of 1 MB"):
            parse_reply(reply)


def calls_to_reject(reply):
    calls = []
    sys.setprofile(lambda *_: calls.append(1))
    try:
        with pytest.raises(ValueError):
            parse_reply(reply)
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize(
    "piece", ["{", '{"action_type":', '{"action_type":1}', '{"a":"', "{ '", "<think>", "{/*", "{a "]
)
def test_work_grows_in_step_with_the_reply(piece):
    assert calls_to_reject(piece * 800 + "}" * 800) < 6 * calls_to_reject(piece * 200 + "}" * 200)


def test_a_mangled_reply_raises_nothing_but_value_error():
    rng, parsed = random.Random(0), 0
    for _ in range(1500):
        letters = list(rng.choice(CASES)["reply"] or N)
        for _ in range(rng.randint(1, 3)):
            letters[rng.randrange(len(letters))] = rng.choice([*"{}[](),:\"'\\ \n-1.e#/“", "", "null", "</think>"])
        try:
            json.dumps(parse_reply("".join(letters)), allow_nan=False)
            parsed += 1
        except ValueError:
            continue
    assert parsed > 50


_NORTH = {"direction": "north"}


@pytest.mark.parametrize(
    "reply",
    [
        'I go.\n<tool_call>\n{"name": "move", "arguments": {"direction": "north"}}\n</tool_call>',
        '<|python_tag|>{"name": "move", "parameters": {"direction": "north"}}',
        '[TOOL_CALLS][{"name": "move", "arguments": {"direction": "north"}}]',
        '[TOOL_CALLS]move[ARGS]{"direction": "north"}',
        '<function=move>{"direction": "north"}</function>',
        "<tool_call>\n<function=move>\n<parameter=direction>\nnorth\n</parameter>\n</function>\n</tool_call>",
        '<think><function=wait>{}</function></think><function=move>{"direction": "north"}</function>',
        json.dumps({"type": "function", "function": {"name": "move", "arguments": json.dumps(_NORTH)}}),
        json.dumps({"action_type": "move", "parameters": json.dumps(_NORTH)}),
        json.dumps({"action_type": "move", "parameters": json.dumps(json.dumps(_NORTH))}),
        json.dumps(json.dumps({"action_type": "move", "parameters": _NORTH})),
    ],
)
def test_a_tool_call_is_read_when_it_is_left_in_the_text_or_encoded_twice(reply):
    assert parse_reply(reply) == {"action_type": "move", "parameters": _NORTH}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ('{"name": "wait"}', 'no JSON object with "action_type"'),
        ('<tool_call>{"name": "move", "arguments": {"direction": "north"}', "cut off"),
        ('Perhaps {"action_type": "wait"}, or {"action_type": "plan"}', "several different actions"),
    ],
)
def test_what_only_looks_like_a_tool_call_is_refused(reply, cause):
    with pytest.raises(ValueError, match=cause):
        read_action(reply, canonical, tools=True)

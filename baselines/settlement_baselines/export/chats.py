"""Replays as chats, in the prompt-completion form of TRL, for fine-tuning. docs/export.md describes them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import BinaryIO

from settlement_env import Action, AgentState, Job, TextSeat
from settlement_env.replay import Replay, resimulated
from settlement_env.replay.checking import choice_in, seats_by_jobs
from settlement_env.text import to_json
from settlement_env.text.actions import Json

CHAT_VERSION = 2


class Chats:
    """Writes each replay's chats as it is added."""

    def __init__(self, file: BinaryIO, action_mode: str = "turns") -> None:
        self._file, self._action_mode, self.count = file, action_mode, 0

    def add(self, name: str, replay: Replay, seats: list[int]) -> None:
        for chat in _chats(name, replay, seats, self._action_mode):
            self._file.write(json.dumps(chat).encode() + b"\n")
            self.count += 1


def _chats(name: str, replay: Replay, seats: list[int], action_mode: str) -> Iterator[Json]:
    """One for each usable decision. A model's is as it was asked and answered; a script's is put into words."""
    header, by_jobs = replay.header, action_mode == "jobs"
    seats = sorted(seats_by_jobs(replay) & set(seats)) if by_jobs else seats
    scripts = {seat: TextSeat(action_mode=action_mode) for seat in seats}
    briefings: dict[int, Json] = {}  # by seat, the note that holds a model's system prompt and tools
    for world, following in zip_longest(resimulated(replay, seats if by_jobs else ()), replay.turns[1:]):
        for act in (each for each in following.acts if each.seat in scripts) if following else ():
            if act.seat in world.busy:
                continue
            note = following.notes.get(act.seat, {})
            if isinstance(note.get("system_prompt"), str):
                briefings[act.seat] = note
            state, script = AgentState.of(world, act.seat), scripts[act.seat]
            script.look(state)
            if (act.outcome == "illegal" and not (by_jobs and "job" in note)) or note.keys() & {"error", "fault"}:
                continue
            if not (briefing := briefings.get(act.seat)):
                said = _as_a_reply(choice_in(following, act) if by_jobs else act.action)
                chat = _chat(script.system_prompt, script.turn_prompt, json.dumps(said), None)
            elif note.keys() >= {"prompt", "reply"}:  # else it was in the middle of a job
                chat = _chat(briefing["system_prompt"], str(note["prompt"]), str(note["reply"]), briefing.get("tools"))
            else:
                continue
            about = {"version": CHAT_VERSION, "replay": name, "seed": header.seed, "turn": state.turn, "seat": act.seat}
            yield chat | {"metadata": about | {"player": header.players[act.seat], "outcome": act.outcome}}


def _as_a_reply(choice: Action | Job) -> Json:
    if isinstance(choice, Action):
        return to_json(choice)
    details = choice._replace(without=()).to_json()  # a model is not told of habits
    return {"job": details.pop("name")} | details


def _chat(system: str, prompt: str, reply: str, tools: list[Json] | None) -> Json:
    """Every chat has every key, and `tools` is JSON text, since a dataset's columns have one type for all its rows."""
    asked = [{"role": role, "content": text} for role, text in (("system", system), ("user", prompt)) if text]
    call = _tool_call(reply) if tools else None
    answer = {"content": "", "tool_calls": [call]} if call else {"content": reply}
    return {"prompt": asked, "completion": [{"role": "assistant"} | answer], "tools": json.dumps(tools or [])}


def _tool_call(reply: str) -> Json | None:
    """A replay notes a tool call as a JSON action. A model that answered in words instead keeps them."""
    with suppress(ValueError):
        match json.loads(reply):
            case {"action_type": str(name), "parameters": dict(arguments)}:
                return {"type": "function", "function": {"name": name, "arguments": arguments}}
    return None

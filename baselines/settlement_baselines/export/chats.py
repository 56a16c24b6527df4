"""Replays as chats, for fine-tuning a language model. docs/export.md describes them."""

import json
from collections.abc import Iterator
from itertools import zip_longest

from settlement_env import AgentState
from settlement_env.replay import Replay
from settlement_env.replay.checking import resimulated
from settlement_env.text import to_json
from settlement_env.text.actions import Json
from settlement_wrappers.llm.formats import Format
from settlement_wrappers.llm.seat import Seat

CHAT_VERSION = 1


def chats_in(name: str, replay: Replay, seats: list[int]) -> Iterator[Json]:
    """One for each usable decision. A model's is as it was asked and answered; a script's is put into words."""
    header, words = replay.header, Format()
    minds, systems = {seat: Seat(words) for seat in seats}, dict[int, str]()
    for world, following in zip_longest(resimulated(replay), replay.turns[1:]):
        for act in (each for each in following.acts if each.seat in minds) if following else ():
            note = following.notes.get(act.seat, {})
            if isinstance(note.get("system_prompt"), str):
                systems[act.seat] = note["system_prompt"]
            state, mind = AgentState._of(world, act.seat), minds[act.seat]
            mind.look(state)
            was_asked = act.seat in systems
            on_an_errand = was_asked and not note.keys() >= {"prompt", "reply"}
            if act.outcome == "illegal" or note.keys() & {"error", "fault"} or on_an_errand:
                continue
            texts = (
                (systems[act.seat], note["prompt"], note["reply"])
                if was_asked
                else (words.system_prompt(world.config), mind.prompt(state), json.dumps(to_json(act.action)))
            )
            yield {
                "messages": [
                    {"role": role, "content": str(text)}
                    for role, text in zip(("system", "user", "assistant"), texts, strict=True)
                    if text
                ],
                "metadata": {"version": CHAT_VERSION, "replay": name, "seed": header.seed, "turn": state.turn}
                | {"seat": act.seat, "player": header.players[act.seat], "outcome": act.outcome},
            }

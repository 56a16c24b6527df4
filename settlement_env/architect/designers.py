"""Who draws up a level: a model, or the procedural designer. Both are asked again until a draft passes its checks."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from pydantic import BaseModel

from ..text.replies import read_reply
from . import procedural, prompts
from .checks import REQUIRED
from .inputs import validated
from .level import Level, Note, Words, new_level, read_level, room_named
from .phrases import read_wishes
from .tasks import Adaptation, Generation
from .ways import without_unwanted_rivers
from .wishes import Wishes

Model = Callable[[list[prompts.Message]], str | Awaitable[str]]
Design = Generation | Adaptation

_NEXT_SEED = 1_000_003  # far enough that a second try is not the map of a neighbouring seed


class Draft(NamedTuple):
    level: Level
    used: list[Note]
    unused: list[Note]


class ModelError(Exception):
    """The model gave no reply at all, so there is nothing to revise."""


async def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's function, which may be a coroutine function or a plain one."""
    result = function(*arguments)
    return await result if inspect.isawaitable(result) else result


async def ask(model: Model, messages: list[prompts.Message]) -> str:
    try:
        # On a thread, so that a plain function that waits on a server holds up no other task.
        reply = await asyncio.to_thread(model, messages)
        reply = await reply if inspect.isawaitable(reply) else reply
    except Exception as error:
        raise ModelError(f"the model failed: {type(error).__name__}: {error}") from error
    if not isinstance(reply, str):
        raise ModelError(f"the model must return text, not {reply!r:.60}")
    return reply


def wishes_in(task: Design) -> Wishes:
    if isinstance(task, Adaptation):
        return read_wishes([task.new_style, *task.style_elements])
    return read_wishes([task.theme, *task.features_list, task.level_type, task.genre], difficulty=task.difficulty)


def constraints_of(task: Generation) -> list[str]:
    return list(dict.fromkeys([*REQUIRED, *task.constraints, *wishes_in(task).constraints]))


class ProceduralDesigner:
    """Its graph follows from the brief, so all that it can revise is the seed of the layout."""

    name = "procedural"

    def __init__(self, task: Design, constraints: list[str], fields: dict[str, Any]) -> None:
        self._task, self._wishes = task, wishes_in(task)
        if isinstance(task, Adaptation):
            level = procedural.restyle(task.level_data_json, self._wishes, theme=task.new_style, **fields)
        else:
            level = procedural.design(self._wishes, constraints, **{"theme": task.theme} | fields)
        if self._wishes.founders(len(level.homes)) not in (None, level.num_agents):
            self._wishes.withdraw("founders", f"num_agents is set to {level.num_agents}")
        self._level = level

    async def draft(self, problem: str) -> Draft:
        if problem:
            self._level = self._level.model_copy(update={"seed": self._level.seed + _NEXT_SEED})
        level = (
            self._level if isinstance(self._task, Adaptation) else without_unwanted_rivers(self._level, self._wishes)
        )
        return Draft(level, self._wishes.used, self._wishes.unused)


class _Claim(BaseModel):
    asked: Words
    used: bool
    outcome: Words = ""


class _Report(BaseModel):
    report: list[_Claim]


class ModelDesigner:
    name = "model"

    def __init__(self, model: Model, task: Design, constraints: list[str], fields: dict[str, Any]) -> None:
        self._model, self._task, self._fields = model, task, fields
        self._opening = prompts.opening(task, prompts.rules_of(constraints))
        self._reply = ""

    async def draft(self, problem: str) -> Draft:
        """Raises a `ValueError` that the model can act on."""
        task = self._task
        self._reply = await ask(
            self._model, self._opening + (prompts.revision(self._reply, problem) if problem else [])
        )
        reply = read_reply(self._reply, key="rooms", check=dict).value
        if reply["rooms"] == prompts.EXAMPLE["rooms"]:
            raise ValueError(
                "it is a copy of the example, which only shows the form; design the level that was asked for"
            )
        claims = validated(_Report, {"report": reply.pop("report", None) or []}).report
        if isinstance(task, Adaptation):
            before = task.level_data_json
            kept = {"seed": before.seed}
            level = new_level(before.to_json() | {"theme": task.new_style} | reply | kept | self._fields)
            level = _on_the_graph_of(before, level)
        else:
            level = new_level({"theme": task.theme} | reply | {"seed": 0} | self._fields)

        used = [Note(claim.asked, claim.outcome) for claim in claims if claim.used]
        unused = [Note(claim.asked, claim.outcome) for claim in claims if not claim.used]
        answered = {claim.asked.lower() for claim in claims}
        for asked in task.style_elements if isinstance(task, Adaptation) else task.features_list:
            if asked.lower() not in answered:
                unused.append(Note(asked, "the model did not say what became of it"))
        return Draft(level, used, unused)


def _on_the_graph_of(before: Level, after: Level) -> Level:
    """The restyled level with its rooms and connections in their old order, and so in their old places."""
    types = {room.id: room.type for room in before.rooms}
    respelt = [room.model_copy(update={"id": room_named(room.id, types)}) for room in after.rooms]
    after = read_level(after.model_copy(update={"rooms": respelt}).to_json())
    rooms = {room.id: room for room in after.rooms}
    if {room.id: room.type for room in after.rooms} != types:
        raise ValueError(f"the rooms' ids and types must stay {types}")
    if set(map(frozenset, after.connections)) != set(map(frozenset, before.connections)):
        raise ValueError(f"the connections must stay {before.to_json()['connections']}")
    if after.places != before.places:
        raise ValueError(f"the rooms' places must stay {before.places}")
    return after.model_copy(update={"rooms": [rooms[name] for name in types], "connections": before.connections})

"""JSON jobs: checking them, and turning them into `Job`s."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ..engine.data.verbs import CIVIC_VERBS
from ..errors import unknown
from ..runtime.action import Action, Position
from ..runtime.job import Job, job_codec_of
from ..runtime.percept import Percept
from .actions import (
    PARAMETERS,
    REMARKS,
    Json,
    as_amounts,
    as_position,
    as_seat,
    as_text,
    as_whole,
    canonical,
    fields_of,
    from_json,
    one_of,
    plain_name,
    remarks_in,
)
from .diary import diary_of
from .replies import Reading, read_action
from .scope import Scope
from .words import place

TOOL = "do_job"

_FIELDS = tuple(name for name in Job._fields[1:] if name != "also")
# Other spellings of jobs, as action types, and the parameters that each needs.
_ERRANDS = {
    "gather_until_full": ("position",),
    "work_shift": ("position", "turns"),
    "sleep": (),
    "wait_for": ("turns",),
}


def read_job(reply: str, state: Percept, *, tools: bool = False) -> Reading:
    """The reply's one job, or its one action."""
    return read_action(reply, partial(canonical_choice, state=state), tools=tools, key=("job", "action_type"))


def choice_from_json(choice: object, state: Percept) -> Job | Action:
    """The `Job` that a JSON job means, or the `Action` that a JSON action does."""
    checked = canonical_choice(choice, state)
    return _job_of(checked, state) if "job" in checked else from_json(checked, state)


def canonical_choice(choice: object, state: Percept) -> Json:
    """A job as `{"job": name, **details}`, or an action, in its one proper form. Raises `ValueError` if neither."""
    given, codec = fields_of("an action", choice), job_codec_of(state.config.table.vocabulary)
    if "action_type" in given:
        name = plain_name(given["action_type"])
        if name not in (TOOL, *_ERRANDS, *codec.entries) or name in ("train", "post"):  # these are actions too
            return canonical(given, state.config)
        given = fields_of("parameters", given.pop("parameters", {})) | given
        del given["action_type"]
        given = _errand(name, given, state) if name in _ERRANDS else given if name == TOOL else {"job": name} | given
    if isinstance(given.get("job"), Mapping):
        given = fields_of("job", given.pop("job")) | given
    if not given.keys() & {"job", "name"}:
        raise ValueError('give "job", the name of a job, or "action_type", that of an action')
    name = given.pop("job" if "job" in given else "name")
    if (verb := plain_name(name).partition("_")[0]) in CIVIC_VERBS and verb in state.spaces.VERBS:
        # The menu's names would mislead: fine_3 is for the founder three seats on.
        raise ValueError(f'{verb} is not a job; give "{verb}" beside one, which may be idle with an amount of 1')
    checked = {"job": one_of("job", name, choices=codec.entries)}
    details = fields_of("parameters", given.pop("parameters", {})) | given
    checked |= {name: _detail(name, value, state) for name, value in details.items() if name not in REMARKS}
    checked = {name: value for name, value in checked.items() if value not in ("", {})}
    codec.task(_job_of(checked, state))
    return checked | remarks_in(details)


def _job_of(checked: Json, state: Percept) -> Job:
    job = Job.from_json({"name": checked["job"]} | {name: checked[name] for name in _FIELDS if name in checked})
    acts = (
        {"action_type": verb, "parameters": _parameters(verb, checked[verb])} for verb in CIVIC_VERBS if verb in checked
    )
    return job._replace(also=tuple(from_json(act, state) for act in acts))


def _parameters(verb: str, given: Any) -> Any:
    """An act with only one may be given as that one's value."""
    first, *others = PARAMETERS[verb]
    return given if others or isinstance(given, Mapping) else {first: given}


def _act(verb: str, given: Any, state: Percept) -> Any:
    act = {"action_type": verb, "parameters": _parameters(verb, given)}
    parameters = canonical(act, state.config)["parameters"]
    if verb not in Scope(state.config).civic_verbs:
        raise ValueError(f"you cannot {verb} in this game")
    if len(notice := parameters.get("notice", "")) > state.config.message_limit:
        raise ValueError(f"the notice has {len(notice)} characters, and the most is {state.config.message_limit}")
    return parameters if len(parameters) > 1 else next(iter(parameters.values()))


def _detail(name: str, value: Any, state: Percept) -> Any:
    config = state.config
    match name:
        case "amount":
            return as_whole(name, value)
        case "position":
            return as_position(name, value)
        case "partner" | "listener":
            if (seat := as_seat(name, value)) >= config.num_agents or seat == state.seat:
                raise ValueError(f"{name} must be another of the agents 0 to {config.num_agents - 1}, not {seat}")
            return seat
        case "price_limit":
            with suppress(ValueError):
                return float(value) if isinstance(value, str) else value
            return value
        case "give" | "take":
            return as_amounts(name, value, config.spaces.RESOURCES)
        case "message":
            if len(text := as_text(name, value)) > config.message_limit:
                raise ValueError(f"the message has {len(text)} characters, and the most is {config.message_limit}")
            return text
        case _ if name in CIVIC_VERBS and name in state.spaces.VERBS:
            return value if value in ("", {}) else _act(name, value, state)
        case "without" if isinstance(value, list | tuple):
            return list(map(plain_name, value))
    raise ValueError(unknown("detail of a job", name[:60], (*_FIELDS[:-1], *Scope(config).civic_verbs)))


def _errand(name: str, given: Json, state: Percept) -> Json:
    for needed in _ERRANDS[name]:
        if needed not in given:
            raise ValueError(f'{name} needs the parameter "{needed}"')
    day, turns, remarks = state.config.day_length, given.get("turns"), remarks_in(given)
    if "position" not in _ERRANDS[name]:
        return {"job": "idle", "amount": day - state.turn % day if name == "sleep" else turns, **remarks}
    x, y = as_position("position", given["position"])
    thing, names = _known_at((x, y), state), state.config.table.vocabulary
    if name == "gather_until_full" and thing in names.goods:
        return {"job": f"fetch_{thing}", **remarks}
    if name == "work_shift" and thing in names.workshops:
        return {"job": f"work_{thing}", "amount": turns, "position": [x, y], **remarks}
    if name == "work_shift" and thing in names.works:
        return {"job": "finish", **remarks}
    raise ValueError(f"you know of no {'workshop' if name == 'work_shift' else 'deposit'} at {place((x, y))}")


def _known_at(position: Position, state: Percept) -> str | None:
    """The good of the deposit there, or the kind of the building."""
    known = {spot: name for name, spot in state.landmarks.items() if name != "call"}
    known |= {spot: sighting.building.kind for spot, sighting in diary_of(state).owned.items()}
    known |= {each.position: each.kind for each in filter(None, [state.call, *state.deposits, *state.buildings])}
    return known.get(position)

"""Text in and out of a PettingZoo loop."""

from typing import Any

from ..runtime.action import Action
from ..runtime.job import Job
from ..runtime.percept import Percept
from .actions import Json, from_json
from .jobs import choice_from_json, read_job
from .replies import parse_reply
from .state import state_json


def percept_of(env: Any, agent: str) -> Percept:
    return env.unwrapped.world.percept(env.unwrapped.seat_of(agent))


def agent_state(env: Any, agent: str) -> Json:
    """The JSON state of an agent of `env()` or `parallel_env()`."""
    return state_json(percept_of(env, agent))


def to_action(env: Any, agent: str, reply: str | Json | Action | Job) -> Any:
    """A model's reply, JSON, an `Action` or a `Job`, as an action in the agent's space.

    Raises a `ValueError` that the model can act on if the reply is unusable, or the space cannot express it.
    """
    state = percept_of(env, agent)
    if env.unwrapped.action_mode != "jobs":
        return env.unwrapped.encode(agent, as_action(reply, state))
    said = read_job(reply, state).value if isinstance(reply, str) else reply
    return env.unwrapped.encode(agent, said if isinstance(said, Job | Action) else choice_from_json(said, state))


def as_action(reply: object, state: Percept) -> Action:
    if isinstance(reply, Action):
        return reply
    return from_json(parse_reply(reply, state.config) if isinstance(reply, str) else reply, state)

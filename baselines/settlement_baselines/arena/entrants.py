"""Who plays: the entrants, the two anchors of the score, and the bots that they meet as strangers."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from settlement_env import Scenario
from settlement_env.runners.match import check_can_play

from .. import agents
from ..agents.planner import SOCIAL
from ..agents.town import is_a_town
from ..players import Player, player_named

FLOOR, CEILING = ANCHORS = ("random", "planner")  # score 0 and 1
HUMAN = "human"
_SELFISH = "selfish"
BACKGROUND = (_SELFISH, "planner", "greedy")  # strangers are dealt from these, in turn
_BACKGROUND_IN_A_TOWN = ("free_rider", "planner", "planner", "planner")
_LONGEST_NAME = 300
# Released scripts play as they did, whatever becomes of their source, so a folder outlives an upgrade.
_SCRIPTS_FINGERPRINT = "ac6f9b9dfe9997ae"


def background_of(scenario: Scenario) -> tuple[str, ...]:
    return _BACKGROUND_IN_A_TOWN if is_a_town(scenario.config) else BACKGROUND


def checked_names(given: str | Sequence[str]) -> tuple[str, ...]:
    """The entrants in one spelling each. Commas may part them, as in `settlement play --players`."""
    listed = [given] if isinstance(given, str) else given
    if not all(isinstance(name, str) for name in listed):
        raise ValueError("entrants are given by name, such as 'planner' or 'my_module:MyAgent'")
    names = [_spelling(name.strip()) for each in listed for name in each.split(",") if name.strip()]
    if not names:
        raise ValueError("name at least one entrant, such as ppo, planner or llm:MODEL")
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{name} is entered twice")
        if not name.isprintable() or len(name) > _LONGEST_NAME:
            raise ValueError(f"an entrant's name is at most {_LONGEST_NAME} printable characters, not {name!r:.80}")
        if model_of(name) is None:
            player_of(name)
    return tuple(names)


def _spelling(name: str) -> str:
    kind, _, detail = (part.strip() for part in name.partition(":"))
    if kind.lower() == "llm" and not detail:
        raise ValueError("name the model, as in llm:MODEL")
    if not detail:
        return kind.lower()
    return f"{kind.lower() if kind.lower() in ('llm', 'ppo') else kind}:{detail}"


def model_of(name: str) -> str | None:
    return name.removeprefix("llm:") if name.startswith("llm:") else None


def player_of(name: str) -> Player:
    """Any player but a language model, which needs its session."""
    if name == _SELFISH:
        return partial(agents.PlannerAgent, without=(*SOCIAL, "restraint"))
    return player_named(name)


def check_entrant(name: str, scenario: Scenario) -> None:
    """Refuse at once a player of ours that cannot play. A user's class is not made until its episode."""
    if name != HUMAN and (":" not in name or name.startswith("ppo:")):
        check_can_play(player_of(name)(0), scenario)


def cannot_travel(name: str) -> bool:
    """A window belongs to the main thread, and a class in a script or a notebook to its own process."""
    return name == HUMAN or name.startswith("__main__:")


def fingerprint(name: str, scenario: Scenario) -> str:
    """Changes with the weights or the code behind a name, so that two versions of a player are never averaged."""
    if model_of(name) or cannot_travel(name):
        return ""
    if name.partition(":")[0] == "ppo":
        layers = player_of(name)(0).policy_for(scenario.spaces).layers  # type: ignore[attr-defined]
        return digest(array.tobytes() for layer in layers for array in layer)
    return _source_digest(player_of(name)) if ":" in name else _SCRIPTS_FINGERPRINT


@cache  # as the import is: a process goes on playing the code that it first read
def _source_digest(player: Player) -> str:
    """Of the file that defines a user's player."""
    file = Path(getattr(sys.modules.get(getattr(player, "__module__", "")), "__file__", None) or "")
    return digest([file.read_bytes().replace(b"\r\n", b"\n")] if file.is_file() else [])


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

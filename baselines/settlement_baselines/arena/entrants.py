"""Who plays: the entrants, the two anchors of the score, and the bots that they meet as strangers."""

import hashlib
import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, JsonValue, model_validator

from settlement_env import Agent, Config, Scenario
from settlement_env.errors import unknown
from settlement_env.runners.match import check_can_play
from settlement_env.scenarios.fields import Strict
from settlement_wrappers.llm import LLMSettings
from settlement_wrappers.llm.settings import OF_PLAY

from .. import agents
from ..agents.planner import SOCIAL
from ..agents.registry import Player, player_named
from ..agents.town import is_a_town

FLOOR, CEILING = ANCHORS = ("random", "planner")  # score 0 and 1
HUMAN, SELFISH = "human", "selfish"
BACKGROUND = (SELFISH, "planner", "greedy")  # strangers are dealt from these, in turn
_BACKGROUND_IN_A_TOWN = ("free_rider", "planner", "planner", "planner")
_LONGEST_NAME = 300
# Released scripts play as they did, whatever becomes of their source, so a folder outlives an upgrade.
_SCRIPTS_FINGERPRINT = "ac6f9b9dfe9997ae"


def background_of(config: Config) -> tuple[str, ...]:
    return _BACKGROUND_IN_A_TOWN if is_a_town(config) else BACKGROUND


def checked_name(name: str) -> str:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise ValueError(f"an entrant's name is at most {_LONGEST_NAME} printable characters, not {name!r:.80}")
    return name.strip()


def spelling(name: str) -> str:
    """A player's name, in the one way that it is stored."""
    kind, _, detail = (part.strip() for part in name.partition(":"))
    if kind.lower() == "llm" and not detail:
        raise ValueError("name the model, as in llm:MODEL")
    if not detail:
        return kind.lower()
    return f"{kind.lower() if kind.lower() in ('llm', 'ppo') else kind}:{detail}"


def player_of(name: str) -> Player:
    """Any player but a language model, which needs its session."""
    if name == SELFISH:
        return partial(agents.PlannerAgent, without=(*SOCIAL, "restraint"))
    return player_named(name)


_AS_TEXT = BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)
_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str | os.PathLike) else value)


class Entrant(Strict):
    """A player, and what it is made with."""

    player: Annotated[str, AfterValidator(spelling)]
    arguments: dict[str, Annotated[JsonValue, _AS_TEXT]] = {}  # noqa: RUF012
    files: Annotated[tuple[Annotated[str, _AS_TEXT], ...], _AS_LIST] = ()
    group: Annotated[str, AfterValidator(checked_name)] | None = None
    system_prompt: str | None = None
    settings: dict[str, JsonValue] = {}  # noqa: RUF012

    @classmethod
    def from_table(cls, table: Any) -> Self:
        """In a file, a language model's settings stand beside `player`."""
        if not isinstance(table, Mapping):
            return cls.model_validate({"player": table} if isinstance(table, str) else table)
        own = [name for name in cls.model_fields if name != "settings"]
        known = [*own, *(name for name in LLMSettings.model_fields if name != "transcript")]
        for name in table.keys() - known:
            raise ValueError(unknown("option", name, known))
        settings = {name: value for name, value in table.items() if name not in own}
        return cls.model_validate({name: table[name] for name in own if name in table} | {"settings": settings})

    def to_table(self) -> dict[str, Any]:
        """Without its headers, in case one is secret."""
        table = self.model_dump(mode="json", exclude_defaults=True, exclude={"settings": {"extra_headers"}})
        settings = table.pop("settings", {})
        return table | settings

    @property
    def as_planned(self) -> Self:
        """Without the settings that say only where its calls go, how fast and how many, which may change in a run."""
        return self.model_copy(update={"settings": {k: v for k, v in self.settings.items() if k in OF_PLAY}})

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        if self.model and self.arguments:
            raise ValueError("a language model takes no arguments; its settings stand beside `player`")
        if not self.model and (given := [*self.settings, *["system_prompt"] * (self.system_prompt is not None)]):
            raise ValueError(f"{given[0]} is only for a language model, as in player = 'llm:MODEL'")
        if "api_key" in self.arguments:
            raise ValueError("arguments are saved with the results, so give the key in the environment")
        return self

    @property
    def model(self) -> str | None:
        return self.player.removeprefix("llm:") if self.player.startswith("llm:") else None

    @property
    def is_human(self) -> bool:
        return self.player == HUMAN

    @property
    def can_travel(self) -> bool:
        """A window belongs to the main thread, and a class in a script or a notebook to its own process."""
        return not (self.is_human or self.player.startswith("__main__:"))

    @property
    def _is_ppo(self) -> bool:
        return self.player.partition(":")[0] == "ppo"

    def make(self, seat: int) -> Agent:
        return player_of(self.player)(seat, **self.model_copy(deep=True).arguments)

    def check(self, scenario: Scenario) -> None:
        """Refuse at once what cannot play. A user's class is not made until its episode."""
        if self.model:
            return
        try:
            if self.arguments:
                inspect.signature(player_of(self.player)).bind_partial(0, **self.arguments)
        except TypeError as error:
            raise ValueError(f"{self.player} cannot be made with those arguments: {error}") from None
        if not self.is_human and (":" not in self.player or self._is_ppo):
            check_can_play(self.make(0), scenario)

    def fingerprint(self, scenario: Scenario) -> str:
        """Changes with its weights, code or files, so that two versions of a player are never averaged."""
        own = self._own_fingerprint(scenario)
        return digest([own.encode(), *(part for name in self.files for part in _contents(name))]) if self.files else own

    def _own_fingerprint(self, scenario: Scenario) -> str:
        if self.model or not self.can_travel:
            return ""
        if self._is_ppo:
            return digest(array.tobytes() for array in self._policy(scenario).arrays)
        return _source_digest(player_of(self.player)) if ":" in self.player else _SCRIPTS_FINGERPRINT

    def trained_elsewhere(self, scenario: Scenario) -> str | None:
        """Where it was trained, if it is a policy of ours and that was not this scenario."""
        return self._policy(scenario).trained_elsewhere(scenario) if self._is_ppo else None

    def _policy(self, scenario: Scenario) -> Any:
        return self.make(0).policy_for(scenario.spaces)  # type: ignore[attr-defined]


def _contents(name: str) -> Iterator[bytes]:
    """Of a file, or of each in a folder."""
    path = Path(name).expanduser()
    if not (path.is_file() or path.is_dir()):
        raise ValueError(f"there is no file {name}; an entrant's files are found from the current folder")
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts:
            status = file.stat()
            yield file.relative_to(path).as_posix().encode(errors="replace")
            yield _file_digest(file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache  # every episode checks, and a checkpoint may be large
def _file_digest(path: Path, *version: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@cache  # as the import is: a process goes on playing the code that it first read
def _source_digest(player: Player) -> str:
    """Of the file that defines a user's player."""
    file = Path(getattr(sys.modules.get(getattr(player, "__module__", "")), "__file__", None) or "")
    return digest([file.read_bytes().replace(b"\r\n", b"\n")] if file.is_file() else [])


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

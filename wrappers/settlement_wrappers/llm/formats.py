"""The reply formats: what the model is told to write, what holds it to that, and reading what it wrote."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from settlement_env import Action, AgentState, Config
from settlement_env.text import from_json, rulebook
from settlement_env.text.actions import (
    Json,
    as_position,
    as_whole,
    canonical,
    fields_of,
    grammar_of,
    one_of,
    plain_name,
    remarks_in,
)
from settlement_env.text.lines import legal_menu
from settlement_env.text.replies import Reading, read_reply

from . import errands, instructions, schemas
from .errands import Errand
from .settings import LLMSettings, ReplyFormat


class Decision(NamedTuple):
    action: Action | None  # None for an errand
    errand: Errand | None
    said: Json  # the reply's object, in canonical form
    repairs: tuple[str, ...]

    @property
    def note(self) -> str:
        return self.said.get("note", "").strip()


class Format(NamedTuple):
    name: ReplyFormat = "plain"
    go_to: bool = False
    errands: bool = False

    @classmethod
    def of(cls, settings: LLMSettings) -> "Format":
        return cls(settings.reply_format, settings.go_to, settings.errands)

    def aids(self, config: Config) -> tuple[str, ...]:
        """The errands that may be asked for."""
        return errands.offered(config) if self.errands else (errands.GO_TO,) * self.go_to

    def system_prompt(self, config: Config, readers: Sequence[int] | None = None) -> str:
        # What differs between episodes comes last, so that a server can cache the rest.
        rules = rulebook(config, instructions.second_version(config, self.name, self.aids(config)))
        return f"{rules}\n\n{instructions.company(readers, config.num_agents)}" if config.num_agents > 1 else rules

    def options(self, state: AgentState) -> Json:
        """The parameters of a request that ask for this format."""
        grammar, aids = grammar_of(state.config), self.aids(state.config)
        if self.name == "tools":
            return {"tools": schemas.tools(grammar, aids), "tool_choice": "required"}
        if self.name == "menu":
            return {"response_format": schemas.menu_schema(legal_menu(state))}
        return {"response_format": schemas.action_schema(grammar, aids)} if self.name == "schema" else {}

    def read(self, reply: str, state: AgentState) -> Decision:
        """Raises a `ValueError` that the model can act on."""
        if self.name == "menu":
            return _read_choice(reply, legal_menu(state))
        aids = self.aids(state.config)
        said, repairs = read_reply(reply, check=partial(_canonical, config=state.config, aids=aids))
        if said["action_type"] in aids:
            given = said["parameters"]
            position = (given["position"][0], given["position"][1]) if "position" in given else None
            return Decision(None, Errand(said["action_type"], position, given.get("turns", 1)), said, repairs)
        action = from_json(said, state)
        if self.errands and errands.must_prepare(state, action):
            return Decision(None, Errand(action.verb, action.position, action=action), said, repairs)
        return Decision(action, None, said, repairs)


def _canonical(action: Json, config: Config, aids: Sequence[str]) -> Json:
    if (name := plain_name(action.get("action_type"))) not in aids:
        return canonical(action, config)
    given, wanted = action | fields_of("parameters", action.get("parameters", {})), errands.PARAMETERS[name]
    parameters: Json = {}
    if "position" in wanted:
        parameters["position"] = as_position("position", given.get("position"))
    if "turns" in wanted:
        parameters["turns"] = as_whole("turns", given.get("turns"))
        if not 1 <= parameters["turns"] <= errands.MOST_TURNS:
            raise ValueError(f"turns must be from 1 to {errands.MOST_TURNS}")
    return {"action_type": name, "parameters": parameters, **remarks_in(given)}


def _read_choice(reply: str, menu: dict[str, Action]) -> Decision:
    def chosen(fields: Json) -> Json:
        try:
            return {"choice": one_of("choice", fields.get("choice"), choices=menu), **remarks_in(fields)}
        except ValueError:
            raise ValueError(f"{fields.get('choice')!r:.60} is not valid now; choose from {', '.join(menu)}") from None

    bare = plain_name(reply.strip("`\"'*. \r\n")) if isinstance(reply, str) and len(reply) < 100 else ""
    said, repairs = (
        Reading({"choice": bare}, ("took a bare name",)) if bare in menu else read_reply(reply, "choice", chosen)
    )
    return Decision(menu[said["choice"]], None, said, repairs)

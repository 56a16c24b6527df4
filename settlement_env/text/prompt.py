"""One turn in words, in version 1 of the prompt. Stored transcripts are matched by it, so it never changes."""

import json
from collections.abc import Iterable

from ..runtime.action import Action
from ..runtime.percept import Percept
from .actions import Json, to_json
from .lines import (
    MOST_AGENTS,
    MOST_MESSAGES,
    agent_line,
    deposit_lines,
    first_of,
    in_sections,
    legal_menu,
    menu_lines,
    message_line,
    pairs,
    shortened,
    status_lines,
    town_lines,
    where,
    without_zeros,
)
from .state import state_json

PROMPT_VERSION = 3  # stored with results; raise it when a release changes what a model is sent
_MOST_BUILDINGS = 6
_PER_GOOD_OR_BUILDING = ("build", "swap", "give", "buy", "sell", "store", "retrieve")  # the menu's long families


def turn_prompt(state: Percept, *, menu: bool = False) -> str:
    """State, view, valid actions, memories, messages and the last outcome. With `menu`, actions are listed by name."""
    known = state_json(state)
    around, table = known["visible_environment"], state.config.table
    if not table.of_version_1:  # with many goods, an inventory is mostly zeros
        without_zeros(known)
    sections = {
        "State": [*status_lines(known), *town_lines(state, known).values()],
        "View": [known["local_view"]],
        "Agents in sight": first_of(MOST_AGENTS, list(map(agent_line, around["nearby_agents"]))),
        "Buildings in sight": first_of(
            _MOST_BUILDINGS, [_building(each, state) for each in around["nearby_buildings"]]
        ),
        "Nearest deposits in sight": deposit_lines(around["nearby_resources"]),
        "Valid actions": menu_lines(state) if menu else _json_lines(state),
        "Memories": [shortened(memory) for memory in known["recent_memories"]],
        "Messages received": first_of(MOST_MESSAGES, list(map(message_line, known["messages"]))),
        "Last outcome": [known["last_action"]["message"]],
    }
    return in_sections(sections)


def _building(building: Json, state: Percept) -> str:
    entry = state.config.table.buildings[building["type"]]
    if entry.great_work:
        return f"{building['type']} at {where(building)}, {'a site' if entry.age == state.age else 'finished'}"
    owner = "public" if building["owner_id"] is None else f"owner {building['owner_id']}"
    stock = building["stock"]
    holds = "not yours to use" if stock is None else f"holds {pairs({k: n for k, n in stock.items() if n})}"
    return f"{building['type']} at {where(building)}, {owner}, durability {building['durability']}, {holds}"


def _json_lines(state: Percept) -> list[str]:
    options: dict[str, list[str]] = {}
    for action, others in _folded(state):
        spelt = json.dumps(to_json(action)["parameters"], separators=(",", ":"))
        options.setdefault(action.action_type, []).append(spelt + f" (or {', '.join(others)})" * bool(others))
    lines = [f"{action_type}: {' '.join(each)}" for action_type, each in options.items()]
    return [*lines, "Other targets and amounts that the rules allow are valid too."]


def _folded(state: Percept) -> Iterable[tuple[Action, list[str]]]:
    """Beyond version 1, entries that differ only in a good or a building are shown once, with the others' names."""
    if state.config.table.of_version_1 or not state.alive:
        return [(action, []) for action in state.legal_actions]
    groups: dict[object, tuple[Action, list[str]]] = {}
    for name, action in legal_menu(state).items():
        family, _, rest = name.partition("_")
        key = (family, action.position, action.partner) if family in _PER_GOOD_OR_BUILDING else name
        if key in groups:
            groups[key][1].append(rest.replace("_for_", " for "))
        else:
            groups[key] = action, []
    return groups.values()

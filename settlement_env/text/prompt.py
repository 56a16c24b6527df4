"""One turn in words. Every list in it is cut short, so its length depends on neither the turn nor the crowd."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import compress

from ..runtime.action import Action
from ..runtime.percept import Percept
from .actions import Json, by_type
from .state import state_json
from .words import intention, quoted

_MOST_AGENTS, _MOST_BUILDINGS, _MOST_MESSAGES, _MOST_OF_A_RESOURCE = 5, 6, 4, 3
_MEMORY_LENGTH = 140


def legal_menu(state: Percept) -> dict[str, Action]:
    """The legal flat actions, by name."""
    names = compress(state.spaces.FLAT_ACTIONS, state.observation["action_mask"])
    return dict(zip(names, state.legal_actions or [Action()], strict=True))


def turn_prompt(state: Percept, *, menu: bool = False) -> str:
    """State, view, valid actions, memories, messages and the last outcome. With `menu`, actions are listed by name."""
    known = state_json(state)
    around = known["visible_environment"]
    sections = {
        "State": _status(known),
        "View": [known["local_view"]],
        "Agents in sight": _first(_MOST_AGENTS, list(map(_agent, around["nearby_agents"]))),
        "Buildings in sight": _first(_MOST_BUILDINGS, list(map(_building, around["nearby_buildings"]))),
        "Nearest deposits in sight": _deposits(around["nearby_resources"]),
        "Valid actions": _menu_lines(state) if menu else _json_lines(state),
        "Memories": [_shortened(memory) for memory in known["recent_memories"]],
        "Messages received": _first(_MOST_MESSAGES, list(map(_message, known["messages"]))),
        "Last outcome": [known["last_action"]["message"]],
    }
    return "\n\n".join("\n".join((f"# {title}", *lines)) for title, lines in sections.items() if lines)


def _first(most: int, lines: list[str]) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]


def _pairs(values: Json) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items()) or "nothing"


def _status(known: Json) -> list[str]:
    me, around = known["agent"], known["visible_environment"]
    borrowed = f", with the {me['borrowed_profession']} bonus too" if me["borrowed_profession"] else ""
    lines = [
        f"Turn {known['turn']}, {known['turns_left']} left; {around['time_of_day']}:00, "
        f"{'night' if around['night'] else 'day'}. The map is {known['map_size'][0]} x {known['map_size'][1]}.",
        f"You are agent {me['id']} at {me['position']}: {_job(me)}{borrowed}. Energy {me['energy']}.",
        f"Carrying {_pairs(me['inventory'])}. One gather yields {_pairs(me['gather_yield'])}.",
        f"Hours without food {me['hours_without_food']}, without water {me['hours_without_water']}.",
        f"Prosperity {me['prosperity']:.1f}: {_pairs(me['pillars'])}.",
        f"Landmarks: {', '.join(f'{name} {_where(spot)}' for name, spot in me['landmarks'].items())}.",
    ]
    if me["effects"]:
        lines.append(f"Effects: {', '.join(me['effects'])}.")
    if me["offer"]:
        lines.append(f"You offer agent {me['offer']['to_id']} {_terms(me['offer'])}.")
    return lines


def _job(agent: Json) -> str:
    return f"{agent['profession']} level {agent['level']}" if agent["profession"] else "no profession"


def _terms(offer: Json) -> str:
    return f"{_pairs(offer['offer'])} for {_pairs(offer['request'])}"


def _where(thing: Json) -> str:
    return f"{thing['position']} ({thing['distance']} {thing['direction']})"


def _agent(other: Json) -> str:
    parts = [
        f"agent {other['id']} at {_where(other)}, {_job(other)}{', ally' * other['ally']}",
        f"your regard {other['my_regard']}, theirs {other['their_regard']}",
        other["inventory"] and f"carries {_pairs(other['inventory'])}",
        other["offer"] and f"offers you {_terms(other['offer'])}",
    ]
    return "; ".join(filter(None, parts))


def _building(building: Json) -> str:
    owner = "public" if building["owner_id"] is None else f"owner {building['owner_id']}"
    stock = building["stock"]
    holds = "not yours to use" if stock is None else f"holds {_pairs({k: n for k, n in stock.items() if n})}"
    return f"{building['type']} at {_where(building)}, {owner}, durability {building['durability']}, {holds}"


def _deposits(deposits: Iterable[Json]) -> list[str]:
    seen: Counter[str] = Counter()
    lines = []
    for deposit in deposits:
        seen[deposit["type"]] += 1
        if seen[deposit["type"]] <= _MOST_OF_A_RESOURCE:
            lines.append(f"{deposit['amount']} {deposit['type']} at {_where(deposit)}")
    return lines


def _message(message: Json) -> str:
    return f"agent {message['from_id']} ({message['type']}): {quoted(message['message'])}"


def _shortened(memory: str) -> str:
    """Only a quotation makes a memory this long. It is closed again, so that what follows is not inside it."""
    if len(memory) <= _MEMORY_LENGTH or not memory.endswith('"'):
        return memory
    return memory[:_MEMORY_LENGTH].rstrip("\\") + '..."'


def _menu_lines(state: Percept) -> list[str]:
    return [
        f"{name}: {intention(action)}" if action.position or action.partner is not None else name
        for name, action in legal_menu(state).items()
    ]


def _json_lines(state: Percept) -> list[str]:
    lines = [
        f"{action_type}: {' '.join(json.dumps(option, separators=(',', ':')) for option in options)}"
        for action_type, options in by_type(state.legal_actions).items()
    ]
    return [*lines, "Other targets and amounts that the rules allow are valid too."]

"""One turn in words. Every list in it is cut short, so its length depends on neither the turn nor the crowd."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any

from ..runtime.action import Action
from ..runtime.goods import by_name
from ..runtime.percept import Percept
from .actions import Json, to_json
from .state import state_json
from .words import asked_for, intention, listed, quoted

_MOST_AGENTS, _MOST_BUILDINGS, _MOST_MESSAGES, _MOST_OF_A_RESOURCE = 5, 6, 4, 3
_MEMORY_LENGTH, _LEAST_QUOTED = 140, 40
_PER_GOOD_OR_BUILDING = ("build", "swap", "give", "buy", "sell", "store", "retrieve")  # the menu's long families


def legal_menu(state: Percept) -> dict[str, Action]:
    """The legal flat actions, by name."""
    names = compress(state.spaces.FLAT_ACTIONS, state.observation["action_mask"])
    return dict(zip(names, state.legal_actions or [Action()], strict=True))


def menu_label(state: Percept, action: Action) -> str:
    """What a legal entry of the menu would do. A sale or a purchase is quoted at the prices of the moment."""
    table, market = state.config.table, state.market
    if not (action.verb == "market" and market and (money := table.market.money)):
        return intention(action)
    ((good, lot),) = (by_name(action.give) | by_name(action.take)).items()
    carried: Any = state.inventory
    if any(action.give):
        room = table.goods[money].carry - carried[money]
        units, price = replace(market, till=min(market.till, room)).sale(good, min(lot, carried[good]))
        return intention(action._replace(give={good: units}), {money: price})
    units, price = market.purchase(good, min(lot, table.goods[good].carry - carried[good]), carried[money])
    return intention(action._replace(take={good: units}), {money: price})


def town_lines(state: Percept, known: Json) -> dict[str, str]:
    """A line for each feature of the table that the agent knows something of, from the state and its JSON."""
    me, table, lines = known["agent"], state.config.table, {}
    if "practice" in me:
        practice = f"{me['practice']} of {table.trades.work_per_level} turns worked toward the next level. "
        free_on = me["may_change_profession_on"]
        change = f"You may change profession {f'from turn {free_on}' if free_on > state.turn else 'now'}."
        lines["trade"] = practice * (state.level < state.config.max_level) + change
    if "enjoyment" in me:
        lines["enjoyment"] = f"Enjoyment: {_pairs({good: round(level, 2) for good, level in me['enjoyment'].items()})}."
    if age := known.get("age"):
        lines["age"] = f"Age {age['number']}. {_site(age)}."
    if market := known.get("market"):
        shelves = ", ".join(f"{good} {price:g} ({market['stock'][good]})" for good, price in market["prices"].items())
        lines["market"] = f"Market as of turn {market['seen_on']}, till {market['till']}; price (stock): {shelves}."
    if call := known.get("call"):
        lines["call"] = (
            f"Agent {call['from_id']} called on turn {call['turn']} from the {call['building']} at {_where(call)} "
            f"for {asked_for(call['hands'], call['lacks'])}."
        )
    return lines


def turn_prompt(state: Percept, *, menu: bool = False) -> str:
    """State, view, valid actions, memories, messages and the last outcome. With `menu`, actions are listed by name."""
    known = state_json(state)
    around, table = known["visible_environment"], state.config.table
    if not table.of_version_1:  # with many goods, an inventory is mostly zeros
        for agent in (known["agent"], *around["nearby_agents"]):
            agent["inventory"] = agent["inventory"] and by_name(agent["inventory"])
    sections = {
        "State": [*_status(known), *town_lines(state, known).values()],
        "View": [known["local_view"]],
        "Agents in sight": _first(_MOST_AGENTS, list(map(_agent, around["nearby_agents"]))),
        "Buildings in sight": _first(_MOST_BUILDINGS, [_building(each, state) for each in around["nearby_buildings"]]),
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
        None if other["inventory"] is None else f"carries {_pairs(other['inventory'])}",
        other["offer"] and f"offers you {_terms(other['offer'])}",
    ]
    return "; ".join(filter(None, parts))


def _site(age: Json) -> str:
    work, lacks = age["great_work"], age["site_lacks"]
    if work is None:
        return "Every great work stands"
    if not age["site_laid_out"]:
        return f"The {work} has no site yet, and will need {listed(lacks)}"
    return f"The site of the {work} lacked {listed(lacks) if lacks else 'only its crew'} when you last knew"


def _building(building: Json, state: Percept) -> str:
    entry = state.config.table.buildings[building["type"]]
    if entry.great_work:
        return f"{building['type']} at {_where(building)}, {'a site' if entry.age == state.age else 'finished'}"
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
    call = f", a call from the {message['call']['building']}" if "call" in message else ""
    return f"agent {message['from_id']} ({message['type']}{call}): {quoted(message['message'])}"


def _shortened(memory: str) -> str:
    """Only a quotation makes a memory this long. It is closed again, so that what follows is not inside it."""
    length = max(_MEMORY_LENGTH, memory.find('"') + _LEAST_QUOTED)
    if len(memory) <= length or not memory.endswith('"'):
        return memory
    return memory[:length].rstrip("\\") + '..."'


def _menu_lines(state: Percept) -> list[str]:
    return [
        f"{name}: {menu_label(state, action)}"
        if action.position or action.partner is not None or action.is_a_call
        else name
        for name, action in legal_menu(state).items()
    ]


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

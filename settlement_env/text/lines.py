"""The lines of a turn's prompt that every version of it has."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from ..runtime.action import Action
from ..runtime.goods import by_name
from ..runtime.percept import Percept
from .actions import Json
from .words import asked_for, intention, listed, quoted

MOST_AGENTS, MOST_MESSAGES = 5, 4
_MOST_OF_A_RESOURCE = 3
_MEMORY_LENGTH, _LEAST_QUOTED = 140, 40


def in_sections(sections: Mapping[str, Sequence[str]]) -> str:
    return "\n\n".join("\n".join((f"# {title}", *lines)) for title, lines in sections.items() if lines)


def without_zeros(known: Json) -> None:
    """Of the inventories in a JSON state."""
    for agent in (known["agent"], *known["visible_environment"]["nearby_agents"]):
        agent["inventory"] = agent["inventory"] and by_name(agent["inventory"])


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
        lines["enjoyment"] = f"Enjoyment: {pairs({good: round(level, 2) for good, level in me['enjoyment'].items()})}."
    if age := known.get("age"):
        lines["age"] = f"Age {age['number']}. {_site(age)}."
    if market := known.get("market"):
        shelves = ", ".join(f"{good} {price:g} ({market['stock'][good]})" for good, price in market["prices"].items())
        lines["market"] = f"Market as of turn {market['seen_on']}, till {market['till']}; price (stock): {shelves}."
    if call := known.get("call"):
        lines["call"] = (
            f"Agent {call['from_id']} called on turn {call['turn']} from the {call['building']} at {where(call)} "
            f"for {asked_for(call['hands'], call['lacks'])}."
        )
    return lines


def first_of(most: int, lines: list[str]) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]


def pairs(values: Json) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items()) or "nothing"


def status_lines(known: Json) -> list[str]:
    me, around = known["agent"], known["visible_environment"]
    borrowed = f", with the {me['borrowed_profession']} bonus too" if me["borrowed_profession"] else ""
    lines = [
        f"Turn {known['turn']}, {known['turns_left']} left; {around['time_of_day']}:00, "
        f"{'night' if around['night'] else 'day'}. The map is {known['map_size'][0]} x {known['map_size'][1]}.",
        f"You are agent {me['id']} at {me['position']}: {_job(me)}{borrowed}. Energy {me['energy']}.",
        f"Carrying {pairs(me['inventory'])}. One gather yields {pairs(me['gather_yield'])}.",
        f"Hours without food {me['hours_without_food']}, without water {me['hours_without_water']}.",
        f"Prosperity {me['prosperity']:.1f}: {pairs(me['pillars'])}.",
        f"Landmarks: {', '.join(f'{name} {where(spot)}' for name, spot in me['landmarks'].items())}.",
    ]
    if me["effects"]:
        lines.append(f"Effects: {', '.join(me['effects'])}.")
    if me["offer"]:
        lines.append(f"You offer agent {me['offer']['to_id']} {_terms(me['offer'])}.")
    return lines


def _job(agent: Json) -> str:
    return f"{agent['profession']} level {agent['level']}" if agent["profession"] else "no profession"


def _terms(offer: Json) -> str:
    return f"{pairs(offer['offer'])} for {pairs(offer['request'])}"


def where(thing: Json) -> str:
    return f"{thing['position']} ({thing['distance']} {thing['direction']})"


def agent_line(other: Json) -> str:
    parts = [
        f"agent {other['id']} at {where(other)}, {_job(other)}{', ally' * other['ally']}",
        f"your regard {other['my_regard']}, theirs {other['their_regard']}",
        None if other["inventory"] is None else f"carries {pairs(other['inventory'])}",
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


def deposit_lines(deposits: Iterable[Json]) -> list[str]:
    seen: Counter[str] = Counter()
    lines = []
    for deposit in deposits:
        seen[deposit["type"]] += 1
        if seen[deposit["type"]] <= _MOST_OF_A_RESOURCE:
            lines.append(f"{deposit['amount']} {deposit['type']} at {where(deposit)}")
    return lines


def message_line(message: Json) -> str:
    call = f", a call from the {message['call']['building']}" if "call" in message else ""
    return f"agent {message['from_id']} ({message['type']}{call}): {quoted(message['message'])}"


def shortened(memory: str) -> str:
    """Only a quotation makes a memory this long. It is closed again, so that what follows is not inside it."""
    length = max(_MEMORY_LENGTH, memory.find('"') + _LEAST_QUOTED)
    if len(memory) <= length or not memory.endswith('"'):
        return memory
    return memory[:length].rstrip("\\") + '..."'


def menu_lines(state: Percept) -> list[str]:
    return [
        f"{name}: {menu_label(state, action)}"
        if action.position or action.partner is not None or action.is_a_call
        else name
        for name, action in legal_menu(state).items()
    ]

"""A person at the keyboard, with the same sight and the same menu of actions or of jobs as any other player."""

import itertools
import random
import string
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from PIL import Image, ImageDraw

from settlement_env import Action, AgentState, Job, StopRun
from settlement_env.render import Window, agent_view
from settlement_env.render.frames import add_bar, most_carried
from settlement_env.render.palette import GOLD, INK, MUTED, PAPER, PILLAR_COLOURS, RULE, THING_COLOURS, WHITE
from settlement_env.render.pen import lettering, shade, stamp
from settlement_env.render.sprites import sprite, sprite_name
from settlement_env.render.views import VIEW_SIZE
from settlement_env.spaces import DIRECTIONS, RESOURCES
from settlement_env.text import Turn, job_turn, turn
from settlement_env.text.choices import legal_menu, menu_label
from settlement_env.text.diary import Diary
from settlement_env.text.rules import recipe, uses
from settlement_env.text.words import listed, place

from .agents.simple import EitherWay

Keys = tuple[str, ...]

_ARROWS = dict(zip(DIRECTIONS, ("up", "down", "right", "left"), strict=True))
# By the first word of a menu entry. Where entries share one, digits and then letters choose among them.
_FIRST_KEYS = {
    "wait": "space",
    "move": "",  # the arrows
    "gather": "g",
    "build": "b",
    "swap": "x",
    "give": "v",
    "accept": "a",
    "buy": "u",
    "sell": "e",
    "communicate": "c",
    "store": "s",
    "retrieve": "t",
    "house": "h",
    "maintain": "m",
    "work": "w",
    "specialize": "j",
    "train": "n",
    "collaborate": "l",
    "rest": "r",
    "plan": "p",
    "scout": "o",
}
_FIRST_KEYS_OF_JOBS = _FIRST_KEYS | {
    "continue": "c",
    "idle": "space",
    "fetch": "f",
    "deliver": "d",
    "finish": "i",
    "answer": "h",
    "decline": "k",
    "greet": "g",
    "repair": "r",
    "explore": "x",
    "go": "o",
}

_ECONOMY_KEY = "tab"
_CHOOSERS = string.digits[1:] + string.ascii_lowercase

_SIZE = (1120, 720)
_STATUS, _MENU, _RIGHT = VIEW_SIZE + 4, 820, 1100  # where the columns begin, and the last ends
_LINE = 20
_GOODS_SHOWN = 4  # as pictures
_FAINT = shade(MUTED, 0.5)


def _keys_for(name: str, menu: tuple[str, ...], first_keys: Mapping[str, str]) -> Keys:
    first, *rest = name.split("_")
    if first == "move":
        return (_ARROWS[rest[0]],)
    if first == "swap":
        return first_keys[first], *(str(RESOURCES.index(word) + 1) for word in rest if word in RESOURCES)
    family = [other for other in menu if other.split("_")[0] == first]
    return (first_keys[first], _CHOOSERS[family.index(name)]) if len(family) > 1 else (first_keys[first],)


@cache
def keys_of(menu: tuple[str, ...]) -> dict[str, Keys]:
    """A verb with no key of its own gets a spare one."""
    known = _FIRST_KEYS_OF_JOBS if Job().name in menu else _FIRST_KEYS
    unlisted = (word for word in dict.fromkeys(name.split("_")[0] for name in menu) if word not in known)
    spare = (key for key in string.ascii_lowercase + string.digits if key not in known.values())
    first_keys = known | dict(zip(unlisted, spare, strict=False))
    return {name: _keys_for(name, menu, first_keys) for name in menu}


class HumanAgent(EitherWay):
    """Shows the agent's own view in a window, and waits for keys. Closing the window stops the run."""

    def __init__(self, seat_id: int, rng: random.Random | None = None, *, action_mode: str = "turns") -> None:
        super().__init__(seat_id, rng, action_mode=action_mode)
        self.window, self._diary = Window(fps=0), Diary()

    def reset(self, seed: int | None = None) -> None:
        self._diary = Diary()
        if self.window.closed:
            self.window = Window(fps=0)

    def act(self, state: AgentState, legal_actions: Sequence[Any], *, timeout: float | None = None) -> Action | Job:
        if timeout is not None:  # a timed player is asked from another thread, where a window cannot be used
            raise StopRun("the player human cannot be given a timeout")
        self._diary, by_jobs = self._diary.after(state), self.action_mode == "jobs"
        keys, legal = _menus(state, by_jobs)
        menu = {keys[name]: action for name, action in legal.items()}
        typed: Keys = ()
        while typed not in menu:
            typed += (self._next_key(screen(state, typed, by_jobs)),)
            unfinished = typed == (_ECONOMY_KEY,) or any(each[: len(typed)] == typed != each for each in keys.values())
            if typed not in menu and not unfinished:
                typed = ()
        return menu[typed]

    def observe(self, player: int, state: AgentState) -> None:
        if not state.alive or state.turn >= state.config.max_cycles:
            self.window.close()

    def _next_key(self, picture: Image.Image) -> str:
        try:
            self.window.show(picture)
            key = self.window.wait_for_key()
        except ValueError as error:
            raise StopRun(str(error)) from None
        if key is None:
            raise StopRun(f"the window of seat {self.seat_id} was closed")
        return key.strip("[]") or key  # the number pad's keys are named like [1]


def _menus(state: AgentState, by_jobs: bool) -> tuple[dict[str, Keys], Mapping[str, Action | Job]]:
    """The keys of every entry, and the legal entries, each by name."""
    if by_jobs:
        return keys_of(state.spaces.JOBS), {job.name: job for job in state.legal_jobs}
    return keys_of(state.spaces.FLAT_ACTIONS), legal_menu(state)


def screen(state: AgentState, typed: Keys = (), by_jobs: bool = False) -> Image.Image:
    """All that the person is shown, after the given keys."""
    image = Image.new("RGB", _SIZE, PAPER)
    if typed == (_ECONOMY_KEY,):
        _add_lines(image, 36, 18, _economy(state), 170)
        return image
    image.paste(agent_view(state))
    keys, legal = _menus(state, by_jobs)
    beside, below = _surroundings(state), state.json["recent_memories"][::-1]
    if by_jobs:
        now = Turn(state, by_jobs=True)
        below = [*job_turn.outcome(now), *job_turn.offers(now), *turn.conversation(now)[::-1], *job_turn.news(now)]
        if typed:
            beside = (job_turn.row_in_words(state, name) for name in legal if keys[name][:1] == typed)
    _add_lines(image, _STATUS, _add_status(image, state), beside, 46)
    _add_menu(image, keys, legal, state, typed)
    _add_lines(image, 36, VIEW_SIZE + 8, below, 76)
    return image


def _add_status(image: Image.Image, state: AgentState) -> int:
    config, right = state.config, _MENU - 28
    stamp(image, lettering(f"Prosperity {state.prosperity:.1f}", 16, bold=True), _STATUS, 18, 0)
    stamp(image, lettering(f"turn {state.turn} of {config.max_cycles}", 13, MUTED), right, 18, 1)
    for column, (resource, amount) in enumerate(most_carried(state.spaces.RESOURCES, state.inventory, _GOODS_SHOWN)):
        after = stamp(image, sprite(sprite_name("good", resource), 28), _STATUS + column * 70, 56, 0)
        stamp(image, lettering(str(amount), 16), after + 4, 56, 0)
    bars = [
        ("energy", state.energy, config.max_energy, GOLD),
        ("hunger", state.hours_without_food, config.hunger_hours, THING_COLOURS["food"]),
        ("thirst", state.hours_without_water, config.thirst_hours, THING_COLOURS["water"]),
        *((name, round(level * 100), 100, PILLAR_COLOURS[name]) for name, level in state.pillars.items()),
    ]
    y = 90
    for name, value, most, colour in bars:
        stamp(image, lettering(name, 13), _STATUS, y, 0)
        add_bar(image, _STATUS + 90, right - 56, y, value / most, colour, 9)
        stamp(image, lettering(f"{value}/{most}", 13, MUTED), right, y, 1)
        y += _LINE
    return y + _LINE // 2


_OF_THE_TOWN = turn.profession, turn.enjoyment, turn.great_work, turn.prices, turn.call


def _economy(state: AgentState) -> Iterator[str]:
    config = state.config
    yield "Any other key goes back"
    yield from (line for section in _OF_THE_TOWN for line in section(Turn(state)))
    if config.table.comforts:
        yield f"Each dawn you use up to {listed(config.table.comforts)}."
    for name, building in config.table.buildings.items():
        clauses = filter(None, [*uses(building, config), recipe(building, config)])
        yield f"{name.capitalize()}, for {listed(state.building_cost(name))}: {'; '.join(clauses)}"


def _surroundings(state: AgentState) -> Iterator[str]:
    job = [f"level {state.level} {state.profession}"] if state.profession else []
    if traits := [*job, *sorted(state.effects)]:
        yield "You: " + ", ".join(traits).replace("_", " ")
    if len(state.inventory) > _GOODS_SHOWN:
        yield f"Carrying {listed(state.inventory)}".replace(" and ", ", ")
    yield from (line for section in (turn.great_work, turn.call) for line in section(Turn(state)))
    yield "Known: " + ", ".join(f"{name} {place(at)}" for name, at in state.landmarks.items())
    for other in state.agents:
        facts = [f"regard {other.their_regard} for you", *(["ally"] if other.ally else [])]
        if other.inventory is not None:
            facts.append(f"has {listed(other.inventory)}")
        if other.offer:
            facts.append(f"offers {listed(other.offer.give)} for {listed(other.offer.take)}")
        yield f"Agent {other.seat}: {', '.join(facts)}"
    for building in state.buildings:
        stock = f", {listed(building.stock)}" if building.stock and any(building.stock) else ""
        yield f"{building.kind.capitalize()} {place(building.position)}: durability {building.durability}{stock}"
    for deposit in state.deposits:
        yield f"{deposit.amount} {deposit.kind} at {place(deposit.position)}"


def _add_lines(image: Image.Image, x: int, y: int, paragraphs: Iterable[str], letters: int) -> None:
    """As many as fit, the first in darker ink."""
    for number, paragraph in enumerate(paragraphs):
        for line in textwrap.wrap(paragraph, letters, subsequent_indent="    "):
            if y > image.height - _LINE // 2:
                return
            stamp(image, lettering(line, 13, MUTED if number else INK), x, y, 0)
            y += _LINE


def _add_menu(
    image: Image.Image, menu: Mapping[str, Keys], legal: Mapping[str, Action | Job], state: AgentState, typed: Keys
) -> None:
    """A row for each key that could come next; faint if it leads to nothing legal."""
    rows: dict[str, list[str]] = {}
    for name, keys in menu.items():
        if keys[: len(typed)] == typed:
            rows.setdefault(keys[len(typed)], []).append(name)
    rows |= {} if typed else {_ECONOMY_KEY: []}
    asked = "Your job, and its turns" if Job().name in menu else "Your move, and its energy"
    heading = "Any other key goes back" if typed else asked
    stamp(image, lettering(heading, 16, bold=True), _MENU, 18, 0)
    draw = ImageDraw.Draw(image)
    for number, (key, names) in enumerate(rows.items()):
        y, choices = (
            56 + number * min(31, (image.height - 48) // len(rows)),
            [legal[name] for name in names if name in legal],
        )
        colour = INK if choices or not names else _FAINT
        draw.rounded_rectangle((_MENU, y - 11, _MENU + 46, y + 11), 5, WHITE, MUTED if colour == INK else RULE)
        stamp(image, lettering(key, 13, colour), _MENU + 23, y)
        stamp(image, lettering(_label(names, choices, state), 13, colour), _MENU + 56, y, 0)
        if choices:
            stamp(image, lettering(str(_cost(choices, state) or ""), 13, MUTED), _RIGHT + 8, y, 1)


def _cost(choices: Sequence[Action | Job], state: AgentState) -> int:
    """The energy of an action, or the turns of a job if there is only one."""
    if isinstance(first := choices[0], Action):
        return state.energy_cost(first.verb)
    return 0 if choices[1:] else state.jobs[first.name].turns


def _label(names: Sequence[str], choices: Sequence[Action | Job], state: AgentState) -> str:
    if not names:
        return "show the economy"
    words = [name.split("_") for name in names]
    if len(names) > 1:
        shared = itertools.takewhile(lambda same: len(set(same)) == 1, zip(*words, strict=False))
        return " ".join(same[0] for same in shared) + " ..."
    if words[0][0] == "build" and not choices:
        kind = names[0].removeprefix("build_")
        entry = state.config.table.buildings[kind]
        if entry.age > state.age:
            return f"build a {kind}: from age {entry.age}"
        return f"build a {kind}" + (f": {listed(state.building_cost(kind))}" if any(entry.cost.values()) else "")
    if choices and isinstance(choices[0], Action):
        return menu_label(state, choices[0]).partition(" at the market")[0]
    return " ".join(words[0])

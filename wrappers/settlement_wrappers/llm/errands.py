"""Errands: several turns of ordinary actions for one reply. Each ends for a reason, which the model is told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from settlement_env import Action, AgentState, Config, Position, TextSeat
from settlement_env.rules import distance
from settlement_env.runners.seat import Check
from settlement_env.text import Sections, from_json
from settlement_env.text.actions import Json, as_position, as_whole, canonical, fields_of, plain_name, remarks_in
from settlement_env.text.formats import ReplyFormat
from settlement_env.text.memories import messages_received
from settlement_env.text.replies import Reading, read_action
from settlement_env.text.schemas import Command
from settlement_env.text.scope import Scope
from settlement_env.text.words import intention, place

from .walk import Walker

GO_TO, GATHER, WORK, SLEEP, IDLE = "go_to", "gather_until_full", "work_shift", "sleep", "wait_for"
_COMMANDS = {
    GO_TO: Command(("position",), "Walk to it, or beside it."),
    GATHER: Command(("position",), "Go to that deposit and gather until you are full. It is never emptied."),
    WORK: Command(("position", "turns"), "Go to that building and work that many turns, with or without its crew."),
    SLEEP: Command((), "Rest until your energy is full, waiting for night unless you are beside a house."),
    IDLE: Command(("turns",), "Wait that many turns."),
}
MOST_TURNS = 24  # of a shift or a wait
_FARTHEST = 100
_SPARE_STEPS = 8  # beyond twice the straight way, before a walk is given up
_REST, _WAIT = Action("rest"), Action()


class ErrandSeat(TextSeat):
    """A seat whose replies may be errands. Nothing outside this file knows of them."""

    def __init__(self, reply_format: ReplyFormat, *, only_go_to: bool, **options: Any) -> None:
        self._only_go_to = only_go_to
        super().__init__(reply_format, **options)

    def reset(self, readers: Sequence[int] | None = None) -> None:
        super().reset(readers)
        self._runner, self._looked_on = Runner(rests=not self._only_go_to), -1

    def look(self, state: AgentState) -> None:
        super().look(state)
        if state.turn != self._looked_on:
            self._runner.walker.look(state)
        self._looked_on = state.turn

    def default_sections(self) -> Sections:
        usual = super().default_sections()
        *rules, reply = usual.rules.items()
        return Sections(dict([*rules, ("Errands", self._explained), reply]), usual.turn)

    def commands(self, config: Config) -> Mapping[str, Command]:
        if self._only_go_to:
            return {GO_TO: _COMMANDS[GO_TO]}
        return {name: each for name, each in _COMMANDS.items() if name != WORK or "work" in config.spaces.VERBS}

    def read(self, reply: str) -> Reading:
        return read_action(reply, self._canonical, tools=self.reply_format == "tools")

    def act_on(self, said: Json, check: Check) -> Action:
        if said["action_type"] in _COMMANDS:
            given = said["parameters"]
            position = (given["position"][0], given["position"][1]) if "position" in given else None
            return self._runner.begin(self.state, Errand(said["action_type"], position, given.get("turns", 1)))
        action = from_json(said, self.state)
        if not self._only_go_to and must_prepare(self.state, action):
            return self._runner.begin(self.state, Errand(action.verb, action.position, action=action))
        return super().act_on(said, check)

    def carry_on(self) -> Action | None:
        step = self._runner.carry_on(self.state) if self._runner.errand else None
        if isinstance(step, str):
            self.remarks = (step, *self.remarks)
        elif step:
            self.explanation = {"errand": str(self._runner.errand)}
            return step
        return None

    def _explained(self, config: Config) -> Iterator[str]:
        yield (
            "These action_types last several turns. They stop, and say why, if someone speaks to you, makes an offer "
            "or calls, or if you run out of water or energy."
        )
        night = Scope(config).night
        for name, (parameters, meaning) in self.commands(config).items():
            if night or name != SLEEP:
                yield f"- {name} {{{', '.join(parameters)}}}. {meaning}"
        if not self._only_go_to:
            rests = " At night an errand rests when it must." if night else ""
            yield f"turns is at most {MOST_TURNS}. Any action on a place out of reach walks there first.{rests}"

    def _canonical(self, action: Json) -> Json:
        name, config = plain_name(action.get("action_type")), self.state.config
        if not (command := self.commands(config).get(name)):
            return canonical(action, config)
        given, parameters = action | fields_of("parameters", action.get("parameters", {})), Json()
        if "position" in command.parameters:
            parameters["position"] = as_position("position", given.get("position"))
        if "turns" in command.parameters:
            parameters["turns"] = as_whole("turns", given.get("turns"))
            if not 1 <= parameters["turns"] <= MOST_TURNS:
                raise ValueError(f"turns must be from 1 to {MOST_TURNS}")
        return {"action_type": name, "parameters": parameters, **remarks_in(given)}


def must_prepare(state: AgentState, action: Action) -> bool:
    """Whether an action on a place needs a walk first, or a night's rest."""
    is_tired = state.night and state.energy < state.energy_cost(action.verb)
    return action.position is not None and (is_tired or _is_out_of_reach(state, action))


def _is_out_of_reach(state: AgentState, action: Action) -> bool:
    reach = min(state.config.build_range, state.sight) if action.verb == "build" else 1
    return action.position is not None and distance(state.position, action.position) > reach


@dataclass
class Errand:
    """With an `action`, it is to go within reach and do that once."""

    name: str
    position: Position | None = None
    turns: int = 1  # of its work that are left
    action: Action | None = None
    steps: int = 0  # that it may still spend on the way

    def __str__(self) -> str:
        if self.action:
            return f"errand to {intention(self.action)}"
        return f"{self.name} {place(self.position)}" if self.position else self.name


class Runner:
    """Takes one agent through its errands."""

    def __init__(self, rests: bool) -> None:
        self.errand: Errand | None = None
        self.walker = Walker()
        self._rests = rests
        self._concerns: dict[object, str] = {}  # those of the last turn

    def begin(self, state: AgentState, errand: Errand) -> Action:
        """Its first action. Raises a `ValueError` that says why there is none."""
        if spot := errand.position:
            if not all(0 <= number < side for number, side in zip(spot, state.map_size, strict=True)):
                raise ValueError(f"{place(spot)} is off the map")
            if distance(spot, state.position) > _FARTHEST:
                raise ValueError(f"go_to reaches at most {_FARTHEST} cells")
            errand.steps = 2 * sum(abs(a - b) for a, b in zip(spot, state.position, strict=True)) + _SPARE_STEPS
        action = self._next(state, errand)
        self.errand = errand
        return action

    def carry_on(self, state: AgentState) -> Action | str:
        """The next action, or the sentence that says why the errand is over."""
        assert self.errand
        try:
            if cause := self._what_matters(state, self.errand):
                raise ValueError(cause)
            return self._next(state, self.errand)
        except ValueError as cause:
            ended, self.errand = self.errand, None
            return f"Your {ended} ended: {cause}."

    def _what_matters(self, state: AgentState, errand: Errand) -> str | None:
        last = state.last
        # Whoever stepped into its way can be walked round, and a crew may still come.
        if last and not (last.success or last.action.verb == "move" or last.reason.name == "SHORT_OF_HANDS"):
            return last.reason.sentence
        if not errand.turns:
            return "it is done"
        for message in messages_received(state):
            if message["message"] or "call" in message:
                return f"agent {message['from_id']} {'called for help' if 'call' in message else 'spoke to you'}"
        return next((cause for concern, cause in _concerns(state).items() if concern not in self._concerns), None)

    def _next(self, state: AgentState, errand: Errand) -> Action:
        self._concerns = _concerns(state)
        action = self._wanted(state, errand)
        if self._rests and errand.position and _faces_a_tired_day(state):
            return _REST
        if state.energy < state.energy_cost(action.verb):
            if self._rests and state.night:
                return _REST
            raise ValueError(f"you have too little energy to {action.verb}")
        if action.verb != "move" and (reason := state.why_illegal(action)):
            raise ValueError(reason)
        errand.turns -= action.verb == "work" or errand.name == IDLE or action is errand.action
        return action

    def _wanted(self, state: AgentState, errand: Errand) -> Action:
        if errand.position is None:
            return _WAIT if errand.name == IDLE else _sleep(state)
        task = errand.action or Action("work" if errand.name == WORK else "gather", position=errand.position)
        if errand.name == GO_TO or _is_out_of_reach(state, task):
            if not errand.steps:
                raise ValueError("the way is blocked, or much longer than it looked")
            errand.steps -= 1
            return self.walker.politely(state, errand.position)
        return _gather(state, errand.position) if errand.name == GATHER else task


def _concerns(state: AgentState) -> dict[object, str]:
    """Each stops an errand when it is new."""
    found: dict[object, str] = {
        (other.seat, other.offer): f"agent {other.seat} offered you a trade" for other in state.agents if other.offer
    }
    if not _carried(state, "water"):
        found["thirst"] = "you ran out of water"
    if state.hours_without_water >= state.config.thirst_hours - state.config.day_length:
        found["death"] = "you will die of thirst within a day"
    return found | ({"hunger": "you grew hungry"} if "hungry" in state.effects else {})


def _faces_a_tired_day(state: AgentState) -> bool:
    """The hour before dawn is the last in which it can rest."""
    config = state.config
    is_last_hour = state.night and (state.hour + 1) % config.day_length == config.dawn_hour
    return is_last_hour and 2 * state.energy < config.max_energy and _REST in state.legal_actions


def _carried(state: AgentState, good: str) -> int:
    return state.inventory[state.spaces.RESOURCES.index(good)]


def _gather(state: AgentState, position: Position) -> Action:
    deposit = next((each for each in state.deposits if each.position == position), None)
    if deposit is None:
        raise ValueError("there is no deposit there")
    room = state.config.table.goods[deposit.kind].carry - _carried(state, deposit.kind)
    if room <= 0:
        raise ValueError(f"you can carry no more {deposit.kind}")
    if deposit.amount <= min(room, state.gather_yield(deposit.kind)):
        raise ValueError("another gather would empty the deposit for good")
    return Action("gather", deposit.kind, position)


def _sleep(state: AgentState) -> Action:
    if state.energy >= state.config.max_energy:
        raise ValueError("you are rested")
    indoors = (action for action in state.legal_actions if action.verb == "house_rest")
    return _REST if state.night else next(indoors, _WAIT)

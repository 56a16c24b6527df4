"""One seat's side of a game in words, whoever carries the words to the model."""

from collections.abc import Callable

from settlement_env import Action, AgentState
from settlement_env.text.briefing import briefing
from settlement_env.text.diary import Diary
from settlement_env.text.words import intention, quoted

from .errands import Runner
from .formats import Decision, Format
from .instructions import NOTE_LIMIT

LONGEST_NOTED = 20_000  # characters of a reply that go into a replay

Check = Callable[[Action], object]  # raises ValueError for an action that the runner cannot take
CustomPrompt = Callable[[AgentState, str], str]


def retry_prompt(error: str, reply_format: str) -> str:
    form = "tool call" if reply_format == "tools" else "JSON object"
    return f"That reply cannot be used: {error}. Reply again, with one {form}."


class Seat:
    """What it carries from turn to turn of one episode. Call `look` on every turn."""

    def __init__(self, format: Format, custom: CustomPrompt | None = None) -> None:
        self.format, self.note = format, ""
        self.runner = Runner(rests=format.errands)
        self._custom, self._diary = custom, Diary()
        self._remarks: list[str] = []  # what the engine does not know of the last outcome

    def look(self, state: AgentState) -> None:
        if not self._custom:
            self._diary.read(state)
        if self.format.go_to or self.format.errands:
            self.runner.walker.look(state)

    def carry_on(self, state: AgentState) -> Action | None:
        """The next action of its errand, if it is still on one."""
        step = self.runner.carry_on(state) if self.runner.errand else None
        if not isinstance(step, str):
            return step
        self._remarks.insert(0, step)
        return None

    def prompt(self, state: AgentState) -> str:
        menu, remarks = self.format.name == "menu", " ".join(self._remarks)
        if self._custom:
            text = self._custom(state, self.note)
            return f"{text}\n\n{remarks}" if remarks else text
        turn = briefing(state, self._diary, menu=menu)
        turn = f"{turn} {remarks}".rstrip()
        return f"{turn}\n\n# Your note\n{quoted(self.note)}" if self.note else turn

    def carry_out(self, decision: Decision, state: AgentState, check: Check = lambda action: None) -> Action:
        """Raises a `ValueError` that the model can act on if the decision is illegal."""
        if decision.errand:
            action = self.runner.begin(state, decision.errand)
        else:
            assert decision.action
            if reason := state.why_illegal(action := decision.action):
                raise ValueError(f"you cannot {intention(action)}, because {reason}")
            check(action)
        self.accept(decision)
        return action

    def accept(self, decision: Decision) -> None:
        """An empty note keeps the old, since a strict schema makes the model write one."""
        self.note = decision.note[:NOTE_LIMIT] or self.note
        is_cut = len(decision.note) > NOTE_LIMIT
        self._remarks = [f"Your note had {len(decision.note)} characters, and was cut to {NOTE_LIMIT}."] * is_cut

    def forfeit(self, error: str) -> Action:
        lost = "You lost your last turn" if self._custom else "That was"  # a custom prompt may not show the outcome
        self._remarks = [f"{lost} because your reply could not be used: {error}."]
        return Action()

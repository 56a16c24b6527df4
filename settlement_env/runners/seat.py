"""`TextSeat`: one seat's side of a game in words. It does no I/O, and whatever reaches a model drives it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, get_args

from ..errors import unknown
from ..runtime.action import WAIT, Action
from ..runtime.job import Job
from ..scenarios.config import Config
from ..text import JOB_SECTIONS, SECTIONS, Sections, Turn, schemas
from ..text.actions import Json, canonical
from ..text.choices import legal_menu
from ..text.diary import Diary
from ..text.formats import NOTE_LIMIT, ReplyFormat, how_to_reply, how_to_retry, read_choice
from ..text.jobs import choice_from_json, read_job
from ..text.replies import FIRST_CALL, Reading, read_action
from ..text.words import intention
from .agent import ACTION_MODES, AgentState

LONGEST_NOTED = 20_000  # characters of a reply that go into a replay
_LONGEST_ECHO = 2_000  # and that go back to the model

Choice = Action | Job
Check = Callable[[AgentState, Action], object]  # raises a ValueError that says why the action cannot be taken
CustomPrompt = Callable[[AgentState, str], str]  # of the state and the note


class Answer(NamedTuple):
    """What became of a reply."""

    action: Choice | None  # None if the model is to be asked again
    error: str | None  # why it could not be used
    reading: Reading | None = None  # its object in canonical form, if it had one


def require_legal(state: AgentState, action: Action) -> None:
    if reason := state.why_illegal(action):
        raise ValueError(f"you cannot {intention(action)}, because {reason}")


class TextSeat:
    """Whenever the seat has to decide, call `look`, send `messages`, and give `answer` the reply.

    No attribute is changed in place, so a shallow copy is a snapshot.
    """

    state: AgentState

    def __init__(
        self,
        reply_format: ReplyFormat = "plain",
        *,
        action_mode: str = "turns",
        retries: int = 0,
        sections: Sections | None = None,
        system_prompt: str | None = None,
        prompt: CustomPrompt | None = None,
        persona: str | None = None,
    ) -> None:
        if reply_format not in get_args(ReplyFormat):
            raise ValueError(unknown("reply_format", reply_format, get_args(ReplyFormat)))
        if action_mode not in ACTION_MODES:
            raise ValueError(unknown("action_mode", action_mode, ACTION_MODES))
        if not isinstance(retries, int) or retries < 0:
            raise ValueError(f"retries is a whole number, 0 or more, not {retries!r:.40}")
        if not isinstance(sections, Sections | None):
            raise ValueError(f"sections must be a text.Sections(rules={{...}}, turn={{...}}), not {sections!r:.60}")
        changes = sections or Sections()
        if (changes.rules and system_prompt is not None) or (changes.turn and prompt):
            raise ValueError("system_prompt and prompt each replace a whole message, so its sections cannot be changed")
        self.reply_format, self.retries, self.by_jobs = reply_format, retries, action_mode == "jobs"
        reply = Sections({"Reply": how_to_reply(reply_format, by_jobs=self.by_jobs)})
        self.sections = (JOB_SECTIONS if self.by_jobs else SECTIONS).changed(reply).changed(changes)
        self._own_rules, self._own_turn, self._persona = system_prompt, prompt, persona
        self.reset()

    def reset(self, readers: Sequence[int] | None = None) -> None:
        """Begin an episode. `readers` are the seats that read words, if that is known."""
        self.note = ""
        self.remarks: tuple[str, ...] = ()  # added to the next prompt's last outcome
        self.explanation: Json = {}  # of this turn's action, for a replay
        self._readers, self._diary = readers, Diary()
        self._failed: tuple[Json, ...] = ()  # this turn's unusable replies
        self._system: str | None = None
        self._turn: str | None = None
        self._briefed = False  # whether a replay has been given the system prompt

    def look(self, state: AgentState) -> None:
        """It may be given the same turn again."""
        if state.turn != self._diary.turn:
            self._failed, self._turn, self.explanation = (), None, {}
        self.state, self._diary = state, self._diary.after(state)
        if self.by_jobs:
            state._jobs()  # which begins its play by jobs, where no runner has

    # Asking

    def rulebook(self, config: Config) -> str:
        return self.sections.rulebook(config, self._readers)

    @property
    def system_prompt(self) -> str:
        """The same through an episode."""
        if self._system is None:
            config = self.state.config
            rules = [self.rulebook(config) if self._own_rules is None else self._own_rules]
            if self._own_rules is not None and self.state.recipes_are_drawn:  # no fixed text can hold them
                rules.append(Sections({"Recipes": self.sections.rules["Recipes"]}).rulebook(config))
            self._system = "\n\n".join(filter(None, [*rules, self._persona]))
        return self._system

    @property
    def turn_prompt(self) -> str:
        if self._turn is None and self._own_turn:
            self._turn = "\n\n".join(filter(None, [self._own_turn(self.state, self.note), " ".join(self.remarks)]))
        if self._turn is None:
            self._turn = self.sections.turn_prompt(
                Turn(self.state, self.note, self.remarks, self.reply_format == "menu", self.by_jobs)
            )
        return self._turn

    def messages(self) -> list[Json]:
        """The chat to send, with any replies of this turn that could not be used, and why."""
        chat = [*([("system", self.system_prompt)] if self.system_prompt else []), ("user", self.turn_prompt)]
        for attempt in self._failed:
            chat.append(("assistant", attempt["reply"][-_LONGEST_ECHO:] or "(nothing)"))
            chat.append(("user", how_to_retry(self.reply_format, attempt["error"])))
        return [{"role": role, "content": content} for role, content in chat]

    def text(self, *, rulebook: bool = True) -> str:
        """The messages as one prompt, without the model's own."""
        roles = ("system", "user") if rulebook else ("user",)
        return "\n\n".join(message["content"] for message in self.messages() if message["role"] in roles)

    def request_options(self) -> Json:
        """The parameters of a chat completion that hold a model to the reply format."""
        config, by_jobs = self.state.config, self.by_jobs
        if self.reply_format == "tools":
            tools = schemas.job_tools(config) if by_jobs else schemas.tools(config)
            return {"tools": tools, "tool_choice": "required", "parallel_tool_calls": False}
        if self.reply_format == "schema":
            return {"response_format": schemas.job_schema(config) if by_jobs else schemas.action_schema(config)}
        return {"response_format": schemas.menu_schema(self._menu())} if self.reply_format == "menu" else {}

    # Answering

    def answer(
        self, reply: str | None, *, check: Check = require_legal, error: str | None = None, **noted: object
    ) -> Answer:
        """With an `error`, such as that it was cut off, the reply is not read. `noted` joins it in the replay.

        After the last retry, an unusable reply's action is to wait. A job is not checked: the game finds out whether it
        is possible, at the cost of a turn.
        """
        if not isinstance(reply, str | None):
            raise ValueError(f"an action is the text of a reply, not {reply!r:.80}")
        reading, attempt = None, {**noted, "reply": (reply or "")[-LONGEST_NOTED:]}
        self._explain(attempt)
        try:
            if error:
                raise ValueError(error)
            reading = self._read(reply or "")
            if isinstance(action := self._meant(reading.value), Action):
                check(self.state, action)
        except ValueError as problem:
            self.explanation |= {"error": str(problem)}
            if len(self._failed) >= self.retries:
                return Answer(self.forfeit(str(problem)), str(problem), reading)
            self._failed += (attempt | {"error": str(problem)},)
            return Answer(None, str(problem), reading)
        self._accept(reading)
        return Answer(action, None, reading)

    def forfeit(self, why: str, /, **noted: object) -> Action:
        """Lose the turn. The next prompt says why."""
        if noted or not self.explanation:
            self._explain({"error": why, **noted})
        self.remarks, self._briefed = (f"You lost your last turn because your reply could not be used: {why}.",), True
        return WAIT

    def _accept(self, reading: Reading) -> None:
        note = reading.value.get("note", "").strip()
        self.note = note[:NOTE_LIMIT] or self.note  # a strict schema makes a model write one, if only an empty one
        remarks = {
            f"Your note had {len(note)} characters, and was cut to {NOTE_LIMIT}.": len(note) > NOTE_LIMIT,
            "Only the first of your tool calls was played.": FIRST_CALL in reading.repairs,
        }
        self.remarks, self._briefed = tuple(remark for remark, applies in remarks.items() if applies), True
        self.explanation |= {"reasoning": reading.value.get("reasoning", "")[:LONGEST_NOTED], "note": self.note}

    def _explain(self, attempt: Json) -> None:
        """Earlier attempts stand apart, so that their errors are not shown as this one's."""
        once: Json = {}
        if not self._briefed:
            tools = self.request_options().get("tools")
            once = {"system_prompt": self.system_prompt} | ({"tools": tools} if tools else {})
        earlier = {"earlier_attempts": list(self._failed)} if self._failed else {}
        self.explanation = {"prompt": self.turn_prompt, **once, **earlier, **attempt}

    def _menu(self) -> Mapping[str, Choice]:
        return {job.name: job for job in self.state.legal_jobs} if self.by_jobs else legal_menu(self.state)

    def _read(self, reply: str) -> Reading:
        """The reply's object. This and `_meant` raise a `ValueError` that the model can act on."""
        tools = self.reply_format == "tools"
        if self.reply_format == "menu":
            return read_choice(reply, self._menu())
        if self.by_jobs:
            return read_job(reply, self.state, tools=tools)
        return read_action(reply, partial(canonical, config=self.state.config), tools=tools)

    def _meant(self, said: Json) -> Choice:
        return self._menu()[said["choice"]] if self.reply_format == "menu" else choice_from_json(said, self.state)

"""The three types of task, and the architect's options."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..errors import unknown
from ..scenarios.fields import Strict
from .checks import CONSTRAINTS
from .inputs import as_list, strays, validated
from .level import DifficultyName, Founders, Level, Note, Seed, Words, read_level

MAX_ITEMS = 100  # in a list of features or style elements
TYPE_KEY = "task_type_for_prompt"


def _constraint(given: Any) -> str:
    name = re.sub(r"[\s-]+", "_", str(given).strip().lower())
    if name not in CONSTRAINTS:
        raise ValueError(unknown("constraint", given, CONSTRAINTS))
    return name


Phrases = Annotated[list[Words], BeforeValidator(as_list), Field(max_length=MAX_ITEMS)]
Constraints = Annotated[list[Annotated[str, BeforeValidator(_constraint)]], BeforeValidator(as_list)]
GivenLevel = Annotated[Level, BeforeValidator(read_level)]


class Options(Strict):
    """What `level_design_tool_config` may set."""

    seed: Seed | None = None
    num_agents: Founders | None = None
    max_revisions: int = Field(3, ge=0, le=20)
    coordinator_timeout: float = Field(2.0, gt=0)


class Task(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True, defer_build=True)

    name: ClassVar[str]
    task_id: Any

    def foreign_keys(self) -> list[Note]:
        return [Note(key, f"is not a variable of {self.name}") for key in self.model_extra or ()]


class Generation(Task):
    name = "level_generation_initial"

    level_type: Words
    genre: Words
    theme: Words
    features_list: Phrases
    difficulty: DifficultyName
    constraints: Constraints = Field(default_factory=list)


class Adaptation(Task):
    name = "level_style_adaptation"

    level_data_json: GivenLevel
    new_style: Words
    style_elements: Phrases


class Inspection(Task):
    name = "level_constraint_check"

    level_data_json: GivenLevel
    constraints_list: Annotated[Constraints, Field(min_length=1)]


TASKS: dict[str, type[Task]] = {task.name: task for task in (Generation, Adaptation, Inspection)}


def read_task(details: Any) -> Task:
    if not isinstance(details, Mapping):
        raise ValueError(f"a task is a dict with task_id and {TYPE_KEY}, not {details!r:.60}")
    given = {key: value for key, value in details.items() if value is not None}
    if TYPE_KEY not in given:
        raise ValueError(f"the task is missing {TYPE_KEY}, which is one of {', '.join(TASKS)}")
    name = given.pop(TYPE_KEY)
    if not (kind := TASKS.get(str(name).strip().lower())):
        raise ValueError(unknown("task type", name, TASKS))
    if missing := [key for key, field in kind.model_fields.items() if field.is_required() and key not in given]:
        noun = "variables" if len(missing) > 1 else "variable"
        raise ValueError(f"{kind.name} is missing the required {noun} {', '.join(missing)}")
    strays(given, kind.model_fields, "variable")
    return validated(kind, given)

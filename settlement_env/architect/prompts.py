"""What the model is told: one template for each type of task. Whatever a user wrote goes in as a JSON value."""

import json
from collections.abc import Iterable
from string import Template

from ..spaces import BUILDINGS, RESOURCES
from .checks import CONSTRAINTS
from .compass import BEARINGS
from .level import FORMAT_VERSION, GROUNDS, MAX_ROOMS
from .styles import ABUNDANCES, CLIMATES, FOUNDERS, SETTINGS, SIZES
from .tasks import Adaptation, Generation, Inspection, Task

Message = dict[str, str]

EXAMPLE = {
    "format_version": FORMAT_VERSION,
    "theme": "a camp below the northern hills",
    "num_agents": FOUNDERS,
    "setting": "mainland",
    "climate": "temperate",
    "rooms": [
        {"id": "camp", "type": "start", "terrain": "plains", "resources": {"wood": "normal", "food": "normal"}},
        {"id": "tarn", "type": "lake", "terrain": "water", "size": "small", "resources": {"water": "rich"}},
        {"id": "crag", "type": "end", "terrain": "mountain", "place": "north"}
        | {"resources": {"stone": "rich"}, "buildings": ["market"]},
    ],
    "connections": [["camp", "tarn"], ["camp", "crag"], ["tarn", "crag"]],
    "fords": [],
    "report": [
        {"asked": "hills", "used": True, "outcome": "the room crag"},
        {"asked": "wolves", "used": False, "outcome": "the game has no creatures"},
    ],
}

_GAME = f"""\
You design levels for Settlement, a game in which founders walk on a grid, gather {", ".join(RESOURCES)}, build and \
trade. It has no combat, creatures, traps, doors, puzzles or treasure. Only water stops a walker.

A level is a graph of at most {MAX_ROOMS} rooms, which are regions of the map; 3 to 8 is usual. Founders walk between \
connected rooms, and a river parts any others. A room of water is a lake with a shore to walk around.
- type: any word. Founders begin in the rooms of type "start"; "end" marks a destination.
- terrain: {", ".join(GROUNDS)}
- size: {", ".join(SIZES)}
- place, if the request says where the room lies: {", ".join(BEARINGS)}. Nothing else puts a room in a part of the \
map. Join rooms in opposite places through the rooms between them.
- resources: the only deposits in the room, each {", ".join(ABUNDANCES)}. A poor room's are scarce.
- buildings, which are public: {", ".join(BUILDINGS)}
- num_agents: the number of founders, who are dealt in turn to the start rooms
- setting: {", ".join(SETTINGS)}
- climate: {", ".join(CLIMATES)}
- fords: those connections that cross a river"""

_REPLY = f"""\
Reply with one JSON object in this form. In "report", repeat each feature or element word for word and say what \
became of it, with further entries for anything else that was asked for and that the game cannot express.
{json.dumps(EXAMPLE)}"""

TEMPLATES = {
    Generation.name: Template(
        "Design a level.\nType: $level_type\nGenre: $genre\nTheme: $theme\nFeatures: $features_list\n"
        "Difficulty: $difficulty\n\nA program will check that:\n$rules\n\n$reply"
    ),
    Adaptation.name: Template(
        "Restyle this level by changing its terrain, climate and resources. Keep every room's id, type and place, and "
        "every connection.\nLevel: $level_data_json\nNew style: $new_style\nElements: $style_elements\n\n"
        "A program will check that:\n$rules\n\n$reply"
    ),
    Inspection.name: Template(
        "A program checked this level against $constraints_list, and its findings are final.\n"
        "Level: $level_data_json\n\nIt failed these:\n$rules\n\n"
        "In a few plain sentences, suggest the smallest change that would make it pass."
    ),
}
_REVISION = Template("That cannot be used: $problem\nReply with the whole level again, corrected.")


def rules_of(constraints: Iterable[str]) -> list[str]:
    return [f"{name}: {CONSTRAINTS[name].__doc__}" for name in constraints]


def opening(task: Task, rules: Iterable[str]) -> list[Message]:
    values = task.model_dump(mode="json", exclude_none=True, exclude={"task_id", *(task.model_extra or ())})
    variables = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
    listed = "\n".join(f"- {rule}" for rule in rules) or "- the reply is a valid level"
    request = TEMPLATES[task.name].substitute(variables, rules=listed, reply=_REPLY)
    return [{"role": "system", "content": _GAME}, {"role": "user", "content": request}]


def revision(reply: str, problem: str) -> list[Message]:
    return [{"role": "assistant", "content": reply}, {"role": "user", "content": _REVISION.substitute(problem=problem)}]

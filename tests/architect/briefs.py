"""Tasks and levels that the architect's tests share."""

import asyncio
import json

from settlement_env.architect import LevelArchitectAgent
from tests.helpers import ROOT

SAMPLE = ROOT / "tests/samples/level-v1.json"
LEVEL = json.loads(SAMPLE.read_text(encoding="utf-8"))
PLACED = json.loads((ROOT / "tests/samples/level-v2.json").read_text(encoding="utf-8"))
LAKE_BRIEF = "two villages split by a lake, stone on one side only"


def generation(*features, **variables):
    task = {"task_id": "t1", "task_type_for_prompt": "level_generation_initial", "features_list": list(features)}
    return task | {"level_type": "", "genre": "", "theme": "", "difficulty": "medium"} | variables


def adaptation(style, *elements, level=LEVEL):
    task = {"task_id": "t2", "task_type_for_prompt": "level_style_adaptation", "level_data_json": level}
    return task | {"new_style": style, "style_elements": list(elements)}


def inspection(level, constraints):
    task = {"task_id": "t3", "task_type_for_prompt": "level_constraint_check"}
    return task | {"level_data_json": level, "constraints_list": constraints}


def process(task, options=None, **arguments):
    return asyncio.run(
        LevelArchitectAgent("architect", level_design_tool_config=options, **arguments).process_task(task)
    )


def output_of(task, options=None, **arguments):
    result = process(task, options, **arguments)
    assert result["status"] == "success", result["message"]
    return result["output"]


def asked(notes):
    return [note["asked"] for note in notes]

"""`settlement architect`: from a brief to a scenario file, a picture and a report."""

import asyncio
import shlex
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from settlement_wrappers.llm import ChatModel, LLMSession, LLMSettings
from settlement_wrappers.llm.settings import PLAYER_ONLY

from ._common import JsonOption, console, print_json, printable
from ._llm import llm_options

Json = dict[str, Any]


def _option(*names: str, meaning: str) -> Any:
    return typer.Option(*names, help=meaning, show_default=False)


@llm_options(without=(*PLAYER_ONLY, "concurrency", "max_failed_turns"))
def command(
    brief: Annotated[str, typer.Argument(help="What to make, in words; with --level, the new style.")] = "",
    out: Annotated[Path, typer.Option(help="The scenario file. The other files go beside it.")] = Path("level.toml"),
    feature: Annotated[list[str] | None, _option(meaning="Such as 'a market'. May be repeated.")] = None,
    constraint: Annotated[list[str] | None, _option(meaning="Such as fair_start. May be repeated.")] = None,
    difficulty: Annotated[str | None, _option(meaning="easy, medium or hard; unset, the brief's or medium.")] = None,
    level_type: Annotated[str, _option(meaning="Such as island, dungeon or ring.")] = "",
    genre: Annotated[str, _option(meaning="Such as fantasy.")] = "",
    theme: Annotated[str | None, _option(meaning="Such as desert; unset, the brief.")] = None,
    agents: Annotated[int | None, _option(meaning="The number of founders.")] = None,
    seed: Annotated[int | None, _option(meaning="Each seed gives another map of the same level.")] = None,
    level: Annotated[Path | None, _option(meaning="Check and lay out this level file, or restyle it.")] = None,
    model: Annotated[str | None, _option(meaning="A language model to design the level.")] = None,
    revisions: Annotated[int | None, _option(meaning="Most times that a failed design is revised; unset, 3.")] = None,
    glb: Annotated[bool, typer.Option("--glb", help="Also write a 3D scene in binary glTF.")] = False,
    as_json: JsonOption = False,
    *,
    llm: LLMSettings,
) -> None:
    """Design a scenario from a brief, check it, and draw it."""
    from settlement_env.architect import LevelArchitectAgent, level_scenario
    from settlement_env.architect.checks import REQUIRED
    from settlement_env.architect.phrases import read_wishes

    from ._level_files import LevelFiles, level_in

    if out.suffix.lower() != ".toml" or out.is_dir():
        raise ValueError(f"--out must name a .toml file, not {out}")
    if not model and llm != LLMSettings():
        raise ValueError("the options for language models need --model")
    if level and (level_type or genre):
        raise ValueError("--level-type and --genre describe a new level, so they cannot be used with --level")
    features = [*filter(str.strip, [brief]), *(feature or ())]
    if not (level or features or theme or level_type or genre or constraint or difficulty):
        raise ValueError('describe the level, as in: settlement architect "two villages split by a lake"')
    options = _given(seed=seed, num_agents=agents)
    changes = options | _given(theme=theme, difficulty=difficulty)
    given = level and level_in(level)
    files = LevelFiles(out, glb=glb, source=None if features or changes else level)  # before a model is paid for

    architect = LevelArchitectAgent(
        "architect",
        level_design_tool_config=options | _given(max_revisions=revisions),
        model=None if model is None else ChatModel(model, LLMSession(llm)),
        on_event=_show_progress if model else None,
    )

    def run(task_type: str, **variables: Any) -> Json:
        task = {"task_id": out.stem, "task_type_for_prompt": task_type, **variables}
        result = asyncio.run(architect.process_task(task))
        if result["status"] == "failure":
            raise ValueError(result["message"])
        return result["output"]

    output: Json
    if given:
        output = {"level_data": given | changes, "unused": []}
        if features:
            style = {"new_style": theme or features[0], "style_elements": features}
            output = run("level_style_adaptation", level_data_json=output["level_data"], **style)
        required = [*REQUIRED, *(constraint or ())]
        checked = run("level_constraint_check", level_data_json=output["level_data"], constraints_list=required)
        output = checked | output | {key: checked[key] for key in ("level_data", "checks")}
        output["unused"] += [note for note in checked["unused"] if note not in output["unused"]]
    else:
        output = run(
            "level_generation_initial",
            level_type=level_type,
            genre=genre,
            theme=theme or brief,
            features_list=features,
            difficulty=difficulty or read_wishes([theme or "", *features]).choices.get("difficulty", "medium"),
            constraints=constraint,
        )
    scenario = level_scenario(output["level_data"], out.stem)
    report = _report(output, f"{scenario.width} x {scenario.height} cells", model)
    files.write(output["level_data"], scenario, report)
    output["files"] = {kind: str(path) for kind, path in files.paths.items()}
    if as_json:
        print_json({key: value for key, value in output.items() if key != "scenario_toml"})
    else:
        written = f"Wrote {', '.join(str(file.path) for file in files.outputs.values())}"
        advice = f"Play it: settlement play --scenario {shlex.quote(str(out))}"
        console().print(report, written, advice, sep="\n", soft_wrap=True)
    if failed := [check["constraint"] for check in output["checks"] if check["required"] and not check["passed"]]:
        raise ValueError(f"the level fails {', '.join(failed)}")


def _given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _show_progress(event_type: str, data: Json) -> None:
    if "attempt" in data:
        console(stderr=True).print(f"Attempt {data['attempt']}. {data['message']}")


def _report(output: Json, size: str, model: str | None) -> str:
    level = output["level_data"]
    designers = {"procedural": "procedural, with no language model", "model": f"the model {model}"}
    facts = [f"{key} {level[key]}" for key in ("setting", "climate", "difficulty", "num_agents", "seed")]
    lines = [f"Level: {level['theme'] or 'untitled'}", f"Map: {size}, {', '.join(facts)}"]
    if "designer" in output:
        lines.append(f"Designer: {designers[output['designer']]}; attempts: {output['attempts']}")
    used = "Used, as the model reports it" if output.get("designer") == "model" else "Used"
    for title, notes in ((used, output.get("used")), ("Not used", output["unused"])):
        if notes is not None:
            listed = [f'  "{note["asked"]}": {note["outcome"]}' for note in notes]
            lines += ["", title, *(listed or ["  nothing"])]
    for title, required in (("Required checks", True), ("Other checks, for information", False)):
        verdicts = {True: "pass", False: "FAIL" if required else "no"}
        checks = [check for check in output["checks"] if check["required"] == required]
        listed = [f"  {verdicts[c['passed']]:4}  {c['constraint']:19}  {c['evidence']}" for c in checks]
        lines += ["", title, *listed] if listed else []
    if output.get("advice"):
        lines += ["", "The model's advice", f"  {output['advice']}"]
    return "".join(textwrap.fill(printable(line), 110, subsequent_indent=" " * 8) + "\n" for line in lines)

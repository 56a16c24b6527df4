"""The command that plays a run again."""

import json
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from settlement_env import load_scenario
from settlement_env.scenarios import BUILT_IN
from settlement_wrappers.llm import LLMSettings

from ..folder import ENTRANTS_FILE, SCENARIO_FILE
from ..plan import Plan, checked_seatings, slug


def command_of(plans: Sequence[Plan], llm: LLMSettings, *, several: bool = False) -> str:
    """`llm` adds what a plan leaves out: the server, prices and caps. Headers stay out, in case one is secret."""
    plan = plans[0]
    entrants = (
        ("--entrants", f"{slug(plan.scenario)}/" * several + ENTRANTS_FILE) if plan.needs_a_file else plan.entrants
    )
    usual = all(
        each.seatings == checked_seatings(None, [""] * len(each.entrants), each.config["num_agents"]) for each in plans
    )
    settings = llm.model_dump(exclude={"extra_headers"}) | plan.llm if plan.llm else {}
    options = {
        "first_seed": plan.first_seed or None,
        "seatings": None if usual else ",".join(plan.seatings),
        "timeout": plan.timeout,
        **{name: value for name, value in settings.items() if value != LLMSettings.model_fields[name].default},
    }
    seeds = ("--seeds", str(plan.seeds))
    return shlex.join(["settlement", "arena", *entrants, *seeds, *_scenarios(plans, several), *_options(options)])


def overrides(plan: Plan) -> dict[str, object] | None:
    """Where it departs from the built-in scenario of its name, if there is one."""
    if plan.scenario not in BUILT_IN:
        return None
    usual = load_scenario(plan.scenario).config.model_dump(mode="json")
    return {name: value for name, value in plan.config.items() if value != usual.get(name)}


def _scenarios(plans: Sequence[Plan], several: bool) -> Iterator[str]:
    """By name, if the same `--set` options make them all. Or else by files, from which several take their names."""
    changed = {name: value for plan in plans for name, value in (overrides(plan) or {}).items()}
    by_name = all(isinstance(value, int | float | str) for value in changed.values()) and all(
        plan.scenario in BUILT_IN and not plan.drawing and changed.items() <= plan.config.items() for plan in plans
    )
    for plan in plans:
        yield from ("--scenario", plan.scenario if by_name else f"{plan.scenario}.toml" if several else SCENARIO_FILE)
    for name, value in changed.items() if by_name else ():
        yield from ("--set", f"{name}={value}".lower())


def _options(options: dict[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if value is not None:
            yield f"--{name.replace('_', '-')}"
            yield from () if value is True else (json.dumps(value) if isinstance(value, dict) else str(value),)

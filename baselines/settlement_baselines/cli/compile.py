"""`settlement compile`: the work of first use, done ahead."""

from typing import Annotated

import typer

from settlement_env import AgentState, Scenario, load_scenario, parallel_env, play, rules

from ._common import console

_ONE_OF_EACH_TABLE = ("default", "village", "town", "republic")  # and of each usual size of map


def command(
    scenarios: Annotated[
        list[str] | None, typer.Argument(help="Built-in names or scenario files; by default, every built-in table.")
    ] = None,
) -> None:
    """Compile all that these scenarios can need, so that no later run waits for it."""
    from ..arena.report.fonts import font_families
    from ..arena.workers import on_this_machine

    by_table: dict[object, list[Scenario]] = {}
    for scenario in map(load_scenario, scenarios or _ONE_OF_EACH_TABLE):
        by_table.setdefault(scenario.config.table.vocabulary, []).append(scenario)
    with on_this_machine(None) as submit:
        for table in [submit(use_everything, *each) for each in by_table.values()]:
            table.result()
    font_families()
    console(stderr=True).print("Compiled.")


def use_everything(*scenarios: Scenario) -> None:
    """A kernel is compiled when it is first called, so this calls each one."""
    from settlement_wrappers.one_hot import with_flat_observations, with_pixel_view

    from ..agents import TownPlanner
    from ..agents.navigation import FRONTIER, Atlas
    from ..ppo import PPOAgent

    for scenario in scenarios:
        game = parallel_env(scenario=scenario)
        observations, _ = game.reset(seed=0)
        game.action_space("agent_0").sample(observations["agent_0"]["action_mask"])
        for wrapped in (with_flat_observations, with_pixel_view):
            wrapped(parallel_env(scenario=scenario, action_mode="flat")).reset(seed=0)
        play(list(map(TownPlanner, range(scenario.config.num_agents))), seed=0, scenario=scenario, max_cycles=1)
    Atlas(AgentState.from_env(game, "agent_0"), heading=0).route(FRONTIER)
    rules.steps_from(game.world.cells[:1, :1, 0] > 0, (0, 0))
    for action_mode in ("turns", "jobs"):
        PPOAgent(0, action_mode=action_mode)

"""`settlement mcp`: one seat, served to an MCP agent."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from settlement_env import load_scenario
from settlement_wrappers import TextEnv

from ..agents.registry import player_named
from ._common import ScenarioOption, SetOption, overrides


def command(
    others: Annotated[str, typer.Option(help="The player of the other seats.")] = "planner",
    scenario: ScenarioOption = "village",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same world.")] = 0,
    seat: Annotated[int, typer.Option(help="The agent's seat.")] = 0,
    settings: SetOption = None,
    errands: Annotated[bool, typer.Option(help="Let one action walk, gather, work or sleep for several turns.")] = True,
    out: Annotated[Path, typer.Option(help="The folder for the replay and its page.")] = Path("runs/mcp"),
) -> None:
    """Serve a seat over standard input and output, to any agent that speaks the Model Context Protocol."""
    from settlement_env.replay import load_replay
    from settlement_env.replay.page import page_bytes

    from ._episodes import Episodes

    try:
        from ..mcp_server import server_for
    except ImportError:
        raise ValueError("this needs the MCP library: pip install 'settlement-env[mcp]'") from None
    chosen, player = load_scenario(scenario, **overrides(settings)), player_named(others)
    TextEnv(player, seat=seat, scenario=chosen)  # so that a mistake leaves no file behind
    with Episodes(out.expanduser(), numbered=True).new(gif=False) as files:
        replay = files["replay"].path
        env = TextEnv(player, seat=seat, scenario=chosen, errands=errands, rulebook=False, retries=1, replay=replay)
        try:
            with closing(env):
                server_for(env, seed).run()
        finally:
            files["html"].write(page_bytes(load_replay(replay)))

"""`settlement mcp`: one seat, served to an MCP agent."""

import secrets
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO

import platformdirs
import typer

from settlement_env import load_scenario
from settlement_wrappers import TextEnv

from ..agents.registry import player_named
from ._common import ActionMode, ScenarioOption, SetOption, overrides
from ._episodes import Episodes

_USUAL_FOLDER = Path("runs/mcp")


def command(
    others: Annotated[str, typer.Option(help="The player of the other seats.")] = "planner",
    scenario: ScenarioOption = "village",
    seed: Annotated[
        int | None, typer.Option(min=0, help="The same seed gives the same world.", show_default="a secret one")
    ] = None,
    seat: Annotated[int, typer.Option(help="The agent's seat.")] = 0,
    settings: SetOption = None,
    action_mode: Annotated[
        ActionMode | None,
        typer.Option(help="Choose an action on every turn, or a job that lasts many.", show_default="jobs"),
    ] = None,
    errands: Annotated[bool, typer.Option(help="With --no-errands, the seat plays by turns.")] = True,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the replay and its page.", show_default=str(_USUAL_FOLDER))
    ] = None,
) -> None:
    """Serve a seat over standard input and output, to any agent that speaks the Model Context Protocol."""
    try:
        from ..mcp_server import Game, serve
    except ImportError:
        raise ValueError("this needs the MCP library: pip install 'settlement-env[mcp]'") from None
    mode = action_mode or ("jobs" if errands else "turns")
    chosen = load_scenario(scenario, **overrides(settings))
    player = player_named(others, action_mode or chosen.config.usual_action_mode)
    try:
        episodes = _writable(out or _USUAL_FOLDER)
    except OSError:
        if out:
            raise
        # A client may start its servers in any folder, such as the root.
        episodes = _writable(platformdirs.user_data_path("settlement-env") / "mcp")

    def make(replay: BinaryIO) -> TextEnv:
        return TextEnv(player, seat=seat, scenario=chosen, action_mode=mode, rulebook=False, retries=1, replay=replay)

    serve(partial(Game, make, secrets.randbits(63) if seed is None else seed, partial(_save, episodes)), mode)


def _writable(folder: Path) -> Episodes:
    """Refuses now what could not be written after the game."""
    with (episodes := Episodes(folder.expanduser(), numbered=True)).new(gif=False):
        return episodes


def _save(episodes: Episodes, replay: bytes) -> None:
    from settlement_env.replay import load_replay
    from settlement_env.replay.page import page_bytes

    with episodes.new(gif=False) as files:
        files["replay"].write(replay)
        files["html"].write(page_bytes(load_replay(files["replay"].path)))
    print(f"Wrote {files['replay'].path.resolve()} and its page.", file=sys.stderr, flush=True)

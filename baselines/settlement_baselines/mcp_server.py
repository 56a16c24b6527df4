"""A seat for any agent that speaks the Model Context Protocol."""

import asyncio
import io
import json
import logging
import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO, NoReturn

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent

from settlement_env.text.actions import Json
from settlement_wrappers import TextEnv

_log = logging.getLogger(__name__)


class Game:
    """Its replay holds the seed and the map, so that stays in memory until the agent can play no more."""

    def __init__(self, make: Callable[[BinaryIO], TextEnv], seed: int, save: Callable[[bytes], object]) -> None:
        self._replay, self._save = io.BytesIO(), save
        self._env = make(self._replay)
        self._shown, _ = self._env.reset(seed=seed)
        self._over = self._unsaved = False

    def rules(self) -> str:
        return f"{self._env.system_prompt}\n\nGive your reply to the tool `act`, with any details in its `parameters`."

    def look(self) -> str:
        return self._shown

    def act(self, reply: Json) -> CallToolResult:
        refused = self._over
        if not self._over:
            self._shown, _, terminated, truncated, info = self._env.step(json.dumps(reply))
            self._unsaved, refused = True, bool(info["reply_error"])
            if terminated or truncated:
                self._over, self._shown = True, self._final_score()
                self.end()
        return CallToolResult(content=[TextContent(text=self._shown)], is_error=refused)

    def end(self) -> bool:
        """Returns whether all that was played is saved."""
        self._env.close()
        try:
            if self._unsaved:
                self._save(self._replay.getvalue())
                self._unsaved = False
        except (OSError, ValueError) as error:
            _log.error("The replay could not be saved: %s", error)
        return not self._unsaved

    def _final_score(self) -> str:
        result = self._env.result()
        own = result.agents[self._env.seat]
        ending = "The game is over." if own.alive else "You died."
        return f"{ending} Your prosperity is {own.prosperity:.1f}; the settlement's, {result.prosperity:.1f}."


def serve(begin: Callable[[], Game], action_mode: str) -> NoReturn:
    """Until the client closes the input or sends SIGTERM. Then it saves the game, and ends the process."""
    # The game has one thread, so calls never overlap, and the handshake need not wait while the engine compiles.
    thread = ThreadPoolExecutor(1)
    game = thread.submit(begin)
    server = MCPServer("settlement", instructions="Read `rules`, then `look`, then `act` until the game is over.")

    @server.tool(structured_output=False)
    async def rules() -> str:
        """The rules of the game, and its actions."""
        return await asyncio.wrap_future(thread.submit(lambda: game.result().rules()))

    @server.tool(structured_output=False)
    async def look() -> str:
        """What you know now. It takes no time."""
        return await asyncio.wrap_future(thread.submit(lambda: game.result().look()))

    async def play(**given: object) -> CallToolResult:
        reply = {name: value for name, value in given.items() if value is not None}
        return await asyncio.wrap_future(thread.submit(lambda: game.result().act(reply)))

    async def take_an_action(
        action_type: str, parameters: Json | None = None, reasoning: str | None = None, note: str | None = None
    ) -> CallToolResult:
        """Take one action, and see what follows."""
        return await play(reasoning=reasoning, action_type=action_type, parameters=parameters, note=note)

    async def do_a_job(
        job: str | None = None,
        parameters: Json | None = None,
        reasoning: str | None = None,
        note: str | None = None,
        action_type: str | None = None,
    ) -> CallToolResult:
        """Do one job, and see what follows. Any details and message go in `parameters`. Leave `action_type` out."""
        return await play(reasoning=reasoning, job=job, action_type=action_type, parameters=parameters, note=note)

    server.add_tool(do_a_job if action_mode == "jobs" else take_an_action, name="act", structured_output=False)

    def leave(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a client sends it soon after it closes the input
        saved = not game.done() or (not game.exception() and thread.submit(game.result().end).result())
        os._exit(0 if saved else 1)  # a plain exit would wait for the threads that read the input and compile

    game.add_done_callback(_exit_if_failed)
    signal.signal(signal.SIGTERM, leave)
    try:
        server.run()
    except KeyboardInterrupt:
        pass
    except Exception as error:
        _log.error("The connection failed: %r", error)
    leave()


def _exit_if_failed(game: Future[Game]) -> None:
    if error := game.exception():
        _log.error("The game cannot begin: %s", error)
        os._exit(1)

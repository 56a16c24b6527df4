"""A seat for any agent that speaks the Model Context Protocol."""

import json
from typing import Any

from mcp.server import MCPServer

from settlement_wrappers import TextEnv


def server_for(env: TextEnv, seed: int) -> MCPServer:
    """Begins an episode. The tools are asynchronous so that two calls are never served at once."""
    server = MCPServer("settlement", instructions="Read `rules`, then `look`, then `act` until the game is over.")
    shown, _ = env.reset(seed=seed)
    over = False

    @server.tool(structured_output=False)
    async def rules() -> str:
        """The rules of the game, and its actions."""
        return f"{env.system_prompt}\n\nGive the fields of your reply to the tool `act`."

    @server.tool(structured_output=False)
    async def look() -> str:
        """What you know now. It takes no time."""
        return shown

    @server.tool(structured_output=False)
    async def act(
        action_type: str, parameters: dict[str, Any] | None = None, reasoning: str = "", note: str = ""
    ) -> str:
        """Take one action, and see what follows."""
        nonlocal shown, over
        if not over:
            reply = {"reasoning": reasoning, "action_type": action_type, "parameters": parameters, "note": note}
            shown, _, terminated, truncated, _ = env.step(json.dumps(reply))
            if over := terminated or truncated:
                result = env.result()
                own = result.agents[env.seat]
                ending = "The game is over." if own.alive else "You died."
                shown = f"{ending} Your prosperity is {own.prosperity:.1f}; the settlement's, {result.prosperity:.1f}."
        return shown

    return server

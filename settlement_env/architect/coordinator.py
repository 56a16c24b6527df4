"""Posting to a coordinator, which may be down."""

import asyncio
import logging
from typing import Any
from urllib.parse import urlsplit

_log = logging.getLogger(__package__)


class Coordinator:
    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(str(url))
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"mcp_server_url must be an http:// or https:// address, not {url!r}")
        self._url, self._timeout = str(url).rstrip("/"), timeout

    async def post(self, path: str, payload: dict[str, Any]) -> bool:
        """Returns whether the coordinator accepted it. Never raises, and never takes longer than the timeout."""
        import httpx2  # slow, and needless without a coordinator

        try:
            async with (
                httpx2.AsyncClient(timeout=None) as client,
                asyncio.timeout(self._timeout),
                client.stream("POST", self._url + path, json=payload) as response,
            ):
                if response.is_success:
                    return True
                cause = f"it answered {response.status_code}"
        except Exception as error:
            cause = repr(error)
        _log.warning("could not post to the coordinator's %s: %s", path, cause)
        return False

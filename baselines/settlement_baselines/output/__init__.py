"""Writing into a user's folders."""

from settlement_env.output import Output, append_line, replacing

from .sheets import Row, as_csv, inert

__all__ = ["Output", "Row", "append_line", "as_csv", "inert", "replacing"]

"""Writing into a user's folders."""

from settlement_env.output import Output, append_line, replacing

from .sheets import Row, as_csv

__all__ = ["Output", "Row", "append_line", "as_csv", "replacing"]

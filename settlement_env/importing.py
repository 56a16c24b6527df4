"""Loading the user's own code by its name."""

import pkgutil
import sys
from pathlib import Path
from typing import Any


def imported(what: str, name: str) -> Any:
    """`name` is written as `package.module:attribute`."""
    # An installed command, unlike `python script.py`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the {what} {name}: {error}") from None

"""Where what is slow to make is kept: compiled code, sheets of noise and the plots' font."""

from pathlib import Path

import numba
import platformdirs

_USERS_FOLDER = numba.config.CACHE_DIR  # read now, since compiling changes it for a while


def cache_folder() -> Path:
    """Never the install, which may be read-only."""
    return Path(_USERS_FOLDER or platformdirs.user_cache_dir()) / "settlement-env"

"""Recording episodes, and looking at them afterwards. docs/replays.md describes the file."""

from .checking import resimulated, snapshot_at, verify
from .film import replay_frames
from .format import Header
from .lives import NO_FLAT_FORM, lives_in
from .page import write_page
from .reading import Replay, load_header, load_replay
from .recorder import Recorder

__all__ = [
    "NO_FLAT_FORM",
    "Header",
    "Recorder",
    "Replay",
    "lives_in",
    "load_header",
    "load_replay",
    "replay_frames",
    "resimulated",
    "snapshot_at",
    "verify",
    "write_page",
]

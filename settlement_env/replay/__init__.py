"""Recording episodes, and looking at them afterwards. docs/replays.md describes the file."""

from .checking import verify
from .film import replay_frames
from .page import write_page
from .reading import Replay, load_replay
from .recorder import Recorder

__all__ = ["Recorder", "Replay", "load_replay", "replay_frames", "verify", "write_page"]

"""Pictures of the game. Drawing reads a world and never changes it."""

from .files import data_uri, save_gif
from .frames import frame
from .terminal import ansi
from .views import agent_view, overview
from .window import Window

__all__ = ["Window", "agent_view", "ansi", "data_uri", "frame", "overview", "save_gif"]

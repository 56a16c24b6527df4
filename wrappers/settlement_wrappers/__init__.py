"""Adapters between Settlement and other people's tools. Importing this loads neither torch nor openai."""

from .llm import ChatModel, LLMPolicy, LLMSession, LLMSettings, TextWrapper, Usage
from .partners import with_partners
from .statistics import with_episode_statistics
from .text_env import TextEnv

__all__ = [
    "ChatModel",
    "LLMPolicy",
    "LLMSession",
    "LLMSettings",
    "TextEnv",
    "TextWrapper",
    "Usage",
    "with_episode_statistics",
    "with_partners",
]

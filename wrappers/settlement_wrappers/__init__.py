"""Adapters between Settlement and other people's tools. Importing this loads neither torch nor openai."""

from .llm import ChatModel, LLMPolicy, LLMSession, LLMSettings, TextWrapper, Usage

__all__ = ["ChatModel", "LLMPolicy", "LLMSession", "LLMSettings", "TextWrapper", "Usage"]

"""Language models as players, through any OpenAI-compatible server. docs/llm.md describes them."""

from .policy import LLMPolicy
from .session import ChatModel, LLMSession
from .settings import LLMSettings
from .usage import Usage
from .wrapper import TextWrapper

__all__ = ["ChatModel", "LLMPolicy", "LLMSession", "LLMSettings", "TextWrapper", "Usage"]

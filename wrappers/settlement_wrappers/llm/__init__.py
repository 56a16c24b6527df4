"""Language models as players, through any OpenAI-compatible server. docs/llm.md describes them."""

from .answers import Completion
from .chat import ChatModel
from .policy import LLMPolicy
from .scope import Scope
from .session import LLMSession, Run
from .settings import LLMSettings, Prices
from .transcript import Transcript
from .truncation import TruncationCheck, length_of
from .usage import Meter, Usage
from .wrapper import TextWrapper

__all__ = [
    "ChatModel",
    "Completion",
    "LLMPolicy",
    "LLMSession",
    "LLMSettings",
    "Meter",
    "Prices",
    "Run",
    "Scope",
    "TextWrapper",
    "Transcript",
    "TruncationCheck",
    "Usage",
    "length_of",
]

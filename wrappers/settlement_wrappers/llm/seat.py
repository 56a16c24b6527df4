"""Which kind of `TextSeat` a model's settings ask for."""

from typing import Any

from settlement_env import TextSeat

from .errands import ErrandSeat
from .settings import LLMSettings


def seat_for(settings: LLMSettings, **options: Any) -> TextSeat:
    """`options` are further keywords of `TextSeat`."""
    options = {"retries": settings.retries, "persona": settings.persona} | options
    if settings.errands or settings.go_to:
        return ErrandSeat(settings.reply_format, only_go_to=not settings.errands, **options)
    return TextSeat(settings.reply_format, **options)

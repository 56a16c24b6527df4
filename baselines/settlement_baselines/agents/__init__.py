"""Scripted players."""

from .simple import IdleAgent, RandomAgent

__all__ = ["IdleAgent", "RandomAgent"]

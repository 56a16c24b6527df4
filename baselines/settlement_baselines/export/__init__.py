"""Replays as data for learning and analysis. docs/export.md describes the formats."""

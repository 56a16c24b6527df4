"""Adapters between Settlement and other people's tools."""

"""Making a world; start at episode.py."""

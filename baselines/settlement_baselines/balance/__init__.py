"""Evidence that the game is worth playing: `settlement bench balance`."""

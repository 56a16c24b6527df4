"""The engine's arrays as Python holds them: a batch, one world, its history, and what an agent knows. Not public."""

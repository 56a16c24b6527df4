"""Running episodes of agents."""

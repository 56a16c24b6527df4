"""What happens by itself, and what follows from an agent's state."""

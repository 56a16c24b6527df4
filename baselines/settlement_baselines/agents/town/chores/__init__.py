"""The parts that jobs are made of. A chore yields an action for each turn, and returns whether it came off."""

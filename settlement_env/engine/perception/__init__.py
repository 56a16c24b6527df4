"""What each agent notices and is shown. It changes only that agent's record, so all can perceive at once."""

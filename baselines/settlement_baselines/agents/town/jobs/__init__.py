"""What a townsman could turn to next. Each pursuit offers jobs, and the one worth most for its turns is taken."""

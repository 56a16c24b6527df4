"""Jobs, compiled: goals that last many turns, each of which is one ordinary action.

Each kind of job has two functions. `weigh_` says whether it is possible and fills in its row, for the menu and again
when it is chosen. `do_` plans the next turn's order, or says why the job is over. Both see only what the agent
remembers.
"""

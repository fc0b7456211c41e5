"""The command line, the play loop, input, and the agent."""

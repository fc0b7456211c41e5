"""The default agent: the planner's values, plus a table that Q-learning fills from real play."""

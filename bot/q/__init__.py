"""The default agent: a Q table that is solved on the measured physics, and corrected in play."""

"""The agents, their settings, and what they observe."""

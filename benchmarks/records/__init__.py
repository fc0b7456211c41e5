"""Reaction time, endurance and time to mastery, each against its target."""

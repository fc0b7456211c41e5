"""The first flights at an unknown game, from which its profile is made."""

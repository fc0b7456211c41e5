"""Measures an unknown game by playing it, and keeps the result as a profile."""

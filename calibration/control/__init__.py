"""Sends input to a game and to nothing else, and finds the way back into play."""

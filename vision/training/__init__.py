"""Draws scenes and labels, and trains the networks on them. Playing needs none of this."""

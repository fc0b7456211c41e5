"""The game's model: its figures, its flight step, and where a bird is in it."""

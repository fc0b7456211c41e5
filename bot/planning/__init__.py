"""Values gliding and flapping among the obstacles in view, on the game's model."""

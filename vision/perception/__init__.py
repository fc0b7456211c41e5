"""From frames to scenes: the bird, the pipes, lives and menus."""

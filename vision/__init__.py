"""From a window to frames, and from frames to scenes."""

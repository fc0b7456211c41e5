"""From a window, a recording or a video to frames."""

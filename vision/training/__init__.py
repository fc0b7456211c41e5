"""Draws scenes, and trains the segmentation network on them. Playing needs none of this."""

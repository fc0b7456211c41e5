"""Recorded play of clones with its truth, and the benchmark of perception on it."""

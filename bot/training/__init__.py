"""Practice, live learning and evaluation."""

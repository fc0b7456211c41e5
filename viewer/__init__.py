"""Shows the pictures that it is sent, in a window that never takes the focus."""

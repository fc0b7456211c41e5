"""Referees, the virtual-clock workbench, and the measurements made with them."""

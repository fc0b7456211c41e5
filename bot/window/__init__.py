"""Choosing or launching a game, its real buttons, and cleaning up afterwards."""

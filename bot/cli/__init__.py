"""The command line, which only parses and calls."""

from bot.cli.app import main

__all__ = ["main"]

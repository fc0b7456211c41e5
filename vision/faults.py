"""What can be wrong with a desktop, in the words that both `doctor` and a run use."""

import sys

WAYLAND = (
    "This is a Wayland desktop, whose windows cannot be captured. Start the game with "
    "`--launch COMMAND --nested` or `--private`, or log in to an Xorg session."
)
NO_SESSION = "There is no display. Run this in a terminal on the desktop that shows the game."
BLACK = (
    "The capture is all black. Wake and unlock the screen, take the game out of exclusive "
    "full screen, or turn off its hardware acceleration."
)
FROZEN = (
    "The picture never changes. Check that this window is the game and is running. If it moves "
    "on your screen, turn off its hardware acceleration."
)
IGNORED_INPUT = "The input may be ignored. " + {
    "win32": "Do not run the game as an administrator or in a remote session.",
    "darwin": "Allow your terminal under Privacy & Security, Accessibility.",
}.get(sys.platform, "Check that the game answers your own keys, and is not in a remote session.")


def no_display(name: str | None) -> str:
    cause = f"The X display {name} cannot be opened" if name else "There is no X display"
    return f"{cause}. Run this on the desktop that shows the game, or try `flappybot demo`."


def no_extension(name: str) -> str:
    return (
        f"The X server lacks the {name} extension. Enable it, or start the game with "
        "`--launch COMMAND --private`."
    )


def no_permission(name: str) -> str:
    return (
        f"macOS has not granted {name}. Allow your terminal under System Settings, "
        f"Privacy & Security, {name}, and then start the terminal again."
    )


def no_capture(cause: object) -> str:
    return f"The screen cannot be captured ({cause}). Unlock it, and use 24-bit colour."

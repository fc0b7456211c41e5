"""A Chromium window, driven through the DevTools protocol on a pair of pipes."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from benchmarks.browser import chromium
from bot.window.processes import X11_ONLY, running

# Chromium reads descriptor 3 and writes 4, which only a shell sets up plainly.
REDIRECTED = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]


class Tab:
    def __init__(self, browser: subprocess.Popen[bytes]) -> None:
        self._browser, self._numbers = browser, count(1)
        self._messages = self._read()
        self._session: dict[str, str] = {}
        pages: list[str] = []
        while not pages:
            targets = self.call("Target.getTargets")["targetInfos"]
            pages = [target["targetId"] for target in targets if target["type"] == "page"]
        self._session = self.call("Target.attachToTarget", targetId=pages[0], flatten=True)

    def call(self, method: str, **parameters: Any) -> Any:
        assert self._browser.stdin
        number = next(self._numbers)
        request = {"id": number, "method": method, "params": parameters, **self._session}
        self._browser.stdin.write(json.dumps(request).encode() + b"\0")
        self._browser.stdin.flush()
        reply = next(message for message in self._messages if message.get("id") == number)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def wait_for(self, event: str) -> None:
        next(message for message in self._messages if message.get("method") == event)

    def evaluate(self, expression: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def _read(self) -> Iterator[Any]:
        assert self._browser.stdout
        unfinished = b""
        while chunk := self._browser.stdout.read(1 << 20):
            *messages, unfinished = (unfinished + chunk).split(b"\0")
            yield from map(json.loads, messages)
        raise RuntimeError("Chromium has ended.")


@contextmanager
def bare_window(size: Sequence[int], display: str) -> Iterator[Tab]:
    """At the top left of the display."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [
            *REDIRECTED,
            *chromium(["data:,"], size, False, profile),
            "--remote-debugging-pipe",
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with running(command, env=os.environ | X11_ONLY | {"DISPLAY": display}, **pipes) as browser:
            yield Tab(browser)

"""Pages served on loopback, and a Chromium that can reach nothing else."""

import mimetypes
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

PAGES = Path(__file__).with_name("pages")
QUIET = (
    "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
    "--disable-quic --disable-gpu --mute-audio --no-default-browser-check --no-proxy-server"
)


@contextmanager
def serving(
    folder: Path, pages: Mapping[str, bytes], hear: Callable[[bytes], None]
) -> Iterator[str]:
    """Gives the site's address. `pages` lie over the folder, and `hear` gets all that is posted."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            name = urlsplit(self.path).path[1:]
            if (page := pages.get(name)) is None:
                super().do_GET()
                return
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.guess_file_type(name)[0] or "text/html")
            self.end_headers()
            self.wfile.write(page)

        def do_POST(self) -> None:
            hear(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def edited(folder: Path, edits: Sequence[Sequence[str]]) -> dict[str, bytes]:
    """Pages to lie over the folder. An edit is a file's name, a text in it, and its replacement."""
    pages: dict[str, bytes] = {}
    for name, old, new in edits:
        page = pages.get(name) or (folder / name).read_bytes()
        if old.encode() not in page:
            raise ValueError(f"{folder / name} does not hold {old!r}")
        pages[name] = page.replace(old.encode(), new.encode(), 1)
    return pages


def chromium(urls: Sequence[str], size: Sequence[int], tabbed: bool, profile: str) -> list[str]:
    """The command. Unless it is `tabbed`, the window has no toolbar and shows the first page."""
    return [
        "chromium",
        *QUIET.split(),
        *["--no-sandbox", "--test-type"] * (os.geteuid() == 0),
        "--window-position=0,0",
        "--window-size={},{}".format(*size),
        f"--user-data-dir={profile}",
        # Pages name fonts and trackers; none of them is to be reached.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(urls if tabbed else [f"--app={urls[0]}"]),
    ]

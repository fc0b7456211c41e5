"""Makes the small screen captures that the tests check vision against.

python -m benchmarks.capture FOLDER THEME SCALE
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.arena import arena, bundled
from benchmarks.truth import lives_between


def capture(folder: Path, theme: str, scale: float) -> None:
    # With this hitbox an untrained bot soon dies, and a short life makes a small file.
    game = bundled(theme, scale, reach_up=29)
    with tempfile.TemporaryDirectory() as scratch, arena(Path(scratch), game) as place:
        report, _ = place.run(30, "--episodes", "1", "--record", str(folder.resolve()))
        first_s, last_s = report["clock_s"]
        truths = [truth for truth in place.truths() if first_s - 0.1 < truth.time_s <= last_s]
    (folder / "truth.jsonl").write_text("".join(json.dumps(truth) + "\n" for truth in truths))
    print(lives_between(truths, first_s, last_s))


if __name__ == "__main__":
    capture(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))

"""The usual screen bot: full grab, colour threshold, contours and a rule, as fast as it can go.

    python -m benchmarks.plain_bot LEFT TOP WIDTH HEIGHT SECONDS

Its colours and its line are tuned by hand to the bundled game's day theme, at any scale.
"""

import json
import sys
import time
from itertools import pairwise

import cv2
import mss
import numpy as np
lazy from pynput.keyboard import Controller, Key

from vision.capture.shared_memory import enable_shared_memory
from vision.picture import Image, Rect

# Hue, saturation and value. The hills are as green as the pipes, but paler.
BIRD, PIPE = ((0, 150, 200), (6, 200, 255)), ((64, 140, 160), (68, 150, 175))
# In pixels at scale 1: from the top of the lower pipe up to the line, and the line with no pipe.
LINE, IDLE_LINE, HEIGHT = 30, 230, 512
HOLD_S, REST_S = 0.04, 0.07


def shapes(hsv: Image, colours: tuple[tuple[int, ...], tuple[int, ...]]) -> list[Rect]:
    mask = cv2.inRange(hsv, np.array(colours[0]), np.array(colours[1]))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [Rect(*cv2.boundingRect(contour)) for contour in contours]


def wants_flap(image: Image) -> bool:
    hsv, scale = cv2.cvtColor(image, cv2.COLOR_BGR2HSV), len(image) / HEIGHT
    bird = max(shapes(hsv, BIRD), key=lambda box: box.width * box.height, default=None)
    if bird is None:
        return True
    parts = [box for box in shapes(hsv, PIPE) if min(box[2:]) > 12 * scale]
    ahead = [box for box in parts if box.right + 22 * scale > bird.left]
    nearest = min((box.left for box in ahead), default=0)
    pipe = sorted((box for box in ahead if box.left < nearest + 30 * scale), key=lambda b: b.top)
    lips = [b.top for a, b in pairwise(pipe) if b.top - a.bottom > 60 * scale]
    line = lips[0] - LINE * scale if lips else IDLE_LINE * scale
    return bird.top + bird.height / 2 > line


def main(area: Rect, duration_s: float) -> None:
    cv2.setNumThreads(1)
    keyboard, reactions_s, pressed_s, held = Controller(), [], 0.0, False
    print("Playing", file=sys.stderr, flush=True)
    enable_shared_memory()
    with mss.MSS() as screen:
        started_s = time.perf_counter()
        while (now_s := time.perf_counter()) < started_s + duration_s:
            if wants_flap(np.asarray(screen.grab(area._asdict()))) and now_s > pressed_s + REST_S:
                keyboard.press(Key.space)
                pressed_s, held = now_s, True
            reactions_s.append(time.perf_counter() - now_s)
            if held and now_s > pressed_s + HOLD_S:
                keyboard.release(Key.space)
                held = False
    keyboard.release(Key.space)
    p50, p99 = 1000 * np.percentile(reactions_s, [50, 99])
    print(json.dumps({"reaction_ms": {"p50": p50, "p99": p99}, "clock_s": [started_s, now_s]}))


if __name__ == "__main__":
    main(Rect(*map(int, sys.argv[1:5])), float(sys.argv[5]))

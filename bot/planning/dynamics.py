"""One step of backward induction, over flap phases and heights."""

import math

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bot.interface import FLAP, GLIDE, Values
from calibration.model.flight import Flight
from calibration.model.physics import opening_climb
from calibration.profile import Profile

# Even timing that has never slipped is planned for as if it might.
LEAST_LATE_SHARE, MOST_LATE = 0.02, 0.9
# So are stalls of about this length, which keeps the bird from diving at a lip.
STALL_SHARE, STALL_S = 0.03, 0.025
# Between flights that are equally safe, the one with fewer presses wins.
EFFORT = 3e-7
# A press before the last one's climb has shown is more easily lost. Where presses stall, it also
# leaves in doubt which of the two has acted.
HASTE, STALLED_HASTE = 1e-4, 0.02
# Of a press that cannot be sent.
HELD_COST = 1
# The chances that the true height is a bin above the one seen, the same, or a bin below.
MISJUDGED = 0.2, 0.6, 0.2
# Flaps are taken to vary by up to this many of their standard deviations.
STRAYEST = 2.5

# An outlook has three planes of values, by phase and height: of the better action, of a flap that
# is sure to act at this step, and of one that is held up by a stall.
BEST, SURE, STALLED = range(3)


def busy_frames(profile: Profile) -> int:
    """How far into a flap no press is sent: the last is still held, or another would not help."""
    physics = profile.physics
    return min(max(profile.hold_frames, physics.rest_frames), physics.flight_frames)


class Dynamics:
    """Where each action leads, `stride` frames on. `flap_cost` is by phase and height."""

    def __init__(self, profile: Profile, height_bin: float, stride: int, flap_cost: Values) -> None:
        physics, flight = profile.physics, Flight(profile.physics, for_arrays=True)
        phases, heights = flap_cost.shape
        frames = stride * np.arange(phases + 1)
        # Rounding the curve, not each step of it, keeps the error under half a bin.
        curve = np.array([physics.drop(frame) for frame in frames.tolist()]) / height_bin
        rounding, starts = curve - curve.round(), np.minimum(frames[:-1], flight.last_phase)
        drops, ends = flight.step(np.zeros((2, phases)), starts, np.array([[False], [True]]))
        for _ in range(stride - 1):
            drops, ends = flight.step(drops, ends)
        ends = np.rint(ends / stride).astype(int)
        ends[GLIDE] = np.arange(1, phases + 1)
        drops = drops / height_bin - rounding[ends] + [rounding[:-1], np.zeros(phases)]
        shifts = np.rint(drops).astype(int).clip(-heights, heights)
        ends, self._pad = np.minimum(ends, phases - 1), int(np.abs(shifts).max()) + 1
        # Each row moves as a whole, so a step copies windows of a padded array.
        self._arrived = np.empty((3, phases, heights + 2 * self._pad), np.float32)
        self._windows = sliding_window_view(self._arrived, heights, axis=-1)
        self._glides = np.arange(3)[:, None], ends[GLIDE], self._pad + shifts[GLIDE]
        self._landings = slice(ends[FLAP].min(), ends[FLAP].max() + 1)
        self._landed = np.empty_like(self._arrived[BEST, self._landings])
        self._landed_windows = sliding_window_view(self._landed, heights, axis=-1)
        self._flaps = ends[FLAP] - self._landings.start, self._pad + shifts[FLAP]

        spread = physics.rise_spread_px / height_bin
        # A spread of less than a bin is that of rounding, which is allowed for anyway.
        reach = min(round(STRAYEST * spread), heights // 4) * (spread > 1)
        strays = cv2.getGaussianKernel(2 * reach + 1, spread).ravel()
        self._scatter = np.convolve(strays, MISJUDGED).astype(np.float32)[None]
        # The shares of flaps that are at least one step late, and two.
        tails = [physics.late_by(frames + 1) for frames in range(2 * stride)]
        late, stalls = np.reshape(tails, (2, stride)).mean(axis=1).clip(max=MOST_LATE).tolist()
        least_lasting = math.exp(-stride * physics.frame_s / STALL_S)
        # The chance that a stall lasts one step more.
        self._lasting = max(physics.stall_lasting**stride, least_lasting)
        self._late = max(late - stalls, LEAST_LATE_SHARE / stride)
        self._stalls = max(stalls, STALL_SHARE * least_lasting)
        hasty = frames[:-1, None] < len(opening_climb(physics.flight_px))
        haste = HASTE + STALLED_HASTE * physics.stall_share
        self._flap_cost = (flap_cost + np.where(hasty, haste, EFFORT)).astype(np.float32)
        self._held = slice(math.ceil(busy_frames(profile) / stride))

    def back(self, later: Values, reward: Values, discount: Values, values: Values) -> Values:
        """The outlook a step earlier, given the reward and discount for arriving at each height.

        Fills in `values`, by action, phase and height.
        """
        arrived, pad = self._arrived, self._pad
        np.add(later * discount, reward, out=arrived[..., pad:-pad])
        arrived[..., :pad], arrived[..., -pad:] = (
            arrived[..., pad, None],
            arrived[..., -pad - 1, None],
        )
        cv2.filter2D(arrived[BEST, self._landings], -1, self._scatter, self._landed)
        outlook, sure = self._windows[self._glides], self._landed_windows[self._flaps]
        glide, late, stalled, flap = outlook[BEST], outlook[SURE], outlook[STALLED], values[FLAP]
        cv2.addWeighted(sure, 1 - self._late - self._stalls, self._flap_cost, -1, 0, flap)
        cv2.scaleAdd(late, self._late, flap, flap)
        cv2.scaleAdd(stalled, self._stalls, flap, flap)
        flap[self._held] = glide[self._held] - HELD_COST
        values[GLIDE], outlook[SURE] = glide, sure
        np.maximum(glide, flap, out=outlook[BEST])
        cv2.addWeighted(stalled, self._lasting, sure, 1 - self._lasting, 0, outlook[STALLED])
        return outlook

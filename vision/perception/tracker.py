"""Frames in, scenes out. Live play, calibration and replay all see through this."""

import math
from dataclasses import replace

from vision.capture.camera import Frame
from vision.perception.bird import BirdFinder
from vision.perception.column import ColumnWatch
from vision.perception.lives import Lives
from vision.perception.pace import Pace
from vision.perception.pipes import PipeTracker
from vision.picture import Rect, thinned, working_copy
from vision.scene import Bird, Gap, Geometry, Phase, Scene

# After this many regular frames in a row, the pipes' next place is taken as known.
STEADY_FRAMES = 3
# In working pixels a frame. A slower bird may stay where it is, and its column show nothing new.
BRISK = 2


class Tracker:
    """Call `see` with each frame, and then `study`. To act sooner, try `foresee` before `see`."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        field = geometry.field
        self._step = step = field.thinning
        x, width = (geometry.bird_x - field.left) / step, geometry.bird_width / step
        self._lives = Lives(geometry)
        self.flaps = self._lives.flaps
        self.resize_bird(geometry)
        self._pipes = PipeTracker(
            columns=field.width,
            thinning=step,
            bird_column=(round(x - width / 2), round(x + width / 2)),
            smallest_gap=1.5 * geometry.bird_height / step,
            width=geometry.pipe_width and geometry.pipe_width / step,
            speed=geometry.scroll_per_frame and geometry.scroll_per_frame / step / geometry.frame_s,
            frame_s=geometry.frame_s,
        )
        self._rows_above_floor = round(((geometry.floor or field.bottom) - field.top) / step)
        self._scene = Scene(-math.inf, 0, Phase.WAITING, None, (), 0, fresh=False)
        self._pace = Pace(geometry.frame_s, geometry.scroll_per_frame, step)
        self._steady_frames, self._brisk = 0, False
        # The next scene, but for its time and its bird, with its gaps in working pixels.
        self._expected: tuple[Scene, list[Gap]] | None = None
        self._foreseen: Scene | None = None

    @property
    def strip(self) -> Rect | None:
        """A part of the window that will show the next frame's coming, and all `foresee` needs."""
        return self._strip if self._expected and self._brisk else None

    def resize_bird(self, geometry: Geometry) -> None:
        """Look for a bird of another place and size, and keep count of the ticks."""
        self._geometry, self._column = geometry, ColumnWatch(geometry)
        self.flaps.bird_height = geometry.bird_height
        self._watch_column()

    def expect_climb(self, climb: tuple[float, ...]) -> None:
        """Know a flap by this shape from now on."""
        self._lives.geometry = replace(self._geometry, climb=climb)

    def _watch_column(self) -> None:
        geometry, field, step = self._geometry, self._geometry.field, self._step
        x, width = (
            (geometry.bird_x + self._column.offset - field.left) / step,
            geometry.bird_width / step,
        )
        self._birds = BirdFinder(
            field.working_shape, x, width, geometry.bird_height / step, geometry.frame_s
        )
        left, right = step * self._birds.columns.start, step * self._birds.columns.stop
        self._strip = Rect(field.left + left, field.top, right - left, field.height).overlap(field)

    def foresee(self, frame: Frame) -> Scene | None:
        """In steady flight, the scene from the bird alone, with the pipes where they are due."""
        strip = frame.strip if frame.image is None else self._strip.crop(frame.image)
        if strip is None or not self._expected or not self._pace.is_due(frame.time_s):
            return None
        scene, working_gaps = self._expected
        found = self._birds.find(thinned(strip, self._step), working_gaps, 1, nearby=True)
        bird = found and self._bird_in_window(found)
        self._foreseen = replace(scene, time_s=frame.time_s, bird=bird)
        return self._foreseen

    def see(self, frame: Frame) -> Scene:
        lives, time_s = self._lives, frame.time_s
        foreseen, self._foreseen, self._expected = self._foreseen, None, None
        if frame.image is None:
            ending = lives.close(frame.closed) if frame.closed else lives.wait(time_s, frame.hidden)
            self._scene = replace(
                self._scene,
                time_s=time_s,
                phase=lives.phase,
                score=lives.score,
                fresh=False,
                ending=ending,
            )
            return self._scene

        image = working_copy(frame.image, self._geometry.field)
        rows, unthinned = self._rows_above_floor, self._geometry.field.crop(frame.image)
        shift = self._pipes.follow(image[:rows], unthinned[: rows * self._step], time_s)
        ticks = self._pace.count(time_s, shift)
        if not ticks:
            # The game runs faster than measured, and this picture falls between two ticks.
            self._scene = replace(self._scene, time_s=time_s, fresh=False, ending=None)
            return self._scene
        tick = self._scene.tick + ticks
        working_gaps = self._pipes.gaps
        if foreseen and foreseen.time_s == time_s:
            bird = foreseen.bird
        else:
            found = self._birds.find(image[:, self._birds.columns], working_gaps, ticks)
            bird = found and self._bird_in_window(found)
        last = self._scene.bird
        self._brisk = bool(bird and last and abs(bird.y - last.y) >= BRISK * self._step)
        regular = bird and ticks == 1 and self._pace.is_regular(shift)
        self._steady_frames = self._steady_frames + 1 if regular else 0
        gaps = tuple(map(self._gap_in_window, working_gaps))
        ending = lives.see(time_s, tick, bird, gaps, shift)
        self._scene = Scene(
            time_s,
            tick,
            lives.phase,
            bird,
            gaps,
            lives.score,
            ending=ending,
            scroll=self._pace.scroll,
            column_offset=self._column.offset,
            unsure_ticks=lives.unsure_ticks(tick),
        )
        return self._scene

    def study(self) -> None:
        scene = self._scene
        if not scene.fresh:
            return
        self._birds.study()
        self._pipes.study()
        self._pace.study()
        if not scene.bird or scene.phase is not Phase.PLAYING:
            return
        if self._column.see(scene.bird):
            self._watch_column()
        elif self._steady_frames >= STEADY_FRAMES and scene.scroll:
            working_gaps = [gap.scrolled(scene.scroll / self._step) for gap in self._pipes.gaps]
            gaps = tuple(map(self._gap_in_window, working_gaps))
            self._expected = replace(scene, tick=scene.tick + 1, gaps=gaps), working_gaps

    def _x(self, working_x: float) -> float:
        # A boundary between two picked pixels lies anywhere among the skipped ones.
        return self._geometry.field.left + working_x * self._step - (self._step - 1) / 2

    def _y(self, working_y: float) -> float:
        return self._geometry.field.top + working_y * self._step - (self._step - 1) / 2

    def _bird_in_window(self, bird: Bird) -> Bird:
        width, height = bird.width * self._step, bird.height * self._step
        return Bird(self._x(bird.x), self._y(bird.y), width, height)

    def _gap_in_window(self, gap: Gap) -> Gap:
        left, right = self._x(gap.left), self._x(gap.right)
        return Gap(gap.number, left, right, self._y(gap.top), self._y(gap.bottom), gap.paired)

"""Frames in, scenes out. Live play, calibration and replay all see through this."""

import math
from dataclasses import replace

from vision.capture.camera import Frame
from vision.perception.bird import BirdFinder
from vision.perception.column import ColumnWatch
from vision.perception.glance import Glance
from vision.perception.lives import Lives
from vision.perception.pace import Pace
from vision.perception.pipes import PipeTracker
from vision.perception.view import View, Viewer, strip_of
from vision.picture import Rect
from vision.scene import Bird, Geometry, Phase, Scene

# After this many regular frames in a row, the pipes' next place is taken as known.
STEADY_FRAMES = 3
# In working pixels a frame. A slower bird may stay where it is, and its column show nothing new.
BRISK = 2
# The network is asked at most this often, and about the entrance at least that often. The tempo
# shortens all these times.
SOONEST_S, ENTRANCE_S = 0.09, 0.19
# An obstacle that soon reaches the bird must be found within this share of its way.
NOTICE = 0.08
# It is asked about a bird that is in sight this often, and about one in flight that often.
BIRD_S, FLYING_S = 0.6, 1.5


class Tracker:
    """Call `see` with each frame, and then `study`. If it `foresees`, try that first."""

    def __init__(self, geometry: Geometry, foresees: bool = False) -> None:
        self._foresees = foresees
        self._lives, self._pipes, self._viewer = Lives(geometry), PipeTracker(geometry), Viewer()
        self.flaps = self._lives.flaps
        self.resize_bird(geometry)
        self._scene = Scene(-math.inf, 0, Phase.WAITING, None, (), 0, fresh=False)
        self._pace = Pace(geometry.frame_s, geometry.scroll_per_frame, geometry.field.thinning)
        self._steady_frames, self._speed, self._scroll = 0, 0.0, geometry.scroll_per_frame
        # The next scene, but for its time and its bird, and the way to find that.
        self._expected: tuple[Scene, Glance] | None = None
        # When the network was last asked about the entrance.
        self._entrance_s = -math.inf
        # That is by this clock, which runs at the game's tempo from picture to picture.
        self._now_s = 0.0
        self._picture_s: float | None = None
        # The scroll of pictures that fell between two ticks, which lives have yet to hear of.
        self._unreported = 0
        # When the bird was last seen, in ticks, and at what height.
        self._sighting = 0.0, 0.0

    @property
    def strip(self) -> Rect | None:
        """A part of the window that will show the next frame's coming, and all `foresee` needs."""
        is_brisk = abs(self._speed) >= BRISK * self._geometry.field.thinning
        return self._expected[1].patch if self._expected and is_brisk else None

    def resize_bird(self, geometry: Geometry) -> None:
        """Look for a bird of another place and size, and keep count of the ticks."""
        self._geometry, self._column = geometry, ColumnWatch(geometry)
        self.flaps.bird_height = geometry.bird_height
        self._watch_column()

    def expect_climb(self, climb: tuple[float, ...]) -> None:
        """Know a flap by this shape from now on."""
        self._lives.geometry = replace(self._geometry, climb=climb)

    def _watch_column(self) -> None:
        self._birds = BirdFinder(self._geometry, self._geometry.bird_x + self._column.offset)
        self._bird_s = -math.inf

    def _follow_column(self, view: View) -> None:
        if self._column.learn(view, self._scene.bird):
            self._watch_column()

    def foresee(self, frame: Frame) -> Scene | None:
        """In steady flight, the scene from the bird alone, with the pipes where they are due."""
        if not (self._expected and self._pace.is_due(frame.time_s)):
            return None
        scene, glance = self._expected
        pixels = frame.strip if frame.image is None else glance.patch.crop(frame.image)
        bird = None if pixels is None else glance.find(pixels)
        return replace(scene, time_s=frame.time_s, bird=bird) if bird else None

    def see(self, frame: Frame) -> Scene:
        lives, time_s, self._expected = self._lives, frame.time_s, None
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

        if self._picture_s is not None:
            self._now_s += (time_s - self._picture_s) * self._pipes.tempo
        self._picture_s = time_s
        self._viewer.keep(frame.image, self._now_s)
        shift = self._pipes.follow(frame.image, time_s)
        ticks = self._pace.count(time_s, shift)
        if self._unreported:
            shift = (shift or 0) + self._unreported
        self._unreported = 0 if ticks else shift or 0
        if not ticks:
            # The game runs faster than measured, and this picture falls between two ticks.
            self._scene = replace(self._scene, time_s=time_s, fresh=False, ending=None)
            return self._scene
        tick, gaps, last = self._scene.tick + ticks, self._pipes.gaps, self._scene.bird
        bird = self._birds.find(frame.image, gaps, ticks)
        bird = bird and self._at_tick(bird, tick)
        self._speed = bird.y - last.y if bird and last else 0
        regular = bird and ticks == 1 and self._pace.is_regular(shift)
        self._steady_frames = self._steady_frames + 1 if regular else 0
        ending = lives.see(time_s, tick, bird, gaps, shift, self._pipes.are_standing)
        self._scene = Scene(
            time_s,
            tick,
            lives.phase,
            bird,
            gaps,
            lives.score,
            ending=ending,
            scroll=self._pace.scroll,
            arrears=self._pace.arrears,
            column_offset=self._column.offset,
            unsure_ticks=lives.unsure_ticks(tick),
            is_stuck=lives.is_stuck,
        )
        return self._scene

    def _at_tick(self, bird: Bird, tick: int) -> Bird:
        """Where it was or will be at the tick, if the picture is of a moment between two."""
        fraction, (then, y) = self._pace.fraction, self._sighting
        self._sighting = tick + fraction, bird.y
        if not fraction or not self._scene.bird:
            return bird
        # A short step tells too little of the speed to be drawn out.
        speed = (bird.y - y) / max(tick + fraction - then, 0.5)
        return replace(bird, y=bird.y - fraction * speed)

    def study(self) -> None:
        scene = self._scene
        if not scene.fresh:
            return
        self._birds.study()
        self._pace.study()
        if self._pace.scroll != self._scroll:
            self._scroll = self._pace.scroll
            self._pipes.keep_pace(self._scroll)
        self._viewer.deliver()
        if self._now_s - self._viewer.asked_s > SOONEST_S:
            self._ask_network(self._now_s, scene)
        if not scene.bird or scene.phase is not Phase.PLAYING:
            return
        if self._column.see(scene.bird):
            self._watch_column()
        elif self._foresees and self._steady_frames >= STEADY_FRAMES and scene.scroll:
            glance = Glance(self._viewer.picture, self._geometry.field, scene.bird, self._speed)
            gaps = tuple(gap.scrolled(scene.scroll) for gap in scene.gaps)
            if glance.is_possible:
                self._expected = replace(scene, tick=scene.tick + 1, gaps=gaps), glance

    def _ask_network(self, now_s: float, scene: Scene) -> None:
        """About as little of the picture as will do."""
        field, pipes, strip = self._geometry.field, self._pipes, self._birds.strip
        waited_s = now_s - self._entrance_s
        entrance_due = pipes.is_reading or waited_s > min(ENTRANCE_S, NOTICE * pipes.warning_s)
        sighted_s = FLYING_S if scene.phase is Phase.PLAYING and scene.score else BIRD_S
        bird_due = now_s - self._bird_s > (sighted_s if scene.bird else ENTRANCE_S)
        # One look at a narrow field costs less than two at its parts.
        is_narrow = pipes.entrance.width > field.width / 2
        if bird_due and not is_narrow and not (pipes.is_unsure and entrance_due):
            area = strip_of(field, strip.left, strip.right)
        elif entrance_due:
            area = field if pipes.is_unsure or bird_due else pipes.entrance
        else:
            return
        listeners = []
        if area.holds(pipes.entrance):
            listeners.append(pipes.listener())
            self._entrance_s = now_s
        if area.holds(strip):
            listeners += [self._birds.listener(), self._follow_column]
            self._bird_s = now_s
        self._viewer.ask(area, listeners)

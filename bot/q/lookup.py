"""From a scene to the table's two values for it."""

import math

from bot.q.route import CEILING_COST, Course
from bot.q.table import Grid, Situation, Table
from calibration.profile import Layout
from vision.scene import Scene


def course_ahead(scene: Scene, grid: Grid, layout: Layout) -> Course:
    scroll = scene.scroll or grid.physics.scroll_per_frame
    x = layout.bird_x_px + scene.column_offset + (grid.physics.delay_frames - 1) * scroll
    behind = x + grid.passed_distance + grid.stride * scroll / 2
    return Course(scene.tick, x, scroll, [gap for gap in scene.gaps if gap.right > behind][:2])


def situation_on(course: Course, grid: Grid, y: float, frames: int) -> Situation:
    gaps = course.gaps
    if not gaps:
        return Situation(grid.reach, y - grid.physics.gap_middle_px, frames, math.nan)
    offset = gaps[1].middle - gaps[0].middle if len(gaps) > 1 else math.nan
    return Situation(gaps[0].right - course.x, y - gaps[0].middle, frames, offset)


def values_at(table: Table, layout: Layout, situation: Situation, y: float) -> tuple[float, float]:
    """Of gliding and of flapping. The table's own heights know neither floor nor ceiling."""
    grid, q = table
    physics, box, frames = grid.physics, grid.physics.hitbox, situation.frames_since_flap
    glide, flap = q[grid.state(situation)].tolist()
    sink = physics.drop(frames + grid.stride + 2) - physics.drop(frames)
    # Below the gap, nothing is lost by keeping further off.
    spare = (situation.height > physics.gap_px / 2) * (sink + box.down_px)
    if y + sink + spare + box.down_px > layout.floor_px:
        return flap - 1, flap
    if y - physics.rise(frames) - box.up_px < layout.field_px.top + grid.height_bin:
        flap -= CEILING_COST
    return glide, flap

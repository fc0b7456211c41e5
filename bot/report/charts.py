"""The report's plots. Each is None where there is nothing to draw."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from bot.interface import FLAP, GLIDE
from bot.planning.obstacles import Course, Obstacle
from bot.planning.solver import Solver
from bot.report.history import Totals
from bot.storage.runs import Run
from calibration.model.physics import Physics

# Small, so that its lettering can be read on a phone.
SIZE = 4.6, 3.2
STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 9,
}
GLIDE_COLOUR, FLAP_COLOUR, PIPE_COLOUR = "#cfe8fa", "#f29b38", "#3c8c4d"


def _chart(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(SIZE, layout="constrained")
    return figure, figure.add_subplot(xlabel=across, ylabel=up)


def _on_a_log_scale(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter("{x:g}" if high < 10 * low else "")


def flight(measured: Physics, corrected: Physics, flaps: Sequence[Sequence[float]]) -> Figure:
    figure, axes = _chart("Frames since the flap", "Rise (px)")
    for number, flap in enumerate(flaps):
        axes.plot(np.negative(flap), ".", color="grey", alpha=0.4, label="seen" * (number == 0))
    curves = {"fitted": measured.leap} | {"corrected in play": corrected.leap}
    for label, curve in list(curves.items())[: 1 + (corrected.leap != measured.leap)]:
        axes.plot(np.negative([0, *curve]), label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def scores(runs: Sequence[Run]) -> Figure | None:
    figure, axes = _chart("When the life ended", "Pipes")
    agents = sorted({run.agent for run in runs if run.lives})
    for colour, agent in enumerate(agents):
        lives = [life for run in runs if run.agent == agent for life in run.lives]
        for died, marker, label in ((True, "o", agent), (False, "^", f"{agent}, still alive")):
            if own := [life for life in lives if life.died == died]:
                times = np.array([life.ended.astimezone().replace(tzinfo=None) for life in own])
                points = [life.score for life in own]
                axes.plot(times, points, marker, color=f"C{colour}", markersize=5, label=label)
    if not agents:
        return None
    left, right = axes.get_xlim()
    if sum(len(run.lives) for run in runs) == 1:
        # Or a lone life would be given years either side.
        axes.set_xlim((left + right) / 2 - 0.01, (left + right) / 2 + 0.01)
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.update_datalim([(left, 0)], updatex=False)
    axes.autoscale(axis="y")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def practice(runs: Sequence[Run], what: str) -> Figure | None:
    """`what` is "pipes", "loss" or "epsilon"."""
    labels = {
        "pipes": "Pipes a death",
        "loss": "Mean TD loss",
        "epsilon": "Random actions (epsilon)",
    }
    figure, axes = _chart("Updates", labels[what])
    colours: dict[str, str] = {}
    for run in runs:
        points = [
            (point.updates, point.grade.pipes / max(point.grade.deaths, 1))
            if what == "pipes"
            else (point.updates, getattr(point, what))
            for point in run.curve
        ]
        if any(value for _, value in points):
            label = run.agent * (run.agent not in colours)
            colour = colours.setdefault(run.agent, f"C{len(colours)}")
            axes.plot(*np.array(points, float).T, ".-", color=colour, label=label)
    if not colours:
        return None
    if what == "loss":
        _on_a_log_scale(axes)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend()
    return figure


def reactions(agents: Mapping[str, Totals]) -> Figure | None:
    figure, axes = _chart("Share of decisions (%)", "Reaction (ms)")
    timed = {agent: totals.reaction_ms for agent, totals in agents.items() if totals.reaction_ms}
    for agent, times_ms in timed.items():
        axes.plot(times_ms, label=agent)
    if not timed:
        return None
    _on_a_log_scale(axes)
    axes.legend()
    return figure


def policy(solver: Solver, phase: int) -> Figure:
    """The plan for a gap at the usual height, while the one after is out of sight."""
    physics = solver.profile.physics
    figure, axes = _chart("From the pipe's far edge (px)", "Above the gap's middle (px)")
    scroll, middle, half = physics.scroll_per_frame, physics.gap_middle_px, physics.gap_px / 2
    far, width = physics.spacing_px, physics.pipe_width_px
    pair = Obstacle.pair(0, far - width, far, middle - half, middle + half, scroll)
    values = solver.solve(Course(0, [pair])).values[:, :, math.ceil(phase / solver.stride)]
    across = -far, len(values) * solver.stride * scroll - far
    lowest, highest = middle - solver.ys[[-1, 0]]
    axes.imshow(
        (values[:, FLAP] > values[:, GLIDE]).T,
        cmap=ListedColormap([GLIDE_COLOUR, FLAP_COLOUR]),
        vmin=0,
        vmax=1,
        aspect="auto",
        extent=(*across, lowest, highest),
    )
    for lip, length in ((half, highest), (-half, lowest)):
        axes.add_patch(Rectangle((-width, lip), width, length, color=PIPE_COLOUR))
    axes.set(xlim=across, ylim=(lowest, highest))
    keys = Patch(color=FLAP_COLOUR, label="flap"), Patch(color=GLIDE_COLOUR, label="glide")
    axes.legend(handles=keys, loc="upper left")
    return figure

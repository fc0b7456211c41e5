"""Simulator figures for each recipe, on the classic physics as calibrated on the virtual clock."""

import resource
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from matplotlib.figure import Figure

from benchmarks.command import EVALUATED, evaluated, flappybot, print_heading
from benchmarks.virtual import calibrate_on
from benchmarks.workbench import Setup, Workbench
from bot.agents.factory import AgentFactory
from bot.agents.recipes import AgentChoice
from bot.agents.settings import DqnSettings
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from bot.storage.runs import Run
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile

app = typer.Typer(help=__doc__, add_completion=False)
Jobs = Annotated[int, typer.Option(help="Runs at once. Each uses one core.")]

DQN, SCRATCH, CLASSIC = ("--agent", "dqn"), ("--from-scratch",), ("--recipe", "classic")
OPTIONS = {
    "q": (),
    "q-scratch": SCRATCH,
    "q-classic": CLASSIC,
    "dqn": DQN,
    "dqn-scratch": (*DQN, *SCRATCH),
    "dqn-classic": (*DQN, *CLASSIC, "--loss", "l2"),
    "dqn-classic-l1": (*DQN, *CLASSIC, "--loss", "l1"),
}
LOSSES = {"dqn-classic": "L2", "dqn-classic-l1": "L1"}
SEEDS, CAP = 20, 500


@cache
def _profile() -> Profile:
    return calibrate_on(Workbench(Setup()))


def _trained(name: str, *limits: object) -> tuple[Run | None, str]:
    """A run from nothing, and its evaluation."""
    with tempfile.TemporaryDirectory() as folder:
        home, run = Path(folder), None
        write_profile(_profile(), home / "profiles" / "game" / PROFILE_NAME)
        if name in OPTIONS:
            run = Run.model_validate(flappybot(home, "train", *OPTIONS[name], *limits))
        return run, evaluated(home, name, SEEDS, CAP)


def _tabulate[Item](
    heading: str, items: Iterable[Item], jobs: int, row: Callable[[Item], str]
) -> None:
    _profile()
    print_heading(f"{heading} | Updates | {EVALUATED}")
    with ThreadPoolExecutor(jobs) as pool:
        for line in pool.map(row, items):
            print(f"| {line} |", flush=True)


def _row(label: object, run: Run | None, evaluation: str) -> str:
    return f"{label} | {run.curve[-1].updates if run else 0:,} | {evaluation}"


@app.command()
def budget(duration: float = 60, jobs: Jobs = 2) -> None:
    """Every recipe after the same time on one core."""
    names = [*OPTIONS, "rule", "random"]
    _tabulate(
        "Agent", names, jobs, lambda name: _row(name, *_trained(name, "--duration", duration))
    )


@app.command()
def scratch(duration: float = 900, jobs: Jobs = 2) -> None:
    """The DQN with no teacher, on three seeds."""

    def row(seed: int) -> str:
        return _row(seed, *_trained("dqn-scratch", "--duration", duration, "--seed", seed))

    _tabulate("Seed", range(3), jobs, row)


@app.command()
def losses(picture: Path, updates: int = 100_000, jobs: Jobs = 2) -> None:
    """The classic DQN with each loss, and their learning curves."""
    runs: dict[str, Run] = {}

    def row(name: str) -> str:
        run, evaluation = _trained(name, "--updates", updates)
        assert run
        runs[LOSSES[name]] = run
        return _row(LOSSES[name], run, evaluation)

    _tabulate("Loss", LOSSES, jobs, row)
    draw_curves(runs, picture)


def draw_curves(runs: dict[str, Run], picture: Path) -> None:
    figure = Figure((9, 3.2), layout="constrained")
    scores, errors = figure.subplots(1, 2)
    for label, run in sorted(runs.items()):
        updates = [mark.updates for mark in run.curve]
        rates = [mark.grade.pipes / max(mark.grade.deaths, 1) for mark in run.curve]
        scores.plot(updates, rates, label=label)
        errors.plot(updates[1:], [mark.loss for mark in run.curve[1:]], label=label)
    scores.set(xlabel="Updates", ylabel="Pipes a death (simulator)")
    errors.set(xlabel="Updates", ylabel="Mean TD loss", yscale="log")
    scores.legend()
    figure.savefig(picture, dpi=90)


@app.command()
def speed() -> None:
    """The default DQN on one core: a decision, training, and memory once the replay is full."""
    cv2.setNumThreads(1)
    settings, profile = DqnSettings(), _profile()
    with tempfile.TemporaryDirectory() as folder:
        factory = AgentFactory(AgentChoice("dqn"), ProfileFolder(Path(folder)), profile)
        learner, started_s = factory.learner(), time.perf_counter()
        while learner.updates * settings.birds < 1.1 * settings.replay:
            learner.practise()
        rate = learner.updates * settings.batch / (time.perf_counter() - started_s)
        learner.examine()
        learner.save()
        agent, times_ms = factory.agent(), []
    flight = fly(Simulator(profile, 0), factory.agent())
    for scene, decision, _ in islice(flight, 3000):
        if pixels := decision.state:
            started_s = time.perf_counter()
            agent.decide(scene, pixels.frame.view)
            times_ms.append(1000 * (time.perf_counter() - started_s))
    median, worst = np.percentile(times_ms, [50, 99])
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print_heading("Inference p50 / p99 | Training samples a second | Peak memory")
    print(f"| {median:.2f} / {worst:.2f} ms | {rate:,.0f} | {peak_gb:.2f} GB |")


if __name__ == "__main__":
    app()

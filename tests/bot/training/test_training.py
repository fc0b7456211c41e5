"""Agents learn in the simulator, the same way for the same seed, and keep what they learned."""

import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.virtual import InlineTrainer
from benchmarks.workbench import Setup, Workbench
from bot.agents.dqn.checkpoint import ARRAYS, Checkpoint
from bot.agents.factory import AgentFactory
from bot.agents.q.table import Table
from bot.agents.q.table_file import read_table, write_table
from bot.agents.recipes import AgentChoice
from bot.interface import FLAP
from bot.play.outcome import Limits
from bot.play.playing import play
from bot.storage.runs import PERSON, Run, runs_of
from bot.training.evaluation import poisson_interval
from bot.training.live import LiveTraining
from bot.training.practice import practise
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile
from tests.marks import thorough
from vision.errors import UserError

SMALL = {"batch": 16, "birds": 4, "warm_up": 20, "teacher": 0}


@pytest.fixture(autouse=True)
def short_exams(monkeypatch):
    monkeypatch.setattr("bot.simulation.exam.EXAM_S", 6)


@pytest.fixture
def folder(profile):
    folder = ProfileFolder.named("game")
    write_profile(profile, folder.path / PROFILE_NAME)
    return folder


def trained(profile, name, updates, seed=0, folder="game", **changes):
    factory = AgentFactory(AgentChoice(name, seed, changes), ProfileFolder.named(folder), profile)
    return factory, practise(factory, lambda: False, 10**6, updates)


def with_gap(profile, gap_px):
    physics = profile.physics.model_copy(update={"gap_px": gap_px})
    return profile.model_copy(update={"physics": physics})


@pytest.mark.slow
def test_the_dqn_learns_from_the_planner_and_then_flies_by_captured_pixels(profile):
    factory, run = trained(profile, "dqn", 600)
    assert run.curve[0].grade.pipes == 0
    bench = Workbench(Setup(seed=3))
    play(bench.rig(), profile, factory.agent(), Limits(40), skilled=False)
    assert max(truth.score for truth in bench.truths) >= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "updates"),
    [thorough("dqn-scratch", 1500), ("q-scratch", 100_000), thorough("q-classic", 100_000)],
)
def test_each_agent_learns_wide_gaps_with_no_teacher(profile, name, updates):
    before, after = (
        point.grade for point in trained(with_gap(profile, 150), name, updates)[1].curve
    )
    assert after.pipes >= 30
    assert after.merit > max(3 * before.merit, 1.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "updates", "changes"),
    [
        ("dqn", 10, SMALL | {"teacher": 1}),
        ("dqn-classic", 10, SMALL),
        ("q-scratch", 3000, {}),
    ],
)
def test_a_seed_gives_one_result(profile, name, updates, changes):
    def stored(seed, folder):
        with np.load(trained(profile, name, updates, seed, folder, **changes)[0].path) as arrays:
            return [arrays[key].tobytes() for key in arrays]

    assert stored(1, "a") == stored(1, "b") != stored(2, "c")


@pytest.mark.parametrize("ruin", [True, False])
def test_practice_changes_the_default_agents_table_only_if_it_flies_better(profile, ruin):
    """A stored table that shuns flaps is mended, and a sound one is not ruined."""
    factory, stored = AgentFactory(AgentChoice(), ProfileFolder.named("game"), profile), Table()
    stored.q[..., FLAP] = 0 if ruin else -1
    write_table(stored, factory.path)
    learner = factory.learner()
    learner.examine()
    learner._draft.q[..., FLAP] = -1 if ruin else 0
    assert learner.examine().kept is not ruin
    learner.save()
    assert not read_table(factory.path).q.any()


def test_resuming_restores_the_optimiser_the_schedules_and_the_settings(profile):
    factory, _ = trained(profile, "dqn", 15, **SMALL, epsilon_updates=30)
    before = Checkpoint.load(factory.path, profile)
    learner = AgentFactory(AgentChoice("dqn"), factory.folder, profile).learner()
    learner.save()
    after = Checkpoint.load(factory.path, profile)
    assert after.memory == before.memory
    assert all(np.array_equal(before.arrays[name], after.arrays[name]) for name in ARRAYS)
    assert after.arrays["adam_square"].any()
    run = trained(profile, "dqn", 15)[1]
    assert [point.updates for point in run.curve] == [15, 30]
    ends = run.settings["epsilon_start"], run.settings["epsilon_end"]
    assert [point.epsilon for point in run.curve] == pytest.approx([np.mean(ends), ends[1]])


@pytest.mark.slow
def test_ruinous_training_does_not_lose_the_best_weights(profile):
    factory, _ = trained(with_gap(profile, 150), "dqn", 150)
    good = Checkpoint.load(factory.path, profile).arrays
    run = trained(factory.profile, "dqn", 20, learning_rate=1, target_blend=1)[1]
    now = Checkpoint.load(factory.path, profile).arrays
    assert [point.kept for point in run.curve] == [True, False]
    assert np.array_equal(now["best"], good["best"])
    assert not np.array_equal(now["latest"], good["latest"])


def test_a_network_that_does_not_match_is_refused_by_name_and_left_alone(profile):
    factory, _ = trained(profile, "dqn", 1, **SMALL)
    content = factory.path.read_bytes()
    layout = profile.layout.model_copy(update={"floor_px": 380})
    with pytest.raises(UserError, match=r"dqn\.npz was trained on other pictures: its view_px"):
        trained(profile.model_copy(update={"layout": layout}), "dqn", 1)
    with pytest.raises(UserError, match=r"dqn\.npz was trained with decisions_hz = 30"):
        trained(profile, "dqn", 1, decisions_hz=10)
    assert factory.path.read_bytes() == content
    factory.path.write_bytes(content[:9000])
    with pytest.raises(UserError, match=r"dqn\.npz is damaged"):
        factory.agent()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "changes"), [("q-classic", {}), ("dqn-classic", {"warm_up": 20})])
def test_the_classic_recipes_learn_from_the_screen_alone(profile, name, changes):
    factory = AgentFactory(AgentChoice(name, 0, changes), ProfileFolder.named("game"), profile)
    agent, training = factory.agent(training=True), LiveTraining.of(factory)
    trainer, bench = InlineTrainer(training, agent, rehearsals=1), Workbench(Setup())
    outcome = play(bench.rig(), profile, agent, Limits(25), watchers=[trainer], skilled=False)
    assert outcome.scoreboard.deaths >= 2
    assert 20 < training.learner.updates <= len(outcome.reactions_s)


def test_the_interval_is_close_to_the_exact_one():
    assert poisson_interval(0) == pytest.approx((0, 3.689), rel=0.01)
    assert poisson_interval(10) == pytest.approx((4.795, 18.39), rel=0.01)


@pytest.mark.slow
def test_train_records_its_settings_and_evaluate_compares(flappybot, folder, tmp_path):
    settings = tmp_path / "my settings.toml"
    settings.write_bytes(b"\xef\xbb\xbf# As Notepad saves it\r\nlearning_rate = 1\r\n")
    options = "--recipe", "classic", "--seed", 7, "--updates", 500, "--settings", settings
    for fresh in ([], ["--fresh"]):
        done = flappybot("train", *options, *fresh)
        assert done.returncode == 0, done.stderr
    assert len(list(folder.path.glob("earlier/*/q-classic.npz"))) == 1
    run = runs_of(folder, "q-classic")[-1]
    assert (run.seed, run.settings["learning_rate"], run.curve[0].updates) == (7, 1, 0)

    Run(agent=PERSON, where="live", seconds=9, scores=[1, 2, 9], unfinished=[4]).save(folder)
    report = json.loads(flappybot("evaluate", "--seeds", 3, "--cap", 5, "--json").stdout)
    rows = {row["agent"]: row for row in report["agents"]}
    assert list(rows) == ["q", "q-classic", "rule", "random", PERSON]
    assert [rows["q"][key] for key in ("scores", "capped", "pipes_per_death")] == [[5] * 3, 3, None]
    assert rows["rule"]["mean"] > rows["random"]["mean"]
    assert [rows[PERSON][key] for key in ("mean", "median", "best", "capped")] == [4, 3, 9, 1]
    assert rows[PERSON]["interval"] == pytest.approx([16 / 8.767, 16 / 0.619], rel=0.03)
    assert "5+" in flappybot("evaluate", "--agent", "q", "--seeds", 1, "--cap", 5).stdout


@pytest.mark.parametrize(
    ("text", "agent", "message"),
    [
        ("bacth = 3", "dqn", "sets 'bacth', which dqn does not have"),
        ("batch = 0", "dqn", "batch: Input should be greater"),
        ("batch = ", "dqn", "not valid TOML"),
        ("replay = 10_000_000", "dqn", "replay: Input should be less"),
        ("pipe_reward = 1", "dqn", 'need values = "plain"'),
        ("cells = {distance = 99, height = 99, speed = 99}", "q-scratch", "the limit is"),
    ],
)
def test_faulty_settings_are_named(profile, folder, tmp_path, text, agent, message):
    (path := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        AgentFactory(
            AgentChoice.chosen(agent, False, False, None, 0, path), folder, profile
        ).settings()


def test_without_torch_the_dqn_prints_the_install_command_and_the_table_works(folder):
    def without_torch(*arguments):
        program = "import sys; sys.modules['torch'] = None; from bot.cli.app import main; main()"
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    for command in ("train", "run"):
        done = without_torch(command, "--agent", "dqn")
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "pip install torch" in done.stderr
    assert without_torch("evaluate", "--seeds", "1", "--cap", "1").returncode == 0

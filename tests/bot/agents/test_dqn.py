"""The parts of the DQN, against values worked out by hand."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.dqn.experience import Experience
from bot.agents.dqn.networks import build, set_weights
from bot.agents.dqn.replay import NONE, Batch, Replay
from bot.agents.dqn.update import Updater, epsilon, td_losses
from bot.agents.pixels import PRESSES, PixelObservation, PixelObserver
from bot.agents.settings import CLASSIC_DQN, DqnSettings
from bot.interface import Decision, Moment
from vision.perception.stack import DEPTH, SIDE
from vision.scene import Ending, Phase, Scene

DICE = np.random.default_rng(0)


def frame(shade):
    return np.full((SIDE, SIDE), shade, np.uint8)


def decision(shade, first=False, explored=False):
    pixels = PixelObservation(frame(shade), np.zeros(PRESSES, np.uint8), first)
    return Decision(bool(shade % 2), True, state=pixels, explored=explored)


def store_life(replay, shades, died, explored=()):
    """Each decision but a fatal one earns 1."""
    serial = NONE
    for shade in shades:
        serial = replay.add(decision(shade, shade == shades[0], shade in explored), serial, 1)
    if died:
        replay.died(serial, -10)


def samples(replay, n_steps):
    """By the newest shade: its stack, the return, the discount left, and the later shade."""
    batch = replay.sample(400, n_steps, 0.5, DICE)
    columns = batch.frames[:, 0, 0], batch.returns, batch.discounts, batch.later_frames[:, 0, 0, -1]
    return {row[0][-1]: row for row in zip(*(column.tolist() for column in columns), strict=True)}


def test_n_step_returns_stop_at_a_death_and_bootstrap_at_a_cut():
    replay = Replay(100)
    store_life(replay, [1, 2, 3], died=True)
    store_life(replay, [11, 12, 13], died=False)
    found = samples(replay, 2)
    assert found[1] == ([1, 1, 1, 1], 1.5, 0.25, 3)
    assert found[2][:3] == ([1, 1, 1, 2], 1 - 5, 0)
    assert found[3][:3] == ([1, 1, 2, 3], -10, 0)
    assert found[12] == ([11, 11, 11, 12], 1, 0.5, 13)
    assert 13 not in found


def test_a_return_does_not_run_on_through_a_random_action():
    replay = Replay(100)
    store_life(replay, [1, 2, 3, 4], died=True, explored=[3])
    assert samples(replay, 5)[1][1:] == (1.5, 0.25, 3)


@given(st.lists(st.integers(2, 30), min_size=1, max_size=8), st.integers(8, 40))
def test_a_sampled_stack_never_mixes_lives_or_overwritten_frames(lengths, capacity):
    replay, starts = Replay(capacity), np.cumsum([0, *lengths]).tolist()
    for start, length in zip(starts, lengths, strict=False):
        store_life(replay, range(start, start + length), died=True)
    for newest, (stack, *_) in samples(replay, 3).items():
        start = max(start for start in starts if start <= newest)
        assert stack == [max(start, newest - ago) for ago in reversed(range(DEPTH))]


def test_priorities_bias_the_draw_and_the_weights_undo_it():
    replay = Replay(100)
    store_life(replay, range(10), died=True)
    replay.rank(np.arange(10), np.float32([0.9] + [0.1] * 9))
    batch = replay.sample(2000, 1, 0.5, DICE)
    assert np.mean(batch.slots == 0) == pytest.approx(0.5, abs=0.04)
    assert np.mean(batch.weights * (batch.slots == 0)) == pytest.approx(0.1, abs=0.01)


def test_the_replay_stores_each_frame_once():
    held = sum(getattr(part, "nbytes", 0) for part in vars(Replay(1000)).values())
    assert 1 < held / (1000 * SIDE * SIDE) < 1.02


@pytest.mark.slow
@pytest.mark.parametrize(("double", "onward"), [(True, 2.0), (False, 5.0)])
def test_double_q_chooses_by_the_latest_weights_and_values_by_the_target(profile, double, onward):
    settings = CLASSIC_DQN.model_copy(update={"double": double, "loss": "l1"})
    updater = Updater(Checkpoint.new(settings, profile, 0))
    for network, values in ((updater.online, [1, 0]), (updater.target, [2, 5])):
        set_weights(network.layers[-1].state_dict().values(), np.float32([0] * 128 + values))
    seen = np.zeros((2, SIDE, SIDE, DEPTH), np.uint8), np.zeros((2, PRESSES), np.uint8)
    returns, discounts = np.float32([3, 3]), np.float32([0.5, 0.5])
    batch = Batch(
        *seen,
        np.int64([1, 1]),
        np.zeros((2, 2), np.float32),
        returns,
        discounts,
        *seen,
        np.ones(2, np.float32),
        None,
    )
    assert updater.update(batch)[0] == pytest.approx(3 + 0.5 * onward)


def test_advantage_learning_lowers_only_the_worse_actions_target(profile):
    settings = CLASSIC_DQN.model_copy(update={"advantage": 0.5, "loss": "l1"})
    seen = np.zeros((2, SIDE, SIDE, DEPTH), np.uint8), np.zeros((2, PRESSES), np.uint8)
    zeros, losses = np.zeros(2, np.float32), []
    for action in (0, 1):
        updater = Updater(Checkpoint.new(settings, profile, 0))
        set_weights(updater.online.layers[-1].state_dict().values(), np.float32([0] * 128 + [4, 0]))
        outcome = np.zeros((2, 2), np.float32), zeros, zeros, *seen, zeros + 1, None
        losses.append(updater.update(Batch(*seen, np.int64([action] * 2), *outcome))[0])
    assert losses == [4, 2]


def test_the_losses():
    taken, targets = torch.tensor([1.0, -3.0]), torch.tensor([0.0, 0.0])
    assert td_losses(taken, targets, CLASSIC_DQN).tolist() == [1, 9]
    assert td_losses(taken, targets, CLASSIC_DQN.model_copy(update={"loss": "l1"})).tolist() == [
        1,
        3,
    ]
    assert td_losses(torch.zeros(1), -torch.ones(1), DqnSettings()).item() == pytest.approx(
        math.log(2)
    )


def test_the_classic_network_and_schedule_are_the_published_ones():
    network, features, sides = build("classic"), torch.zeros(1, DEPTH, SIDE, SIDE), []
    for layer in network.layers:
        features = layer(features)
        if isinstance(layer, torch.nn.Conv2d | torch.nn.MaxPool2d):
            sides.append(features.shape[-1])
    assert (sides, features.shape) == ([20, 10, 8, 4, 2, 1], (1, 2))
    assert network.layers[4].weight.var().item() == pytest.approx(0.01, rel=0.05)
    shares = [epsilon(CLASSIC_DQN, updates) for updates in (0, 300_000, 600_000, 10**6)]
    assert shares == pytest.approx([0.6, 0.3, 0, 0])


def scene(tick, phase=Phase.PLAYING, score=0, **rest):
    return Scene(tick / 30, tick, phase, None, (), score, **rest)


def test_a_stack_holds_distinct_frames_at_a_steady_rate_and_is_cleared_between_lives():
    observer = PixelObserver(30, 1 / 60)

    def observe(tick, **rest):
        seen = observer.observe(scene(tick, **rest), lambda: frame(tick))
        return seen and (seen[0][0, 0].tolist(), seen[1].presses[:3].tolist())

    assert observe(10) == ([10] * 4, [0, 0, 0])
    observer.pressed(scene(10))
    assert (observe(11), observe(12, fresh=False)) == (None, None)
    assert observe(12) == ([10, 10, 10, 12], [1, 0, 0])
    assert observe(14) == ([10, 10, 12, 14], [0, 1, 0])
    assert observe(15, phase=Phase.DEAD) is None
    assert observe(90) == ([90] * 4, [0, 0, 0])


@pytest.mark.parametrize("died", [True, False])
def test_a_real_death_is_dated_back_and_a_life_lost_from_sight_is_no_death(profile, died):
    experience = Experience(CLASSIC_DQN, profile.physics)
    life = [Moment(scene(t, score=t // 50), decision(t, t == 0), None) for t in range(130)]
    end = scene(130, Phase.DEAD, 2, ending=Ending(2, died, 118, 120))
    experience.add([*life, Moment(end, Decision(), None)], None)
    batch = experience.replay.sample(3000, 1, 0.9, DICE)
    rewards = dict(zip(batch.frames[:, 0, 0, -1].tolist(), batch.returns.tolist(), strict=True))
    assert {tick: reward for tick, reward in rewards.items() if reward} == (
        {49: 1, 99: 1, 119: -1} if died else {}
    )
    assert sorted(rewards) == list(range(120 if died else 45))

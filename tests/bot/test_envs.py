"""One contract for both Gymnasium environments, and the examples in the docs."""

import json
import subprocess
import sys
import time

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from benchmarks.truth import lives_between
from bot.envs import SimulatorEnv
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile
from tests.marks import thorough
from tests.paths import ROOT

EXAMPLES = ROOT / "docs" / "examples"
OBSERVATIONS = pytest.mark.parametrize("observation", ["positions", "pixels"])


def keeps_the_contract(name, observation):
    """Returns the scores of two lives."""
    scores = []
    with gymnasium.make(name, observation=observation) as env:
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.unwrapped.step(0)
        env.reset(seed=0)
        with pytest.raises(ValueError, match="give 0 to glide"):
            env.unwrapped.step(2)
        # The first reset here comes in the middle of a life.
        for steered in (200 * (observation == "positions"), 0):
            (seen, info), rewards, terminated = env.reset(), [], False
            while not terminated:
                assert seen in env.observation_space
                flap = len(rewards) < steered and seen[1] + seen[3] / 30 > 0.25
                seen, reward, terminated, truncated, info = env.step(int(flap))
                rewards.append(reward)
                assert (type(terminated), truncated) == (bool, False)
            assert seen in env.observation_space
            assert sum(rewards) == pytest.approx(info["score"] + 0.1 * (len(rewards) - 1) - 1)
            scores.append(info["score"])
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
    env.close()
    return scores


def run_on(place, *arguments):
    """In a process of its own, since pynput keeps to the first display that it meets."""
    environment = place.environment | {"PYTHONPATH": str(EXAMPLES.parent.parent)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    scores = json.loads(done.stdout.splitlines()[-1].removeprefix("Live scores:"))
    return scores, [life.score for life in lives_between(place.truths(), 0, time.perf_counter())]


@OBSERVATIONS
@pytest.mark.filterwarnings("error")
def test_the_simulator(profile, observation):
    write_profile(profile, ProfileFolder.named("game").path / PROFILE_NAME)
    check_env(SimulatorEnv("game", observation), skip_render_check=True, skip_close_check=True)
    scores = keeps_the_contract("flappybot/Simulator-v0", observation)
    assert (scores[0] > 0, scores[1]) == (observation == "positions", 0)


@OBSERVATIONS
@pytest.mark.live
def test_the_live_window(calibrated, observation):
    scores, true_scores = run_on(calibrated[0], __file__, observation)
    assert true_scores[1:] == scores


@pytest.mark.live
@pytest.mark.parametrize("example", [["own_agent.py"], thorough(["stable_baselines.py", 80_000])])
def test_an_example_learns_in_the_simulator_and_passes_real_pipes(calibrated, example):
    scores, true_scores = run_on(calibrated[0], EXAMPLES / example[0], *example[1:])
    assert max(true_scores) >= max(scores) > 0


if __name__ == "__main__":
    print(keeps_the_contract("flappybot/Live-v0", sys.argv[1]))

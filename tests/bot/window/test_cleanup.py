"""A hard kill leaves no key down and nothing running."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from Xlib import X

from benchmarks.arena import ROOT
from benchmarks.bystander import Bystander
from bot.window.process_tree import ProcessTree, birth_of, end
from bot.window.processes import running, virtual_display
from tests.bot.window.test_buttons import until
from vision.picture import Rect

# A user's program, which has forked a worker and holds a press. Its game starts a second process,
# one that drops its environment and one that leaves the session, and the shell then exits.
PROGRAM = """if True:
    import os, subprocess, sys, time
    from bot.window.attach import Where, attached, opened
    from bot.window.processes import running, virtual_display
    from calibration.control.inputs import Control
    game = "for how in '' 'env -i' setsid; do $how sleep 60 >/dev/null & echo $!; done"
    with (
        opened(Where("flappy", in_program=True)) as found,
        attached(found) as rig,
        virtual_display(),
        running(game, shell=True, stdout=subprocess.PIPE) as shell,
    ):
        pids = shell.communicate()[0].decode().split()
        if not (worker := os.fork()):
            os.closerange(0, 3)
            time.sleep(60)
            os._exit(0)
        rig.guard.look_on()
        rig.next_frame()
        rig.guard.take_over(rig.camera.bounds)
        while not rig.press(Control(sys.argv[1]), 60):
            rig.next_frame()
        print(worker, *pids, flush=True)
        time.sleep(60)
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.live
@pytest.mark.parametrize(("control", "kill"), [("space", os.kill), ("click", os.killpg)])
def test_a_killed_program_leaves_nothing(tmp_path, control, kill):
    for name in ("bot", "json", "psutil"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    with virtual_display() as display, closing(Bystander(display)) as user:

        def held():
            keys = int.from_bytes(bytes(user.display.query_keymap()), "little").bit_count()
            return keys + bool(user.display.screen().root.query_pointer().mask & X.Button1Mask)

        user.open("flappy", Rect(0, 0, 300, 400))
        user.key("Shift_L", X.KeyPress)
        environment = os.environ | {"DISPLAY": display, "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-P", "-c", PROGRAM, control]
        with running(command, env=environment, cwd=tmp_path, stdout=subprocess.PIPE) as bot:
            worker, *started = map(psutil.Process, map(int, bot.stdout.readline().split()))
            started += [each for each in psutil.Process(bot.pid).children() if each != worker]
            assert [each.name() for each in started].count("Xvfb") == 1
            until(lambda: held() == 2)
            kill(bot.pid, signal.SIGKILL)
            assert bot.stdout.read() == b""
            until(lambda: not any(map(is_alive, started)))
            # The user's own key is left as it is.
            assert held() == 1


def test_a_process_that_only_has_the_leaders_id_is_spared():
    with running(["sleep", "60"]) as stranger:
        pid, born_s = birth_of(stranger.pid)
        end([ProcessTree("NO_SUCH_MARK", (pid, born_s - 1))])
        assert stranger.poll() is None
        end([ProcessTree("NO_SUCH_MARK", (pid, born_s))])
        assert stranger.poll() == -signal.SIGTERM

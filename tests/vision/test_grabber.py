from contextlib import closing

import pytest

from benchmarks.arena import managed_display
from vision.capture.grabber import Grabber
from vision.picture import Rect


@pytest.mark.live
def test_grabs_go_through_shared_memory_on_any_build_of_python(tmp_path, monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    with managed_display(tmp_path, window_manager=False) as display:
        monkeypatch.setenv("DISPLAY", display)
        with closing(Grabber()) as capture:
            assert capture.grab(Rect(0, 0, 90, 70)).shape == (70, 90, 4)
            assert capture._mss.performance_status == ["MIT-SHM is working correctly."]

"""Input needs evidence: live, in a browser with tabs and in windows that are no games."""

import pytest

from benchmarks.other_windows import inputs_from, other_window
from benchmarks.window_changes import sitting

pytestmark = pytest.mark.live


@pytest.mark.parametrize(("name", "command"), [("shell", "run"), ("mail", "Live-v0")])
def test_a_window_with_the_games_title_gets_no_input(tmp_path, name, command):
    with other_window(tmp_path, name) as place:
        assert inputs_from(place, command, stored=command == "Live-v0") == 0


def test_one_flap_starts_a_page_and_nothing_leaves_it_for_a_tab_or_a_menu(tmp_path):
    counts = sitting(
        tmp_path, ["tab by click"], ["tab by key", "address bar by key", "context menu"], 3
    )
    assert (counts["strays"], counts["foreign"]) == (0, 0)
    assert counts["resumed"] == counts["returns"] > 0
    assert min(counts["frames"], counts["presses"]) > 10


def test_a_timed_run_that_never_sees_a_game_fails_and_stores_nothing(tmp_path):
    with (
        other_window(tmp_path, "shell") as place,
        place.start("run", "--window", "flappy", "--duration", "1") as bot,
    ):
        _, messages = bot.communicate(timeout=60)
    assert (bot.returncode, "start a life and I will take over" in messages) == (1, True)
    assert "Nothing showed that the window is a game" in messages.splitlines()[-1]
    assert not (tmp_path / "home" / "profiles").exists()

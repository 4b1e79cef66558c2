import json
import shutil

import pytest
from support import FIXTURES, RACE, START, run, run_json

from barpoint.analysis.rollouts import rollout
from barpoint.app.cli import rollout_run

# The third play is dropped after two blocks.
PLAYS = ["--play", "13/11 24/23", "--play", "13/11 6/5", "--play", "6/3"]
OPENING = [START, "21", *PLAYS, "--truncate", 1, "--seed", 3]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rolled_out(*arguments):
    return run_json("rollout", *arguments, "--workers", 1)


@pytest.mark.parametrize("at", [0, 4])
def test_a_resumed_rollout_ends_as_an_unbroken_one_and_plays_nothing_twice(blocks, at):
    whole = rolled_out(*OPENING, "--trials", 400)
    expected = blocks.copy()
    blocks.clear()
    blocks.fail_at[at] = KeyboardInterrupt
    assert run("rollout", *OPENING, "--trials", 400, "--save", "saved", "--workers", 1).exit_code == 130
    assert rolled_out("--resume", "saved") == whole == rolled_out(*OPENING, "--resume", "saved")
    assert blocks == expected and whole[0]["plays"][-1]["trials"] == 216


@pytest.mark.parametrize("later", [["--trials", 330], ["--trials", 50], ["--trials", 330, "--no-stop"]])
def test_the_number_of_trials_may_change(later):
    rolled_out(*OPENING, "--trials", 230, "--save", "saved")
    assert rolled_out("--resume", "saved", *later) == rolled_out(*OPENING, *later)


def test_it_saves_as_it_goes(tmp_path, monkeypatch, a_block_a_task):
    sizes, play_blocks = [], rollout.play_blocks
    monkeypatch.setattr(rollout_run, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr("barpoint.analysis.rollouts.saved._MOST_TIME_SAVING", 10**6)
    monkeypatch.setattr(
        rollout, "play_blocks", lambda *task: sizes.append((tmp_path / "saved").stat().st_size) or play_blocks(*task)
    )
    rolled_out(RACE, "--cubeless", "--truncate", 1, "--trials", 300, "--save", "saved")
    assert 0 < sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--resume", "saved", "--seed", 0], "with --seed 3, so it cannot go on with --seed 0"),
        (["--resume", "saved", "--plies", 1], "with --plies 0"),
        (["--resume", "saved", "--effort", "quick"], "cannot go on with --plies 1"),
        ([*OPENING, "--effort", "deep"], "cannot be played at deep"),
        (["--resume", "saved", "--cubeless"], "with no --cubeless"),
        (["--resume", "saved", "--weights", FIXTURES / "format-1.safetensors"], "other weights"),
        (["--resume", "saved", START, 31], "something else"),
        (["--resume", "saved", START, 21, "--play", "6/3"], "other plays"),
        (["--resume", "saved", "--cube", 1], "keeps its positions"),
        (["--resume", "notes"], "is not a saved rollout"),
        (["--resume", "saved", "--save", "notes"], "--force"),
        ([*OPENING, "--save", "saved"], "go on with it by --resume"),
        (["saved"], "go on with it by --resume"),
        ([*OPENING, "--save", "no/folder"], "cannot write"),
        (["notes", "--save", "notes", "--force"], "is being read"),
    ],
)
def test_what_does_not_fit_is_refused_and_nothing_is_lost(tmp_path, arguments, reason):
    rolled_out(*OPENING, "--trials", 2, "--save", "saved")
    (tmp_path / "notes").write_text(START)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("rollout", *arguments, "--workers", 1)
    assert result.exit_code and reason in result.stderr and not result.stdout
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_it_still_shows_its_results_once_the_weights_have_changed(tmp_path):
    results = rolled_out(*OPENING, "--trials", 6, "--save", "saved", "--weights", FIXTURES / "format-3.safetensors")
    before = (tmp_path / "saved").read_bytes()
    assert rolled_out("--resume", "saved") == results
    longer = run("rollout", "--resume", "saved", "--trials", 500)
    assert longer.exit_code == 1 and "other weights, so it cannot go on; --resume alone shows" in longer.stderr
    assert (tmp_path / "saved").read_bytes() == before


def test_a_format_1_file_shows_its_results_but_gets_no_more_trials():
    shutil.copy(FIXTURES / "format-1-rollout.json", "saved")
    [result] = rolled_out("--resume", "saved")
    assert (result["trials"], result["equity"]) == (8, pytest.approx(0.009173, abs=1e-6))
    assert "an earlier barpoint" in run("rollout", "--resume", "saved", "--trials", 500).stderr


def test_a_format_2_file_shows_its_results():
    shutil.copy(FIXTURES / "format-2-rollout.json", "saved")
    [result] = rolled_out("--resume", "saved")
    assert (result["trials"], [play["move"] for play in result["plays"]]) == (4, ["8/5 6/5", "6/2"])


def test_the_file_may_be_laid_out_anew(tmp_path):
    results = rolled_out(*OPENING, "--trials", 2, "--save", saved := tmp_path / "saved")
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2))
    assert rolled_out("--resume", saved) == results


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"format_version":2', '"format_version":3', "of format 3"),
        ('"seed":3', '"seed":4', "checksum"),
        ('"plies":0', '"plies":9', "damaged"),
        ("[0,2,", "[0,3,", "wrong numbers"),
        ('"plays":["', f'"plays":["{START}","', "not its legal ones"),
        ('"drifts":[', '"drifts":[0,', "do not fit"),
        ("]]],", "", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, reason):
    rolled_out(*OPENING, "--trials", 2, "--save", saved := tmp_path / "saved")
    saved.write_text(saved.read_text().replace(old, new))
    assert reason in run("rollout", "--resume", saved).stderr

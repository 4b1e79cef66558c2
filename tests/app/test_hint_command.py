import doctest
import json
import os
import signal
import subprocess
import sys

import pytest
from support import BARPOINT, RACE, START, run, run_json, started

import barpoint.api


def test_the_json_contract():
    lines = f"{START} 31\n\n# a comment\n{RACE}\n4HPwATDgc/ABM\n{START}:QQkAAAAAAAAA\n"
    play, double, error, roll = run_json("hint", stdin=lines)
    assert (play["line"], play["id"], play["decision"]) == (1, f"{START}:cIkFAAAAAAAA", "play")
    best = play["plays"][0]
    assert (best["move"], best["position"], best["plies"]) == ("8/5 6/5", "sGfwATDgc/ABMA", 2)
    assert list(best["probabilities"]) == ["win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon"]
    assert (double["line"], double["decision"], double["cube"]["double"]) == (4, "double", True)
    assert double["equity"] == min(double["cube"]["double_take"], 1)
    assert error == {"line": 5, "error": "a Position ID has 14 characters; '4HPwATDgc/ABM' has 13"}
    assert roll["decision"] == "roll"


def test_top_0_lists_every_play_and_a_blocked_roll_lists_none():
    blocked = "XGID=------E-C----E-----bbbbbbA:0:0:1:31:0:0:0:0:10"
    opening, dance = run_json("hint", "--top", 0, "--plies", 0, stdin=f"{START} 31\n{blocked}")
    assert (len(opening["plays"]), dance["plays"]) == (16, [])


def test_bad_lines_do_not_stop_the_stream():
    long_match = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:40:10"
    lines = b"\n".join([b"x" * 200_000, b"\x80\x81", long_match.encode(), f"{START} 31".encode()])
    result = run("hint", "--plies", 0, stdin=lines)
    *errors, answer = result.stdout.splitlines()
    assert [line.split(":")[:2] for line in errors] == [["error", f" line {n}"] for n in (1, 2, 3)]
    assert "8/5 6/5" in answer and result.exit_code == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(encoding, newline):
    lines = newline.join([f"{START} 31", "", f"{START} 42", ""]).encode(encoding)
    replies = run_json("hint", "--plies", 0, stdin=lines)
    assert [(reply["line"], reply["plays"][0]["move"]) for reply in replies] == [(1, "8/5 6/5"), (3, "8/4 6/4")]


@pytest.mark.parametrize("ending", ["end of input", "closed pipe", "Ctrl-C"])
def test_a_lone_line_is_answered_at_once_and_the_process_ends_quietly(ending):
    with started("hint", "--json") as process:
        process.stdin.write(f"{START} 31\n")
        assert json.loads(process.stdout.readline())["line"] == 1
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        elif ending == "closed pipe":
            process.stdout.close()
            process.stdin.write(f"{START} 31\n")
        else:
            process.stdin.close()
        assert process.wait(30) == (130 if ending == "Ctrl-C" else 0)
        assert process.stderr.read() == ""


def test_the_locale_changes_nothing():
    def output(locale):
        return subprocess.check_output([*BARPOINT, "hint", START, "31"], env=os.environ | {"LC_ALL": locale})

    assert output("de_DE.UTF-8") == output("C")


@pytest.mark.parametrize("arguments", [["--help"], ["hint", "--help"], ["show", START]])
def test_help_and_show_do_not_import_torch(arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *BARPOINT[1:], *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0 and "click" in result.stderr and "torch" not in result.stderr


def test_show_converts_between_ids_even_without_the_xgid_label():
    [shown] = run_json("show", "-b---BE-B---eD---c-e----B-:1:-1:-1:52:4:2:0:7:10")
    assert shown["id"] == "sM/gATDgc/ABMA:AYHqACAAIAAE" and shown["pips"] == [167, 156]
    assert shown["xgid"] in run("show", shown["id"]).stdout


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ("--cube 2 --owner opponent", "1:-1:1:00:0:0:3:0"),
        ("--owner me --no-jacoby", "1:1:1:00:0:0:2:0"),
        ("--length 7 --score 4-2", "0:0:1:00:4:2:0:7"),
        ("--away 1-3 --crawford", "0:0:1:00:2:0:1:3"),
        ("3 1 --no-beavers", "0:0:1:31:0:0:1:0"),
    ],
)
def test_options_change_a_pasted_position(changes, fields):
    assert run_json("show", START, *changes.split())[0]["xgid"].endswith(f":{fields}:10")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ("--away 1-3", "Crawford"),
        ("--cube 2", "who owns"),
        ("--score 2-1", "match length"),
        ("--pleis 1", "No such"),
        ("xx", "dice"),
    ],
)
def test_unclear_changes_are_refused(changes, reason):
    result = run("hint", START, *changes.split())
    assert result.exit_code and reason in result.stderr


def test_the_cube_action_across_scores():
    rows = [line.split() for line in run("hint", RACE, "--scores", 4).stdout.splitlines() if "-away " in line[:8]]
    assert rows[0] == ["1-away", "-", "-", "-", "-"]
    assert (rows[1][2], rows[1][4]) == ("D/P", "N/T")


def test_the_python_api_example():
    assert doctest.testmod(barpoint.api) == (0, 3)

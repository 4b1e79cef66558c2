import doctest
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import (
    BARPOINT,
    FIXTURES,
    IS_WINDOWS,
    RACE,
    START,
    position_with,
    posix_only,
    press_ctrl_c,
    run,
    run_json,
    started,
)

import barpoint.api
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.output.hint_text import cube_verdict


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(encoding, newline):
    # In UTF-16 these characters hold the bytes of a line feed and a carriage return.
    lines = newline.join([f"{START} 31 # 上手不可", "", f"{START} 42", ""]).encode(encoding)
    replies = run_json("hint", "--plies", 0, stdin=lines)
    assert [(reply["line"], reply["plays"][0]["move"]) for reply in replies] == [(1, "8/5 6/5"), (3, "8/4 6/4")]


@pytest.mark.parametrize("ending", ["end of input", "closed pipe", "Ctrl-C"])
def test_a_lone_line_is_answered_at_once_and_the_process_ends_quietly(ending):
    with started("hint", "--json") as process:
        process.stdin.write(f"{START} 31\n")
        assert json.loads(process.stdout.readline())["line"] == 1
        if ending == "Ctrl-C":
            press_ctrl_c(process)
            if IS_WINDOWS:
                # There, Ctrl-C does not end a read from a pipe. It ends the program that feeds the pipe.
                process.stdin.close()
        elif ending == "closed pipe":
            process.stdout.close()
            process.stdin.write(f"{START} 31\n")
        else:
            process.stdin.close()
        assert process.wait(30) == (130 if ending == "Ctrl-C" else 0)
        assert process.stderr.read() == ""


@posix_only
def test_the_locale_changes_nothing(tmp_path):
    # Few machines have a locale installed with a decimal comma and another encoding, so this makes one.
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "made"]).returncode:
        pytest.skip("needs the sources of the locales")
    german = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "made"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    lines = f"{START} 31\nZoë\n".encode()
    output = subprocess.run([*BARPOINT, "hint", "--plies", "0"], input=lines, env=german, capture_output=True).stdout
    assert output == run("hint", "--plies", 0, stdin=lines).stdout_bytes and "Zoë".encode() in output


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


def test_the_best_play_across_scores():
    _, *rows, key, _ = run("hint", START, "31", "--scores", 2, "--plies", 0).stdout.splitlines()
    assert [row.split() for row in rows] == [["1", "Cr", "2"], ["1-away", "A", "A"], ["Cr", "A"], ["2-away", *"AAA"]]
    assert key == "A: 8/5 6/5"


def test_crawford_scores_follow_the_others_in_json_when_asked_for():
    plain, both = (run_json("hint", START, 43, "--scores", 4, *asked) for asked in ([], ["--crawford"]))
    assert len(plain) == 16 and [each["id"] for each in both[:16]] == [each["id"] for each in plain]
    positions = [read_position(each["id"]) for each in both[16:]]
    found = {(p.away(p.player), p.away(1 - p.player)): each for p, each in zip(positions, both[16:], strict=True)}
    assert all(position.crawford for position in positions) and len(found) == 6
    # Gammon-go.
    assert found[2, 1]["plays"][0]["move"] == "13/10 13/9"
    assert "cannot have been turned" in run("hint", START, 43, "--scores", "--crawford", "--owner", "me").stderr


@pytest.mark.parametrize("position", [RACE, "-b----E-C---eE---c-e----B-:0:0:1:00:0:0:3:0:10"])
def test_scores_may_come_before_the_position(position):
    assert len(run_json("hint", "--plies", 0, "--scores", position)) == 49


@pytest.mark.parametrize(
    ("size", "seat", "dice", "accept"),
    [(1, 1, None, False), (2, 1, None, True), (1, 1, (2, 1), False), (1, 0, None, True)],
)
def test_a_resignation_is_judged(size, seat, dice, accept):
    # The player on roll, in seat 1, cannot get off the gammon.
    position = position_with({13: 15}, {1: 2}, dice=dice, resignation=barpoint.api.Resignation(seat, size))
    asked = barpoint.api.gnubg_id(position)
    [reply] = run_json("hint", asked, "--plies", 0)
    assert reply == run_json("hint", "--plies", 0, stdin=asked)[0]
    assert (reply["id"], reply["decision"], reply.keys() & {"cube", "plays"}) == (asked, "resign", set())
    answer = reply["resignation"]
    assert (answer["accept"], answer["accepted"]) == (accept, size)
    assert answer["rejected"] == pytest.approx(2 if seat else -2, abs=0.1)
    for text in (run("hint", asked, "--plies", 0).stdout, run("hint", "--plies", 0, stdin=asked).stdout):
        assert f"{'Accept' if accept else 'Reject'} the resignation" in text


def test_a_resignation_is_read_as_gnubg_writes_it(gnubg):
    gnubg.ask(f"set gnubgid {RACE}:UQkAAAAAAAAE", "resign gammon")
    offered = re.search(r"Match ID +: (\S+)", gnubg.ask("show board"))[1]
    assert barpoint.api.read_position(f"{RACE}:{offered}").resignation == (1, 2)
    assert "Offered 4 points by resignation" in run("show", f"{RACE}:{offered}").stdout


def test_a_cube_at_its_limit_is_out_of_play():
    at_limit = "XGID=-b----E-C---eE---c-e----B-:3:1:1:00:0:0:0:0:3"
    [dead], [cubeless] = (run_json("hint", at_limit, "--plies", 0, *more) for more in ([], ["--cubeless"]))
    assert (dead["decision"], dead["equity"]) == ("roll", cubeless["equity"])


def test_a_double_that_is_passed_is_not_optional():
    assert cube_verdict(barpoint.api.CubeAction(no_double=1, double_take=3.9), redouble=False) == "Double, pass"
    assert cube_verdict(barpoint.api.CubeAction(0.5, 0.5), redouble=False) == "Optional double, take"


def test_a_position_may_come_in_a_file(tmp_path):
    (path := tmp_path / "position.sgf").write_text("(;FF[4]GM[6]RU[Jacoby];PL[B]DI[31])")
    assert run_json("show", path)[0]["id"] == f"{START}:cIkFAAAAAAAA"
    assert "not a single position" in run("show", FIXTURES / "short.mat").stderr


def test_show_writes_a_diagram_that_stands_alone(tmp_path):
    path = tmp_path / "board.svg"
    assert [run("show", START, "31", "--svg", path).exit_code for _ in range(2)] == [0, 0]
    drawing, names = ElementTree.parse(path), {"": "http://www.w3.org/2000/svg"}
    assert len(drawing.findall("circle", names)) == 30 and ".seat0" in drawing.findtext("style", namespaces=names)
    assert run("show", "--svg", START, "31").stdout == path.read_text()
    path.write_text("<svg>someone's drawing</svg>")
    assert run("show", START, "--svg", path).exit_code == 2 and "someone" in path.read_text()


def test_the_python_api_example():
    assert doctest.testmod(barpoint.api) == (0, 3)

"""The computer's turns, dice, rollouts and the socket."""

import re
import signal
import socket

import pexpect
import pytest
from support import BARPOINT, RACE, START, gnubg_script, posix_only, run, run_json, shell_script, started

from barpoint.protocol.ids.fibs import board_line
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_file

QUICK_PLAYERS = [f"set player both {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]
NEWS = re.compile(
    r"\w+ (?:moves|rolls|doubles|accepts|refuses|offers|declines|wins|cannot|has won)\b.*|It.*turn.*|Enter dice"
)
NAMES = ["set defaultnames gnubg me", "set player 1 name me"]


def bearoff(bottom, top, turn, dice="00", rules="0:0"):
    board = ["-"] * 26
    for point, count in bottom.items():
        board[point] = chr(ord("A") - 1 + count)
    for point, count in top.items():
        board[25 - point] = chr(ord("a") - 1 + count)
    return f"set xgid {''.join(board)}:0:0:{turn}:{dice}:0:0:{rules}:10"


# Each answer is forced or exact, so that the engines cannot differ.
GAMES = {
    "waits for play": [bearoff({6: 1}, {1: 1}, -1, "21"), "roll", "play", "play"],
    "doubles": [bearoff({1: 1}, {5: 1}, -1), "play", "drop"],
    "takes": [bearoff({6: 1, 5: 1}, {1: 1}, 1), "double"],
    "beavers": [bearoff({6: 1, 5: 1}, {1: 1}, 1, rules="2:0"), "double", "take"],
    "drops": [bearoff({1: 1}, {1: 1}, 1, rules="0:3"), "double"],
    "resigns once": [bearoff({1: 1}, {6: 9}, -1, "21"), "play", "decline", "roll", "move"],
    "resigns": [bearoff({1: 1}, {6: 9}, -1), "play", "accept"],
    "weighs resignations": [bearoff({13: 15}, {1: 1}, 1), "resign normal", "resign normal", "resign gammon"],
    "wins the match": [bearoff({6: 1}, {1: 1}, -1, rules="0:1"), "play", "new game"],
    "forced moves": ["set automatic move on", bearoff({1: 1}, {1: 1}, 1), "roll"],
    "manual dice": [
        "set rng manual",
        "set player 0 human",
        "new game",
        "2 2",
        "x",
        "13",
        "8/5 6/5",
        "roll",
        "6-5",
        "24/13",
    ],
}


@pytest.mark.parametrize("name", GAMES)
def test_a_game_goes_as_it_does_in_gnubg(name):
    script = [*NAMES, "set seed 3", "set automatic game off", "set confirm default no", *GAMES[name]]
    ours, theirs = (NEWS.findall(play(script).replace(")", ")\n")) for play in (shell_script, gnubg_script))
    # When the game is lost anyway, any play will do.
    assert [re.sub("moves 6/.*", "", line) for line in ours] == [re.sub("moves 6/.*", "", line) for line in theirs]
    assert ours


def test_two_computers_play_out_a_match_that_gnubg_accepts(tmp_path):
    saved = tmp_path / "match.sgf"
    output = shell_script(
        [*NAMES, *QUICK_PLAYERS, "set seed 1", "set player 1 gnubg", "new match 3", f"save match {saved}"]
    )
    [replayed] = import_file(saved)
    assert replayed.problems == [] and replayed.match.games[-1].next_game() is None
    score = re.findall(r"is: gnubg \d+, me \d+", output)[-1]
    assert "has won the match" in output and score in gnubg_script([f"load match {saved}", "show score"])


def test_a_command_file_leaves_the_computer_to_wait_for_play(tmp_path):
    script = [*QUICK_PLAYERS, f"set gnubgid {START}:cIkFAAAAAAAA", "8/5 6/5", "show turn", "play", "show turn"]
    (tmp_path / "commands").write_text("\n".join([*NAMES, *script]))
    assert re.findall(r"(\w+) in on", run("shell", "-c", tmp_path / "commands").output) == ["gnubg", "me"]


def test_a_refused_roll_uses_no_dice():
    def rolls(*refused):
        script = ["set seed 5", "set player 0 human", "new game", *refused, "set turn 0", "roll", "show dice"]
        return shell_script(script).splitlines()[-1]

    assert "has rolled" in rolls() == rolls("roll", "roll")


@pytest.mark.parametrize("cubeful", ["on", "off"])
def test_a_rollout_is_barpoints_own(cubeful):
    settings = ["trials 36", "seed 4", "truncation enable on", "truncation plies 3", f"cubeful {cubeful}"]
    script = [f"set gnubgid {RACE}:cAkAAAAAAAAE", "set output digits 6", *(f"set rollout {each}" for each in settings)]
    means, errors = re.search(r"Current Position:\n(.*)\n \[(.*)\]", shell_script([*script, "rollout"])).groups()
    options = ["--trials", 36, "--seed", 4, "--truncate", 3, "--workers", 1, *["--cubeless"] * (cubeful == "off")]
    [expected] = run_json("rollout", f"{RACE}:cAkAAAAAAAAE", *options)
    cube = expected.get("cube", {})
    wanted = cube.get("no_double", expected["equity"]), cube.get("no_double_standard_error", expected["standard_error"])
    assert (float(means.split()[-1]), float(errors.split()[-1])) == pytest.approx(wanted, abs=1e-5)
    assert float(means.split()[0]) == pytest.approx(expected["probabilities"]["win"], abs=1e-5)


def test_a_rollout_stops_once_it_is_exact_enough():
    settings = [
        "trials 300",
        "limit enable on",
        "limit minimumgames 10",
        "limit maxerror 0.5",
        "truncation en on",
        "trun pl 1",
    ]
    output = shell_script([f"set gnubgid {RACE}", *(f"set rollout {each}" for each in settings), "rollout"])
    assert 10 <= int(re.search(r"\n(\d+) games, ", output)[1]) < 300


def ask(port, request):
    client = socket.create_connection(("127.0.0.1", port), timeout=30)
    client.sendall(f"{request}\n".encode())
    return client, client.makefile().readline()


@posix_only
def test_on_a_terminal_ctrl_c_stops_the_socket_and_keeps_the_shell():
    with pexpect.spawn(BARPOINT[0], [*BARPOINT[1:], "shell"], encoding="utf-8", timeout=60) as shell:
        shell.expect_exact("(No game) ")
        shell.sendline("external :0")
        shell.expect(r"Waiting for a connection from localhost:(\d+)\.\.\.")
        client, reply = ask(int(shell.match[1]), board_line(read_position(f"{START} 31"), ("a", "b")))
        with client:
            shell.sendintr()
            assert (reply, client.recv(1)) == ("8/5 6/5 \n", b"")
        for line, answer in [
            (r"set prompt [\s \c]", "[0:0 No game]"),
            (f"set gnubgid {START}", "[0:0 167:167]"),
            ("quit", "Are you sure you want to discard the current match?"),
            ("n", "[0:0 167:167]"),
        ]:
            shell.sendline(line)
            shell.expect_exact(answer)
        shell.kill(signal.SIGTERM)
        shell.expect(pexpect.EOF)
        assert "Traceback" not in shell.before


def test_a_port_in_use_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on" in shell_script([f"external localhost:{taken.getsockname()[1]}"])


def test_replies_come_while_the_pipe_is_open():
    with started("shell") as shell:
        shell.stdin.write("show score\n")
        assert any("The score" in line for line in shell.stdout)
        shell.stdin.close()
        assert shell.wait(30) == 0

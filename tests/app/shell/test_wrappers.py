"""What public wrappers send, and barpoint must answer as gnubg does."""

import ast
import contextlib
import re
import socket
import subprocess

from support import BARPOINT, FIXTURES, START, gnubg_script, posix_only, shell_script, started

from barpoint.bench.players.gnubg import FLAGS, clean_environment, find_gnubg
from barpoint.protocol.ids.fibs import board_line
from barpoint.protocol.ids.pasted import read_position

BY_HAND = ["set player 0 human", "set automatic game off", "set automatic roll off"]
SCRIPT = f"""
found = []
for command in {BY_HAND} + ["new session"]:
    gnubg.command(command)
for winner in (1, 0):
    found.append(gnubg.match()["match-info"]["result"])
    for command in ("new game", "set turn %d" % (1 - winner), "resign 1", "agree"):
        gnubg.command(command)
found.append(gnubg.match()["match-info"]["result"])
gnubg.command("new game")
gnubg.command("set cube use off")
cube = gnubg.cubeinfo(1, -1, 1, 0, (3, 4), 0)
found.append(cube)
for board in (gnubg.positionfromid("{START}"), tuple((0,) * 5 + (count,) + (0,) * 19 for count in (9, 6))):
    found.append(gnubg.cfevaluate(board, cube, gnubg.evalcontext(1, 0))[4:])
try:
    gnubg.cubeinfo(1, -1, 0, 5, (7, 0), 0, 0)
except Exception as error:
    found.append(type(error) is not ZeroDivisionError)
print("RESULT", found)
"""


def test_scripts_get_gnubgs_results_and_cubes(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    results = []
    for program in ([*BARPOINT, "shell"], [find_gnubg(), *FLAGS]):
        done = subprocess.run([*program, "-p", script], env=clean_environment(tmp_path), capture_output=True, text=True)
        results.append(ast.literal_eval(re.search("RESULT (.*)", done.stdout)[1]))
    assert results[0] == results[1] and results[0][:3] == [0, 1, -1] and results[0][-2:] == [(1, "Double, pass"), True]


def test_dice_come_from_a_file_and_a_roll_is_saved(tmp_path):
    (tmp_path / "dice").write_text("3 1\nthen 6,5 and 2")
    stories = []
    for name, play in (("ours", shell_script), ("theirs", gnubg_script)):
        moves = [f"set rng file {tmp_path}/dice", "new game", "8/5 6/5", "roll", "24/13", "roll"]
        output = play([*BY_HAND, *moves, f"save match {tmp_path}/{name}"])
        stories.append([re.findall(r"Rewinding|Position ID: \S+", output)[-2:], "Rewinding" in output])
    for load, name in ((shell_script, "ours"), (shell_script, "theirs"), (gnubg_script, "ours")):
        assert "Rolled 32" in load([*BY_HAND, f"load match {tmp_path}/{name}"])
    assert stories[0] == stories[1] and stories[0][1]


def test_luck_can_be_left_out_of_an_analysis():
    settings = [f"set analysis {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]
    script = [*settings, "set analysis luck off", f"import mat {FIXTURES / 'short.mat'}", "analyse match"]
    ours, theirs = (play([*script, "show statistics match"]) for play in (shell_script, gnubg_script))
    labels = [
        [line[:40].strip() for line in text.partition("Chequerplay st")[2].strip().splitlines()]
        for text in (ours, theirs)
    ]
    assert labels[0] == labels[1] != [] and "Dice rolls will not be analysed." in ours


@posix_only
def test_a_unix_socket_answers_and_is_removed(tmp_path):
    with started("shell", cwd=tmp_path) as shell, contextlib.chdir(tmp_path):
        shell.stdin.write("external ./bot\n")
        assert any("Waiting for a connection" in line for line in shell.stdout)
        assert "cannot listen on" in shell_script(["external ./bot"])
        with socket.socket(socket.AF_UNIX) as client:
            client.connect("bot")
            client.sendall(f"{board_line(read_position(f'{START} 31'), ('a', 'b'))}\n".encode())
            assert client.makefile().readline() == "8/5 6/5 \n"
        shell.terminate()
        shell.wait(30)
    assert list(tmp_path.iterdir()) == []

"""What Windows and Intel Macs lack is hidden from a process, which must then do the same work."""

import json
import subprocess
import sys

import pytest
from support import FIXTURES, START, posix_only, run_json

pytestmark = posix_only

# A module that is None in sys.modules cannot be imported. pexpect makes `spawn` only if the platform is not Windows,
# and psutil loads the code for the real platform.
BARE_BARPOINT = """
import os, signal, subprocess, sys
import pexpect, psutil
del pexpect.spawn, os.sched_getaffinity, os.fork, signal.pthread_sigmask, signal.SIGHUP, signal.SIGPIPE
sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "pty", "tty", "pwd", "grp", "torch"]))
from barpoint.app.cli.main import main
import barpoint.bench.speed.hints
main()
"""


def run_bare(*arguments):
    command = [sys.executable, "-c", BARE_BARPOINT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("arguments", "figure"),
    [
        (["hint", START, "52"], "equity"),
        (["analyse", FIXTURES / "short.mat", "--plies", 0, "--workers", 1], "length"),
        (["rollout", START, "--trials", 36, "--truncate", 1, "--workers", 1], "equity"),
        (["match", "--games", 2, "--plies", 0, "--no-luck"], "games"),
    ],
)
def test_a_command_needs_neither_posix_nor_torch(arguments, figure):
    bare = run_bare(*arguments, "--json")
    assert bare.returncode == 0, bare.stderr
    assert json.loads(bare.stdout)[figure] == pytest.approx(run_json(*arguments)[0][figure], abs=0.005)


def test_training_says_that_it_needs_torch(tmp_path):
    assert run_bare("train", "--out", tmp_path).stderr == "Error: this command needs torch, which is not installed\n"

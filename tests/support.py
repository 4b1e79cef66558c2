"""Helpers that several test modules use."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner

from barpoint.app.cli.main import barpoint
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players import gnubg
from barpoint.bench.players.players import RandomPlayer
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation import inference, libraries
from barpoint.engine.rules.board import make_board
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position

BARPOINT = [sys.executable, "-m", "barpoint.app.cli.main"]
ROOT = Path(__file__).parent.parent
FIXTURES = Path(__file__).parent / "fixtures"
START = "4HPwATDgc/ABMA"
RACE = "2HtmBAC492wAAA"
IS_WINDOWS = sys.platform == "win32"

command_line = subprocess.list2cmdline if IS_WINDOWS else shlex.join
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="needs POSIX")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="needs Windows: run scripts/test-windows")

_CTRL_C_ON_WINDOWS = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def in_library(library):
    """A context in which the networks run in that library, whether or not torch is loaded."""
    return mock.patch.object(inference, "current_library", lambda: library)


def unrounded():
    """A context without the rounding to bfloat16, to compare with other floating-point arithmetic."""
    return in_library(libraries.Library(*[libraries.NUMPY.precise] * 3))


def run(*arguments, stdin=None):
    """Runs a command in this process. An exception that would be a traceback fails the test."""
    return CliRunner().invoke(barpoint, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def run_json(*arguments, stdin=None):
    return [json.loads(line) for line in run(*arguments, "--json", stdin=stdin).stdout.splitlines()]


@contextmanager
def started(*arguments, program=BARPOINT, **options):
    """Runs a command as a process, with pipes, and with a console or a session of its own."""
    options |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options |= {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
    with subprocess.Popen([*program, *map(str, arguments)], encoding="utf-8", bufsize=1, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def ask_to_end(process):
    """On Windows, `terminate` would not let it tidy up."""
    (press_ctrl_c if IS_WINDOWS else subprocess.Popen.terminate)(process)


def press_ctrl_c(process):
    """As at a terminal, it goes to a process that was `started` and to its children."""
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", _CTRL_C_ON_WINDOWS, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def shell_script(commands):
    """The twin of `gnubg_script`."""
    return run("shell", stdin="\n".join(commands) + "\n").output


def gnubg_script(commands, timeout=300):
    with tempfile.TemporaryDirectory() as home:
        return subprocess.run(
            [gnubg.find_gnubg(), *gnubg.FLAGS],
            input="\n".join(commands) + "\n",
            env=gnubg.clean_environment(home),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        ).stdout


def position_with(mover, opponent, **fields):
    return Position(make_board(mover, opponent).tobytes(), **{"jacoby": False, "beavers": False} | fields).check()


def played_positions():
    """From games that barpoint once played against itself. They are frozen, so that new weights change no test."""
    ids = (FIXTURES / "positions.txt").read_text().split()
    return [replace(read_position(text), beavers=False) for text in ids]


def random_games(count, seed):
    players = RandomPlayer(seed), RandomPlayer(seed + 1)
    return [contest.game for contest in Runner(players, Conditions(count, seed), None).play()]


def cramped_positions(count, seed):
    """Few free points, checkers on the bar and bear-offs with contact, where the rules have their corners."""
    rng, found = np.random.default_rng(seed), []
    while len(found) < count:
        opponent = dict.fromkeys(rng.choice(np.arange(1, 25), rng.integers(1, 8), replace=False).tolist(), 2)
        if rng.random() < 0.5:
            opponent = dict.fromkeys(range(start := int(rng.integers(1, 19)), start + int(rng.integers(4, 7))), 2)
        for point in rng.integers(1, 26, min(15 - 2 * len(opponent), 3)).tolist():
            opponent[point] = opponent.get(point, 0) + 1
        free = [point for point in range(1, rng.choice([7, 9, 26])) if point == 25 or 25 - point not in opponent]
        if not free:
            continue
        stacks = rng.choice(free, rng.integers(1, 6))
        points, counts = np.unique(rng.choice(stacks, rng.integers(1, 16)), return_counts=True)
        dice = tuple(sorted(rng.integers(1, 7, 2).tolist(), reverse=True))
        try:
            found.append(position_with(dict(zip(points.tolist(), counts.tolist(), strict=True)), opponent, dice=dice))
        except InputError:
            continue
    return found

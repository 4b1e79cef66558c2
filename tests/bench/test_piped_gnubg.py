"""On Windows pexpect has no `spawn`, and gnubg is driven over pipes."""

import os
import signal

import pexpect
import pytest
from support import START, run_json

from barpoint.bench.players.gnubg import GnubgPool
from barpoint.bench.players.levels import LEVELS

EXPERT_GAMES = ("match", "--games", 2, "--plies", 0, "--level", "expert", "--cube", "--seed", 1, "--no-luck")


def test_pipes_give_the_same_games_as_a_terminal(monkeypatch):
    [on_a_terminal] = run_json(*EXPERT_GAMES)
    monkeypatch.delattr(pexpect, "spawn")
    assert run_json(*EXPERT_GAMES) == [on_a_terminal] and on_a_terminal["games"] == 2


def test_a_piped_gnubg_that_dies_is_restarted_and_none_is_left(monkeypatch):
    monkeypatch.delattr(pexpect, "spawn")
    with GnubgPool(1, LEVELS["expert"].commands(cubeful=False)) as pool:
        os.kill(pool.pids[0], signal.SIGKILL)
        [reply] = pool.ask([[f"set gnubgid {START}:cIkFAAAAAAAA", "hint 1"]])
        assert "8/5 6/5" in reply and pool.restarts == 1
    with pytest.raises(ProcessLookupError):
        os.kill(pool.pids[0], 0)

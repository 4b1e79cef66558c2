"""On Windows pexpect has no `spawn`, and gnubg is driven over pipes."""

import pexpect
import psutil
from support import START, run_json

from barpoint.bench.players.gnubg import GnubgPool
from barpoint.bench.players.levels import LEVELS

EXPERT_GAMES = ("match", "--games", 2, "--plies", 0, "--level", "expert", "--cube", "--seed", 1, "--no-luck")


def test_pipes_give_the_same_games_as_a_terminal(monkeypatch):
    [on_a_terminal] = run_json(*EXPERT_GAMES)
    monkeypatch.delattr(pexpect, "spawn", raising=False)
    assert run_json(*EXPERT_GAMES) == [on_a_terminal] and on_a_terminal["games"] == 2


def test_a_piped_gnubg_that_dies_is_restarted_and_none_is_left(monkeypatch):
    monkeypatch.delattr(pexpect, "spawn", raising=False)
    with GnubgPool(1, LEVELS["expert"].commands(cubeful=False)) as pool:
        psutil.Process(pool.pids[0]).kill()
        [reply] = pool.ask([[f"set gnubgid {START}:cIkFAAAAAAAA", "hint 1"]])
        assert "8/5 6/5" in reply and pool.restarts == 1
    assert not psutil.pid_exists(pool.pids[0])

"""UBGI v0.1's options, rules and limits."""

import pytest
from support import START

from barpoint.engine.effort import DEEPEST, at_plies
from barpoint.protocol.ubgi import UbgiSession


def replies(engine, *lines, effort=None):
    session = UbgiSession(engine, effort or at_plies(0))
    return [reply for line in lines for reply in session.replies(line)]


@pytest.fixture
def asked(engine, monkeypatch):
    """What the engine is asked: a position, an effort's name, and whether it plays cubeless."""
    found, choose = [], engine.choose

    def noting(positions, effort, cubeless=False):
        found.append((positions[0], effort.name, cubeless))
        return choose(positions, at_plies(0), cubeless)

    monkeypatch.setattr(engine, "choose", noting)
    return found


def test_options_and_rules_reach_the_search(engine, asked):
    lines = ["setoption name Deterministic value true", "setoption name EvalMode value cubeful"]
    lines += ["newsession type money jacoby off", "dice 3 1", "go", "setoption name EvalMode value cubeless"]
    for rule in ("on", "off"):
        lines += [f"newsession type match length 7 crawford {rule}", "setscore p0 6 p1 2", "dice 3 1", "go"]
    assert replies(engine, *lines) == ["bestmove 8/5 6/5"] * 3
    found = [(position.jacoby, position.crawford, cubeless) for position, _, cubeless in asked]
    assert found == [(False, False, False), (False, True, True), (False, False, True)]


@pytest.mark.parametrize(
    ("limits", "effort"),
    [
        ("movetime 100", "2-ply"),
        ("movetime 1", "0-ply"),
        ("movetime 60000", "deepest"),
        ("nodes 500 depth 4", "1-ply"),
        ("trials 200", "deep"),
        ("depth 2 movetime 9000 trials 0", "1-ply"),
    ],
)
def test_limits_lower_the_effort(engine, asked, limits, effort):
    replies(engine, f"position gnubgid {START}", "dice 3 1", f"go role chequer {limits}", effort=DEEPEST)
    assert [name for _, name, _ in asked] == [effort]


@pytest.mark.parametrize("line", ["go movetime soon", "setoption name EvalMode value deep", "newsession money jacoby"])
def test_bad_values_are_refused(engine, line):
    assert replies(engine, "newgame", "dice 3 1", line)[0].startswith("error bad_value")

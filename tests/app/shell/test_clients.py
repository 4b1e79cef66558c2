"""Public wrappers, unchanged, must get from barpoint what they get from gnubg, up to the engines' opinions."""

import os
import shutil
import sysconfig

import pytest
from ankigammon.analysis import generate_move_score_matrix, generate_score_matrix
from ankigammon.utils.gnubg_analyzer import GNUBGAnalyzer
from support import FIXTURES, gnubg_script
from xgid2anki.analyze_positions import run_gnubg_batch
from xgid2anki.parse_gnubg_eval import parse_gnubg_eval

from barpoint.bench.players.gnubg import find_gnubg

# The learned cube and gnubg's formula differ by about 0.1 on a redouble in a match.
OPINION = 0.15
OPENING = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"
TOP_PLAYERS_ROLL = "XGID=-b----E-C---eE---c-e----B-:1:-1:-1:61:4:2:0:7:10"
# In these bear-offs both engines are exact.
DOUBLE = "XGID=--A--A------------------a-:0:0:1:00:0:0:3:0:10"
TAKE = "XGID=-A------------------a--a--:1:-1:-1:D:1:0:0:7:10"
BLOCKED = "XGID=------E-C----E-----bbbbbbA:0:0:1:31:0:0:0:0:10"
CRAWFORD = "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:4:0:1:5:10"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """barpoint's, then gnubg's."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("LANGUAGE", raising=False)
    return shutil.which("barpoint-gnubg", path=sysconfig.get_path("scripts")), find_gnubg()


@pytest.fixture
def analyzers(programs):
    return [GNUBGAnalyzer(program, analysis_ply=0) for program in programs]


def best(decision):
    return min(decision.candidate_moves, key=lambda move: move.rank)


@pytest.mark.parametrize("xgid", [OPENING, TOP_PLAYERS_ROLL, DOUBLE, TAKE, BLOCKED, CRAWFORD])
def test_ankigammon_positions(analyzers, xgid):
    def analysed(analyzer):
        output, kind = analyzer.analyze_position(xgid)
        return analyzer.parse_analysis(output, xgid, kind)

    ours, theirs = map(analysed, analyzers)
    assert (len(ours.candidate_moves), best(ours).notation) == (len(theirs.candidate_moves), best(theirs).notation)
    assert best(ours).equity == pytest.approx(best(theirs).equity, abs=OPINION)
    assert ours.player_win_pct == pytest.approx(theirs.player_win_pct, abs=3)


def test_ankigammon_score_matrices(analyzers):
    ours, theirs = (
        [c for row in generate_score_matrix(DOUBLE, 3, a, use_parallel=False)[0] for c in row] for a in analyzers
    )
    assert len(ours) == 4 and [cell.best_action for cell in ours] == [cell.best_action for cell in theirs]
    ours, theirs = (
        [column.top_moves[0].notation for column in generate_move_score_matrix(OPENING, a)] for a in analyzers
    )
    assert ours == theirs and ours


def summary(decisions):
    """Every play, and the cube errors that are too large to be a matter of opinion."""
    return [
        (decision.xgid, decision.move_number, [move.notation for move in decision.candidate_moves if move.was_played])
        for decision in decisions
        if decision.dice or max(decision.cube_error or 0, decision.take_error or 0) > 0.4
    ]


@pytest.mark.parametrize("suffix", ["mat", "sgf"])
def test_ankigammon_matches(analyzers, tmp_path, suffix):
    shutil.copy(FIXTURES / "short.mat", tmp_path / "a match.mat")
    gnubg_script([f'import mat "{tmp_path}/a match.mat"', f'save match "{tmp_path}/a match.sgf"'])
    ours, theirs = (analyzer.analyze_match_file(str(tmp_path / f"a match.{suffix}")) for analyzer in analyzers)
    assert summary(ours) == summary(theirs) and len(summary(ours)) == 12
    assert len(ours[0].candidate_moves) == 8
    our_plays, their_plays = ([best(each).equity for each in decisions if each.dice] for decisions in (ours, theirs))
    assert our_plays == pytest.approx(their_plays, abs=OPINION)
    assert sum(abs(a - b) for a, b in zip(our_plays, their_plays, strict=True)) < len(our_plays) * OPINION / 2


def test_ankigammon_saved_position(analyzers, tmp_path):
    gnubg_script([f"set xgid {TOP_PLAYERS_ROLL}", f"save position {tmp_path}/position.sgf"])
    [ours], [theirs] = (analyzer.analyze_match_file(str(tmp_path / "position.sgf")) for analyzer in analyzers)
    assert (ours.xgid, best(ours).notation) == (theirs.xgid, best(theirs).notation)


def test_xgid2anki(programs, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def cards(program):
        (tmp_path / "gnubg").unlink(missing_ok=True)
        (tmp_path / "gnubg").symlink_to(program)
        status, analysis, *_ = run_gnubg_batch(list(enumerate([OPENING, TOP_PLAYERS_ROLL, DOUBLE, TAKE])), 1, 1)
        assert status == 0
        return parse_gnubg_eval(analysis)

    for ours, theirs in zip(*map(cards, programs), strict=True):
        our_plays, their_plays = ours.pop("moves", []), theirs.pop("moves", [])
        assert len(our_plays) == len(their_plays)
        if their_plays:
            assert our_plays[0] == {
                "move": their_plays[0]["move"],
                "emg": pytest.approx(their_plays[0]["emg"], abs=OPINION),
            }
        assert ours == {key: pytest.approx(value, abs=OPINION) for key, value in theirs.items()}

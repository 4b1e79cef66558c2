"""A user's network under the engine."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import FIXTURES, RACE, ROOT, START, position_with

from barpoint.api import Engine, InputError, Position, board_array, legal_plays, read_matches, read_position
from barpoint.engine.evaluation import weights
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_DICE

LATE = position_with({8: 1, 6: 1, 4: 1}, {20: 1, 5: 2}, dice=(2, 1))


def by_pips(boards):
    """Unlike barpoint's networks, and with no gammons."""
    lead = np.maximum(-boards, 0) @ np.arange(25, -1, -1) - np.maximum(boards, 0) @ np.arange(26) + 4
    return np.outer(1 / (1 + np.exp(-lead / 12)), [1, 0, 0, 0, 0])


def constant(*values):
    return lambda boards: np.tile(values, (len(boards), 1))


def full_width(position, plies):
    """The cubeless equity before the roll, by plain recursion."""
    if not plies:
        return 2 * by_pips(board_array([position]))[0, 0] - 1
    best = []
    for dice in ROLL_DICE:
        results = [play.position for play in legal_plays(replace(position, dice=dice))]
        results = results or [position.with_on_roll(1 - position.player)]
        chosen = min(results, key=lambda result: full_width(result, 0))
        best.append(-full_width(chosen, plies - 1))
    return EXACT_ROLL_CHANCES @ best


def test_the_search_is_the_plain_recursion_over_the_function():
    position = position_with({24: 1, 18: 1}, {22: 1, 13: 1}, jacoby=False)
    engine = Engine(evaluator=by_pips)
    for plies in (0, 1):
        [equity] = engine.evaluate(board_array([position]), plies, cubeless=True).equities
        assert equity == pytest.approx(full_width(position, plies), abs=1e-5)


def test_no_play_is_pruned_and_no_roll_left_out():
    asked = set()

    def recording(boards):
        asked.update(map(bytes, boards))
        return by_pips(boards)

    [play] = Engine(evaluator=recording).hint(f"{START} 65", effort="quick", top=1, plays=["24/13"]).plays[-1:]
    after = replace(Position(play.board), player=0)
    replies = [reply.position for dice in ROLL_DICE for reply in legal_plays(replace(after, dice=dice))]
    assert len(replies) > 300 and set(map(bytes, board_array(replies))) <= asked


def test_everything_works_without_barpoints_weights(monkeypatch):
    monkeypatch.setattr(weights, "safe_open", None)
    engine = Engine(evaluator=by_pips, threads=2)
    deep, rollout = engine.hint(LATE, effort="deep"), engine.rollout(f"{RACE} 21", 36, top=2, truncate=3)
    assert deep.plays and deep.confidence is None and rollout.confidence is None
    assert all(choice.trials == 36 and choice.probabilities.win_gammon == 0 for choice in rollout.choices)
    assert len(engine.explain(LATE).rolls) == 21
    report = engine.analyse(read_matches(FIXTURES / "short.mat")[0], plies=0)
    assert report.verdicts and all(verdict.hint.probabilities.win_gammon == 0 for verdict in report.verdicts)
    with pytest.raises(InputError, match="skill"):
        engine.hint(LATE, skill=10)


def test_a_match_gets_no_second_look():
    game = b"1 point match\nGame 1\nA : 0   B : 0\n1) 31: 24/20\n"
    [verdict] = Engine(evaluator=by_pips).analyse(read_matches(game)[0]).verdicts
    assert verdict.hint.effort == "2-ply"


@pytest.mark.parametrize(("win", "takes"), [(0.77, True), (0.79, False)])
def test_the_cube_is_janowskis(win, takes):
    """Without gammons and at an efficiency of 0.68, his take point is 0.5 / (2 + 0.34), or 21.4%."""
    cube = Engine(evaluator=constant(win, 0, 0, 0, 0)).hint(Position(jacoby=False), 0).cube
    assert cube.double and cube.take == takes


def test_what_the_rules_exclude_and_small_slips_are_put_right():
    engine = Engine(evaluator=constant(0.6, 0.62, 0.1, 0.3, 0.05))
    boards = board_array([START, position_with({8: 1}, {20: 15})])
    expected = [[0.6, 0.6, 0.1, 0.3, 0.05], [0.6, 0.6, 0.1, 0, 0]]
    assert engine.evaluate(boards).probabilities == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (constant(0.5, 0.1, 0, 0.1, 0, 0), "(1, 5), with win, win_gammon"),
        (lambda boards: None, "not None"),
        (lambda boards: pytest.importorskip("torch").zeros(len(boards), 5, requires_grad=True), "detach"),
        (constant(np.nan, 0, 0, 0, 0), f"the position {START}: that is not all numbers"),
        (constant(52, 14, 1, 12, 1), "from 0 to 1"),
        (constant(0.3, 0.5, 0, 0, 0), "win_gammon is more than win"),
        (constant(0.7, 0.2, 0, 0.6, 0), "lose_gammon is more than the chance to lose"),
        ("model.pt", "a function"),
    ],
)
def test_a_fault_is_named(function, fault):
    with pytest.raises(InputError, match=re.escape(fault)):
        Engine(evaluator=function).evaluate(board_array([read_position(START)]))


def test_the_manuals_network_learns_and_is_rated_against_gnubg():
    pytest.importorskip("torch")
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/research.md").read_text("utf-8"), re.S)
    exec(example, names := {})
    results = names["results"]
    # Untrained, it loses about 2 points a game.
    assert results["games"] == 20 and not results["abandoned"] and -1.7 < results["luck_adjusted_points_per_game"] < 0

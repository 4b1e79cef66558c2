from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support import START, position_with

from barpoint.engine.effort import DEEP, QUICK, Judge, at_plies, at_skill
from barpoint.engine.engine import Engine
from barpoint.protocol.ids.pasted import read_position

CLOSE, CLEAR = read_position(f"{START} 43"), read_position(f"{START} 31")
BRIEF = replace(DEEP, judges=(Judge(0, 1e-4, trials=72, truncate=3),))


def test_deep_spends_its_time_only_where_there_is_doubt(engine):
    clear, close = (list(engine.search([position], DEEP, top=3)) for position in (CLEAR, CLOSE))
    assert len(clear) == 1 and clear[0].hints[0].confidence > 0.99
    assert len(close) > 2 and [step.done for step in close] == sorted(step.done for step in close)
    hint = close[-1].hints[0]
    assert (hint.effort, hint.plies, len(hint.plays)) == ("deep", 3, 3) and 0.3 < hint.confidence < 0.97
    assert hint.equity == pytest.approx(engine.hint(CLOSE).equity, abs=0.02)


def test_judged_answers_do_not_depend_on_neighbours_or_threads(engine, positions):
    asked = [CLOSE, *positions[:4], replace(positions[5], dice=None)]
    thorough = replace(BRIEF, thorough=True)
    alone = [engine.hint(position, effort=thorough) for position in asked]
    together = Engine(engine.weights, threads=3).hints(asked, effort=thorough)
    assert [hint.equity for hint in together] == pytest.approx([hint.equity for hint in alone], abs=1e-5)


def test_judges_leave_known_values_as_they_are(engine):
    thorough = replace(DEEP, thorough=True)
    action = engine.hint(position_with({5: 1, 2: 1}, {1: 1}), effort=thorough).cube
    assert (action.no_double, action.double_take) == pytest.approx((1 / 18, 2 / 18), abs=1e-4)
    # Under the Jacoby rule no game is too good to double.
    cash = engine.hint(read_position("4HPwAHDb7g4AAA:cAkAAAAAAAAA"), effort=replace(BRIEF, thorough=True))
    assert cash.cube.double and cash.confidence > 0.99


def test_a_small_bear_off_is_not_taken_for_exact_in_a_match(engine):
    # 2-ply passes. Full-width searches of 6 and 8 plies both find 0.9625.
    hint = engine.hint(read_position("XGID=---BAA--------------aab---:0:0:1:00:4:1:0:7:10"), effort=DEEP)
    assert hint.cube.double_take == pytest.approx(0.9625, abs=0.025)


def test_a_named_play_gets_the_full_effort_and_is_listed(engine):
    worst = engine.hint(CLEAR, 0).plays[-1].board
    for effort, plies in ((at_plies(0), 0), (QUICK, 1), (at_plies(2), 2), (DEEP, 3)):
        best, named = engine.hint(CLEAR, top=1, effort=effort, named=[worst]).plays
        assert named.board == worst and best.plies == named.plies == plies and best.equity - named.equity > 0.2


def test_a_shown_list_has_one_depth(engine):
    assert [play.plies for play in engine.hint(CLEAR, top=5, effort=at_plies(2).showing(5)).plays] == [2] * 5


def test_a_worse_skill_loses_more_but_seldom_wildly(engine, positions):
    asked = positions[:600]
    best = [hint.equity for hint in engine.hints(asked, 0)]
    lost = {
        skill: np.subtract(best, [hint.equity for hint in engine.hints(asked, top=1, effort=at_skill(skill))])
        for skill in (3, 10, 25)
    }
    assert 0 < 2 * lost[3].mean() < lost[10].mean() < lost[25].mean() / 1.5
    assert (lost[10] < 1e-6).mean() > 0.5 and (lost[10] > 0.3).mean() < 0.01
    assert engine.choose(asked[:50], at_skill(25)) == engine.choose(asked[:50], at_skill(25))


def test_deep_comes_closer_than_2_ply_to_equities_that_recursion_gives(engine):
    """With every checker on the ace point, only the number of rolls matters. The tables end at three rolls a side."""

    @cache
    def no_double(rolls, opposing_rolls, owner):
        theirs = {"own": "opponent", "opponent": "own", "centre": "centre"}[owner]
        after = [1 if rolls <= saved else -best(opposing_rolls, rolls - saved, theirs) for saved in (1, 2)]
        return (5 * after[0] + after[1]) / 6

    def best(rolls, opposing_rolls, owner):
        doubled = -1 if owner == "opponent" else min(1, 2 * no_double(rolls, opposing_rolls, "opponent"))
        return max(no_double(rolls, opposing_rolls, owner), doubled)

    races = [(own, opposing) for own in (5, 6, 7) for opposing in (5, 6, 7)]
    positions = [position_with({1: 2 * own}, {1: 2 * opposing}) for own, opposing in races]
    exact = np.array([[no_double(*race, "centre"), 2 * no_double(*race, "opponent")] for race in races])

    def error(effort):
        found = [[hint.cube.no_double, hint.cube.double_take] for hint in engine.hints(positions, effort=effort)]
        return abs(found - exact).mean()

    assert error(replace(DEEP, thorough=True)) < error(at_plies(2)) / 2

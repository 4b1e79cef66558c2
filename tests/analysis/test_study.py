import re
from dataclasses import replace

import numpy as np
import pytest
from support import RACE, START, position_with, run, run_json

from barpoint.analysis.race_counts import PIPS_A_ROLL, effective_pips, isight_count, keith_count
from barpoint.analysis.study import study
from barpoint.engine.effort import at_plies
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES
from barpoint.engine.rules.position import Position
from barpoint.engine.tables import RollTable
from barpoint.protocol.ids.gnubg_ids import gnubg_id


def races(count):
    rng = np.random.default_rng(1)

    def side():
        points, counts = np.unique(rng.integers(1, rng.integers(5, 13), rng.integers(5, 16)), return_counts=True)
        return dict(zip(points.tolist(), counts.tolist(), strict=True))

    return [position_with(side(), side()) for _ in range(count)]


def test_keith_and_isight_counts_are_gnubgs(gnubg):
    for position in [*races(40), position_with({25: 1, 20: 2, 14: 1}, {13: 3, 2: 5})]:
        reply = gnubg.ask(f"set gnubgid {gnubg_id(position)}", "show keith", "show isight")
        counts = tuple(map(int, re.findall(r"Count (?:Leader|Trailer) +[LT]?: (\d+)", reply)))
        assert (*keith_count(position.points).counts, *isight_count(position.points).counts) == counts


def test_the_counts_give_their_advice():
    [shown] = run_json("show", RACE)
    assert shown["keith"] == {"counts": [90, 101], "increased": 102, "double": True, "redouble": True, "take": False}
    assert shown["isight"] == {"counts": [90, 103], "win": 0.76, "double": True, "redouble": True, "take": True}


def test_effective_pips_are_the_known_ones():
    # Walter Trice's rules: seven pips a roll and one more for a stack, and 7 pips' wastage for the best home board.
    stack, best = effective_pips(position_with({1: 10}, {6: 7, 5: 5, 4: 3}).points)
    assert (stack, best) == pytest.approx((36, 79 + 7.07), abs=0.02)
    # From the seven point, only 21, 31, 41, 32, 51, 42 and 11 fail, and then 21 can follow 21.
    lone, _ = effective_pips(position_with({7: 1}, {1: 1}).points)
    assert lone == pytest.approx(PIPS_A_ROLL * (1 + 13 / 36 + 2 / 36 * 2 / 36), abs=0.03)
    assert all(7 < wasted < 8.5 for wasted in study(Position()).wastage)


@pytest.mark.parametrize("changes", [{"score": (2, 4)}, {"score": (5, 1), "cube": 2, "cube_owner": 0}])
def test_gammon_prices_are_gnubgs(gnubg, changes):
    position = Position(match_length=7, jacoby=False, **changes)
    reply = gnubg.ask(f"set gnubgid {gnubg_id(position)}", "show gammonvalues")
    theirs = [float(number) for number in re.findall(r"\d\.\d{5}", reply)]
    ours = [price for side in study(position).at_score[::-1] for price in side.gammon_price]
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_take_points_follow_the_cube_and_the_score():
    own, _ = study(Position()).at_score
    assert own == (pytest.approx((0.25, 0.2)), (0, 0), (0.5, 1))
    # Passing leaves the 4-away player 18.56%. A win at 2 makes it 50%, and after the free redouble 100%.
    leader, trailer = study(Position(match_length=7, score=(3, 5))).at_score
    assert trailer.take_point == pytest.approx((0.1856 / 0.5, 0.1856), abs=1e-3)
    assert leader.take_point.dead == pytest.approx(leader.take_point.live)
    owner, other = study(Position(cube=2, cube_owner=1)).at_score
    assert owner.take_point is None and other.take_point
    assert not any(side.take_point for side in study(Position(match_length=3, score=(2, 0), crawford=True)).at_score)


@pytest.mark.parametrize("position", [Position(), Position(match_length=5, score=(1, 3), doubled=True)])
def test_the_rolls_average_to_the_next_depth(engine, position):
    rolls = RollTable.search(engine, position, at_plies(0).unpruned()).hints
    cube = engine.hint(position, effort=at_plies(1).unpruned()).cube
    mean = EXACT_ROLL_CHANCES @ [hint.equity for hint in rolls]
    if position.doubled:
        taken = replace(position, doubled=False, cube=2, cube_owner=0)
        assert mean == pytest.approx(engine.hint(taken, effort=at_plies(1).unpruned()).equity, abs=1e-4)
    else:
        assert mean == pytest.approx(cube.no_double, abs=1e-4)


def test_show_gives_every_figure_that_the_score_allows():
    text = run("show", START, "--away", "3-5").stdout
    assert all(word in text for word in ("Wastage", "Keith", "iSight", "Take point", "Gammon price", "\n  31  "))
    [shown], [hint] = run_json("show", START), run_json("hint", START, "31", "--plies", 0)
    assert {"dice": "31", "move": hint["plays"][0]["move"], "equity": hint["equity"]} in shown["rolls"]
    [far] = run_json("show", START, "--length", 64)
    assert (far["pips"], far["take_points"], far["rolls"]) == ([167, 167], None, [])

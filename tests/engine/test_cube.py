import re
from dataclasses import replace

import numpy as np
import pytest
from support import RACE, START, position_with

from barpoint.engine.cube import janowski
from barpoint.engine.cube.match_equity import winning_chance
from barpoint.engine.cube.stakes import Owner, Stake, StakeTable, match_winning_chance, stake_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import START as START_BOARD
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position

TOO_GOOD = "XGID=-A-Bb-DBB---bBa---bcbbaA-A:0:0:-1:00:4:0:0:0:8"


def static_value(stake, chances):
    table = StakeTable([stake])
    return janowski.no_double_values(START_BOARD[None], np.array([chances]), table, table.rows[:, None])[0, 0]


@pytest.mark.parametrize(("efficiency", "take_point"), [(0, 0.25), (1, 0.20)])
def test_gammonless_take_points(monkeypatch, efficiency, take_point):
    monkeypatch.setattr(janowski, "_CONTACT_EFFICIENCY", float(efficiency))
    assert static_value(Stake(2, Owner.OWN), [take_point, 0, 0, 1 - take_point, 0, 0]) == pytest.approx(-1)


def test_the_take_point_at_two_away_is_the_tables(engine):
    chance = 1 - 0.67736
    assert static_value(Stake(2, Owner.OWN, 2, 2), [chance, 0, 0, 1 - chance, 0, 0]) == pytest.approx(2 * chance - 1)


@pytest.mark.parametrize("plies", [0, 1, 2, 3])
@pytest.mark.parametrize(("checkers", "rolls"), [({6: 1}, 27), ({5: 1, 2: 1}, 19), ({3: 2}, 17)])
def test_a_last_roll_position_is_exact(engine, plies, checkers, rolls):
    position, equity = position_with(checkers, {1: 1}), 2 * rolls / 36 - 1
    action = engine.hint(position, plies).cube
    assert (action.no_double, action.double_take) == pytest.approx((equity, 2 * equity), abs=1e-4)
    assert action.double == (rolls > 18) and action.take

    in_match = replace(position, match_length=5)
    action = engine.hint(in_match, plies).cube
    for equity, points in ((action.no_double, 1), (action.double_take, 2)):
        exact = rolls / 36 * winning_chance(5 - points, 5, False) + (1 - rolls / 36) * winning_chance(
            5, 5 - points, False
        )
        assert match_winning_chance(stake_of(in_match), equity) == pytest.approx(exact, abs=1e-4)


def test_gammons_are_worth_nothing_at_double_match_point(engine):
    hint = engine.hint(Overrides(away=(1, 1)).apply(read_position(TOO_GOOD)))
    assert hint.decision == "roll" and hint.probabilities.win_gammon > 0.3
    assert hint.equity == pytest.approx(2 * hint.probabilities.win - 1, abs=1e-5)


def test_too_good_with_the_top_player_on_roll(engine):
    action = engine.hint(read_position(TOO_GOOD)).cube
    assert action.too_good and not action.double and not action.take


def test_jacoby_drops_gammons_only_until_the_cube_is_turned(engine):
    plain, jacoby = (engine.hint(replace(read_position(TOO_GOOD), jacoby=rule)).cube for rule in (False, True))
    assert jacoby.double and jacoby.no_double <= 1
    assert jacoby.double_take == pytest.approx(plain.double_take, abs=0.03) and jacoby.double_take > 1.5


def test_a_pending_double_is_answered_for_the_taker(engine):
    hint = engine.hint(read_position(TOO_GOOD.replace(":00:", ":D:")))
    assert (hint.decision, hint.cube.take, hint.equity) == ("take", False, 1)


def test_beavers_follow_the_rules(engine):
    behind = position_with({6: 8, 12: 7}, {6: 8, 8: 7}, doubled=True)
    assert not engine.hint(behind).cube.beaver
    assert engine.hint(replace(behind, beavers=True)).cube.beaver
    assert not engine.hint(replace(behind, beavers=True, match_length=7)).cube.beaver


def test_crawford_and_post_crawford(engine):
    assert winning_chance(2, 1, post_crawford=True) == pytest.approx(0.488, abs=1e-3)
    assert winning_chance(2, 1, post_crawford=False) == pytest.approx(0.323, abs=1e-3)
    for crawford, decision, chance in ((True, "roll", 0.323), (False, "double", 0.5)):
        position = Overrides(away=(2, 1), crawford=crawford).apply(read_position(START))
        hint = engine.hint(position)
        assert hint.decision == decision and (crawford or hint.cube.double)
        assert match_winning_chance(stake_of(position), hint.equity) == pytest.approx(chance, abs=0.04)


def test_one_board_at_two_scores_gets_two_answers(engine):
    money = read_position(RACE)
    leading = Overrides(away=(2, 4)).apply(money)
    assert [hint.cube.double for hint in engine.hints([money, leading, money])] == [True, False, True]


def test_a_score_beyond_the_table_is_refused(engine):
    with pytest.raises(InputError, match="ends at 25 points"):
        engine.hint(replace(read_position(START), match_length=27))
    assert engine.hint(replace(read_position(START), match_length=27, score=(5, 2))).cube


def test_the_cube_model_gives_gnubgs_equities_from_gnubgs_probabilities(positions, gnubg):
    gnubg.ask("set evaluation cubedecision evaluation plies 0", "set output digits 5")
    compared = 0
    for position in positions[:250]:
        stake = stake_of(position)
        reply = gnubg.ask(f"set gnubgid {gnubg_id(replace(position, dice=None))}", "eval")
        # Where a double is free we count the cube as fully live, and gnubg does not.
        if "Contact" not in reply or "No double  " not in reply or StakeTable([stake]).fully_live[0]:
            continue
        win, wg, wbg, lg, lbg = map(float, re.search(r"static:(.*)", reply)[1].split()[:5])
        table = StakeTable([stake])
        ours = table.equity(static_value(stake, [win - wg, wg - wbg, wbg, 1 - win - lg, lg - lbg, lbg]), table.rows)
        assert ours[0] == pytest.approx(float(re.search(r"No double +(\S+)", reply)[1]), abs=0.002), gnubg_id(position)
        compared += 1
    assert compared > 50

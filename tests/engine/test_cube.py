import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import RACE, START, position_with

from barpoint.engine.cube import janowski
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.cube.match_equity import winning_chance
from barpoint.engine.cube.stakes import Owner, Stake, match_winning_chance, stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position
from barpoint.training.random_boards import random_boards

TOO_GOOD = "XGID=-A-Bb-DBB---bBa---bcbbaA-A:0:0:-1:00:4:0:0:0:8"


def formula_equity(stake, chances, efficiency=0.68):
    table = StakeTable([stake])
    level = table.levels.of_stake[table.rows]
    return janowski.terms_of(np.array([chances]), np.array([efficiency]), table.levels, level).blended[stake.owner, 0]


def static_equities(engine, boards, stakes):
    """Without doubling, by board and stake; and the dead cube's, at the first stake."""
    table = StakeTable(stakes)
    rows = np.tile(table.rows, (len(boards), 1))
    chances, values = engine.lookahead(table, at_plies(0)).before_roll(boards, rows, 0)
    chances = chances / chances.sum(axis=1, keepdims=True, dtype=float)
    return table.equity(values, rows), table.equity(table.cubeless_value(chances, rows[:, 0]), rows[:, 0])


@pytest.fixture(scope="module")
def all_sorts(positions):
    rng = np.random.default_rng(4)
    played = stack_boards(position.board for position in positions[:300])
    return np.concatenate([played, random_boards(rng, 100, race=False), random_boards(rng, 100, race=True)])


@pytest.mark.parametrize(("efficiency", "take_point"), [(0, 0.25), (1, 0.20)])
def test_gammonless_take_points(efficiency, take_point):
    chances = [take_point, 0, 0, 1 - take_point, 0, 0]
    assert formula_equity(Stake(2, Owner.OWN), chances, efficiency) == pytest.approx(-0.5)


def test_the_take_point_at_two_away_is_the_tables():
    table = StakeTable([Stake(1, Owner.CENTRE, 2, 2)])
    level = table.levels.of_stake[table.rows]
    terms = janowski.terms_of(np.array([[0.5, 0, 0, 0.5, 0, 0]]), np.ones(1), table.levels, level)
    assert (terms.take_point[0], terms.cash_point[0]) == pytest.approx((1 - 0.67736, 0.67736))


@pytest.mark.parametrize("score", [(0, 0), (2, 2), (2, 4), (4, 2), (3, 1), (7, 7), (25, 3), (11, 25)])
@pytest.mark.parametrize("cube", [1, 2, 8])
def test_access_to_the_cube_never_hurts(engine, all_sorts, score, cube):
    stakes = [Stake(cube, owner, *score) for owner in (Owner.OPPONENT, Owner.CENTRE, Owner.OWN)]
    equities, dead = static_equities(engine, all_sorts, stakes)
    assert (np.diff(equities) > -1e-6).all() and (equities[:, 0] < dead + 1e-6).all()
    if stakes[2].can_double:
        assert (equities[:, 2] > dead - 1e-6).all() and (equities[:, 2] - dead).max() > 0.005
    else:
        assert equities[:, 2] == pytest.approx(dead, abs=1e-6)


def test_the_learned_cube_is_closer_than_the_formula_to_its_own_lookahead(engine, positions):
    """An exact evaluator would agree with itself one roll on."""
    asked = [replace(position, dice=None) for position in positions[:500]]
    networks = {role: network for role, network in engine.weights.networks.items() if "cube" not in role}
    drifts = []
    for each in (engine, Engine(Weights(networks))):
        # What the cube adds to the cubeless equity, so that the value network's own drift cancels.
        added = [
            np.array([[hint.equity for hint in each.hints(asked, plies, cubeless=c)] for c in (True, False)])
            for plies in (0, 1)
        ]
        drifts.append(np.abs(np.diff(added[1] - added[0], axis=0)).mean())
    assert drifts[0] < 0.9 * drifts[1]


def test_the_last_roll_is_exact_outside_the_table(engine):
    position = position_with({8: 1}, {1: 1})
    bare, exact = engine.hint(position, 0), 2 * 17 / 36 - 1
    assert bare.cube.no_double == pytest.approx(2 * bare.probabilities.win - 1, abs=1e-5)
    action = engine.hint(position, 1).cube
    assert (action.no_double, action.double_take) == pytest.approx((exact, 2 * exact), abs=1e-5)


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


def test_there_is_no_beaver_past_the_cubes_limit(engine):
    limited, unlimited = (
        engine.hint(read_position(f"XGID=-b----E-C---eE---b-db---B-:0:0:1:D:0:0:3:0:{limit}")) for limit in (1, 2)
    )
    assert (limited.best_action().act, unlimited.best_action().act) == ("take", "beaver")


@pytest.mark.parametrize(("own", "opposing"), [(14, 14), (13, 14), (9, 10), (11, 9), (12, 13)])
def test_a_bear_off_in_which_only_doubles_matter(engine, own, opposing):
    def no_double(rolls, their_rolls, may_double, they_may_double):
        later = partial(with_double, their_rolls, may_double=they_may_double, they_may_double=may_double)
        return sum(chance * (-later(rolls - made) if rolls > made else 1) for chance, made in ((5 / 6, 1), (1 / 6, 2)))

    def with_double(rolls, their_rolls, may_double, they_may_double):
        waiting = no_double(rolls, their_rolls, may_double, they_may_double)
        return max(waiting, min(1, 2 * no_double(rolls, their_rolls, False, True))) if may_double else waiting

    rolls = (own + 1) // 2, (opposing + 1) // 2
    cube = engine.hint(position_with({1: own}, {1: opposing}, jacoby=False, beavers=False)).cube
    exact = no_double(*rolls, True, True), 2 * no_double(*rolls, False, True)
    assert (cube.no_double, cube.double_take) == pytest.approx(exact, abs=0.01)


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


def test_the_formula_gives_gnubgs_equities_from_gnubgs_probabilities(positions, gnubg):
    gnubg.ask("set evaluation cubedecision evaluation plies 0", "set output digits 5")
    compared = 0
    for position in positions[:250]:
        stake = stake_of(position)
        reply = gnubg.ask(f"set gnubgid {gnubg_id(replace(position, dice=None))}", "eval")
        # Where a double is free we count the cube as fully live, and gnubg does not.
        if "Contact" not in reply or "No double  " not in reply or StakeTable([stake]).levels.fully_live[:, 0].any():
            continue
        win, wg, wbg, lg, lbg = map(float, re.search(r"static:(.*)", reply)[1].split()[:5])
        ours = formula_equity(stake, [win - wg, wg - wbg, wbg, 1 - win - lg, lg - lbg, lbg])
        assert ours == pytest.approx(float(re.search(r"No double +(\S+)", reply)[1]), abs=0.002), gnubg_id(position)
        compared += 1
    assert compared > 50


def test_a_double_that_is_beavered_loses_twice_as_much():
    assert CubeAction(-0.1, -0.3, beavers=True).doubled == pytest.approx(-0.6)
    assert CubeAction(-0.1, -0.3).doubled == pytest.approx(-0.3)
    assert CubeAction(0.4, 0.3, beavers=True).doubled == pytest.approx(0.3)

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import ROOT, START, in_library, position_with

from barpoint.bench.measures.decisions import losses, ratings, read_decisions
from barpoint.bench.players.players import EnginePlayer
from barpoint.engine.cube.stakes import Owner, Stake, payoffs
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.libraries import NUMPY
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.rules.board import CHECKERS, OFF, flip, points_won
from barpoint.engine.rules.dice import ROLL_CHANCES, ROLLS
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.rules.turn import legal_results, turned
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_json import hint_object, hint_objects


def best_play(engine, position, plies=2):
    return write_play(engine.hint(position, plies).plays[0].path)


def reference_equity(evaluator, board, plies):
    """Cubeless and full-width, a board at a time, for the side on roll."""
    if plies == 0 or turned(board)[OFF] == CHECKERS:
        return cubeless_equity(evaluator.on_roll(stack_boards([board])))[0]
    total = 0
    for dice, chance in zip(ROLLS.tolist(), ROLL_CHANCES, strict=True):
        results = list(legal_results(board, tuple(dice)))
        best = results[cubeless_equity(evaluator.on_roll(stack_boards(results))).argmin()]
        total -= chance * reference_equity(evaluator, best, plies - 1)
    return total


class PlainSearch:
    """Cubeful and full-width, a stake at a time. Values are for the side on roll."""

    def __init__(self, engine, table):
        self.lookahead, self.row_of = engine.lookahead(table, at_plies(0)), table.stakes.index

    def static(self, boards, stake):
        rows = np.full((len(boards), 1), self.row_of(stake))
        return self.lookahead.before_roll(flip(stack_boards(boards)), rows, 0).values[:, 0]

    def with_cube(self, no_double, stake):
        """`no_double` gives the values at a stake."""
        if not stake.can_double:
            return no_double(stake)
        taken = no_double(stake.taken())
        answers = np.minimum(taken, 2 * taken if stake.beavers else taken)
        return np.maximum(no_double(stake), np.minimum(answers, payoffs(stake)[0]))

    def no_double(self, board, stake, plies):
        if plies == 0:
            return self.static([board], stake)[0]
        total, theirs = 0, stake.flipped()
        for dice, chance in zip(ROLLS.tolist(), ROLL_CHANCES, strict=True):
            results = list(legal_results(board, tuple(dice)))
            if won := max(points_won(flip(stack_boards(results)))):
                total += chance * payoffs(stake)[won - 1]
                continue
            values = self.with_cube(partial(self.static, results), theirs)
            cubeless = self.lookahead.leaves.evaluator.on_roll(stack_boards(results)) @ payoffs(theirs)
            deeper = partial(self.no_double, results[(values + 1e-6 * cubeless).argmin()], plies=plies - 1)
            total -= chance * (self.with_cube(deeper, theirs) if plies > 1 else values.min())
        return total


@pytest.mark.parametrize("plies", [0, 1, 2, 3])
def test_standard_opening_plays(engine, plies):
    book = {"31": "8/5 6/5", "42": "8/4 6/4", "53": "8/3 6/3", "61": "13/7 8/7", "65": "24/13"}
    assert {dice: best_play(engine, read_position(f"{START} {dice}"), plies) for dice in book} == book


@pytest.mark.parametrize("plies", [1, 2])
def test_batched_search_equals_the_plain_recursion(engine, positions, plies):
    asked = [replace(p, dice=None) for p in positions if not p.match_length][: 5 if plies == 1 else 3]
    hints = engine.hints(asked, cubeless=True, effort=at_plies(plies).full_width())
    expected = [reference_equity(Evaluator(engine.weights), position.board, plies) for position in asked]
    assert [hint.equity for hint in hints] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("plies", "stake"),
    [
        (1, Stake(1, Owner.CENTRE, jacoby=True, beavers=True)),
        (1, Stake(2, Owner.OWN, 7, 5)),
        (1, Stake(1, Owner.CENTRE, 4, 2)),
        (2, Stake(1, Owner.CENTRE, 5, 3)),
        (2, Stake(1, Owner.CENTRE, jacoby=True, beavers=True)),
    ],
)
def test_cubeful_search_equals_the_plain_recursion(engine, plies, stake):
    # Few checkers keep the reference quick. The gammons make the best play depend on the cube.
    boards = [position_with({9: 1, 7: 1, 6: 2}, {20: 1, 2: 14}).points]
    if plies == 1:
        boards += [read_position(START).points, position_with({24: 1, 13: 2, 6: 12}, {20: 1, 9: 1, 5: 13}).points]
    stakes, full_width = [stake, stake.taken()], at_plies(plies).full_width()
    table = StakeTable(stakes)
    rows = np.tile(table.rows, (len(boards), 1))
    found = engine.lookahead(table, full_width).before_roll(flip(np.array(boards)), rows, plies).values
    reference = PlainSearch(engine, table)
    expected = [[reference.no_double(board.tobytes(), each, plies) for each in stakes] for board in boards]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_short_list_at_0_ply_misses_little(engine, positions):
    short, whole = engine.hints(positions[:600], 0, top=5), engine.hints(positions[:600], 0)
    assert np.mean([full.equity - few.equity for few, full in zip(short, whole, strict=True)]) < 1e-4
    listed = [
        play.board in [each.board for each in few.plays]
        for few, full in zip(short, whole, strict=True)
        for play in full.plays[:5]
    ]
    assert np.mean(listed) > 0.95


@pytest.mark.parametrize(("effort", "count"), [("0-ply", 300), ("quick", 120), ("1-ply", 60), ("2-ply", 30)])
def test_answers_do_not_depend_on_neighbours_threads_or_torch(engine, positions, effort, count):
    asked = positions[:count] + [replace(p, dice=None) for p in positions[count : count + count // 3]]
    with in_library(NUMPY):
        alone = [hint_object(engine.hint(position, top=5, effort=effort)) for position in asked]
    assert hint_objects(engine.hints(asked, top=5, effort=effort)) == alone
    assert hint_objects(Engine(engine.weights, threads=3).hints(asked[::-1], top=5, effort=effort))[::-1] == alone


def test_deeper_plays_rank_first(engine, positions):
    hints = engine.hints(positions[:40])
    for hint in hints:
        order = [(play.plies, round(play.equity, 4)) for play in hint.plays]
        assert hint.plies == 2 and order == sorted(order, reverse=True)
    assert {play.plies for hint in hints for play in hint.plays} == {0, 1, 2}


@pytest.mark.parametrize("plies", [0, 1, 2, 3])
def test_a_finished_game_is_exact(engine, plies):
    hint = engine.hint(position_with({1: 2}, {6: 14, 22: 1}, dice=(6, 5)), plies)
    assert hint.equity == pytest.approx(3) and hint.probabilities == (1, 1, 1, 0, 0)


def test_impossible_outcomes_get_zero(engine):
    has_borne_off = engine.hint(position_with({6: 5, 13: 10}, {2: 13, 24: 1}), 1).probabilities
    assert has_borne_off.win_gammon == 0 < has_borne_off.lose_gammon
    race = engine.hint(position_with({12: 15}, {4: 5, 7: 10}), 1).probabilities
    assert race.win_backgammon == race.lose_backgammon == 0


@pytest.mark.parametrize("plies", [0, 2])
def test_a_lost_race_still_saves_the_gammon(engine, plies):
    position = position_with({6: 8, 5: 5, 1: 1, 12: 1}, {1: 2}, dice=(6, 1))
    assert best_play(engine, position, plies) == "12/6 1/off"


@pytest.mark.parametrize("plies", [0, 2])
def test_a_decided_race_bears_off_sensibly(engine, plies):
    assert best_play(engine, position_with({6: 4, 4: 4, 2: 3, 1: 3}, {1: 1}, dice=(2, 1)), plies) == "2/off 1/off"
    assert best_play(engine, position_with({4: 1, 2: 2, 1: 1}, {6: 14}, dice=(2, 1)), plies) == "2/off 1/off"


def test_the_shipped_network_is_strong(engine):
    decisions = read_decisions(ROOT / "benchmarks/decisions.jsonl")
    rated = ratings(decisions, losses(EnginePlayer(engine, at_plies(0), False), decisions, lambda _: None))
    # A twentieth above what docs/benchmarks.md has. The answers repeat exactly, so this needs no room for chance.
    assert rated["checker"][0].value < 0.96 and rated["cube"][0].value < 1.3

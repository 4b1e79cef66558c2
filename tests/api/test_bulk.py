"""Games in bulk, and stakes by row."""

from dataclasses import replace

import numpy as np
import pytest
from support import position_with

from barpoint import api
from barpoint.api import Games, InputError, Position, Stakes, Variation, board_array, legal_plays, position_from_array


@pytest.mark.parametrize("variation", Variation)
def test_every_step_agrees_with_the_plays_of_single_positions(variation):
    games, rng, ended = Games(8, seed=1, variation=variation), np.random.default_rng(1), 0
    start = board_array([Position(variation.board)])
    for _ in range(160):
        after, players = games.afterstates(), games.players
        for game, (board, dice) in enumerate(zip(games.boards, games.dice.tolist(), strict=True)):
            position = position_from_array(board, Position(dice=tuple(dice), jacoby=False))
            plays = legal_plays(position) or [api.read_play(position, "")]
            expected = zip(map(bytes, board_array(p.position for p in plays)), (p.points for p in plays), strict=True)
            rows = after.game == game
            assert sorted(zip(map(bytes, after.boards[rows]), after.points[rows], strict=True)) == sorted(expected)
        chosen = after.first + rng.integers(after.counts)
        rewards, done = games.step(chosen)
        assert (rewards == after.points[chosen]).all() and (done == (rewards > 0)).all()
        assert (games.boards == np.where(done[:, None], start, after.boards[chosen])).all()
        assert (games.players != players)[~done].all() and (np.diff(games.dice[done]) < 0).all()
        ended += done.sum()
    assert ended >= 5


def test_the_dice_are_fair_and_repeat_with_the_seed():
    games, twin = Games(36_000, seed=1), Games(36_000, seed=1)
    assert games.players.mean() == pytest.approx(0.5, abs=0.01) and (games.dice == twin.dice).all()
    games.step(games.afterstates().first)
    rolls, counts = np.unique(games.dice, axis=0, return_counts=True)
    assert len(rolls) == 21 and counts == pytest.approx(np.where(rolls[:, 0] == rolls[:, 1], 1000, 2000), rel=0.1)


def test_games_start_again_from_their_own_position():
    last_roll = position_with({1: 1}, {20: 15}, dice=(2, 1))
    games = Games(3, last_roll)
    assert games.step([0, 1, 2]).rewards.tolist() == [3, 3, 3]
    assert (games.boards == board_array([last_roll])).all() and games.dice.tolist() == [[2, 1]] * 3


@pytest.mark.parametrize("rows", [[0, 0], [-1, 30], [0, 10**6], [0], [0.0, 20.0], "ab", None])
def test_a_refused_step_changes_nothing(rows):
    games = Games(2, seed=1)
    games.boards[:] = games.afterstates().game[:] = 0
    with pytest.raises(InputError):
        games.step(rows)
    twin = Games(2, seed=1)
    for each in (games, twin):
        each.step(each.afterstates().first)
    assert (games.boards == twin.boards).all() and (games.dice == twin.dice).all()


def test_each_row_has_its_own_score_and_cube(engine, positions):
    engine, rolled = api.Engine(engine.weights), positions[::20]
    stakes = Stakes(
        cube=[each.cube for each in rolled],
        owner=[{None: 0, each.player: 1}.get(each.cube_owner, -1) for each in rolled],
        away=[each.match_length and each.away(each.player) for each in rolled],
        opponent_away=[each.match_length and each.away(1 - each.player) for each in rolled],
        crawford=[each.crawford for each in rolled],
        jacoby=[each.jacoby for each in rolled],
        beavers=False,
    )
    assert len(set(stakes.away)) > 3 and set(stakes.owner) == {-1, 0, 1}
    boards, dice = board_array(rolled), [each.dice for each in rolled]
    before = [hint.equity for hint in engine.hints([replace(each, dice=None) for each in rolled], 0)]
    after = [hint.equity for hint in engine.hints(rolled, 0, top=1)]
    for like in (stakes, rolled):
        assert engine.evaluate(boards, like=like).equities == pytest.approx(before, abs=1e-4)
        assert engine.best_plays(boards, dice, like=like).equities == pytest.approx(after, abs=1e-4)


@pytest.mark.parametrize(
    ("like", "fault"),
    [
        (Stakes(cube=[1, 3]), "row 1: the cube is a power of 2"),
        (Stakes(away=[5, 5, 5], opponent_away=5), "an array of 2"),
        (Stakes(away=5), "both sides need"),
        (Stakes(away=3, opponent_away=3, crawford=True), "Crawford"),
        (Stakes(away=2.5), "whole number"),
        ([Position()], "2 boards"),
    ],
)
def test_stakes_that_make_no_sense_are_refused(engine, like, fault):
    with pytest.raises(InputError, match=fault):
        api.Engine(engine.weights).evaluate(board_array([Position()] * 2), like=like)


def test_games_take_the_positions_of_a_list_in_turn_and_can_be_reset():
    last_rolls = [position_with({point: 1}, {6: 1}, dice=(6, 5)) for point in range(1, 6)]
    games = Games(3, last_rolls, seed=1)
    for points in ([1, 2, 3], [4, 5, 1]):
        assert games.boards.argmax(axis=1).tolist() == points
        assert games.step(games.afterstates().first).done.all()
    games.reset()
    assert games.boards.argmax(axis=1).tolist() == [1, 2, 3]

    starts = ["start", "2HtmBAC492wAAA", "start 66"]
    games.reset(starts, seed=2)
    with pytest.raises(InputError, match="position 1: "):
        games.reset(["start", "nonsense"], seed=3)
    fresh = Games(3, starts, seed=2)
    assert games.dice[0, 0] > games.dice[0, 1] and games.dice[1].all() and games.dice[2].tolist() == [6, 6]
    for _ in range(100):
        assert (games.boards == fresh.boards).all() and (games.dice == fresh.dice).all()
        games.step(games.afterstates().first), fresh.step(fresh.afterstates().first)

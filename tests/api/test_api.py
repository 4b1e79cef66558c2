import doctest
import random
import shutil
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from support import FIXTURES, RACE, ROOT, START, cramped_positions, position_with, run_json

from barpoint import api
from barpoint.api import Game, InputError, Position, legal_plays, read_play
from barpoint.engine import batches
from barpoint.engine.rules.board import make_board

OPENING = Position(dice=(3, 1))


@pytest.fixture(scope="module")
def engine(engine):
    return api.Engine(engine.weights)


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "short.mat", "match.mat")
    failed, tried = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert failed == 0 < tried


def test_legal_plays_are_the_engines_and_know_what_follows(engine, positions):
    asked = positions[:40] + cramped_positions(40, seed=2)
    for position, hint in zip(asked, engine.hints(asked, 0), strict=True):
        plays = legal_plays(position)
        assert sorted(play.board for play in plays) == sorted(play.board for play in hint.plays)
        for play in plays[:3]:
            assert play.position == replace(position, board=play.board, dice=None, player=1 - position.player)
            assert read_play(position, play.move) == play and Game(position).apply(play) == play.position


@pytest.mark.parametrize(("rules", "points"), [({"jacoby": True}, 1), ({}, 2), ({"cube": 4, "cube_owner": 0}, 8)])
def test_the_last_play_knows_what_it_wins(rules, points):
    [play] = legal_plays(position_with({1: 1}, {6: 15}, dice=(2, 1), **rules))
    assert play.points == points and api.gnubg_id(play.position).startswith(api.position_id(play.board))
    with pytest.raises(InputError, match="the game is over"):
        legal_plays(replace(play.position, dice=(2, 1)))


def test_random_matches_keep_the_rules_and_a_refusal_changes_nothing():
    rng, game, crawford_games = random.Random(1), Game(Position(match_length=5), seed=1), 0
    while game:
        crawford_games += game.position.crawford
        while not game.over:
            before = game.position.check()
            plays = legal_plays(before) or [""] if before.dice else []
            try:
                game.apply(rng.choice([*plays[:9], "24/1", "roll", "roll", "double", "pass", "beaver"]))
            except InputError:
                assert game.position == before
        last, game = game, game.next_game()
    assert max(last.score) == last.score[last.winner] >= 5 and crawford_games == 1


def test_the_cube_changes_hands():
    game = Game(RACE)
    game.apply("double")
    assert (game.apply("beaver").cube, game.position.cube_owner) == (4, 0)
    with pytest.raises(InputError, match="cannot be turned"):
        game.apply("double")
    game.resign(seat=0, size=2)
    assert (game.winner, game.score, game.next_game().position.cube) == (1, (0, 8), 1)


BAD_FIELDS = [
    *({"dice": dice} for dice in [(3, 0), (7, 1), (3,), (3, 1, 2), "31", (3.0, 1), 31, ()]),
    *({"board": board} for board in [b"", START, None, bytes(32), bytes([0, 30] + [0] * 22 + [255] + [0] * 7)]),
    {"board": make_board({6: 15}, {6: 15}).tobytes()[:26] + bytes([5, 0, 0, 0, 0, 0])},
    {"board": make_board({0: 1}, {6: 15}).tobytes()},
    *({"player": 2}, {"cube": 3}, {"cube": "2"}, {"cube": -2}, {"cube_owner": 5}, {"cube_limit": 0}),
    *({"match_length": 1.5}, {"score": None}, {"score": (-1, 0)}, {"jacoby": "no"}, {"resignation": (0, 4)}),
]


@pytest.mark.parametrize("fields", BAD_FIELDS)
def test_an_impossible_position_is_refused_everywhere(engine, fields):
    takers = Position.check, engine.hint, engine.choose, engine.rolls, engine.rollout, legal_plays, Game
    for take in (*takers, api.study, api.gnubg_id, api.xgid, lambda position: api.board_array([position])):
        with pytest.raises(InputError):
            take(replace(OPENING, **fields))


@pytest.mark.parametrize(
    "call",
    [
        lambda engine: engine.hint(OPENING, plies=4),
        lambda engine: engine.hint(OPENING, plies="2"),
        lambda engine: engine.hint(OPENING, top=-1),
        lambda engine: engine.hint(OPENING, 0, effort="deep"),
        lambda engine: engine.hint(OPENING, effort=2),
        lambda engine: engine.hint(OPENING, skill=float("nan")),
        lambda engine: engine.hint(OPENING, plays=["24/18"]),
        lambda engine: engine.hint(Position(match_length=64)),
        lambda engine: engine.hints(OPENING),
        lambda engine: engine.hints([None]),
        lambda engine: engine.rollout(OPENING, trials=0),
        lambda engine: engine.analyse("match.mat"),
        lambda engine: engine.evaluate(np.zeros((2, 26))),
        lambda engine: engine.evaluate(np.zeros((2, 26), int)),
        lambda engine: engine.evaluate(np.full((2, 26), 10)),
        lambda engine: engine.evaluate(api.board_array([START]).astype(int) + 256),
        lambda engine: engine.evaluate([[1], [1, 2]]),
        lambda engine: engine.best_plays(api.board_array([START]), [[3, 0]]),
        lambda engine: engine.best_plays(api.board_array([START]), [[3, 1]] * 2),
        lambda _: api.Engine(threads=0),
        lambda _: api.Engine(FIXTURES / "short.mat"),
        lambda _: api.Engine(7),
        lambda _: api.read_position(None),
        lambda _: api.read_matches("no such file"),
        lambda _: api.read_matches(START.encode()),
        lambda _: api.write_play(1),
        lambda _: api.hint_object(OPENING),
        lambda _: read_play(OPENING, legal_plays(Position(dice=(6, 6)))[0]),
        lambda _: Game(RACE).roll((0, 1)),
        lambda _: Game(RACE).next_game(),
    ],
)
def test_a_bad_argument_is_refused(engine, call):
    with pytest.raises(InputError):
        call(engine)


def test_numpy_numbers_and_a_low_die_first_mean_the_same(engine):
    untidy = Position(dice=np.array([1, 3]), cube=np.int64(1), score=[0, 0])
    assert engine.hint(untidy, np.int8(0)) == engine.hint(OPENING, 0) and api.gnubg_id(untidy) == api.gnubg_id(OPENING)


@pytest.mark.parametrize(
    ("like", "plies", "cubeless"),
    [(Position(), 0, True), (Position(), 0, False), (Position(match_length=7, score=(5, 3)), 1, False)],
)
def test_arrays_give_what_hints_give(engine, positions, like, plies, cubeless):
    rolled = [replace(like, board=each.board, dice=each.dice) for each in positions[:40]]
    boards = api.board_array(rolled)
    assert [api.position_from_array(board, each) for board, each in zip(boards, rolled, strict=True)] == rolled
    hints = engine.hints([replace(each, dice=None) for each in rolled], plies, cubeless=cubeless)
    equities, probabilities = engine.evaluate(boards.astype(int), plies, like=like, cubeless=cubeless)
    assert equities == pytest.approx([hint.equity for hint in hints], abs=1e-4)
    assert probabilities == pytest.approx(np.array([hint.probabilities for hint in hints]), abs=1e-4)

    best = engine.best_plays(boards, [each.dice for each in rolled], plies, like=like, cubeless=cubeless)
    hints = engine.hints(rolled, plies, 1, cubeless)
    following = [read_play(hint.position, hint.plays[0] if hint.plays else "").position for hint in hints]
    assert (best.boards == api.board_array(following)).all()
    assert best.equities == pytest.approx([hint.equity for hint in hints], abs=1e-5)


def test_a_finished_game_is_exact_and_no_boards_are_no_trouble(engine):
    [play] = legal_plays(position_with({1: 1}, {6: 15}, dice=(2, 1)))
    equities, probabilities = engine.evaluate(api.board_array([play.position]), cubeless=True)
    assert (equities.tolist(), probabilities.tolist()) == ([-2], [[0, 0, 0, 1, 0]])
    assert engine.evaluate([]).probabilities.shape == engine.best_plays([], []).probabilities.shape == (0, 5)


def test_memory_does_not_grow_with_the_boards(engine, monkeypatch):
    for module in (api.arrays, batches):
        monkeypatch.setattr(module, "MOST_POSITIONS", 256)

    def peak(rows):
        boards = np.repeat(api.board_array([RACE]), rows, axis=0)
        tracemalloc.start()
        answer = engine.evaluate(boards)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most - sum(column.nbytes for column in answer)

    assert peak(8192) < 1.2 * max(peak(256), peak(512))


def test_rollouts_and_analysis_are_those_of_the_commands(engine):
    [printed] = run_json("rollout", RACE, "--trials", 36, "--truncate", 2, "--workers", 1)
    rollout = engine.rollout(RACE, 36, truncate=2)
    expected = printed["cube"]["no_double"], printed["cube"]["double_take"], printed["confidence"]
    assert (*(choice.equity for choice in rollout.choices), rollout.confidence) == pytest.approx(expected, abs=1e-4)
    [printed] = run_json("analyse", FIXTURES / "short.mat", "--plies", 0)
    report = engine.analyse(*api.read_matches((FIXTURES / "short.mat").read_bytes()), 0)
    assert [round(rating.overall.pr, 3) for rating in report.ratings()] == [each["pr"] for each in printed["players"]]

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import FIXTURES, cramped_positions, gnubg_script, position_with, random_games

from barpoint.bench.players.levels import Level
from barpoint.engine.rules.board import OFF, OPPONENT_OFF, flip, make_board, pips, points_won
from barpoint.engine.rules.dice import ROLL_COUNT, ROLLS
from barpoint.engine.rules.partial_play import PartialPlay
from barpoint.engine.rules.plays import distinct_plays, hops_of, legal_plays
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.rules.turn import legal_results, move_checkers, turned
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import find_play, read_steps, write_play


def plays_of(position):
    return sorted(write_play(path) for path in legal_results(position.board, position.dice).values())


def gnubg_play_lists(positions):
    def ask(part):
        commands = [line for p in part for line in (f"set gnubgid {gnubg_id(p)}", "hint 5000")]
        replies = gnubg_script(Level(0).commands(cubeful=False) + commands).split("Setting GNUbg ID")[1:]
        return [re.findall(r"Cubeless 0-ply +(.+?) +Eq", reply) for reply in replies]

    with ThreadPoolExecutor(10) as pool:
        parts = pool.map(ask, [positions[at : at + 200] for at in range(0, len(positions), 200)])
    return [plays for part in parts for plays in part]


def test_plays_and_their_spelling_agree_with_gnubg(positions):
    asked = cramped_positions(2500, seed=1) + positions[:1000]
    spelled_alike = total = 0
    for position, theirs in zip(asked, gnubg_play_lists(asked), strict=True):
        ours = legal_results(position.board, position.dice)
        results = {turned(move_checkers(position.board, read_steps(play))) for play in theirs or [""]}
        assert results == ours.keys(), gnubg_id(position)
        spelled_alike += len(set(theirs) & set(map(write_play, ours.values())))
        total += len(theirs)
    # One result can have several spellings, such as `6/off` and `6/5 5/off`.
    assert spelled_alike / total > 0.99


@pytest.mark.parametrize("line", (FIXTURES / "perft.txt").read_text().splitlines())
def test_the_number_of_ways_to_play_one_turn_and_two(line):
    text, *counts = line.split()
    boards = read_position(text).points[None]
    for count in counts:
        boards = flip(distinct_plays(boards.repeat(ROLL_COUNT, axis=0), np.tile(ROLLS, (len(boards), 1))).boards)
        assert len(boards) == int(count)


def test_random_games_keep_their_checkers_and_never_go_backwards():
    games = random_games(60, seed=2)
    actions = [action for game in games for action in game.actions]
    before, after = stack_boards(a.position.board for a in actions), flip(stack_boards(a.board for a in actions))
    assert (np.maximum(after, 0).sum(axis=1) == 15).all() and (np.minimum(after, 0).sum(axis=1) == -15).all()
    assert (pips(after) <= pips(before)).all()
    assert (after[:, OFF] >= before[:, OFF]).all() and (after[:, OPPONENT_OFF] == before[:, OPPONENT_OFF]).all()
    assert {game.points for game in games} == {1, 2, 3}


def test_a_batch_gives_what_its_boards_give_alone():
    asked = cramped_positions(300, seed=3)
    plays = legal_plays(stack_boards(p.board for p in asked), np.array([p.dice for p in asked]))
    for turn, position in enumerate(asked):
        assert (
            set(map(bytes, flip(plays.boards[plays.turn == turn])))
            == legal_results(position.board, position.dice).keys()
        )


def test_every_play_reads_back_and_its_hops_are_in_a_playable_order(positions):
    for position in cramped_positions(200, seed=4) + positions[:40]:
        for result, path in legal_results(position.board, position.dice).items():
            assert find_play(position.board, position.dice, write_play(path))[0] == result
            assert turned(move_checkers(position.board, [hop[:2] for hop in hops_of(path)])) == result


def test_moving_a_die_at_a_time_reaches_exactly_the_legal_plays():
    for position in cramped_positions(150, seed=5):
        reached, frontier = set(), [PartialPlay.begin(position.board, position.dice)]
        while frontier:
            steps = {partial.board: list(partial.steps()) for partial in frontier}
            assert all(partial.complete or steps[partial.board] for partial in frontier)
            reached |= {turned(partial.board) for partial in frontier if partial.complete}
            frontier = list({(s.board, s.dice_left): s for each in steps.values() for s in each}.values())
        assert reached == legal_results(position.board, position.dice).keys()


def test_both_dice_are_played_when_any_order_plays_both():
    assert plays_of(read_position("8N4ZAAbg/xMAIA 62")) == ["24/22 8/2"]


def test_the_larger_die_is_played_when_only_one_can_be():
    assert plays_of(position_with({24: 1}, {12: 2}, dice=(6, 5))) == ["24/18"]


def test_doubles_are_one_play_of_four_moves():
    assert plays_of(position_with({1: 4}, {6: 2}, dice=(1, 1))) == ["1/off(4)"]


def test_a_die_may_bear_off_nothing():
    assert "5/1 2/off" in plays_of(position_with({5: 1, 2: 1}, {6: 2}, dice=(4, 2)))


def test_checkers_on_the_bar_enter_first():
    assert plays_of(position_with({25: 2, 13: 2}, {6: 2}, dice=(6, 3))) == ["bar/22"]


@pytest.mark.parametrize(
    ("loser", "points"), [({6: 14}, 1), ({6: 14, 18: 1}, 2), ({6: 14, 19: 1}, 3), ({6: 14, 25: 1}, 3)]
)
def test_gammons_and_backgammons(loser, points):
    assert points_won(make_board({}, loser)[None]).tolist() == [points]


@pytest.mark.parametrize("text", ["8/5 6/5", "6/5 8/5", "8 5 6 5", "8/5,6/5", "8/5* 6/5"])
def test_spellings_of_one_play(text):
    start = read_position("4HPwATDgc/ABMA 31")
    assert write_play(find_play(start.board, start.dice, text)[1]) == "8/5 6/5"

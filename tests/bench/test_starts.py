"""`match --start`."""

import json
import shutil
from dataclasses import replace

import pytest
from support import FIXTURES, RACE, START, position_with, run, run_json

from barpoint.api import read_matches, read_position
from barpoint.bench.arena.results import advantage, summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import RandomPlayer
from barpoint.protocol.ids.gnubg_ids import gnubg_id

MATCH = "match", "--seed", 1, "--threads", 1, "--plies", 0, "--opponent", "random"
# Whoever is on roll wins a gammon, whatever the roll.
LAST_ROLL = position_with({1: 1}, {6: 15})


def saved_games(tmp_path, *arguments):
    result = run(*MATCH, "--save", tmp_path / "games.mat", *arguments)
    assert result.exit_code == 0, result.stderr
    matches = [replayed for path in sorted(tmp_path.glob("games*.mat")) for replayed in read_matches(path)]
    assert not any(replayed.problems for replayed in matches)
    return [replayed.match.games for replayed in matches], result


@pytest.mark.parametrize("layout", ["\n".join, lambda ids: json.dumps({"one": ids[:1], "two": ids[1:]}, indent=1)])
def test_each_listed_position_is_played_from_both_sides(tmp_path, layout):
    (listed := tmp_path / "starts.txt").write_text(layout([RACE, gnubg_id(LAST_ROLL)]))
    [games], result = saved_games(tmp_path, "--start", listed, "--games", 6)
    firsts = [game.actions[0].position for game in games]
    race = read_position(RACE).board
    assert [first.board for first in firsts] == [race, race, LAST_ROLL.board, LAST_ROLL.board, race, race]
    assert all(
        one.player != other.player and one.dice == other.dice
        for one, other in zip(firsts[::2], firsts[1::2], strict=True)
    )
    assert "from 2 positions" in result.stdout


def test_a_start_keeps_its_dice_and_its_cube(tmp_path):
    start = gnubg_id(replace(LAST_ROLL, dice=(4, 4), cube=4, cube_owner=0))
    [games], _ = saved_games(tmp_path, "--start", start, "--games", 2, "--cube")
    assert [(game.actions[0].position.dice, game.points) for game in games] == [((4, 4), 8)] * 2
    [games], result = saved_games(tmp_path, "--start", start, "--games", 2, "--force")
    assert [game.points for game in games] == [2, 2] and "cube is left out" in result.stderr


def test_a_match_goes_on_from_the_score_and_then_from_the_opening(tmp_path):
    start = gnubg_id(position_with({1: 1}, {6: 15}, match_length=5, score=(4, 1), crawford=True))
    matches, _ = saved_games(tmp_path, "--start", start, "--games", 2, "--length", 5)
    for first, second, *_ in matches:
        assert sorted(first.start.score) == [1, 4] and sorted(second.start.score) == [3, 4]
        assert second.actions[0].position.board == read_position(START).board
    assert "is from a 5-point match, but --length is 7" in run(*MATCH, "--start", start, "--length", 7).stderr


def test_a_match_that_starts_after_the_crawford_game_is_saved_as_such(tmp_path):
    start = gnubg_id(position_with({1: 1}, {6: 15}, match_length=5, score=(4, 1)))
    matches, _ = saved_games(tmp_path, "--start", start, "--games", 2, "--length", 5)
    assert not any(game.start.crawford for games in matches for game in games)


@pytest.mark.parametrize(("dice", "skill"), [(None, 0.5), ((2, 1), -1)])
def test_luck_is_counted_only_for_dice_that_were_thrown(engine, dice, skill):
    """27 rolls of 36 win, and the first roll may be a double."""
    conditions = Conditions(12, seed=1, starts=[position_with({6: 1}, {1: 1}, player=0, dice=dice)])
    for contest in Runner((RandomPlayer(1), RandomPlayer(2)), conditions, engine).play():
        assert advantage(contest, is_match=False) == pytest.approx(-skill if contest.seat else skill, abs=1e-4)


def test_a_game_without_the_other_of_its_pair_does_not_count():
    conditions = Conditions(3, seed=1, starts=[LAST_ROLL])
    contests = list(Runner((RandomPlayer(1), RandomPlayer(2)), conditions, None).play())
    results = summarise(contests, luck_counted=False, whole_pairs=True)
    assert (results.games, results.estimates["points_per_game"].value) == (2, 0)
    assert "must be even" in run(*MATCH, "--start", RACE, "--games", 3).stderr


def test_a_column_that_is_left_out_is_named(tmp_path):
    (listed := tmp_path / "starts.csv").write_text(f"position,score difference\n{RACE},2\n")
    assert "'score difference' is not understood" in run(*MATCH, "--start", listed, "--games", 2).stderr


@pytest.mark.parametrize("start", [f"{RACE} 21", gnubg_id(replace(LAST_ROLL, cube=2))])
def test_a_start_that_would_be_saved_wrongly_is_not_saved(tmp_path, start):
    assert "cannot record" in run(*MATCH, "--start", start, "--cube", "--save", tmp_path / "games.mat").stderr


def test_gnubg_plays_from_a_start():
    [result] = run_json(*MATCH[:-2], "--level", "expert", "--start", RACE, "--games", 2, "--cube")
    assert result["games"] == 2 and not result["abandoned"]
    assert result["settings"]["starts"] == [gnubg_id(read_position(RACE))]


def test_a_run_keeps_its_starts_when_their_file_changes(tmp_path):
    (listed := tmp_path / "starts.txt").write_text(gnubg_id(LAST_ROLL))
    arguments = *MATCH, "--resume", tmp_path / "run", "--games"
    run(*arguments, 2, "--start", listed)
    listed.write_text(RACE)
    assert "other starting positions" in run(*arguments, 4, "--start", listed).stderr
    [result] = run_json(*arguments, 4)
    assert (result["games"], result["gammon_rate"]) == (4, 0.5)


def test_a_format_1_run_goes_on(tmp_path):
    shutil.copy(FIXTURES / "format-1-match-progress.jsonl", tmp_path / "run")
    [result] = run_json("match", "--resume", tmp_path / "run", "--games", 4)
    [unbroken] = run_json("match", "--player", "random", "--opponent", "random", "--seed", 5, "--games", 4, "--no-luck")
    assert result == unbroken and (tmp_path / "run").read_text().count("\n") == 1 + 4


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        ("starts.txt", "neither a file nor a position"),
        ("", "neither a file nor a position"),
        (FIXTURES / "short.mat", "holds a match"),
        (gnubg_id(position_with({6: 1}, {1: 1}, doubled=True)), "a double or a resignation on offer"),
    ],
)
def test_what_cannot_start_a_game_is_refused(start, reason):
    result = run(*MATCH, "--start", start)
    assert result.exit_code == 2 and reason in result.stderr


def test_a_bad_line_refuses_the_list(tmp_path):
    (listed := tmp_path / "starts.txt").write_text(f"{RACE}\n{START}\n{RACE[:-3]}\n")
    assert "starts.txt:3: " in run(*MATCH, "--start", listed).stderr

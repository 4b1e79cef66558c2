"""Positions as players name them: `start`, the plays that follow, and IDs in posts and links."""

from dataclasses import replace
from urllib.parse import quote

import pytest
from support import RACE, START, gnubg_script, position_with, random_games, run, run_json

from barpoint.api import InputError, read_position
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.importing import import_text
from barpoint.protocol.notation import write_play

PLAYS = "21: 13/11 6/5, 64: 24/20*/14*"


def opening(dice):
    return xgid(Position(dice=divmod(dice, 10)))


def test_the_plays_lead_where_they_do_in_gnubg():
    set_up = ["set player 0 human", "set automatic roll off", "new game", f"set gnubgid {START}:cAkAAAAAAAAA"]
    shown = gnubg_script([*set_up, "set dice 21", "13/11 6/5", "set dice 64", "24/20*/14*", "show board"])
    assert gnubg_id(read_position("start", after=PLAYS))[:14] == shown.rpartition("Position ID: ")[2][:14]


def test_every_turn_of_a_game_can_be_named_by_the_turns_before_it():
    for game in random_games(4, seed=2):
        first, turns = replace(game.actions[0].position, dice=None), []
        for action in game.actions[:60]:
            roll = "{}{}".format(*action.position.dice)
            if len(turns) % 7 == 1:
                assert read_position(f"{xgid(first)} {roll}", after=", ".join(turns)) == action.position
            turns.append(f"{roll}: {write_play(action.path)}")


@pytest.mark.parametrize(
    ("position", "plays"),
    [
        ("start 31", PLAYS),
        ("Start, 3-1", "2-1: 13/11, 6/5; 6-4: 24/20* 20/14*."),
        ("start", "21 13/11 6/5 64 24/20*/14*, 31"),
        ("start", "21: 13 11 6 5\n64: 24/20/14\n31:"),
        (f"{opening(21)} 31", "13/11 6/5, 64: 24/20*/14*"),
        (f"{opening(52)} 31", PLAYS),
    ],
)
def test_ways_to_write_the_plays(position, plays):
    assert read_position(position, after=plays) == replace(read_position("start", after=PLAYS), dice=(3, 1))


def test_an_ids_dice_are_used_up_and_the_cube_can_be_turned():
    after = read_position(opening(31), after="31: 8/5 6/5, Doubles, takes")
    assert (after.dice, after.cube, after.cube_owner, after.player) == (None, 2, 1, 0)
    assert read_position("start", after="double").doubled


@pytest.mark.parametrize(
    ("plays", "reason"),
    [
        ("21: 13/11 6/5, 64: 24/13", "turn 2 .* 24/13 is not a legal play of 64"),
        ("8/5 6/5", "needs its roll"),
        ("71: 13/5", "dice show 1 to 6"),
        ("31, 42: 8/4 6/4", "not moving is not a legal play of 31"),
        ("double, 31: 8/5 6/5", "has not been answered"),
        ("double, pass", "ends the game"),
        ("31: 8/5 6/5, " * 1000, "limit"),
    ],
)
def test_what_is_wrong_with_the_plays_is_named(plays, reason):
    with pytest.raises(InputError, match=reason):
        read_position("start", after=plays)


def test_start_and_after_work_wherever_a_position_is_named(tmp_path):
    wanted, after = gnubg_id(read_position("start 31", after=PLAYS)), ["--after", PLAYS]
    (listed := tmp_path / "list.txt").write_text("start 31\n")
    quickly = ["--trials", 4, "--truncate", 1]
    replies = [
        *run_json("hint", "start", 31, *after),
        *run_json("hint", listed, *after),
        *run_json("hint", *after, stdin=f"{START} 31\nstart 31\n"),
        *run_json("hint", stdin=f'{{"position": "start", "dice": 31, "after": "{PLAYS}"}}'),
        *run_json("show", "start", 31, *after),
        *run_json("rollout", "start", 31, *after, *quickly),
        *run_json("rollout", "-", *after, *quickly, stdin="start 31\n"),
        *run_json("analyse", "-", stdin=f'position,dice,after\nstart,31,"{PLAYS}"\n')[0]["positions"],
    ]
    assert [reply["id"] for reply in replies] == [wanted] * 9
    [played] = run_json("match", "--start", "start", *after, "--player", "random", "--opponent", "random", "--games", 2)
    assert played["settings"]["starts"] == [gnubg_id(read_position("start", after=PLAYS))]


def test_a_play_that_ends_the_game_leaves_nothing_to_ask():
    result = run("hint", xgid(position_with({1: 1}, {6: 2})), "--after", "21: 1/off")
    assert result.exit_code == 1 and "ends the game" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        f"Hi all,\n\nTwo from last night. Thoughts?\n{opening(31)}\n{opening(52)}\n\nCheers,\nBob\n-- \nbob123",
        f"Hello\n{opening(31)}\n{opening(52)}\nBob",
        f"Hi, two for you:\n{opening(31)}, a hard one\nAnd this?\n{opening(52)}",
        f"{opening(31)} {opening(52)}",
        f"{opening(31)[5:]},{START} 52",
        f"31: {START}, 52: {START}",
        f"Black to play 31\n{START}\nBlack to play 52\n{START}",
        f"{opening(31)} - 64 players entered\n{opening(52)}. 2 people got it wrong.",
        f"Nice position, Bob.\nAt the club, {opening(31)} came up.\nLater {opening(52)} too.\nThanks for any help",
        f"https://example.org/p?p={START}&m=cIkFAAAAAAAA\nhttps://example.org/p/cIkFAAAAAAAA:{START}?roll=52",
        f"1) {START} 31 2) {START} 52",
        f"31 to play: {START}; 52 to play: {START}",
        f"{START}:cIkFAAAAAAAA and Position ID: {START} Match ID: cIkKAAAAAAAA 52",
        f"https://example.org/p?n=12&xgid={quote(opening(31))}&v=65\n{quote(opening(52))}",
        f"[{opening(31)}](https://example.org/?id={quote(opening(31))}) or [xgid]{opening(52)}[/xgid]",
        f"See https://example.org/positions/{START}:cIkFAAAAAAAA.\nwww.example.org/?pid={quote(START, '')}&dice=52",
        f"{opening(31)} https://example.org/watch?v=dQw4AAAgXcQ\nhttps://example.org/t/4HPwAAAA/44\n{opening(52)}",
    ],
)
def test_ids_are_found_in_what_people_paste(text):
    [listed] = import_text(text)
    assert [position for _, position in listed.positions()] == [Position(dice=(3, 1)), Position(dice=(5, 2))]
    assert listed.problems == []


@pytest.mark.parametrize("other", [{"cube_owner": 0}, {"jacoby": False}])
def test_ids_on_one_line_that_differ_only_in_the_stakes_are_two(other):
    first = Position(cube=2, cube_owner=1)
    [listed] = import_text(f"Compare {xgid(first)} with {xgid(replace(first, **other))}")
    assert [position for _, position in listed.positions()] == [first, replace(first, **other)]


def test_a_damaged_id_is_an_error_even_in_a_post():
    [listed] = import_text(f"Hi all, look at these.\n{opening(31)[:-5]} {RACE}\nWhat do you think?\n")
    assert [line for line, _ in listed.positions()] == [2] == [problem.line for problem in listed.problems]

"""A fact about a site or a rule holds in every format that can carry it."""

from dataclasses import replace

import pytest
from match_files import (
    LAST_ROLL,
    bgf_file,
    mat,
    only_match,
    story,
    with_fields,
    xg_file,
    xg_header,
    xg_record,
    xg_records,
    xg_turn,
)

from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Position
from barpoint.engine.rules.turn import move_checkers, turned
from barpoint.protocol.importing import Reading, import_bytes
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

OPENING = "31: 8/5 6/5|42: 8/4 6/4"
CASH = [OPENING, "Doubles => 2|Drops", "Wins 1 point"]
GALAXY = "BackgammonGalaxy"
XG_SITE = 1396, "258s", GALAXY.encode("utf-16-le")


def as_xg(match, field=XG_SITE):
    header, *records = xg_records(match)
    return xg_file([with_fields(header, (1396, "258s", b""), field), *records])


FROM_GALAXY = {
    "mat": lambda match: write_mat(match).encode(),
    "sgf": lambda match: write_sgf(match).replace("AP[barpoint", "AP[GNU Backgammon").encode(),
    "xg": as_xg,
    "old xg": lambda match: as_xg(match, (283, "129p", GALAXY.encode())),
    "bgf": lambda match: bgf_file(match, lambda fields: fields.update(site=GALAXY)),
}


def from_galaxy(length):
    return replace(only_match(mat(CASH, length=length)).match, details=Details(site=GALAXY))


@pytest.mark.parametrize("saved", FROM_GALAXY.values(), ids=FROM_GALAXY)
def test_galaxys_money_game(saved):
    [replayed] = import_bytes(saved(from_galaxy(16)))
    assert (replayed.match.length, replayed.match.games[0].start.jacoby, replayed.problems) == (0, True, [])
    assert "Galaxy" in replayed.assumptions[0]
    assert import_bytes(saved(from_galaxy(16)), Reading(length=16))[0].match.length == 16
    assert import_bytes(saved(from_galaxy(7)))[0].match.length == 7


def test_a_position_from_galaxys_money_game():
    position = Position(match_length=16, dice=(3, 1))
    header = with_fields(xg_header(position), XG_SITE)
    [listed] = import_bytes(xg_file([header, xg_record(1), *xg_turn(position)]))
    [(_, found)] = listed.positions()
    assert (found.match_length, found.jacoby) == (0, True) and "Galaxy" in listed.assumptions[0]


def test_barpoints_own_file_keeps_the_length_that_was_asked_for():
    assert import_bytes(write_sgf(from_galaxy(16)).encode())[0].match.length == 16


def with_last_turn(form, dice, steps):
    """Ann's second turn, as it stood when she resigned."""
    match = only_match(mat([OPENING, "|Wins 1 point"], length=1)).match
    if form == "mat":
        play = " ".join(f"{source}/{target}" for source, target in steps) or "????"
        return mat([OPENING, f"{dice[0]}{dice[1]}: {play}|Wins 1 point"], length=1).encode()
    if form == "sgf":
        letters = "".join(chr(96 + point) for step in steps for point in step)
        return write_sgf(match).replace(")\n", f";W[{dice[0]}{dice[1]}{letters}])\n").encode()
    if form == "bgf":
        sources, targets = ([step[end] for step in steps] + [-1] * (4 - len(steps)) for end in (0, 1))
        move = {"player": -1, "red": dice[0], "green": dice[1], "from": sources, "to": targets}
        return bgf_file(match, lambda fields: fields["games"][0]["moves"].append(move))
    *records, end = xg_records(match)
    position = match.games[0].position
    turn = xg_turn(replace(position, dice=dice), after=turned(move_checkers(position.board, steps)))
    return xg_file([*records, *turn, end])


@pytest.mark.parametrize("form", ["mat", "sgf", "bgf", "xg"])
@pytest.mark.parametrize(("dice", "steps"), [((0, 0), []), ((6, 2), [(24, 18)]), ((2, 2), [(13, 11), (11, 9), (6, 4)])])
def test_a_resignation_before_the_roll_or_in_mid_move(form, dice, steps):
    [replayed] = import_bytes(with_last_turn(form, dice, steps))
    [game] = replayed.match.games
    assert (replayed.problems, game.winner) == ([], 1)
    assert (game.resigned_at.board, game.resigned_at.dice) == (game.actions[1].board, dice if steps else None)


@pytest.mark.parametrize("form", ["mat", "sgf", "bgf", "xg"])
def test_a_last_play_that_no_die_allows_is_still_illegal(form):
    [replayed] = import_bytes(with_last_turn(form, (6, 2), [(13, 9)]))
    assert "illegal" in replayed.problems[0].message


@pytest.mark.parametrize("last_row", ["00: Cannot Move", "00:|00:", "62: 24/18|00:"])
def test_other_ways_to_write_such_a_resignation(last_row):
    replayed = only_match(mat([OPENING, last_row, "|Wins 1 point"], length=1))
    assert replayed.problems == [] and replayed.match.games[0].resigned_at


def test_galaxys_money_game_with_the_heading_of_another():
    assert only_match(mat(CASH, [(1, 0)], length=16, tags=f'; [Site "{GALAXY}"]')).match.length == 0


def test_a_roll_is_missed_where_the_game_goes_on():
    [problem, *_] = only_match(mat([OPENING, "00: ????|61: 13/7 8/7", "Wins 1 point"])).problems
    assert "Ann's roll was not recorded" in problem.message


def test_a_game_goes_on_from_a_set_up_after_a_play_that_was_not_recorded():
    replayed = only_match(mat([OPENING, "65: ????", LAST_ROLL, "21: 1/0 1/0|", "Wins 1 point"]))
    assert (replayed.problems, replayed.match.games[0].margin) == ([], 2)


def test_bgblitzs_details_comments_and_cube_without_a_limit():
    def change(fields):
        fields |= {"cubeLimit": -1, "location": "Oslo", "comment": "Club night", "ratingGreen": 1712, "ratingRed": 0}
        fields["games"][0]["moves"][1]["comment"] = "Standard."

    original = only_match(mat(CASH)).match
    [replayed] = import_bytes(bgf_file(original, change))
    [game] = replayed.match.games
    assert (replayed.problems, story(replayed.match), game.start.cube_limit) == ([], story(original), LARGEST_CUBE)
    assert replayed.match.details == Details("2024-03-01", site="Oslo", ratings=(1712, None), comment="Club night")
    assert [event.comment for event in game.events if event.action][:2] == ["", "Standard."]

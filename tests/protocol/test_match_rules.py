"""A match is read under the rules that it was played by, and only what is wrong with it draws a warning."""

import pytest
from match_files import LAST_ROLL, mat, only_match
from support import gnubg_script

from barpoint.engine.rules.match import Details
from barpoint.protocol.ids.gnubg_ids import position_id
from barpoint.protocol.importing import Reading, import_text

OPENING = "31: 8/5 6/5|42: 8/4 6/4"
CASH = [OPENING, "Doubles => 2|Drops", "Wins 1 point"]
GALAXY = '; [Site "BackgammonGalaxy"]'


def quietly(text):
    replayed = only_match(text)
    assert replayed.problems == []
    return replayed


def sgf(rules, length=0, score=(0, 0), root=""):
    facts = f"MI[length:{length}][game:0][ws:{score[0]}][bs:{score[1]}]"
    return f"(;FF[4]GM[6]{facts}PW[Ann]PB[Bob]RU[{rules}]{root}\n;W[31hefe]\n;B[42qusu])"


@pytest.mark.parametrize("limit", [4, 8, 16])
def test_a_lone_game_from_galaxy_is_for_money_with_the_jacoby_rule(limit):
    replayed = quietly(text := mat(CASH, length=limit, tags=GALAXY))
    assert (replayed.match.length, replayed.match.games[0].start.jacoby) == (0, True)
    assert "Galaxy" in replayed.assumptions[0]
    assert import_text(text, Reading(length=limit))[0].match.length == limit


def test_a_session_may_stop_as_a_game_begins():
    assert len(quietly(mat(CASH, [(1, 0), "43:"])).match.games) == 2


def test_other_matches_stay_matches():
    for games, length, tags in (([CASH], 16, ""), ([CASH], 5, GALAXY), ([CASH, [(1, 0), *CASH]], 4, GALAXY)):
        assert only_match(mat(*games, length=length, tags=tags)).match.length == length


@pytest.mark.parametrize(
    ("points", "tags", "reading", "jacoby", "assumed"),
    [
        (1, "", None, True, "the Jacoby rule, since"),
        (2, "", None, False, "no Jacoby rule, since"),
        (None, "", None, True, "the Jacoby rule, which"),
        (None, '; [Jacoby "Off"]', None, False, None),
        (None, '; [Jacoby "On"]', False, False, None),
    ],
)
def test_the_jacoby_rule_of_a_money_session(points, tags, reading, jacoby, assumed):
    gammon = [[(1, 0), LAST_ROLL, "21: 1/off(2)", f"Wins {points} points"]] if points else []
    [replayed] = import_text(mat(CASH, *gammon, tags=tags), Reading(jacoby=reading))
    assert replayed.problems == [] and {game.start.jacoby for game in replayed.match.games} == {jacoby}
    said = [text for text in replayed.assumptions if "Jacoby" in text]
    assert [text[: len(assumed)] for text in said] == [assumed] * bool(assumed)


@pytest.mark.parametrize(
    "text",
    [
        sgf("Jacoby", root="CV[2]"),
        mat([OPENING, "Doubles => 4|Drops", "Wins 2 points"]),
        mat([OPENING, "Doubles => 4|Takes", "61: 13/7 8/7|Wins 4 points"]),
    ],
)
def test_an_automatic_double_leaves_the_cube_centred_on_2(text):
    position = quietly(text).match.games[0].actions[1].position
    assert (position.cube, position.cube_owner) == (2, None)


@pytest.mark.parametrize("text", [sgf("NoCube"), sgf("NoCube:Crawford", 3), mat([OPENING], tags='; [CubeLimit "1"]')])
def test_play_without_a_cube(text):
    position = only_match(text).match.games[0].position
    assert (position.decision, position.jacoby) == ("roll", False)


@pytest.mark.parametrize(
    ("text", "crawford", "assumed"),
    [
        (sgf("Crawford", 7, (6, 2)), [False], ""),
        (sgf("Crawford:CrawfordGame", 7, (6, 2)), [True], ""),
        (mat([(2, 1), OPENING, "Wins 1 point"], length=3), [True], "the first game is the Crawford game"),
        (mat(CASH, [(1, 0), OPENING, "Wins 1 point"], length=2, tags='; [Crawford "Off"]'), [False, False], ""),
        (mat(CASH, [(1, 0), *CASH], length=2), [False, False], "no Crawford rule"),
    ],
)
def test_which_game_is_the_crawford_game(text, crawford, assumed):
    replayed = quietly(text)
    assert [game.start.crawford for game in replayed.match.games] == crawford
    assert "".join(replayed.assumptions).partition(",")[0] == assumed


@pytest.mark.parametrize(
    ("written", "names", "ratings"),
    [
        (("ann,1500", "bob, 1704.25"), ("ann", "bob"), (1500, 1704.25)),
        (("Lee, Ann (1620)", "Bob 1990"), ("Lee, Ann", "Bob 1990"), (1620, None)),
        (("Zoe\u0308", "Bob"), ("Zoë", "Bob"), (None, None)),
        (("Ann", ""), ("Ann", "Player 2"), (None, None)),
        (("", "Bob"), ("Player 1", "Bob"), (None, None)),
        (("#1 fan", "Bob"), ("#1 fan", "Bob"), (None, None)),
        ((";-)", "[x] Bob"), (";-)", "[x] Bob"), (None, None)),
    ],
)
def test_names(written, names, ratings):
    match = quietly(mat(CASH, names=written)).match
    assert (match.names, match.details.ratings) == (names, ratings)


def test_details_go_to_the_player_whom_the_tags_name():
    tags = {"Site": "Club", "Event": "Cup", "Round": "2", "EventDate": "2023.1.26", "Player 1": "Bob"}
    tags |= {"Player 2": "Ann", "Player 1 Elo": "1650,50/12", "Player 2 Elo": "1400.00/0"}
    match = quietly(mat(CASH, tags="\n".join(f'; [{name} "{value}"]' for name, value in tags.items()))).match
    assert match.details == Details("2023-01-26", "Cup", "2", "Club", (1400, 1650.5))


def test_players_who_change_columns_keep_their_games():
    second = mat([(0, 1), *CASH], names=("Bob", "Ann")).partition("match")[2]
    match = quietly(mat(CASH) + second).match
    assert [(game.winner, game.actions[0].position.player) for game in match.games] == [(0, 0), (1, 1)]


@pytest.mark.parametrize("unplayed", ["????", "???", ""])
def test_rolling_and_then_resigning(unplayed):
    [game] = quietly(mat([OPENING, f"61: 13/7 8/7|21: {unplayed}", "Wins 1 point"], length=1)).match.games
    assert (game.resigned_at.resignation, game.resigned_at.player, game.resigned_at.dice) == ((1, 1), 1, (2, 1))


@pytest.mark.parametrize(
    "rows",
    [
        ["31: 8/5 6/5|Losses 5 point", "Wins 5 point and the match"],
        ["|Losses 5 point"],
        ["Wins 5 point and the match"],
        [OPENING, "Wins 1 point and the match"],
    ],
)
def test_a_forfeit_wins_the_match_and_is_no_resignation(rows):
    [game] = quietly(mat(rows, length=5)).match.games
    assert (game.final_score(), game.resigned_at) == ((5, 0), None)


def test_two_rows_on_one_line():
    rows = [OPENING, "51: 24/23 13/8|2)  Losses 1 point         Wins 1 point and the match"]
    [game] = quietly(mat(rows, length=1)).match.games
    assert ([action.board is not None for action in game.actions], game.winner) == ([True] * 3, 1)


@pytest.mark.parametrize("blank", ["", "????"])
def test_a_forced_play_left_blank_is_made(blank):
    rows = ["; Set Pos=-AAA--------------ccc-----/0", f"65: {blank}|21: 6/3", "21: 1/off", "Wins 1 point"]
    [game] = quietly(mat(rows, length=1)).match.games
    assert all(action.board for action in game.actions) and game.margin == 1


@pytest.mark.parametrize(
    ("games", "plays", "warning"),
    [
        ([CASH, [(0, 2), OPENING, "|Wins 1 point"]], 4, "result and this game's score disagree: 1-0 against 0-2"),
        ([["Ann Lee : 0|42: 8/4 6/4", "31: 8/5 6/5|65: 24/13", "Wins 3 points"]], 3, "'Ann Lee : 0' is not a move"),
        ([[OPENING, "64:|21: 13/10", "21: 13/10", "Wins 3 points"]], 2, "the play of Ann's 64 was not recorded"),
        ([[(2, 2), OPENING, "Doubles => 4|Drops"]], 2, "a double to 4, but the cube is at 1"),
        ([[LAST_ROLL, "21: 1/off(2)", "Wins 3 points"]], 1, "is worth 2 points, but its result says 3"),
        ([[OPENING], [(2, 0), OPENING, "Wins 1 point"]], 4, "this game has no result"),
    ],
)
def test_a_fault_draws_one_warning(games, plays, warning):
    replayed = only_match(mat(*games, length=3))
    [(_, message)] = replayed.problems
    assert warning in message
    assert sum(action.board is not None for game in replayed.match.games for action in game.actions) == plays


@pytest.mark.parametrize("left_play", ["21: 8/6 8/7", "21: 12/9"], ids=["legal", "impossible"])
def test_a_set_position_ends_where_it_does_in_gnubg(tmp_path, left_play):
    text = mat(["; Set Pos=--BCCBC-B------a-bbccbb---/-1", "|31: 10/6", f"{left_play}|43: 7/3 6/3"], length=7)
    (path := tmp_path / "set.mat").write_text(text)
    theirs = gnubg_script([f"import mat {path}", "show board"]).rpartition("Position ID: ")[2]
    position = only_match(text).match.games[0].position
    assert position_id(position.board) == theirs[:14] and "O: Ann (Cube: 2)" in theirs
    assert (position.cube, position.cube_owner) == (2, 0)

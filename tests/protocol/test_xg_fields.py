"""The fields of XG's files that an ordinary match leaves unused. Offsets are those of the vendor's layout."""

from dataclasses import replace

import pytest
from match_files import mat, only_match, with_fields, xg_file, xg_header, xg_record, xg_records, xg_turn
from support import RACE

from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import Reading, import_bytes

OPENING = "31: 8/5 6/5|42: 8/4 6/4"
POSITION = replace(read_position(RACE), jacoby=False, beavers=False)
CUBE_ANALYSIS = (124, "10f", 0, 0.01, 0.3, 0.7, 0.02, 0, 0.4, 0.6, 0.55, 1)


def read(records, length=None, **members):
    [content] = import_bytes(xg_file(records, **members), Reading(length=length))
    return content


def resigned_game():
    return xg_records(only_match(mat([OPENING, "Wins 1 point"], tags='; [Jacoby "Off"]')).match)


def saved_cube(*fields, **members):
    [cube] = xg_turn(POSITION, doubled=-1)
    [saved] = read([xg_header(POSITION), xg_record(1), with_fields(cube, *fields)], **members).saved.values()
    return saved


def test_a_cube_that_was_analysed_and_not_played():
    [opinion] = saved_cube((92, "i", 1002), CUBE_ANALYSIS).opinions
    assert [(each.level, each.equity) for each in opinion.cube] == [("XG Roller++", 0.6), ("XG Roller++", 0.55)]
    assert saved_cube((120, "h", -100), CUBE_ANALYSIS).opinions == ()


@pytest.mark.parametrize(
    ("first_moves", "settings"),
    [
        (0, "XG 2-ply plays, XG Roller cube"),
        (2, "XG 2-ply plays, XG Roller cube, first 2 moves with XG 4-ply plays, XG 5-ply cube"),
    ],
)
def test_a_rollouts_levels_and_trials(first_moves, settings):
    levels = (28, "3i", 3, 11, first_moves), (44, "2i", 4, 1000)
    rollout = with_fields(bytes(2184), *levels, (64, "i", 5), (84, "i", 1296), (2140, "i", 648))
    [opinion] = saved_cube((92, "i", 100), CUBE_ANALYSIS, (224, "i", 0), rollouts=[rollout]).opinions
    assert [(each.plies, each.trials) for each in opinion.cube] == [(1, 1296), (1, 648)]
    assert opinion.cube[0].settings == f"{settings}, seed 5"


@pytest.mark.parametrize(("number", "kept", "shown"), [(4, "b", "b"), (1, "b", "b"), (1, "abc", "b"), (-1, "a", "")])
def test_a_saved_positions_comment(number, kept, shown):
    comments = [*(rb"{\rtf1 %c}" % letter for letter in kept.encode()), b""]
    assert saved_cube((292, "i", number), comments=comments).comment == shown


@pytest.mark.parametrize(("ending", "is_resigned"), [(101, True), (1000, False), (1001, False), (1002, False)])
def test_a_settlement_is_no_resignation(ending, is_resigned):
    *records, end = resigned_game()
    replayed = read([*records, with_fields(end, (32, "i", ending))])
    [game] = replayed.match.games
    assert (replayed.problems, game.winner, game.points, bool(game.resigned_at)) == ([], 0, 1, is_resigned)


@pytest.mark.parametrize("has_end", [False, True])
def test_a_game_whose_last_moves_are_missing(has_end):
    *records, end = resigned_game()
    [game] = read([*records, xg_record(7, (24, "2i", 1, 1)), *[end] * has_end]).match.games
    assert (game.winner, game.points, game.resigned_at) == (0, 1, None)


@pytest.mark.parametrize("is_marked", [False, True])
@pytest.mark.parametrize("player", [0, 1])
def test_a_position_that_was_edited_in_mid_game(is_marked, player):
    *records, end = resigned_game()
    edited = replace(POSITION, dice=(6, 5), player=player, cube=4, cube_owner=1)
    cube, play = xg_turn(edited, after=next(iter(legal_results(edited.board, edited.dice))))
    turn = [with_fields(cube, (296, "?", is_marked)), with_fields(play, (2528, "?", is_marked))]
    replayed = read([*records, *turn, with_fields(end, (12, "i", 4), (28, "i", 4))])
    last = replayed.match.games[0].actions[-1]
    assert (last.position, last.set_up) == (edited, False) and last.board
    assert ["missing" in problem.message for problem in replayed.problems] == ([] if is_marked else [True])


def test_an_edit_that_a_resignation_follows():
    *records, end = resigned_game()
    [cube] = xg_turn(edited := replace(POSITION, player=1), doubled=-1)
    [game] = read([*records, with_fields(cube, (296, "?", True)), end]).match.games
    assert replace(game.resigned_at, resignation=None) == edited


def test_a_saved_position_keeps_the_matchs_comment_once():
    header, cube = with_fields(xg_header(POSITION), (576, "i", 0)), with_fields(*xg_turn(POSITION), (292, "i", 7))
    listed = read([header, xg_record(1), cube], comments=[rb"{\rtf1 match}", rb"{\rtf1 cube}"])
    assert listed.saved[2].comment == "match\ncube"


def test_an_edit_of_the_cube_alone():
    header, game, *first, cube, play, end = resigned_game()
    turn = [with_fields(cube, (32, "i", -1), (296, "?", True)), with_fields(play, (108, "i", -1), (2528, "?", True))]
    [played] = read([header, game, *first, *turn, with_fields(end, (12, "i", 2), (28, "i", 2))]).match.games
    assert [(action.position.cube, action.position.cube_owner) for action in played.actions] == [(1, None), (2, 1)]


def test_automatic_doubles_multiply_the_cube():
    position = replace(POSITION, cube=2, cube_owner=0)
    [(_, found)] = read([xg_header(position), xg_record(1, (64, "i", 2)), *xg_turn(position)]).positions()
    assert found == replace(position, cube=8)
    header, game, *turns, end = resigned_game()
    replayed = read([header, with_fields(game, (64, "i", 1)), *turns, with_fields(end, (12, "i", 2))])
    assert (replayed.problems, replayed.match.games[0].points) == ([], 2)


def test_an_old_version_has_its_texts_in_windows_code_page():
    texts = zip((9, 50, 136, 283, 417), ("Zoë", "Bob", "Open", "Malmö", "Final"), strict=True)
    header = with_fields(
        xg_header(Position(), ("junk", "junk")),
        (552, "i", 21),
        *((at, "41p", text.encode("cp1252")) for at, text in texts),
    )
    match = read([header, *resigned_game()[1:]]).match
    assert (match.names, match.details) == (
        ("Zoë", "Bob"),
        Details("2024-03-01", "Open", "Final", "Malmö", (1712.5, 1600)),
    )


def test_analysis_is_left_out_at_other_stakes():
    records = [xg_header(POSITION), xg_record(1), with_fields(*xg_turn(POSITION), CUBE_ANALYSIS)]
    assert read(records, length=0).saved[2].opinions
    listed = read(records, length=3)
    assert not listed.saved[2].opinions and "other stakes" in listed.assumptions[0]

"""The library knows a match when it sees one, keeps every copy, and uses the best."""

import random
import re
from dataclasses import replace
from itertools import count, permutations

import pytest
from damaging import games_of
from match_files import mat, only_match, random_match, story

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import OnCopy, Outcome, add_match
from barpoint.analysis.library.counterparts import Place
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.editing import change_note, merge_matches, split_copy, use_copy
from barpoint.analysis.library.matches import match_ids, read_match
from barpoint.engine.opinions import Estimate, Opinion, merged_opinions
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import Act
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

MATCH = replace(random_match(5, 7), details=Details(date="2024-03-01"))
SESSION = random_match(7)
GAME = random_match(0, 1)
TEXT = write_mat(MATCH)


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture
def in_any_order(tmp_path):
    """Yields a library for each order in which the copies can be added."""
    numbers = count()

    def libraries(*copies):
        for order in permutations(copies):
            library = Library(tmp_path / f"{next(numbers)}.sqlite")
            for copy in order:
                add(library, copy)
            yield library

    return libraries


def add(library, match, on_copy=OnCopy.USE_THE_BETTER):
    return add_match(library, only_match(match).match if isinstance(match, str) else match, "", on_copy)


def stored(library):
    [match_id] = match_ids(library)
    return read_match(library, match_id).match


def condition(library):
    [listed] = queries.listing(library, queries.Filters())
    return listed.condition


def games(match, *places):
    return replace(match, games=[match.games[place] for place in places])


def impossible_play(text, row=4):
    return re.sub(rf"( {row}\) \d\d: )\S+", r"\g<1>2/1 2/1 2/1", text, count=1)


def stopped_at(match, actions):
    game = match.games[0].copy()
    del game.events[actions:]
    return replace(match, games=[game])


def first_rows(game, rows):
    return "".join(game.splitlines(keepends=True)[: 2 + rows])


@pytest.mark.parametrize("match", [MATCH, SESSION], ids=["a match", "a session"])
@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda first, *rest: [first, first, *rest], id="game 1 twice"),
        pytest.param(lambda first, *rest: [first, *rest, impossible_play(first, 2)], id="game 1 again, damaged"),
        pytest.param(lambda first, second, *rest: [second, first, *rest], id="two games swapped"),
        pytest.param(lambda first, *rest: [first_rows(first, 3), first, *rest], id="a false start"),
        pytest.param(lambda *all: [first_rows(games_of(write_mat(GAME))[1][0], 12), *all], id="another game begun"),
    ],
)
def test_a_copy_with_its_games_in_disorder_spoils_nothing(in_any_order, match, spoil):
    head, texts = games_of(write_mat(match))
    for library in in_any_order(match, head + "".join(spoil(*texts))):
        assert (story(stored(library)), condition(library)) == (story(match), "whole")


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_one_game_is_known_without_its_first_row_even_under_other_names(in_any_order, seed):
    game = random_match(seed, 1)
    copy = re.sub(r"(?m)^  1\) .*\n", "", write_mat(replace(game, names=("Cy", "Di"))))
    for library in in_any_order(game, copy):
        assert story(stored(library)) == story(game)


def test_games_from_different_boards_are_different_matches(library):
    for number, board in enumerate(["-AAAAA--------------ca----", "--A--B-------------aba-a--"], 1):
        rows = ["21: 2/0 5/4|62: 5/0 2/0"][: number - 1]
        text = mat([f"; Set Pos={board}/0", *rows, "|66: 5/0 5/0 5/0 4/0", "|Wins 1 point"], length=1)
        assert add(library, text).id == number


def test_most_of_a_match_with_a_fault_is_better_than_a_flawless_part(in_any_order):
    for library in in_any_order(games(MATCH, 0), impossible_play(TEXT)):
        assert (len(stored(library).games), condition(library)) == (len(MATCH.games), "damaged")


def test_damage_stays_marked_until_a_good_copy_comes(library):
    add(library, impossible_play(write_mat(GAME)))
    assert add(library, write_sgf(stored(library))).outcome == Outcome.KNOWN and condition(library) == "damaged"
    added = add(library, GAME)
    assert added.outcome == Outcome.EXTENDED and condition(library) == "whole"
    assert added.remarks[0] == "it is kept as copy 3, and is in use" and "copy 1 (): game 1 " in added.remarks[1]


def test_an_illegal_play_comes_back_from_sgf(library):
    match = only_match(mat(["31: 8/5 6/5|42: 8/4 6/5", "21: 13/10|61: 13/7 8/7", "Wins 1 point|"])).match
    add(library, match)
    again = only_match(write_sgf(stored(library))).match
    assert story(again) == story(match) and again.games[0].faults == match.games[0].faults != ()


def test_facts_that_the_copy_in_use_lacks_come_from_the_others(in_any_order):
    nameless = replace(MATCH, names=("Player 1", "Robert"), details=Details(event="Cup"))
    for library in in_any_order(nameless, games(MATCH, 0, 1).mirrored()):
        assert (stored(library).names, stored(library).details) == (("Ann", "Robert"), Details("2024-03-01", "Cup"))
        assert story(stored(library)) == story(MATCH)


def test_parts_of_a_match_become_one_when_the_whole_comes(library):
    assert [add(library, games(MATCH, place)).id for place in (1, 0)] == [1, 2]
    assert "match 2 is now among its copies" in add(library, MATCH).remarks
    assert story(stored(library)) == story(MATCH)


def test_lone_games_that_were_taken_for_money_join_their_match(library):
    for number in (3, 4):
        rows = write_mat(games(MATCH, number)).partition(" Game 1\n")[2].partition("\n")[2]
        assert add(library, f" {'Ann':31}Bo 2\n{rows}").outcome == Outcome.ADDED
    add(library, MATCH)
    assert story(stored(library)) == story(MATCH) and stored(library).length == 7


def test_two_rows_swapped_in_a_short_game_do_not_part_a_long_match(library):
    rows = ["31: 8/5 6/5|42: 8/4 6/4", "21: 13/10|43: 13/6", "53: 24/21 13/8|62: 24/18 13/11", "Doubles => 2|Drops"]
    for order in ([0, 1, 2, 3], [0, 2, 1, 3]):
        last = only_match(mat([rows[at] for at in order] + ["Wins 1 point|"])).match
        assert add(library, replace(SESSION, games=SESSION.games + last.games)).id == 1


def test_a_lost_double_changes_no_rule(library):
    rows = ["31: 8/5 6/5|42: 8/4 6/4", "Doubles => 2|Takes", "21: 13/10|61: 13/7 8/7", "Wins 2 points|"]
    add(library, mat(rows))
    assert add(library, mat(rows[:1] + rows[2:])).outcome == Outcome.KNOWN and stored(library).games[0].start.jacoby


def resigned(game):
    game.resign(GAME.games[0].winner, 2)


def doubled_out(game):
    game.act_on_cube(Act.DOUBLE)
    game.act_on_cube(Act.PASS)


def played_on(game):
    rng = random.Random(1)
    while not game.over:
        game.roll((rng.randint(1, 6), rng.randint(1, 6)))
        game.play(*rng.choice(list(legal_results(game.position.board, game.position.dice).items())))


def played_otherwise(game):
    """With the dice that the game really had."""
    for action in GAME.games[0].actions[len(game.actions) :]:
        if action.position.dice and not game.over:
            game.roll(action.position.dice)
            game.play(*min(legal_results(game.position.board, game.position.dice).items()))
    played_on(game)


def ended(shared, ending):
    match = stopped_at(GAME, shared)
    ending(match.games[0])
    return match


@pytest.mark.parametrize("shared", [6, 23])
def test_games_that_merely_start_alike_are_all_kept_whatever_fragment_they_share(library, shared):
    matches = [GAME, *(ended(shared, each) for each in (resigned, doubled_out, played_on, played_otherwise))]
    add(library, stopped_at(GAME, shared))
    assert [add(library, match).id for match in matches] == [1, 2, 3, 4, 5]


def test_short_games_that_begin_alike_and_end_in_a_pass_are_all_kept(library):
    opening, ending = ["31: 8/5 6/5|42: 8/4 6/4"], ["Doubles => 2|Drops", "Wins 1 point|"]
    middles = [
        ["61: 13/7 8/7|53: 8/3 6/3"],
        ["61: 13/7 8/7|62: 24/16"],
        ["21: 13/10|43: 13/6", "53: 8/3 6/3|62: 24/16"],
    ]
    assert [add(library, mat(opening + rows + ending)).id for rows in middles] == [1, 2, 3]
    shared = only_match(mat(opening + ending, names=SESSION.names)).match.games
    assert [add(library, replace(SESSION, games=[game, *shared])).id for game in SESSION.games[:2]] == [4, 5]


def test_sessions_with_the_same_dice_are_apart_though_only_one_game_differs(library):
    for last in (GAME, ended(1, played_otherwise)):
        assert add(library, replace(MATCH, games=MATCH.games[:5] + last.games)).outcome == Outcome.ADDED


def test_a_corrected_length_is_the_same_match_though_the_points_change(library):
    text = write_mat(gammon := next(each for seed in count() if (each := random_match(seed, 1)).games[0].margin > 1))
    add(library, gammon)
    assert add(library, text.replace("1 point match", "5 point match"), OnCopy.USE)[:2] == (1, Outcome.EXTENDED)


def test_a_pair_with_the_same_dice_and_the_seats_swapped_is_two_games(library):
    assert [add(library, replace(GAME, names=names)).id for names in (GAME.names, GAME.names[::-1])] == [1, 2]
    assert add(library, GAME, OnCopy.KEEP_APART).id == 3 and add(library, GAME).id == 1


def test_a_raccoon_and_a_passed_beaver_are_stored(library):
    raccoon = ["31: 8/5 6/5|Doubles => 2", "Beavers => 4|Raccoons => 8", "Takes|42: 8/4 6/4", "Wins 8 points|"]
    match = only_match(mat(raccoon, [(8, 0), "31: 8/5 6/5|Doubles => 2", "Beavers => 4|Drops", "Wins 2 points|"])).match
    add(library, match)
    assert write_sgf(stored(library)) == write_sgf(match) and condition(library) == "whole"


def test_a_good_copy_mends_a_wrong_score_and_a_guessed_crawford_rule(library):
    text = write_mat(match := random_match(1, 7))
    score = f"Ann : {match.games[1].start.score[0]}"
    add(library, re.sub(rf"(Game 2\n ){score}", r"\1Ann : 5", text))
    assert condition(library) == "damaged" and add(library, text).outcome == Outcome.EXTENDED
    assert condition(library) == "whole" and write_sgf(stored(library)) == write_sgf(only_match(text).match)

    rows = ["31: 8/5 6/5|", "Wins 1 point|"]
    for tags in ("", '; [Crawford "Off"]'):
        added = add(library, mat(rows, [(1, 0), *rows], length=2, tags=tags, names=("Cy", "Di")))
        assert read_match(library, added.id).match.games[1].start.crawford == (not tags) and added.id == 2


def test_the_users_choice_of_a_copy_outlasts_better_ones(library):
    add(library, games(MATCH, 0, 1))
    assert add(library, games(MATCH, 0), OnCopy.USE).outcome == Outcome.EXTENDED
    assert "which you chose" in add(library, MATCH).remarks[0] and len(stored(library).games) == 1
    use_copy(library, 1, 3)
    assert story(stored(library)) == story(MATCH)


def test_a_split_holds_when_more_copies_come_and_can_be_undone(library):
    other = replace(MATCH, games=MATCH.games[:4] + SESSION.games[:1])
    add(library, games(MATCH, 0, 1, 2, 3, 4))
    add(library, other)
    assert split_copy(library, 1, 2) == 2
    longer = replace(other, games=other.games + SESSION.games[1:])
    assert [add(library, each).id for each in (other, longer, MATCH)] == [2, 2, 1]
    assert merge_matches(library, 2, 1) == 1 and len(read_match(library, 1).shown.copies) == 4


def test_a_fragment_that_goes_to_another_match_takes_nothing_along(library):
    first, longer = games(MATCH, 0, 1, 2), replace(MATCH, games=[MATCH.games[0], *random_match(1, 7).games[1:]])
    add(library, games(MATCH, 0))
    change_note(library, 1, Place(1, 1, Act.PLAY), lambda _: "Mine")
    add(library, first)
    add(library, games(MATCH, 1))
    split_copy(library, 1, 3)
    assert add(library, longer).id == 3
    assert [note.text for note in read_match(library, 1).shown.notes] == ["Mine"]
    assert story(read_match(library, 1).match) == story(first)


def test_a_session_that_goes_on_replaces_its_beginning_unless_that_has_comments(library):
    commented = games(SESSION, 0, 1)
    commented.games[0] = replace(commented.games[0], comment="Written in 0.3.0")
    for match in (games(SESSION, 0), commented, SESSION):
        add(library, match, OnCopy.CONTINUE)
    shown = read_match(library, 1).shown
    assert (len(shown.copies), [note.text for note in shown.notes]) == (2, ["Written in 0.3.0"])


def test_notes_on_a_record_that_cannot_be_read_wait_for_its_file(library):
    add(library, MATCH)
    change_note(library, 1, Place(1, 1, Act.PLAY), lambda _: "Mine")
    with library.writing() as database:
        database.execute("UPDATE copies SET moves = x'00'")
    assert add(library, games(MATCH, 1, 2)).id == 1 and not read_match(library, 1).shown.notes
    add(library, write_sgf(MATCH))
    assert [(note.question.game, note.text) for note in read_match(library, 1).shown.notes] == [(1, "Mine")]


def test_only_its_own_continuation_replaces_a_rollout():
    def opinion(plies, trials=0, settings="", mark=None, level=""):
        estimate = Estimate(0.1, (0.5, 0, 0, 0, 0), level, plies, trials=trials, settings=settings)
        return Opinion("gnubg", cube=(estimate, estimate), mark=mark)

    careful, hasty, longer = opinion(2, 72, "seed 1"), opinion(0, 108, "truncated"), opinion(2, 144, "seed 1")
    assert merged_opinions((opinion(2),), (careful, hasty, longer, opinion(3))) == (hasty, longer)
    assert merged_opinions((opinion(2),), (opinion(2, mark="bad"), opinion(1))) == (opinion(2, mark="bad"),)
    assert len(merged_opinions((opinion(4, level="5-ply"),), (opinion(4, level="Roller+"),))) == 2

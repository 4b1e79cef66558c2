"""The library knows a match when it sees one, and keeps the better record of it."""

import random
import re
from dataclasses import replace

import pytest
from match_files import mat, only_match, random_match, story

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import OnCopy, Outcome, add_match
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import match_ids, read_match
from barpoint.analysis.library.standings import standings
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.effort import at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.opinions import Estimate, Opinion, merged_opinions
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import Act
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

MATCH = replace(random_match(5, 7), details=Details(date="2024-03-01"))
GAME = random_match(0, 1)
TEXT = write_mat(MATCH)


@pytest.fixture
def library(library_path):
    return Library(library_path)


def add(library, match, on_copy=OnCopy.MERGE):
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


def slips(text, rng):
    """Copies with one line lost, one die changed, or one point mistyped."""
    lines = text.splitlines()
    rows = [at for at, line in enumerate(lines) if re.match(r" *\d+\) \d\d: \d+/", line)]
    for at in rng.sample(rows, 10):
        die = re.sub(r"(\d)(?=\d:)", lambda found: str(int(found[0]) % 6 + 1), lines[at], count=1)
        point = re.sub(r"(?<=: )\d+", lambda found: str(int(found[0]) % 24 + 1), lines[at], count=1)
        for changed in ([], [die], [point]):
            yield "\n".join([*lines[:at], *changed, *lines[at + 1 :]])


@pytest.mark.parametrize("match", [MATCH, GAME], ids=["a match", "one game"])
def test_a_copy_with_a_slip_is_the_same_match_in_either_order(tmp_path, match):
    for number, copy in enumerate(slips(write_mat(match), random.Random(0))):
        try:
            is_sound = not only_match(copy).problems
        except InputError:
            continue
        for first in (True, False):
            library = Library(tmp_path / f"{number}-{first}")
            added = [add(library, each) for each in ((match, copy) if first else (copy, match))]
            assert added[1].id == 1, copy
            if first or not is_sound:
                assert (story(stored(library)), condition(library)) == (story(match), "whole"), copy


def test_a_worse_record_never_replaces_a_better_one(library):
    add(library, games(MATCH, 0))
    added = add(library, impossible_play(TEXT))
    assert added.outcome == Outcome.EXTENDED and "game 1 stays as it was" in added.remarks[0]
    assert (story(stored(library)), condition(library)) == (story(MATCH), "whole")


@pytest.mark.parametrize("written", [write_sgf, write_mat])
def test_damage_stays_marked_until_a_good_copy_comes(library, written):
    add(library, impossible_play(TEXT))
    assert add(library, written(stored(library))).outcome == Outcome.KNOWN and condition(library) == "damaged"
    assert add(library, MATCH).outcome == Outcome.EXTENDED and condition(library) == "whole"


def test_an_illegal_play_comes_back_from_sgf(library):
    match = only_match(mat(["31: 8/5 6/5|42: 8/4 6/5", "21: 13/10|61: 13/7 8/7", "Wins 1 point|"])).match
    add(library, match)
    again = only_match(write_sgf(stored(library))).match
    assert story(again) == story(match) and again.games[0].faults == match.games[0].faults != ()


def test_stored_facts_stay_and_differences_are_said(library):
    add(library, games(MATCH, 0, 1, 2, 3))
    added = add(library, replace(MATCH, names=("Player 1", "Robert"), details=Details("2025-01-01", "Cup")))
    assert (stored(library).names, stored(library).details) == (MATCH.names, Details("2024-03-01", "Cup"))
    assert all(any(text in remark for remark in added.remarks) for text in ("2025-01-01", "Player 1", "Robert"))
    add(library, replace(MATCH, names=("Ann", "Robert"), details=Details("2025-01-01")), OnCopy.REPLACE)
    assert [(each.player1, each.date) for each in queries.listing(library, queries.Filters())] == [
        ("Robert", "2025-01-01")
    ]


def test_a_name_takes_the_place_of_a_placeholder(library):
    add(library, replace(MATCH, names=("Player 1", "Player 2")))
    add(library, MATCH.mirrored())
    assert stored(library).names == MATCH.names and story(stored(library)) == story(MATCH)


def test_parts_of_a_match_become_one_when_the_whole_comes(library):
    assert [add(library, games(MATCH, place)).id for place in (1, 0)] == [1, 2]
    assert "is a part of it" in " ".join(add(library, MATCH).remarks)
    assert story(stored(library)) == story(MATCH)


def test_lone_games_that_were_taken_for_money_join_their_match(library):
    for number in (3, 4):
        rows = write_mat(games(MATCH, number)).partition(" Game 1\n")[2].partition("\n")[2]
        assert add(library, f" {'Ann':31}Bo 2\n{rows}").outcome == Outcome.ADDED
    add(library, MATCH)
    assert story(stored(library)) == story(MATCH) and stored(library).length == 7


def test_a_rule_that_later_games_show_has_the_first_ones_judged_again(library, engine):
    first = ["31: 8/5 6/5|42: 8/4 6/4", "21: 13/10|61: 13/7 8/7", "Wins 1 point|"]
    gammon = [(1, 0), "61: 13/7 8/7|", "Wins 2 points|"]
    analyser = LibraryAnalyser(library, engine, ReviewPlan(at_plies(0)))
    for text, jacoby in ((mat(first), True), (mat(first, gammon), False)):
        added = add(library, text)
        assert analyser.waiting() == [1] and not standings(library, queries.Filters())
        list(analyser.analyse(added.id))
        assert {verdict.action.position.jacoby for verdict in read_match(library, 1).verdicts} == {jacoby}
    assert "its Jacoby rule is now off, and was on" in added.remarks


def test_a_lost_double_changes_no_rule(library):
    rows = ["31: 8/5 6/5|42: 8/4 6/4", "Doubles => 2|Takes", "21: 13/10|61: 13/7 8/7", "Wins 2 points|"]
    add(library, mat(rows))
    assert add(library, mat(rows[:1] + rows[2:])).outcome == Outcome.KNOWN and stored(library).games[0].start.jacoby


def resigned(game):
    game.resign(1 - GAME.games[0].winner, 1)


def resigned_after_another_play(game):
    last = game.events.pop().action
    game.roll(last.position.dice)
    game.play(
        *next(each for each in legal_results(last.position.board, last.position.dice).items() if each[0] != last.board)
    )
    resigned(game)


def doubled_out(game):
    game.act_on_cube(Act.DOUBLE)
    game.act_on_cube(Act.PASS)


def played_on(game):
    rng = random.Random(1)
    while not game.over:
        game.roll((rng.randint(1, 6), rng.randint(1, 6)))
        game.play(*rng.choice(list(legal_results(game.position.board, game.position.dice).items())))


@pytest.mark.parametrize("shared", [6, 23])
def test_games_that_merely_start_alike_are_all_kept(library, shared):
    matches = [GAME]
    for ending in (resigned, resigned_after_another_play, doubled_out, played_on):
        matches.append(stopped_at(GAME, shared))
        ending(matches[-1].games[0])
    added = [add(library, match) for match in matches]
    assert [each.id for each in added] == [1, 2, 3, 4, 5] == [add(library, match).id for match in matches]
    assert bool(added[-1].remarks) == (shared > 20)


def test_a_pair_with_the_same_dice_and_the_seats_swapped_is_two_games(library):
    assert [add(library, replace(GAME, names=names)).id for names in (GAME.names, GAME.names[::-1])] == [1, 2]
    assert add(library, GAME, OnCopy.KEEP_BOTH).id == 3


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


def test_replacing_loses_no_moves(library):
    add(library, GAME)
    add(library, replace(stopped_at(GAME, 30), details=Details("2020-01-01")), OnCopy.REPLACE)
    assert story(stored(library)) == story(GAME) and stored(library).details.date == "2020-01-01"
    with pytest.raises(InputError, match="length cannot be changed"):
        add(library, write_mat(stopped_at(GAME, 30)).replace("1 point match", "3 point match"), OnCopy.REPLACE)


def test_only_its_own_continuation_replaces_a_rollout():
    def opinion(plies, trials=0, settings="", mark=None):
        estimate = Estimate(0.1, (0.5, 0, 0, 0, 0), "", plies, trials=trials, settings=settings)
        return Opinion("gnubg", cube=(estimate, estimate), mark=mark)

    careful, hasty, longer = opinion(2, 72, "seed 1"), opinion(0, 108, "truncated"), opinion(2, 144, "seed 1")
    assert merged_opinions((opinion(2),), (careful, hasty, longer, opinion(3))) == (hasty, longer)
    assert merged_opinions((opinion(2),), (opinion(2, mark="bad"), opinion(1))) == (opinion(2, mark="bad"),)

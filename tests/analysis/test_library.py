import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from match_files import mat, only_match, random_match, story

from barpoint.analysis import review
from barpoint.analysis.kinds import Kind, kind_of
from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import Outcome, add_match
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.deleting import delete
from barpoint.analysis.library.drills import drill_queue, record_answer
from barpoint.analysis.library.editing import use_copy
from barpoint.analysis.library.export import export
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import match_ids, read_match, read_verdict
from barpoint.analysis.library.restoring import restore
from barpoint.analysis.library.standings import standings
from barpoint.analysis.ratings import Rating
from barpoint.analysis.review import questions_of, review_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports.records import verdict_object
from barpoint.engine.effort import at_plies
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.game import with_running_score
from barpoint.engine.rules.match import Details
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.matchfiles.sgf_writer import write_sgf

SESSION = random_match(1, beavers=True)
MORE = random_match(3).games[:1]
NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture
def judge(library, engine):
    return LibraryAnalyser(library, engine, ReviewPlan(at_plies(0)))


def keep(library, judge, match):
    added = add_match(library, match, "a.mat")
    list(judge.analyse(added.id))
    return added


@pytest.mark.parametrize("match", [SESSION, random_match(2, 5)])
def test_moves_and_verdicts_come_back_as_they_went_in(library, judge, engine, match):
    entry = read_match(library, keep(library, judge, match).id)
    direct = review_match(engine, match, ReviewPlan(at_plies(0)))
    assert story(entry.match) == story(match) and write_sgf(entry.match) == write_sgf(match)
    assert list(map(verdict_object, entry.verdicts)) == list(map(verdict_object, direct))
    assert (entry.effort, entry.weights) == ("0-ply", judge.weights_name)


def test_a_match_is_stored_once_whatever_its_format_seats_and_names(library):
    add_match(library, SESSION, "a")
    renamed = replace(SESSION, names=("BO", "ann"))
    for text in (write_sgf(SESSION), write_mat(renamed, [1] * len(SESSION.games))):
        assert add_match(library, only_match(text).match, "b")[:2] == (1, Outcome.KNOWN)
    assert add_match(library, random_match(3), "c").outcome == Outcome.ADDED


def test_short_games_that_begin_alike_are_different_matches(library):
    resigned, longer = ["31: 8/5 6/5|", "Wins 1 point|"], ["31: 8/5 6/5|42: 8/4 6/4", "Wins 1 point|"]
    texts = mat(resigned), mat(longer), mat(resigned, names=("Cy", "Di")), mat(resigned)
    assert [add_match(library, only_match(text).match, "").id for text in texts] == [1, 2, 3, 1]


def test_a_session_that_goes_on_has_only_its_new_games_judged(library, judge, engine):
    keep(library, judge, replace(SESSION, games=SESSION.games[:2]))
    assert add_match(library, SESSION, "")[:2] == (1, Outcome.EXTENDED) and read_match(library, 1).games_judged == 2
    list(judge.analyse(1))
    direct = review_match(engine, SESSION, ReviewPlan(at_plies(0)))
    assert [(v.game, v.move, v.action) for v in read_match(library, 1).verdicts] == [
        (v.game, v.move, v.action) for v in direct
    ]


def test_a_change_of_copy_costs_only_the_new_decisions(library, judge, engine, monkeypatch):
    first, second, third = SESSION.games
    keep(library, judge, replace(SESSION, games=[second, third]).mirrored())
    asked, judge_some = [], review.judge
    monkeypatch.setattr(review, "judge", lambda *given: asked.extend(given[2]) or judge_some(*given))
    keep(library, judge, SESSION)
    assert [each.action for each in asked] == [each.action for each in questions_of(replace(SESSION, games=[first]))]
    for number in (1, 2):
        use_copy(library, 1, number)
        assert judge.waiting() == []
    direct = review_match(engine, SESSION, ReviewPlan(at_plies(0)))
    assert list(map(verdict_object, read_match(library, 1).verdicts)) == list(map(verdict_object, direct))


def test_each_game_counts_on_its_own_day_and_keeps_it_in_sgf(library, judge):
    games = [*SESSION.games[:2], replace(SESSION.games[2], date="2024-04-02")]
    keep(library, judge, only_match(write_sgf(replace(SESSION, games=games, details=Details("2024-03-31")))).match)
    verdicts, april = read_match(library, 1).verdicts, Filters(player="Ann", since=date(2024, 4, 1))
    rolls = [sum(v.luck is not None and v.seat == 0 and (v.game == 3) == late for v in verdicts) for late in (0, 1)]
    by_date = standings(library, Filters(player="Ann"), "date")
    assert [(each.group, each.rating.rolls) for each in by_date] == [("2024-03-31", rolls[0]), ("2024-04-02", rolls[1])]
    assert {(each.game, each.date) for each in queries.mistakes(library, april)} == {(3, "2024-04-02")}
    assert [each.date for each in queries.listing(library, april)] == ["2024-03-31"]


def test_an_analysis_holds_only_for_the_games_that_it_saw(library, judge):
    add_match(library, replace(SESSION, games=SESSION.games[:1]), "")
    for _ in judge.analyse(1):
        add_match(library, SESSION, "")
    assert judge.waiting() == [1] and read_match(library, 1).games_judged == 1
    for _ in judge.analyse(1):
        delete(library, match_ids(library))
    assert match_ids(library) == [] == queries.mistakes(library, Filters())


def test_the_analysis_that_covers_more_stays_and_keeps_its_effort(library, judge, engine, tmp_path):
    other = Library(tmp_path / "other")
    keep(other, LibraryAnalyser(other, engine, ReviewPlan(at_plies(1))), SESSION)
    export(other, tmp_path / "out", False, int)
    add_match(library, replace(SESSION, games=SESSION.games[:1]), "")
    for _ in judge.analyse(1):
        restore(library, tmp_path / "out", int)
    assert (judge.waiting(), read_match(library, 1).effort) == ([], "1-ply")
    keep(
        library,
        judge,
        replace(SESSION, games=SESSION.games + with_running_score(MORE, SESSION.games[-1].final_score())),
    )
    assert (judge.waiting(), read_match(library, 1).effort, read_match(library, 1).games_judged) == ([], "1-ply", 4)


def test_writers_that_start_together_store_each_match_once(library):
    matches = [random_match(seed, 1) for seed in range(3)]
    with ThreadPoolExecutor(6) as threads:
        added = list(threads.map(lambda match: add_match(Library(library.path), match, ""), matches * 2))
    assert len(match_ids(library)) == [each.outcome for each in added].count(Outcome.ADDED) == 3


@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({}, lambda verdict: True),
        ({"type": "cube"}, lambda verdict: verdict.hint.cube),
        ({"kind": Kind.OPENING}, lambda verdict: kind_of(verdict.action.position.points) == Kind.OPENING),
        ({"size": 0.12}, lambda verdict: (verdict.loss or 0) > 0.12),
    ],
)
def test_queries_agree_with_the_verdicts(library, judge, filters, passes):
    keep(library, judge, SESSION)
    chosen = [verdict for verdict in read_match(library, 1).verdicts if verdict.seat == 0 and passes(verdict)]
    expected, asked = Rating("Ann").add(chosen), Filters(player="ann", opponent="Bo 2", **filters)
    [found] = standings(library, asked)
    assert found.rating.overall.loss == pytest.approx(expected.overall.loss) and expected.overall.loss > 0
    assert found.rating.marks == expected.marks
    assert "size" in filters or found.rating.cube.pr == pytest.approx(expected.cube.pr)
    losses = [mistake.loss for mistake in queries.mistakes(library, asked)]
    assert losses == sorted((verdict.loss for verdict in chosen if verdict.mark), reverse=True)


def test_a_missed_drill_comes_back_sooner_than_a_solved_one(library, judge):
    keep(library, judge, SESSION)
    ann = Filters(player="Ann")
    missed = drill_queue(library, ann, NOW).first
    soon = record_answer(library, read_verdict(library, *missed.values()), NOW)
    solved = drill_queue(library, ann, NOW).first
    late = record_answer(library, replace(read_verdict(library, *solved.values()), loss=0.0), NOW)
    assert soon < NOW + timedelta(hours=1) < late and missed != solved
    queue = drill_queue(library, ann, soon)
    assert (queue.first, queue.due, queue.later) == (missed, 1, 1)


def test_a_right_answer_that_loses_a_little_comes_back_after_days_too(library, judge):
    keep(library, judge, SESSION)
    mistake, now = read_verdict(library, *drill_queue(library, Filters(), NOW).first.values()), NOW
    for loss in (0.02, 0.02, 0.5, 0.02):
        due = record_answer(library, replace(mistake, loss=loss), now)
        assert (due - now >= timedelta(days=1)) == (loss < 0.03)
        now = due


@pytest.mark.parametrize("change", ["PRAGMA user_version = 6", "PRAGMA application_id = 0"])
def test_a_newer_or_foreign_database_is_left_alone(library, change):
    add_match(library, SESSION, "")
    with closing(sqlite3.connect(library.path)) as database:
        database.execute(change)
    before = library.path.read_bytes()
    with pytest.raises(BarpointError, match=r"upgrade|other program"):
        add_match(library, random_match(3), "")
    assert library.path.read_bytes() == before

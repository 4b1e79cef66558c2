import csv
import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import openpyxl
import pytest
from match_files import annotated_xg, mat
from support import FIXTURES, RACE, START, run, run_json

from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import drill_queue, record_answer
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.sameness import plain_form
from barpoint.engine.effort import at_plies
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import xgid

QUICKLY = ["--plies", 0, "--workers", 1]
NOW = datetime(2030, 1, 1, tzinfo=UTC)


def add(text, *options):
    return run("library", "add", "-", *QUICKLY, *options, stdin=text)


def listed(*options):
    return run_json("library", "positions", *options)


def gist(*options):
    return [(each["id"], each["tags"], each["note"], each["best"]) for each in listed(*options)]


def test_a_list_is_kept_with_its_notes_and_counts_for_no_rating():
    result = add(f"{START} 31 # The five point, always\n# a heading\n{START[:-1]}\n{RACE}\t#Close\n", "--tag", "Basics")
    assert result.exit_code == 1 and "-:3:" in result.stderr and "Positions: 2 added" in result.stdout
    first, second = listed()
    assert (first["note"], first["tags"], first["best"]) == ("The five point, always", ["Basics"], "8/5 6/5")
    assert (second["note"], second["type"], second["kind"]) == ("Close", "cube", "race")
    assert run_json("library", "stats") == run_json("library", "mistakes") == []
    for options, count in ((["--tag", "BASICS"], 2), (["--tag", "Basic"], 0), (["--search", "ALWAYS five"], 1)):
        assert len(listed(*options)) == count
    assert [each["number"] for each in listed("--kind", "race")] == [
        each["number"] for each in listed("--type", "cube")
    ]


@pytest.mark.parametrize(
    ("rest", "note"),
    [
        ("\t53\tthe three point\tearly", "the three point\nearly"),
        (" 53 Robertie # p. 12", "Robertie\np. 12"),
        (" dice 53", ""),
    ],
)
def test_words_after_an_id_are_not_lost(rest, note):
    add(START + rest)
    assert [(each["dice"], each["note"]) for each in listed()] == [("53", note)]


def test_a_position_is_stored_once_however_it_is_written():
    position = replace(read_position(f"{START} 43"), match_length=7, score=(2, 4), jacoby=False)
    same = [position.mirrored(), replace(position, match_length=5, score=(0, 2)), replace(position, cube_limit=64)]
    other = [replace(position, score=(4, 2)), replace(position, dice=(4, 2)), replace(position, cube=2, cube_owner=1)]
    add(f"{gnubg_id(position)} # one", "--tag", "a")
    assert (
        "0 added, 1 extended, 2 already" in add("\n".join(f"{xgid(each)} # two" for each in same), "--tag", "b").stdout
    )
    assert [(tags, note) for _, tags, note, _ in gist()] == [(["a", "b"], "one\ntwo")]
    assert "3 added" in add("\n".join(map(xgid, other))).stdout


def test_positions_that_count_as_one_have_one_answer(engine, positions):
    """What the plain form leaves out must have no bearing."""
    chosen = [replace(each, dice=each.dice if at % 2 else None, beavers=True) for at, each in enumerate(positions[::9])]
    for given, plain in zip(engine.hints(chosen, 1), engine.hints(list(map(plain_form, chosen)), 1), strict=True):
        assert given.equity == pytest.approx(plain.equity, abs=0.002 if given.plays else 1e-5)
        assert given.best_action().act == plain.best_action().act


def test_a_table_gives_its_notes_and_tags_and_comes_back_from_its_own_csv(tmp_path):
    rows = [["Position", "Dice", "Comments", "Category"], [START, 64, "=Run?\nOr split", "openings; #sixes"], [RACE]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["C2"].data_type = "s"
    book.save(tmp_path / "table.xlsx")
    run("library", "add", tmp_path / "table.xlsx", *QUICKLY)
    assert [(tags, note) for _, tags, note, _ in gist()] == [(["openings", "sixes"], "=Run?\nOr split"), ([], "")]
    text = run("library", "positions", "--csv").stdout
    assert next(csv.DictReader(io.StringIO(text)))["note"].startswith("'=")
    add(text, "--library", tmp_path / "other")
    assert gist("--library", tmp_path / "other") == gist()


def test_a_saved_position_keeps_its_comment_and_analysis(tmp_path, engine, library_path):
    """gnubg saves an analysed position with a move made, which must rate nobody."""
    (tmp_path / "a.xg").write_bytes(annotated_xg())
    run("shell", stdin=f"import auto {tmp_path / 'a.xg'}\nsave match {tmp_path / 'whole.sgf'}\n")
    root, first_move, *_ = (tmp_path / "whole.sgf").read_text().split("\n;")
    (tmp_path / "position.sgf").write_text(f"{root.replace('RE[', 'XX[')}\n;{first_move})")
    run("library", "add", tmp_path / "position.sgf", *QUICKLY)
    notes = ReferenceAnalyser(Library(library_path), engine, at_plies(0)).read(1).notes
    assert "too] deep" in notes.comment and notes.hints[0].estimates[0].trials == 5184
    assert run_json("library", "list") == [] and listed()[0]["stored_analysis"][0]["choices"][0]["trials"] == 5184


def test_tags_and_notes_are_changed_and_no_older_export_undoes_it(tmp_path):
    add(f"{START} 31 # old\n{RACE}", "--tag", "a, b")
    run("library", "export", tmp_path / "before")
    run("library", "tag", "P1", "--remove", "A", "--add", "c")
    run("library", "note", "p1", "--replace", "new")
    run("library", "note", "P2", "more")
    changed = gist()
    assert [(tags, note) for _, tags, note, _ in changed] == [(["b", "c"], "new"), (["a", "b"], "more")]
    run("library", "export", tmp_path / "after")
    for number, order in enumerate((["before", "after"], ["after", "before"])):
        other = ["--library", tmp_path / f"other{number}"]
        assert all(run("library", "import", tmp_path / name, *other).exit_code == 0 for name in order)
        assert gist(*other) == changed
    assert run("library", "tag").stdout == "a: 1 position\nb: 2 positions\nc: 1 position\n"
    assert "kept as" not in run("library", "export", tmp_path / "before", "--force").stderr
    run("library", "delete", "--tag", "c", "--yes")
    assert "kept as" in run("library", "export", tmp_path / "before", "--force").stderr and len(listed()) == 1


def test_a_drill_lasts_as_long_as_its_position(engine, library_path):
    forced = "XGID=-A----------------------a-:0:0:1:21:0:0:0:0:10"
    add(f"{forced}\n{START} 31\n{RACE}", "--tag", "x")
    run("library", "add", FIXTURES / "short.mat", *QUICKLY)
    library, tagged = Library(library_path), Filters(tag="x")
    assert drill_queue(library, tagged, NOW)[:4] == ({"reference": 2}, 0, 2, 0)
    record_answer(library, ReferenceAnalyser(library, engine, at_plies(0)).read(2).verdict, NOW)
    run("library", "delete", 1, "P3")
    assert drill_queue(library, tagged, NOW)[:4] == (None, 0, 0, 1)
    run("library", "delete", "P2")
    add(f"{START} 31", "--tag", "x")
    assert drill_queue(library, tagged, NOW)[:4] == ({"reference": 4}, 0, 1, 0)


def test_a_quiz_has_the_tagged_positions_with_their_notes(tmp_path):
    add(f"{START} 31 # <b>five</b>", "--tag", "x")
    add(RACE)
    result = run("quiz", "--tag", "x", "--html", tmp_path / "quiz.html")
    page = (tmp_path / "quiz.html").read_text()
    assert "Wrote 1 position " in result.stdout and "&lt;b&gt;five" in page and "P1, x" in page


def test_a_damaged_record_or_answer_loses_no_note(library_path, tmp_path):
    add(f"{START} 31 # kept", "--tag", "x")
    before = gist()
    with closing(sqlite3.connect(library_path)) as database, database:
        database.execute("UPDATE positions SET record = x'00', answer = x'00'")
    assert run("quiz", "--positions", "--plies", 0, "--html", tmp_path / "quiz.html").exit_code == 0
    run("library", "tag", "P1", "--add", "x")
    assert gist() == before


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["note", "P9", "text"], "no position P9"),
        (["tag", "P1", "P9", "--add", "y"], "no position P9"),
        (["tag", "P1", "--add", "y" * 101], "at most 100"),
        (["tag", "--tag", "#", "--add", "y"], "name of a tag"),
        (["delete", "P1", "P9"], "no position P9"),
        (["delete", "first"], "neither a match"),
        (["add", START, "--note", "y" * 20_001], "at most 20,000"),
        (["similar", START, "--tag", "x", "--player", "Ann"], "no players"),
    ],
)
def test_a_refusal_changes_nothing(arguments, reason):
    add(f"{START} 31", "--tag", "x")
    before, result = gist(), run("library", *arguments)
    assert result.exit_code and reason in result.stderr and gist() == before


def test_the_nearest_position_is_the_one_a_checker_away(positions):
    chosen = [each for each in positions[::4] if each.points[6] > 2 and each.points[5] >= 0][:60]
    add("\n".join(xgid(each) for each in [*positions[::4], *(replace(each, dice=None) for each in chosen)]))
    found = 0
    for position in chosen[::3]:
        [itself, second] = run_json("library", "similar", xgid(position.mirrored()), "--top", 2)
        assert itself["distance"] == 0 <= second["distance"] and read_position(itself["id"]).board == position.board
        points = position.points.copy()
        points[[6, 5]] += -1, 1
        [nearest] = run_json("library", "similar", xgid(position.with_board(points.tobytes())), "--top", 1)
        found += read_position(nearest["id"]).board == position.board and nearest["type"] == "checker"
    assert found >= 18


def test_similar_positions_are_the_players_mistakes_and_the_references(tmp_path):
    (match := tmp_path / "m.mat").write_text(mat(["31: 6/2|42: 24/18", "65: 13/2|"], length=5))
    assert run_json("library", "similar", START, 31) == []
    run("library", "add", match, *QUICKLY)
    add(RACE, "--tag", "x")
    assert run_json("library", "similar", "1/1/1")[0]["played"] == "6/2"
    mine = run_json("library", "similar", START, 31, "--player", "Ann", "--length", 5)
    assert [each.get("player") for each in mine] == ["Ann", "Ann", None] and mine[0]["played"] == "6/2"
    assert mine[0]["distance"] == 0 and [
        each["number"] for each in run_json("library", "similar", START, "--tag", "x")
    ] == [1]

"""Exports, imports, deletions, damaged records, and the files that releases 0.2.0 and 0.3.0 wrote."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from match_files import random_match
from support import FIXTURES, run, run_json

from barpoint.analysis.library.adding import add_match
from barpoint.analysis.library.database import Library
from barpoint.protocol.importing import import_file

QUICK = ("--plies", 0, "--workers", 1)
OLD_STATS = list(map(json.loads, (FIXTURES / "format-1-stats.jsonl").read_text().splitlines()))
FILES = FIXTURES / "short.mat", FIXTURES / "damaged-session.mat"


@pytest.fixture(autouse=True)
def old_library(tmp_path, monkeypatch, library_path):
    """It has both files, a joined name, and a drill of each match."""
    monkeypatch.chdir(tmp_path)
    library_path.parent.mkdir()
    shutil.copy(FIXTURES / "format-1-library.sqlite", library_path)


def library(*arguments):
    return run("library", *arguments)


def released_stats():
    """The fields that 0.2.0 had."""
    return [{name: row[name] for name in OLD_STATS[0]} for row in run_json("library", "stats")]


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def cards(path):
    return [(xgid, json.loads(card)) for xgid, card in sql(path, "SELECT xgid, card FROM cards")]


def test_a_version_1_library_opens_whole_and_knows_its_matches(library_path):
    drills = cards(library_path)
    assert released_stats() == OLD_STATS and cards(library_path) == drills and len(drills) == 2
    assert library("export", "out").exit_code == 0
    assert library("add", *FILES, "out", *QUICK).stdout.startswith("0 added")
    assert [(row["id"], row["condition"]) for row in run_json("library", "list")] == [(2, "damaged"), (1, "whole")]
    assert released_stats() == OLD_STATS

    library("add", FILES[0], "--library", "new", *QUICK)
    for shape in ("m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c", "name FROM sqlite_master"):
        assert set(sql(library_path, f"SELECT {shape}")) == set(sql("new", f"SELECT {shape}"))


@pytest.mark.parametrize("version", [1, 5])
def test_an_export_is_restored_whole_however_often(version, monkeypatch, library_path):
    library("export", "out")
    listed = run_json("library", "list")
    if version == 1:
        shutil.copy(FIXTURES / "format-1-export.jsonl", "out/library.jsonl")
    monkeypatch.setenv("BARPOINT_LIBRARY", "afresh")
    assert "2 added" in library("import", "out").stdout and "2 already" in library("import", "out").stdout
    assert (run_json("library", "list"), released_stats(), cards("afresh")) == (listed, OLD_STATS, cards(library_path))


@pytest.mark.parametrize("steps", [["open"], ["import"], ["open", "import"], ["open", "export afresh"]])
def test_version_4_gives_the_answers_that_it_gave(library_path, steps):
    """It has notes, XG's analysis, a match that was kept twice, one that waits, and drills."""
    shutil.copy(FIXTURES / "format-4-library.sqlite", library_path)
    drills = cards(library_path)
    if "open" not in steps:
        library_path.unlink()
    if "import" in steps:
        assert library("import", FIXTURES / "format-4-export.jsonl").exit_code == 0
    if "export afresh" in steps:
        library("export", "out")
        library_path.unlink()
        assert library("import", "out").exit_code == 0
    for command, rows in json.loads((FIXTURES / "format-4-answers.json").read_text("utf-8")).items():
        assert [{name: row[name] for name in rows[0]} for row in run_json("library", command)] == rows
    library("export", "again")
    assert cards(library_path) == drills and "XG rollout" in Path("again/3-Ann-Bob.sgf").read_text("utf-8")
    assert library("add", FILES[0], *QUICK).stdout.startswith("0 added, 0 extended")


def test_the_number_of_a_deleted_match_is_not_used_again_after_the_upgrade(library_path):
    shutil.copy(FIXTURES / "format-4-library.sqlite", library_path)
    assert add_match(Library(library_path), random_match(0, 1), "").id == 7


def changed_digit(line):
    return re.sub(r"\d", lambda found: str((int(found[0]) + 1) % 10), line, count=1)


@pytest.mark.parametrize(
    ("spoil", "matches", "drills"),
    [
        pytest.param(lambda lines: lines[:-1], 2, 2, id="no end"),
        pytest.param(lambda lines: lines[:-2], 1, 2, id="cut"),
        pytest.param(lambda lines: lines[1:], 2, 2, id="no head"),
        pytest.param(lambda lines: lines[:2] + lines[3:], 2, 1, id="a line lost"),
        pytest.param(lambda lines: [changed_digit(lines[0]), *lines[1:]], 2, 2, id="the version"),
        pytest.param(lambda lines: [*lines[:2], changed_digit(lines[2]), *lines[3:]], 2, 1, id="a drill"),
        pytest.param(lambda lines: [*lines[:4], changed_digit(lines[4]), *lines[5:]], 1, 2, id="a match"),
    ],
)
def test_a_damaged_export_is_named_and_the_rest_of_it_is_read(spoil, matches, drills):
    library("export", "out")
    listing = Path("out/library.jsonl")
    listing.write_text("\n".join(spoil(listing.read_text("utf-8").splitlines())) + "\n", "utf-8")
    result = library("import", "out", "--library", "other")
    assert result.exit_code == 1 and "is damaged" in result.stderr
    assert result.stdout.startswith(f"{matches} added") and len(cards("other")) == drills


def test_deeply_nested_json_is_refused():
    deep = "[" * 100_000 + "]" * 100_000
    Path("library.jsonl").write_text(f'{{"format_version":4,"names":{{}},"drills":{{"a":{deep}}}}}\n{{"moves":{deep}}}')
    result = library("import", ".")
    assert result.exit_code == 1 and result.stderr.count("is damaged") == 2


def test_an_export_never_replaces_a_backup_with_less(library_path):
    library("export", "out")
    library("note", "1/1/1", "More")
    assert library("export", "out", "--force").stderr == ""
    before = Path("out/library.jsonl").read_bytes()
    library("delete", 2)
    assert "2-Ann-zoe.sgf is from an earlier export" in (said := library("export", "out", "--force").stderr)
    assert "library-1.jsonl" in said and Path("out/library-1.jsonl").read_bytes() == before
    library("delete", 1)
    assert "is empty" in library("export", "out", "--force").stderr


def test_another_copy_stands_in_for_one_that_cannot_be_read(library_path):
    Path("other.mat").write_bytes(FILES[0].read_bytes().replace(b"Max Power", b"Max Bower"))
    library("add", "other.mat", "--replace", *QUICK)
    sql(library_path, "UPDATE copies SET moves = x'00' WHERE source = 'other.mat'")
    result = library("export", "out")
    assert "copy 2 of match 1 is damaged" in result.stderr and "2 SGF files" in result.stdout
    library("add", "other.mat", *QUICK)
    assert library("export", "mended").exit_code == 0 and len(run_json("library", "copies", 1)) == 2


@pytest.mark.parametrize("damage", ["x'00'", "'text'", "substr({}, 1, 99)"])
def test_a_damaged_record_blocks_nothing_and_its_file_mends_it(library_path, damage):
    library("list")
    sql(library_path, f"UPDATE copies SET moves = {damage.format('moves')} WHERE match = 1")
    sql(library_path, f"UPDATE analyses SET verdicts = {damage.format('verdicts')} WHERE match = 2")
    sql(library_path, "UPDATE copies SET signature = '' WHERE match = 2")
    result = library("export", "out")
    assert result.exit_code == 1 and "match 1 is damaged" in result.stderr and "1 SGF file " in result.stdout
    assert "the analysis of match 2 is damaged" in result.stderr
    assert "1 added" in library("import", "out", "--library", "other").stdout
    assert library("analyse", *QUICK).stdout == "1 analysed at 0-ply\n"
    assert "0 added, 1 extended" in library("add", FILES[0], *QUICK).stdout
    assert library("export", "mended").exit_code == 0


def test_adding_a_file_again_mends_its_damaged_analysis(library_path):
    library("list")
    sql(library_path, "UPDATE analyses SET verdicts = substr(verdicts, 1, 50) WHERE match = 1")
    assert "is made again" in library("add", FILES[0], *QUICK).stderr and library("export", "out").exit_code == 0


def test_a_record_that_was_damaged_before_the_upgrade_does_not_stop_it(library_path):
    sql(library_path, "UPDATE records SET moves = x'00' WHERE match = 1")
    assert released_stats() == OLD_STATS and "Match 1. The record" in library("list").stdout
    assert "0 added, 1 extended" in library("add", FILES[0], *QUICK).stdout and library("export", "out").exit_code == 0


def test_a_damaged_line_of_an_export_costs_only_itself():
    head, first, second = (FIXTURES / "format-1-export.jsonl").read_text("utf-8").splitlines()
    Path("library.jsonl").write_text("\r\n".join([head, first[:500], second]), "utf-8-sig")
    result = library("import", ".", "--library", "other")
    assert result.exit_code == 1 and "library.jsonl:2" in result.stderr and "1 added" in result.stdout
    for text, reason in ((head.replace(":1,", ":99,", 1), "upgrade"), ("hello", "not the library.jsonl")):
        Path("library.jsonl").write_text(text, "utf-8")
        assert reason in library("import", ".").output


def test_deleting_a_match_leaves_the_drills_of_others_even_while_they_wait(library_path):
    library("list")
    drilled = sql(library_path, "SELECT match, xgid FROM cards JOIN mistakes USING (xgid) ORDER BY match")
    assert [match for match, _ in drilled] == [1, 2]
    sql(library_path, "DELETE FROM mistakes WHERE match = 2")
    library("delete", 1)
    assert sql(library_path, "SELECT xgid FROM cards") == [(drilled[1][1],)]


def test_figures_say_how_many_matches_they_leave_out(tmp_path):
    for file in FILES:
        add_match(Library(tmp_path / "waiting"), import_file(file)[0].match, "")
    for command in ("stats", "mistakes"):
        assert "leave out 2 matches" in library(command, "--library", "waiting", "--json").stderr
        assert "leave out 1 match " in library(command, "--library", "waiting", "--player", "Ann").stderr
        assert library(command).stderr == ""


def test_joining_players_who_met_is_questioned():
    assert "met in 1 match" in library("join", "Ann", "zoe").stderr

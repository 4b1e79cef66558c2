"""Exports, imports, deletions, damaged records, and the files that release 0.2.0 wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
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


def contents(folder):
    library("export", folder)
    return list(map(json.loads, Path(folder, "library.jsonl").read_text("utf-8").splitlines()))


def test_a_version_1_library_opens_whole_and_knows_its_matches(library_path):
    assert released_stats() == OLD_STATS
    old_head, *old = map(json.loads, (FIXTURES / "format-1-export.jsonl").read_text("utf-8").splitlines())
    head, *matches = contents("out")
    assert head == old_head | {"format_version": 4} and matches == old and len(head["drills"]) == 2
    # Version 1 did not keep a file's faults.
    assert "0 added, 1 extended, 3 already" in library("add", *FILES, "out", *QUICK).stdout
    assert [(row["id"], row["condition"]) for row in run_json("library", "list")] == [(2, "damaged"), (1, "whole")]
    assert released_stats() == OLD_STATS

    library("add", FILES[0], "--library", "new", *QUICK)
    for shape in ("m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c", "name FROM sqlite_master"):
        assert set(sql(library_path, f"SELECT {shape}")) == set(sql("new", f"SELECT {shape}"))


@pytest.mark.parametrize("version", [1, 3])
def test_an_export_is_restored_whole_however_often(version, monkeypatch):
    before, listed = contents("out"), run_json("library", "list")
    if version == 1:
        shutil.copy(FIXTURES / "format-1-export.jsonl", "out/library.jsonl")
    monkeypatch.setenv("BARPOINT_LIBRARY", "afresh")
    assert "2 added" in library("import", "out").stdout and "2 already" in library("import", "out").stdout
    assert (run_json("library", "list"), released_stats()) == (listed, OLD_STATS)
    assert contents("again")[0] == before[0]


@pytest.mark.parametrize("damage", ["x'00'", "'text'", "substr({}, 1, 99)"])
def test_a_damaged_record_blocks_nothing_and_its_file_mends_it(library_path, damage):
    library("list")
    sql(library_path, f"UPDATE records SET moves = {damage.format('moves')} WHERE match = 1")
    sql(library_path, f"UPDATE records SET verdicts = {damage.format('verdicts')}, signature = '' WHERE match = 2")
    result = library("export", "out")
    assert result.exit_code == 1 and "match 1 is damaged" in result.stderr and "1 SGF file " in result.stdout
    assert "the analysis of match 2 is damaged" in result.stderr
    assert "1 added" in library("import", "out", "--library", "other").stdout
    assert library("analyse", *QUICK).stdout == "1 analysed at 0-ply\n"
    assert "0 added, 1 extended" in library("add", FILES[0], *QUICK).stdout
    assert library("export", "mended").exit_code == 0


def test_adding_a_file_again_mends_its_damaged_analysis(library_path):
    library("list")
    sql(library_path, "UPDATE records SET verdicts = substr(verdicts, 1, 50) WHERE match = 1")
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

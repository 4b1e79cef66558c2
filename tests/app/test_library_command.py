import csv
import json
from dataclasses import replace

import pytest
from damaging import games_of
from match_files import random_match
from support import run, run_json, started, wait_until

from barpoint.engine.rules.match import Details
from barpoint.protocol.matchfiles.mat_writer import write_mat

QUICK = ("--plies", 0, "--workers", 1)
ODD_NAME = "=1+1'); DROP TABLE matches --"


@pytest.fixture
def folder(tmp_path):
    people = [("Ann", "007", "2024-03-31"), ("ann_b", ODD_NAME, "2025-01-02")]
    for seed, (*names, day) in enumerate(people):
        match = replace(random_match(seed, 3), names=tuple(names), details=Details(date=day))
        (tmp_path / f"{seed}.mat").write_text(write_mat(match))
    return tmp_path


def library(*arguments, **options):
    return run("library", *arguments, **options)


def test_stats_are_those_of_analyse_and_names_can_be_joined(folder):
    assert "2 added" in library("add", folder, *QUICK).stdout and "2 already" in library("add", folder, *QUICK).stdout
    [report] = run_json("analyse", folder / "0.mat", *QUICK)
    [ann] = run_json("library", "stats", "--player", "ANN")
    assert (ann["pr"], ann["decisions"]) == (report["players"][0]["pr"], report["players"][0]["decisions"])

    library("join", "Ann", "ann_b")
    months = run_json("library", "stats", "--player", "ann_b", "--by", "month")
    assert [(row["player"], row["month"]) for row in months] == [("Ann", "2024-03"), ("Ann", "2025-01")]
    assert run_json("library", "stats", "--player", "Ann", "--until", "2024-03") == [ann]
    assert {row["player"] for row in run_json("library", "mistakes", "--opponent", ODD_NAME)} == {"Ann"}
    library("separate", "ann_b")
    assert run_json("library", "stats", "--player", "Ann") == [ann]


@pytest.mark.parametrize("command", ["list", "stats", "mistakes"])
def test_names_stay_text_in_tables_and_csv(folder, command):
    library("add", folder, *QUICK)
    assert " 007 " in " " + library(command, "--since", 2024, "--until", 2024).stdout.replace("\n", " ")
    for _ in range(2):
        assert library(command, "--csv", folder / "out.csv").exit_code == 0
    cells = {cell for row in csv.reader(library(command, "--csv").stdout.splitlines()) for cell in row}
    assert "'" + ODD_NAME in cells and ODD_NAME not in cells
    assert library(command, "--csv", folder / "0.mat").exit_code == 2


def test_an_export_can_be_added_again_and_deleting_leaves_nothing(folder, library_path):
    library("add", folder, *QUICK)
    before = run_json("library", "stats")
    library("export", folder / "out")
    head, *matches, _ = map(json.loads, (folder / "out" / "library.jsonl").read_text("utf-8").splitlines())
    assert head["format_version"] == 5
    assert [match["copies"][0]["moves"]["names"][0] for match in matches] == ["Ann", "ann_b"]
    assert library("export", folder).exit_code == 1

    assert library("delete", 1, 3).exit_code == 1 and library("delete", "--all", stdin="n\n").exit_code == 1
    assert len(run_json("library", "list")) == 2
    library("delete", "--all", "--yes")
    assert run_json("library", "list") == [] and b"ann_b" not in library_path.read_bytes()
    assert library("add", folder / "out", *QUICK).exit_code == 0 and run_json("library", "stats") == before


def test_a_wrong_guess_is_undone_and_notes_stay_with_their_moves(folder):
    head, games = games_of((folder / "0.mat").read_text())
    (folder / "part.mat").write_text(head.replace("2024.03.31", "2024.04.01") + games[0])
    library("add", folder / "part.mat", *QUICK)
    of_the_part = run_json("library", "stats")
    library("note", "1/1/1", "On the part")
    assert "copy 1 (part.mat): it lacks game" in library("add", folder / "0.mat", *QUICK).stderr
    of_the_whole = run_json("library", "stats")
    library("note", "1/2/1", "On the whole")
    assert [(row["source"], row["in_use"]) for row in run_json("library", "copies", 1)] == [
        ("part.mat", False),
        ("0.mat", True),
    ]
    assert "Its date is 2024-04-01, not 2024-03-31" in library("copies", 1).stdout
    assert "2 copies" in library("list").stdout and "no copy 3" in library("use", 1, 3).stderr

    library("use", 1, 1)
    assert run_json("library", "stats") == of_the_part != of_the_whole
    assert [(row["note"], row["copy"]) for row in run_json("library", "notes")] == [
        ("On the part", None),
        ("On the whole", 2),
    ]
    assert "is now match 2" in library("split", 1, 1).stdout and "no other copy" in library("split", 1, 1).stderr
    assert [run_json("library", "stats", "--match", each) for each in (1, 2)] == [of_the_whole, of_the_part]
    assert library("delete", 2).stdout == "1 deleted, with 1 note\n"
    assert [row["note"] for row in run_json("library", "notes")] == ["On the part", "On the whole"]


def test_a_killed_run_keeps_its_matches_and_the_next_finishes_them(folder):
    with started("library", "add", folder, "--effort", "deepest", "--workers", 1):
        wait_until(lambda: len(run_json("library", "list")) == 2)
    assert "waiting" in library("list").stdout
    assert library("analyse", *QUICK).stdout == "2 analysed at 0-ply\n"
    assert library("analyse", *QUICK).stdout == "0 analysed at 0-ply\n"
    library("analyse", 1, "--plies", 1, "--workers", 1)
    assert [row["effort"] for row in run_json("library", "list")] == ["0-ply", "1-ply"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stats", "--player", "Zed"], "no player 'Zed'"),
        (["stats", "--since", "01/02/2024"], "such as 2024-03-01"),
        (["stats", "--until", "2024-13"], "month"),
        (["mistakes", "--kind", "endgame"], "the kinds are"),
        (["mistakes", "--size", "0.001"], "from 0.03 up"),
        (["analyse", 7], "no match 7"),
        (["copies", 7], "no match 7"),
        (["use", 7, 1], "no match 7"),
        (["list", "--library", __file__], "not a database"),
    ],
)
def test_bad_questions_get_a_reason_and_make_no_file(library_path, arguments, message):
    result = library(*arguments)
    assert result.exit_code and message in result.output and not library_path.exists()


def test_the_benchmark_runs_every_query():
    [result] = run_json("bench", "library", "--matches", 4, "--repeats", 1)
    assert {"stats", "mistakes", "next drill"} < result["seconds"].keys()

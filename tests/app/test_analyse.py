import csv
import json
import re
from pathlib import Path

import pytest
from match_files import LAST_ROLL, mat, random_match, xg_file, xg_records
from support import FIXTURES, RACE, START, gnubg_script, run, run_json

from barpoint.analysis import lists
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.queries import Listing
from barpoint.protocol.importing import import_file

SHORT = FIXTURES / "short.mat"


@pytest.fixture(scope="module")
def report():
    return run_json("analyse", SHORT)[0]


def test_the_json_contract(report):
    assert (report["length"], len(report["games"])) == (3, 2)
    assert [(player["name"], player["score"]) for player in report["players"]] == [("Zoë 1", 4), ("Max Power", 1)]
    for player in report["players"]:
        lost = [mistake["loss"] for mistake in player["mistakes"]]
        assert lost == sorted(lost, reverse=True) and player["pr"] == pytest.approx(
            500 * player["loss"] / player["pr_decisions"], abs=0.01
        )


def test_a_wrong_double_is_scored_against_no_double(report):
    [double] = [each for each in report["games"][1]["decisions"] if each["played"] == "double"]
    cube = double["hint"]["cube"]
    assert (double["best"], double["mark"]) == ("no double", "very bad")
    assert double["loss"] == pytest.approx(cube["no_double"] - cube["double_take"], abs=1e-4)


def test_only_a_mark_that_is_in_doubt_gets_a_second_look_and_only_by_default(report):
    [plain] = run_json("analyse", SHORT, "--plies", 2)
    assert (report["effort"], plain["effort"]) == ("2-ply+deep", "2-ply")
    twice, once = ([each for game in found["games"] for each in game["decisions"]] for found in (report, plain))
    assert {each["hint"]["effort"] for each in once} == {"2-ply"}
    assert {each["hint"]["effort"] for each in twice} > {"2-ply"}
    for second, first in zip(twice, once, strict=True):
        looked_again = second["hint"]["effort"] not in ("0-ply", "1-ply", "2-ply")
        if second["hint"]["effort"] == "0-ply":
            assert (first["loss"], first["counts_for_pr"]) == (0, second["counts_for_pr"])
            assert first["played"] != "no double" or not first["counts_for_pr"]
        assert looked_again == (second["hint"]["plies"] == 3) == ("confidence" in second["hint"])
        assert looked_again or second["loss"] == pytest.approx(first["loss"], abs=1e-3)
        assert (second["luck"], second["played"]) == (pytest.approx(first["luck"], abs=1e-3), first["played"])


def test_errors_and_luck_agree_with_gnubg(report):
    statistics = gnubg_script([f"import mat {SHORT}", "analyse match", "show statistics match"])

    def theirs(label):
        row = re.findall(rf"{label}(.*)", statistics)[-1]
        return [float(number) for number in re.sub(r"\(.*?\)", "", row).split()]

    assert [-player["loss"] for player in report["players"]] == pytest.approx(
        theirs(r"Error total EMG \(MWC\)"), rel=0.15, abs=0.05
    )
    assert [player["luck"] for player in report["players"]] == pytest.approx(
        theirs(r"Luck total EMG \(MWC\)"), abs=0.15
    )
    assert [player["checker"]["decisions"] for player in report["players"]] == theirs("Unforced moves")


def test_a_bad_file_does_not_stop_the_others_and_several_files_give_totals(tmp_path):
    (bad := tmp_path / "bad.mat").write_text("nothing here")
    (illegal := tmp_path / "illegal.mat").write_text(
        SHORT.read_text("utf-8").replace("65: 24/13", "65: 24/14"), "utf-8"
    )
    result = run("analyse", "--plies", 0, SHORT, bad, tmp_path / "missing", illegal)
    assert result.exit_code == 1 and result.stdout.count("3-point match") == 2
    assert "bad.mat" in result.stderr and "missing" in result.stderr and f"{illegal}:8:" in result.stderr
    ratings = [row for row in result.stdout.splitlines() if row.startswith("Zoë 1 ") and " to " not in row]
    decisions = [int(row.split()[8]) for row in ratings]
    assert decisions[2] == decisions[0] + decisions[1] and "Totals" in result.stdout


def test_names_stay_text(tmp_path):
    text = SHORT.read_text("utf-8").replace("Zoë 1", "=1+1").replace("Max Power", "<img src=x>\x1b[2J")
    (path := tmp_path / "names.mat").write_text(text)
    (listed := tmp_path / "ids.txt").write_text(f"{START} 31\n{RACE}\n")
    result = run("analyse", path, listed, "--plies", 0, "--csv", tmp_path / "out.csv", "--html", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "\x1b" not in result.stdout and "<img" not in page and "&lt;img" in page
    assert 'class="arrow played"' in page and not re.search(r"https?://", page)
    rows = csv_rows(tmp_path / "out.csv")
    assert "'=1+1" in {row["player"] for row in rows} and rows[-2]["best"] == "8/5 6/5"
    assert min(float(row["equity"]) for row in rows) < 0


def analysed(tmp_path, text, *options):
    (path := tmp_path / "match.mat").write_text(text, "utf-8")
    return run_json("analyse", path, "--plies", 0, *options)[0]


def csv_rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_double_has_a_hint_of_its_own(tmp_path):
    decisions = analysed(tmp_path, SHORT.read_text("utf-8"), "--csv", tmp_path / "out.csv")["games"][1]["decisions"]
    [double] = [each for each in decisions if each["played"] == "double"]
    hint = double["hint"]
    assert (hint["id"], hint["decision"], hint["equity"]) == (double["id"], "double", hint["cube"]["no_double"])
    assert [float(row["equity"]) for row in csv_rows(tmp_path / "out.csv") if row["id"] == double["id"]] == [
        hint["equity"]
    ]


@pytest.mark.parametrize(
    ("rows", "mistake", "least"),
    [
        (["31: 8/5 6/5|21: 13/11 24/23", "42: 8/4 6/4|Wins 3 points"], (0, "resign", "resign a backgammon"), 2.5),
        ([LAST_ROLL, "|21: 7/4", "Wins 1 point"], (0, "accept", "accept a single game"), 0.9),
    ],
)
def test_a_bad_resignation_is_a_mistake_that_the_pr_leaves_out(tmp_path, rows, mistake, least):
    player = analysed(tmp_path, mat(rows), "--no-jacoby")["players"][mistake[0]]
    worst = player["mistakes"][0]
    assert (worst["player"], worst["decision"], worst["played"], worst["counts_for_pr"]) == (*mistake, False)
    assert player["resignation_loss"] == worst["loss"] > least > 10 * player["loss"]
    assert "not counted in the PR" in run("analyse", tmp_path / "match.mat", "--plies", 0, "--no-jacoby").stdout


def test_resigning_what_is_lost_is_no_mistake(tmp_path):
    report = analysed(tmp_path, mat([LAST_ROLL, "|21: 7/4", "Wins 2 points"], length=5))
    assert [(each["decision"], each["loss"]) for each in report["games"][0]["decisions"][-1:]] == [("resign", 0)]


def test_details_rules_and_assumptions_reach_every_report(tmp_path):
    tags = '; [Site "Club"]\n; [Event "Cup"]\n; [EventDate "2024.03.01"]'
    text = mat(["31: 8/5 6/5|42: 8/4 6/4", "Doubles => 2|Drops"], tags=tags, names=("ann,1500", "bob,1700"))
    report = analysed(tmp_path, text, "--csv", tmp_path / "out.csv", "--html", tmp_path / "out.html")
    assert (report["date"], report["event"], report["site"], report["rules"]["jacoby"]) == (
        "2024-03-01",
        "Cup",
        "Club",
        True,
    )
    assert [(p["name"], p["rating"], p["opponent"]) for p in report["players"]] == [
        ("ann", 1500, "bob"),
        ("bob", 1700, "ann"),
    ]
    row = csv_rows(tmp_path / "out.csv")[0]
    assert [row[name] for name in ("opponent", "opponent_rating", "date", "event")] == [
        "bob",
        "1700.0",
        "2024-03-01",
        "Cup",
    ]
    for output in (
        run("analyse", tmp_path / "match.mat", "--plies", 0).stdout,
        (tmp_path / "out.html").read_text("utf-8"),
    ):
        assert all(f"Assumed: {each}" in output for each in report["assumptions"]) and "Assumed: the Jacoby" in output
    told = analysed(tmp_path, text, "--no-jacoby", "--beavers")
    assert (told["rules"]["jacoby"], told["rules"]["beavers"], told["assumptions"]) == (False, True, [])


def test_a_forfeit_before_any_play_is_reported(tmp_path):
    outputs = ["--html", tmp_path / "out.html", "--csv", tmp_path / "out.csv", "--sgf", tmp_path / "sgf"]
    report = analysed(tmp_path, mat(["|Losses 5 point"], length=5), *outputs)
    assert [(player["score"], player["grade"]) for player in report["players"]] == [(5, "Unrated"), (0, "Unrated")]
    assert run_json("analyse", tmp_path / "sgf")[0]["players"] == report["players"]


def test_a_folder_gives_the_same_again_with_its_reports_inside_it(tmp_path):
    (tmp_path / "2024").mkdir()
    (tmp_path / "2024/night.XG").write_bytes(xg_file(xg_records(random_match(1, 1))))
    (tmp_path / "night.dat").write_bytes(SHORT.read_bytes())
    (tmp_path / "ids.txt").write_text(f"{START} 31")
    (tmp_path / "saved.json").write_text(f'["{START}"]')
    (tmp_path / "._night.mat").write_bytes(b"\0\5")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\0\x10JFIF\0")
    outputs = ["--html", tmp_path / "out.html", "--csv", tmp_path / "out.csv", "--sgf", tmp_path]
    first, second = (run("analyse", tmp_path, "--plies", 0, "--json", *outputs) for _ in range(2))
    assert (first.exit_code, first.stderr, second.exit_code, second.stdout) == (0, "", 0, first.stdout)
    assert [Path(json.loads(line)["file"]).name for line in first.stdout.splitlines()] == [
        "night.XG",
        "ids.txt",
        "night.dat",
    ]
    assert sorted(path.name for path in tmp_path.glob("*.sgf")) == ["night-2.sgf", "night.sgf"]


def test_a_folder_with_nothing_to_analyse(tmp_path):
    assert "holds no match" in run("analyse", tmp_path).stderr
    (tmp_path / "notes.txt").write_text("nothing here")
    result = run("analyse", tmp_path)
    assert result.exit_code == 1 and "notes.txt" in result.stderr


def test_a_long_list_is_answered_as_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("barpoint.protocol.ids.rows.ROWS_AT_ONCE", 4)
    (path := tmp_path / "ids.txt").write_text(f"{START} 31\n" * 9 + f"{START} 77\n")
    result = run("analyse", path, "--plies", 0, "--json")
    report = json.loads(result.stdout)
    assert [each["line"] for each in report["positions"] + report["problems"]] == list(range(1, 11))
    assert result.exit_code == 1 and f"{path}:10: dice" in result.stderr

    [listed] = import_file(path)
    answers = lists.answer_list(lists.ListReport("", Listing(at_plies(0), 5), listed), Engine())
    assert (len(next(answers)), listed.problems) == (4, [])

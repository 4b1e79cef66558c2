"""Comments and other engines' analysis come in with a file, are shown, and go wherever the match goes."""

import csv
import re
import shutil
from pathlib import Path

import pytest
from match_files import SHORT, annotated_xg, mat, only_match, with_fields, xg_file, xg_header, xg_record, xg_turn
from support import FIXTURES, START, gnubg_script, run, run_json, shell_script

from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_file

QUICK = ("--plies", 0, "--workers", 1)
COMMENT = "Café <b>[too] deep\n😀"
AT_0_PLY = [f"set analysis {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]


@pytest.fixture(scope="module")
def gnubgs_file(tmp_path_factory):
    """Analysed by gnubg, with rollouts of two plays and of the cube, and with comments."""
    path = tmp_path_factory.mktemp("gnubg") / "gnubg.sgf"
    rolling = ["set rollout trials 36", "set rollout cubedecision plies 0", "set rollout truncation enable on"]
    rolling += ["cmark move set rollout 1 2", "analyse rollout move", "cmark cube set rollout", "analyse rollout cube"]
    reading = [*AT_0_PLY, f"import mat {FIXTURES / 'short.mat'}", "analyse match", "first game", "next 3", "hint"]
    gnubg_script([*reading, *rolling, "set matchinfo comment A close one", f"save match {path}"])
    path.write_text(path.read_text("utf-8").replace("]\n;B[42", "]C[Run \\] now,\u00a0or never]\n;B[42", 1), "utf-8")
    return path


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, gnubgs_file):
    monkeypatch.chdir(tmp_path)
    Path("final.xg").write_bytes(annotated_xg())
    shutil.copy(gnubgs_file, "gnubg.sgf")


def notes(path):
    [report] = run_json("analyse", path, *QUICK)
    found = [(each["comment"], each["stored_analysis"]) for game in report["games"] for each in game["decisions"]]
    return report["comment"], found


def statistics(play, path):
    output = play([f"load match {path}", "show statistics match"])
    return re.findall(
        r"^((?:Total|Unforced|Moves marked|Rolls|Error total|Luck total|Close|Wrong).*?) *$", output, re.M
    )


def test_xgs_comments_analysis_and_rollouts_are_read():
    heading, [(comment, [play]), (on_double, [double]), (_, [answer])] = notes("final.xg")
    assert (heading, comment, on_double) == ("The final.", COMMENT, "=Far too early.")
    assert (play["engine"], play["best"], play["loss"]) == ("eXtreme Gammon", "8/5 6/5", 0.3456)
    rolled, played = play["choices"]
    assert (rolled["trials"], rolled["standard_error"], rolled["probabilities"]["win_gammon"]) == (5184, 0.005, 0.17)
    assert rolled["settings"] == "XG 3-ply plays, XG 1-ply cube, truncated at 9, seed 77"
    assert (played["choice"], played["level"], played["trials"]) == ("6/2", "XG Roller++", None)
    assert [(each["best"], each["loss"]) for each in (double, answer)] == [("no double", 0.375), ("take", 1.125)]


def test_every_report_shows_them_as_text():
    printed = run("analyse", "final.xg", *QUICK, "--html", "page", "--csv", "table").stdout
    summary = "eXtreme Gammon (XG rollout, 5,184 trials): it loses 0.346; best is 8/5 6/5"
    page = Path("page").read_text("utf-8")
    assert summary in printed and "> Café <b>[too] deep" in printed
    assert summary in page and "Café &lt;b&gt;[too] deep" in page and "5,184 trials, ±0.005" in page
    rows = list(csv.DictReader(Path("table").read_text("utf-8-sig").splitlines(keepends=True)))
    assert [(row["comment"], row["stored_loss"]) for row in rows[:2]] == [
        (COMMENT, "0.3456"),
        ("'=Far too early.", "0.375"),
    ]


def through_the_shell(path):
    shell_script([f"load match {path}", "save match out.sgf"])


def through_the_shell_turned_and_analysed(path):
    shell_script([*AT_0_PLY, f"load match {path}", "swap players", "analyse match", "save match out.sgf"])


def through_analyse(path):
    run("analyse", path, *QUICK, "--sgf", "out.sgf")


def through_the_library_and_its_export(path):
    run("library", "add", path, *QUICK)
    run("library", "export", "first")
    run("library", "import", "first", "--library", "other.sqlite")
    run("library", "export", "second", "--library", "other.sqlite")
    shutil.copy(*Path("second").glob("*.sgf"), "out.sgf")


@pytest.mark.parametrize("path", ["final.xg", "gnubg.sgf"])
@pytest.mark.parametrize(
    "way",
    [through_the_shell, through_the_shell_turned_and_analysed, through_analyse, through_the_library_and_its_export],
)
def test_they_survive(path, way):
    way(path)
    heading, found = notes("out.sgf")
    assert (heading, found) == notes(path) and heading and any(comment for comment, _ in found)
    assert any(choice["trials"] for _, stored in found for each in stored for choice in each["choices"])
    assert "Total moves" in statistics(gnubg_script, "out.sgf")[0]


def test_gnubg_gets_its_own_analysis_back_from_the_shell():
    shell_script(["load match gnubg.sgf", "save match ours.sgf"])
    gnubg_script(["load match ours.sgf", "save match again.sgf", "load match gnubg.sgf", "save match direct.sgf"])
    again, direct = (
        re.sub(r"MR\[.*?\]|CR\[\]", "", Path(name).read_text("utf-8")) for name in ("again.sgf", "direct.sgf")
    )
    evaluations = [re.findall(r"\b[EX] ver [^\]]*|C\[Run.*|LU\[.*?\]|BM\[.\]", text) for text in (again, direct)]
    assert evaluations[0] == evaluations[1] and any(each.startswith("X") for each in evaluations[0])


def test_loading_brings_back_the_statistics_that_gnubg_draws_from_the_file():
    ours, theirs = (statistics(play, "gnubg.sgf") for play in (shell_script, gnubg_script))
    assert [re.split(r"[-+(\d]", row)[0] for row in ours] == [re.split(r"[-+(\d]", row)[0] for row in theirs] != []
    figures = [[float(x) for row in rows for x in re.findall(r"[-+]?\d+\.?\d*", row)] for rows in (ours, theirs)]
    assert figures[0] == pytest.approx(figures[1], abs=0.0011)


def test_a_match_that_was_analysed_saved_and_loaded_can_be_exported():
    analysing = [*AT_0_PLY, f"import mat {FIXTURES / 'short.mat'}", "analyse match", "save match own.sgf"]
    direct = shell_script([*analysing, "show statistics match"])
    loaded = shell_script(["load match own.sgf", "export match html own.html", "show statistics match"])
    assert loaded.partition("Chequerplay")[2] == direct.partition("Chequerplay")[2] != ""
    assert "Mistakes of Max Power" in Path("own.html").read_text("utf-8")
    assert "Unforced moves" in shell_script(["load match gnubg.sgf", "swap players", "show statistics match"])
    assert "Annotation:\nRun ] now" in shell_script(["load match gnubg.sgf", "export match text -"])


def test_a_copy_with_notes_adds_them_to_the_librarys_match():
    run("library", "add", FIXTURES / "short.mat", *QUICK)
    assert "0 added, 1 extended" in run("library", "add", "gnubg.sgf", *QUICK).stdout
    assert "0 added, 0 extended, 2 already" in run("library", "add", "gnubg.sgf", FIXTURES / "short.mat", *QUICK).stdout
    run("library", "export", "out")
    assert notes(*Path("out").glob("*.sgf")) == notes("gnubg.sgf")


def test_a_saved_position_keeps_its_notes():
    position = read_position(f"{START} 31").mirrored()
    cube, play = xg_turn(position)
    listed = (188, "i", 1), (1024, "5b", 7, 4, 5, 4, -1), (1280, "h", 998), (1408, "7f", 0, 0.1, 0.4, 0.6, 0.2, 0, 0.25)
    records = [xg_header(position), xg_record(1), cube, with_fields(play, *listed, (2524, "i", 0))]
    Path("one.xgp").write_bytes(xg_file(records, [rb"{\rtf1 Easy.}"]))
    shell_script(["load position one.xgp", "save match one.sgf"])
    for path in ("one.xgp", "one.sgf"):
        [noted] = run_json("analyse", path, *QUICK)[0]["notes"]
        assert (noted["comment"], noted["stored_analysis"][0]["level"]) == ("Easy.", "XG opening book")


def test_comments_outlive_a_fault_before_them():
    replayed = only_match(mat(["31: 8/5 6/5|42: 9/5 9/7", "; Mine", "21: 13/10|", "; And mine", "Wins 1 point|"]))
    assert replayed.problems and replayed.match.games[0].events[-2].comment == "Mine\nAnd mine"


def test_damaged_analysis_costs_only_itself():
    text = Path("gnubg.sgf").read_text("utf-8")
    for damage in ("nan", "", "1e999 x", "-"):
        Path("bad.sgf").write_text(re.sub(r"(?<=[ \[])0\.4\d+", damage, text), "utf-8")
        assert import_file(Path("bad.sgf"))[0].problems == []
        assert run("analyse", "bad.sgf", *QUICK, "--html", "page").exit_code == 0
    assert len(only_match(SHORT).match.games) == len(import_file(Path("bad.sgf"))[0].match.games)

import csv
import re

import pytest
from support import FIXTURES, RACE, START, gnubg_script, run, run_json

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


def test_errors_and_luck_agree_with_gnubg(report):
    statistics = gnubg_script([f"import mat {SHORT}", "analyse match", "show statistics match"])

    def theirs(label):
        row = re.findall(rf"{label}(.*)", statistics)[-1]
        return [float(number) for number in re.sub(r"\(.*?\)", "", row).split()]

    assert [-player["loss"] for player in report["players"]] == pytest.approx(
        theirs(r"Error total EMG \(MWC\)"), rel=0.15, abs=0.03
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
    decisions = [int(row.split()[8]) for row in result.stdout.splitlines() if row.startswith("Zoë 1 ")]
    assert decisions[2] == decisions[0] + decisions[1] and "Totals" in result.stdout


def test_names_stay_text(tmp_path):
    text = SHORT.read_text("utf-8").replace("Zoë 1", "=1+1").replace("Max Power", "<img src=x>\x1b[2J")
    (path := tmp_path / "names.mat").write_text(text)
    (listed := tmp_path / "ids.txt").write_text(f"{START} 31\n{RACE}\n")
    result = run("analyse", path, listed, "--plies", 0, "--csv", tmp_path / "out.csv", "--html", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "\x1b" not in result.stdout and "<img" not in page and "&lt;img" in page
    assert 'class="arrow played"' in page and not re.search(r"https?://", page)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert "'=1+1" in {row["player"] for row in rows} and rows[-2]["best"] == "8/5 6/5"
    assert min(float(row["equity"]) for row in rows) < 0


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "ids.csv").write_text(f"{START} 31\n")
    assert run("analyse", path, "--csv", path).exit_code == 2 and path.read_text() == f"{START} 31\n"

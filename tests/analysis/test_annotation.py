import re

import pytest
from match_files import SHORT, random_match
from support import gnubg_script, run_json

from barpoint.protocol.matchfiles.mat_writer import write_mat

MATCHES = {
    "match": write_mat(random_match(2, 3)),
    "money": write_mat(random_match(5, jacoby=True)),
    "no cube": write_mat(random_match(3, cube_limit=1)),
    "illegal play": SHORT.replace("65: 24/13", "65: 24/14").replace("Max Power", "Max [x]"),
}


@pytest.mark.parametrize("kind", MATCHES)
def test_gnubg_shows_our_errors_and_statistics(tmp_path, kind):
    (tmp_path / "played.mat").write_text(MATCHES[kind], "utf-8")
    [report] = run_json("analyse", tmp_path / "played.mat", "--plies", 0, "--sgf", tmp_path / "out")
    shown = gnubg_script([f"load match {tmp_path}/out/played.sgf", "show statistics match", "show score"])
    players = report["players"]

    def theirs(label, section=0):
        row = re.findall(rf"{label}(.*)", shown)[section]
        return [float(number) for number in re.sub(r"\([^()]*\)", "", row).split()]

    assert theirs("Error total EMG") == pytest.approx([-each["checker"]["loss"] for each in players], abs=0.002)
    assert theirs("Error total EMG", -1) == pytest.approx([-each["loss"] for each in players], abs=0.003)
    assert theirs("Unforced moves") == [each["checker"]["decisions"] for each in players]
    decisions = [each for game in report["games"] for each in game["decisions"] if each["loss"] is not None]
    plays = [[each for each in decisions if each["dice"] and each["player"] == seat] for seat in (0, 1)]
    assert theirs("Luck total EMG") == pytest.approx([sum(each["luck"] for each in own) for own in plays], abs=0.002)
    for mark in ("doubtful", "bad", "very bad"):
        assert theirs(f"Moves marked {mark}") == [sum(each["mark"] == mark for each in own) for own in plays]
    for mark in ("very lucky", "lucky", "unlucky"):
        assert theirs(f"Rolls marked {mark}") == [sum(each["luck_mark"] == mark for each in own) for own in plays]
    assert "{name} {score}, ".format(**players[0]) + "{name} {score} (".format(**players[1]) in shown

    [again] = run_json("analyse", tmp_path / "out", "--plies", 0)
    assert (again["rules"], again["problems"]) == (report["rules"], [])
    assert [each["checker"] for each in again["players"]] == [each["checker"] for each in players]

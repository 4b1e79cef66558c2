from dataclasses import replace

import numpy as np
import pytest
from match_files import mat, random_match
from support import run, run_json

from barpoint import api
from barpoint.analysis.ratings import Tally
from barpoint.protocol.matchfiles.mat_writer import write_mat

QUICK = ("--plies", 0, "--workers", 1)


@pytest.fixture
def match_file(tmp_path):
    path = tmp_path / "match.mat"
    path.write_text(write_mat(replace(random_match(3, 5), names=("Ann", "Bob"))))
    return path


@pytest.mark.parametrize("decisions", [25, 150, 3000])
def test_the_interval_holds_the_true_pr_19_times_in_20(decisions):
    rng, true_pr = np.random.default_rng(0), 500 * 0.25 * np.exp(-3.7 + 1.2**2 / 2)
    samples = rng.lognormal(-3.7, 1.2, (1000, decisions)) * (rng.random((1000, decisions)) < 0.25)
    intervals = [Tally(losses.sum(), decisions, squared_loss=losses @ losses).pr_interval for losses in samples]
    assert 0.94 <= np.mean([low <= true_pr <= high for low, high in intervals]) <= (1 if decisions < 1000 else 0.97)


def test_each_kind_of_cube_error_is_counted(tmp_path):
    (tmp_path / "a.mat").write_text(mat(["31: 8/5 6/5|Doubles => 2", "Drops|Wins 1 point"]))
    [report] = run_json("analyse", tmp_path / "a.mat", *QUICK)
    counted = [{kind for kind, errors in each["cube_errors"].items() if errors["count"]} for each in report["players"]]
    assert counted == [{"wrong_pass"}, {"wrong_double"}]
    assert [each["checker"]["best_share"] for each in report["players"]] == [1, None]


@pytest.mark.parametrize(("marks", "thresholds"), [("gnubg", (0.03, 0.06, 0.12)), ("XG", (0.02, 0.02, 0.08))])
def test_the_library_and_the_report_agree_with_the_decisions(match_file, marks, thresholds):
    run("library", "add", match_file, *QUICK)
    [report] = run_json("analyse", match_file, *QUICK, "--marks", marks)
    for seat, player in enumerate(report["players"]):
        own = [each for game in report["games"] for each in game["decisions"] if each["player"] == seat]
        over = [sum((each["loss"] or 0) > least for each in own) for least in thresholds]
        assert list(player["marks"].values()) == [over[0] - over[1], over[1] - over[2], over[2]]
        missed = [each["loss"] for each in own if each["played"] == "no double" and each["loss"]]
        assert player["cube_errors"]["missed_double"] == {
            "count": len(missed),
            "loss": pytest.approx(sum(missed), abs=1e-3),
        }
        assert sum(each["loss"] for each in player["cube_errors"].values()) == pytest.approx(
            player["cube"]["loss"], abs=1e-4
        )

        chosen = ("--player", player["name"], "--marks", marks)
        [row] = run_json("library", "stats", *chosen)
        assert [row["doubtful"], row["bad"], row["very_bad"]] == list(player["marks"].values())
        assert ([row["pr_low"], row["pr_high"]], row["best_share"]) == (
            player["pr_interval"],
            player["checker"]["best_share"],
        )
        for kind, errors in player["cube_errors"].items():
            assert (row[f"{kind}_count"], row[f"{kind}_loss"]) == (errors["count"], errors["loss"])
        assert [each["mark"] for each in run_json("library", "mistakes", *chosen)] == [
            each["mark"] for each in player["mistakes"]
        ]
        assert len(run_json("library", "mistakes", *chosen, "--size", "very-bad")) == over[2]
        listed = run_json("library", "mistakes", *chosen, "--type", "missed-doubles")
        assert len(listed) == sum(loss > thresholds[0] for loss in missed)


def test_marks_change_the_mistakes_and_not_the_rating(match_file, monkeypatch):
    [usual] = run_json("analyse", match_file, *QUICK)
    monkeypatch.setenv("BARPOINT_MARKS", "xg")
    [other] = run_json("analyse", match_file, *QUICK)
    assert [each["pr"] for each in usual["players"]] == [each["pr"] for each in other["players"]]
    assert sum(len(each["mistakes"]) for each in usual["players"]) < sum(
        len(each["mistakes"]) for each in other["players"]
    )
    report = api.Engine().analyse(api.read_matches(match_file)[0], plies=0, marks="xg")
    assert [rating.marks for rating in report.ratings()] == [each["marks"] for each in other["players"]]

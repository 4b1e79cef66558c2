import csv
import io
import re
import sqlite3
from contextlib import closing

import pytest
from match_files import mat, only_match
from support import RACE, START, gnubg_script, run, run_json

from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import judge_answer
from barpoint.analysis.library.matches import read_match
from barpoint.analysis.library.rollout_job import LibraryRollout
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.rollouts import rollout
from barpoint.app.web.downloads import report
from barpoint.engine.effort import at_plies
from barpoint.engine.search.trials import Trials
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.rollout_settings import RolloutSettings

QUICKLY = ["--plies", 0, "--workers", 1]
SHORT = ["--truncate", 1, "--workers", 1]
ROWS = ["31: 6/2|42: 8/4 6/4", "Doubles => 2|Takes"]


def add(tmp_path, rows=ROWS, *options, **facts):
    (path := tmp_path / "m.mat").write_text(mat(rows, length=5, **facts))
    return run("library", "add", path, *QUICKLY, *options)


def roll_out(*options):
    return run_json("library", "rollout", *SHORT, *options)


def mistakes(*options):
    return {each["played"]: each for each in run_json("library", "mistakes", *options)}


def everything(*options):
    return [run_json("library", command, *options) for command in ("mistakes", "stats")]


@pytest.fixture
def contrary(monkeypatch):
    """Trials that turn every equity round, so that they overrule the search."""
    play_blocks = rollout.play_blocks
    monkeypatch.setattr(
        rollout, "play_blocks", lambda *task: [Trials(each.chances, -each.values) for each in play_blocks(*task)]
    )


def test_the_loss_is_that_of_the_rollout_command_and_the_pr_follows(tmp_path):
    add(tmp_path)
    before = mistakes()
    assert len(roll_out("--top", 2, "--trials", 36)) == 2 and not any("rollout" in each for each in before.values())
    alone = run_json("rollout", tmp_path / "m.mat", *SHORT, "--trials", 36)
    for each in alone:
        corrected = mistakes()[each["played"]]
        assert corrected["loss"] == pytest.approx(each["loss"], abs=1e-5) != before[each["played"]]["loss"]
        assert corrected["rollout"]["trials"] == 36 and 0 <= corrected["rollout"]["standard_error"] < 0.05
    [ann] = run_json("library", "stats", "--player", "Ann")
    assert ann["pr"] == pytest.approx(500 * sum(each["loss"] for each in alone) / 2, abs=0.01)
    rows = csv.DictReader(io.StringIO(run("library", "mistakes", "--csv").stdout))
    assert {row["trials"] for row in rows} == {"36"}


def test_a_cleared_mistake_stays_cleared_and_shows_everywhere(tmp_path, contrary, engine, library_path):
    add(tmp_path)
    [result] = roll_out("--type", "checker", "--top", 1, "--trials", 36)
    [decision] = result["decisions"]
    assert (decision["loss"], decision["best"], decision["mark"]) == (0, "6/2", None) and decision[
        "searched_loss"
    ] > 0.1
    run("library", "analyse", "--plies", 1, "--workers", 1)
    assert "6/2" not in mistakes() and run_json("library", "stats", "--player", "Ann")[0]["checker_pr"] == 0
    assert roll_out("--type", "checker", "--top", 1, "--trials", 36)[0]["id"] == result["id"]

    library = Library(library_path)
    verdict = read_match(library, 1).verdicts[0]
    best_by_search = engine.hint(verdict.action.position, 0).best_action()
    assert judge_answer(library, engine, ReviewPlan(at_plies(0)), verdict, best_by_search).mark
    assert "36 trials" in report(engine, library, 1)
    run("library", "add", xgid(verdict.action.position), *QUICKLY)
    assert ReferenceAnalyser(library, engine, at_plies(0)).read(1).verdict.action.board == verdict.action.board
    run("quiz", "--positions", "--html", tmp_path / "quiz.html")
    assert re.search(r"(?s)1\. 6/2<.*rolled out 36 times", (tmp_path / "quiz.html").read_text())


def test_a_rollout_serves_other_seats_and_later_matches(tmp_path):
    add(tmp_path)
    mirrored = only_match(mat(["31: 24/20|66: 24/18(2) 13/7(2)"], length=5, names=("Cy", "Di"))).match.mirrored()
    (tmp_path / "other.sgf").write_text(write_sgf(mirrored))
    run("library", "add", tmp_path / "other.sgf", *QUICKLY)
    [result] = roll_out("1/1/1", "--trials", 36, "--plays", 1)
    assert {play["move"] for play in result["plays"]} == {"8/5 6/5", "6/2", "24/20"} and len(result["decisions"]) == 2
    assert "rollout" in mistakes()["24/20"]

    add(tmp_path, ["31: 13/9|55: 13/3(2)"], names=("Ed", "Flo"))
    add(tmp_path, ["31: 13/9|55: 13/3(2)"], "--library", tmp_path / "plain", names=("Ed", "Flo"))
    unrolled = mistakes()["13/9"]
    assert "rollout" not in unrolled and unrolled["loss"] == mistakes("--library", tmp_path / "plain")["13/9"]["loss"]
    roll_out("3/1/1", "--trials", 36, "--plays", 1)
    assert "rollout" in mistakes()["13/9"]


def test_it_goes_on_after_ctrl_c_and_adds_trials_and_plays(tmp_path, blocks):
    add(tmp_path)
    add(tmp_path, ROWS, "--library", tmp_path / "unbroken")
    asked = ["1/1/1", "--plays", 1]
    blocks.fail_at = {3: KeyboardInterrupt()}
    assert run("library", "rollout", *SHORT, *asked, "--trials", 216).exit_code == 130
    assert "rollout" not in mistakes()["6/2"]
    for options, played, trials in (
        (["--trials", 216], 4, 216),
        (["--trials", 108], 4, 216),
        (["--trials", 324], 6, 324),
        (["--trials", 324, "--play", "24/20"], 9, 324),
    ):
        [result] = roll_out(*asked, *options)
        assert (len(blocks), result["trials"], mistakes()["6/2"]["rollout"]["trials"]) == (played, trials, trials)
    roll_out(*asked, "--trials", 324, "--play", "24/20", "--library", tmp_path / "unbroken")
    assert everything() == everything("--library", tmp_path / "unbroken")


def test_a_lesser_rollout_does_not_displace_a_greater(tmp_path):
    add(tmp_path)
    roll_out("1/1/1", "--trials", 72)
    before = everything()
    assert "more work" in run("library", "rollout", "1/1/1", *SHORT, "--trials", 36, "--seed", 1).stdout
    assert everything() == before
    roll_out("1/1/1", "--trials", 108, "--seed", 1)
    assert mistakes()["6/2"]["rollout"]["trials"] == 108


def test_a_rollout_that_is_all_noise_changes_nothing(tmp_path):
    add(tmp_path)
    before, noisy = everything(), ["--trials", 6, "--no-variance-reduction", "--workers", 1]
    assert "does not count" in run("library", "rollout", "1/1/1", *noisy).stdout and everything() == before


def test_a_job_that_is_behind_another_takes_nothing_from_it(tmp_path, engine, library_path, blocks):
    add(tmp_path)
    library = Library(library_path)
    position = read_match(library, 1).verdicts[0].action.position
    small, large = (
        LibraryRollout(library, engine, position, RolloutSettings(trials=n, truncate=1), 1) for n in (2, 108)
    )
    list(large.run()), list(small.run())
    blocks.fail_at = {len(blocks): KeyboardInterrupt()}
    run("library", "rollout", "1/1/1", *SHORT, "--plays", 3, "--trials", 36)
    assert mistakes()["6/2"]["rollout"]["trials"] == 108
    assert roll_out("1/1/1", "--plays", 1, "--trials", 36)[0]["trials"] == 108 and len(blocks) == 4 + 2


def test_a_rollout_of_a_bad_play_alone_leaves_it_a_mistake_and_can_be_forgotten(tmp_path):
    add(tmp_path)
    searched, position = everything(), mistakes()["6/2"]["xgid"]
    run("rollout", position, "--play", "6/2", *SHORT, "--trials", 36, "--sgf", tmp_path / "one.sgf")
    run("library", "add", tmp_path / "one.sgf", *QUICKLY)
    assert everything() == searched and run_json("library", "positions")[0]["best"] == "8/5 6/5"
    roll_out("P1", "--trials", 72)
    assert everything() != searched
    assert run("library", "rollout", "1/1/1", "--forget").stdout == "2 rollouts deleted\n" and everything() == searched


def test_rollouts_travel_in_an_export_and_in_its_sgf(tmp_path, blocks):
    add(tmp_path)
    roll_out("--trials", 36)
    expected, played = everything(), len(blocks)
    run("library", "export", tmp_path / "export")
    [sgf] = (tmp_path / "export").glob("*.sgf")
    add(tmp_path, ROWS, "--library", tmp_path / "had it")
    for name in ("new", "had it"):
        run("library", "import", tmp_path / "export", "--library", tmp_path / name)
        assert everything("--library", tmp_path / name) == expected
        roll_out("--trials", 36, "--library", tmp_path / name)
    assert len(blocks) == played

    run("library", "add", sgf, *QUICKLY, "--library", tmp_path / "from sgf")
    analysed = [each for player in run_json("analyse", sgf, *QUICKLY)[0]["players"] for each in player["mistakes"]]
    for found in (analysed, mistakes("--library", tmp_path / "from sgf").values()):
        assert [(each["loss"], each["rollout"]["trials"]) for each in found] == [
            (pytest.approx(each["loss"], abs=1e-4), 36) for each in expected[0]
        ]
    run("library", "delete", "--all", "--yes")
    add(tmp_path)
    assert "rollout" not in mistakes()["6/2"]


def test_a_damaged_rollout_is_passed_over_and_can_be_made_again(tmp_path, library_path):
    add(tmp_path)
    roll_out("1/1/1", "--trials", 36)
    expected = everything()
    run("library", "export", tmp_path / "backup")
    for mend in (["rollout", "1/1/1", *SHORT, "--trials", 36], ["import", tmp_path / "backup"]):
        with closing(sqlite3.connect(library_path)) as database, database:
            database.execute("UPDATE rollouts SET result = x'00', trials = x'00'")
        assert not read_match(Library(library_path), 1).verdicts[0].rollout
        assert "is damaged" in run("library", "export", tmp_path / mend[0]).stderr
        run("library", *mend)
        assert everything() == expected and read_match(Library(library_path), 1).verdicts[0].rollout


def test_the_least_certain_decision_is_no_plain_blunder(tmp_path):
    add(tmp_path, ["31: 6/2|43: 24/20 13/10"])
    [worst], [doubtful] = (roll_out("--by", by, "--top", 1, "--trials", 2) for by in ("loss", "doubt"))
    assert [each["decisions"][0]["played"] for each in (worst, doubtful)] == ["6/2", "24/20 13/10"]
    assert "nothing to roll out" in run("library", "rollout", "--kind", "race").stderr


def test_a_rollouts_files_have_its_figures_and_gnubg_reads_them(tmp_path):
    doubled = "XGID=----CDD-BB--a--b-b-ddb----:1:-1:-1:D:1:2:0:7:10"
    for number, position in enumerate([f"{START} 43", RACE, doubled]):
        files = {kind: tmp_path / f"{number}.{kind}" for kind in ("csv", "html", "sgf")}
        options = [word for kind, path in files.items() for word in (f"--{kind}", path)]
        [result] = run_json("rollout", position, "--trials", 36, "--truncate", 2, "--workers", 1, *options)
        equities = [each["equity"] for each in result.get("plays", ())]
        equities = equities or [result["cube"]["no_double"], result["cube"]["double_take"]]
        rows = list(csv.DictReader(io.StringIO(files["csv"].read_text("utf-8-sig"))))
        assert [float(row["equity"]) for row in rows] == pytest.approx(equities, abs=1e-5)
        assert all(row["trials"] == "36" and float(row["standard_error"]) > 0 for row in rows)
        assert "36 trials" in files["html"].read_text() and "<svg" in files["html"].read_text()
        shown = gnubg_script([f"load match {files['sgf']}", "set output mwc off", "export game text -"])
        assert "(depth 2) with variance reduction" in shown and "36 games" in shown
        read = [float(each) for each in re.findall(r"CF [-+]([\d.]+)", shown)]
        assert all(pytest.approx(abs(equity), abs=0.001) in read for equity in equities)
        run("library", "add", files["sgf"], *QUICKLY)
        assert "1 already" in run("library", "add", *position.split(), *QUICKLY).stdout
    assert [each["rollout"]["trials"] for each in run_json("library", "positions")] == [36] * 3
    assert "would be lost" in run("rollout", RACE, "--sgf", files["sgf"]).stderr

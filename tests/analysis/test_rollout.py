import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from match_files import mat
from support import RACE, START, position_with, run, run_json, shell_script

from barpoint.analysis.rollouts.blocks import Span, Start, play_blocks
from barpoint.analysis.rollouts.candidates import standard_error
from barpoint.analysis.rollouts.output import rollout_table
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.bench.measures.games import game_scores
from barpoint.engine.cube.stakes import payoffs, stake_of
from barpoint.engine.evaluation.error_model import ErrorModel
from barpoint.engine.rules.dice import ROLL_CHANCES
from barpoint.engine.search import trials
from barpoint.engine.search.posterior import Uncertainty
from barpoint.engine.search.trials import TrialSettings, stratified_rolls
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import results_of
from barpoint.protocol.rollout_settings import RolloutSettings


def rolled_out(*arguments):
    return run_json("rollout", *arguments, *(() if "--workers" in arguments else ("--workers", 1)))[0]


def test_the_first_two_rolls_are_stratified():
    first, second = stratified_rolls(5, np.arange(1296))
    counts = Counter(zip(first.tolist(), second.tolist(), strict=True))
    assert all(count == round(1296 * ROLL_CHANCES[a] * ROLL_CHANCES[b]) for (a, b), count in counts.items())


def test_a_race_at_the_take_point():
    cube = rolled_out(xgid(position_with({6: 1}, {1: 1})), "--no-variance-reduction", "--trials", 108)["cube"]
    assert (cube["no_double"], cube["double_take"]) == pytest.approx((0.5, 1.0))


def test_plain_and_variance_reduced_rollouts_find_the_exact_cubeful_equities(engine):
    position = position_with({6: 2, 4: 2, 2: 2}, {6: 1, 5: 2, 4: 1, 3: 2})
    exact = engine.hint(position).cube
    plain = rolled_out(xgid(position), "--no-variance-reduction", "--no-stop")["cube"]
    reduced = rolled_out(xgid(position), "--trials", 108)["cube"]
    for name in ("no_double", "double_take"):
        assert 0.01 < plain[f"{name}_standard_error"] < 0.08
        assert plain[name] == pytest.approx(getattr(exact, name), abs=3 * plain[f"{name}_standard_error"])
        assert reduced[name] == pytest.approx(getattr(exact, name), abs=0.001)


@pytest.mark.parametrize("board", [RACE, "sGfwATDgc/ABMA"])
def test_cubeless_rollouts_agree_with_gnubgs(gnubg, board):
    gnubg.ask(
        f"set gnubgid {board}:cAkAAAAAAAAE", "set rollout trials 72", "set rollout cubeful off", "set rollout seed 1"
    )
    gnubg.ask("set rollout chequerplay plies 0", "set rollout cubedecision plies 0", "set output digits 4")
    output = gnubg.ask("rollout")
    equity, error = (float(number) for number in re.findall(r"CL +([-+\d.]+)", output)[-2:])
    ours = rolled_out(board, "--cubeless", "--trials", 108)
    # Besides chance, each engine plays its trials with mistakes of its own.
    assert ours["equity"] == pytest.approx(equity, abs=0.006 + 3 * np.hypot(error, ours["standard_error"]))
    assert ours["standard_error"] < 0.02


SNAKE = "XGID=a---------------BBBCCC-gg-:1:1:1:00:0:0:0:0:10"


@pytest.mark.parametrize("board", ["220jIAB/t4ABAA", SNAKE], ids=["bear-in", "snake"])
def test_a_rollout_scores_what_unpruned_games_score(engine, board):
    """Here a policy is apt to miss the only good play. Trials that it chose the plays for scored 0.17 and 0.35 less."""
    games = game_scores(engine.weights, read_position(board).board, 72, (1,))
    ours = rolled_out(board, "--cubeless", "--trials", 72)
    error = np.hypot(standard_error(games), ours["standard_error"])
    if board == SNAKE:
        # Pruned at 0.2, these games would score about 0.4.
        assert games.mean() > 0.6
    assert error < 0.04 and ours["equity"] == pytest.approx(games.mean(), abs=3 * error)


def test_a_cube_action_in_a_trial_does_not_rest_on_pruned_rolls(engine):
    """With only the policy's favourites, this pass looks like a take."""
    position = read_position("220jIAB/t4ABAA:UQmgAAAACAAE")
    start = Start(position.board, stake_of(position), may_double_first=True)
    [played] = play_blocks(engine, [(start, Span(0, 6))], TrialSettings(truncate=2))
    assert played.values == pytest.approx(payoffs(start.stake)[0])


def test_luck_averages_exactly_zero_over_the_36_rolls(engine, positions):
    for position in positions[:6]:
        start = Start(position.board, stake_of(position), may_double_first=True)
        plain, reduced = (
            play_blocks(engine, [(start, Span(0, 36))], TrialSettings(truncate=1, variance_reduction=each))[0]
            for each in (False, True)
        )
        assert reduced.values.mean() == pytest.approx(plain.values.mean(), abs=1e-6)
        assert reduced.chances.mean(axis=0) == pytest.approx(plain.chances.mean(axis=0), abs=1e-6)
        assert reduced.values.std() <= plain.values.std() / 2 + 1e-9


def test_a_double_that_risks_nothing_is_made_and_is_not_in_doubt(engine):
    post_crawford = "XGID=-b----E-C---eE---b-db---B-:0:0:1:00:4:6:0:7:10"
    for seed in (1, 2, 3):
        result = rolled_out(post_crawford, "--trials", 12, "--truncate", 3, "--seed", seed)
        assert result["cube"]["double"] and result["confidence"] > 0.95
    hint = engine.hint(read_position(post_crawford), effort="deep")
    assert hint.cube.double and hint.confidence > 0.95


def test_nobody_doubles_in_the_crawford_game_or_its_trials():
    """A trailer who could double would win the match more often than the cubeless chances say."""
    race = position_with({6: 2, 5: 1}, {4: 2, 3: 1}, match_length=3, score=(2, 1), crawford=True)
    crawford, after = (rolled_out(xgid(each), "--trials", 108) for each in (race, replace(race, crawford=False)))
    win = crawford["probabilities"]["win"]
    assert 0.1 < win < 0.5 and crawford["decision"] == "roll" and "cube" not in crawford
    # A win leads to double match point, and after Crawford the cube makes it the match.
    assert crawford["mwc"] == pytest.approx(win / 2, abs=0.001) and after["mwc"] == pytest.approx(win, abs=0.001)


@pytest.mark.parametrize("beavers", [True, False])
def test_a_beaver_doubles_the_takes_equity_and_its_error(beavers):
    doubled = xgid(position_with({6: 3, 5: 3}, {4: 3, 3: 3}, doubled=True, beavers=beavers))
    result = rolled_out(doubled, "--trials", 108, "--no-variance-reduction")
    cube, times = result["cube"], 2 if beavers else 1
    assert cube["beaver"] == beavers and cube["double_take"] < 0 < cube["double_take_standard_error"]
    assert result["equity"] == pytest.approx(times * cube["double_take"], abs=1e-4)
    assert result["standard_error"] == times * cube["double_take_standard_error"]


def test_the_candidates_are_the_first_that_a_hint_lists(positions):
    for position in positions[:120:10]:
        [hint], text = run_json("hint", xgid(position)), xgid(position)
        moves = {play["move"] for play in rolled_out(text, "--trials", 2, "--truncate", 1)["plays"]}
        assert moves == {play["move"] for play in hint["plays"][:3]}


def test_a_seed_gives_one_result_for_any_number_of_workers():
    arguments = [START, "21", "--trials", 400, "--truncate", 3, "--seed", 4]
    assert rolled_out(*arguments, "--workers", 1) == rolled_out(*arguments, "--workers", 3)
    assert rolled_out(*arguments)["equity"] != rolled_out(*arguments[:-1], 5)["equity"]


def test_it_stops_once_the_best_play_is_clear():
    result = rolled_out(START, "31", "--play", "24/20", "--play", "8/5 6/5", "--truncate", 4)
    assert result["stopped_early"] and result["trials"] < 1296
    assert [play["move"] for play in result["plays"]] == ["8/5 6/5", "24/20"]
    assert "not a legal play" in run("rollout", START, "31", "--play", "24/18").stderr


@pytest.mark.parametrize("blocks", [0, 1])
def test_ctrl_c_prints_what_is_known(monkeypatch, blocks):
    original = Rollout.run

    def interrupted(*arguments):
        running = (report for report in original(*arguments) if report.trials)
        yield from (next(running) for _ in range(blocks))
        raise KeyboardInterrupt

    monkeypatch.setattr(Rollout, "run", interrupted)
    result = run("rollout", RACE, "--workers", 1, "--truncate", 2, "--json")
    assert (result.exit_code, json.loads(result.stdout)["trials"]) == (130, 108 * blocks)
    assert "Interrupted" in run("rollout", RACE, "--workers", 1, "--truncate", 2).stdout


def test_trials_are_played_at_the_depth_asked_for(monkeypatch):
    depths, rank_plays = set(), trials.rank_plays

    def watched(*arguments, **alternatives):
        depths.add(arguments[4].plies)
        return rank_plays(*arguments, **alternatives)

    monkeypatch.setattr(trials, "rank_plays", watched)
    assert rolled_out(START, "--trials", 4, "--truncate", 2, "--plies", 2)["plies"] == 2 and depths == {2}
    settings = ["trials 2", "truncation enable on", "truncation plies 1", "chequerplay plies 1"]
    output = shell_script([f"set gnubgid {RACE}", *(f"set rollout {each}" for each in settings), "rollout"])
    assert "Play: 1-ply" in output and depths == {1, 2}


def test_confidence_counts_the_dice_and_the_network():
    """Two plays that are 0.004 apart, with much noise or none."""
    position = read_position(f"{START} 21")
    results = tuple(results_of(position, ["13/11 24/23", "13/11 6/5"]))

    def judged(noise, truncate):
        subject = Subject(
            position, results=results, uncertainty=Uncertainty((0.015, 0.015), (0.005, -0.005), True, ErrorModel())
        )
        rollout = Rollout(subject, RolloutSettings(truncate=truncate))
        for candidate, equities in zip(rollout.candidates, ([noise, -noise] * 50, [-0.004] * 100), strict=True):
            candidate.equities, candidate.chance_totals = np.array(equities, float), np.array([40, 10, 0] * 2)
        report = rollout.report()
        return report.hint.confidence, "too close to call" in rollout_table(report)

    (noisy, in_doubt), (truncated, _), (full, still_in_doubt) = judged(0.3, 0), judged(0, 5), judged(0, 0)
    assert 0.5 < noisy < truncated < full < 0.99 and in_doubt and not still_in_doubt


def test_the_confidence_is_about_the_play_that_is_listed_first():
    """So few trials often rank these otherwise than 2-ply does."""
    results = [rolled_out(START, "43", "--trials", 12, "--truncate", 8, "--seed", seed) for seed in (0, 1, 4)]
    assert len({each["plays"][0]["move"] for each in results}) > 1
    assert all(each["confidence"] > 1 / 3 for each in results)


def test_a_list_is_rolled_out_row_by_row(tmp_path):
    (listed := tmp_path / "ids.txt").write_text(f"{START} 31\n{START[:-1]}\n{RACE}\n")
    alternatives = ["--trials", 4, "--truncate", 1, "--workers", 1, "--away", "3-5"]
    result = run("rollout", listed, *alternatives, "--json")
    assert result.exit_code == 1 and "ids.txt:2:" in result.stderr
    expected = [
        {"file": str(listed), "line": line} | rolled_out(position, *alternatives)
        for line, position in ((1, f"{START} 31"), (3, RACE))
    ]
    for found, alone in zip(map(json.loads, result.stdout.splitlines()), expected, strict=True):
        assert found == alone | {"confidence": pytest.approx(alone["confidence"], abs=0.001)}
    assert "single position" in run("rollout", listed, "--play", "8/4").stderr


def test_a_matchs_mistakes_are_rolled_out_with_the_choice_made(tmp_path):
    (match := tmp_path / "m.mat").write_text(mat(["31: 6/2|42: 8/4 6/4", "Doubles => 2|Takes"], length=5))
    alternatives = ["--trials", 4, "--truncate", 1, "--top", 1, "--workers", 1]
    found = {each["played"]: each for each in run_json("rollout", match, *alternatives, "--save", tmp_path / "saved")}
    assert found.keys() == {"6/2", "double"} and all(each["loss"] > 0.1 for each in found.values())
    assert [play["move"] for play in found["6/2"]["plays"]] == ["8/5 6/5", "6/2"]
    assert run_json("rollout", "--resume", tmp_path / "saved", "--workers", 1) == list(found.values())
    text = run("rollout", match, *alternatives, "--mistakes", 1).stdout
    assert text.count("The choice made") == 1 and "game 1, move " in text
    assert "its own dice" in run("rollout", match, "--cube", 1).stderr

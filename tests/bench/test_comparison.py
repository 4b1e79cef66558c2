"""Several players on the same dice."""

import runpy
import shutil

import numpy as np
import pytest
from support import FIXTURES, RACE, run, run_json

from barpoint.api import Engine, InputError, read_matches
from barpoint.bench.arena.differences import paired_difference
from barpoint.data import WEIGHTS

OLD = FIXTURES / "format-3.safetensors"
MATCH = ["match", "--opponent", "random", "--plies", 0, "--seed", 3]
PIP_COUNTER = """
import numpy as np
print("loading")

def evaluate(boards):
    lead = np.maximum(-boards, 0) @ np.arange(25, -1, -1) - np.maximum(boards, 0) @ np.arange(26)
    return np.outer(1 / (1 + np.exp(-(lead + 4) / 12)), [1, 0, 0, 0, 0])

def fail(boards):
    return 1 / 0
"""


def players(*specs):
    return [word for spec in specs for word in ("--player", spec)]


@pytest.mark.parametrize(("games", "diverging"), [(40, 1.0), (400, 0.1)])
def test_the_interval_covers_the_true_difference_and_is_narrower_than_two_runs(games, diverging):
    """Both games of a pair and both opponents share the dice, and near twins mostly play the very same game."""
    rng, covered, widths = np.random.default_rng(1), 0, []
    for _ in range(1000):
        dice = rng.standard_t(4, games // 2).repeat(2)
        gaps = (rng.random(games // 2) < diverging).repeat(2) * (0.05 + 0.2 * rng.standard_t(4, games // 2).repeat(2))
        rounds = []
        for _opponent in range(2):
            second = dice + rng.normal(size=games)
            rounds.append((dict(enumerate(second + gaps * rng.uniform(0.5, 1.5, games))), dict(enumerate(second))))
        _, low, high = paired_difference(("a", "b"), rounds).estimate
        covered += low <= 0.05 * diverging <= high
        widths.append(high - low)
    assert 930 <= covered <= 970 and np.mean(widths) < 2 * 1.96 * np.sqrt(2 / games) / 2


def test_each_player_gets_the_games_that_it_would_alone_and_each_pair_its_difference(tmp_path):
    copy = shutil.copy(WEIGHTS, tmp_path / "weights.safetensors")
    *results, last = run_json(*MATCH, *players("shipped", OLD, copy), "--games", 4)
    [alone] = run_json(*MATCH, "--player", OLD, "--games", 4)
    assert results[1]["points_per_game"] == alone["points_per_game"] and results[1]["settings"] == alone["settings"]
    first, second, _ = (result["luck_adjusted_points_per_game"] for result in results)
    low, high = last["difference_interval"]
    assert low < last["difference"] == pytest.approx(first - second) and last["difference"] < high
    assert [pair["difference"] for pair in last["pairs"]] == [last["difference"], 0, -last["difference"]]


def test_opponents_are_pooled_and_files_of_one_name_are_told_apart(tmp_path):
    files = [tmp_path / run / "weights.safetensors" for run in "ab"]
    for source, file in zip((WEIGHTS, OLD), files, strict=True):
        file.parent.mkdir()
        shutil.copy(source, file)
    arguments = [*MATCH, *players(*files), "--opponent", "shipped", "--games", 4, "--length", 1, "--start", RACE]
    one, other, pooled = (result for result in run_json(*arguments) if "difference" in result)
    assert pooled["difference"] == pytest.approx((one["difference"] + other["difference"]) / 2)
    assert pooled["names"] == list(map(str, files)) and f"{files[0]} less {files[1]}: " in run(*arguments).stdout


def test_a_verdict_on_the_difference_is_the_same_after_a_break(tmp_path):
    arguments = [*MATCH, *players("random", "shipped"), "--sprt", "--margin", 0.5, "--no-luck"]
    *results, unbroken = run_json(*arguments)
    assert unbroken["sprt"]["verdict"] == "weaker" and {each["games"] for each in results} == {unbroken["compared"]}
    assert run_json(*arguments, "--games", 6, "--resume", tmp_path / "run")[-1]["sprt"]["verdict"] == "undecided"
    assert "has player 'random', 'shipped'" in run("match", "--resume", tmp_path / "run", "--player", "random").stderr
    for _ in range(2):
        assert run_json("match", "--resume", tmp_path / "run", "--games", 1000)[-1] == unbroken


def test_a_format_2_run_goes_on(tmp_path):
    shutil.copy(FIXTURES / "format-2-match-progress.jsonl", tmp_path / "run")
    unbroken = ["--player", "random", "--opponent", "random", "--seed", 5, "--no-luck", "--start", RACE]
    assert run_json("match", "--resume", tmp_path / "run", "--games", 4) == run_json("match", *unbroken, "--games", 4)


def test_a_python_function_is_a_player(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pip_counter.py").write_text(PIP_COUNTER)
    [result] = run_json(*MATCH, "--player", "python:pip_counter:evaluate", "--games", 4, "--resume", "run")
    evaluate = runpy.run_path("pip_counter.py")["evaluate"]
    figures = Engine(evaluator=evaluate).play_against("random", 4, 0, seed=3)
    assert {name: result[name] for name in figures if name != "failures"} | {"failures": figures["failures"]} == figures
    assert "never taken from a file" in run("match", "--resume", "run").stderr
    for spec, reason in (
        ("pip_counter.py:fail", "ZeroDivisionError: division by zero ("),
        ("pip_counter:missing", "has no attribute"),
        ("no_such_module:f", "No module named"),
        ("pip_counter", "python:my_module:evaluate"),
    ):
        refused = run(*MATCH, "--player", f"python:{spec}")
        assert refused.exit_code and reason in refused.stderr


def test_python_players_keep_their_own_modules_and_a_changed_one_cannot_go_on(tmp_path):
    for folder, sign in (("a", "-"), ("b", "+")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "model.py").write_text(PIP_COUNTER.replace("exp(-", f"exp({sign}"))
        (tmp_path / folder / "player.py").write_text("from model import evaluate")
    specs = players(*(f"python:{tmp_path / folder}/player.py:evaluate" for folder in "ab"))
    arguments = [*MATCH, *specs, "--no-luck", "--resume", tmp_path / "run", "--games"]
    assert run_json(*arguments, 8)[-1]["difference"] > 0
    (tmp_path / "a/player.py").write_text("from model import fail as evaluate")
    assert "cannot go on" in run(*arguments, 10).stderr


def test_three_players_all_finish_the_games_up_to_the_last_verdict():
    arguments = [*MATCH, *players("shipped", "random", OLD), "--start", RACE, "--sprt", "--margin", 0.4]
    *results, last = run_json(*arguments)
    assert {result["games"] for result in results} == {2 * max(pair["sprt"]["pairs"] for pair in last["pairs"])}


def test_an_engine_plays_another_to_a_verdict_and_saves_the_games(tmp_path):
    path = tmp_path / "games.mat"
    figures = Engine().play_against(Engine(OLD), plies=0, sprt=True, margin=0.3, start=RACE, save=path)
    assert figures["sprt"]["verdict"] == "stronger" and figures["games"] == len(read_matches(path)[0].match.games) < 200
    with pytest.raises(InputError, match="exists"):
        Engine().play_against("random", 2, save=path)

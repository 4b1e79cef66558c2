import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import FIXTURES, IS_WINDOWS, ROOT, START, gnubg_script, posix_only, run, run_json, started, wait_until

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.gnubg import GnubgPool
from barpoint.bench.players.levels import LEVELS
from barpoint.bench.players.players import EnginePlayer, GnubgPlayer, RandomPlayer
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act
from barpoint.protocol.importing import import_text


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] != "Z"
    except OSError:
        return False


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def test_real_games_against_gnubg_are_saved_as_gnubg_can_import_them(tmp_path, monkeypatch):
    (tmp_path / ".gnubg").mkdir()
    (tmp_path / ".gnubg/gnubgautorc").write_text("set output mwc on\nset variation nackgammon\n")
    for name, value in {"HOME": str(tmp_path), "LANGUAGE": "de", "PATH": "/bin"}.items():
        monkeypatch.setenv(name, value)
    [result] = run_json("match", "--plies", 0, "--games", 60, "--seed", 1, "--save", saved := tmp_path / "games.mat")
    assert (result["games"], result["abandoned"], result["settings"]["level"]) == (60, [], "intermediate")
    assert result["win_rate_interval"][0] < result["win_rate"] < result["win_rate_interval"][1]
    assert result["luck_adjusted_points_per_game_interval"][0] > 0.2 and result["versions"]["gnubg"]

    output = gnubg_script(["set jacoby off", f"import mat {saved}", "show score"])
    assert not re.search("(?i)invalid|illegal|warning: [^b]|unrecogni", output.split("copying")[-1])
    ours, theirs = map(int, re.findall(r"barpoint (\d+), gnubg.* (\d+) \(money", output)[-1])
    assert (ours - theirs) / 60 == pytest.approx(result["points_per_game"])


def test_a_seed_repeats_cubeful_matches_against_a_noiseless_level(tmp_path):
    arguments = [
        "match",
        "--plies",
        0,
        "--games",
        4,
        "--length",
        3,
        "--level",
        "Expert",
        "--seed",
        2,
        "--save",
        tmp_path / "m.mat",
    ]
    first, second = run_json(*arguments) + run_json(*arguments, "--force")
    assert first == second and first["matches"] == 4 <= first["games"]
    replayed = [match for path in sorted(tmp_path.iterdir()) for match in import_text(path.read_text())]
    assert len(replayed) == 4 and not any(each.problems for each in replayed)
    assert np.mean([each.match.games[-1].winner == 0 for each in replayed]) == first["match_win_rate"]


@pytest.mark.parametrize("name", LEVELS)
def test_gnubg_recognises_each_level(gnubg, name):
    gnubg.ask(*LEVELS[name].commands(cubeful=True))
    # Races are quick at any depth, and these plays are close enough to pass the filters.
    reply = gnubg.ask("set gnubgid 2HtmBAC492wAAA:cIkIAAAAAAAA", "hint 1")
    noise = f", noise {LEVELS[name].noise:g} (nd)" if LEVELS[name].noise else ""
    assert f"{LEVELS[name].plies}-ply cubeful{' prune' * (LEVELS[name].plies > 0)}{noise}" in reply


def test_a_pair_has_the_same_dice_with_the_seats_swapped():
    [result] = run_json("match", "--plies", 0, "--games", 20, "--cube", "--opponent", ROOT / "data/weights.safetensors")
    assert (result["win_rate"], result["points_per_game"]) == (0.5, 0)
    assert run_json("match", "--plies", 0, "--games", 10, "--opponent", "random", "--seed", 1)[0]["win_rate"] > 0.8


def test_luck_adjustment_is_unbiased_even_with_a_poor_judge(engine):
    players = EnginePlayer(engine, at_plies(0), True), EnginePlayer(engine, at_plies(0), True)
    for judge in (engine, Engine(FIXTURES / "format-1.safetensors")):
        # With seats swapped, equal players' luck would cancel; one game of each pair is a fair sample.
        contests = list(Runner(players, Conditions(160, 3), judge, played=range(1, 160, 2)).play())
        luck = np.array([contest.luck for contest in contests])
        assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
        if judge is engine:
            estimates = summarise(contests, True).estimates
            raw, adjusted = estimates["points_per_game"], estimates["luck_adjusted_points_per_game"]
            assert abs(adjusted.value) < 0.05 and adjusted.high - adjusted.low < (raw.high - raw.low) / 4


def test_an_illegal_play_abandons_the_game(engine):
    class Cheat:
        def choose(self, positions):
            return [Action(position, Act.PLAY, position.board) for position in positions]

    results = summarise(list(Runner((RandomPlayer(1), Cheat()), Conditions(4, 1), None).play()), False)
    assert (
        results.games == 0 and len(results.abandoned) == 4 and "second player made an illegal" in results.abandoned[0]
    )


@pytest.mark.parametrize("accident", ["SIGKILL", "SIGSTOP"])
@posix_only
def test_a_gnubg_that_dies_or_hangs_is_restarted(accident):
    with GnubgPool(2, LEVELS["expert"].commands(False), timeout=2) as pool:
        pids = pool.pids
        os.kill(pids[0], signal.Signals[accident])
        contests = list(Runner((RandomPlayer(1), GnubgPlayer(pool)), Conditions(2, 1), None).play())
        assert pool.restarts >= 1 and summarise(contests, False).games == 2
        pids += pool.pids
    assert not any(map(is_running, pids))


@posix_only
def test_a_gnubg_that_keeps_dying_gives_no_wins(tmp_path, monkeypatch):
    wrapper = tmp_path / "gnubg"
    wrapper.write_text(
        "#!/bin/sh\nprintf '@@>'\nwhile read line; do case $line in hint*) exit;; esac; printf '@@>'; done\n"
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("BARPOINT_GNUBG", str(wrapper))
    result = run("match", "--plies", 0, "--games", 2, "--json")
    figures = json.loads(result.stdout)
    assert (result.exit_code, figures["games"], figures["win_rate"]) == (1, 0, None)
    assert figures["abandoned"] == ["gnubg exited unexpectedly"] * 2


def test_a_missing_gnubg_gets_the_install_command(monkeypatch):
    monkeypatch.setenv("BARPOINT_GNUBG", "/no/such/gnubg")
    result = run("match")
    assert result.exit_code == 1 and ("apt-get install gnubg" in result.stderr) != IS_WINDOWS


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@posix_only
def test_no_child_outlives_the_run(ending):
    with started("match", "--plies", 0, "--games", 100_000, "--json") as process:
        wait_until(lambda: len(children_of(process.pid)) >= 16)
        children = children_of(process.pid)
        process.send_signal(signal.Signals[ending])
        process.wait(30)
        wait_until(lambda: not any(map(is_running, children)), 20)


@posix_only
def test_ctrl_c_just_as_gnubg_is_forked_is_not_lost():
    script = (
        "import os, signal; from barpoint.bench.players.gnubg import Gnubg\n"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))\n"
        "try: Gnubg()\n"
        "except KeyboardInterrupt: print('heard')"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "heard\n"


def test_an_interrupted_run_reports_the_games_it_finished(monkeypatch):
    play = Runner.play

    def interrupted(runner, at_once):
        contests = play(runner, at_once)
        yield from (next(contests) for _ in range(5))
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "play", interrupted)
    result = run("match", "--plies", 0, "--games", 20, "--opponent", "random", "--json")
    figures = json.loads(result.stdout)
    assert (result.exit_code, figures["games"], figures["interrupted"]) == (130, 5, True)


def test_bench_decisions_scores_choices_against_the_labels(tmp_path):
    rows = [
        {"id": f"{START}:cIkFAAAAAAAE", "plays": {"sGfwATDgc/ABMA": 0.1, "4HPiASjgc/ABMA": 0.3}},
        {"id": f"{START}:cAkAAAAAAAAE", "no_double": 0.5, "take": 1.3, "drop": 1.0},
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [result] = run_json("bench", "decisions", path, "--plies", 0, "--engine", "both")
    for name in ("barpoint", "gnubg"):
        # The missed double loses 0.5 and the wrong take 0.3.
        assert (result[name]["checker"]["pr"], result[name]["cube"]["pr"]) == pytest.approx((100, 200))
    path.write_text('{"id": "nonsense"}')
    assert "line 1 is not a labelled decision" in run("bench", "decisions", path).stderr


def test_bench_speed_times_both_programs():
    [result] = run_json("bench", "speed", "--positions", 20, "--only", "kernels", "--only", "round-trip")
    assert sum(timing["ratio"] is not None for timing in result["timings"]) == 4
    assert result["gnubg"]["version"] == result["versions"]["gnubg"] != "unknown"


def test_a_run_still_shows_its_results_once_the_weights_have_changed(tmp_path):
    shutil.copy(FIXTURES / "format-2.safetensors", weights := tmp_path / "weights")
    arguments = ["match", "--resume", progress := tmp_path / "run"]
    results = run_json(
        *arguments, "--plies", 0, "--weights", weights, "--opponent", "random", "--games", 4, "--no-luck"
    )
    before = progress.read_bytes()
    shutil.copy(FIXTURES / "format-3.safetensors", weights)
    assert run_json(*arguments) == results
    longer = run(*arguments, "--games", 8, "--json")
    assert longer.exit_code == 1 and "cannot go on" in longer.stderr and json.loads(longer.stdout)["games"] == 4
    assert progress.read_bytes() == before

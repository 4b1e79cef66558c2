import json
import re
from collections import Counter

import numpy as np
import pytest
from support import RACE, START, position_with, run, run_json

from barpoint.analysis.rollout import Rollout
from barpoint.engine.rules.dice import ROLL_CHANCES
from barpoint.engine.search.trials import stratified_rolls
from barpoint.protocol.ids.xgid import xgid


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
        f"set gnubgid {board}:cAkAAAAAAAAE", "set rollout trials 144", "set rollout cubeful off", "set rollout seed 1"
    )
    gnubg.ask("set rollout chequerplay plies 0", "set rollout cubedecision plies 0", "set output digits 4")
    output = gnubg.ask("rollout")
    equity, error = (float(number) for number in re.findall(r"CL +([-+\d.]+)", output)[-2:])
    ours = rolled_out(board, "--cubeless", "--trials", 216)
    # Besides chance, each engine plays its trials with mistakes of its own.
    assert ours["equity"] == pytest.approx(equity, abs=0.006 + 3 * np.hypot(error, ours["standard_error"]))
    assert ours["standard_error"] < 0.02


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
        running = original(*arguments)
        yield from (next(running) for _ in range(blocks))
        raise KeyboardInterrupt

    monkeypatch.setattr(Rollout, "run", interrupted)
    result = run("rollout", RACE, "--workers", 1, "--json")
    assert (result.exit_code, json.loads(result.stdout)["trials"]) == (130, 108 * blocks)
    assert "Interrupted" in run("rollout", RACE, "--workers", 1).stdout

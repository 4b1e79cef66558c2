import re

import numpy as np
import pytest
from support import position_with

from barpoint.engine.evaluation import bearoff
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.training.bearoff_tables import write_tables


def random_bearoffs(count, fewest, most):
    rng = np.random.default_rng(7)

    def home():
        points, counts = np.unique(rng.integers(1, 7, rng.integers(fewest, most + 1)), return_counts=True)
        return dict(zip(points.tolist(), counts.tolist(), strict=True))

    return [position_with(home(), home()) for _ in range(count)]


def test_the_shipped_tables_are_what_the_code_builds(tmp_path):
    write_tables(tmp_path / "built.npz")
    with np.load(tmp_path / "built.npz") as built, np.load(bearoff.BEAROFF_TABLES) as shipped:
        # Plays with the same mean can be picked either way, which shifts a distribution a little.
        for name, slack in (("all_off", 300), ("first_off", 300), ("two_sided", 1)):
            difference = np.abs(built[name].astype(int) - shipped[name])
            assert difference.max() <= slack and difference.mean() < 0.1


def test_one_sided_chances_agree_with_gnubg(engine, gnubg):
    gnubg.ask("set evaluation cubedecision evaluation plies 0", "set output digits 5")
    gammonish = [position_with({2: 3, 1: 2}, {6: 10, 5: 5}), position_with({6: 15}, {1: 3})]
    for position in random_bearoffs(60, 7, 15) + gammonish:
        reply = gnubg.ask(f"set gnubgid {gnubg_id(position)}", "eval")
        theirs = list(map(float, re.search(r"static:(.*)", reply)[1].split()[:5]))
        assert list(engine.hint(position, 0).probabilities) == pytest.approx(theirs, abs=5e-4)


def test_two_sided_cubeful_equities_agree_with_gnubg(engine, gnubg):
    gnubg.ask("set evaluation cubedecision evaluation plies 0", "set output digits 5", "set beavers 0")
    for position in random_bearoffs(60, 2, 6):
        # gnubg's 0-ply figures are approximate; one ply on, it reads its table.
        gnubg.ask("set evaluation cubedecision evaluation plies 1")
        reply = gnubg.ask(f"set gnubgid {gnubg_id(position)}", "hint")
        theirs = [float(re.search(rf"\d\. {label} +(\S+)", reply)[1]) for label in ("No double", "Double, take")]
        action = engine.hint(position, 0).cube
        assert [action.no_double, action.double_take] == pytest.approx(theirs, abs=3e-4)

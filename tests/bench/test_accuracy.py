import json

import pytest
from support import ROOT, START, run, run_json

from barpoint.api import position_id, read_position


def test_the_shipped_weights_have_no_gross_blind_spot():
    kinds = ["--kind", "snakes", "--kind", "scattered", "--kind", "random-races"]
    [report] = run_json("bench", "consistency", *kinds, "--positions", 3, "--trials", 24, "--workers", 1)
    distances = {kind: figures["distance"] for kind, figures in report["kinds"].items()}
    assert distances["snakes"] < 0.1 and distances["scattered"] < 0.08 and distances["random-races"] < 0.005
    assert report["won_races"]["least_win"] > 0.995


def test_an_unknown_kind_is_refused():
    assert "the kinds are ordinary" in run("bench", "consistency", "--kind", "ladders").stderr


def test_values_are_compared_from_the_right_side(tmp_path, engine):
    play = engine.hint(read_position(f"{START} 31"), 1).plays[0]
    rows = [
        {"id": f"{START} 31", "plays": {position_id(play.board): play.equity + 0.1}},
        {"id": START, "equity": engine.hint(read_position(START), 1).equity - 0.3},
    ]
    (path := tmp_path / "values.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert run_json("bench", "values", path, "--plies", 1)[0]["mean_error"] == pytest.approx(0.2, abs=0.002)
    path.write_text(json.dumps({"id": f"{START} 31", "plays": {START: 0}}))
    assert "line 1 is not a labelled decision: no legal play" in run("bench", "values", path).stderr


def test_efforts_are_rated_and_plotted_beside_gnubg(tmp_path):
    settings = ["--effort", "0-ply", "--effort", "quick", "--effort", "2-ply", "--gnubg-plies", 0, "--sample", 250]
    file, plot = ROOT / "benchmarks/decisions.jsonl", tmp_path / "efforts.png"
    [report] = run_json("bench", "efforts", file, *settings, "--plot", plot)
    bare, quick, two_ply, gnubg = (entry["pr"] for entry in report["entries"])
    assert two_ply < 0.55 and quick < 0.7 and bare < 1.0 and 1.9 < gnubg < 2.2
    # `quick` is to win back a good part of what 2-ply gains.
    assert bare - quick > (bare - two_ply) / 3
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_skill_plays_at_about_its_rating():
    [report] = run_json("bench", "skills", 12, "--games", 16, "--plies", 1, "--workers", 1)
    assert report["skills"][0]["pr"] == pytest.approx(12, rel=0.3)

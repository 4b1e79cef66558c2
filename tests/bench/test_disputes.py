import json

import numpy as np
import pytest
from support import START, run, run_json

from barpoint.bench.measures.disputes import Dispute, Referee
from barpoint.engine.evaluation.weights import Weights
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import find_play
from barpoint.training.growth import fit_to_recipe
from barpoint.training.recipe import load_recipe
from barpoint.training.run_folder import save_weights


@pytest.mark.parametrize("match_id", ["cIkFAAAAAAAE", "MIHlAAAAAAAE"])
def test_the_referee_credits_the_better_play_to_whoever_made_it(match_id):
    position = read_position(f"{START}:{match_id}")
    good, bad = (find_play(position.board, (3, 1), play)[0] for play in ("8/5 6/5", "6/2"))
    with Referee(trials=18, truncate=2) as referee:
        gain = referee.gain(Dispute(position, good, bad), seed=1)
        assert 0.25 < gain < 0.6
        assert referee.gain(Dispute(position, bad, good), seed=1) == pytest.approx(-gain)
        assert referee.gain(Dispute(position, good, bad), seed=2) != gain


def test_an_untrained_network_loses_its_disputes(tmp_path):
    rows = [{"id": f"{START}:cAkAAAAAAAAE {dice}", "plays": {START: 0}} for dice in (31, 42, 61, 66, 33)]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    untrained = Weights(fit_to_recipe({}, load_recipe("baseline"), np.random.default_rng(1)))
    save_weights(untrained, weights := tmp_path / "untrained.safetensors")
    arguments = ["bench", "disputes", path, "--plies", 0, "--trials", 8, "--truncate", 2]
    [result] = run_json(*arguments, "--weights", weights)
    assert result["lost"] == result["disputes"] >= 4 and result["gain_interval"][1] < 0
    assert "disagree on 0 of the plays" in run(*arguments).stderr

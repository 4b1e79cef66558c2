import math
from dataclasses import replace

import numpy as np
import pytest
from support import START, run, run_json

from barpoint.engine.evaluation.error_model import SURPRISE_CHANCES, ErrorModel
from barpoint.engine.evaluation.weights import load_weights
from barpoint.engine.search.confidence import CubeRules, odds_of_cube, odds_of_play
from barpoint.engine.search.posterior import Measurement, Posterior, Uncertainty, measurement_from_trials
from barpoint.training.calibration import Evidence, fit_error_model


def uncertainty(count=2, model=ErrorModel()):  # noqa: B008
    return Uncertainty((0.02,) * count, (0.0,) * count, True, model)


def measurement(equities, rolls, **others):
    return Measurement(np.arange(len(equities)), np.array(equities, float)[:, None], rolls, **others)


def made_up_choices(model, count):
    """True equities, with opinions whose errors are drawn as the model says that they are."""
    rng, rolls = np.random.default_rng(1), np.array([2, 3, 7, math.inf])
    for _ in range(count):
        signs = Uncertainty(tuple(rng.uniform(0.005, 0.04, 2)), tuple(rng.normal(0, 0.01, 2)), True, model)
        by_alternatives = model.between_alternatives(np.array(signs.estimates), np.array(signs.drifts), True)
        covariance = np.kron(model.between_depths(rolls, np.zeros(4)), by_alternatives)
        scale = rng.choice(model.surprise_scales, p=SURPRISE_CHANCES)
        truth = rng.normal(0, 0.04, 2)
        heard = truth + scale * rng.multivariate_normal(np.zeros(8), covariance).reshape(4, 2)
        yield truth, Evidence(list(map(measurement, heard, rolls)), signs)


def test_confidence_is_the_share_of_draws_in_which_the_choice_is_best():
    truths = np.array([0.3, 0.2]) + np.random.default_rng(1).normal(0, 0.1 / 2**0.5, (5000, 2))
    assert odds_of_play(0, truths).confidence == pytest.approx(0.841, abs=0.02)
    assert odds_of_play(1, truths).confidence == pytest.approx(0.159, abs=0.02)
    equities, rules = np.array([0.1, 0.9]), CubeRules(math.inf, False, False)
    truths = equities + np.random.default_rng(1).normal(0, 0.1, (5000, 2))
    assert odds_of_cube(True, rules, equities, truths).confidence == pytest.approx(0.841, abs=0.02)


def test_a_stated_confidence_is_right_that_often_where_the_model_holds():
    stated, right = [], []
    for truth, (measurements, signs) in made_up_choices(ErrorModel(own_by_estimate=0.8), 600):
        posterior = Posterior(measurements[:2], signs)
        chosen = int(posterior.figures[:, 0].argmax())
        stated.append(odds_of_play(chosen, posterior.draws()).confidence)
        right.append(truth[chosen] >= truth.max() - 0.0005)
    in_doubt = np.less(stated, 0.97)
    assert in_doubt.sum() > 200
    assert np.compress(in_doubt, right).mean() == pytest.approx(np.compress(in_doubt, stated).mean(), abs=0.05)


def test_a_deeper_opinion_counts_for_more_and_unseen_options_move_with_the_rest():
    first = measurement([0.10, 0.09, 0.0], rolls=2)
    figures = Posterior([first, measurement([0.12, 0.13], rolls=7)], uncertainty(3)).figures[:, 0]
    assert figures[1] > figures[0] > 0.11 and 0.01 < figures[2] < 0.03
    noisy = Posterior([first, measurement([0.12, 0.13], rolls=7, dice_covariance=np.eye(2))], uncertainty(3)).figures[
        :, 0
    ]
    assert noisy == pytest.approx([0.10, 0.09, 0.0], abs=1e-3)


def test_opinions_that_disagree_leave_more_doubt():
    calm, surprised = (
        Posterior([measurement([0, 0], 2), measurement([0, gap], 3)], uncertainty()).draws() for gap in (0, 0.1)
    )
    assert np.diff(surprised).std() > 2 * np.diff(calm).std()


def test_an_option_that_was_dropped_is_compared_on_the_dice_that_it_had():
    luck = np.random.default_rng(1).normal(size=(72, 1))
    found = measurement_from_trials([luck, luck - 0.1, luck[:36] - 0.2, luck[:0]], truncate=7, plies=0)
    assert found.alternatives.tolist() == [0, 1, 2]
    assert found.figures[:, 0] == pytest.approx(luck.mean() - np.array([0, 0.1, 0.2]))


def test_the_fit_finds_the_model_that_made_the_errors():
    true = replace(ErrorModel(), own_by_estimate=0.7, shared_by_estimate=1.3)
    fitted = fit_error_model([evidence for _, evidence in made_up_choices(true, 60)])
    assert (fitted.own_by_estimate, fitted.shared_by_estimate) == pytest.approx((0.7, 1.3), rel=0.3)


def test_calibrate_stores_the_model_that_confidence_comes_from(tmp_path, engine):
    arguments = ["calibrate", out := tmp_path / "weights.safetensors", "--choices", 4, "--trials", 12, "--workers", 1]
    assert "own_by_estimate" in run(*arguments).stdout and "would be lost" in run(*arguments).stderr
    calibrated = load_weights(out)
    assert calibrated.fingerprint == engine.weights.fingerprint
    assert calibrated.error_model not in (None, engine.weights.error_model)
    rollout = ["rollout", START, 43, "--trials", 8, "--truncate", 1, "--workers", 1]
    [before], [after] = run_json(*rollout), run_json(*rollout, "--weights", out)
    assert before["plays"] == after["plays"] and before["confidence"] != after["confidence"]


def test_the_shipped_weights_are_calibrated(engine):
    assert engine.weights.error_model not in (None, ErrorModel())

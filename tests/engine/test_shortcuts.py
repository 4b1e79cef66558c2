"""The policy, the small network and the filters save time, and must not change the answer."""

from dataclasses import replace

import numpy as np
import pytest
from support import FIXTURES, START, run_json

from barpoint.bench.measures.shortcuts import hard_positions, ordinary_positions, shortfalls
from barpoint.engine.effort import Filter, Pruning, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLLS
from barpoint.engine.search.leaves import Valuation
from barpoint.engine.search.roll_samples import RollSample, first_rolls, varied_rolls
from barpoint.protocol.ids.pasted import read_position

# The policy favours a play of 52 that is more than a point worse than the best.
BEAR_IN = read_position("220jIAB/t4ABAA:UQmgAAAACAAE")


@pytest.mark.parametrize("effort", ["1-ply", "2-ply", "3-ply", "deep"])
def test_a_bear_in_that_turns_on_one_reply_is_a_pass(engine, effort):
    # XG's rollout says 1.09, and gnubg 1.12.
    assert engine.hint(BEAR_IN, effort=effort).cube.double_take == pytest.approx(1.1, abs=0.06)


def test_one_ply_is_the_mean_of_the_21_rolls(engine):
    for position in [BEAR_IN, *hard_positions(engine, 6, seed=2)]:
        rolled = [replace(position, dice=tuple(dice)) for dice in ROLLS.tolist()]
        mean = EXACT_ROLL_CHANCES @ [hint.equity for hint in engine.hints(rolled, 0, cubeless=True)]
        assert engine.hint(replace(position, dice=None), 1, cubeless=True).equity == pytest.approx(mean, abs=0.003)


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("XGID=-CBBBBBb-b--------Babcbba-:0:0:1:45:3:2:0:5:10", "18/14 6/1"),
        ("XGID=--AaCCBBBB--------bcbabbb-:0:0:1:52:0:0:3:0:10", "7/5 7/2"),
        ("XGID=-ABBBBA-A------A----c-cAB-:1:1:1:61:0:0:3:0:10", "24/23 15/9"),
    ],
)
def test_the_pipe_finds_a_play_that_the_bare_network_misjudges(text, best):
    for [reply] in (run_json("hint", stdin=text), run_json("hint", text)):
        assert reply["plays"][0]["move"] == best


def test_no_play_that_was_left_out_looks_better_than_the_best(engine):
    for hint in engine.hints(hard_positions(engine, 25, seed=3)):
        searched = [play for play in hint.plays if play.plies == 2]
        assert len(searched) >= at_plies(2).filters[-1].most or all(p.equity < hint.equity + 1e-4 for p in hint.plays)


def test_the_default_loses_little_against_full_width_where_careless_settings_lose_much(engine):
    careless = replace(at_plies(2), filters=(None, Filter(1, 0)), pruning=Pruning(1, 1, 0, np.inf))
    usual, bad = shortfalls(engine, hard_positions(engine, 8, seed=1), [at_plies(2), careless])
    assert usual.choices.large == 0 and usual.rating.value < 0.5 < bad.rating.value
    assert usual.equity_error.value < 0.008 < bad.equity_error.value
    assert usual.by_ply[0].mean.value < 0.001 < bad.by_ply[0].mean.value


def test_a_player_settles_most_no_doubles_at_0_ply_and_acts_as_after_the_full_search(engine):
    rolled = [position for kind in ("ordinary", "containment") for position in ordinary_positions(engine, 30, 4, kind)]
    asked = [replace(position, dice=None, cube=1, cube_owner=None) for position in rolled]
    searched, settled = (engine.hints(asked, effort=effort) for effort in (at_plies(2), at_plies(2).choosing()))
    plain = [full.cube for full, early in zip(searched, settled, strict=True) if not early.plies]
    assert len(asked) / 3 < len(plain) < len(asked)
    assert all(cube.no_double > cube.doubled + 0.1 for cube in plain)


def test_a_double_that_has_been_made_is_always_searched(engine):
    assert engine.hint(replace(read_position(START), doubled=True), effort="quick").plies == 1


def test_the_command_reports_each_effort_on_both_kinds():
    [report] = run_json("bench", "shortcuts", "--effort", "0-ply", "--effort", "1-ply", "--positions", 6)
    found = {(entry["kind"], entry["effort"]): entry for entry in report["entries"]}
    assert found.keys() == {(kind, effort) for kind in ("ordinary", "hard") for effort in ("0-ply", "1-ply")}
    assert found["hard", "0-ply"]["pr"] == 0 and 0 <= found["hard", "1-ply"]["replies"]["loss"] < 0.002


@pytest.mark.parametrize("left_out", [{"small_value"}, {"policy", "race_policy"}])
def test_weights_that_lack_a_network_get_the_same_search(engine, positions, left_out):
    fewer = Engine(Weights({role: each for role, each in engine.weights.networks.items() if role not in left_out}))
    asked = [replace(position, dice=None) for position in positions[:8]]
    for with_all, without in zip(*(each.hints(asked, cubeless=True) for each in (engine, fewer)), strict=True):
        assert without.equity == pytest.approx(with_all.equity, abs=0.012)


def test_weights_of_an_older_format_get_every_effort():
    older = Engine(FIXTURES / "format-2.safetensors")
    for effort in ("quick", "1-ply", "2-ply"):
        assert np.isfinite(older.hint(replace(BEAR_IN, dice=(6, 5)), effort=effort).equity)


def test_a_sample_of_rolls_corrects_the_others_but_never_past_the_extremes():
    values = np.linspace(0, 1, ROLL_COUNT)[:, None]
    chances, sample = np.full((ROLL_COUNT, 6), 1 / 6), first_rolls(np.array([4]))

    def look_closer(rolls):
        return Valuation(chances[rolls[0]], values[rolls[0]] + 0.01)

    moved = RollSample(Valuation(chances, values), look_closer, sample, half_trusted=0).corrected().values
    assert moved[:-1] == pytest.approx(values[:-1] + 0.01) and moved[-1] == 1
    halfway = RollSample(Valuation(chances, values), look_closer, sample, half_trusted=4).corrected().values
    assert halfway[:-1] == pytest.approx((values + np.where(sample.T, 0.01, 0.005))[:-1])


def test_a_play_is_worth_the_same_whether_it_is_searched_in_stages_or_at_once(engine):
    positions, staged = hard_positions(engine, 10, seed=5), at_plies(2)
    at_once = replace(staged, filters=(None, staged.filters[-1]._replace(in_stages=False)))
    hints = engine.hints(positions, effort=staged)
    searched = [{play.board: play.equity for play in hint.plays if play.plies == 2} for hint in hints]
    assert any(play.plies == 1 for hint in hints for play in hint.plays)
    for equities, again in zip(searched, engine.hints(positions, effort=at_once, named=searched), strict=True):
        assert equities == {play.board: play.equity for play in again.plays if play.board in equities}


def test_the_same_reply_to_rival_plays_gets_the_same_sample():
    rivals = np.array([read_position(text).points for text in ("sGfwATDgc/ABMA", "4HPwATDgc/ABMA")])
    rivals[0] = np.where(rivals[1] < 0, rivals[1], np.roll(rivals[1].clip(min=0), 1))
    first, second = varied_rolls(rivals, np.array([5, 5]))
    assert first.sum() == 5 and (first == second).all()


@pytest.mark.parametrize("top", [1, 5])
def test_a_short_list_at_0_ply_has_the_best_of_all_plays_for_a_fraction_of_the_boards(engine, positions, top):
    doubles = [replace(position, dice=(die, die)) for position in positions[::8] for die in (1, 2)]
    whole, hurried = engine.hints(doubles, 0), Engine(engine.weights)
    losses = [each.equity - short.equity for each, short in zip(whole, hurried.hints(doubles, 0, top), strict=True)]
    assert max(losses) < 0.005 and hurried.boards_evaluated["small_value"] < sum(len(each.plays) for each in whole) / 2

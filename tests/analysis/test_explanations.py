import json
import re
from dataclasses import replace

import pytest
from support import RACE, START, cramped_positions, position_with, run, run_json

from barpoint import api
from barpoint.analysis.explanations.board_counts import count_board
from barpoint.analysis.explanations.explaining import explain
from barpoint.analysis.explanations.next_turn import NextTurn
from barpoint.engine.rules import events
from barpoint.engine.rules.board import flip, make_board
from barpoint.engine.rules.dice import ROLL_DICE
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import results_of

ALL_36 = [(max(first, second), min(first, second)) for first in range(1, 7) for second in range(1, 7)]


def mean_difference(explanation):
    by_dice = {roll.dice: roll.difference for roll in explanation.rolls}
    return sum(by_dice[dice] for dice in ALL_36) / 36


def explained(engine, position, play=None, **settings):
    named = results_of(position, [play] if play else [])
    return explain(engine, engine.hint(position, named=named, **settings), named)


@pytest.fixture(scope="module")
def mistakes(engine, positions):
    """Each with its hint, in which the worst of five plays was named."""
    bear_offs = [
        position_with({6: 1, 4: 1, 2: 1}, {5: 2, 1: 1}, dice=(4, 1)),
        position_with({3: 1, 1: 1}, {2: 2}, dice=(3, 1), match_length=5, score=(2, 1)),
    ]
    post_crawford = [replace(each, match_length=5, score=(4, 2), cube=1, cube_owner=None) for each in positions[:6]]
    with_beavers = [replace(each, beavers=True, jacoby=True) for each in cramped_positions(12, 3)]
    chosen = [*positions[::22], *bear_offs, *post_crawford, *with_beavers]
    named = [[hint.plays[-1].board] if hint.plays else [] for hint in engine.hints(chosen, plies=0, top=5)]
    found = zip(engine.hints(chosen, named=named), named, strict=True)
    return [(hint, explain(engine, hint, boards), boards[0]) for hint, boards in found if len(hint.plays) > 1]


def test_the_rolls_add_up_to_the_loss_in_the_hint(mistakes):
    for hint, explanation, board in mistakes:
        if (other := next(play for play in hint.plays if play.board == board)) is not hint.plays[0]:
            assert explanation.loss == hint.equity - other.equity
        assert mean_difference(explanation) == pytest.approx(explanation.loss, abs=2e-4)
    assert {answer for _, explanation, _ in mistakes for answer in explanation.answers} >= {None, "take", "pass"}


def test_a_double_is_told_where_the_opponents_own_hint_has_one(engine, mistakes):
    going_on = [(events.play(hint.position, hint.plays[0].board), each) for hint, each, _ in mistakes]
    going_on = [(played.after, each) for played, each in going_on if not played.result]
    for hint, (_, explanation) in zip(engine.hints([after for after, _ in going_on]), going_on, strict=True):
        doubles = bool(hint.cube and hint.cube.double)
        assert (explanation.answers[0] is not None) == doubles
        if "the opponent has a double" in explanation.text:
            assert explanation.answers[1] and not explanation.answers[0]


def test_the_figures_in_the_text_are_those_of_the_board_and_the_replies(mistakes):
    claims = 0
    for _, explanation, _ in mistakes:
        if explanation.loss < 0:
            continue
        if found := re.search(r"leaves (\d+) shots?.*?, where [^,]*? leaves (\w+)\.", explanation.text):
            own, other = (counts.outside_shots for counts in explanation.boards)
            assert found.groups() == (str(other), str(own or "none"))
            claims += 1
        found = re.search(r"The opponent then hits with (\d+) rolls?, against (\d+)", explanation.text)
        if found and not any(explanation.answers):
            hits = {
                roll.dice: [any(hop.hits for hop in hops_of(each.path)) for each in roll.plays]
                for roll in explanation.rolls
            }
            assert list(map(int, found.groups())) == [sum(hits[dice][at] for dice in ALL_36) for at in (0, 1)]
            claims += 1
    assert claims >= 3


def test_without_a_cube_wins_and_gammons_are_all_of_the_loss(engine, positions):
    for position in [each for each in positions if each.match_length][::60] + positions[:4]:
        if parts := explained(engine, position, cubeless=True).parts:
            assert parts.cube == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(("match_id", "play"), [("MIHyAFAAKAAA", "22/13"), ("MIHyAGAAKAAA", "9/5 7/2")])
def test_gammons_keep_their_price_where_the_double_that_the_score_calls_for_does_not_come(engine, match_id, play):
    explanation = explained(engine, read_position(f"b24AAMDubgKAAA:{match_id}"), play)
    assert abs(explanation.parts.cube) < 0.1 and abs(explanation.parts.gammons_lost) > 0.01
    assert "cost nothing" not in explanation.text and "home point" not in explanation.text


def test_a_game_that_is_lost_is_not_called_a_take(engine):
    text = explained(engine, read_position("AQAARAAAAAAAAA:cAkAAAAAAAAE")).text
    assert f"{7 / 36:.0%} lose the game" in text and "no two-roll sequence gives the opponent a take" in text


def test_gammons_count_for_nothing_at_double_match_point(engine):
    explanation = explained(engine, replace(read_position(f"{START} 31"), match_length=1), "24/20")
    assert explanation.parts.wins == pytest.approx(explanation.loss, abs=1e-4) and "gammon" not in explanation.text


@pytest.mark.parametrize(("distance", "shots"), [(1, 11), (2, 12), (4, 15), (6, 17), (7, 6), (11, 2), (13, 0), (20, 1)])
def test_shots_are_those_of_the_books(distance, shots):
    board = make_board({1 + distance: 1}, {24: 1})
    assert count_board(board, board).shots == shots


def test_shots_are_counted_as_by_trying_every_roll(positions):
    for position in positions[::15] + cramped_positions(40, 1):
        hitting = sum(
            any(hop.hits for path in legal_results(position.board, dice).values() for hop in hops_of(path))
            for dice in ALL_36
        )
        assert count_board(flip(position.points), flip(position.points)).shots == hitting


def test_rolls_that_must_leave_a_blot_are_counted():
    # Only doubles move two checkers together, and that does not matter once they are past the opponent.
    for opposing, rolls in (({24: 2}, 30), ({5: 2}, 0)):
        assert NextTurn(make_board({13: 2}, opposing)[None].repeat(21, axis=0)).blotting() == pytest.approx(rolls)


def test_close_and_forced_plays_are_not_given_reasons(engine):
    decided = explained(engine, position_with({6: 5, 5: 5}, {1: 1}, dice=(2, 1), cube=2, cube_owner=1))
    assert len(decided.paragraphs) == 1 and "It is close" in decided.text and len(decided.rolls) == 21
    forced = explained(engine, position_with({6: 1}, {1: 1}, dice=(6, 6)))
    assert (forced.text, forced.against, forced.rolls) == ("6/off is the only legal play.", None, ())


@pytest.mark.parametrize(
    "settings", [{"plies": 0, "top": 1}, {"plies": 2, "top": 1}, {"effort": "quick"}, {"plies": 3}]
)
def test_at_any_effort_the_rolls_are_those_of_2_plies(engine, settings):
    position = read_position(f"{START} 42")
    explanation = explained(engine, position, **settings)
    plays = engine.hint(position, named=(named := results_of(position, [explanation.play, explanation.against]))).plays
    first, second = (next(play.equity for play in plays if play.board == board) for board in named)
    assert mean_difference(explanation) == pytest.approx(first - second, abs=1e-5)


def test_it_says_why_its_figures_are_not_the_lists(engine):
    hint = engine.hint(read_position(f"{START} 31"))
    shallow = explain(engine, hint, [hint.plays[-1].board])
    assert shallow.beside_the_list[-1].startswith(f"The list has {shallow.against} only at 0-ply.")
    assert not explained(engine, hint.position, shallow.against).caveat


def test_a_last_roll_has_the_take_point_and_window_of_the_books(engine):
    explanation = explained(engine, position_with({5: 1, 2: 1}, {1: 1}))
    assert (explanation.play, explanation.against) == ("double", "no double")
    assert explanation.points.window == pytest.approx((0.5, 0.75), abs=1e-3)
    # 19 of the 36 rolls bear off both checkers, and after the others the game is lost.
    losers = {roll.dice: len(roll.market_losers) for roll in explanation.rolls}
    assert sum(losers[dice] == 21 for dice in ALL_36) == 19 and set(losers.values()) == {0, 21}
    assert f"{19 / 36:.0%} of two-roll sequences lose your market" in explanation.text


def test_a_long_race_has_about_the_take_point_of_the_books(engine):
    points = explained(engine, read_position(RACE)).points
    assert 0.205 < points.take_point < 0.23 and points.dead_take_point == pytest.approx(0.25, abs=0.002)


def test_the_take_point_agrees_with_the_answer_and_the_rolls_add_up(engine, positions):
    unrolled = [replace(each, dice=None) for each in positions if each.may_double]
    close = [hint.position for hint in engine.hints(unrolled, plies=0) if hint.cube and 0.5 < hint.cube.double_take < 2]
    chosen = [replace(each, doubled=at % 2 == 1) for at, each in enumerate(close[:12])]
    for hint in engine.hints(chosen):
        explanation = explain(engine, hint)
        assert (1 - hint.probabilities.win >= explanation.points.take_point) == hint.cube.take
        assert mean_difference(explanation) == pytest.approx(explanation.loss, abs=2e-4)
    assert len(chosen) == 12


def test_market_losers_are_passes_when_played_out(engine):
    position = read_position(RACE)
    roll = next(each for each in explained(engine, position).rolls if 3 < len(each.market_losers) < 18)
    played = roll.plays[explained(engine, position).play == "double"]
    after = events.play(played.position, played.board).after
    replies = engine.hints([replace(after, dice=dice) for dice in ROLL_DICE], plies=0)
    later = engine.hints([events.play(hint.position, hint.plays[0].board).after for hint in replies], plies=0)
    assert roll.market_losers == tuple(dice for dice, hint in zip(ROLL_DICE, later, strict=True) if not hint.cube.take)


def test_the_command_the_pipe_a_request_and_python_explain_alike():
    [reply] = run_json("hint", START, 31, "--explain", "--play", "24/20")
    explanation = reply["explanation"]
    assert (explanation["play"], explanation["against"]) == ("8/5 6/5", "24/20")
    assert explanation["loss"] == next(play["loss"] for play in reply["plays"] if "loss" in play)
    assert explanation["text"] in " ".join(run("hint", START, 31, "--explain", "--play", "24/20").stdout.split())
    request = {"position": f"{START} 31", "play": "24/20", "explain": True}
    assert run_json("hint", stdin=json.dumps(request))[0]["explanation"] == explanation
    assert json.loads(json.dumps(api.explanation_object(api.Engine().explain(f"{START} 31", "24/20")))) == explanation

    lines = "\n".join(
        [f"{START} 31", RACE, json.dumps({"position": RACE}), json.dumps({"position": RACE, "explain": False})]
    )
    rolled, cube, inherited, declined = run_json("hint", "--explain", stdin=lines)
    assert rolled["explanation"] == run_json("hint", START, 31, "--explain")[0]["explanation"]
    assert cube["explanation"] == inherited["explanation"] and "explanation" not in declined
    assert run("hint", "--explain", stdin=RACE).stdout.endswith(f" | {cube['explanation']['text']}\n")


@pytest.mark.parametrize(("name", "value"), [("scores", 3), ("skill", 10)])
def test_what_cannot_be_explained_is_refused(name, value):
    assert "an explanation is of" in run("hint", START, 31, "--explain", f"--{name}", value).stderr
    [reply] = run_json("hint", stdin=json.dumps({"position": START, "explain": True, name: value}))
    assert "an explanation is of" in reply["error"]

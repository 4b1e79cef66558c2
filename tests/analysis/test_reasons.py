"""The words of explanations. The better play is given, and the replies are a scripted player's."""

from dataclasses import replace

import pytest
from scripted import scripted_engine
from support import START, position_with

from barpoint.analysis.explanations.explaining import explain
from barpoint.analysis.explanations.names import joined
from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import find_play

EVEN = Probabilities(0.5, 0.15, 0, 0.15, 0)
OPENING = {24: 2, 13: 5, 8: 3, 6: 5}


@pytest.fixture(scope="module")
def engine():
    return scripted_engine()


@pytest.fixture
def told(engine):
    def text(position, best, other, loss=0.1, **gains):
        position = read_position(position) if isinstance(position, str) else position
        gains = gains or {"win": loss / 2}
        chances = EVEN._replace(**{name: getattr(EVEN, name) + gain for name, gain in gains.items()}), EVEN
        plays = []
        for move, equity, each in zip((best, other), (loss, 0), chances, strict=True):
            board, path = find_play(position.board, position.dice, move)
            plays.append(RankedPlay(path, board, equity, 2, each))
        return explain(engine, Hint(position, position.decision, 2, True, loss, chances[0], tuple(plays))).text

    return text


@pytest.mark.parametrize(
    ("own", "opposing", "dice", "best", "other", "reason"),
    [
        (OPENING, OPENING, (3, 1), "8/5 6/5", "13/9", "makes your 5-point. That blocks the opponent's 4s"),
        (OPENING, OPENING, (6, 4), "24/14", "8/2 6/2", "keeps your checkers in play. 8/2 6/2 buries two checkers"),
        (OPENING, {24: 2, 13: 4, 11: 1, 8: 3, 6: 5}, (6, 4), "24/14*", "13/3", "hits, and sets the opponent back 14"),
        ({24: 1, 21: 1, 13: 5, 8: 3, 6: 5}, OPENING, (3, 2), "24/21 13/11", "13/8", "makes the 21-point anchor"),
        ({24: 1, 13: 5, 8: 4, 6: 5}, OPENING, (6, 5), "24/13", "13/8 13/7", "runs your last back checker. You lead"),
        (
            {13: 4, 8: 3, 7: 2, 6: 4, 5: 2}, OPENING, (4, 4), "13/9(4)", "13/5(2)",
            "builds a five-point prime in front of two checkers",
        ),
        (
            {13: 5, 8: 4, 6: 6}, {25: 1, 22: 1, 13: 5, 8: 3, 6: 5}, (5, 2), "13/11 8/3*", "13/6",
            "puts a second checker on the bar",
        ),
        ({6: 2, 5: 2, 2: 2, 1: 2}, {6: 3, 5: 3}, (2, 1), "2/off 1/off", "6/3", "bears off two more checkers"),
        ({9: 1, 8: 1, 6: 5, 5: 5}, {6: 7, 5: 7}, (3, 2), "9/6 8/6", "6/1", "brings your checkers home sooner"),
    ],
)  # fmt: skip
def test_the_reason_leads(told, own, opposing, dice, best, other, reason):
    text = told(position_with(own, opposing, dice=dice), best, other)
    assert text.startswith(f"{best} is better than {other} by 0.100, because it {reason}")


def test_shots_are_named_with_what_makes_them_costly(told):
    position = position_with({13: 5, 8: 3, 6: 7}, {24: 2, 13: 3, 6: 4, 5: 2, 4: 2, 3: 2}, dice=(6, 1))
    text = told(position, "13/6", "13/7 6/5")
    assert (
        "because it is safer. 13/7 6/5 leaves " in text
        and "at your bar point and 5-point, where 13/6 leaves none" in text
    )
    assert "Being hit is costly here: you lead by 11 pips and the opponent has a four-point board." in text


def test_a_run_to_save_the_gammon_is_counted_and_makes_no_point(told):
    position = "XGID=-EBD--A-A----------a-bddB-:1:1:1:44:0:0:0:5:10"
    text = told(position, "24/8", "24/12 8/4", 0.015, lose_gammon=-0.013)
    assert "because it runs for home to save the gammon" in text and "leaves 22" in text and "8-point" not in text
    crossing = position_with({14: 1, 13: 1, 8: 1, 6: 12}, {2: 3, 1: 2}, dice=(2, 1))
    assert "Count the crossovers to bring all home: it leaves 3, against 5" in told(
        crossing, "14/12 13/12", "6/3", lose_gammon=-0.1
    )


def test_a_close_play_is_called_so_and_no_more(told):
    text = told(f"{START} 63", "24/18 13/10", "24/15", 0.013)
    assert text == "It is close: 24/18 13/10 (which splits) and 24/15 (which runs) are 0.013 apart."


def test_the_score_leads_where_it_carries_the_loss(told):
    position = read_position(f"{START} 64")
    for_the_gammon = {"win": -0.01, "win_gammon": 0.04}
    gammon_go = replace(position, match_length=5, score=(4, 3), crawford=True)
    text = told(gammon_go, "8/2 6/2", "24/14", 0.06, **for_the_gammon)
    assert "because at this score winning a gammon gains 2.0 times what it does for money" in text
    assert "wins more gammons (19.0% against 15.0%), though it wins fewer games" in text
    for elsewhere in (position, replace(position, match_length=1)):
        assert "score" not in told(elsewhere, "8/2 6/2", "24/14", 0.06, win=0.02, win_gammon=0.02)


def test_caution_is_not_given_as_the_reason_for_gammons(told):
    assert "is safer" in told(f"{START} 61", "13/6", "13/7 6/5")
    assert "is safer" not in told(f"{START} 61", "13/6", "13/7 6/5", win_gammon=0.1)


def test_a_cube_action_is_told_by_race_position_and_threats(engine):
    blitz = position_with({13: 4, 8: 3, 6: 2, 5: 2, 4: 2, 3: 2}, {25: 1, 23: 1, 13: 5, 8: 3, 6: 5})
    text = explain(engine, engine.hint(blitz)).text
    assert "Race: you lead 112 to 167." in text and "Threats: " in text and "window" not in text
    assert "the opponent has one checker on the bar against a four-point board" in text
    answer = explain(engine, engine.hint(replace(blitz, doubled=True))).text
    assert answer.startswith("Pass, because") and "Race: you trail 167 to 112." in answer
    assert "you have one checker on the bar against a four-point board" in answer


def test_a_last_roll_is_the_last_chance_to_double(engine):
    text = explain(engine, engine.hint(position_with({5: 1, 2: 1}, {1: 1}))).text
    assert text.startswith("Double, because this is your last chance, and you are the favourite.")
    assert "19 of your rolls" in text and "53% of two-roll sequences lose your market, and 47% lose the game" in text


def test_the_score_leads_where_the_answer_would_differ_for_money(engine):
    # The doubler wins 26 of 36 games, which is a take for money.
    position = position_with({4: 1, 1: 1}, {1: 1}, doubled=True, match_length=5, score=(3, 3))
    position = replace(position, board=position_with({2: 2}, {1: 1}).board)
    text = explain(engine, engine.hint(position)).text
    assert text.startswith("Pass, because of the score. For money you would take, but at 2-away against 2-away")
    assert "need 32% to take, not 25%" in text


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"match_length": 5, "score": (2, 4), "crawford": True}, "Crawford game"),
        ({"cube": 2, "cube_owner": 0}, "The opponent owns the cube"),
        ({"match_length": 5, "score": (0, 3), "cube": 2, "cube_owner": 1}, "The cube is dead"),
        ({"cube_limit": 1}, "without a cube"),
    ],
)
def test_where_there_is_no_double_it_says_why(engine, fields, reason):
    assert reason in explain(engine, engine.hint(position_with(OPENING, OPENING, **fields), plies=0)).text


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ("XGID=---B--------------------a-:1:1:1:00:1:4:0:7:10", "Redouble, because of the score."),
        ("XGID=------B-----------------d-:0:0:1:00:0:0:0:0:10", "Double, because you roll first"),
        ("XGID=----BBA----------------a--:0:0:1:D:3:5:0:7:10", "Take, because you are the favourite."),
    ],
)
def test_the_reason_does_not_contradict_the_figures(engine, position, reason):
    assert explain(engine, engine.hint(read_position(position))).text.startswith(reason)


def test_clauses_share_their_subject():
    assert joined(["you have a", "you have b"]) == "you have a and b"
    assert joined(["you lead", "the opponent has b", "you have c"]) == "you lead and have c, and the opponent has b"

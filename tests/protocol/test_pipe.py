"""The pipe reads and writes in columns; these hold it equal to the one-at-a-time Python interface."""

import json
import random
import string
from dataclasses import replace

import pytest
from support import cramped_positions, run, run_json

from barpoint import api
from barpoint.api import InputError, gnubg_id, hint_object, read_position, write_play, xgid
from barpoint.engine.rules.position import check_score_is_in_table
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.pipe.questions import QuestionReader

STALLED = "XGID=aBBBBBB------------bbbbbbA:0:0:1:31:0:0:0:0:10"


@pytest.fixture(scope="module")
def positions(positions):
    rolled = positions[:200] + cramped_positions(100, seed=5)
    return rolled + [replace(position, dice=None) for position in rolled[::10]]


def damaged(line, rng):
    at = rng.randrange(len(line))
    return line[:at] + rng.choice(string.ascii_letters + string.digits + "+/-:") + line[at + 1 :]


@pytest.mark.parametrize("overrides", [Overrides(), Overrides(away=(2, 5)), Overrides(no_dice=True)])
def test_lines_read_together_as_they_do_alone(positions, overrides):
    rng = random.Random(1)
    clean = [write(position) + dice for position in positions for write in (gnubg_id, xgid) for dice in ("", " 25")]
    extremes = [STALLED, gnubg_id(positions[0])[:14], "A" * 14, "/" * 14, f"XGID=-{'Z' * 25}{STALLED[31:]}"]
    lines = clean + extremes + [damaged(line, rng) for line in clean * 3]

    def alone(line):
        try:
            position = overrides.apply(read_position(line))
            check_score_is_in_table(position)
        except InputError as error:
            return str(error)
        return position

    together = [
        situation if isinstance(situation, str) else replace(situation.position, board=board.tobytes())
        for board, situation in zip(*QuestionReader(overrides, cubeless=False).read(lines), strict=True)
    ]
    assert together == list(map(alone, lines))
    assert 0.2 < sum(isinstance(answer, str) for answer in together) / len(lines) < 0.8


@pytest.mark.parametrize(("plies", "top", "cubeless"), [(0, 5, False), (0, 0, True), (1, 2, False)])
def test_piped_json_is_that_of_the_python_interface(engine, positions, plies, top, cubeless):
    # Until torch is loaded, small jobs are done by NumPy, whose last digit may differ.
    pytest.importorskip("torch")
    options = ["--plies", plies, "--top", top, *["--cubeless"] * cubeless]
    replies = run_json("hint", *options, stdin="\n".join(map(xgid, positions)))
    hints = api.Engine(engine.weights).hints(map(xgid, positions), plies, top, cubeless)
    assert replies == [{"line": line, **hint_object(hint)} for line, hint in enumerate(hints, 1)]
    assert json.dumps(replies[0]) == json.dumps({"line": 1, **hint_object(hints[0])})


def test_piped_text_lists_the_plays_of_the_python_interface(engine, positions):
    rolled = [read_position(gnubg_id(position)) for position in positions if position.dice]
    replies = run("hint", "--plies", 0, "--top", 2, stdin="\n".join(map(gnubg_id, rolled))).stdout.splitlines()
    for reply, hint in zip(replies, engine.hints(rolled, 0, 2), strict=True):
        plays = [f"{write_play(play.path)} {play.equity:+.3f} (0-ply)" for play in hint.plays]
        answer = " | ".join(plays) or f"No legal play {hint.equity:+.3f} (0-ply)"
        assert reply == f"{gnubg_id(hint.position)}  {answer}"

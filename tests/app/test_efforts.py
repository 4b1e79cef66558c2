"""Efforts, skills and named plays, as the commands and dialects offer them."""

import json
import re
from dataclasses import replace
from itertools import islice

import pytest
from support import RACE, START, position_with, run, run_json, shell_script

from barpoint.bench.players.levels import LEVELS
from barpoint.engine.effort import DEEP, DEEPEST, QUICK, at_plies
from barpoint.engine.engine import Engine
from barpoint.protocol.evalcontext import EvalContext, MoveFilter
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.output.hint_text import hint_table
from barpoint.protocol.ubgi import UbgiSession

# Few checkers keep a deep search short.
ENDING = position_with({9: 1, 6: 2, 4: 1}, {8: 1, 5: 2, 3: 1}, dice=(3, 1))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--plies", 1, "--effort", "deep"], "plies 1 and effort deep contradict"),
        (["--plies", 0, "--skill", 10], "contradict"),
        (["--effort", "deeper"], "the efforts are 0-ply"),
        (["--skill", 31], "from 2 to 30"),
        (["--skill", "nan"], "from 2 to 30"),
        (["--skill", 10, "--play", "8/4"], "give only one"),
        (["--play", "24/18"], "not a legal play of 31"),
        (["--play", "8/4", "--no-dice"], "needs dice"),
    ],
)
def test_what_cannot_be_done_is_refused(options, reason):
    result = run("hint", START, 31, *options)
    assert result.exit_code and reason in result.stderr and not result.stdout


def test_plies_and_the_effort_of_that_name_are_one():
    both = run_json("hint", START, 31, "--plies", 1, "--effort", "1-PLY")
    assert both == run_json("hint", START, 31, "--plies", 1) == run_json("hint", START, 31, "--effort", "1-ply")
    assert both[0]["effort"] == "1-ply" and "confidence" not in both[0]


@pytest.mark.parametrize(("top", "compared"), [(5, 5), (7, 7), (0, 5)])
def test_the_plays_shown_reach_one_depth(top, compared):
    [reply] = run_json("hint", START, 31, "--top", top)
    depths = [play["plies"] for play in reply["plays"]]
    assert depths[:compared] == [2] * compared and (top or depths[-1] == 0)


@pytest.mark.parametrize(("effort", "plies"), [("0-ply", 0), ("2-ply", 2), ("quick", 1)])
def test_named_plays_are_rated_at_full_depth(effort, plies):
    arguments = ["hint", START, 31, "--effort", effort, "--top", 1, "--play", "6/3 3/2", "--play", "6/5, 8/5"]
    best, named = run_json(*arguments)[0]["plays"]
    assert (best["move"], best["loss"], named["move"], named["plies"]) == ("8/5 6/5", 0, "6/2", plies)
    assert named["loss"] == pytest.approx(best["equity"] - named["equity"], abs=2e-5)
    assert re.search(r"\n8/5 6/5 is the best play\.\n6/2 loses 0\.[2-6]\d\d\.\n$", run(*arguments).stdout)


def test_a_named_play_is_rated_at_every_score():
    arguments = ["hint", START, 31, "--plies", 0, "--scores", 2, "--crawford", "--play", "6/2"]
    losses = [play["loss"] for reply in run_json(*arguments) for play in reply["plays"] if "loss" in play]
    table = run(*arguments).stdout.partition("What 6/2 loses:")[2]
    shown = sorted(map(float, re.findall(r"\d\.\d+", table)))
    assert len(losses) == 6 and shown == pytest.approx(sorted(losses), abs=6e-4)


@pytest.mark.parametrize(("options", "name"), [(["--effort", "deep"], "deep"), (["--skill", 30], "skill 30")])
def test_the_pipe_takes_efforts_that_are_more_than_a_search(options, name):
    lines = f"{gnubg_id(ENDING)}\nnonsense\n{gnubg_id(replace(ENDING, dice=None))}\n"
    play, error, cube = run_json("hint", *options, "--top", 2, stdin=lines)
    assert (play["effort"], cube["effort"], len(play["plays"]), error["line"]) == (name, name, 2, 2)
    assert ("confidence" in play) == ("confidence" in cube) == (name == "deep")
    text = run("hint", *options, stdin=lines).stdout.splitlines()
    assert play["plays"][0]["move"] in text[0] and ("confidence" in text[0]) == (name == "deep")


@pytest.mark.parametrize(
    ("confidence", "words"), [(0.799, "confidence 79%: too close to call."), (0.8, "80%."), (1, "confidence 99%.")]
)
def test_text_says_how_sure_a_hint_is(engine, confidence, words):
    assert hint_table(replace(engine.hint(ENDING, 0), confidence=confidence)).endswith(words)


@pytest.mark.parametrize("steps", [0, 1])
def test_ctrl_c_gives_what_is_known(monkeypatch, steps):
    search = Engine.search

    def interrupted(*arguments):
        yield from islice(search(*arguments), steps)
        raise KeyboardInterrupt

    monkeypatch.setattr(Engine, "search", interrupted)
    text, as_json = (run("hint", RACE, "--effort", "deepest", *form) for form in ([], ["--json"]))
    assert text.exit_code == as_json.exit_code == 130
    assert text.stdout.endswith("Interrupted.\n") == bool(steps)
    assert [json.loads(line)["interrupted"] for line in as_json.stdout.splitlines()] == [True] * steps


def test_the_dialects_count_on_past_3_plies():
    assert [EvalContext(plies).effort for plies in (3, 4, 5, 7)] == [at_plies(3), DEEP, DEEPEST, DEEPEST]
    output = shell_script(["set eval cheq eval plies 4", f"set gnubgid {gnubg_id(ENDING)}", "hint 1"])
    [deep] = run_json("hint", "--effort", "deep", stdin=gnubg_id(ENDING))
    assert re.search(rf"1\. Cubeful 4-ply +{deep['plays'][0]['move']} +Eq\.: \{deep['equity']:+.3f}", output)


def test_ubgi_keeps_its_effort_until_a_depth_is_set(engine, monkeypatch):
    used, choose = [], engine.choose
    monkeypatch.setattr(engine, "choose", lambda asked, effort, *_: used.append(effort) or choose(asked, at_plies(0)))
    session = UbgiSession(engine, QUICK)
    for line in (f"position gnubgid {gnubg_id(ENDING)}", "go", "go depth 6", "go", "set engine.ply 5", "go"):
        session.replies(line)
    assert used == [QUICK, DEEPEST, QUICK, DEEP]


def test_gnubgs_lower_levels_are_skills():
    skills = {name: EvalContext(level.plies, noise=level.noise).effort.skill for name, level in LEVELS.items()}
    assert 30 >= skills["beginner"] > skills["casual-play"] > skills["intermediate"] > skills["advanced"] > 2
    assert skills["expert"] is None is EvalContext(2, noise=0.01).effort.skill
    assert EvalContext(0, noise=5).effort.skill == 30


def test_one_of_gnubgs_move_filters_keeps_no_more_plays_than_it_says(engine):
    position = read_position("XGID=--AaCCBBBB--------bcbabbb-:0:0:1:52:0:0:3:0:10")
    for stage in (0, 1):
        hint = EvalContext(filters={(2, stage): MoveFilter(2)}).hint(engine, position)
        assert [play.plies for play in hint.plays].count(2) == 2

"""The same scripts go through gnubg and barpoint, and wrappers' patterns must find the same things."""

import re
from dataclasses import replace

import pytest
from support import START, gnubg_script, shell_script

from barpoint.app.shell import queries
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid

PREAMBLE = ["set player 0 human", "set display off", "set automatic roll off", "set confirm new off"]
PLAY = re.compile(
    r" +(\d+)\. (Cube\w+) +\d-ply +(.+?) +(Eq\.|MWC): +([-+\d.]+)%?(?: \( ?[-+\d.]+%?\))?\n +((?: *[\d.]+){3}) - "
)
CUBE_ROW = re.compile(r"(\d)\. (No double|Double, take|Double, pass) +([-+\d.]+)")
RACE = "2HtmAQC492wAAA"
CONTACT = "4HPwATCwz+ABMA"

SCRIPTS = {
    "opening": ["new game", "set turn 1", f"set board {START}", "set dice 3 1", "hint 1"],
    "abbreviated": ["new s", "set tu 0", "set dic 61", "set ev ch e pl 0", "set ev ch e cubef off", "hi 1", "sh pip"],
    "match": [
        f"set gnubgid {CONTACT}:QYnqACAAIAAE",
        "set dice 6 1",
        "hint 1",
        "set dice 4 2",
        "set output mwc on",
        "hint 1",
    ],
    "separate ids": ["new match 7", "set matchid QYnqACAAIAAE", f"set board {CONTACT}", "set dice 61", "hint 1"],
    "lone ids": ["set gnubgid QYnqACAAIAAE", f"set gnubgid {CONTACT}", "set dice 61", "set output winpc on", "hint 1"],
    "xgid swaps seats": ["set xgid XGID=-b---BE-B---eD---c-e----B-:1:-1:-1:31:4:2:0:7:10", "hint 1", "show pipcount"],
    "simple": [
        "new game",
        "set turn 1",
        "set board simple 1 -2 0 0 0 0 5 0 3 0 0 0 -5 5 0 0 0 -3 0 -5 0 0 0 0 1 0",
        "set dice 6 6",
        "hint",
    ],
    "double": [f"set gnubgid {RACE}:cAkAAAAAAAAE", "set output digits 4", "hint", "double", "hint"],
    "beaver": ["set gnubgid sGfwATDgc/ABMA:cAkAAAAAAAAE", "hint", "set beavers 0", "set turn 0", "set turn 1", "hint"],
    "too good": ["set xgid XGID=-A-Bb-DBB---bBa---bcbbaA-A:0:0:-1:00:4:0:0:0:8", "hint"],
    "cube and score": [
        "new match 5",
        "set turn 1",
        f"set board {RACE}",
        "set score 2 0",
        "set cube value 2",
        "set cube owner 1",
        "hint",
    ],
    "crawford": ["new match 5", "set turn 1", "set score 4 1", "set crawford on", "hint"],
    "xgid with a double": ["set xgid XGID=--A--A------------------a-:0:0:-1:D:0:0:3:0:10", "hint"],
    "crawford by score": ["new match 5", "set turn 1", "set score 4 0", "hint"],
    "no cube": ["set cube use off", f"set gnubgid {START}:cIkFAAAAAAAE", "hint 1", "set turn 0", "eval"],
    "as analysis": [
        f"set gnubgid {RACE}:cAkAAAAAAAAE",
        "set an cubed e pl 1",
        "set ev same on",
        "hint",
        f"eval {START}",
    ],
    "resignation": [f"set gnubgid {RACE}:cAkAAAAAAAAE", "resign gammon", "hint"],
    "eval": [f"set gnubgid {RACE}:cAngAAAAAAAE", "set output mwc on", "eval"],
}


def parsed(output):
    """What is the same to the letter; and the chances and the equities, on which two engines agree only roughly."""
    words = re.findall(
        r"Proper cube action: [\w ]+, \w+|There are no legal moves|You cannot double|\d-ply cubeless \w+ ", output
    )
    words += re.findall(r"Correct resign decision : \w+", output)
    words += re.findall(r"The pip counts are: \w+ (\d+), \w+ (\d+)", output)
    words += re.findall(r"Position ID: (\S+)\s+Match ID +: (\S+)", output)[-1:]
    chances, equities = [], [float(each) for each in re.findall(r"Equity \w+ resignation : (\S+)", output)]

    def add(probabilities, worths, unit_of_cube=1):
        # A percentage has one decimal. An equity has a sign, and a match winning chance has none.
        chances.extend(float(each) / (100 if "." in each[-2:] else 1) for each in probabilities)
        chances.extend(float(each.rstrip("%")) / 100 for each in worths if each[0] not in "+-")
        equities.extend(float(each) / unit_of_cube for each in worths if each[0] in "+-")

    for rank, kind, move, unit, worth, probabilities in PLAY.findall(output):
        words.append((rank, kind, move, unit, len(worth)))
        add(probabilities.split(), [worth])
    for rank, label, worth in CUBE_ROW.findall(output):
        words.append((rank, label, len(worth)))
        add([], [worth], 2 if label == "Double, take" else 1)
    for label, row in re.findall(r"(static| \d ply): (.*)", output):
        words.append(label)
        add(row.split()[:5], row.split()[5:])
    return words, chances, equities


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_parses_as_it_does_from_gnubg(name):
    script = [*PREAMBLE, *SCRIPTS[name], "show board"]
    (words, chances, equities), theirs = parsed(shell_script(script)), parsed(gnubg_script(script))
    assert len(theirs[0]) > 1 and words == theirs[0]
    assert chances == pytest.approx(theirs[1], abs=0.015) and equities == pytest.approx(theirs[2], abs=0.07)


def test_a_move_filter_decides_how_many_plays_reach_full_depth():
    script = [*PREAMBLE, "set evaluation movefilter 2 0 6 0 0", f"set gnubgid {START}:cIkFAAAAAAAA", "hint 8"]
    for output in (shell_script(script), gnubg_script(script)):
        assert re.findall(r"Cubeful (\d)-ply", output) == list("22222200")


@pytest.mark.parametrize("seed", range(4))
def test_whoever_wins_the_opening_roll_seat_1_gets_the_hint(seed):
    board = "set board simple 0 0 0 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -1 0"
    script = [f"set seed {seed}", "new session", board, "set turn 1", "hint", "show pipcount"]
    assert parsed(shell_script(script))[0][:3] == parsed(gnubg_script(script))[0][:3]


@pytest.mark.parametrize(
    "settings", [["plies 0"], ["plies 0", "noise 0.04"], ["plies 0", "noise 0.1", "det off"], ["cubeful off"]]
)
def test_a_search_is_described_in_gnubgs_words(settings):
    script = [f"set evaluation chequerplay evaluation {setting}" for setting in settings]
    script += ["set evaluation movefilter 2 0 2 0 0", f"set gnubgid {START}:cIkFAAAAAAAA", "hint 1"]
    assert shell_script(script).splitlines()[-1] == gnubg_script(script).splitlines()[-1]


def test_a_changed_setting_applies_to_the_next_hint():
    script = [f"set gnubgid {START}:cIkFAAAAAAAA", "hint 1", "set ev ch ev plies 0", "hint 1"]
    assert re.findall(r"Cubeful (\d)-ply", shell_script(script)) == ["2", "0"]


@pytest.mark.parametrize("plies", [0, 2])
def test_hints_that_are_read_ahead_are_those_given_one_by_one(positions, monkeypatch, plies):
    asked = [*positions[:4], *(replace(each, dice=None) for each in positions[:3]), positions[0], *positions[4:6]]
    ids = [*map(gnubg_id, asked), *map(xgid, asked[:3])]
    # A match that is too long for the table, a board that is full of checkers, and no ID at all.
    ids[5:5] = [gnubg_id(replace(positions[0], match_length=40)), "/////////////w:cIkFAAAAAAAA", "nonsense"]
    setup = [f"set evaluation {kind} evaluation plies {plies}" for kind in ("chequerplay", "cubedecision")]
    script = [*PREAMBLE, *setup, *(line for each in ids for line in (f"set gnubgid {each}", "hint 2"))]
    script += ["set evaluation chequerplay evaluation cubeful off", "hint 2"]
    batches, search = [], EvalContext.hints
    monkeypatch.setattr(EvalContext, "hints", lambda *given: batches.append(len(given[2])) or search(*given))
    together = shell_script(script)
    assert batches[0] == 4
    monkeypatch.setattr(queries, "positions_ahead", lambda *_: ())
    assert shell_script(script) == together

import pytest
from support import RACE, START, cramped_positions, gnubg_script

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.importing import import_file, import_text

OPENING = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:3:0:10"


def read(text):
    """Positions and problems by line, and assumptions."""
    [listed] = import_text(text)
    return dict(listed.positions()), dict(listed.problems), list(listed.assumptions)


@pytest.mark.parametrize(
    "text",
    [
        f"{START} 31\n\n# note\n{RACE}\n",
        f"My positions, March\n----\nOpenings:\n{START} to play 31\nRaces:\n{RACE}\n",
        f'id,position,dice,note\n1,{START},31,"a, b"\n2,{RACE},,65 next\n',
        f'position,dice,note\n{START},31,"on\ntwo lines"\n{RACE},,5" board\n',
        f"My positions\n\nNr;Roll;Position ID;Match ID\n12;3-1;{START};cAkAAAAAAAAA\n;;;\n13;;{RACE};cAkAAAAAAAAA\n",
        f"Die 1\tDie 2\tGNUBG ID\tProblem\n1\t3\t{START}\t42\n\t\t{RACE}\t42\n",
        f"Position ID,Dice rolled,Match ID,Cube action\n{START},31,1001,\n{RACE},,1002,Double\n",
        f"Positions, March\nposition,dice\n{START},31\n{RACE},\n",
        f"Stellung;Wurf\n{START};31\n{RACE};\n",
        f"| ID | Roll |\n|---|---|\n| {START} | 31 |\n| {RACE} | - |\n",
        f"Lösung:\n GNU Backgammon  Position ID: {START}\n Match ID : cIkFAAAAAAAA\n 1. 8/5\n\nGNUBGID={RACE}",
        f"Position-ID: {START}    Match-ID: cIkFAAAAAAAA\n{OPENING}\n\n{RACE}",
        f"{OPENING}\nPosition ID: {START}\nMatch ID: cIkFAAAAAAAA\n{RACE}",
        f"Problem 1\n{START}\nRoll: 31\nA hard one, this.\nProblem 2\n{RACE}\nAnd an easy one.",
    ],
)
def test_lists_spreadsheets_and_clipboards(text):
    positions, problems, _ = read(text)
    assert problems == {}
    assert list(map(gnubg_id, positions.values())) == [f"{START}:cIkFAAAAAAAA", f"{RACE}:cAkAAAAAAAAA"]


@pytest.mark.parametrize(
    ("text", "answered", "refused"),
    [
        (f"position,dice\n{START},31\n{START},03-Jan\n{START[:-1]},31\n", [2], [3, 4]),
        (f"position,dice\n{START},00\n{START},-\n{START},310\n{START},31.0\n", [2, 3, 5], [4]),
        (f'id,dice,note\n{START},31,"nice one\n{START},52,b\n{START},64,c\n', [3, 4], [2]),
        (f'id,dice,note\n{START},31,"open\n{START},52,"closed"\n{START},64,"last\n', [3], [2, 4]),
        (f"id,length,score\n{START},7,2-1\n{START},7,02-Jan\n{START},7,6-1\n,7,2-1\n", [2], [3, 4, 5]),
        (f"{START} 31\nPos 2: {START[:-1]} 31\n{START} 52\n", [1, 3], [2]),
        (f"Pos 1: {START[1:]}\n{START} 52\n", [2], [1]),
        (f"{START} 31\n4HPw\n{START} 52\x0c\n{OPENING}\n{START} 31\n", [1, 3, 4, 5], [2]),
        (f"{START} 31\n\ncAkAAAAAAAAA\n", [1], [3]),
    ],
)
def test_every_row_gives_an_answer_or_an_error_with_its_line(text, answered, refused):
    positions, problems, _ = read(text)
    assert (list(positions), list(problems)) == (answered, refused)


def test_a_list_with_no_good_row_is_refused_with_the_reasons():
    with pytest.raises(InputError, match=r"line 1: .* has 13; line 2: dice are"):
        import_text(f"{START[:-1]}\n{START} 77\n")


@pytest.mark.parametrize(
    ("headings", "cells", "fields", "assumptions"),
    [
        ("gnubg_match_id,dice", "QYnqACAAIAAE,43", "1:-1:1:43:4:2:0:7", 0),
        ("state", "QYnqACAAIAAE", "1:-1:1:52:4:2:0:7", 0),
        ("dice,length,score,cube", "31,7,5-2,2", "1:1:1:31:5:2:0:7", 2),
        ("Match length,My score,Opp. score,Cube value,Cube owner", "9,1,1,4,Opponent", "2:-1:1:00:1:1:0:9", 0),
        ("away,crawford", "1-4,yes", "0:0:1:00:3:0:1:4", 1),
        ("length,jacoby,beavers", "money,no,TRUE", "0:0:1:00:0:0:2:0", 0),
        ("Match ID,score,cube", "QYnqACAAIAAE,2-4,2", "1:-1:1:52:4:2:0:7", 0),
        ("Tirage", "6-4", "0:0:1:64:0:0:3:0", 1),
    ],
)
def test_columns_give_the_dice_score_cube_and_rules(headings, cells, fields, assumptions):
    positions, problems, assumed = read(f"gnubg_position_id,{headings}\n{START},{cells}\n")
    assert (xgid(positions[2]).split(":", 1)[1], problems, len(assumed)) == (f"{fields}:10", {}, assumptions)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("Score", "42"), ("Cube owner", "White"), ("white_score", "3"), ("die 1", "3"), ("Match", "7")],
)
def test_a_column_that_may_matter_and_is_not_understood_is_named(heading, cell):
    positions, problems, _ = read(f"id,{heading}\n{START},{cell}\n")
    assert gnubg_id(positions[2]) == f"{START}:cAkAAAAAAAAA" and f"{heading!r} is not understood" in problems[1]


def test_positions_that_gnubg_saves_as_sgf_and_as_snowies_text(tmp_path):
    stakes = ["cInlAAAAAAAE", "QYnqACAAIAAE", "AYHqACAAIAAE", "8AngACAAMAAE", "cAngACAAMAAE", "MAEAAAAAAAAA"]
    boards = [gnubg_id(position)[:14] for position in cramped_positions(len(stakes), seed=3)]
    commands = ["set player 0 human", "set automatic roll off"]
    for board, rest in zip(boards, stakes, strict=True):
        path = tmp_path / rest
        commands += [
            f"set gnubgid {board}:{rest}",
            f"save position {path}.sgf",
            f"export position snowietxt {path}.txt",
        ]
    gnubg_script(commands)
    for board, rest in zip(boards, stakes, strict=True):
        for suffix in ("sgf", "txt"):
            [listed] = import_file(tmp_path / f"{rest}.{suffix}")
            assert [gnubg_id(position) for _, position in listed.positions()] == [f"{board}:{rest}"]


def test_words_for_a_blank_are_said_and_a_column_that_numbers_matches_is_not():
    [listed] = import_text(
        f"match,dice,xgid\n1,NaN,{xgid(Position())}\n2,n/a,{xgid(Position())}\n3,-,{xgid(Position())}\n4,31,{xgid(Position())}\n"
    )
    assert [position.dice for _, position in listed.positions()] == [None, None, None, (3, 1)]
    assert listed.problems == [] and [each.split()[0] for each in listed.assumptions] == ["'NaN'", "'n/a'"]

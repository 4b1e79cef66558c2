import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import START, cramped_positions, gnubg_script, position_with

from barpoint.engine.errors import InputError
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.diagram import draw_board

OPENING_31 = f"{START}:cIkFAAAAAAAA"
XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:3:0:10"


@pytest.mark.parametrize(
    "text",
    [
        *(f"{START}{gap}{dice}" for gap in (" ", "\t", ",", ";", ", ", "\xa0") for dice in ("31", "13", "3 1", "3-1")),
        OPENING_31,
        f"cIkFAAAAAAAA:{START}",
        f"{START} cIkFAAAAAAAA",
        f"GNUBGID={OPENING_31}",
        f"GNUbg ID: {OPENING_31}",
        f"Position ID: {START} Match ID: cIkFAAAAAAAA",
        f"Match ID: cIkFAAAAAAAA\r\nPosition ID: {START}",
        f'"{START}","31"',
        f"\u201c{START}\u201d 3\u20131",
        f"\ufeff{START} 31\r\n",
        f"{START}:cAkAAAAAAAAA 31",
        f"{START} 31 # the 65 comes next",
        f"{START} dice: 3,1",
        *(
            f"{START}{words}"
            for words in (" to play 31", ": X to play 3-1", " (31)", " rolls a 3 and 1", " 31 to move")
        ),
        f"Black to play 31: {START}",
        f"{START} problem 12, 15 pips up, rolled 31",
        f"12,{START},31",
        *(f"{OPENING_31} {play}" for play in ("24/23 13/10", "6/5 8/5", "24-23 13-10", "24 23 13 10", "played 13/9")),
        f"{START} 31: 24/23 13/10",
        f"Position-ID: {START}    Match-ID: cIkFAAAAAAAA",
        f"{START}\nDice: 31",
        "0;1;0;1;1;Bob;Ann #1;0;0;0;1;0;0;-2;0;0;0;0;5;0;3;0;0;0;-5;5;0;0;0;-3;0;-5;0;0;0;0;2;0;1;3;",
        "OGID=11ccccchhhjjjjj:66666888dddddoo:N0N:13:B:R:0:0:0",
        "11ccccchhhjjjjj:66666888dddddoo:N0N 31",
        XGID,
        XGID.removeprefix("XGID="),
        f"'{XGID.replace('XGID', 'xgid')}'",
        f"{XGID.replace(':31:', ':00:')} 13",
        f"Stellung für Anfänger\n{XGID}\n +13-14-15-16-17-18------19-20-21-22-23-24-+\n1. Buch 8/5 6/5 Eq:+0,167",
        draw_board(read_position(OPENING_31), ("McKinleyBGPlayer", "you")),
    ],
)
def test_ids_as_people_paste_them(text):
    assert gnubg_id(read_position(text)) == OPENING_31


@pytest.mark.parametrize(
    ("ogid", "ending"),
    [
        ("11ccccchhhjjjjj:66666888dddddoo:N0N::W:D:0:0:3:0", "-b----E-C---eE---c-e----B-:0:0:1:D:0:0:0:3:10"),
        ("0joqq:p21q:B1O::B:A:2:4:7:0", "aA----A----------------aaA:1:-1:-1:D:2:4:0:7:10"),
        ("0joqq:p21q:N0N:46:W:R:6:4:7C:0", "aA----A----------------aaA:0:0:-1:64:6:4:1:7:10"),
    ],
)
def test_an_ogid_gives_the_turn_the_cube_and_the_score(ogid, ending):
    assert xgid(read_position(ogid)) == f"XGID={ending}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4HPwATDgc/ABM", "has 14 characters; '4HPwATDgc/ABM' has 13"),
        (f"{START}:cIkFAAAAAAA", "has 12 characters"),
        (f"{START} cIkFAAAAAAA", "has 12 characters"),
        (f"{START} 71", "1 to 6"),
        (f"{START} 3", "1 to 6"),
        (f"{START} 3 1 2", "1 to 6"),
        (f"{START} 3x1", "1 to 6"),
        (f"31 {START}", "dice after the ID"),
        (f"{START} sGfwATDgc/ABMA", "2 Position IDs"),
        (f"{START} 6/5", "is a play, not dice"),
        (f"{START} 24/23 13/10", "is a play, not dice"),
        (f"{START} 12/03/2024", "1 to 6"),
        (f"{START} to play 74", "1 to 6"),
        (f"{START} opening 64", "may be dice or a number"),
        (f"{XGID} {XGID.replace(':31:', ':42:')}", "several positions"),
        ("11ccccchhhjjjjj:66666888dddddoo:N0N:46:B:IB:0:0:3x:0", "length is damaged"),
        ("11ccccchhhjjjjz:66666888dddddoo:N0N:46:B:IB:0:0:3:0", "not a valid OGID"),
        ("7;0;0;0;1;Bob;Ann;0;0;0;1;0;0;-2;0;0;0;0;5;0;3;0;0;0;-5;5;0;0;0;-3;0;-5;0;0;0;2;0;3;1;", "has 39"),
        ("1ccccchhhjjjjjp:66666888dddddoo:N0N:46:B:IB:0:0:3:0", "not a valid OGID"),
        ("11ccccchhhjjjjj:66666888dddddoo:N0N:46", "not a valid OGID"),
        ("hello", "no Position ID"),
        ("AAAAAAAAAAAAAA", "game is over"),
        ("//8AAAAAAAIAAA", "16 checkers"),
        ("AQAAAAAAAgAAAA", "both sides have checkers on point"),
        (XGID.replace("B-:", "C-:"), "16 checkers"),
        (XGID.replace(":10", ""), "10 fields"),
        (XGID.replace(":0:0:3:0:", ":7:0:0:7:"), "already won"),
        ("XGID=aBBBBBB------------bbbbbbA:0:0:1:31:0:0:0:0:10", "closed boards"),
    ],
)
def test_refusals_give_the_reason(text, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read_position(text)


def test_a_match_id_is_read_field_by_field():
    position = read_position("4HPwATCwz+ABMA:QYnqACAAIAAE")
    assert (position.match_length, position.score, position.cube, position.cube_owner) == (7, (2, 4), 2, 0)
    assert (position.player, position.dice, position.crawford) == (1, (5, 2), False)
    assert read_position(f"{START}:8AngACAAMAAE").crawford
    assert read_position(f"{START}:cBEAAAAAAAAE").decision == "take"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f"{START} 31, 7 point match, score 5-2", ":0:0:1:31:5:2:0:7:10"),
        (f"{START} 1-away 3-away Crawford", ":0:0:1:00:2:0:1:3:10"),
        (f"{START} 11 point match", ":0:0:1:00:0:0:0:11:10"),
        ("11ccccchhhjjjjj:66666888dddddoo:N0N:46:B:IB:2:0:3C:0", "-b----E-C---eE---c-e----B-:0:0:1:64:2:0:1:3:10"),
        # Black has a checker on the bar, and has redoubled.
        ("11ccccchhhjjjjj:66666888dddddop:B1O::B:D:4:1:7:9", "aa----E-C---eE---c-e----B-:1:-1:-1:D:4:1:0:7:10"),
    ],
)
def test_the_score_and_cube_of_other_forms(text, fields):
    assert xgid(read_position(text)).endswith(fields)


@pytest.mark.parametrize(("cube", "decision"), [("2:1", "double"), ("3:1", "roll"), ("10:1", "roll")])
def test_a_cube_at_an_xgids_limit_is_dead(cube, decision):
    text = f"XGID=-b----E-C---eE---c-e----B-:{cube}:1:00:0:0:0:0:{10 if cube == '10:1' else 3}"
    assert (read_position(text).decision, xgid(read_position(text))) == (decision, text)


def test_xgid_with_the_low_die_first_and_another_cube_limit():
    position = read_position("XGID=-aa---EBB---dDa--c-e----B-:0:0:1:16:0:0:3:0:8")
    assert (position_id(position.board), position.dice) == ("4HPkASjg2+ABMA", (6, 1))


def test_ids_round_trip_and_gnubg_reads_our_xgid_as_our_gnubg_id(positions):
    both_on_bar = position_with({25: 2, 6: 5}, {25: 1, 8: 3}, dice=(2, 1))
    sample = [both_on_bar, *cramped_positions(100, seed=6), *positions[:300]]
    for position in sample:
        assert replace(read_position(gnubg_id(position)), beavers=False) == position
        assert replace(read_position(xgid(position)), beavers=False) == position
    # gnubg would swap the seats of an XGID with the top player on roll.
    sample = [position for position in sample if position.player == 1]
    output = gnubg_script(
        [line for position in sample for line in (f"set xgid {xgid(position)}", "show board", "end of reply")]
    )
    boards = re.findall(
        r"Position ID: (\S+)\s+Match ID +: (\S+)(?:(?!Position ID).)*?Unknown keyword", output, re.DOTALL
    )
    assert [":".join(ids) for ids in boards] == list(map(gnubg_id, sample))


def test_ids_of_any_look_are_found_in_a_line_and_in_a_diagram(positions):
    all_capitals = replace(positions[0], player=0, cube=1, cube_owner=None, dice=None, crawford=False)
    all_capitals = replace(all_capitals, match_length=0, score=(1, 1))
    for position in [all_capitals, *cramped_positions(200, seed=8), *positions[:1000]]:
        board, match = gnubg_id(position).split(":")
        for text in (f"{match} {board}", f'"{board}", "{match}"', draw_board(position, ("a", "b"))):
            assert gnubg_id(read_position(text)) == gnubg_id(position)


def test_the_diagram_is_gnubgs(positions, gnubg):
    gnubg.ask("set defaultnames top bottom")
    for position in positions[:40]:
        gnubg.ask(f"set gnubgid {gnubg_id(position)}", "set player 0 name top", "set player 1 name bottom")
        theirs = [line.rstrip() for line in gnubg.ask("show board").splitlines() if line.strip()]
        assert draw_board(position, ("top", "bottom")).splitlines() == theirs


@given(st.sampled_from([OPENING_31, XGID, f"{START} 3-1"]), st.integers(0, 50), st.integers(0, 3), st.text(max_size=4))
def test_a_damaged_id_is_read_or_refused(text, at, cut, inserted):
    try:
        position = read_position(text[:at] + inserted + text[at + cut :])
    except InputError:
        return
    # Outside the `try`, since refusing our own ID would be an InputError too.
    assert read_position(xgid(position.check())).board == position.board

"""Jellyfish's single games and positions, as gnubg writes them."""

import struct
from dataclasses import replace

import pytest
from match_files import SHORT, only_match, story
from support import FIXTURES, gnubg_script

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_bytes, import_file


def test_a_gam_file_is_one_game_for_money(tmp_path):
    gnubg_script([f"import mat {FIXTURES / 'short.mat'}", "first game", f"export game gam {tmp_path}/a.gam"])
    [replayed] = import_file(tmp_path / "a.gam")
    assert (replayed.match.names, replayed.problems) == (("Zoë 1", "Max Power"), [])
    assert story(replayed.match) == story(only_match(SHORT).match)[:1] and "money play" in replayed.assumptions[0]


def test_a_pos_file_is_the_position_that_gnubg_saved(tmp_path, positions):
    chosen = [*positions[::17], replace(read_position("4HPwATCwz+ABMA:QYnqACAAIAAE"), dice=None)]
    script = ["set player 0 human"]
    for number, position in enumerate(chosen):
        script += [f"set gnubgid {gnubg_id(position)}", f"export position pos {tmp_path}/{number}.pos"]
    gnubg_script(script)
    for name, position in enumerate(chosen):
        [(_, found)] = import_file(tmp_path / f"{name}.pos")[0].positions()
        facts = "board", "dice", "player", "cube", "cube_owner", "match_length", "crawford"
        assert [getattr(found, fact) for fact in facts] == [getattr(position, fact) for fact in facts]
        assert found.score == position.score or not position.match_length
    with pytest.raises(InputError, match="truncated"):
        import_bytes((tmp_path / "0.pos").read_bytes()[:-4])


@pytest.mark.parametrize(("written", "dice"), [((1, -1), None), ((0, 0), None), ((1, 1), (1, 1)), ((-2, 5), (5, 2))])
def test_the_dice_of_a_pos_file(written, dice):
    points = [20 - int(count) for count in Position().points[:26] for _ in range(2)]
    fields = struct.pack("<18h", 126, 0, 0, 1, 1, 1, 1, 0, 1, 0, 0, 0, 3, 1, 5, 0, 0, 0) + b"\3Ann\3Bob"
    [(_, found)] = import_bytes(fields + struct.pack("<3hx54h", 0, 1, 0, *written, *points))[0].positions()
    assert (found.board, found.dice) == (Position().board, dice)

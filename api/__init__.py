"""barpoint's Python interface.

>>> from barpoint.api import Engine, read_position, write_play
>>> hint = Engine().hint(read_position("4HPwATDgc/ABMA 31"))
>>> write_play(hint.plays[0].path)
'8/5 6/5'
"""

from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.hints import CubeAction, Hint, Probabilities, RankedPlay, ResignationAnswer
from barpoint.engine.rules.plays import Hop
from barpoint.engine.rules.position import Decision, Position, Resignation
from barpoint.protocol.ids.gnubg_ids import gnubg_id, position_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_json import hint_object

__all__ = [
    "BarpointError",
    "CubeAction",
    "Decision",
    "Engine",
    "Hint",
    "Hop",
    "InputError",
    "Position",
    "Probabilities",
    "RankedPlay",
    "Resignation",
    "ResignationAnswer",
    "gnubg_id",
    "hint_object",
    "position_id",
    "read_position",
    "write_play",
    "xgid",
]

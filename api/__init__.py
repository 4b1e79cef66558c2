"""barpoint's Python interface.

>>> from barpoint.api import Engine, read_position, write_play
>>> hint = Engine().hint(read_position("4HPwATDgc/ABMA 31"))
>>> write_play(hint.plays[0].path)
'8/5 6/5'
"""

from barpoint.analysis.explanations.explanation import ExplainedRoll, Explanation
from barpoint.analysis.ratings import Rating
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.study import Study
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.effort import EFFORTS, Effort
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.hints import Hint, Probabilities, RankedPlay, ResignationAnswer
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.bulk_games import Afterstates, Step
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.plays import Hop
from barpoint.engine.rules.position import Act, Decision, Position, Resignation
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Verdict
from barpoint.protocol.matchfiles.replay import Replayed

from .arrays import BestPlays, Evaluations, board_array, position_from_array
from .engine import Engine, study
from .game import Game, Games
from .matches import read_matches
from .plays import Play, legal_plays, read_play
from .rollouts import RolledOut, RolloutResult
from .stakes import Stakes
from .text import explanation_object, gnubg_id, hint_object, position_id, read_position, write_play, xgid

__all__ = [
    "EFFORTS",
    "Act",
    "Action",
    "Afterstates",
    "BarpointError",
    "BestPlays",
    "CubeAction",
    "Decision",
    "Effort",
    "Engine",
    "Evaluations",
    "ExplainedRoll",
    "Explanation",
    "Game",
    "Games",
    "Hint",
    "Hop",
    "InputError",
    "Match",
    "MatchReport",
    "Play",
    "Position",
    "Probabilities",
    "RankedPlay",
    "Rating",
    "Replayed",
    "Resignation",
    "ResignationAnswer",
    "RolledOut",
    "RolloutResult",
    "Stakes",
    "Step",
    "Study",
    "Variation",
    "Verdict",
    "board_array",
    "explanation_object",
    "gnubg_id",
    "hint_object",
    "legal_plays",
    "position_from_array",
    "position_id",
    "read_matches",
    "read_play",
    "read_position",
    "study",
    "write_play",
    "xgid",
]

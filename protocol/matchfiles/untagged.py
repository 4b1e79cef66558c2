"""Tells from its plays that a match which does not say so began from another starting position."""

from itertools import takewhile
from typing import NamedTuple

from barpoint.engine.rules.board import make_board
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation

from .game_replay import GameReplay
from .transcript import Transcript

_HYPERGAMMON_POINTS = {24: 1, 23: 1, 22: 1}
_OTHER_BOARDS = {
    "Nackgammon": Variation.NACKGAMMON.board,
    "Hypergammon": make_board(_HYPERGAMMON_POINTS, _HYPERGAMMON_POINTS).tobytes(),
}
_GAMES_TRIED = 20
# After a slip in a file of backgammon, another board may go on fitting for a few plays by chance.
_TELLING_PLAYS = 20


class _Fit(NamedTuple):
    legal_plays: int  # before the first fault of each game
    is_whole: bool  # every play is legal


def variation_by_plays(transcript: Transcript) -> str | None:
    """The name of the variation whose starting position fits the plays clearly better than backgammon's does."""
    usual = _fit(transcript, Variation.BACKGAMMON.board)
    best, name = max((_fit(transcript, board), name) for name, board in _OTHER_BOARDS.items())
    lead = best.legal_plays - usual.legal_plays
    return name if lead >= (1 if best.is_whole else _TELLING_PLAYS) else None


def _fit(transcript: Transcript, board: bytes) -> _Fit:
    legal_plays, is_whole = 0, True
    for recorded in transcript.games[:_GAMES_TRIED]:
        replay = GameReplay(Position(board), recorded, transcript.names)
        results = [action.board for action in replay.game.actions if action.act == Act.PLAY]
        legal = len(list(takewhile(bool, results)))
        legal_plays += legal
        # The last roll may have been left unplayed.
        is_whole &= replay.followed and legal >= len(results) - 1
    return _Fit(legal_plays, is_whole)

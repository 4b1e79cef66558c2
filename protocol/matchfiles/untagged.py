"""Tells from its plays that a match began from another starting position than its file says or implies."""

from itertools import takewhile
from typing import NamedTuple

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import make_board
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation, other_game

from .game_replay import GameReplay
from .transcript import Transcript

_HYPERGAMMON_POINTS = {24: 1, 23: 1, 22: 1}
_HYPERGAMMON = make_board(_HYPERGAMMON_POINTS, _HYPERGAMMON_POINTS).tobytes()
# Refusing a file takes more evidence than one slip can give.
_PLAYS_OF_HYPERGAMMON = 4
_GAMES_TRIED = 20
# After a slip in a file of backgammon, another board may go on fitting for a few plays by chance.
_TELLING_PLAYS = 20


class _Fit(NamedTuple):
    legal_plays: int  # before the first fault of each game
    is_whole: bool  # every play is legal

    def beats(self, other: "_Fit", least_lead: int) -> bool:
        return self.legal_plays - other.legal_plays >= (least_lead if self.is_whole else _TELLING_PLAYS)


def variation_by_plays(transcript: Transcript) -> Variation:
    """The transcript's own, unless another's starting position fits the plays clearly better."""
    fits = {variation: _fit(transcript, variation.board) for variation in Variation}
    best = max(fits, key=fits.__getitem__)
    if _fit(transcript, _HYPERGAMMON).beats(fits[best], _PLAYS_OF_HYPERGAMMON):
        raise InputError(f"the plays fit only the starting position of Hypergammon, and {other_game('Hypergammon')}")
    return best if fits[best].beats(fits[transcript.variation], 1) else transcript.variation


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

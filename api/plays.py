"""The legal plays of a position."""

from dataclasses import dataclass, replace

from barpoint.engine.errors import InputError
from barpoint.engine.hints import RankedPlay
from barpoint.engine.rules import events
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.plays import Hop, hops_of
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.notation import find_play, write_play

from .checks import checked_position, of_kind


@dataclass(frozen=True, slots=True)
class Play:
    position: Position  # after it: the opponent is on roll, with the same cube, score and rules
    path: int
    points: int  # that it wins by ending the game, or 0

    @property
    def board(self) -> bytes:
        return self.position.board

    @property
    def move(self) -> str:
        return write_play(self.path)

    @property
    def hops(self) -> list[Hop]:
        return hops_of(self.path)

    def __str__(self) -> str:
        return self.move

    def __repr__(self) -> str:
        return f"<Play {self.move}>"


def legal_plays(position: Position | str) -> list[Play]:
    """One for each position that the dice can lead to; none if they cannot be played."""
    position, dice = _rolled(position)
    return [play_to(position, board, path) for board, path in legal_results(position.board, dice).items() if path]


def read_play(position: Position | str, play: str | Play | RankedPlay) -> Play:
    """A play from notation such as `8/5 6/5`, or from a hint. Empty text passes a turn that cannot be played."""
    position, dice = _rolled(position)
    if not isinstance(play, Play | RankedPlay):
        return play_to(position, *find_play(position.board, dice, of_kind(play, str, "a play")))
    legal = legal_results(position.board, dice)
    if play.board not in legal:
        raise InputError(f"{write_play(play.path)} is not a legal play of {dice[0]}{dice[1]} in this position")
    return play_to(position, play.board, legal[play.board])


def _rolled(given: Position | str) -> tuple[Position, Dice]:
    position = checked_position(given)
    return replace(position, resignation=None), position.dice_to_play()


def play_to(position: Position, board: bytes, path: int) -> Play:
    played = events.play(position, board, path)
    return Play(played.after, path, played.result.points if played.result else 0)

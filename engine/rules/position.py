"""One moment of a game: the board with its dice, cube, score and rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.arrays import Flags
from barpoint.engine.errors import InputError

from .board import BAR, CHECKERS, OFF, OPPONENT_BAR, OPPONENT_OFF, START, WIDTH, Boards, flip
from .dice import Dice

LARGEST_CUBE = 4096
LONGEST_MATCH = 64

_WHOLE = (int, np.integer)
_TRUTH = (*_WHOLE, np.bool_)


class Decision(StrEnum):
    PLAY = "play"
    DOUBLE = "double"
    TAKE = "take"
    ROLL = "roll"  # no dice yet, and no cube action is open
    RESIGN = "resign"  # whether to accept a resignation


class Act(StrEnum):
    PLAY = "play"
    ROLL = "roll"  # and so not double
    DOUBLE = "double"
    TAKE = "take"
    PASS = "pass"
    BEAVER = "beaver"  # a raccoon is a beaver of a beaver
    RESIGN = "resign"
    ACCEPT = "accept"  # a resignation


class Resignation(NamedTuple):
    seat: int  # of the player who offers it
    size: int  # 1, 2 or 3 for a single game, a gammon or a backgammon


@dataclass(frozen=True, slots=True)
class Position:
    """Players are seats 0 and 1, as in gnubg. Making one checks nothing; `check` does."""

    board: bytes = START.tobytes()  # one row of the board layout, seen by the player on roll
    dice: Dice | None = None  # high die first
    player: int = 1  # on roll; the doubler while a double is pending
    cube: int = 1  # before a pending double
    cube_owner: int | None = None
    doubled: bool = False
    match_length: int = 0  # 0 for money
    score: tuple[int, int] = (0, 0)
    crawford: bool = False  # this is the Crawford game
    jacoby: bool = True  # money only
    beavers: bool = True  # money only
    cube_limit: int = LARGEST_CUBE  # 1 for play without a cube
    resignation: Resignation | None = None  # on offer
    beavers_made: int = 0  # on the pending double. Each has turned the cube once, and waits for an answer in its turn

    @property
    def points(self) -> Boards:
        return np.frombuffer(self.board, np.int8)

    @property
    def decider(self) -> int:
        if self.resignation:
            return 1 - self.resignation.seat
        return 1 - self.player if self.doubled and self.beavers_made % 2 == 0 else self.player

    @property
    def may_double(self) -> bool:
        """Whether the rules give the player on roll the cube, useful or not."""
        return self.cube_owner != 1 - self.player and not self.crawford and self.cube < self.cube_limit

    @property
    def may_beaver(self) -> bool:
        """Whether the rules allow that answer to a double of the cube as it stands."""
        return self.beavers and not self.match_length and 4 * self.cube <= self.cube_limit

    @property
    def legal_acts(self) -> tuple[Act, ...]:
        """What the rules allow now, besides resigning."""
        if self.dice:
            return (Act.PLAY,)
        if self.doubled:
            return (Act.TAKE, Act.PASS, Act.BEAVER) if self.may_beaver else (Act.TAKE, Act.PASS)
        return (Act.ROLL, Act.DOUBLE) if self.may_double else (Act.ROLL,)

    @property
    def gammons_count(self) -> bool:
        """Under the Jacoby rule they do not, until the cube has been turned."""
        return bool(self.match_length) or not self.jacoby or self.cube_owner is not None

    @property
    def post_crawford(self) -> bool:
        return not self.crawford and self.match_length - 1 in self.score

    @property
    def decision(self) -> Decision:
        """What is to be decided in the game itself, once any resignation has been turned down."""
        if self.dice:
            return Decision.PLAY
        if self.doubled:
            return Decision.TAKE
        dead = self.match_length and self.away(self.player) <= self.cube
        return Decision.DOUBLE if self.may_double and not dead else Decision.ROLL

    def dice_to_play(self) -> Dice:
        """Raises InputError if they have not been rolled."""
        if not self.dice:
            raise InputError("a play needs dice")
        return self.dice

    def seen_by(self, seat: int) -> Boards:
        return self.points if seat == self.player else flip(self.points)

    def with_board(self, board: bytes) -> "Position":
        """Nearly twice as fast as `replace`."""
        return Position(board, *_all_but_board(self))

    def with_on_roll(self, seat: int) -> "Position":
        """The same checkers, before that player's roll."""
        board = self.seen_by(seat).tobytes()
        return replace(self, board=board, player=seat, dice=None, doubled=False, beavers_made=0)

    def with_cube_taken(self) -> "Position":
        """After a double by the player on roll."""
        return replace(self, cube=2 * self.cube, cube_owner=1 - self.player, doubled=False, beavers_made=0)

    def mirrored(self) -> "Position":
        """The position with the seats exchanged."""
        owner = None if self.cube_owner is None else 1 - self.cube_owner
        offer = self.resignation and Resignation(1 - self.resignation.seat, self.resignation.size)
        return replace(self, player=1 - self.player, cube_owner=owner, score=self.score[::-1], resignation=offer)

    def away(self, player: int) -> int:
        return self.match_length - self.score[player]

    def check(self) -> "Position":
        """Raises InputError, with the reason, unless this can occur in a game."""
        self._check_types()
        _check_board(memoryview(self.board).cast("b"))
        if self.dice is not None and not (1 <= self.dice[0] <= 6 and 1 <= self.dice[1] <= 6):
            raise InputError(f"dice show 1 to 6, not {self.dice[0]} and {self.dice[1]}")
        if self.cube.bit_count() != 1 or not 1 <= self.cube <= LARGEST_CUBE:
            raise InputError(f"the cube is a power of 2 up to {LARGEST_CUBE}, not {self.cube}")
        if self.doubled and self.dice is not None:
            raise InputError("the dice cannot be rolled while a double is pending")
        if self.doubled and not self.may_double and not self.beavers_made:
            raise InputError("a double is pending from a player who may not double")
        self._check_score()
        return self

    def _check_types(self) -> None:
        if not isinstance(self.board, bytes) or len(self.board) != WIDTH:
            raise InputError(f"a position's board is {WIDTH} bytes, as another position or a play has it")
        for name in ("cube", "match_length", "cube_limit", "player", "beavers_made"):
            if not isinstance(getattr(self, name), _WHOLE):
                raise InputError(f"{name} is a whole number, not {getattr(self, name)!r:.40}")
        for name in ("doubled", "crawford", "jacoby", "beavers"):
            if not isinstance(flag := getattr(self, name), _TRUTH) or flag not in (0, 1):
                raise InputError(f"{name} is True or False, not {flag!r:.40}")
        for name in ("score", "dice", "resignation"):
            if not _is_pair(pair := getattr(self, name)) and (pair is not None or name == "score"):
                raise InputError(f"{name} takes two whole numbers, not {pair!r:.40}")
        owner = 0 if self.cube_owner is None else self.cube_owner
        if self.player not in (0, 1) or not isinstance(owner, _WHOLE) or owner not in (0, 1):
            raise InputError("the player on roll and the cube's owner are seat 0 or 1; a centred cube has None")
        if self.resignation is not None and (self.resignation[0] not in (0, 1) or not 1 <= self.resignation[1] <= 3):
            raise InputError("a resignation is by seat 0 or 1, and of size 1, 2 or 3")
        if self.cube_limit < 1:
            raise InputError("the cube's limit is at least 1")

    def _check_score(self) -> None:
        if not 0 <= self.match_length <= LONGEST_MATCH:
            raise InputError(f"a match is 1 to {LONGEST_MATCH} points long, not {self.match_length}")
        lower, higher = sorted(self.score)
        if lower < 0 or higher >= 1 << 15:
            raise InputError("a score is from 0 to 32767")
        if self.match_length and higher >= self.match_length:
            raise InputError(f"a score of {higher} has already won a {self.match_length}-point match")
        if self.crawford and higher != self.match_length - 1:
            raise InputError("a Crawford game needs a match with one player a point from winning")
        if self.crawford and self.cube > 1:
            raise InputError("the cube cannot have been turned in the Crawford game")


_all_but_board = attrgetter(*(field.name for field in fields(Position)[1:]))


def begins_crawford_game(length: int, score: tuple[int, int], had_match_point: bool) -> bool:
    """Whether the game that starts at this score is the first in which one player needs a single point."""
    return not had_match_point and max(score) == length - 1 > min(score)


def check_score_is_in_table(position: Position) -> None:
    """Readers call this so that such a position is refused alone, before it can fail a whole batch."""
    if (away := position.match_length - min(position.score)) > FARTHEST_AWAY:
        raise InputError(f"the match equity table ends at {FARTHEST_AWAY} points to go, and a player here needs {away}")


def stack_boards(boards: Iterable[bytes]) -> Boards:
    return np.frombuffer(b"".join(boards), np.int8).reshape(-1, WIDTH)


def surely_possible(boards: Boards) -> Flags:
    """Where `Position.check` would find no fault with the board. The rest need a closer look."""
    trays = np.stack([boards[:, OFF], -boards[:, OPPONENT_OFF]])
    stalled = (boards[:, BAR] != 0) & (boards[:, OPPONENT_BAR] != 0) & (boards[:, 1:7].min(axis=1) > 1)
    return ((trays >= 0) & (trays < CHECKERS)).all(axis=0) & ~stalled


def _is_pair(pair: object) -> bool:
    match pair.tolist() if isinstance(pair, np.ndarray) else pair:
        case [first, second]:
            return isinstance(first, _WHOLE) and isinstance(second, _WHOLE)
    return False


def _check_board(cells: Sequence[int]) -> None:
    if cells[BAR] < 0 or cells[OPPONENT_BAR] > 0 or any(cells[OPPONENT_OFF + 1 :]):
        raise InputError("there are checkers on the other side's bar, or beyond the board")
    both, lead = sum(map(abs, cells[:OFF])), sum(cells[:OFF])
    sides = ("player on roll", (both + lead) // 2, cells[OFF]), ("opponent", (both - lead) // 2, -cells[OPPONENT_OFF])
    for side, in_play, off in sides:
        if off < 0 or in_play + off != CHECKERS:
            raise InputError(f"the {side} has {in_play + max(off, 0)} checkers; a side has {CHECKERS}")
    for side, _, off in sides:
        if off == CHECKERS:
            raise InputError(f"the {side} has no checkers left, so the game is over")
    if cells[BAR] and cells[OPPONENT_BAR] and min(cells[1:7]) > 1 and max(cells[19:BAR]) < -1:
        raise InputError("both sides are on the bar against closed boards")

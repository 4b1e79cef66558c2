"""Changes to the dice, cube, score and rules of a pasted position."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position

CUBE_OWNERS = ("centre", "me", "opponent")


@dataclass(frozen=True)
class Overrides:
    """None keeps what the position says. Pairs, and `me`, are from the side on roll."""

    dice: Dice | None = None
    no_dice: bool = False
    cube: int | None = None
    owner: str | None = None
    length: int | None = None
    score: tuple[int, int] | None = None
    away: tuple[int, int] | None = None
    crawford: bool | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    after: str | None = None  # plays that are made first; all else is said of the position that they lead to

    @cached_property
    def _changes_nothing(self) -> bool:
        return self == Overrides()

    def for_every_score(self) -> "Overrides":
        """A table of scores replaces the position's own, so whether that is a Crawford score does not matter."""
        return replace(self, crawford=False)

    def apply(self, position: Position) -> Position:
        if self._changes_nothing:
            return position
        if self.after:
            from .after import position_after  # most commands need not wait for the rules of a game

            position = position_after(position, self.after)
        position = self._with_score(self._with_cube(position))
        return replace(
            position,
            dice=None if self.no_dice else self.dice or position.dice,
            jacoby=not position.match_length and (position.jacoby if self.jacoby is None else self.jacoby),
            beavers=position.beavers if self.beavers is None else self.beavers,
        ).check()

    def _with_cube(self, position: Position) -> Position:
        owners = dict(zip(CUBE_OWNERS, (None, position.player, 1 - position.player), strict=True))
        if self.owner is not None and self.owner not in owners:
            raise InputError(f"the cube's owner is one of {', '.join(CUBE_OWNERS)}")
        owner = owners[self.owner] if self.owner else None if self.cube == 1 else position.cube_owner
        if self.cube is None:
            # A cube that someone owns has been turned.
            cube = {None: position.cube, "centre": 1}.get(self.owner, max(position.cube, 2))
            return replace(position, cube=cube, cube_owner=owner)
        if self.cube > 1 and owner is None and not self.owner:
            raise InputError(f"say who owns the cube at {self.cube}: {', '.join(CUBE_OWNERS)}")
        return replace(position, cube=self.cube, cube_owner=owner)

    def _with_score(self, position: Position) -> Position:
        length = position.match_length if self.length is None else self.length
        score = self.score
        if self.away:
            if score or min(self.away) < 1:
                raise InputError("give either a score, or the points that each side needs, from 1 up")
            length = self.length or max(position.match_length, *self.away)
            score = length - self.away[0], length - self.away[1]
        elif score and any(score) and not length and self.length is None:
            raise InputError("a score needs a match length")
        if score:
            seats = (score[1], score[0]) if position.player else score
        else:
            # A money session's score means nothing in a match, nor a match's for money.
            seats = position.score if bool(length) == bool(position.match_length) else (0, 0)

        crawford = self.crawford
        if crawford is None and (length, seats) == (position.match_length, position.score):
            crawford = position.crawford
        elif crawford is None and length and seats.count(length - 1) == 1 and position.cube == 1:
            raise InputError("with a player 1-away, say whether this is the Crawford game or post-Crawford")
        return replace(position, match_length=length, score=seats, crawford=bool(crawford))


AS_GIVEN = Overrides()


def read_pair(text: str) -> tuple[int, int]:
    pair = re.fullmatch(r"\s*(\d{1,5})\s*[-:,/ ]\s*(\d{1,5})\s*", text)
    if not pair:
        raise InputError(f"expected two numbers such as 2-4, not {text[:20]!r}")
    return int(pair[1]), int(pair[2])

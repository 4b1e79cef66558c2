"""What gnubg knows of a game at one moment: a position, and what surrounds it."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import LARGEST_CUBE, Position
from barpoint.protocol.external.fibs import board_line
from barpoint.protocol.ids.gnubg_ids import match_id, position_id, read_match_fields, write_match_fields
from barpoint.protocol.output.diagram import draw_board, plural

RESULTS = {1: "single game", 2: "gammon", 3: "backgammon"}


class Phase(IntEnum):
    """As a Match ID numbers them."""

    NO_GAME = 0
    PLAYING = 1
    OVER = 2
    RESIGNED = 3
    DROPPED = 4


@dataclass(frozen=True)
class Table:
    """gnubg's commands can set up what no game could reach, so the position is checked only when it is `asked`."""

    position: Position = field(default_factory=Position)
    phase: Phase = Phase.NO_GAME
    turn: int = 1  # who acts next; not the player on roll while an offer is open
    low_die_first: bool = False
    beavers: int = 0  # made on the pending double
    resignation: int = 0  # on offer, as a key of RESULTS
    declined: int = 0  # the resignation last turned down
    post_crawford: bool = False
    games_played: int = 0

    @classmethod
    def of(cls, position: Position, games_played: int = 0) -> "Table":
        return cls(
            replace(position, resignation=None),
            Phase.PLAYING,
            position.decider,
            resignation=position.resignation.size if position.resignation else 0,
            post_crawford=not position.crawford and position.match_length - 1 in position.score,
            games_played=games_played,
        )

    @property
    def cube_in_use(self) -> bool:
        return self.position.cube_limit > 1

    @property
    def dice(self) -> Dice:
        """In the order in which they were given; zeros before the roll."""
        high, low = self.position.dice or (0, 0)
        return (low, high) if self.low_die_first else (high, low)

    @property
    def match_is_over(self) -> bool:
        return 0 < self.position.match_length <= max(self.position.score)

    @property
    def match_id(self) -> str:
        fields = read_match_fields(match_id(self.position))
        return write_match_fields(fields._replace(state=self.phase, decider=self.turn, resignation=self.resignation))

    @property
    def gnubg_id(self) -> str:
        return f"{position_id(self.position.board)}:{self.match_id}"

    def changed(self, **changes: Any) -> "Table":
        """With these changes to the position."""
        return replace(self, position=replace(self.position, **changes))

    def resumed(self, turn: int, **changes: Any) -> "Table":
        """After a step of the game, which also withdraws any resignation."""
        after = replace(self.changed(**changes), phase=Phase.PLAYING, turn=turn, resignation=0, declined=0)
        return after if after.position.doubled else replace(after, beavers=0)

    def rolled(self, seat: int, dice: Dice) -> "Table":
        board, high_first = self.position.seen_by(seat).tobytes(), (max(dice), min(dice))
        after = self.resumed(seat, board=board, player=seat, dice=high_first, doubled=False)
        return replace(after, low_die_first=dice != high_first)

    def beavered(self) -> "Table":
        """As in gnubg, a beaver is a double in its turn, and waits for an answer."""
        after = self.resumed(1 - self.turn, cube=2 * self.position.cube, cube_owner=1 - self.position.player)
        return replace(after, beavers=self.beavers + 1)

    def won(self, winner: int, points: int, phase: Phase) -> "Table":
        score = tuple(own + points * (seat == winner) for seat, own in enumerate(self.position.score))
        return replace(self.changed(score=score), phase=phase, games_played=self.games_played + 1)

    def with_next_crawford(self) -> "Table":
        """With the flags of the game that follows at this score."""
        length, score, was_crawford = self.position.match_length, self.position.score, self.position.crawford
        if not length:
            return self
        post_crawford = self.post_crawford or (was_crawford and not self.match_is_over)
        crawford = not (post_crawford or was_crawford) and max(score) == length - 1 > min(score)
        return replace(self.changed(crawford=crawford), post_crawford=post_crawford)

    def mirrored(self) -> "Table":
        """With the seats exchanged."""
        position = self.position
        owner = None if position.cube_owner is None else 1 - position.cube_owner
        after = self.changed(player=1 - position.player, cube_owner=owner, score=position.score[::-1])
        return replace(after, turn=1 - self.turn)

    def asked(self, beavers: bool) -> Position:
        """The position for the engine. Raises InputError if there is nothing to evaluate."""
        position = self.position
        replace(position, crawford=False, doubled=False).check()
        crawford = position.crawford and position.match_length - 1 in position.score
        return replace(position, crawford=crawford, beavers=beavers)

    def asked_for_hint(self, beavers: bool) -> Position:
        """gnubg's hints count on the cube even where it is not in use."""
        position = self.asked(beavers)
        return position if self.cube_in_use else replace(position, cube_limit=LARGEST_CUBE)

    def describe_score(self, names: tuple[str, str]) -> str:
        scores = ", ".join(f"{name} {points}" for name, points in zip(names, self.position.score, strict=True))
        return f"The score (after {plural(self.games_played, 'game')}) is: {scores}"

    def describe_crawford(self) -> str:
        return ", Crawford game" if self.position.crawford else ", post-Crawford play" * self.post_crawford

    def diagram(self, names: tuple[str, str]) -> str:
        position = self.position
        if position.doubled:
            return draw_board(position, names, self.match_id, (self.turn, f"Cube offered at {2 * position.cube}"))
        note = "Rolled {}{}".format(*self.dice) if position.dice else "On roll" * (self.phase != Phase.OVER)
        note += f", resigns {RESULTS[self.resignation]}" if self.resignation else ""
        return draw_board(position, names, self.match_id, (position.player, note))

    def raw_board(self, names: tuple[str, str]) -> str:
        """Unlike a request to an external player, this always has player 1 first, and says who must take."""
        fields = board_line(replace(self.position, doubled=False), names).split(":")
        fields[1:3], fields[4:6] = fields[2:0:-1], fields[5:3:-1]
        fields[33:37] = map(str, self.dice * 2)
        fields[40], fields[51] = str(self.position.doubled * (1 - 2 * self.turn)), str(int(self.post_crawford))
        return ":".join(fields)

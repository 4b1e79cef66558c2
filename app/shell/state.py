"""gnubg's match state: a position, and the flags that gnubg keeps beside it."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.events import Event, SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position, begins_crawford_game
from barpoint.protocol.ids.fibs import board_line
from barpoint.protocol.ids.gnubg_ids import match_id, position_id, read_match_fields, write_match_fields
from barpoint.protocol.output.diagram import draw_board
from barpoint.protocol.output.words import GAME_SIZES, plural


class Phase(IntEnum):
    """The states of a game, as a Match ID numbers them."""

    NO_GAME = 0
    PLAYING = 1
    OVER = 2
    RESIGNED = 3
    DROPPED = 4


# The fields of a position that an event changes. The others are the shell's to set.
_MOVING = ("board", "dice", "player", "cube", "cube_owner", "doubled", "beavers_made")


@dataclass(frozen=True)
class MatchState:
    """gnubg's commands can set up what no game could reach, so the position is checked only when it is `asked`."""

    position: Position = field(default_factory=Position)
    phase: Phase = Phase.NO_GAME
    turn: int = 1  # who acts next; not the player on roll while an offer is open
    low_die_first: bool = False
    resignation: int = 0  # on offer, as a key of GAME_SIZES
    declined: int = 0  # the resignation last turned down
    post_crawford: bool = False
    games_played: int = 0

    @classmethod
    def of(cls, position: Position, games_played: int = 0) -> "MatchState":
        return cls(
            replace(position, resignation=None),
            Phase.PLAYING,
            position.decider,
            resignation=position.resignation.size if position.resignation else 0,
            post_crawford=position.post_crawford,
            games_played=games_played,
        )

    @classmethod
    def at_end_of(cls, game: GameRecord, games_played: int = 0) -> "MatchState":
        if not game.result:
            return cls.of(game.position, games_played)
        return cls.of(game.events[-1].before, games_played).after(game.events[-1])

    @property
    def cube_in_use(self) -> bool:
        return self.position.cube_limit > 1

    @property
    def dice(self) -> Dice:
        """The dice in the order in which they were given; zeros before the roll."""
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

    def changed(self, **changes: Any) -> "MatchState":
        """The state with these changes to the position. Withdrawing a double withdraws its beavers."""
        position = replace(self.position, **changes)
        return replace(self, position=position if position.doubled else replace(position, beavers_made=0))

    def after(self, event: Event) -> "MatchState":
        moved = self.changed(**{name: getattr(event.after, name) for name in _MOVING})
        # gnubg leaves the turn as it was where the checkers are set, or the game ends by an answer.
        keeps_turn = event.kind in (SetUp.BOARD, Act.PASS, Act.RESIGN)
        turn = self.turn if keeps_turn else moved.position.decider
        state = replace(moved, phase=Phase.PLAYING, turn=turn, resignation=0, declined=0)
        if not (result := event.result):
            return state
        state = replace(state.changed(score=result.added_to(self.position.score)), games_played=self.games_played + 1)
        if event.kind in (Act.PLAY, Act.PASS):
            return replace(state, phase=Phase.OVER if event.kind == Act.PLAY else Phase.DROPPED)
        return replace(state, phase=Phase.RESIGNED, turn=result.winner, resignation=resigned_size(event))

    def with_next_crawford(self) -> "MatchState":
        """The state with the flags of the game that follows at this score."""
        length, score, was_crawford = self.position.match_length, self.position.score, self.position.crawford
        if not length:
            return self
        post_crawford = self.post_crawford or (was_crawford and not self.match_is_over)
        crawford = begins_crawford_game(length, score, had_match_point=post_crawford or was_crawford)
        return replace(self.changed(crawford=crawford), post_crawford=post_crawford)

    def mirrored(self) -> "MatchState":
        """The state with the seats exchanged."""
        return replace(self, position=self.position.mirrored(), turn=1 - self.turn)

    def asked(self, beavers: bool) -> Position:
        """The position for the engine. Raises InputError if there is nothing to evaluate."""
        position = self.position
        replace(position, crawford=False, doubled=False, beavers_made=0).check()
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
        return ", Crawford game" if self.position.crawford else ", post-Crawford play" if self.post_crawford else ""

    def diagram(self, names: tuple[str, str]) -> str:
        position = self.position
        if position.doubled:
            return draw_board(position, names, self.match_id, (self.turn, f"Cube offered at {2 * position.cube}"))
        note = "Rolled {}{}".format(*self.dice) if position.dice else "" if self.phase == Phase.OVER else "On roll"
        note += f", resigns {GAME_SIZES[self.resignation]}" if self.resignation else ""
        return draw_board(position, names, self.match_id, (position.player, note))

    def raw_board(self, names: tuple[str, str]) -> str:
        """Unlike a request to an external player, this always has player 1 first, and says who must take."""
        fields = board_line(replace(self.position, doubled=False), names).split(":")
        fields[1:3], fields[4:6] = fields[2:0:-1], fields[5:3:-1]
        fields[33:37] = map(str, self.dice * 2)
        fields[40], fields[51] = str(self.position.doubled * (1 - 2 * self.turn)), str(int(self.post_crawford))
        return ":".join(fields)


def resigned_size(ending: Event) -> int:
    """gnubg has no other way for a game to end early, so a forfeit counts as a resignation too."""
    points = ending.result.points if ending.result else 0
    return min(max(points // ending.before.cube, 1), 3)

"""The functions of the `gnubg` module, with gnubg's names, arguments and results."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from types import ModuleType
from typing import Any

from barpoint.app.shell.automatic import carry_on
from barpoint.app.shell.navigation import go_to
from barpoint.app.shell.refusals import Unsupported
from barpoint.app.shell.session import Session
from barpoint.app.shell.state import MatchState, Phase
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.equities import cubeless_equity, equity_at_chance, match_chance, match_equities
from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import ROLLS
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.ids.gnubg_ids import position_id, read_position_id
from barpoint.protocol.notation import find_play, read_steps, write_play
from barpoint.protocol.output.hint_text import cube_verdict

from . import shapes
from .rollout_shapes import hinted_rollout
from .shapes import Board, Fields

# In the order of gnubg's codes for them.
_VERDICTS = [
    "Double, take",
    "Double, pass",
    "No double, take",
    "Too good to double, take",
    "Too good to double, pass",
    "Double, beaver",
    "No double, beaver",
    "Redouble, take",
    "Redouble, pass",
    "No redouble, take",
    "Too good to redouble, take",
    "Too good to redouble, pass",
    "No redouble, beaver",
    "Never double, take (dead cube)",
    "Never redouble, take (dead cube)",
    "Unknown cube decision",
    "Optional double, take",
    "Optional redouble, take",
    "Optional double, beaver",
    "Optional double, pass",
    "Optional redouble, pass",
]


def build_module(session: Session, run_line: Callable[[Session, str], None]) -> ModuleType:
    def refuse(name: str) -> None:
        raise AttributeError(str(Unsupported(f"gnubg.{name}")))

    module, functions = ModuleType("gnubg", __doc__), _Functions(session, run_line)
    vars(module).update({name: getattr(functions, name) for name in vars(_Functions) if not name.startswith("_")})
    vars(module)["__getattr__"] = refuse
    return module


class _Functions:
    """An argument that is left out is taken from the game in progress."""

    def __init__(self, session: Session, run_line: Callable[[Session, str], None]) -> None:
        self._session, self._run_line = session, run_line

    def command(self, line: str) -> None:
        self._run_line(self._session, line)

    def show(self, what: str) -> str:
        with self._session.terminal.captured() as output:
            self.command(f"show {what}")
        return output.getvalue().rstrip("\n")

    def setgnubgid(self, text: str) -> None:
        self.command(f"set gnubgid {text}")

    def nextturn(self) -> None:
        self._session.turn_has_ended = True
        carry_on(self._session)

    def updateui(self) -> None:
        """There is no window to update."""

    def board(self) -> Board | None:
        state = self._session.state
        return shapes.board_tuples(state.position.board) if state.phase else None

    def positionid(self, board: Board | None = None) -> str:
        return position_id(self._state(board).position.board)

    def positionfromid(self, text: str | None = None) -> Board | None:
        return shapes.board_tuples(read_position_id(text)) if text else self.board()

    def matchid(self, cube: Fields | None = None, turn: Fields | None = None) -> str:
        return self.gnubgid(None, cube, turn).partition(":")[2]

    def gnubgid(self, board: Board | None = None, cube: Fields | None = None, turn: Fields | None = None) -> str:
        if not (self._session.state.phase or cube):
            raise InputError("no current position available")
        return shapes.read_turn(self._state(board, cube), turn or {}).gnubg_id

    def cubeinfo(self, *values: Any) -> dict[str, Any]:
        names = ("cube", "cubeowner", "move", "matchto", "score", "crawford", "bgv")
        given = dict(zip(names, values, strict=False))
        position = self._state(None, given).position
        if not position.match_length:
            position = replace(position, score=(0, 0), crawford=False)
        # gnubg fills this field with the number of beavers that have been made, and not with the rule.
        fields = shapes.cube_fields(replace(position, beavers=position.beavers_made > 0))
        return fields | {"bgv": given.get("bgv", int(self._session.variation == Variation.NACKGAMMON))}

    def posinfo(self, *values: Any) -> dict[str, Any]:
        given = dict(zip(("turn", "resigned", "doubled", "gamestate", "dice"), values, strict=False))
        return shapes.turn_fields(self._session.state) | given

    def evalcontext(self, *values: Any) -> dict[str, Any]:
        fields = shapes.context_fields(self._session.settings.hints.chequerplay)
        return fields | dict(zip(fields, values, strict=False))

    def hint(self, most: int = -1) -> dict[str, Any]:
        state, context = (
            self._session.playing("You must set up a board first."),
            self._session.settings.hints.chequerplay,
        )
        if state.resignation or not state.position.dice:
            raise InputError("Hints for cube actions not yet implemented; use gnubg.cfevaluate()")
        hint = self._session.hint(context, None if most < 0 else most or 10)
        plays = [
            {
                "movenum": rank,
                "type": "eval",
                "move": write_play(play.path),
                "equity": play.equity,
                "eqdiff": play.equity - hint.equity,
                "context": shapes.context_fields(replace(context, plies=play.plies)),
                "details": {"probs": tuple(play.probabilities), "score": play.equity},
            }
            for rank, play in enumerate(hint.plays, 1)
        ]
        for rank, fields in enumerate(plays):
            if estimate := hint.rollout_of(rank):
                fields |= hinted_rollout(hint.position, estimate, self._session.settings.rollout)
        return {"hinttype": "chequer", "gnubgid": state.gnubg_id, "hint": plays}

    def findbestmove(
        self,
        board: Board | None = None,
        cube: Fields | None = None,
        context: Fields | None = None,
        dice: Sequence[int] | None = None,
        filters: Sequence[Fields] | None = None,
    ) -> tuple[int, ...]:
        if not any(dice := dice or self._session.state.dice):
            raise InputError("the dice have not been rolled")
        position = self._question(board, cube, dice=(max(dice), min(dice)))
        search = shapes.read_context(self._session.settings.hints.chequerplay, context, filters)
        return tuple(chain(*shapes.sorted_steps(search.action(self._session.engine, position).path)))

    def evaluate(
        self, board: Board | None = None, cube: Fields | None = None, context: Fields | None = None
    ) -> tuple[float, ...]:
        position = self._question(board, cube, dice=None)
        search = shapes.read_context(self._session.settings.hints.chequerplay, context)
        chances = search.hint(self._session.engine, position).probabilities
        return *chances, cubeless_equity(position, chances)

    def cfevaluate(
        self, board: Board | None = None, cube: Fields | None = None, context: Fields | None = None
    ) -> tuple[float, float, float, float, int, str]:
        position = self._question(board, cube, dice=None)
        search = replace(shapes.read_context(self._session.settings.hints.cubedecision, context), cubeful=True)
        hint = search.hint(self._session.engine, position)
        if action := hint.cube:
            verdict = cube_verdict(action, position.cube_owner is not None)
            figures = hint.equity, action.no_double, action.double_take, action.double_pass
        else:
            is_dead = position.match_length and position.cube_owner != 1 - position.player
            never = f"Never {'double' if position.cube_owner is None else 'redouble'}, take (dead cube)"
            verdict, figures = (
                never if is_dead else "Unknown cube decision",
                (hint.equity, hint.equity, hint.equity, 1.0),
            )
        return *figures, _VERDICTS.index(verdict if verdict in _VERDICTS else "Unknown cube decision"), verdict

    def classifypos(self, board: Board | None = None, variation: int = 0) -> int:
        shapes.check_variation(variation)
        return shapes.class_of(board or shapes.board_tuples(self._session.state.position.board))

    def eq2mwc(self, equity: float = 0.0, cube: Fields | None = None) -> float:
        return match_chance(self._state(None, cube).position, equity)

    def mwc2eq(self, chance: float = 0.0, cube: Fields | None = None) -> float:
        return equity_at_chance(self._state(None, cube).position, chance)

    def met(self, size: int | None = None) -> list[Any]:
        size = self._session.state.position.match_length or FARTHEST_AWAY if size is None else size
        if not 0 <= size <= FARTHEST_AWAY:
            raise InputError(f"the match equity table ends at {FARTHEST_AWAY} points to go")
        before_crawford, after_crawford = match_equities(size)
        return [before_crawford, after_crawford, list(after_crawford)]

    def parsemove(self, text: str) -> tuple[tuple[int, int], ...]:
        return tuple(read_steps(text.replace("-", "/")))

    def movetupletostring(self, move: Sequence[Any], board: Board) -> str:
        points = [point for each in move for point in (each if isinstance(each, Sequence) else [each])]
        text = " ".join(
            f"{source}/{target}" for source, target in zip(points[::2], points[1::2], strict=True) if source > 0
        )
        for high, low in ROLLS.tolist():
            with suppress(InputError):
                return write_play(find_play(shapes.read_board(board), (high, low), text)[1])
        return text

    def navigate(self, next: int | None = None, game: int | None = None) -> tuple[int, int] | None:
        """Without arguments, to the start of the match. Returns the steps that lay past the end and the games moved."""
        cursor = self._session.cursor
        if next is not None and next < 0:
            raise InputError("navigate cannot go back within a game")
        to_start = next is None and game is None
        wanted_game = 0 if to_start else cursor.game_number + (game or 0)
        wanted_step = (next or 0) + (cursor.steps_taken if next is not None and not game else 0)
        go_to(self._session, wanted_game, wanted_step, with_dice=not to_start)
        # As gnubg counts them, going back too far adds to the games.
        result = wanted_step - cursor.steps_taken, abs(game or 0) - (wanted_game - cursor.game_number)
        return result if any(result) else None

    def match(self, analysis: int = 1, boards: int = 1, statistics: int = 0, verbose: int = 0) -> dict[str, Any] | None:
        # Slow to import, and of no use to a script that wants only hints.
        from .match_shape import match_fields

        if not self._session.cursor.games:
            return None
        return match_fields(self._session, bool(analysis), bool(boards), bool(statistics), bool(verbose))

    def _state(self, board: Board | None, cube: Fields | None = None) -> MatchState:
        state = self._session.state.changed(beavers=self._session.settings.beavers > 0)
        state = replace(
            state, position=shapes.read_cube(state.position, cube or {}), phase=state.phase or Phase.PLAYING
        )
        return state.changed(board=shapes.read_board(board)) if board else state

    def _question(self, board: Board | None, cube: Fields | None, dice: tuple[int, int] | None) -> Position:
        state = self._state(board, cube).changed(dice=dice, doubled=False)
        return state.asked_for_hint(state.position.beavers)

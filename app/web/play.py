"""Answers the play screen: applies one action to a saved game, and says what to show."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from barpoint.analysis.library.matches import has_match
from barpoint.analysis.review import judge_action
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.cup import DiceCup
from barpoint.engine.rules.events import require_legal
from barpoint.engine.rules.position import Act, Decision, Resignation
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import position_id
from barpoint.protocol.output.words import GAME_SIZES

from .analyst import Analyst
from .keeping import keep_earlier_matches, keep_games, leave_match
from .moving import finished_play
from .play_view import tutor_view, view
from .reading import PageRequest
from .saved_game import ENGINE, HUMAN, Length, SavedGame, Stored, read_stored

# Past this, a money session carries on with its score alone, since every request replays all that is saved.
_EVENTS_WORTH_REPLAYING = 2000
# The engine does not play on for a gain that is within its own error.
_NOT_WORTH_PLAYING_ON = 0.01


class PlayRequest(PageRequest):
    game: str | None
    action: Literal[
        "look", "new", "reset", "next", "keep", "engine",
        "move", "undo", "retry", "play", "roll", "double", "take", "pass", "resign",
    ]  # fmt: skip
    tutor: bool = False
    move: str = ""
    size: Literal[1, 2, 3] = 1  # of a resignation
    length: Length = 0  # of a new game
    opponent: str | float = "2-ply"
    variation: Variation = Variation.BACKGAMMON


@dataclass(frozen=True)
class PlayScreen:
    engine: Engine
    dice: DiceCup
    analyst: Analyst

    def answer(self, request: PlayRequest) -> dict[str, Any]:
        if request.game is None or request.action in ("new", "reset"):
            return self._reply(self._begin(request))
        saved, shown = SavedGame(read_stored(request.game)), {}
        if request.action == "next" or not saved.match.games:
            saved = self._next_game(saved)
        elif request.action == "keep":
            keep_games(self.analyst, saved)
        elif request.action == "engine":
            self._engine_acts(saved)
        elif request.action == "look":
            with suppress(BarpointError):
                keep_earlier_matches(self.analyst, saved.stored)
        else:
            shown = self._human_acts(saved, request)
        return self._reply(saved, shown)

    def _reply(self, saved: SavedGame, shown: dict[str, Any] | None = None) -> dict[str, Any]:
        kept_as = None
        with suppress(BarpointError):
            if saved.stored.kept_as and has_match(self.analyst.library, saved.stored.kept_as):
                kept_as = saved.stored.kept_as
        return {"game": saved.text, "view": view(saved) | {"kept_as": kept_as} | (shown or {})}

    def _begin(self, request: PlayRequest) -> SavedGame:
        """What was played goes to the library. After a money game, `new` carries on with the session."""
        saved, earlier = SavedGame(Stored(request.length, request.opponent, variation=request.variation)), None
        with suppress(InputError):
            earlier = SavedGame(read_stored(request.game or ""))
        if earlier and earlier.match.games:
            if request.action == "new" and not request.length and not earlier.match.length:
                is_same = (request.opponent, request.variation) == (earlier.stored.opponent, earlier.stored.variation)
                if earlier.game.over and is_same:
                    return self._next_game(earlier)
                saved.stored.score = earlier.game.final_score()
            saved.stored.unkept = leave_match(self.analyst, earlier)
        return self._next_game(saved)

    def _next_game(self, saved: SavedGame) -> SavedGame:
        if len(saved.stored.events) > _EVENTS_WORTH_REPLAYING and saved.game.over and not saved.match.length:
            unkept = leave_match(self.analyst, saved)
            stored, score = saved.stored, saved.game.final_score()
            saved = SavedGame(Stored(0, stored.opponent, score, variation=stored.variation, unkept=unkept))
        seat, (first, second) = self.dice.opening()
        saved.record(f"open {seat} {first}{second}")
        return saved

    def _human_acts(self, saved: SavedGame, request: PlayRequest) -> dict[str, Any]:
        """Returns what there is to show besides the game."""
        if saved.game.over or saved.game.position.decider == ENGINE:
            raise InputError("it is not your turn")
        moves = saved.stored.moves
        shifted = {"move": [*moves, request.move], "undo": moves[:-1], "retry": []}
        if request.action in shifted:
            saved.stored.moves = shifted[request.action]
        elif request.action == "resign":
            return self._offer_resignation(saved, request.size)
        else:
            decision = _decision(saved, Act(request.action))
            if request.tutor and (mistake := self._mistake(decision)):
                return tutor_view(mistake)
            self._carry_out(saved, decision)
        return {}

    def _offer_resignation(self, saved: SavedGame, size: int) -> dict[str, Any]:
        if saved.game.position.doubled:
            raise InputError("take or pass the double first")
        offered = replace(saved.game.position, resignation=Resignation(HUMAN, size))
        answer = self.engine.hint(offered, top=1).resignation
        if answer and answer.rejected > answer.accepted + _NOT_WORTH_PLAYING_ON:
            return {"status": f"barpoint turns down a {GAME_SIZES[size]}, and plays on for more. Your turn."}
        saved.record(f"resign {size}")
        return {}

    def _mistake(self, decision: Action) -> Verdict | None:
        if decision.act == Act.ROLL and decision.position.decision == Decision.ROLL:
            return None
        verdict = judge_action(self.engine, decision, self.analyst.plan)
        return verdict if verdict.mark else None

    def _carry_out(self, saved: SavedGame, decision: Action) -> None:
        if decision.act == Act.ROLL:
            saved.record("roll {}{}".format(*self.dice.roll()))
        else:
            saved.record(f"play {position_id(decision.board)}" if decision.board else decision.act.value)

    def _engine_acts(self, saved: SavedGame) -> None:
        if saved.game.over or saved.game.position.decider != ENGINE:
            raise InputError("it is not barpoint's turn")
        [choice] = self.engine.choose([saved.game.position], saved.effort)
        self._carry_out(saved, choice)
        if choice.act == Act.ROLL:
            self._engine_acts(saved)


def _decision(saved: SavedGame, act: Act) -> Action:
    position = saved.game.position
    if act == Act.PLAY:
        return finished_play(position, saved.stored.moves)
    require_legal(position, act)
    return Action(position, act)

"""Answers the play page: applies one action to a saved game, and says what to show."""

import random
from typing import Any

from barpoint.analysis.review import Verdict, judge_action
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Act, Action
from barpoint.engine.rules.position import Decision
from barpoint.engine.rules.turn import turned
from barpoint.protocol.ids.gnubg_ids import position_id

from .fields import field, optional_field
from .play_view import view
from .saved_game import ENGINE, SavedGame

_TUTOR_EFFORT = at_plies(2)


def play(engine: Engine, dice: random.Random, request: Any) -> dict[str, Any]:
    saved = SavedGame(field(request, "game", dict))
    action = field(request, "action", str)
    if not saved.match.games or action == "next":
        first, second = dice.sample(range(1, 7), 2)
        saved.record(f"open {int(second > first)} {first}{second}")
    elif action == "engine":
        _engine_acts(engine, dice, saved)
    elif action != "look":
        decision = _human_decision(saved, action, request)
        if decision and optional_field(request, "tutor", bool) and (mistake := _mistake(engine, decision)):
            return {"game": saved.stored(), "view": view(saved, mistake)}
        if decision:
            _carry_out(saved, decision, dice)
    return {"game": saved.stored(), "view": view(saved)}


def _human_decision(saved: SavedGame, action: str, request: Any) -> Action | None:
    """None for an action that only shifts checkers."""
    position = saved.game.position
    if saved.game.over or position.decider == ENGINE:
        raise InputError("it is not your turn")
    if action in ("move", "undo", "retry"):
        saved.moves = {"undo": saved.moves[:-1], "retry": []}.get(action, saved.moves)
        saved.moves += [field(request, "move", str)] if action == "move" else []
        return None
    if action == "play":
        partial = saved.partial_play()
        if not partial.complete:
            raise InputError("the play is not complete")
        return Action(position, Act.PLAY, turned(partial.board), partial.legal[turned(partial.board)])
    possible = ["take", "pass"] if position.doubled else ["roll", *["double"] * position.may_double]
    if position.dice or action not in possible:
        raise InputError(f"{action[:20]!r} is not possible now")
    return Action(position, Act(action))


def _mistake(engine: Engine, decision: Action) -> Verdict | None:
    if decision.act == Act.ROLL and decision.position.decision == Decision.ROLL:
        return None
    verdict = judge_action(engine, decision, _TUTOR_EFFORT)
    return verdict if verdict.mark else None


def _carry_out(saved: SavedGame, decision: Action, dice: random.Random) -> None:
    if decision.act == Act.ROLL:
        saved.record(f"roll {dice.randint(1, 6)}{dice.randint(1, 6)}")
    else:
        saved.record(f"play {position_id(decision.board)}" if decision.board else decision.act.value)
    saved.moves = []


def _engine_acts(engine: Engine, dice: random.Random, saved: SavedGame) -> None:
    if saved.game.over or saved.game.position.decider != ENGINE:
        raise InputError("it is not barpoint's turn")
    if not saved.game.position.dice:
        choice = engine.choose([saved.game.position], saved.effort)[0]
        _carry_out(saved, choice, dice)
        if choice.act != Act.ROLL:
            return
    _carry_out(saved, engine.choose([saved.game.position], saved.effort)[0], dice)

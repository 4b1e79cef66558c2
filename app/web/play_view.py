"""What the play page shows for a saved game."""

from dataclasses import replace
from typing import Any

from barpoint.analysis.review import Verdict
from barpoint.analysis.wording import best_choice, choice_made
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.app.reports.html import diagram
from barpoint.engine.rules.game import Act, Action, Game
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Decision
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.diagram import plural

from .saved_game import ENGINE, HUMAN, SavedGame

_CUBE_NEWS = {Act.DOUBLE: "Double", Act.TAKE: "Take", Act.PASS: "Pass"}


def view(saved: SavedGame, mistake: Verdict | None = None) -> dict[str, Any]:
    game, position = saved.game, saved.game.position
    score = game.final_score()
    stakes = f"Match to {saved.match.length}{', Crawford game' * position.crawford}"
    shown: dict[str, Any] = {
        "score": f"You {score[HUMAN]} \u2013 {score[ENGINE]} barpoint",
        "stakes": f"{stakes if saved.match.length else 'Money game'}, {saved.effort.name}",
        "id": None if game.over else gnubg_id(position),
        "log": [[saved.match.names[action.position.decider], _describe(action)] for action in game.actions],
        "can_export": any(each.over for each in saved.match.games),
        "engine_to_act": not game.over and position.decider == ENGINE,
        "board": _board_after_last_play(game),
        "moves": [],
        "buttons": [],
    }
    if mistake:
        return shown | _tutor(mistake)
    if game.over:
        return shown | _result(saved)
    if position.decider == ENGINE:
        return shown | {"status": "barpoint is thinking\u2026"}
    if position.doubled:
        return shown | {
            "status": f"barpoint doubles to {2 * position.cube}.",
            "buttons": [["take", "Take"], ["pass", "Pass"]],
        }
    if position.dice:
        return shown | _move_in_progress(saved)
    buttons = [["roll", "Roll"]] + [["double", "Double"]] * (position.decision == Decision.DOUBLE)
    return shown | {"status": f"barpoint: {_describe(game.actions[-1])}. Your turn.", "buttons": buttons}


def _describe(action: Action) -> str:
    if dice := action.position.dice:
        return f"{dice[0]}{dice[1]}: {write_play(action.path) or 'no play'}"
    return _CUBE_NEWS[action.act]


def _board_after_last_play(game: Game) -> str:
    """The engine's play stays drawn until the human acts."""
    last = game.actions[-1] if game.actions else None
    if last and last.act == Act.PLAY and last.position.player == ENGINE:
        return board_svg(last.position, HUMAN, [Arrows(hops_of(last.path), "played")], moved=game.position)
    return board_svg(game.position, HUMAN)


def _move_in_progress(saved: SavedGame) -> dict[str, Any]:
    position, partial = saved.game.position, saved.partial_play()
    moved = replace(position, board=partial.board)
    roll = "{}{}".format(*position.dice or ())
    if not partial.complete:
        status = f"You have {roll} to play. Click or drag a checker."
    else:
        status = "Confirm your play, or undo it." if partial.hops else f"You cannot play {roll}."
    return {
        "board": board_svg(position, HUMAN, moved=moved, dice_used=partial.dice_used, clickable=True),
        "status": status,
        "moves": list(partial.moves()),
        "buttons": [["play", "Done"]] * partial.complete + [["undo", "Undo"]] * bool(partial.hops),
    }


def _tutor(mistake: Verdict) -> dict[str, Any]:
    return {
        "board": diagram(mistake.action.position, mistake.hint, mistake.played),
        "status": f"That is {mistake.mark}: it loses {mistake.loss:.3f}.",
        "tutor": {"played": choice_made(mistake), "best": best_choice(mistake)},
        "buttons": [["retry", "Try again"], [mistake.action.act.value, "Go on anyway"]],
    }


def _result(saved: SavedGame) -> dict[str, Any]:
    game, goes_on = saved.game, saved.following_game() is not None
    size = ("", "", "a gammon, ", "a backgammon, ")[game.margin]
    ending = " and the match" if saved.match.length and not goes_on else ""
    winner = "You win" if game.winner == HUMAN else "barpoint wins"
    return {
        "status": f"{winner} {size}{plural(game.points, 'point')}{ending}.",
        "buttons": [["next", "Next game"]] * goes_on,
    }

"""What the play screen shows for a saved game."""

from typing import Any

from barpoint.analysis.wording import best_choice, choice_made
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.app.reports.html import diagram
from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.words import GAME_SIZES, plural

from .explaining import explainable
from .moving import moving_view
from .saved_game import ENGINE, HUMAN, SavedGame

_CUBE_NEWS = {Act.DOUBLE: "Double", Act.TAKE: "Take", Act.PASS: "Pass"}


def view(saved: SavedGame) -> dict[str, Any]:
    game, position, stored = saved.game, saved.game.position, saved.stored
    score, finished = game.final_score(), len(saved.finished.games)
    crawford = ", Crawford game" if position.crawford else ""
    stakes = f"Match to {stored.length}{crawford}" if stored.length else "Money session"
    if stored.variation == Variation.NACKGAMMON:
        stakes += ", Nackgammon"
    engine_to_act = not game.over and position.decider == ENGINE
    is_match_open = stored.length > 0 and 0 < max(score) < stored.length
    return {
        "score": f"You {score[HUMAN]} \u2013 {score[ENGINE]} barpoint",
        "stakes": f"{stakes}, against {saved.opponent_name}",
        "settings": {"points": stored.length, "opponent": stored.opponent, "variation": stored.variation},
        "position": None if game.over else xgid(position),
        "log": [[saved.match.names[action.position.decider], _describe(action)] for action in game.actions],
        "is_unfinished": saved.is_under_way or is_match_open or bool(stored.moves),
        "can_export": finished > 0,
        "has_unkept": bool(stored.unkept),
        "resignations": [_cost_of_resigning(position, size) for size in GAME_SIZES],
        "can_reset": not stored.length and any(score),
        "can_resign": not game.over and not engine_to_act and not position.doubled,
        "automatic": "engine" if engine_to_act else "keep" if game.over and finished > stored.games_kept else None,
        "board": _board_after_last_play(game),
        "moves": [],
        "buttons": [],
    } | _prompt(saved)


def tutor_view(mistake: Verdict) -> dict[str, Any]:
    return {
        "board": diagram(mistake.hint, mistake.played, HUMAN),
        "status": f"That is {mistake.mark}: it loses {mistake.loss:.3f}.",
        "tutor": {
            "played": choice_made(mistake),
            "best": best_choice(mistake),
            "explainable": explainable(mistake.hint_with_played),
            "against": write_play(mistake.played.path) if mistake.played else None,
            "viewer": HUMAN,
        },
        "moves": [],
        "buttons": [["retry", "Try again"], [mistake.action.act.value, "Go on anyway"]],
    }


def _cost_of_resigning(position: Position, size: int) -> str:
    points = size * position.cube
    ending = ", and the match" if position.match_length and points >= position.away(ENGINE) else ""
    return f"A {GAME_SIZES[size]}: {plural(points, 'point')}{ending}"


def _prompt(saved: SavedGame) -> dict[str, Any]:
    game, position = saved.game, saved.game.position
    if game.over:
        button = ["next", "Next game"] if saved.following_game() else ["new", "New match"]
        return {"status": _result(saved), "buttons": [button]}
    if position.decider == ENGINE:
        return {"status": "barpoint is thinking\u2026"}
    if position.dice:
        return moving_view(position, saved.stored.moves)
    if saved.stored.moves:
        raise InputError("the dice have not been rolled")
    if position.doubled:
        buttons = [["take", "Take"], ["pass", "Pass"]]
        return {"status": f"barpoint doubles to {2 * position.cube}.", "buttons": buttons}
    buttons = [["roll", "Roll"]] + ([["double", "Double"]] if position.decision == Decision.DOUBLE else [])
    return {"status": f"barpoint: {_describe(game.actions[-1])}. Your turn.", "buttons": buttons}


def _describe(action: Action) -> str:
    if dice := action.position.dice:
        return f"{dice[0]}{dice[1]}: {write_play(action.path) or 'no play'}"
    return _CUBE_NEWS[action.act]


def _board_after_last_play(game: GameRecord) -> str:
    """The engine's play stays drawn until the human acts."""
    last = game.actions[-1] if game.actions else None
    if last and last.act == Act.PLAY and last.position.player == ENGINE:
        return board_svg(last.position, HUMAN, [Arrows(last.path, "played")], moved=game.position)
    return board_svg(game.position, HUMAN)


def _result(saved: SavedGame) -> str:
    game, you_win = saved.game, saved.game.winner == HUMAN
    if game.margin:
        how = ""
    elif game.resigned_at:
        how = "You resign. "
    else:
        how = "barpoint passes. " if you_win else "You pass. "
    size = ("", "", "a gammon, ", "a backgammon, ")[game.margin]
    ending = "" if saved.following_game() else " and the match"
    return f"{how}{'You win' if you_win else 'barpoint wins'} {size}{plural(game.points, 'point')}{ending}."

"""Explanations on the page. They are asked for once their answer is shown, so the page sends that answer back."""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from barpoint.analysis.explanations.explaining import explain
from barpoint.analysis.explanations.explanation import PLIES, ExplainedRoll, Explanation
from barpoint.analysis.explanations.names import count_rolls, name_rolls, roll_name
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import CubeAction, Hint, Probabilities, RankedPlay
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_DICE
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import find_play, results_of, write_play

from .reading import PageRequest

_Chances = Annotated[list[Annotated[float, Meta(ge=0, le=1)]], Meta(min_length=5, max_length=5)]
_Equity = Annotated[float, Meta(ge=-1e9, le=1e9)]


class ShownPlay(PageRequest):
    move: str
    equity: _Equity
    plies: int
    chances: _Chances


class ShownHint(PageRequest):
    position: str
    cubeful: bool
    chances: _Chances
    plays: Annotated[list[ShownPlay], Meta(max_length=100)]
    cube: tuple[_Equity, _Equity] | None  # no double, and double/take


class ExplanationRequest(PageRequest):
    hint: ShownHint
    against: str | None = None


class RollRequest(PageRequest):
    position: str
    move: str
    viewer: bool


def explainable(hint: Hint) -> dict[str, Any] | None:
    """What the page needs to ask for the explanation; None where there was no choice."""
    if hint.resignation or not (hint.cube or hint.plays[1:]):
        return None
    plays = [
        ShownPlay(write_play(play.path), hint.comparable_equity(play), play.plies, list(play.probabilities))
        for play in hint.plays
    ]
    cube = (hint.cube.no_double, hint.cube.double_take) if hint.cube else None
    return msgspec.to_builtins(ShownHint(xgid(hint.position), hint.cubeful, list(hint.probabilities), plays, cube))


def explanation_view(engine: Engine, request: ExplanationRequest) -> dict[str, Any]:
    hint = _hint(request.hint)
    explanation = explain(engine, hint, results_of(hint.position, [request.against] if request.against else []))
    whose = "The opponent's" if hint.position.dice or hint.position.doubled else "Your"
    rolls = sorted(explanation.rolls, key=lambda roll: -roll.difference)
    return {
        "paragraphs": explanation.beside_the_list,
        "heading": f"{whose} rolls, by how far {explanation.play} is ahead at {PLIES}-ply",
        "rolls": [_roll_view(explanation, roll, hint.position) for roll in rolls if any(roll.plays)],
    }


def roll_board(request: RollRequest) -> dict[str, Any]:
    position = read_position(request.position)
    arrows = [Arrows(_play_named(position, request.move)[1])]
    return {"board": board_svg(position, int(request.viewer), arrows, numbered_for=position.player)}


def _hint(shown: ShownHint) -> Hint:
    position, plays = read_position(shown.position), []
    for play in shown.plays:
        board, path = _play_named(position, play.move)
        plays.append(RankedPlay(path, board, play.equity, play.plies, Probabilities(*play.chances)))
    if shown.cube and (position.dice or not position.may_double):
        raise InputError("no cube action is open")
    cube = CubeAction(*shown.cube, beavers=position.may_beaver) if shown.cube else None
    return Hint(position, position.decision, 0, shown.cubeful, 0, Probabilities(*shown.chances), tuple(plays), cube)


def _play_named(position: Position, move: str) -> tuple[bytes, int]:
    return find_play(position.board, position.dice_to_play(), move)


def _roll_view(explanation: Explanation, roll: ExplainedRoll, position: Position) -> dict[str, Any]:
    plays = [
        {"after": choice, "move": write_play(play.path), "position": xgid(play.position)}
        for choice, play in zip((explanation.play, explanation.against), roll.plays, strict=True)
        if play
    ]
    is_about_market = explanation.points and not position.doubled
    return {
        "dice": roll_name(roll.dice),
        "difference": roll.difference,
        "plays": plays,
        "note": _market_note(roll) if is_about_market else "",
    }


def _market_note(roll: ExplainedRoll) -> str:
    is_lost = np.array([dice in roll.market_losers for dice in ROLL_DICE])
    if is_lost.all() or not is_lost.any():
        return f"The market is gone after {'every' if is_lost.all() else 'no'} reply."
    replies = f"{count_rolls(is_lost)} of the 36 replies ({name_rolls(is_lost, np.zeros(ROLL_COUNT))})"
    return f"The market is gone after {replies}."

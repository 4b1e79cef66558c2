"""What `gnubg.match()` returns. There, unlike on the board, X is player 0."""

import math
import re
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from barpoint.analysis.statistics import Statistics, lost
from barpoint.app.shell.session import Session
from barpoint.app.shell.state import resigned_size
from barpoint.engine.equities import cubeless_equity, gnubg_output
from barpoint.engine.hints import CubeAction, Hint
from barpoint.engine.opinions import Estimate
from barpoint.engine.rules.events import Event, SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import Verdict
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.ids.gnubg_ids import position_id

from .rollout_shapes import rollout_context, rollout_fields
from .shapes import context_fields, sorted_steps

_SIDES = "XO"
_ACTIONS: dict[Act | SetUp, str] = {Act.PLAY: "move", Act.BEAVER: "double", Act.PASS: "drop"}
_ENDED_EARLY = (Act.RESIGN, SetUp.RESULT)
_CUBE_ERRORS = (
    "missed-double-below-cp",
    "missed-double-above-cp",
    "wrong-double-below-dp",
    "wrong-double-above-tg",
    "wrong-take",
    "wrong-drop",
)
_LUCK = {"very unlucky": "verybad", "unlucky": "bad", None: "unmarked", "lucky": "good", "very lucky": "verygood"}

_Fields = dict[str, Any]


class _Wanted(NamedTuple):
    session: Session
    analysis: bool
    boards: bool
    verbose: bool


def match_fields(session: Session, analysis: bool, boards: bool, statistics: bool, verbose: bool) -> _Fields:
    games, wanted = session.cursor.games, _Wanted(session, analysis, boards, verbose)
    fields = [
        {"info": _game_info(game), "game": tuple(_event(event, wanted) for event in game.events)}
        | (_statistics([game]) if statistics else {})
        for game in games
    ]
    return {"match-info": _match_info(session), "games": tuple(fields)} | (_statistics(games) if statistics else {})


def _given(fields: _Fields) -> _Fields:
    return {key: value for key, value in fields.items() if value is not None}


def _match_info(session: Session) -> _Fields:
    games, details = session.cursor.games, session.details
    rules, final_score = games[0].start, games[-1].final_score()
    # For money, gnubg names the first player who has a point at all.
    enough = rules.match_length or 1
    named = {
        "NoCube": rules.cube_limit == 1,
        "Crawford": rules.match_length > 1 and session.has_crawford_rule,
        "Jacoby": rules.jacoby and not rules.match_length,
    }
    # gnubg dates a match today unless it is told otherwise.
    day = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", details.date or date.today().isoformat())
    players = {
        side: _given({"name": name, "rating": rating and f"{rating:g}"})
        for side, name, rating in zip(_SIDES, session.names, details.ratings, strict=True)
    }
    is_analysed = any(game.verdicts for game in games)
    is_rolled_out = any(verdict.hint.rollout for game in games for verdict in game.verdicts)
    return players | _given(
        {
            "match-length": rules.match_length,
            "date": day and tuple(map(int, day.groups()[::-1])),
            "event": details.event,
            "round": details.round,
            "place": details.site,
            "annotator": details.annotator,
            "comment": details.comment,
            "result": next((sign for sign, score in zip((-1, 1), final_score, strict=True) if score >= enough), 0),
            "variation": "Nackgammon" if session.variation == Variation.NACKGAMMON else "Standard",
            "rules": tuple(name for name, holds in named.items() if holds) or None,
            "default-eval-context": context_fields(session.settings.analysis.chequerplay) if is_analysed else None,
            "default-rollout-context": rollout_context(session.settings.rollout) if is_rolled_out else None,
        }
    )


def _game_info(game: GameRecord) -> _Fields:
    start = game.start
    info: _Fields = {"score-X": start.score[0], "score-O": start.score[1], "winner": None}
    if start.match_length - 1 in start.score:
        info["crawford"] = start.crawford
    if game.result:
        winner, points, _ = game.result
        info |= {"winner": _SIDES[winner], "points-won": points, "resigned": game.events[-1].kind in _ENDED_EARLY}
    return info


def _event(event: Event, wanted: _Wanted) -> _Fields:
    before, after, player = event.before, event.after, _SIDES[event.seat]
    match event.kind:
        case SetUp.BOARD:
            return {"action": "set", "board": position_id(after.seen_by(0).tobytes())}
        case Act.ROLL | SetUp.TURN:
            return {"action": "set", "player": player, "dice": after.dice or (0, 0)}
        case SetUp.CUBE_VALUE:
            return {"action": "set", "cube": after.cube}
        case SetUp.CUBE_OWNER:
            return {"action": "set", "cube-owner": "centered" if after.cube_owner is None else _SIDES[after.cube_owner]}
        case Act.RESIGN | SetUp.RESULT:
            return {"action": "resign", "player": player, "points": resigned_size(event)}
    fields: _Fields = {"action": _ACTIONS.get(event.kind, event.kind.value), "player": player}
    if event.action and event.kind == Act.PLAY:
        fields |= {"dice": before.dice, "move": sorted_steps(event.action.path)}
    if wanted.boards and fields["action"] in ("move", "double"):
        fields["board"] = position_id(before.board)
    verdicts = event.analysis if wanted.analysis else ()
    judged = {key: value for verdict in verdicts for key, value in _given(_analysis(verdict, wanted)).items()}
    return fields | _given({"analysis": judged or None, "comment": event.comment or None})


def _analysis(verdict: Verdict, wanted: _Wanted) -> _Fields:
    hint = verdict.hint
    if verdict.action.position.doubled:
        return {"skill": verdict.mark}
    if hint.cube:
        skill = "cube-skill" if verdict.action.act == Act.ROLL else "skill"
        return _cube_analysis(hint, hint.cube, wanted) | {skill: verdict.mark}
    return {
        "moves": tuple(_play_analysis(hint, rank, wanted.session) for rank in range(len(hint.plays))) or None,
        "imove": verdict.played and hint.plays.index(verdict.played),
        "luck-value": verdict.luck,
        "luck": verdict.luck_mark and _LUCK[verdict.luck_mark],
        "skill": verdict.mark,
    }


def _cube_analysis(hint: Hint, cube: CubeAction, wanted: _Wanted) -> _Fields:
    position, session = hint.position, wanted.session
    if hint.rollout:
        fields = _rollout_method(hint.rollout.estimates[0], session)
        for side, estimate in zip(("nd", "dt"), hint.rollout.estimates, strict=True):
            fields |= {
                f"{side}-{key}": value for key, value in rollout_fields(position, estimate, side == "dt").items()
            }
        return fields
    cubeless = cubeless_equity(position, hint.probabilities) if wanted.verbose else None
    return {
        "type": "eval",
        "probs": tuple(hint.probabilities),
        "nd-cubeful-eq": gnubg_output(position, cube.no_double),
        "dt-cubeful-eq": gnubg_output(position, cube.double_take),
        "nd-match-eq": cubeless,
        "dt-match-eq": cubeless,
        "eval-context": _unusual_search(replace(session.settings.analysis.cubedecision, plies=hint.plies), session),
    }


def _play_analysis(hint: Hint, rank: int, session: Session) -> _Fields:
    play = hint.plays[rank]
    if estimate := hint.rollout_of(rank):
        fields = _rollout_method(estimate, session) | rollout_fields(hint.position, estimate)
    else:
        context = _unusual_search(replace(session.settings.analysis.chequerplay, plies=play.plies), session)
        fields = {"type": "eval", "probs": tuple(play.probabilities), "score": play.equity, "evalcontext": context}
    return _given(fields) | {"move": sorted_steps(play.path)}


def _unusual_search(context: EvalContext, session: Session) -> _Fields | None:
    return _unusual(context_fields(context), context_fields(session.settings.analysis.chequerplay))


def _rollout_method(estimate: Estimate, session: Session) -> _Fields:
    context = _unusual(rollout_context(session.settings.rollout, estimate), rollout_context(session.settings.rollout))
    return {"type": "rollout", "trials": estimate.trials, "rollout-context": context}


def _unusual(context: _Fields, default: _Fields) -> _Fields | None:
    """A context has only what differs from the match's default."""
    return {key: value for key, value in context.items() if value != default[key]} or None


def _statistics(games: list[GameRecord]) -> _Fields:
    if not any(game.verdicts for game in games):
        return {}
    return {"stats": {side: _seat_statistics(Statistics(games, seat)) for seat, side in enumerate(_SIDES)}}


def _seat_statistics(seat: Statistics) -> _Fields:
    def errors(prefix: str, equity: float, cost: float) -> _Fields:
        return {f"{prefix}-skill": equity, f"{prefix}-cost": cost}

    marked = {mark or "unmarked": seat.marked(mark) for mark in ("very bad", "bad", "doubtful", None)}
    moves = {"unforced-moves": seat.unforced, "total-moves": len(seat.plays), "marked": marked}
    cube: _Fields = {"total-cube": len(seat.cubes), "close-cube": seat.close_cubes}
    cube |= {
        f"n-{name}s": seat.cube_acts(act)
        for name, act in (("double", Act.DOUBLE), ("take", Act.TAKE), ("drop", Act.PASS))
    }
    for name, verdicts in zip(_CUBE_ERRORS, seat.cube_errors, strict=True):
        cube |= {name: len(verdicts)} | errors(f"err-{name}", *lost(verdicts))
    fields = {
        # gnubg gives a total for plays, and a rate for the cube.
        "moves": moves | errors("error", *lost(seat.plays)),
        "cube": cube | errors("error", *lost(seat.cubes).per(seat.close_cubes)),
        "dice": {
            "luck": seat.luck.equity,
            "luck-cost": seat.luck.cost,
            "actual-result": math.fsum(seat.results),
            "luck-adjusted-result": math.fsum(seat.adjusted_results),
            "marked-rolls": {name: seat.rolls(mark) for mark, name in _LUCK.items()},
        },
    }
    if seat.length:
        fields["error-based-fibs-rating"] = dict(zip(("total", "chequer", "cube"), seat.fibs_rating(), strict=True))
    return fields

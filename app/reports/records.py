"""Analysis as JSON objects."""

from typing import Any

from barpoint.analysis.ratings import Rating, Tally, worst_first
from barpoint.analysis.review import Verdict
from barpoint.analysis.reviewed import MatchReport, PositionsReport, Report, best_choice, choice_made, dice_text
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.hint_json import hint_object


def report_object(report: Report) -> dict[str, Any]:
    common = {"file": report.file, "plies": report.plies, "problems": [each._asdict() for each in report.problems]}
    if isinstance(report, PositionsReport):
        return common | {"positions": [{"line": line, **hint_object(hint)} for line, hint in report.hints.items()]}
    games = [
        {
            "score": game.start.score,
            "crawford": game.start.crawford,
            "winner": game.winner,
            "points": game.points,
            "decisions": [verdict_object(verdict) | {"hint": hint_object(verdict.hint)} for verdict in verdicts],
        }
        for game, verdicts in zip(report.match.games, report.by_game(), strict=True)
    ]
    players = [_player_object(report, seat, rating) for seat, rating in enumerate(report.ratings())]
    return common | {"length": report.match.length, "players": players, "games": games}


def verdict_object(verdict: Verdict) -> dict[str, Any]:
    position = verdict.action.position
    return {
        "game": verdict.game,
        "move": verdict.move,
        "player": verdict.seat,
        "decision": "play" if position.dice else "take" if position.doubled else "double",
        "dice": dice_text(verdict.hint) or None,
        "played": choice_made(verdict),
        "best": best_choice(verdict),
        "loss": _rounded(verdict.loss),
        "mark": verdict.mark,
        "luck": _rounded(verdict.luck),
        "luck_mark": verdict.luck_mark,
        "id": gnubg_id(position),
        "xgid": xgid(position),
    }


def _player_object(report: MatchReport, seat: int, rating: Rating) -> dict[str, Any]:
    return {
        "name": rating.name,
        "score": report.score[seat],
        **_tally_object(rating.overall),
        "grade": rating.grade,
        "checker": _tally_object(rating.checker),
        "cube": _tally_object(rating.cube),
        "marks": rating.marks,
        "luck": _rounded(rating.luck),
        "luck_rate": _rounded(rating.luck_rate),
        "mistakes": [verdict_object(verdict) for verdict in worst_first(report.of_seat(seat))],
    }


def _tally_object(tally: Tally) -> dict[str, Any]:
    return {
        "pr": round(tally.pr, 3),
        "error_rate": round(tally.error_rate, 3),
        "loss": _rounded(tally.loss),
        "pr_decisions": tally.pr_decisions,
        "decisions": tally.counted_decisions,
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 5)

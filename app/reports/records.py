"""Analysis as JSON objects."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.ratings import Rating, Tally, worst_first
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.stored_analysis import Notes, StoredHint
from barpoint.analysis.wording import action_text, best_choice, choice_made, decision_name, dice_text
from barpoint.engine.hints import Probabilities
from barpoint.engine.rules.position import LARGEST_CUBE
from barpoint.engine.verdict import Verdict
from barpoint.protocol.efforts import effort_fields
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.lines import Problem
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_json import hint_object, hint_objects

from .writer import Printer


class JsonLines(Printer):
    """A line for each match or list. A list's line is printed as its positions are answered."""

    _separator = ""

    def add_match(self, report: MatchReport) -> None:
        self._print(json.dumps(report_object(report)) + "\n")

    def begin_list(self, report: ListReport) -> None:
        self._print(json.dumps({"file": report.file, **effort_fields(report.listing.effort)})[:-1] + ', "positions": [')
        self._separator = ""

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None:
        if answered := [(answer, answer.hint) for answer in answers if answer.hint]:
            hints = hint_objects([hint for _, hint in answered], [answer.named for answer, _ in answered])
            objects = [
                {"line": answer.line, **hint} | ({} if answer.loss is None else {"loss": _rounded(answer.loss)})
                for (answer, _), hint in zip(answered, hints, strict=True)
            ]
            self._print(self._separator + json.dumps(objects)[1:-1])
            self._separator = ", "

    def end_list(self, report: ListReport) -> None:
        notes = _notes(report.listed.problems, list(report.listed.assumptions))
        if report.listed.saved:
            notes["notes"] = [{"line": line} | _file_notes(report.notes_on(line)) for line in report.listed.saved]
        self._print("], " + json.dumps(notes)[1:] + "\n")


def _notes(problems: list[Problem], assumptions: list[str]) -> dict[str, Any]:
    return {"problems": [problem._asdict() for problem in problems], "assumptions": assumptions}


def report_object(report: MatchReport) -> dict[str, Any]:
    match, start = report.match, report.rules
    common = {"file": report.file, "plies": report.plan.first.plies, "effort": report.plan.name}
    common |= _notes(report.problems, report.assumptions)
    details = {name: value for name, value in asdict(match.details).items() if name != "ratings"}
    rules = {
        "variation": match.variation,
        "cube": start.cube_limit > 1,
        "cube_limit": start.cube_limit if start.cube_limit < LARGEST_CUBE else None,
        "crawford": match.length > 0 and match.crawford_rule,
        "jacoby": not match.length and start.jacoby,
        "beavers": not match.length and start.beavers,
    }
    games = [
        {
            "score": game.start.score,
            "crawford": game.start.crawford,
            "winner": game.winner,
            "points": game.points,
            "decisions": [
                verdict_object(verdict) | {"hint": hint_object(verdict.hint)} | _file_notes(report.notes.on(verdict))
                for verdict in verdicts
            ],
        }
        for game, verdicts in zip(report.match.games, report.by_game(), strict=True)
    ]
    players = [_player_object(report, seat, rating) for seat, rating in enumerate(report.ratings())]
    return common | details | {"length": match.length, "rules": rules, "players": players, "games": games}


def verdict_object(verdict: Verdict) -> dict[str, Any]:
    position = verdict.action.position
    return {
        "game": verdict.game,
        "move": verdict.move,
        "player": verdict.seat,
        "decision": decision_name(verdict),
        "dice": dice_text(verdict.hint.position) or None,
        "played": choice_made(verdict),
        "best": best_choice(verdict),
        "loss": _rounded(verdict.loss),
        "counts_for_pr": verdict.counts_for_pr,
        "mark": verdict.mark,
        "luck": _rounded(verdict.luck),
        "luck_mark": verdict.luck_mark,
        "id": gnubg_id(position),
        "xgid": xgid(position),
    } | ({"rollout": verdict.rollout._asdict()} if verdict.rollout else {})


def _file_notes(notes: Notes) -> dict[str, Any]:
    return {"comment": notes.comment or None, "stored_analysis": stored_analysis(notes)}


def stored_analysis(notes: Notes) -> list[dict[str, Any]]:
    return [stored_object(each) | {"choices": _stored_choices(each)} for each in notes.hints]


def stored_object(stored: StoredHint) -> dict[str, Any]:
    return {
        "engine": stored.engine,
        "level": stored.hint.effort,
        "best": action_text(stored.hint.best_action()),
        "loss": _rounded(stored.verdict.loss if stored.verdict else None),
    }


def _stored_choices(stored: StoredHint) -> list[dict[str, Any]]:
    names = [write_play(play.path) for play in stored.hint.plays] or ["no double", "double, take"]
    return [
        {"choice": name, "equity": estimate.equity, "probabilities": Probabilities(*estimate.chances)._asdict()}
        | {"level": estimate.level, "trials": estimate.trials or None, "standard_error": estimate.standard_error}
        | {"settings": estimate.settings or None}
        for name, estimate in zip(names, stored.estimates, strict=True)
    ]


def _player_object(report: MatchReport, seat: int, rating: Rating) -> dict[str, Any]:
    return {
        "name": rating.name,
        "opponent": report.match.names[1 - seat],
        "rating": report.match.details.ratings[seat],
        "score": report.score[seat],
        **_tally_object(rating.overall),
        "grade": rating.grade,
        "checker": _tally_object(rating.checker),
        "cube": _tally_object(rating.cube),
        "cube_errors": {
            kind.name.lower(): {"count": errors.count, "loss": _rounded(errors.loss)}
            for kind, errors in rating.cube_errors.items()
        },
        "resignation_loss": _rounded(rating.resignation_loss),
        "marks": rating.marks,
        "luck": _rounded(rating.luck),
        "luck_rate": _rounded(rating.luck_rate),
        "mistakes": [verdict_object(verdict) for verdict in worst_first(report.of_seat(seat))],
    }


def _tally_object(tally: Tally) -> dict[str, Any]:
    return {
        "pr": round(tally.pr, 3),
        "pr_interval": tally.pr_interval and [round(end, 3) for end in tally.pr_interval],
        "best_share": _rounded(tally.best_share),
        "error_rate": round(tally.error_rate, 3),
        "loss": _rounded(tally.loss),
        "pr_decisions": tally.pr_decisions,
        "decisions": tally.counted_decisions,
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 5)

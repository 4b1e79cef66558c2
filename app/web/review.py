"""Answers the review screen."""

from typing import Any

from barpoint.analysis.kinds import kind_of
from barpoint.analysis.library.counterparts import Place
from barpoint.analysis.library.damage import damage_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.editing import change_note
from barpoint.analysis.library.matches import LibraryMatch, read_match, read_notes, read_verdict
from barpoint.analysis.library.players import players
from barpoint.analysis.ratings import Rating
from barpoint.analysis.stored_analysis import MatchNotes, Notes
from barpoint.analysis.wording import SIGNS, choice_made, dice_text
from barpoint.app.reports.graph import Graph
from barpoint.app.reports.library_copies import copy_heading, copy_lines, copy_rows
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict

from .analyst import Analyst
from .answers import notes_view, verdict_view
from .notes import NoteChange
from .reading import Index, PageRequest


class MatchRequest(PageRequest):
    match: Index


class StepRequest(MatchRequest):
    step: Index
    viewer: bool


class CopyRequest(MatchRequest):
    copy: Index


class NoteRequest(NoteChange):
    match: Index
    game: Index
    move: Index
    act: Act


def match_view(analyst: Analyst, match_id: int) -> dict[str, Any]:
    entry = read_match(analyst.library, match_id)
    match, score = entry.match, entry.match.games[-1].final_score()
    stakes = match.title[0].upper() + match.title[1:]
    if entry.games_judged < len(match.games):
        analyst.hurry(match_id)
        done = {"share_done": analyst.shares_done.get(match_id, 0), "failure": analyst.failures.get(match_id)}
        return {"waiting": done}
    graph = Graph(match, entry.verdicts)
    notes = list(map(MatchNotes(match).on, entry.verdicts))
    steps = enumerate(zip(entry.verdicts, graph.places, notes, strict=True))
    by_frequency = [player.name for player in players(analyst.library)]
    return {
        "players": [{"name": entry.players[seat], "score": score[seat], "pr": _pr(entry, seat)} for seat in (0, 1)],
        "particulars": ", ".join(filter(None, [stakes, match.details.date, match.details.event, f"at {entry.effort}"])),
        "viewer": min((1, 0), key=lambda seat: by_frequency.index(entry.players[seat])),
        "graph": graph.svg(),
        "games": [_game_heading(entry, number) for number in range(len(match.games))],
        "steps": [
            _step(step, verdict, place, noted) for step, (verdict, place, noted) in steps if _is_listed(verdict, noted)
        ],
        "damage": damage_of(match),
        "comment": match.details.comment,
        "copies": _copies(entry) if len(entry.shown.copies) > 1 else [],
    }


def step_view(analyst: Analyst, request: StepRequest) -> dict[str, Any]:
    verdict = read_verdict(analyst.library, request.match, request.step)
    shown = verdict_view(verdict, int(request.viewer), analyst.has_other_weights(request.match))
    if verdict.loss is None:
        actions = read_match(analyst.library, request.match).match.games[verdict.game - 1].actions
        if verdict.move == sum(action.act == Act.PLAY for action in actions):
            shown |= {
                "title": f"{dice_text(verdict.hint.position)}: not played",
                "detail": "The game's moves end at this roll.",
            }
    notes = read_notes(analyst.library, request.match, verdict)
    return shown | notes_view(notes) | {"kind": kind_of(verdict.action.position.points)}


def save_note(library: Library, request: NoteRequest) -> dict[str, Any]:
    place = Place(request.game, request.move, request.act)
    return request.answer(change_note(library, request.match, place, request.applied_to))


def _copies(entry: LibraryMatch) -> list[dict[str, Any]]:
    found = []
    for copy, row in zip(entry.shown.copies, copy_rows(entry.shown), strict=True):
        elsewhere = [note for note in entry.shown.notes if note.copy is copy and not row["in_use"]]
        lines = copy_lines(row) + [
            f"Game {each.question.game}, move {each.question.move}: {each.text}" for each in elsewhere
        ]
        found.append({"copy": row["copy"], "in_use": row["in_use"], "heading": copy_heading(row), "lines": lines})
    return found


def _pr(entry: LibraryMatch, seat: int) -> float | None:
    tally = Rating("").add(verdict for verdict in entry.verdicts if verdict.seat == seat).overall
    return tally.pr if tally.pr_decisions else None


def _is_listed(verdict: Verdict, notes: Notes) -> bool:
    """Rolling is not worth a step where doubling was out of the question."""
    return (
        verdict.action.act != Act.ROLL
        or verdict.counts_for_pr
        or bool(verdict.mark or verdict.rollout)
        or notes.is_notable
    )


def _game_heading(entry: LibraryMatch, number: int) -> str:
    game = entry.match.games[number]
    result = "no result" if game.winner is None else f"{entry.players[game.winner]} wins {game.points}"
    return f"Game {number + 1}{', Crawford' if game.start.crawford else ''}: {result}"


def _step(step: int, verdict: Verdict, place: float, notes: Notes) -> dict[str, Any]:
    return {
        "step": step,
        "game": verdict.game,
        "move": verdict.move,
        "seat": verdict.seat,
        "dice": dice_text(verdict.hint.position),
        "played": choice_made(verdict),
        "mark": verdict.mark,
        "cost": f"{verdict.loss:.3f} {SIGNS[verdict.mark]}" if verdict.mark else "",
        "place": place,
        "is_rolled_out": verdict.rollout is not None,
        "act": verdict.action.act,
        "comment": notes.comment,
    }

"""Answers the library screen."""

from collections import Counter
from itertools import islice, starmap
from typing import Any

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import Outcome
from barpoint.analysis.library.counterparts import place_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import LibraryMatch
from barpoint.analysis.library.noted import find_notes
from barpoint.analysis.library.players import players
from barpoint.analysis.library.records import DamagedRecord
from barpoint.analysis.library.shown import Note
from barpoint.app.reports.library import note_heading, note_row
from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.importing import import_bytes, with_positions_as_such
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.replay import Replayed, without_option
from barpoint.protocol.position_list import PositionList

from .analyst import Analyst
from .positions import add_lists
from .reading import PageRequest

_NOTES_LISTED = 200
_NEWS = {
    Outcome.ADDED: "added",
    Outcome.EXTENDED: "added to what was there",
    Outcome.KNOWN: "already in the library",
}


class NamesRequest(PageRequest):
    name: str
    other: str = ""


class NotesRequest(PageRequest):
    search: str


def library_view(analyst: Analyst) -> dict[str, Any]:
    matches = queries.listing(analyst.library, Filters())
    waiting = {match.id for match in matches if match.games_judged < match.games} - analyst.failures.keys()
    if waiting:
        analyst.wake()

    def row(match: queries.Listed) -> dict[str, Any]:
        share = analyst.shares_done.get(match.id, 0) if match.id in waiting else None
        return match._asdict() | {"share_done": share, "failure": analyst.failures.get(match.id)}

    everyone = [player._asdict() for player in players(analyst.library)]
    return {"matches": list(map(row, matches)), "waiting": len(waiting), "players": everyone}


def notes_list(library: Library, request: NotesRequest) -> dict[str, Any]:
    def item(entry: LibraryMatch, note: Note) -> dict[str, Any]:
        place = place_of(note.question)._asdict() if note.copy is entry.shown.in_use else {}
        return {"heading": note_heading(note_row(entry, note)), "text": note.text, "place": {"match": entry.id} | place}

    failures: list[DamagedRecord] = []
    notes = list(starmap(item, islice(find_notes(library, request.search, failures.append), _NOTES_LISTED + 1)))
    remarks = [f"Left out: {error}." for error in failures]
    if len(notes) > _NOTES_LISTED:
        remarks.append(f"These are the first {_NOTES_LISTED}; search for others.")
    return {
        "notes": notes[:_NOTES_LISTED],
        "status": " ".join(remarks) or ("" if notes else "No note has those words."),
    }


def add_file(analyst: Analyst, name: str, content: bytes) -> dict[str, Any]:
    contents = list(map(with_positions_as_such, import_bytes(content)))
    found = [each for each in contents if isinstance(each, Replayed)]
    outcomes, notes, failures = Counter[Outcome](), [], []
    for each in found:
        notes += [f"Line {line}: {message}" for line, message in each.problems]
        try:
            added = analyst.take(each.match, name)
        except BarpointError as error:
            failures.append(Problem(each.line, str(error)))
            continue
        outcomes[added.outcome] += 1
        notes += [f"Match {added.id}: {remark}" for remark in added.remarks]
        if added.outcome == Outcome.ADDED:
            notes += [f"Assumed: {without_option(assumption)}" for assumption in each.assumptions]
    news = [f"{count} {_NEWS[outcome]}" if len(found) > 1 else _NEWS[outcome] for outcome, count in outcomes.items()]
    if lists := [each for each in contents if isinstance(each, PositionList)]:
        collected = add_lists(analyst, lists, name, [])
        news, notes = [*news, f"{collected['outcome']}; see Positions"], notes + collected["notes"]
    if failures and not news:
        raise InputError("line {}: {}".format(*failures[0]))
    if failures:
        news.append(f"{len(failures)} left out")
        notes += [f"Line {line}: this match is left out: {reason}" for line, reason in failures]
    return {"outcome": ", ".join(news), "notes": list(dict.fromkeys(notes))}

"""Answers the library screen."""

from collections import Counter
from typing import Any

from barpoint.analysis.library import queries
from barpoint.analysis.library.matches import Outcome
from barpoint.analysis.library.players import players
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import import_bytes
from barpoint.protocol.matchfiles.replay import Replayed

from .analyst import Analyst
from .reading import PageRequest

_NEWS = {Outcome.ADDED: "added", Outcome.EXTENDED: "added to what was there", Outcome.KNOWN: "already in the library"}


class NamesRequest(PageRequest):
    name: str
    other: str = ""


def library_view(analyst: Analyst) -> dict[str, Any]:
    matches = queries.listing(analyst.library, queries.Filters())
    waiting = {match.id for match in matches if match.games_judged < match.games} - analyst.failures.keys()
    if waiting:
        analyst.wake()

    def row(match: queries.Listed) -> dict[str, Any]:
        share = analyst.shares_done.get(match.id, 0) if match.id in waiting else None
        return match._asdict() | {"share_done": share, "failure": analyst.failures.get(match.id)}

    everyone = [player._asdict() for player in players(analyst.library)]
    return {"matches": list(map(row, matches)), "waiting": len(waiting), "players": everyone}


def add_file(analyst: Analyst, name: str, content: bytes) -> dict[str, Any]:
    found = [each for each in import_bytes(content) if isinstance(each, Replayed)]
    if not found:
        raise InputError("it holds positions and no match; paste one into Study")
    outcomes = Counter(analyst.take(each.match, name).outcome for each in found)
    news = [f"{count} {_NEWS[outcome]}" if len(found) > 1 else _NEWS[outcome] for outcome, count in outcomes.items()]
    notes = [f"Line {line}: {message}" for each in found for line, message in each.problems]
    notes += [f"Assumed: {assumption}" for each in found for assumption in each.assumptions]
    return {"outcome": ", ".join(news), "notes": list(dict.fromkeys(notes))}

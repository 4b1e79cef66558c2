"""Answers the library screen."""

from collections import Counter
from typing import Any

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import Outcome
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.players import players
from barpoint.protocol.importing import import_bytes, with_positions_as_such
from barpoint.protocol.matchfiles.replay import Replayed, without_option
from barpoint.protocol.position_list import PositionList

from .analyst import Analyst
from .positions import add_lists
from .reading import PageRequest

_NEWS = {
    Outcome.ADDED: "added",
    Outcome.EXTENDED: "added to what was there",
    Outcome.KNOWN: "already in the library",
}


class NamesRequest(PageRequest):
    name: str
    other: str = ""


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


def add_file(analyst: Analyst, name: str, content: bytes) -> dict[str, Any]:
    contents = list(map(with_positions_as_such, import_bytes(content)))
    found = [each for each in contents if isinstance(each, Replayed)]
    outcomes, notes = Counter[Outcome](), []
    for each in found:
        added = analyst.take(each.match, name)
        outcomes[added.outcome] += 1
        notes += [f"Match {added.id}: {remark}" for remark in added.remarks]
        notes += [f"Line {line}: {message}" for line, message in each.problems]
        if added.outcome == Outcome.ADDED:
            notes += [f"Assumed: {without_option(assumption)}" for assumption in each.assumptions]
    news = [f"{count} {_NEWS[outcome]}" if len(found) > 1 else _NEWS[outcome] for outcome, count in outcomes.items()]
    if lists := [each for each in contents if isinstance(each, PositionList)]:
        collected = add_lists(analyst, lists, name, [])
        news, notes = [*news, f"{collected['outcome']}; see Positions"], notes + collected["notes"]
    return {"outcome": ", ".join(news), "notes": list(dict.fromkeys(notes))}

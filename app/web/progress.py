"""Answers the progress screen: a player's PR over time, and what each kind of position costs."""

from collections import Counter
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from barpoint.analysis.library import queries
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.players import players
from barpoint.analysis.library.queries import Listed
from barpoint.analysis.library.standings import standings
from barpoint.analysis.ratings import Rating, Tally
from barpoint.app.reports.library import shown_row
from barpoint.app.reports.patterns import CUBE_ERROR_HEADINGS
from barpoint.app.reports.templating import render

from .analyst import Analyst

_WORST_LISTED = 100
_MATCHES_AVERAGED = 10
_AXIS_TOPS = (2, 4, 10, 20, 30, 40, 60, 100, 200, 400)


class _ChartPoint(NamedTuple):
    match: Listed
    x: float
    pr: float
    average: float


def with_known_players(library: Library, filters: Filters) -> tuple[Filters, dict[str, Any]]:
    """The page remembers names, which may have been joined or deleted since. Also returns what its form needs."""
    everyone = players(library)
    known = {name: player.name for player in everyone for name in (player.name, *player.other_names)}
    player = known.get(filters.player or "", everyone[0].name if everyone else None)
    filters = replace(filters, player=player, opponent=known.get(filters.opponent or ""))
    form: dict[str, Any] = {"players": [each.name for each in everyone], "lengths": queries.match_lengths(library)}
    return filters, form | {"player": player, "opponent": filters.opponent}


def progress_view(analyst: Analyst, filters: Filters) -> dict[str, Any]:
    library = analyst.library
    filters, form = with_known_players(library, filters)
    form |= analyst.waiting_view(filters)
    overall = standings(library, filters)
    if not overall:
        return form | {"overall": None}
    # A resignation is no position to be asked about.
    drillable = queries.kinds_of_mistakes(library, filters)
    kinds = [
        shown_row(each, "kind") | {"can_drill": each.group in drillable} for each in standings(library, filters, "kind")
    ]
    return form | {
        "overall": shown_row(overall[0], "player"),
        "kinds": kinds,
        "cube_errors": _cube_errors(library, filters, overall[0].rating),
        "chart": _chart(library, filters),
        "worst": [mistake._asdict() for mistake in queries.mistakes(library, filters, _WORST_LISTED)],
    }


def _cube_errors(library: Library, filters: Filters, rating: Rating) -> list[dict[str, Any]]:
    """Every error counts, but only those that earned a mark can be listed."""
    marked = Counter(mistake.cube_error for mistake in queries.mistakes(library, replace(filters, type="cube")))
    return [
        {"type": kind, "name": CUBE_ERROR_HEADINGS[kind], "marked": marked[kind]} | asdict(errors)
        for kind, errors in rating.cube_errors.items()
    ]


def _chart(library: Library, filters: Filters) -> str:
    tallies = {each.group: each.rating.overall for each in standings(library, filters, "match")}
    rated = [each for each in reversed(queries.listing(library, filters)) if tallies.get(each.id, Tally()).pr_decisions]
    points = []
    for at, match in enumerate(rated):
        recent = [tallies[each.id] for each in rated[max(at + 1 - _MATCHES_AVERAGED, 0) : at + 1]]
        together = Tally(sum(each.loss for each in recent), sum(each.pr_decisions for each in recent))
        points.append(_ChartPoint(match, round(100 * (at + 0.5) / len(rated), 2), tallies[match.id].pr, together.pr))
    # One dreadful match sits at the top edge, instead of flattening the rest.
    needed = 1.3 * max((point.average for point in points), default=0)
    top = next((top for top in _AXIS_TOPS if top >= needed), _AXIS_TOPS[-1])
    return render("web/chart.html", points=points, top=top, averaged=_MATCHES_AVERAGED)

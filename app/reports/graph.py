"""The graph of winning chances through a match. It is laid out in percentages, so it fits any width."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from barpoint.analysis.wording import choice_made
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.verdict import Verdict

from .templating import render

_ROOM_FOR_A_LABEL = 7


class _Point(NamedTuple):
    x: float
    y: float
    verdict: Verdict | None  # None for a game's result


class Graph:
    def __init__(self, match: Match, verdicts: Sequence[Verdict]) -> None:
        self._names = match.names
        chances: list[tuple[float, Verdict | None]] = []
        for number, judged in groupby(verdicts, lambda verdict: verdict.game):
            chances += [(verdict.winning_chance, verdict) for verdict in judged]
            if _decides(game := match.games[number - 1]):
                chances.append((game.winner == 0, None))
        step = 100 / max(len(chances) - 1, 1)
        self._points = [
            _Point(round(at * step, 2), round(100 - 100 * chance, 1), verdict)
            for at, (chance, verdict) in enumerate(chances)
        ]

    @property
    def places(self) -> list[float]:
        """The places of the verdicts, from the left."""
        return [point.x for point in self._points if point.verdict]

    def svg(self, anchor: Callable[[Verdict], str] | None = None) -> Markup:
        starts = {point.verdict.game: point.x for point in reversed(self._points) if point.verdict}
        labels: list[tuple[int, float]] = []
        for game, x in sorted(starts.items()):
            if not labels or x - labels[-1][1] >= _ROOM_FOR_A_LABEL:
                labels.append((game, x))
        values = {"points": self._points, "starts": starts.values(), "labels": labels, "names": self._names}
        return render("graph.html", anchor=anchor, choice_made=choice_made, **values)


def _decides(game: GameRecord) -> bool:
    """Whether its result settles what the graph shows: the match, or for money the game."""
    return game.over and (not game.start.match_length or game.next_game() is None)

"""Analysis as one self-contained page."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from barpoint.analysis.ratings import worst_first
from barpoint.analysis.review import Verdict
from barpoint.analysis.reviewed import (
    MatchReport,
    Report,
    advice,
    best_choice,
    choice_made,
    dice_text,
    totals_by_player,
)
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import describe_stakes

from .board_svg import Arrows, board_svg
from .templating import render


class _Graph(NamedTuple):
    points: list[tuple[Verdict, float, float]]
    game_starts: list[tuple[int, float]]


def page(reports: Sequence[Report]) -> str:
    helpers = (advice, best_choice, choice_made, describe_stakes, dice_text, gnubg_id, worst_first, write_play, xgid)
    return render(
        "report.html",
        reports=reports,
        totals=totals_by_player(reports),
        graph_of=_graph_of,
        diagram=diagram,
        anchor=lambda section, verdict: f"m{section}-{verdict.game}-{verdict.move}-{verdict.action.act}",
        **{helper.__name__: helper for helper in helpers},
    )


def diagram(position: Position, hint: Hint, played: RankedPlay | None) -> Markup:
    arrows = [Arrows(played.hops, "played")] if played else []
    return board_svg(position, position.decider, arrows + [Arrows(play.hops) for play in hint.plays[:1]])


def _graph_of(report: MatchReport) -> _Graph:
    step = 1040 / max(len(report.verdicts) - 1, 1)
    points = [
        (verdict, round(50 + at * step, 1), round(210 - 200 * verdict.winning_chance, 1))
        for at, verdict in enumerate(report.verdicts)
    ]
    starts = list({verdict.game: x for verdict, x, _ in reversed(points)}.items())[::-1]
    return _Graph(points, starts[:: len(starts) // 30 + 1])

"""Analysis as one self-contained page."""

from typing import NamedTuple

from markupsafe import Markup

from barpoint.analysis.lists import Answers, ListReport
from barpoint.analysis.ratings import worst_first
from barpoint.analysis.review import Verdict
from barpoint.analysis.reviewed import MatchReport, Totals
from barpoint.analysis.wording import advice, best_choice, choice_made, dice_text
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import describe_stakes
from barpoint.protocol.saving import Output, begins_with

from .board_svg import Arrows, board_svg
from .templating import render
from .writer import FileWriter

is_html_report = begins_with(rb"\s*<!doctype html>.{0,400}<title>barpoint analysis</title>")

_BODY = Markup("<!-- body -->")


class _Graph(NamedTuple):
    points: list[tuple[Verdict, float, float]]
    game_starts: list[tuple[int, float]]


class HtmlReport(FileWriter):
    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._totals = Totals()
        self._matches = 0

    def add_match(self, report: MatchReport) -> None:
        self._totals.add(report)
        self._matches += 1
        self._add(_match_section(report, self._matches))

    def begin_list(self, report: ListReport) -> None:
        self._add(_render("list.html", part="head", report=report))

    def add_answers(self, report: ListReport, answers: Answers) -> None:
        self._add(_render("list.html", part="answers", answers=answers))

    def end_list(self, report: ListReport) -> None:
        self._add(_render("list.html", part="tail", report=report))

    def _head_and_tail(self) -> tuple[str, str]:
        head, _, tail = str(_render("report.html", totals=self._totals.ratings(), body=_BODY)).rpartition(_BODY)
        return head, tail


def page(report: MatchReport) -> str:
    return _render("report.html", totals=[], body=_match_section(report, 1))


def _match_section(report: MatchReport, number: int) -> Markup:
    def anchor(verdict: Verdict) -> str:
        return f"m{number}-{verdict.game}-{verdict.move}-{verdict.action.act}"

    return _render("match.html", report=report, graph=_graph_of(report), anchor=anchor)


def _render(template: str, **values: object) -> Markup:
    helpers = (advice, best_choice, choice_made, describe_stakes, dice_text, gnubg_id, worst_first, write_play, xgid)
    return render(template, diagram=diagram, **{helper.__name__: helper for helper in helpers}, **values)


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

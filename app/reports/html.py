"""Analysis as one self-contained page."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from markupsafe import Markup

from barpoint.analysis.explanations.explaining import explain, explain_verdict
from barpoint.analysis.kinds import Kind, kind_of
from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.ratings import worst_first
from barpoint.analysis.review import Question, verdict_on
from barpoint.analysis.reviewed import MatchReport, Totals
from barpoint.analysis.rollouts.output import conclusion, origin_lines
from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.wording import SIGNS, advice, best_choice, choice_made, dice_text, stored_summary, type_of
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.marks import Marks
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.saving import Output, begins_with

from .board_svg import Arrows, board_svg
from .choices import basis_note, choices_of, rollout_note, stakes_for, stored_choices
from .graph import Graph
from .patterns import PATTERN_HEADINGS, pattern_cells
from .templating import render
from .writer import FileWriter

is_html_report = begins_with(rb"\s*<!doctype html>.{0,400}<title>barpoint analysis</title>")

# An explanation takes several times as long as its hint, and nobody reads them by the thousand.
_EXPLAINED_OF_A_LIST = 200
_BODY = Markup("<!-- body -->")


class _Section(NamedTuple):
    id: str
    heading: str
    file: str


class HtmlReport(FileWriter[str]):
    def __init__(self, output: Output, engine: Engine, marks: Marks) -> None:
        super().__init__(output)
        self._engine, self._marks = engine, marks
        self._explanations_left = 0
        self._totals = Totals()
        self._contents: list[_Section] = []

    def add_match(self, report: MatchReport) -> None:
        self._totals.add(report)
        self._add(_match_section(self._engine, report, self._new_section(_heading(report), report.file)))

    def begin_list(self, report: ListReport) -> None:
        self._explanations_left = _EXPLAINED_OF_A_LIST
        self._add(_render("list.html", part="head", report=report, id=self._new_section("Positions", report.file)))

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None:
        cards = []
        for answer in answers:
            if hint := answer.hint:
                played = next((play for play in hint.plays if play.board in answer.named), None)
                explanation = explain(self._engine, hint, answer.named) if self._explanations_left > 0 else None
                self._explanations_left -= 1
                cards.append((answer.line, hint, played, explanation))
        self._add(_render("list.html", part="answers", report=report, cards=cards))

    def end_list(self, report: ListReport) -> None:
        self._add(_render("list.html", part="tail", report=report))

    def _new_section(self, heading: str, file: str) -> str:
        self._contents.append(_Section(f"m{len(self._contents) + 1}", heading, file))
        return self._contents[-1].id

    def _save(self, pieces: Iterator[str]) -> None:
        totals = self._totals.ratings()
        whole = _render("report.html", marks=self._marks, totals=totals, contents=self._contents, body=_BODY)
        head, _, tail = str(whole).rpartition(_BODY)
        self._write_text(chain([head], pieces, [tail]))


def page(engine: Engine, report: MatchReport) -> str:
    body = _match_section(engine, report, "m1")
    return _render("report.html", marks=report.plan.marks, totals=[], contents=[], body=body)


def rollouts_page(engine: Engine, reports: Sequence[RolloutReport], marks: Marks) -> str:
    cards = []
    for number, report in enumerate(reports):
        made = report.subject.made
        verdict = made and verdict_on(Question(1, 1, made), report.hint, None)
        named = [made.board] if made and made.board else []
        cards.append((report, verdict, number < _EXPLAINED_OF_A_LIST and explain(engine, report.hint, named)))
    body = _render("rollouts.html", cards=cards, origin_lines=origin_lines, conclusion=conclusion)
    return _render("report.html", marks=marks, totals=[], contents=[], body=body)


def _heading(report: MatchReport) -> str:
    names, score = report.match.names, report.score
    return f"{names[0]} {score[0]} \u2013 {score[1]} {names[1]}"


def _match_section(engine: Engine, report: MatchReport, section: str) -> Markup:
    def anchor(verdict: Verdict) -> str:
        return f"{section}-{verdict.game}-{verdict.move}-{verdict.action.act}"

    graph = Graph(report.match, report.verdicts)
    noted = [each for each in report.verdicts if not each.mark and (each.rollout or report.notes.on(each).is_notable)]
    values = {"noted": noted, "engines": report.other_engines, "explain": partial(explain_verdict, engine)}
    heading = _heading(report)
    return _render("match.html", report=report, id=section, heading=heading, graph=graph, anchor=anchor, **values)


def _render(template: str, **values: object) -> Markup:
    words = advice, best_choice, choice_made, basis_note, dice_text, gnubg_id, stakes_for, type_of, xgid
    tables = choices_of, rollout_note, stored_choices, stored_summary
    helpers = {helper.__name__: helper for helper in (*words, *tables, kind_of, pattern_cells, worst_first)}
    constants = {"kinds": list(Kind), "signs": SIGNS, "pattern_headings": PATTERN_HEADINGS}
    return render(template, diagram=diagram, **constants, **helpers, **values)


def diagram(hint: Hint, played: RankedPlay | None, viewer: int) -> Markup:
    arrows = [Arrows(played.path, "played")] if played else []
    return board_svg(hint.position, viewer, arrows + [Arrows(play.path) for play in hint.plays[:1]])

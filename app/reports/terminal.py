"""Analysis as a summary to read in a terminal."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from tabulate import tabulate

from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.ratings import Rating, worst_first
from barpoint.analysis.reviewed import MatchReport, Totals
from barpoint.analysis.stored_analysis import Notes
from barpoint.analysis.wording import best_choice, choice_made, dice_text, stored_summary
from barpoint.engine.rules.position import Decision
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.hint_text import hint_table
from barpoint.protocol.output.words import listed, plural, printable

from .patterns import PATTERN_HEADINGS, pattern_cells
from .writer import Printer


class Summaries(Printer):
    def __init__(self, print_text: Callable[[str], None], mistakes: int, prints_hints: bool) -> None:
        """Unless it `prints_hints`, a list's are only counted, since they go to a file."""
        super().__init__(print_text)
        self._mistakes, self._prints_hints = mistakes, prints_hints
        self._totals = Totals()

    def add_match(self, report: MatchReport) -> None:
        self._totals.add(report)
        self._print_lines([*_summary(report, self._mistakes), ""])

    def begin_list(self, report: ListReport) -> None:
        self._list = _ListCounts()

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None:
        if self._prints_hints:
            self._print_lines([line for answer in answers for line in _hint_lines(report, answer)])
        else:
            self._list.add(answers)

    def end_list(self, report: ListReport) -> None:
        counts = [] if self._prints_hints else self._list.lines(report)
        if lines := [*counts, *_assumed(report.listed.assumptions)]:
            self._print_lines([*lines, ""] if self._prints_hints else lines)

    def finish(self, is_complete: bool) -> None:
        if ratings := self._totals.ratings():
            self._print_lines(["Totals", "", *_rating_rows(ratings)])

    def _print_lines(self, lines: list[str]) -> None:
        self._print("".join(f"{printable(line)}\n" for line in lines))


class _ListCounts:
    def __init__(self) -> None:
        self._decisions: Counter[Decision] = Counter()
        self._rated, self._loss = 0, 0.0

    def add(self, answers: Sequence[Answer]) -> None:
        self._decisions.update([answer.hint.decision for answer in answers if answer.hint])
        losses = [answer.loss for answer in answers if answer.loss is not None]
        self._rated, self._loss = self._rated + len(losses), self._loss + sum(losses)

    def lines(self, report: ListReport) -> list[str]:
        total, plays = self._decisions.total(), self._decisions[Decision.PLAY]
        cubes = self._decisions[Decision.DOUBLE] + self._decisions[Decision.TAKE]
        counts = {"play": plays, "cube action": cubes, "other": total - plays - cubes}
        kinds = listed([plural(count, noun) for noun, count in counts.items() if count])
        lines = [f"{report.file}: {plural(total, 'position')} at {report.listing.effort.name}{kinds and f' ({kinds})'}"]
        if self._rated:
            lines.append(f"Played: {plural(self._rated, 'choice')}, with a mean loss of {self._loss / self._rated:.4f}")
        if refused := report.listed.refused:
            lines.append(f"{plural(refused, 'row has', 'rows have')} an error")
        return lines


def _hint_lines(report: ListReport, answer: Answer) -> list[str]:
    if not answer.hint:
        return []
    table = hint_table(answer.hint, answer.named).split("\n")
    if answer.loss is not None and not answer.hint.plays:
        table.append(f"The choice made loses {answer.loss:.3f}.")
    return [f"{report.file}:{answer.line}", *table, *_noted(report.notes_on(answer.line)), ""]


def _assumed(assumptions: Iterable[str]) -> list[str]:
    return [f"Assumed: {assumption}" for assumption in assumptions]


def _noted(notes: Notes) -> list[str]:
    return [*map(stored_summary, notes.hints), *(f"> {line}" for line in notes.comment.expandtabs().splitlines())]


def _from_file(report: MatchReport) -> list[str]:
    notes = list(map(report.notes.on, report.verdicts))
    comments = sum(bool(each.comment) for each in notes)
    rolled_out = sum(any(stored.has_rollout for stored in each.hints) for each in notes)
    found = [f"analysis by {engine}" for engine in report.other_engines]
    found += [
        f"{what} on {plural(n, 'decision')}" for what, n in (("rollouts", rolled_out), ("comments", comments)) if n
    ]
    heading = [f"The file has {', '.join(found)}; --html shows it all."] if found else []
    return [*heading, *_noted(Notes(report.match.details.comment or ""))]


def _summary(report: MatchReport, mistakes: int) -> list[str]:
    names, (first, second) = report.match.names, report.score
    games = plural(len(report.match.games), "game")
    lines = [
        f"{report.file}: {report.title}, {games}, {names[0]} {first} - {second} {names[1]}, at {report.plan.name}",
        report.particulars,
        *_assumed(report.assumptions),
        *_from_file(report),
        "",
    ]
    lines += _rating_rows(report.ratings())
    for seat, name in enumerate(names):
        worst = worst_first(report.of_seat(seat))[:mistakes]
        lines += ["", f"Worst mistakes of {name}"] if worst else []
        for verdict in worst:
            roll = f"{dice_text(verdict.hint.position)}: " if verdict.hint.position.dice else ""
            uncounted = " (not counted in the PR or the error rate)" if verdict.is_resignation else ""
            lines += [
                f"  -{verdict.loss:.3f}  game {verdict.game}, move {verdict.move}: {roll}{choice_made(verdict)} "
                f"({verdict.mark}); best is {best_choice(verdict)}{uncounted}",
                f"          {gnubg_id(verdict.action.position)}  {xgid(verdict.action.position)}",
                *(f"          {line}" for line in _noted(report.notes.on(verdict))),
            ]
    return lines


def _rating_rows(ratings: Sequence[Rating]) -> list[str]:
    width = max(len(rating.name) for rating in ratings)
    rows = [f"{'':{width}}      PR  checker   cube  Error rate  checker   cube  Decisions   ?!   ?  ??   Luck"]
    for rating in ratings:
        overall, checker, cube = rating.overall, rating.checker, rating.cube
        marks = "".join(f"{count:4}" for count in rating.marks.values())
        rows.append(
            f"{rating.name:{width}}{overall.pr:8.2f}{checker.pr:9.2f}{cube.pr:7.2f}{overall.error_rate:12.1f}"
            f"{checker.error_rate:9.1f}{cube.error_rate:7.1f}{overall.counted_decisions:11} {marks}"
            f"{rating.luck:+7.2f}  {rating.grade}"
        )
    patterns = [[printable(rating.name), *pattern_cells(rating)] for rating in ratings]
    alignment = ["left", *["right"] * len(PATTERN_HEADINGS)]
    table = tabulate(patterns, ["", *PATTERN_HEADINGS], "plain", disable_numparse=True, colalign=alignment)
    return [*rows, "", *table.split("\n")]

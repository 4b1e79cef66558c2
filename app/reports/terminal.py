"""Analysis as a summary to read in a terminal."""

from collections.abc import Sequence

from barpoint.analysis.ratings import Rating, worst_first
from barpoint.analysis.reviewed import PositionsReport, Report, best_choice, choice_made, dice_text, totals_by_player
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.diagram import plural
from barpoint.protocol.output.hint_text import hint_table

from .plain import printable


def summary(report: Report, mistakes: int) -> str:
    if isinstance(report, PositionsReport):
        return "".join(
            f"{printable(report.file)}:{line}\n{hint_table(hint)}\n\n" for line, hint in report.hints.items()
        )[:-1]
    names, (first, second) = report.match.names, report.score
    games = plural(len(report.match.games), "game")
    lines = [
        f"{report.file}: {report.title}, {games}, {names[0]} {first} - {second} {names[1]}, at {report.plies}-ply",
        "",
    ]
    lines += _rating_rows(report.ratings())
    for seat, name in enumerate(names):
        worst = worst_first(report.of_seat(seat))[:mistakes]
        lines += ["", f"Worst mistakes of {name}"] if worst else []
        for verdict in worst:
            roll = f"{dice_text(verdict.hint)}: " if verdict.hint.position.dice else ""
            lines += [
                f"  -{verdict.loss:.3f}  game {verdict.game}, move {verdict.move}: {roll}{choice_made(verdict)} "
                f"({verdict.mark}); best is {best_choice(verdict)}",
                f"          {gnubg_id(verdict.action.position)}  {xgid(verdict.action.position)}",
            ]
    return "\n".join(map(printable, lines)) + "\n"


def totals(reports: Sequence[Report]) -> str:
    ratings = totals_by_player(reports)
    return "\n".join(map(printable, ["Totals", "", *_rating_rows(ratings)])) if ratings else ""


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
    return rows

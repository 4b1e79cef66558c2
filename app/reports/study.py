"""A position's study figures as text."""

from collections.abc import Callable

from barpoint.analysis.race_counts import CountedAction
from barpoint.analysis.study import GammonPrice, ScoreFigures, Study
from barpoint.analysis.wording import dice_text
from barpoint.engine.tables import RollTable, mean_of_rolls
from barpoint.protocol.notation import write_play


def study_table(study: Study, names: tuple[str, str], redouble: bool) -> str:
    rows = [
        ("", *names, ""),
        ("Effective pips", *(f"{count:.1f}" for count in study.effective_pips), "" if study.race else "if unhindered"),
        ("Wastage", *(f"{count:.1f}" for count in study.wastage), ""),
    ]
    keith = f"{study.keith.increased} with a seventh added; {_advice(study.keith.action, redouble)}"
    isight = f"wins {study.isight.win:.0%}; {_advice(study.isight.action, redouble)}"
    rows.append(("Keith count", *map(str, study.keith.counts), keith if study.race else ""))
    rows.append(("iSight count", *map(str, study.isight.counts), isight if study.race else ""))
    for label, write in _SCORE_ROWS.items():
        if study.at_score and any(cells := [write(side) for side in study.at_score]):
            rows.append((label, *(cell or "-" for cell in cells), ""))
    return "\n".join(f"{label:22}{own:>7}{other:>7}  {note}".rstrip() for label, own, other, note in rows)


def rolls_table(table: RollTable) -> str:
    rolls, mean = table.hints, mean_of_rolls(table.equities)
    lines = [f"Equity after each roll, at {rolls[0].effort}; the mean is {mean:+.3f}"]
    if table.position.doubled:
        lines.append(f"For the doubler, after a take, per unit of the cube at {rolls[0].position.cube}")
    for hint in sorted(rolls, key=lambda hint: -hint.equity):
        play = write_play(hint.plays[0].path) if hint.plays else "No legal play"
        lines.append(f"  {dice_text(hint.position)}  {hint.equity:+.3f}  {play}")
    return "\n".join(lines)


def _price(price: GammonPrice | None) -> str | None:
    return price and f"{price.gammon:.2f}"


_SCORE_ROWS: dict[str, Callable[[ScoreFigures], str | None]] = {
    "Take point, dead cube": lambda side: side.take_point and f"{side.take_point.dead:.1%}",
    "Take point, live cube": lambda side: side.take_point and f"{side.take_point.live:.1%}",
    "Gammon price": lambda side: _price(side.gammon_price),
    "  after a take": lambda side: _price(side.gammon_price_after_take),
}


def _advice(action: CountedAction, redouble: bool) -> str:
    offered = action.redouble if redouble else action.double
    double = "redouble" if redouble else "double"
    return f"for money, {double if offered else f'no {double}'}, {'take' if action.take else 'pass'}"

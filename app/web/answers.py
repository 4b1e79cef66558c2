"""The engine's answer to one position, as Study, Review and Drill show it."""

from dataclasses import replace
from typing import Any

from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.stored_analysis import Notes, StoredHint
from barpoint.analysis.wording import LEAST_SHOWN, advice, best_choice, choice_made, dice_text, stored_summary
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.app.reports.choices import Choice, basis_note, choices_of, rollout_note, stakes_for, stored_choices
from barpoint.engine.hints import Hint, Probabilities
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import has_choice
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.hint_text import why_no_double

from .explaining import explainable


def full_id(position: Position) -> str:
    """Only the XGID carries every rule, and only the Match ID a resignation."""
    return gnubg_id(position) if position.resignation else xgid(position)


def hint_view(hint: Hint) -> dict[str, Any]:
    position, words = hint.position, advice(hint)
    title = f"{dice_text(position)}: {words}" if position.dice and not hint.resignation else words.capitalize()
    sureness = "" if hint.confidence is None else f", {hint.confidence:.0%} sure of the first choice"
    has_no_choice = not (position.dice or hint.cube or hint.resignation)
    return _table(hint, choices_of(hint), position.decider, position.player) | {
        "title": title,
        "detail": f"{why_no_double(hint)} " * has_no_choice + f"At {hint.effort}{sureness}.",
    }


def rollout_view(report: RolloutReport) -> dict[str, Any]:
    detail = f"Rolled out {report.trials} times{'; the answer is clear' if report.stopped_early else ''}."
    progress = {"trials": report.trials, "is_finished": report.stopped_early or report.trials == report.settings.trials}
    return hint_view(report.hint) | progress | {"detail": detail}


def verdict_view(verdict: Verdict, viewer: int, other_weights: bool) -> dict[str, Any]:
    roll, luck = dice_text(verdict.hint.position), verdict.luck_mark
    if verdict.loss is None:
        detail = "The file does not give a legal play here."
    elif verdict.loss >= LEAST_SHOWN:
        mark = f"{verdict.mark.capitalize()}: it" if verdict.mark else "It"
        detail = f"{mark} loses {verdict.loss:.3f}. Best is {best_choice(verdict)}{_chances_left(verdict)}."
    else:
        detail = "Nothing is better."
    first, *later = verdict.hint.effort.split("+")
    if rollout := verdict.rollout:
        detail += f" Rolled out {rollout.trials:,} times, \u00b1{rollout.standard_error:.3f}."
    elif verdict.hint.rollout:
        detail += " Only some of the plays were rolled out."
    else:
        detail += f" At {first}" + (f", rechecked by {' and '.join(later)}" if later else "")
        detail += ", with other weights than Study has." if other_weights else "."
    choices = choices_of(verdict.hint, verdict)
    return _table(verdict.hint_with_played, choices, verdict.seat, viewer) | {
        "title": f"{roll}: {choice_made(verdict)}" if roll else choice_made(verdict).capitalize(),
        "detail": detail + (f" The roll was {luck} ({verdict.luck:+.3f})." if luck else ""),
        "mark": verdict.mark,
        # For the link to Study, which does not recheck, and has more to show of the game than of a resignation.
        "effort": None if verdict.hint.rollout else first,
        "in_play": xgid(replace(verdict.hint.position, resignation=None)),
        "has_choice": has_choice(verdict.action.position),
        "is_rolled_out": verdict.hint.rollout is not None,
    }


def _chances_left(verdict: Verdict) -> str:
    """What a mistaken resignation, or its acceptance, gave up."""
    if not verdict.is_resignation:
        return ""
    chances = verdict.hint.probabilities
    chances = chances if verdict.seat == verdict.hint.position.player else chances.for_opponent()
    if verdict.action.act == Act.RESIGN:
        return f": you still win {chances.win:.1%}, and lose a gammon in {chances.lose_gammon:.1%}"
    return f": you win a gammon in {chances.win_gammon:.1%}, and a backgammon in {chances.win_backgammon:.1%}"


def notes_view(notes: Notes) -> dict[str, Any]:
    def table(stored: StoredHint) -> dict[str, Any]:
        rows = list(map(_row, stored_choices(stored)))
        return {"summary": stored_summary(stored), "choices": rows, "note": rollout_note(stored.estimates)}

    return {"comment": notes.comment, "stored": list(map(table, notes.hints))}


def _row(choice: Choice) -> dict[str, Any]:
    return {
        "label": choice.label,
        "key": "best" if choice.is_best else "played" if choice.is_played else None,
        "is_play": choice.play is not None,
        "basis": choice.basis,
        "equity": choice.equity,
        "difference": None if choice.is_best else -choice.behind,
    }


def _table(hint: Hint, choices: list[Choice], seat: int, viewer: int) -> dict[str, Any]:
    position = hint.position
    made = [Arrows(each.play.path, "played") for each in choices if each.play and each.is_played and not each.is_best]

    def row(choice: Choice) -> dict[str, Any]:
        arrows = [Arrows(choice.play.path)] if choice.play and (choice.is_best or not choice.is_played) else []
        chances = choice.play.probabilities if choice.play else hint.probabilities
        return _row(choice) | {
            "chances": _chances(chances if seat == position.player else chances.for_opponent()),
            "board": board_svg(position, viewer, made + arrows, numbered_for=seat),
        }

    return {
        "seat": seat,
        "viewer": viewer,
        "explainable": explainable(hint),
        "position": full_id(position),
        "stakes": stakes_for(position, seat),
        "choices": list(map(row, choices)),
        "basis": "Error" if hint.rollout else "Depth" if hint.plays else "",
        "note": basis_note(hint),
    }


def _chances(chances: Probabilities) -> str:
    return (
        f"Wins {chances.win:.1%} (gammon {chances.win_gammon:.1%}, backgammon {chances.win_backgammon:.1%}); "
        f"loses {1 - chances.win:.1%} ({chances.lose_gammon:.1%}, {chances.lose_backgammon:.1%})."
    )

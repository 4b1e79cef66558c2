"""Rollouts as CSV and as SGF."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from barpoint.analysis.annotation import analysed_sgf
from barpoint.analysis.opinion_hints import opinion_of
from barpoint.analysis.review import with_rollouts
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.sameness import rollout_form
from barpoint.analysis.wording import action_text, candidate_names, dice_text
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.output.words import printable_cells
from barpoint.protocol.saving import begins_with

from .spreadsheet import BYTE_ORDER_MARK, csv_text

_COLUMNS = (
    "id,xgid,dice,choice,trials,equity,standard_error,behind,behind_standard_error,win,win_gammon,win_backgammon,"
    "lose_gammon,lose_backgammon,best,confidence,played,loss,plies,truncate,seed,cubeful,file,line,game,move,name"
)
_DECIMALS = 5

is_rollout_csv = begins_with(f"{BYTE_ORDER_MARK}{_COLUMNS}".encode())


def rollouts_csv(reports: Sequence[RolloutReport]) -> str:
    """A row for each candidate."""
    columns = _COLUMNS.split(",")
    rows = (printable_cells(map(row.get, columns)) for report in reports for row in _rows(report))
    return BYTE_ORDER_MARK + csv_text([columns, *rows])


def rollouts_sgf(reports: Sequence[RolloutReport], matches: Sequence[MatchReport]) -> str:
    """The matches whose mistakes were rolled out, whole; and then each other position as a match of its own."""
    opinions = {rollout_form(report.hint.position): opinion_of(report.hint) for report in reports}
    texts = [analysed_sgf(each.match, with_rollouts(each.verdicts, opinions)) for each in matches]
    return "".join(texts + [_position_sgf(report) for report in reports if not (matches and report.subject.made)])


def _rows(report: RolloutReport) -> Iterator[dict[str, Any]]:
    hint, position, made = report.hint, report.hint.position, report.subject.made
    shared = {"id": gnubg_id(position), "xgid": xgid(position), "dice": dice_text(position), "cubeful": hint.cubeful}
    shared |= {"best": action_text(hint.best_action()), "confidence": hint.confidence}
    shared |= {"played": made and action_text(made), "loss": report.loss}
    shared |= {name: getattr(report.settings, name) for name in ("plies", "truncate", "seed")}
    shared |= asdict(report.subject.origin) if report.subject.origin else {}
    for name, result in zip(candidate_names(report), report.results, strict=True):
        row = shared | {"choice": name.lower(), "trials": result.trials, "equity": result.equity}
        row |= {"standard_error": result.standard_error, **result.probabilities._asdict()}
        row |= {"behind": result.behind, "behind_standard_error": result.behind_standard_error} if result.play else {}
        yield {column: round(cell, _DECIMALS) if isinstance(cell, float) else cell for column, cell in row.items()}


def _position_sgf(report: RolloutReport) -> str:
    """gnubg reads analysis only beside a move. So, as when it saves a position, the best play or a double is made."""
    hint, position = report.hint, report.hint.position
    game = GameRecord(position.with_on_roll(position.player) if position.doubled else position)
    if hint.cube:
        game.apply(Action(game.position, Act.DOUBLE))
    if position.dice or position.doubled:
        game.apply(report.subject.made or hint.best_action(may_beaver=False))
    for place in range(len(game.events)):
        game.set_opinions(place + 1, (opinion_of(hint),))
    return write_sgf(Match(("White", "Black"), position.match_length, [game]))

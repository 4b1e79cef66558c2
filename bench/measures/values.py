"""How far barpoint's equities are from labelled ones."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import CHECKERS, OPPONENT_OFF
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.gnubg_ids import position_id

from .labels import Row, read_labels


class LabelledValue(NamedTuple):
    line: int
    position: Position  # before the roll
    equity: float


def read_values(path: Path) -> list[LabelledValue]:
    return read_labels(path, _read_row)


def _read_row(line: int, position: Position, row: Row) -> list[LabelledValue]:
    if not (position.dice and row.plays):
        if row.equity is not None:
            return [LabelledValue(line, position, row.equity)]
        no_double, take, drop = row.cube_equities()
        return [LabelledValue(line, position, max(no_double, min(take, drop)))]
    results = {position_id(board): board for board in legal_results(position.board, position.dice)}
    if illegal := row.plays.keys() - results.keys():
        raise InputError(f"no legal play leads to {illegal.pop()}")
    after = replace(position, dice=None, player=1 - position.player)
    values = [LabelledValue(line, replace(after, board=results[key]), -equity) for key, equity in row.plays.items()]
    return [value for value in values if value.position.points[OPPONENT_OFF] > -CHECKERS]


def value_errors(engine: Engine, values: list[LabelledValue], effort: Effort, cubeless: bool) -> Estimate:
    """The mean size of the error. Every labelled play is searched to full depth."""
    hints = engine.hints([value.position for value in values], cubeless=cubeless, effort=effort)
    errors = [abs(hint.equity - value.equity) for hint, value in zip(hints, values, strict=True)]
    return mean_estimate(errors, [value.line for value in values])

"""Strength as equity lost on labelled decisions."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from barpoint.bench.players.players import Player
from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.cube.stakes import check_score_is_in_table
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.game import Act, Action
from barpoint.engine.rules.position import Position
from barpoint.protocol.files import read_text
from barpoint.protocol.ids.gnubg_ids import position_id
from barpoint.protocol.ids.pasted import read_position

PR_PER_LOSS = 500
_BATCH = 256


@dataclass(frozen=True)
class Labelled:
    """One decision. Higher values are better for whoever decides."""

    line: int
    position: Position
    values: dict[str, float]  # by Position ID after the play, or by cube act

    def loss(self, choice: Action) -> float:
        key = position_id(choice.board) if choice.board else choice.act
        return max(self.values.values()) - self.values.get(key, min(self.values.values()))


def read_decisions(path: Path) -> list[Labelled]:
    decisions: list[Labelled] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            decisions += _read_row(number, json.loads(line)) if line.strip() else []
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            reason = f"the field {error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, line {number} is not a labelled decision: {reason}") from error
    if not decisions:
        raise InputError(f"{path} holds no decisions")
    return decisions


def _read_row(line: int, row: dict[str, Any]) -> list[Labelled]:
    position = replace(read_position(row["id"]), beavers=False)
    check_score_is_in_table(position)
    if ("plays" in row) != bool(position.dice):
        raise InputError("a row has plays if its ID has dice, and only then")
    if position.dice:
        if not row["plays"]:
            raise InputError("it lists no plays")
        return [Labelled(line, position, {result: _equity(value) for result, value in row["plays"].items()})]
    no_double, take, drop = (_equity(row[name]) for name in ("no_double", "take", "drop"))
    double = Labelled(line, position, {Act.ROLL: no_double, Act.DOUBLE: min(take, drop)})
    answer = Labelled(line, replace(position, doubled=True), {Act.TAKE: -take, Act.PASS: -drop})
    return [double, answer] if min(take, drop) > no_double else [double]


def _equity(value: float) -> float:
    if not math.isfinite(value):
        raise InputError(f"{value} is not an equity")
    return value


def losses(player: Player, decisions: Sequence[Labelled], on_progress: Callable[[int], object]) -> list[float]:
    lost = []
    for start in range(0, len(decisions), _BATCH):
        batch = decisions[start : start + _BATCH]
        for decision, choice in zip(batch, player.choose([decision.position for decision in batch]), strict=True):
            if isinstance(choice, BarpointError):
                raise choice
            lost.append(decision.loss(choice))
        on_progress(len(batch))
    return lost


def ratings(decisions: Sequence[Labelled], lost: Sequence[float]) -> dict[str, tuple[Estimate, int]]:
    """PR and the number of decisions, for each kind that the file has."""
    kinds: dict[str, Callable[[Position], object]] = {
        "checker": lambda position: position.dice,
        "checker_money": lambda position: position.dice and not position.match_length,
        "checker_match": lambda position: position.dice and position.match_length,
        "cube": lambda position: not position.dice,
    }
    found = {}
    for kind, belongs in kinds.items():
        if rows := [row for row, decision in enumerate(decisions) if belongs(decision.position)]:
            estimate = mean_estimate([lost[row] for row in rows], [decisions[row].line for row in rows])
            found[kind] = estimate.scaled(PR_PER_LOSS), len(rows)
    return found

"""Strength as equity lost on labelled decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from barpoint.bench.players.players import Player
from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.ids.gnubg_ids import position_id

from .labels import Row, read_labels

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
    return read_labels(path, _read_row)


def _read_row(line: int, position: Position, row: Row) -> list[Labelled]:
    if row.plays:
        return [Labelled(line, position, row.plays)]
    no_double, take, drop = row.cube_equities()
    double = Labelled(line, position, {Act.ROLL: no_double, Act.DOUBLE: min(take, drop)})
    answer = Labelled(line, replace(position, doubled=True), {Act.TAKE: -take, Act.PASS: -drop})
    return [double, answer] if min(take, drop) > no_double else [double]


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

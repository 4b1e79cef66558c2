"""Hints from an effort's search, for a batch that mixes plays and cube decisions."""

from collections.abc import Collection, Sequence

import numpy as np

from barpoint.engine.effort import Effort
from barpoint.engine.hints import Hint, to_probabilities, with_cube_equities
from barpoint.engine.rules.position import Decision, Position, stack_boards

from .cube_actions import cube_equities
from .lookahead import Lookahead
from .ranking import rank_plays


def first_hints(
    lookahead: Lookahead,
    positions: Sequence[Position],
    cubeful: Sequence[bool],
    effort: Effort,
    top: int,
    named: Sequence[Collection[bytes]],
) -> list[Hint]:
    """The positions' stakes are the rows of the lookahead's table."""
    table, boards = lookahead.table, stack_boards(position.board for position in positions)
    hints: dict[int, Hint] = {}
    if rolled := [at for at, position in enumerate(positions) if position.dice]:
        dice, wanted = np.array([positions[at].dice for at in rolled]), [named[at] for at in rolled]
        lists = rank_plays(lookahead, boards[rolled], dice, table.rows[rolled], effort, top, wanted)
        for at, plays in zip(rolled, lists.by_roll(), strict=True):
            path, _, equity, plies, chances = plays[0]
            legal = plays if path else ()
            hints[at] = Hint(
                positions[at], Decision.PLAY, plies, cubeful[at], equity, chances, legal, effort=effort.name
            )

    if unrolled := [at for at, position in enumerate(positions) if not position.dice]:
        rows = table.rows[unrolled]
        decisions = [positions[at].decision if cubeful[at] else Decision.ROLL for at in unrolled]
        # What is plain at 0-ply depends on how good the network is, and a user's own may be a poor one.
        settles = effort.settles_early and lookahead.leaves.evaluator.allows_pruning
        may_settle = np.array([settles and decision == Decision.DOUBLE for decision in decisions])
        found = cube_equities(lookahead, boards[unrolled], rows, effort.plies, may_settle)
        columns = rows, found.equities.tolist(), to_probabilities(found.chances), found.plies.tolist()
        for at, decision, row, equities, chances, plies in zip(unrolled, decisions, *columns, strict=True):
            hint = Hint(positions[at], decision, plies, cubeful[at], 0, chances, effort=effort.name)
            hints[at] = with_cube_equities(hint, table.stakes[row], *equities)
    return [hints[at] for at in range(len(positions))]

"""Errs as a person does: towards plays that look natural and lose little, and on cube actions that are close."""

import zlib
from collections.abc import Sequence

import numpy as np

from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.hints import Hint, with_cube_equities
from barpoint.engine.rules.position import stack_boards

# The plays that come to mind at all.
CONSIDERED = 10

# The blur in equities at which `barpoint bench skills` finds each PR.
_RATINGS = (2, 8, 30)
_BLURS = (0.015, 0.051, 0.187)
# The policy network judges a play at a glance, with no thought for what follows.
_INTUITION = 0.12
_CUBE_BLUR = 2.5
# How far a misjudged position moves the no-double equity, for each unit that it moves double/take.
_NO_DOUBLE_SHARE = 0.5


def with_human_errors(hints: Sequence[Hint], evaluator: Evaluator, skill: float) -> list[Hint]:
    """The play chosen comes first, with its true equity; a cube decision has the equities as misjudged."""
    blur = float(np.interp(skill, _RATINGS, _BLURS))
    view = evaluator.policy.view_of(stack_boards(hint.position.board for hint in hints))
    blurred = []
    for row, hint in enumerate(hints):
        position = hint.position
        # Like a person, it makes the same mistake when it meets the same position again.
        rng = np.random.default_rng([zlib.crc32(position.board), *(position.dice or ()), position.doubled])
        if considered := hint.plays[:CONSIDERED]:
            paths = np.array([play.path for play in considered], np.uint64)
            glance = view.scores(np.full(len(paths), row), paths)
            appeal = [play.equity / blur for play in considered] + _INTUITION * glance + rng.gumbel(size=len(paths))
            # Where nothing is at stake, a person still bears off sensibly.
            matters = considered[0].equity - considered[-1].equity > 1e-3
            chosen = considered[appeal.argmax() if matters else 0]
            hint = hint.led_by((chosen, *(play for play in hint.plays if play is not chosen)))
        elif hint.cube:
            win = hint.probabilities.win
            error = rng.normal(0, _CUBE_BLUR * blur) * min(1, 8 * win * (1 - win))
            equities = hint.cube.no_double + _NO_DOUBLE_SHARE * error, hint.cube.double_take + error
            hint = with_cube_equities(hint, stake_of(position), *equities)
        blurred.append(hint)
    return blurred

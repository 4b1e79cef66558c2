"""Which of a match's decisions deserve more than a 2-ply search, and how much more."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.effort import Effort, Judge, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.marks import GNUBG_MARKS
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act
from barpoint.engine.search.alternatives import Alternatives
from barpoint.engine.search.confidence import CubeRules
from barpoint.engine.search.posterior import Posterior, Uncertainty
from barpoint.engine.verdict import Verdict

FIRST_LOOK = at_plies(2)
# A mark turns on hundredths, so the judges are spared the plays that might gain a thousandth.
_WORTH_ASKING = 2e-3
_WITH_3_PLY = replace(FIRST_LOOK, name="2-ply+3-ply", cost=0.1, judges=(Judge(3, _WORTH_ASKING),), thorough=True)
_WITH_ROLLOUT = replace(
    _WITH_3_PLY,
    name="2-ply+3-ply+rollout",
    cost=0.4,
    judges=(*_WITH_3_PLY.judges, Judge(0, _WORTH_ASKING, trials=36, truncate=7)),
)
# 3-ply is asked if the first look is this likely to be wrong about whether there was a mistake at all.
_CHANCE_OF_WRONG_MARK = 0.1
# A rollout joins in where the loss is to be expected this far out. A plain blunder needs neither.
_LARGE_REVISION, _PLAIN_BLUNDER = 0.025, 0.3


def second_look_at(
    action: Action, alternatives: Alternatives, uncertainty: Uncertainty, least_loss: float
) -> Effort | None:
    """The effort for a second look, if one is needed; it may find a mistake or clear one.

    A mistake loses `least_loss`.
    """
    if alternatives.hint.plies < FIRST_LOOK.plies or not _has_rival(action, alternatives):
        return None
    loss, likely_losses = _likely_losses(action, alternatives, uncertainty)
    is_mark_in_doubt = np.mean((likely_losses > least_loss) != (loss > least_loss)) > _CHANCE_OF_WRONG_MARK
    if np.abs(likely_losses - loss).mean() > _LARGE_REVISION and (is_mark_in_doubt or loss < _PLAIN_BLUNDER):
        return _WITH_ROLLOUT
    return _WITH_3_PLY if is_mark_in_doubt else None


def expected_revisions(engine: Engine, verdicts: Sequence[Verdict]) -> Iterator[float]:
    """How far each loss is to be expected from the true one. Beyond the worst mark, that does not count."""
    most = GNUBG_MARKS.very_bad
    uncertainties = engine.uncertainties([verdict.hint_with_played for verdict in verdicts]) if verdicts else []
    for verdict, (alternatives, uncertainty) in zip(verdicts, uncertainties, strict=True):
        if _has_rival(verdict.action, alternatives):
            loss, likely_losses = _likely_losses(verdict.action, alternatives, uncertainty)
            yield float(np.abs(likely_losses.clip(max=most) - min(loss, most)).mean())
        else:
            yield 0.0


def _has_rival(action: Action, alternatives: Alternatives) -> bool:
    hint, results = alternatives.hint, [play.board for play in alternatives.plays]
    is_among_them = bool(hint.cube) or action.board in results
    return not hint.resignation and len(alternatives.searched.alternatives) > 1 and is_among_them


def _likely_losses(action: Action, alternatives: Alternatives, uncertainty: Uncertainty) -> tuple[float, Floats]:
    """The loss as it was searched, and draws of the true one."""
    loss = _losses(action, alternatives, alternatives.searched.figures[:, :1].T)[0]
    return loss, _losses(action, alternatives, Posterior([alternatives.searched], uncertainty).draws())


def _losses(action: Action, alternatives: Alternatives, equities: Floats) -> Floats:
    """The loss of the action, for each row of its alternatives' equities."""
    position = alternatives.hint.position
    if alternatives.plays:
        made = [play.board == action.board for play in alternatives.plays].index(True)
        return equities.max(axis=1) - equities[:, made]
    rules = CubeRules.of(position, stake_of(position), alternatives.searched.figures[0, 1:])
    # A file may hold a beaver that its rules do not allow.
    return rules._replace(may_beaver=rules.may_beaver or action.act == Act.BEAVER).losses(equities)[action.act]

"""Explains any hint."""

from collections.abc import Sequence

from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.verdict import Verdict
from barpoint.protocol.output.hint_text import why_no_double

from .cube_actions import explain_cube_action
from .explanation import Explanation
from .plays import explain_play


def explain(engine: Engine, hint: Hint, named: Sequence[bytes] = ()) -> Explanation:
    """The best play is compared with the first of the `named` that is not the best, or else with the second best.

    The named plays are among the hint's, and are given as in `RankedPlay.board`.
    """
    if answer := hint.resignation:
        figures = f"{answer.accepted:+.3f} to accept the resignation, and {answer.rejected:+.3f} to play on"
        return Explanation((f"It is worth {figures}.",))
    if hint.cube:
        return explain_cube_action(engine, hint, hint.cube)
    if not hint.plays:
        return Explanation(("There is no legal play." if hint.position.dice else why_no_double(hint),))
    others = {play.board: play for play in hint.plays[1:]}
    return explain_play(engine, hint, next((others[board] for board in named if board in others), None))


def explain_verdict(engine: Engine, verdict: Verdict) -> Explanation:
    """The best choice is compared with the one that was made, if that was another."""
    return explain(engine, verdict.hint_with_played, [verdict.played.board] if verdict.played else [])

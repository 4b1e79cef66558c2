"""The words for a cube action. "You" are the player who decides."""

from collections.abc import Iterator

import numpy as np

from barpoint.analysis.kinds import Kind, kind_of
from barpoint.engine.arrays import Floats
from barpoint.engine.cube.action import SAME, CubeAction
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.hints import Hint
from barpoint.engine.rules.board import flip, pips
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_DICE
from barpoint.protocol.output.hint_text import cube_answer
from barpoint.protocol.output.words import plural

from .cube_points import CubePoints
from .explanation import LEAST_EXPLAINED, paragraphs_of
from .market import LOST
from .roll_lists import count_rolls, name_rolls, roll_name

# Gammons or the redouble are mentioned if they move the take point this far.
_NOTABLE_SHIFT = 0.005
_NOTABLE_GAMMONS = 0.05
# With so many wins to spare, it does not matter how the take point comes about.
_EASY_TAKE = 0.08
# A roll is named if it loses the market after this share of the replies.
_MOST_REPLIES = 0.5
_SEQUENCE_CHANCES = np.outer(EXACT_ROLL_CHANCES, EXACT_ROLL_CHANCES)


def answer_paragraphs(hint: Hint, cube: CubeAction, loss: float, points: CubePoints) -> tuple[str, ...]:
    answer = cube_answer(cube)
    other = "passing" if answer == "take" else "taking"
    verdict = _verdict(answer.capitalize(), other, loss)
    needed = f"You win {1 - hint.probabilities.win:.1%}, and need {points.take_point:.1%} to take."
    if cube.beaver:
        needed += " With the cube on your side your equity is above zero."
    return paragraphs_of([verdict, needed], [*_take_point_sentences(hint, points), *_race_sentences(hint)])


def double_paragraphs(hint: Hint, cube: CubeAction, loss: float, points: CubePoints, later: Floats) -> tuple[str, ...]:
    """`later` has the equities of double/take after each sequence of rolls."""
    wins, (opening, closing) = hint.probabilities.win, points.window
    verdict = _double_verdict(hint, cube, loss)
    needed = f"The opponent wins {1 - wins:.1%}, and needs {points.take_point:.1%} to take."
    if stake_of(hint.position).doubles_freely and cube.double:
        reason = "A double risks nothing, since losing this game loses the match anyway."
        return paragraphs_of([verdict, reason], [needed, *_take_point_sentences(hint, points)])
    if wins < opening and not cube.double and cube.take:
        window = f"You win {wins:.1%}, and the doubling window opens only at {opening:.1%}."
        return paragraphs_of([verdict, window, *_race_sentences(hint)])
    window = f"You win {wins:.1%}, and the doubling window runs from {opening:.1%} to {closing:.1%}."
    if opening >= closing:
        window = f"You win {wins:.1%}, and there is no doubling window: a double that gains is always passed."
    return paragraphs_of(
        [verdict, window, *_race_sentences(hint)],
        [needed, *(_take_point_sentences(hint, points) if wins > closing - _EASY_TAKE else [])],
        list(_market_sentences(cube, later) if cube.take else _playing_on_sentences(hint, cube, later)),
    )


def _double_verdict(hint: Hint, cube: CubeAction, loss: float) -> str:
    double = "double" if hint.position.cube_owner is None else "redouble"
    if cube.double:
        action, cost = f"{double.capitalize()}, and the opponent should {cube_answer(cube)}", "waiting"
    elif cube.too_good:
        action, cost = f"Too good to {double}", "doubling" if cube.take else "cashing"
    else:
        action, cost = f"No {double}", "doubling, which would be beavered," if cube.beaver else "doubling"
    return _verdict(action, cost, loss)


def _verdict(action: str, other: str, loss: float) -> str:
    if loss < LEAST_EXPLAINED:
        return f"{action}. It makes little difference, as {other} loses only {loss:.3f}."
    return f"{action}: {other} loses {loss:.3f}."


def _take_point_sentences(hint: Hint, points: CubePoints) -> Iterator[str]:
    """How the take point follows from that of the score."""
    by_redouble = points.take_point - points.dead_take_point
    counts_redouble = by_redouble <= -_NOTABLE_SHIFT and stake_of(hint.position).taken().flipped().can_double
    with_gammons = points.dead_take_point if counts_redouble else points.take_point
    by_gammons, steps = with_gammons - points.gammonless_take_point, []
    if min(abs(by_gammons), abs(points.dead_take_point - points.gammonless_take_point)) >= _NOTABLE_SHIFT:
        chances, is_taker = hint.probabilities, hint.position.doubled
        if by_gammons > 0:
            whose, share = "the opponent's" if is_taker else "your", chances.win_gammon
        else:
            whose, share = "your" if is_taker else "the opponent's", chances.lose_gammon
        direction = "raise" if by_gammons > 0 else "lower"
        steps.append(f"{whose} gammons ({share:.1%}) {direction} it to {with_gammons:.1%}")
    if counts_redouble:
        steps.append(f"the chance to redouble lowers it to {points.take_point:.1%}")
    if steps:
        where = "at this score" if hint.position.match_length else "for money"
        bare = f"Without gammons or redoubles the take point {where} is {points.gammonless_take_point:.1%}"
        yield f"{bare}; {', and '.join(steps)}."
    elif hint.position.match_length:
        yield "That follows from the score: gammons and redoubles hardly move it."


def _race_sentences(hint: Hint) -> Iterator[str]:
    board = hint.position.seen_by(hint.position.decider)
    if kind_of(board) in (Kind.RACE, Kind.HOLDING_GAME):
        own, opposing = int(pips(board)), int(pips(flip(board)))
        if own != opposing:
            lead = plural(abs(own - opposing), "pip")
            yield f"You {'lead' if own < opposing else 'trail'} by {lead}, {own} to {opposing}."


def _market_sentences(cube: CubeAction, later: Floats) -> Iterator[str]:
    is_lost = later > 1 + SAME
    if not is_lost.any():
        yield "No sequence of your roll and the reply loses the market."
        return
    share = _SEQUENCE_CHANCES[is_lost].sum()
    overshoot = _SEQUENCE_CHANCES[is_lost] @ (later[is_lost] - 1) / share
    losers = f"If you wait, {share:.1%} of two-roll sequences lose the market, by {overshoot:.3f} on average"
    yield f"{losers}." if cube.double else f"{losers}, which is not enough to double now."
    by_roll = is_lost @ EXACT_ROLL_CHANCES
    if (usual := by_roll > _MOST_REPLIES).any() and not usual.all():
        replies = "whatever the reply" if is_lost[usual].all() else "after most replies"
        yield f"You lose it with {plural(count_rolls(usual), 'roll')} ({name_rolls(usual, by_roll)}) {replies}."
    else:
        roll, reply = divmod(int(later.argmax()), len(ROLL_DICE))
        yield f"The largest is your {roll_name(ROLL_DICE[roll])}, answered by {roll_name(ROLL_DICE[reply])}."


def _playing_on_sentences(hint: Hint, cube: CubeAction, later: Floats) -> Iterator[str]:
    """For a double that would be passed."""
    chances, is_lost = hint.probabilities, later == LOST
    lost, takeable = _SEQUENCE_CHANCES[is_lost].sum(), _SEQUENCE_CHANCES[(later <= 1 + SAME) & ~is_lost].sum()
    if not hint.position.gammons_count and chances.win_gammon >= _NOTABLE_GAMMONS:
        yield "Under the Jacoby rule a gammon does not count until you have doubled."
    elif cube.too_good:
        yield f"By playing on you win a gammon in {chances.win_gammon:.1%} of games."
    if lost:
        yield f"If you wait, {lost:.1%} of two-roll sequences lose the game."
    if takeable:
        yield f"If you wait, {takeable:.1%} of two-roll sequences give the opponent a take next turn."
    if not (lost or takeable):
        yield "If you wait, no sequence gives the opponent a take next turn."

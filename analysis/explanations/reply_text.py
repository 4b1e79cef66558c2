"""Says which of the opponent's rolls make the difference between two plays, and what it does with them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.rules.board import BAR, Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_DICE
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.words import listed

from .board_counts import back_checkers, has_exposed_blot, hits_made, points_held
from .outcome import Outcome
from .roll_lists import count_rolls, name_rolls, roll_name

# Rolls stand out if they are worth this share of the loss, and each is worth so many times one of the others.
_LEAST_SHARE, _LEAST_RATIO = 0.4, 1.8


class _Effect(NamedTuple):
    """Something that a reply can do."""

    verb: str
    rest: str  # of the phrase
    holds: Callable[[Boards, Boards], bool]  # on the boards before and after it, as the opponent sees them
    helps_opponent: bool = True


def _new_points(before: Boards, after: Boards) -> set[int]:
    return set(points_held(after)) - set(points_held(before))


def _home_points(board: Boards) -> int:
    return sum(point <= 6 for point in points_held(board))


def _runs(before: Boards, after: Boards) -> bool:
    return back_checkers(after) < back_checkers(before) and not hits_made(before, after)


_EFFECTS = (
    _Effect("hit", "", lambda before, after: hits_made(before, after) > 0),
    _Effect("hit", " twice", lambda before, after: hits_made(before, after) > 1),
    _Effect("point", " on a blot", lambda before, after: any(before[at] == -1 for at in _new_points(before, after))),
    _Effect("leave", " a checker on the bar", lambda _, after: after[BAR] > 0, helps_opponent=False),
    _Effect("make", " an anchor", lambda before, after: any(point >= 18 for point in _new_points(before, after))),
    _Effect("run", " a back checker", _runs),
    _Effect("make", " a home point", lambda before, after: _home_points(after) > _home_points(before)),
    _Effect("break", " a home point", lambda before, after: _home_points(after) < _home_points(before), False),
    _Effect("expose", " a blot", lambda _, after: bool(has_exposed_blot(after)), helps_opponent=False),
)


class _Finding(NamedTuple):
    """The rolls that have an effect after one of the plays only."""

    effect: _Effect
    having: Outcome
    lacking: Outcome
    rolls: Flags
    contrary_rolls: Flags  # that have it only after the other play
    differences: Floats  # in favour of the play that it speaks for

    @property
    def worth(self) -> float:
        """Their part in the mean difference. A blot that is merely hit by other numbers comes to nothing."""
        return float((EXACT_ROLL_CHANCES * self.differences)[self.rolls | self.contrary_rolls].sum())


def reply_sentences(first: Outcome, second: Outcome) -> list[str]:
    """The first play is the better one, and the game goes on after both."""
    differences = first.equities - second.equities
    loss = float(EXACT_ROLL_CHANCES @ differences)
    if reason := _clearest_finding(first, second, loss):
        sentences = [f"{_finding_text(reason)}: that accounts for {reason.worth:.3f}.", *_example(reason)]
    else:
        sentences = [_without_a_pattern(first, second, differences, loss)]
    if drawback := _clearest_finding(second, first, loss):
        sentences.append(f"Against that, {_finding_text(drawback)}: that gives back {drawback.worth:.3f}.")
    return sentences


def _clearest_finding(favoured: Outcome, other: Outcome, loss: float) -> _Finding | None:
    """The effect that best marks out the rolls after which `favoured` is ahead."""
    differences = favoured.equities - other.equities
    clearest, most_excess = None, 0.0
    keeps_contact = favoured.counts.contact and other.counts.contact
    for effect in _EFFECTS:
        # Against a play that breaks contact, the shape of the opponent's board is beside the point.
        if not keeps_contact and effect.verb != "hit":
            continue
        having, lacking = (other, favoured) if effect.helps_opponent else (favoured, other)
        here, there = _rolls_with(effect, having), _rolls_with(effect, lacking)
        finding = _Finding(effect, having, lacking, here & ~there, there & ~here, differences)
        is_lopsided = count_rolls(finding.rolls) >= 2 * count_rolls(finding.contrary_rolls)
        if not (finding.rolls.any() and is_lopsided) or finding.worth < _LEAST_SHARE * loss:
            continue
        alike = here == there
        usual = np.average(differences[alike], weights=EXACT_ROLL_CHANCES[alike]) if alike.any() else 0
        expected = max(float(usual), 0) * count_rolls(~alike) / 36
        if finding.worth >= _LEAST_RATIO * expected and finding.worth - expected > most_excess:
            clearest, most_excess = finding, finding.worth - expected
    return clearest


def _rolls_with(effect: _Effect, outcome: Outcome) -> Flags:
    before, afters = flip(outcome.board), flip(stack_boards(reply.board or b"" for reply in outcome.replies))
    return np.array([effect.holds(before, after) for after in afters])


def _finding_text(finding: _Finding) -> str:
    effect, count = finding.effect, count_rolls(finding.rolls)
    which = "" if count == 36 else f" ({name_rolls(finding.rolls, finding.differences)})"
    deed = f"{effect.verb}{'s' if count == 1 else ''}{effect.rest}"
    when = f"after {finding.having.name} but not after {finding.lacking.name}"
    text = f"{count} of the opponent's rolls{which} {deed} {when}"
    contrary = count_rolls(finding.contrary_rolls)
    return f"{text}, while for {contrary} it is the reverse" if contrary else text


def _example(finding: _Finding) -> list[str]:
    if not finding.effect.helps_opponent:
        return []
    roll = int(np.argmax(np.where(finding.rolls, finding.differences, -np.inf)))
    return [f"With {roll_name(ROLL_DICE[roll])} it plays {write_play(finding.having.replies[roll].path)}."]


def _without_a_pattern(first: Outcome, second: Outcome, differences: Floats, loss: float) -> str:
    largest, *others = np.argsort(-differences, kind="stable")[:3].tolist()
    if differences[largest] < _LEAST_RATIO * loss:
        ahead = count_rolls(differences > 0)
        return (
            f"No roll stands out: {first.name} is ahead after {'all' if ahead == 36 else ahead} of the opponent's 36."
        )
    notable = [roll_name(ROLL_DICE[roll]) for roll in others if differences[roll] >= _LEAST_RATIO * loss]
    worse, better = (write_play(each.replies[largest].path) or "nothing" for each in (second, first))
    plays = (
        f"{worse} either way" if worse == better else f"{worse} after {second.name}, and {better} after {first.name}"
    )
    following = f", ahead of {listed(notable)}" if notable else ""
    claim = f"The opponent's {roll_name(ROLL_DICE[largest])} makes the most difference ({differences[largest]:.3f})"
    return f"{claim}{following}. With that roll it plays {plays}."

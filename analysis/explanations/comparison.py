"""Two plays side by side, and what a reason for one of them is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.rules.board import Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES
from barpoint.protocol.output.words import plural

from .effects import EXPOSES_A_BLOT, STAYS_ON_THE_BAR, Effect
from .loss_parts import LossParts
from .names import count_rolls
from .next_turn import NextTurn
from .outcome import Outcome

# Fewer rolls than this are not worth a player's counting, unless they are all that there are.
_NOTABLE_ROLLS = 3


class Reason(NamedTuple):
    """Something that one play does and the other does not."""

    # About what it is worth in equity, which only decides between reasons. It is measured where the opponent's rolls
    # show it. Otherwise it is what such a thing is commonly worth.
    weight: float
    claim: str  # follows "because it"
    evidence: str = ""  # whole sentences
    is_bold: bool | None = None  # if it is a matter of taking a risk or of avoiding one


class Tally(NamedTuple):
    """The opponent's rolls that have an effect, after each play."""

    effect: Effect
    own: Flags
    other: Flags
    differences: Floats

    @property
    def weight(self) -> float:
        """What the rolls that have it after only one of the plays are worth, beyond what any roll is."""
        alike = self.own == self.other
        usual = np.average(self.differences[alike], weights=EXACT_ROLL_CHANCES[alike]) if alike.any() else 0
        return float((EXACT_ROLL_CHANCES * (self.differences - max(usual, 0)))[~alike].sum())

    @property
    def is_in_favour(self) -> bool:
        own, other = count_rolls(self.own), count_rolls(self.other)
        fewer, more = (other, own) if self.effect in (STAYS_ON_THE_BAR, EXPOSES_A_BLOT) else (own, other)
        return more - fewer >= _NOTABLE_ROLLS or (more > 0 and fewer == 0)


@dataclass(frozen=True)
class Comparison:
    """Reasons are sought for `own`, which need not be the better play."""

    before: Boards
    own: Outcome
    other: Outcome
    parts: LossParts  # by which `own` is ahead
    prices: list[float]  # of the five probabilities, in equity

    def reversed(self) -> "Comparison":
        return replace(self, own=self.other, other=self.own, parts=LossParts._make(-part for part in self.parts))

    def tally(self, *effects: Effect) -> Tally | None:
        """Of the effect that speaks most for `own`, if any does."""
        own, other = self.own.undoubled, self.other.undoubled
        if not (own and other):
            return None
        boards, differences = (flip(self.own.board), flip(self.other.board)), other.equities - own.equities
        tallies = [
            Tally(each, each.rolls(boards[0], own), each.rolls(boards[1], other), differences) for each in effects
        ]
        return max((each for each in tallies if each.is_in_favour), key=lambda each: each.weight, default=None)

    def tell(self, tally: Tally | None) -> str:
        if not tally:
            return ""
        own, other = count_rolls(tally.own), count_rolls(tally.other)
        deed = tally.effect.phrase(is_singular=True)
        if not own:
            return f"After {self.other.name} the opponent {deed} with {plural(other, 'roll')}; this way, with none."
        against = f"against {other or 'none'} after {self.other.name}"
        return f"The opponent then {deed} with {plural(own, 'roll')}, {against}."

    def next_turn(self, count: Callable[[NextTurn], float], least: float = 2) -> tuple[int, int]:
        """A figure of `NextTurn` after each play, in whole rolls. Both are 0 if they hardly differ."""
        if not (self.own.next_turn and self.other.next_turn):
            return 0, 0
        own, other = count(self.own.next_turn), count(self.other.next_turn)
        differ = abs(own - other) >= max(least, 0.15 * max(own, other))
        return (round(own), round(other)) if differ else (0, 0)

    def tell_next_turn(self, deed: str, own: int, other: int) -> str:
        rolls = f"about {own} of your rolls" if own > 1 else "about one of your rolls" if own else "hardly any roll"
        return f"Next turn {rolls} will {deed}, against {other or 'hardly any'} after {self.other.name}."


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))

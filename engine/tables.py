"""One board at every match score, and after every roll. A cell is searched just as a hint of its position is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from barpoint.engine.rules import events
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_DICE
from barpoint.engine.rules.position import Act, Position

from .effort import Effort
from .engine import Engine
from .equities import rescaled
from .hints import Hint
from .queries import USUAL_TOP, Listing, Query

USUAL_FARTHEST = 7


@dataclass(frozen=True)
class RollTable:
    position: Position
    hints: Sequence[Hint]  # in the order of `ROLLS`

    @classmethod
    def search(cls, engine: Engine, position: Position, effort: Effort, cubeless: bool = False) -> "RollTable":
        """The position's own dice are ignored, and a pending double counts as taken."""
        unrolled = events.act_on_cube(position, Act.TAKE).after if position.doubled else position
        rolled = [replace(unrolled, dice=dice, resignation=None) for dice in ROLL_DICE]
        return cls(position, Query(rolled, Listing.of(effort, USUAL_TOP, cubeless)).answer(engine))

    @property
    def equities(self) -> list[float]:
        """The equities for the side on roll, per unit of the cube as it then stands."""
        return [hint.equity for hint in self.hints]

    @property
    def equities_for_decider(self) -> list[float]:
        """With a double pending these are the taker's, on the scale on which a pass is -1."""
        if not self.position.doubled:
            return self.equities
        return [-rescaled(hint.equity, hint.position, onto=self.position) for hint in self.hints]


def mean_of_rolls(equities: Sequence[float]) -> float:
    return float(EXACT_ROLL_CHANCES @ equities)


def at_every_score(position: Position, farthest: int, with_crawford: bool) -> Iterator[Position]:
    """Row by row, where 1-away is post-Crawford; and then the Crawford games."""
    in_match = replace(position, doubled=False, resignation=None, match_length=farthest, crawford=False, jacoby=False)

    def at(own_away: int, opposing_away: int, crawford: bool) -> Position:
        own, opposing = farthest - own_away, farthest - opposing_away
        return replace(in_match, score=(opposing, own) if position.player else (own, opposing), crawford=crawford)

    aways = range(1, farthest + 1)
    yield from (at(own, opposing, False) for own in aways for opposing in aways)
    if with_crawford:
        yield from (at(*pair, True).check() for away in aways[1:] for pair in ((1, away), (away, 1)))


def has_crawford_plays(position: Position) -> bool:
    """Whether a table should show the Crawford game, in which there is no cube action and the cube stays at 1."""
    return position.dice is not None and position.cube == 1

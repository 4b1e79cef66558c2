"""What each side has in its favour on the board, as players weigh it for a cube action."""

from collections.abc import Iterator
from typing import NamedTuple

from barpoint.engine.rules.board import BAR, OFF, Boards, flip

from .board_counts import (
    anchors,
    buried_checkers,
    checkers_behind_prime,
    checkers_to_escape,
    exposed_blots,
    home_points,
    prime,
)
from .names import counted, name_anchor, name_board, name_prime


class Side(NamedTuple):
    board: Boards  # by its own numbers
    is_reader: bool

    @property
    def other(self) -> "Side":
        return Side(flip(self.board), not self.is_reader)

    @property
    def name(self) -> str:
        return "you" if self.is_reader else "the opponent"

    @property
    def possessive(self) -> str:
        return "your" if self.is_reader else "the opponent's"

    def does(self, verb: str) -> str:
        """As in "you lead" and "the opponent leads"."""
        return f"you {verb}" if self.is_reader else f"the opponent {'has' if verb == 'have' else verb + 's'}"


class Asset(NamedTuple):
    weight: float  # only to put the assets in order
    clause: str


def assets_of(side: Side, is_doubler: bool) -> list[str]:
    """Clauses, the weightiest first."""
    return [asset.clause for asset in sorted((*_attack(side), *_defence(side, is_doubler)), reverse=True)]


def _attack(side: Side) -> Iterator[Asset]:
    own, other, has = side.board, side.other.board, side.does("have")
    points, on_bar, back = home_points(own), int(other[BAR]), checkers_to_escape(other)
    if on_bar and points + on_bar >= 4:
        clause = f"{side.other.does('have')} {counted(on_bar, 'checker')} on the bar against {name_board(points)}"
        yield Asset(points + 2 * on_bar - 1, clause)
    elif points > home_points(other) and points >= 3:
        clause = f"{has} the better board ({points} points to {home_points(other)})"
        yield Asset(points - home_points(other) + 1, clause)
    if (length := prime(own)) >= 4 and not (on_bar and length <= points):
        trapped = counted(checkers_behind_prime(own), "checker")
        yield Asset(2 * length - 5, f"{has} {name_prime(length)} in front of {trapped}")
    if (blots := len(exposed_blots(other))) >= 3:
        yield Asset(blots - 0.5, f"{side.other.does('have')} {blots} blots about")
    if (buried := buried_checkers(other)) >= 3 and back and not other[OFF]:
        yield Asset(buried / 2, f"{side.other.does('have')} {buried} checkers out of play on the lowest points")
    if (lead := int(own[OFF] - other[OFF])) >= 3:
        yield Asset(lead / 2, f"{has} {own[OFF]} checkers off")


def _defence(side: Side, is_doubler: bool) -> Iterator[Asset]:
    own, other, has = side.board, side.other.board, side.does("have")
    back, anchor = checkers_to_escape(own), min(anchors(own), default=BAR)
    if is_doubler:
        if not back and checkers_to_escape(other):
            yield Asset(3, f"{has} no checker left to escape")
        if checkers_to_escape(other) > 1 and not anchors(other):
            yield Asset(2.2, f"{side.other.does('have')} no anchor")
        return
    if anchor <= 22:
        yield Asset(4, f"{side.does('hold')} {name_anchor(anchor)}")
    elif anchor < BAR and back:
        yield Asset(1.5, f"{has} an anchor")
    if (to_escape := checkers_to_escape(other)) and prime(own) < 4 and not other[BAR]:
        clause = f"{side.other.does('have')} {counted(to_escape, 'checker')} still to escape"
        yield Asset(1.5 + home_points(own) / 2, clause)

"""Match winning chances, from the Kazaross-XG2 table."""

from functools import cache

from barpoint.data import MATCH_EQUITY_TABLE
from barpoint.engine.errors import BarpointError


@cache
def _rows(table: str) -> list[list[float]]:
    # Money play should not wait for this.
    from xml.etree import ElementTree

    try:
        root = ElementTree.parse(MATCH_EQUITY_TABLE)
    except OSError as error:
        raise BarpointError(f"cannot read the match equity table ({error}); reinstall barpoint") from error
    return [[float(cell.text or "") for cell in row] for row in root.iterfind(f"{table}/row")]


def winning_chance(away: int, opponent_away: int, post_crawford: bool) -> float:
    """The chance to win the match, at the start of a game. Without `post_crawford`, 1-away means the Crawford game."""
    if min(away, opponent_away) <= 0:
        return float(away <= 0)
    if not post_crawford:
        return _rows("pre-crawford-table")[away - 1][opponent_away - 1]
    [trailer] = _rows("post-crawford-table")
    return trailer[away - 1] if opponent_away == 1 else 1 - trailer[opponent_away - 1]

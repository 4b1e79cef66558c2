"""When two positions pose the same problem."""

from dataclasses import replace

from barpoint.engine.rules.position import LARGEST_CUBE, Position


def plain_form(position: Position) -> Position:
    """Without what has no bearing on the answer: the seats, the points already won, and rules that cannot apply."""
    seen = position if position.player else position.mirrored()
    if not seen.match_length:
        return replace(seen, score=(0, 0), jacoby=not seen.gammons_count, beavers=seen.beavers and not seen.dice)
    behind = min(seen.score)
    length, (first, second) = seen.match_length - behind, seen.score
    return replace(
        seen,
        match_length=length,
        score=(first - behind, second - behind),
        crawford=seen.crawford and length > 1,
        jacoby=False,
        beavers=False,
        cube_limit=LARGEST_CUBE if seen.cube_limit >= length else seen.cube_limit,
    )


def rollout_form(position: Position) -> Position:
    """One rollout judges both a double and the answer to it."""
    return plain_form(replace(position, doubled=False, resignation=None))

"""Boards that no game would reach, but that a user may paste."""

import numpy as np

from barpoint.engine.arrays import Flags
from barpoint.engine.rules.board import (
    BAR,
    CHECKERS,
    WIDTH,
    Boards,
    boards_from_sides,
    flip,
    in_bearoff,
    is_race,
    own_checkers,
)
from barpoint.engine.rules.position import surely_possible

from .layout import SideLayout, board_of

_MOST_CHANGES = 4


def is_playable(boards: Boards, race: bool) -> Flags:
    """Legal, and a job for the race networks or for the others, as asked."""
    return surely_possible(boards) & (is_race(boards) == race) & ~in_bearoff(boards)


def random_boards(rng: np.random.Generator, count: int, race: bool) -> Boards:
    boards = np.empty((0, WIDTH), np.int8)
    while len(boards) < count:
        drawn = np.array([_random_board(rng, race) for _ in range(count - len(boards))])
        boards = np.concatenate([boards, drawn[is_playable(drawn, race)]])
    return boards


def mutated(boards: Boards, rng: np.random.Generator, race: bool) -> Boards:
    """The boards, each with a few checkers or stacks moved, unless that spoils it."""
    sides = np.stack([own_checkers(boards), own_checkers(flip(boards))], axis=1)[..., : BAR + 1]
    sides[..., 0] = CHECKERS - sides[..., 1:].sum(axis=-1)
    for pair in sides:
        for _ in range(rng.integers(1, _MOST_CHANGES + 1)):
            side, other = pair if rng.random() < 0.5 else pair[::-1]
            source = rng.choice(np.flatnonzero(side))
            target = rng.integers(BAR + 1) if rng.random() < 0.3 else np.clip(source + rng.integers(-4, 5), 0, BAR)
            if target in (0, BAR) or not other[BAR - target]:
                moved = side[source] if source and target and rng.random() < 0.4 else 1
                side[source] -= moved
                side[target] += moved
    changed = boards_from_sides(sides[:, 0, 1:], sides[:, 1, 1:])
    return np.where(is_playable(changed, race)[:, None], changed, boards)


def _random_board(rng: np.random.Generator, race: bool) -> Boards:
    border = int(rng.integers(2, BAR - 2))
    first = _random_side(SideLayout(rng), border if race else BAR)
    return board_of(first, _random_side(SideLayout(rng, first), BAR - 1 - border if race else BAR))


def _random_side(side: SideLayout, farthest: int) -> SideLayout:
    if side.rng.random() < 0.25:
        side.in_hand -= side.between(1, CHECKERS - 1)
    style = side.rng.random()
    if style < 0.3:
        # Stacks anywhere.
        tallest = side.between(2, 6) if side.rng.random() < 0.85 else 2 * CHECKERS
        reach = side.between(0, 3 * farthest)
        for _ in range(CHECKERS):
            side.put(side.between(1, min(max(reach, 6), farthest)), side.between(1, tallest))
    elif style < 0.6 and farthest > 6:
        # A wall anywhere.
        length = side.between(3, 6)
        side.make_prime(length, side.between(1, min(farthest - length, 18)))
    elif style < 0.85:
        # A few far back, and the rest deep at home.
        side.scatter(side.between(1, 3), side.between(farthest // 2, farthest), farthest)
        side.scatter_rest(1, min(side.between(1, 6), farthest))
    while side.in_hand:
        low = side.between(1, farthest)
        side.scatter(side.between(1, 8), low, side.between(low, farthest))
    return side

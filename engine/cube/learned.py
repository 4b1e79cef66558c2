"""The learned cube: a network's correction to Janowski's equities, for all three owners at once."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints

from .janowski import JanowskiTerms
from .levels import Levels, squash
from .stakes import Owner


def pair_inputs(terms: JanowskiTerms, levels: Levels, level: Ints) -> Floats:
    """The network's inputs that follow the board's summary. Stored weights depend on what each of these means."""
    split = terms.split
    win, lose = split.win, 1 - split.win
    doubled_win, doubled_loss = split.mean_win_and_loss(levels.doubled_equities.take(level, axis=1))
    take_point, cash_point = np.clip(terms.take_point, 0, 1), np.clip(terms.cash_point, 0, 1)
    columns = [
        win - lose,
        np.log((win + 0.002) / (lose + 0.002)) / 3,
        4 * win * lose,
        3 * win * (split.win_gammon + split.win_backgammon),
        5 * win * split.win_backgammon,
        3 * lose * (split.lose_gammon + split.lose_backgammon),
        5 * lose * split.lose_backgammon,
        squash(terms.dead),
        squash(win * doubled_win + lose * doubled_loss) / 2,
        *squash(5 * (terms.blended - terms.dead)),
        take_point,
        cash_point,
        squash(8 * (win - take_point)) / 2,
        squash(8 * (cash_point - win)) / 2,
    ]
    return np.hstack([levels.inputs.take(level, axis=0), np.array(columns, np.float32).T])


def room_for_correction(win: Floats) -> Floats:
    """Near 1, but 0 in a game that is decided, where the cube is known to be worth nothing."""
    return 1 - np.square(np.square(np.square(2 * win - 1)))


def in_natural_order(equities: Floats, terms: JanowskiTerms, levels: Levels, level: Ints) -> Floats:
    """Access to the cube never hurts, and is worth nothing to a side that cannot use it."""
    centre, own, opposing = np.clip(equities, terms.mean_loss, terms.mean_win)
    we_double = levels.can_double[Owner.CENTRE].take(level)
    they_double = levels.opponent_can_double[Owner.CENTRE].take(level)
    own = np.where(we_double, np.maximum(own, terms.dead), terms.dead)
    opposing = np.where(they_double, np.minimum(opposing, terms.dead), terms.dead)
    between = np.clip(centre, np.where(they_double, opposing, own), np.where(we_double, own, opposing))
    # Under the Jacoby rule a centred cube is another game, without gammons.
    return np.stack([np.where(levels.jacoby.take(level), centre, between), own, opposing])
